"""The one Altair layout behind every grid. Sizes are worked out in the browser from its width.

Positions in the data are in cells, and a row is drawn while first ≤ frame < last.
"""

from collections.abc import Sequence
from functools import cache, partial
from math import atan2
from textwrap import wrap
from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import (
    Caption,
    Figure,
    Scope,
    Spec,
    Tables,
    expression,
    layout,
    line_text,
    scrubber,
    with_params,
)
from gridrl.charts.palette import UNKNOWN
from gridrl.charts.standalone import Player, Standalone, panel_size
from gridrl.worlds.grid.cells import DIRECTIONS

INFINITE = 1e300  # stands for ∞, which JSON cannot hold
MARK_BIT = 1 << len(DIRECTIONS)  # above the arrows' bits: the cell is outlined
COSTLY_BIT = MARK_BIT**2  # a cell's mistake has bits for the wrong arrows, the right ones, and this
LEVELS = 32  # a cell's probabilities travel as one number, with a digit in this base for each
SMALLEST_TEXT = 8.5  # px
NUMBER_CELL, TIE_CELL, ARROW_CELL = 31, 17, 11  # the smallest cells that show each, in px
HINT_CELL = 48  # on smaller cells, only a costly mistake has the right arrow behind it
CANVAS_CELLS = 300  # a larger player is only fast enough on a canvas
WIDTH, LARGEST_CELL, SCALE_HEIGHT, CAPTION_HEIGHT = 560, 150, 20, 62  # px
TITLE_WIDTH, TITLE_LINE = 175, 20  # px

_SETTINGS: Spec = {
    "rows": 1,
    "columns": 1,
    "tallest": 440,
    "bottom": 0,
    "frame": 0,
    "later_from": 1e9,  # the first frame of a later map
    "captions": [],
    "numbers": True,
    "arrow_cell": ARROW_CELL,
    "decimals": -1,  # as many as fit
    "always_scaled": False,
    "domain": [-1, 0, 1],
    "colours": [palette.LOW, palette.MIDDLE, palette.HIGH],
    "whole": False,
    "heading": [""],
    "verdict": [],  # phrases under the heading
    "own_colour": "",
    "scale_title": "",
    "mark_colour": palette.MARKED,
    "text_colour": palette.TEXT,
    "span_low": 0,
    "span_high": 1,
}
_INKED: Spec = {"fill": palette.INK, "filled": True, "strokeWidth": 0}
_CHANGE = "format(datum.change, '+.2~g')"


def _arrow(action: str, tied: bool = False) -> str:
    """A path within ±1. Tied arrows start at the centre, so that several fit."""
    if action == "stay":
        return palette.polygon([(0.36, 0), (0, 0.36), (-0.36, 0), (0, -0.36)])
    tail, neck, shaft, head = (0, 0.6, 0.1, 0.33) if tied else (-0.85, 0.15, 0.18, 0.58)
    side = [(tail, shaft), (neck, shaft), (neck, head)]
    tip = (1.1 if tied else 0.9, 0)
    other_side = [(x, -y) for x, y in reversed(side)]
    return palette.polygon([*side, tip, *other_side], atan2(*DIRECTIONS[action]))


def _number(p: Scope, value: str, decimals: str) -> str:
    size = f"abs({value})"
    spent = f"({size} >= 99.95 ? 2 : {size} >= 9.995 ? 1 : 0)"  # digits before the point
    fitting = f"{p.whole} ? 0 : max(0, {decimals} - {spent})"
    fixed = f"'.' + ({p.decimals} >= 0 ? {p.decimals} : {fitting}) + 'f'"
    return (
        f"!isValid({value}) ? '?' : {size} >= {INFINITE} ? ({value} > 0 ? '+∞' : '−∞') : "
        f"format({value}, {size} >= 1e9 ? '.0e' : {size} >= 1e4 ? '.2~s' : {fixed})"
    )


def _at(p: Scope, x: str, y: str) -> dict[str, Any]:
    """A mark's place, given in cells. Screen readers skip such marks, as there are thousands."""
    across, down = f"{p.left} + ({x}) * {p.cell}", f"{p.top} + ({y}) * {p.cell}"
    return {"x": expression(across), "y": expression(down), "aria": False}


def _current(p: Scope, table: str) -> alt.Chart:
    return p.source(table).transform_filter(f"datum.first <= {p.frame} && {p.frame} < datum.last")


def _scaled(p: Scope) -> str:
    """Numbers in the cells make a colour scale needless, until the cells are too small for them."""
    return f"{p.scale_title} && {p.numbers} && ({p.always_scaled} || {p.cell} < {NUMBER_CELL})"


def _shaded(p: Scope, chart: alt.Chart, value: str) -> alt.Chart:
    """Adds `value`, and its colour `shade`. Infinities take the scale's ends."""
    side = f"(datum.value < {p.domain}[1] ? 0 : 2)"
    strength = f"clamp((datum.value - {p.domain}[1]) / ({p.domain}[{side}] - {p.domain}[1]), 0, 1)"
    blend = ", ".join(
        f"lerp([rgb({p.colours}[1]).{c}, rgb({p.colours}[{side}]).{c}], datum.strength)"
        for c in "rgb"
    )
    return (
        chart.transform_calculate(value=value)
        .transform_calculate(strength=strength)
        .transform_calculate(shade=f"isValid(datum.value) ? '' + rgb({blend}) : '{UNKNOWN}'")
    )


def _tile_layer(p: Scope, cells: alt.Chart) -> alt.Chart:
    def bands(start: str, count: str) -> alt.Scale:
        end = f"{start} + {count} * {p.cell}"
        return alt.Scale(range=[expression(start), expression(end)], padding=0)

    def names(bits: str) -> str:
        ways = enumerate(DIRECTIONS)
        return " + ".join(f"({bits} & {1 << bit} ? ' {name}' : '')" for bit, name in ways)

    infinite = "datum.value > 0 ? '+∞' : '−∞'"
    exact = f"abs(datum.value) < {INFINITE} ? format(datum.value, '.5~g') : {infinite}"
    tip = (
        "datum.about + (datum.ground ? '' : ' · ' + (!isValid(datum.value) ? 'unknown' : "
        f"{exact})) + (datum.mask % {MARK_BIT} ? ' ·' + {names('datum.mask')} : '')"
        f" + (datum.right ? ' · wrong, the best is' + {names('datum.right')} : '')"
        f" + (datum.change && abs(datum.change) < {INFINITE} ? ' · change ' + {_CHANGE} : '')"
    )
    plain = f"datum.optimal ? '{palette.OPTIMAL_ROUTES}' : '{palette.FLOOR}'"
    shade = f"{p.numbers} || !isValid(datum.value) ? datum.shade : {plain}"
    return cells.mark_rect(
        fill=expression(f"datum.ground || ({shade})"),
        stroke=palette.GRID_LINE,
        strokeWidth=expression(f"{p.cell} > 20 ? 1 : 0.25"),
        tooltip=expression(tip),
        aria=False,
    ).encode(
        x=alt.X("column:O", axis=None, scale=bands(p.left, p.columns)),
        y=alt.Y("row:O", axis=None, scale=bands(p.top, p.rows)),
    )


def _band_layer(p: Scope) -> alt.Chart:
    """Each stroke is one path, so that it is no darker where its edges meet."""
    return _current(p, "bands").mark_point(
        **_at(p, "datum.x", "datum.y"),
        shape=expression("datum.shape"),
        size=expression(f"pow(2 * {p.cell}, 2)"),
        stroke=expression("datum.colour"),
        strokeWidth=expression(f"datum.width * max({p.cell}, 11)"),
        strokeCap="round",
        opacity=expression(f"{p.cell} < {p.arrow_cell} ? 0.6 : {p.numbers} ? 0.11 : 0.17"),
    )


def _arrow_layers(p: Scope, cells: alt.Chart, numbered: str) -> list[alt.Chart]:
    singles = {1 << bit: _arrow(name) for bit, name in enumerate(DIRECTIONS)}
    single = "".join(f"datum.among == {bit} ? '{path}' : " for bit, path in singles.items())
    tied = " + ".join(
        f"(datum.bits & {1 << bit} ? '{_arrow(name, tied=True)}' : '')"
        for bit, name in enumerate(DIRECTIONS)
    )
    share = f"({numbered} ? 0.42 : {p.cell} < {NUMBER_CELL} ? 0.74 : 0.55)"
    is_tie = "datum.among & (datum.among - 1)"
    fits = f"{p.cell} >= max({p.arrow_cell}, {is_tie} ? {TIE_CELL} : 0)"

    def layer(bits: str, among: str, shown: str, size: str, **look: Any) -> alt.Chart:
        """Draws some of the arrows that are `among` those of a cell."""
        return (
            cells.transform_calculate(bits=bits, among=among)
            .transform_filter(f"datum.bits && !datum.shares && ({shown})")
            .mark_point(
                **_at(p, "datum.column + 0.5", f"datum.row + ({numbered} ? 0.34 : 0.5)"),
                shape=expression(single + tied),
                size=expression(f"pow({size}, 2)"),
                **_INKED | look,
            )
        )

    own, size = f"datum.mask % {MARK_BIT}", f"{p.cell} * {share}"
    has_room = f"{p.cell} >= (datum.costly ? {TIE_CELL} : {HINT_CELL})"
    return [
        layer(f"datum.right & ~({own})", "0", has_room, f"1.4 * {size}", opacity=0.3),
        layer(f"({own}) & ~datum.wrong", own, fits, size, opacity=1),
        layer(
            "datum.wrong",
            own,
            f"{fits} || (datum.costly && !({is_tie}))",
            f"datum.costly ? max(1.25 * {size}, {ARROW_CELL}) : {size}",
            fill=palette.MARKED,
            stroke=palette.PAPER,
            strokeWidth=expression(f"datum.costly ? min(1.5, {p.cell} / 25) : 0"),
            opacity=expression("datum.costly ? 1 : 0.4"),
        ),
    ]


def _value_layers(p: Scope, cells: alt.Chart) -> list[alt.Chart]:
    numbered = f"({p.numbers} && {p.cell} >= {NUMBER_CELL} && !datum.ground)"
    number_row = f"datum.row + (datum.shares ? 0.83 : datum.mask % {MARK_BIT} ? 0.77 : 0.53)"
    font_size = f"{p.cell} * min({p.cell} < 60 ? 0.33 : 0.26, 1.6 / length(datum.text))"
    numbers = (
        cells.transform_filter(numbered)
        .transform_calculate(text=_number(p, "datum.value", f"({p.cell} >= 72 ? 3 : 2)"))
        .mark_text(
            **_at(p, "datum.column + 0.5", number_row),
            text=expression("datum.text"),
            fontSize=expression(font_size),
            fontWeight=600,
            fill=palette.INK,
        )
    )
    changes = cells.transform_filter(f"{p.cell} >= 64 && abs(datum.change) >= 5e-4").mark_text(
        **_at(p, "datum.column + 0.96", "datum.row + 0.04"),
        text=expression(f"abs(datum.change) >= {INFINITE} ? '' : {_CHANGE}"),
        fontSize=expression(f"max(10, {p.cell} * 0.13)"),
        align="right",
        baseline="top",
        fill=palette.INK,
    )
    outlines = cells.transform_filter(f"datum.mask >= {MARK_BIT}").mark_point(
        **_at(p, "datum.column + 0.5", "datum.row + 0.5"),
        shape="square",
        size=expression(f"pow({p.cell} * 0.92, 2)"),
        stroke=expression(p.mark_colour),
        strokeWidth=expression(f"clamp({p.cell} * 0.06, 0.6, 5)"),
        opacity=expression(f"{p.cell} < 20 ? 0.55 : 1"),
    )
    arrows = [*_arrow_layers(p, cells, numbered), _probability_layer(p, cells, numbered)]
    return [_band_layer(p), *arrows, numbers, changes, outlines]


def _probability_layer(p: Scope, cells: alt.Chart, numbered: str) -> alt.Chart:
    """An arrow for each action, with an area in proportion to its probability."""
    shapes = [_arrow(name, tied=True) for name in DIRECTIONS]
    is_wrong = "(datum.wrong >> datum.way & 1)"
    digit = f"floor(datum.shares / pow({LEVELS}, datum.way)) % {LEVELS}"
    return (
        cells.transform_filter(f"datum.shares && {p.cell} >= {p.arrow_cell}")
        .transform_calculate(way=f"sequence({len(DIRECTIONS)})")
        .transform_flatten(["way"])
        .transform_calculate(share=f"{digit} / {LEVELS - 1}")
        .transform_filter("datum.share > 0")
        .mark_point(
            **_at(p, "datum.column + 0.5", f"datum.row + ({numbered} ? 0.36 : 0.5)"),
            shape=expression(f"{shapes}[datum.way]"),
            size=expression(f"datum.share * pow({p.cell} * ({numbered} ? 0.6 : 0.9), 2)"),
            opacity=expression(f"{is_wrong} && !datum.costly ? 0.4 : 1"),
            **_INKED | {"fill": expression(f"{is_wrong} ? '{palette.MARKED}' : '{palette.INK}'")},
        )
    )


def _wedge_layers(p: Scope) -> list[alt.Chart]:
    wedges = _shaded(p, _current(p, "wedges"), "datum.q")
    value = f"isValid(datum.q) ? {_number(p, 'datum.q', '5')} : 'unknown'"
    tip = f"datum.name + ' ' + datum.move + (datum.colour ? '' : ' · ' + ({value}))"
    shapes = wedges.mark_point(
        **_at(p, "datum.x", "datum.y"),
        shape=expression("datum.shape"),
        size=expression(f"{p.cell} * {p.cell}"),
        filled=True,
        opacity=1,
        fill=expression("datum.colour || datum.shade"),
        stroke=palette.PAPER,
        strokeWidth=expression(f"{p.cell} > 20 ? 0.8 : 0"),
        tooltip=expression(tip),
    )
    # On small cells a number keeps two digits, and loses the 0 before its point.
    two_digits = _number(p, "datum.q", "(abs(datum.q) < 1 ? 2 : 1)")
    short = f"replace({two_digits}, regexp('^([−-]?)0[.]'), '$1.')"
    # There it also fills its triangle, with no margin.
    roomy = f"{p.cell} * datum.size >= 16"
    text = f"{roomy} ? ({_number(p, 'datum.q', '2')}) : {short}"
    fitting = f"{roomy} ? min(0.9, 3.6 / length(datum.text)) : min(1.2, 4 / length(datum.text))"
    numbers = (
        wedges.transform_filter(f"{p.cell} * datum.size >= {SMALLEST_TEXT} && isValid(datum.q)")
        .transform_calculate(text=text)
        .mark_text(
            **_at(p, "datum.x + datum.dx", "datum.y + datum.dy"),
            text=expression("datum.text"),
            fontSize=expression(f"{p.cell} * datum.size * ({fitting})"),
            fontWeight=expression("datum.best ? 800 : 400"),
            fill=palette.INK,
        )
    )
    # Without these, one cell's numbers run into the next one's.
    borders = p.source("cells").mark_point(
        **_at(p, "datum.column + 0.5", "datum.row + 0.5"),
        shape="square",
        size=expression(f"{p.cell} * {p.cell}"),
        fill=None,
        stroke=palette.MUTED,
        strokeWidth=expression(f"{p.cell} > 20 ? 1 : 0.25"),
        opacity=1,
    )
    return [shapes, borders, numbers]


def _overlay_layers(p: Scope) -> list[alt.Chart]:
    shown = f"{p.cell} >= datum.least"
    start, end = _at(p, "datum.x", "datum.y"), _at(p, "datum.x2", "datum.y2")
    ends = {"x": start["x"], "y": start["y"], "x2": end["x"], "y2": end["y"]}
    lines = (
        _current(p, "lines")
        .mark_rule(
            stroke=expression("datum.colour"),
            strokeWidth=expression(f"max(1.2, datum.width * {p.cell})"),
            opacity=expression("datum.opacity"),
            strokeCap="round",
            aria=False,
        )
        .encode(**{channel: alt.value(place) for channel, place in ends.items()})
    )
    marks = (
        _current(p, "marks")
        .transform_filter(shown)
        .mark_point(
            **_at(p, "datum.x", "datum.y"),
            shape=expression("datum.shape"),
            size=expression(f"pow(max(datum.size * {p.cell}, 4), 2)"),
            angle=expression("datum.angle"),
            fill=expression("datum.fill"),
            stroke=expression("datum.stroke"),
            strokeWidth=expression(f"clamp({p.cell} * 0.045, 1, 4)"),
            opacity=expression("datum.opacity"),
        )
    )
    labels = (
        _current(p, "labels")
        .transform_filter(shown)
        .mark_text(
            **_at(p, "datum.x", "datum.y"),
            dx=expression("datum.dx"),
            dy=expression("datum.dy"),
            text=expression("datum.text"),
            fill=expression(f"datum.colour || {p.text_colour}"),
            fontSize=expression(f"datum.size ? datum.size * {p.cell} : 13"),
            fontWeight=expression("datum.size ? 700 : 400"),
        )
    )
    return [lines, marks, labels]


def _title_layers(p: Scope) -> list[alt.Chart]:
    """The title and its verdict: a line each above the grid, or several lines beside it."""
    once, grid_width = alt.Chart(alt.sequence(0, 1)), f"{p.columns} * {p.cell}"

    def text(parts: str, joint: str, size: int, y: str, **look: Any) -> alt.Chart:
        line = f"join({parts}, '{joint}')"
        fitting = f"min({size}, 2.05 * {p.width} / max(1, length({line})))"
        return once.mark_text(
            x=expression(f"{p.left} + ({p.aside} ? -32 : {grid_width} / 2)"),
            y=expression(y),
            align=expression(f"{p.aside} ? 'right' : 'center'"),
            text=expression(f"{p.aside} ? {parts} : {line}"),
            fontSize=expression(f"{p.aside} ? {size} : {fitting}"),
            lineHeight=TITLE_LINE,
            fill=expression(p.text_colour),
            **look,
        )

    first = f"({p.aside} ? 24 : 12)"
    below = f"{first} + ({p.aside} ? 4 + {TITLE_LINE} * length({p.heading}) : {TITLE_LINE - 1})"
    # Not a rect, as the browser finds the grid by those.
    stripe = once.transform_filter(p.own_colour).mark_point(
        x=expression(p.left),
        y=expression(f"{p.top} - 4"),
        shape="M0,0H2",
        size=expression(f"pow({grid_width}, 2)"),
        stroke=expression(p.own_colour),
        strokeWidth=5,
        opacity=1,
        aria=False,
    )
    return [
        text(p.heading, " ", 17, first, fontWeight=600),
        text(p.verdict, " · ", 15, below),
        stripe,
    ]


def _surround_layers(p: Scope) -> list[alt.Chart]:
    """Below the grid, the colour scale and any caption."""
    steps = alt.Chart(alt.sequence(0, 41, as_="i")).transform_filter(_scaled(p))
    steps = _shaded(p, steps, f"lerp([{p.span_low}, {p.span_high}], datum.i / 40)")
    x = f"{p.left} + {p.columns} * {p.cell} / 2 + (datum.i - 20) * 3"
    y = f"{p.top} + {p.rows} * {p.cell} + {p.bottom} + 8"
    bar = steps.mark_point(
        x=expression(x),
        y=expression(y),
        shape="M-.4,-1H.4V1H-.4Z",
        size=100,
        filled=True,
        fill=expression("datum.shade"),
        opacity=1,
        strokeWidth=0,
        aria=False,
    )
    ends = steps.transform_filter("datum.i % 40 == 0").mark_text(
        x=expression(f"{x} + (datum.i ? 8 : -8)"),
        y=expression(y),
        fontSize=12,
        fill=expression(p.text_colour),
        text=expression(f"(datum.i ? '' : {p.scale_title} + '  ') + format(datum.value, ',.3~r')"),
        align=expression("datum.i ? 'left' : 'right'"),
        aria=False,
    )
    caption = alt.Chart(alt.sequence(0, 1)).mark_text(
        x=expression(f"{p.width} / 2"),
        y=expression(f"{p.floor_line} + 12"),
        text=expression(f"{p.captions}[{p.frame}] || ''"),
        fontSize=13,
        lineHeight=18,
        fill=expression(p.text_colour),
    )
    return [bar, ends, caption]


def _layers(p: Scope, wedges: bool) -> list[alt.Chart]:
    cells = _shaded(p, p.source("cells"), f"datum['v' + {p.frame}]").transform_calculate(
        mask=f"datum['m' + {p.frame}] || 0",
        wrong=f"datum['w' + {p.frame}] & {MARK_BIT - 1}",
        right=f"datum['w' + {p.frame}] >> {len(DIRECTIONS)} & {MARK_BIT - 1}",
        costly=f"datum['w' + {p.frame}] >= {COSTLY_BIT}",
        change=f"datum['d' + {p.frame}]",
        shares=f"datum['p' + {p.frame}]",
        ground=f"{p.frame} < {p.later_from} ? datum.fill : datum.later_fill",
        about=f"{p.frame} < {p.later_from} ? datum.name : datum.later_name",
    )
    layers = [
        _tile_layer(p, cells),
        *(_wedge_layers(p) if wedges else _value_layers(p, cells)),
        *_overlay_layers(p),
        *_title_layers(p),
        *_surround_layers(p),
    ]
    return [layer.encode() for layer in layers]  # Vega-Lite fails on a point with no encoding


def _geometry(p: Scope) -> Spec:
    def fitting(aside: object, top: object) -> str:
        room = f"{p.tallest} - {top} - {p.bottom} - {SCALE_HEIGHT} * {p.always_scaled}"
        across = f"({p.width} - 30 - {aside}) / {p.columns}"
        return f"min({across}, ({room}) / {p.rows}, {LARGEST_CELL})"

    above = f"(length({p.verdict}) ? 48 : {p.heading}[0] ? 26 : 9)"
    is_larger_beside = f"{fitting(TITLE_WIDTH, 9)} > {fitting(0, above)}"
    margin = f"({p.width} - {p.aside} - {p.columns} * {p.cell}) / 2"
    scale = f"({_scaled(p)} ? {SCALE_HEIGHT} : 0)"
    return {
        "aside": {"expr": f"length({p.verdict}) && {is_larger_beside} ? {TITLE_WIDTH} : 0"},
        "top": {"expr": f"{p.aside} ? 9 : {above}"},
        "cell": {"expr": f"max(1, floor({fitting(p.aside, p.top)} * 2) / 2)"},
        "left": {"expr": f"{p.aside} + floor(max(28, {margin}))"},
        "floor_line": {"expr": f"{p.top} + {p.rows} * {p.cell} + {p.bottom} + {scale}"},
    }


@cache
def _app_layout(wedges: bool) -> Spec:
    p = Scope()
    height = {"expr": f"floor_line + (length(captions) ? {CAPTION_HEIGHT} : 0)"}
    chart = alt.LayerChart(
        layer=_layers(p, wedges),
        params=p.params(_SETTINGS | _geometry(p) | {"height": height}),
        width=WIDTH,
        height=400,
        padding=0,
        autosize=alt.AutoSizeParams(type="none"),
        view=alt.ViewBackground(stroke=None),
    )
    return layout(chart)


def _standalone(
    title: str, settings: Spec, data: Tables, captions: Sequence[Caption]
) -> alt.LayerChart:
    """Altair needs the size beforehand, so here the chart's size is chosen and the cells fit it."""
    settings = _SETTINGS | settings | {"text_colour": palette.INK}
    settings["captions"] = [list(map(line_text, caption)) for caption in captions]
    rows, columns = settings["rows"], settings["columns"]
    cell = min((WIDTH - 30) / columns, 390 / rows, LARGEST_CELL)
    width = WIDTH if captions else max(360, round(columns * cell) + 30)
    below = CAPTION_HEIGHT * bool(captions) + SCALE_HEIGHT
    height = round(rows * cell) + 9 + settings["bottom"] + below
    p = Standalone(settings, data)
    sizes = {
        "width": panel_size("width", width),
        "height": panel_size("height", height),
        "tallest": {"expr": f"{p.height} - {below} + {SCALE_HEIGHT} * {p.always_scaled}"},
    }
    return (Player if captions else alt.LayerChart)(
        layer=_layers(p, "wedges" in data),
        params=p.params(settings | sizes | _geometry(p)),
        title=alt.Title(title, fontSize=16, color=p.ink) if title else alt.Undefined,
        width=width,
        height=height,
        view=alt.ViewBackground(stroke=None),
    )


def grid_figure(
    title: str, settings: Spec, data: Tables, captions: Sequence[Caption], opening: int
) -> Figure:
    settings = settings | {"frame": scrubber(len(captions), opening) if captions else 0}
    on_canvas = bool(captions) and settings["rows"] * settings["columns"] > CANVAS_CELLS
    spec = with_params(
        _app_layout("wedges" in data),
        **settings,
        heading=wrap(title, 19, break_long_words=False, break_on_hyphens=False) or [""],
        # A canvas cannot follow the theme, so its text is a grey that reads on both.
        text_colour=palette.MUTED if on_canvas else palette.TEXT,
    )
    drawing = {"padding": 0, "renderer": "canvas" if on_canvas else "svg"}
    spec["usermeta"] = {"embedOptions": drawing}
    standalone = partial(_standalone, title, settings, data, captions)
    return Figure(title or "Grid", spec, data, captions, opening, standalone)
