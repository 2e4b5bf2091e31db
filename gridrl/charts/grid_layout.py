"""The one Altair layout behind every grid. Sizes are worked out in the browser from its width.

Positions in the data are in cells, and a row is drawn while first ≤ frame < last.
"""

from functools import cache
from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Spec, expression, layout
from gridrl.worlds.grid.cells import DIRECTIONS

INFINITE = 1e300  # stands for ∞, which JSON cannot hold
MARK_BIT = 1 << len(DIRECTIONS)  # above the arrows' bits: the cell is outlined
LEVELS = 32  # a cell's probabilities travel as one number, with a digit in this base for each
SMALLEST_TEXT = 8.5  # px
NUMBER_CELL, TIE_CELL, ARROW_CELL = 31, 17, 11  # the smallest cells that show each, in px

_SETTINGS = {
    "rows": 1,
    "columns": 1,
    "tallest": 440,
    "top": 0,
    "bottom": 0,
    "frame": 0,
    "later_from": 1e9,  # the first frame of a later map
    "captions": [],
    "numbers": True,
    "decimals": -1,  # as many as fit
    "always_scaled": False,
    "domain": [-1, 0, 1],
    "colours": [palette.LOW, palette.MIDDLE, palette.HIGH],
    "whole": False,
    "heading": "",
    "scale_title": "",
    "mark_colour": palette.MARKED,
    "text_colour": palette.TEXT,
    "span_low": 0,
    "span_high": 1,
}
# Numbers in the cells make a colour scale needless, until the cells are too small for them.
_SCALED = f"scale_title && numbers && (always_scaled || cell < {NUMBER_CELL})"
_CHANGE = "format(datum.change, '+.2~g')"
_NOW = "datum.first <= frame && frame < datum.last"


def _number(value: str, decimals: str) -> str:
    size = f"abs({value})"
    spent = f"({size} >= 99.95 ? 2 : {size} >= 9.995 ? 1 : 0)"  # digits before the point
    fixed = f"'.' + (decimals >= 0 ? decimals : whole ? 0 : max(0, {decimals} - {spent})) + 'f'"
    return (
        f"!isValid({value}) ? '?' : {size} >= {INFINITE} ? ({value} > 0 ? '+∞' : '−∞') : "
        f"format({value}, {size} >= 1e9 ? '.0e' : {size} >= 1e4 ? '.2~s' : {fixed})"
    )


def _at(x: str, y: str) -> dict[str, Any]:
    return {"x": expression(f"left + ({x}) * cell"), "y": expression(f"top + ({y}) * cell")}


def _source(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name))


def _shaded(chart: alt.Chart, value: str) -> alt.Chart:
    """Adds `value`, and its colour `shade`. Infinities take the scale's ends."""
    side = "(datum.value < domain[1] ? 0 : 2)"
    strength = f"clamp((datum.value - domain[1]) / (domain[{side}] - domain[1]), 0, 1)"
    blend = ", ".join(
        f"lerp([rgb(colours[1]).{c}, rgb(colours[{side}]).{c}], datum.strength)" for c in "rgb"
    )
    return (
        chart.transform_calculate(value=value)
        .transform_calculate(strength=f"{strength} * (numbers ? 1 : 0.4)")  # pale under a route
        .transform_calculate(
            shade=f"isValid(datum.value) ? '' + rgb({blend}) : '{palette.UNKNOWN}'"
        )
    )


def _tile_layer(cells: alt.Chart) -> alt.Chart:
    def band(field: str, start: str, count: str) -> dict[str, Any]:
        ends = [expression(start), expression(f"{start} + {count} * cell")]
        return {
            "field": field,
            "type": "ordinal",
            "axis": None,
            "scale": {"range": ends, "padding": 0},
        }

    names = " + ".join(
        f"(datum.mask & {1 << bit} ? ' {name}' : '')" for bit, name in enumerate(DIRECTIONS)
    )
    infinite = "datum.value > 0 ? '+∞' : '−∞'"
    exact = f"abs(datum.value) < {INFINITE} ? format(datum.value, '.5~g') : {infinite}"
    tip = (
        "datum.about + (datum.ground ? '' : ' · ' + (!isValid(datum.value) ? 'unknown' : "
        f"{exact})) + (datum.mask % {MARK_BIT} ? ' ·' + {names} : '')"
        f" + (datum.change && abs(datum.change) < {INFINITE} ? ' · change ' + {_CHANGE} : '')"
    )
    return cells.mark_rect(
        fill=expression("datum.ground || datum.shade"),
        stroke=palette.GRID_LINE,
        strokeWidth=expression("cell > 20 ? 1 : 0.25"),
        tooltip=expression(tip),
        aria=False,
    ).encode(x=band("column", "left", "columns"), y=band("row", "top", "rows"))


def _value_layers(cells: alt.Chart) -> list[alt.Chart]:
    singles = {1 << bit: palette.arrow(name) for bit, name in enumerate(DIRECTIONS)}
    single = "".join(f"datum.bits == {bit} ? '{path}' : " for bit, path in singles.items())
    tied = " + ".join(
        f"(datum.bits & {1 << bit} ? '{palette.arrow(name, tied=True)}' : '')"
        for bit, name in enumerate(DIRECTIONS)
    )
    numbered = f"(numbers && cell >= {NUMBER_CELL} && !datum.ground)"
    arrows = (
        cells.transform_calculate(bits=f"datum.mask % {MARK_BIT}")
        .transform_filter(
            "datum.bits && !datum.shares && "
            f"cell >= (datum.bits & (datum.bits - 1) ? {TIE_CELL} : {ARROW_CELL})"
        )
        .mark_point(
            **_at("datum.column + 0.5", f"datum.row + ({numbered} ? 0.34 : 0.5)"),
            shape=expression(single + tied),
            size=expression(
                f"pow(cell * ({numbered} ? 0.42 : cell < 31 && numbers ? 0.74 : 0.55), 2)"
            ),
            fill=palette.INK,
            filled=True,
            opacity=expression("numbers ? 1 : 0.45"),
            strokeWidth=0,
            aria=False,
        )
    )
    numbers = (
        cells.transform_filter(numbered)
        .transform_calculate(text=_number("datum.value", "(cell >= 72 ? 3 : 2)"))
        .mark_text(
            **_at(
                "datum.column + 0.5",
                f"datum.row + (datum.shares ? 0.83 : datum.mask % {MARK_BIT} ? 0.77 : 0.53)",
            ),
            text=expression("datum.text"),
            fontSize=expression(
                "min(cell * (cell < 60 ? 0.33 : 0.26), cell * 1.6 / length(datum.text))"
            ),
            fontWeight=600,
            fill=palette.INK,
            aria=False,
        )
    )
    changes = cells.transform_filter("cell >= 64 && abs(datum.change) >= 5e-4").mark_text(
        **_at("datum.column + 0.96", "datum.row + 0.04"),
        text=expression(f"abs(datum.change) >= {INFINITE} ? '' : {_CHANGE}"),
        fontSize=expression("max(10, cell * 0.13)"),
        align="right",
        baseline="top",
        fill=palette.INK,
        aria=False,
    )
    outlines = cells.transform_filter(f"datum.mask >= {MARK_BIT}").mark_point(
        **_at("datum.column + 0.5", "datum.row + 0.5"),
        shape="square",
        size=expression("pow(cell * 0.92, 2)"),
        stroke=expression("mark_colour"),
        strokeWidth=expression("clamp(cell * 0.06, 0.6, 5)"),
        opacity=expression("cell < 20 ? 0.55 : 1"),
        aria=False,
    )
    return [arrows, _probability_layer(cells, numbered), numbers, changes, outlines]


def _probability_layer(cells: alt.Chart, numbered: str) -> alt.Chart:
    """An arrow for each action, with an area in proportion to its probability."""
    shapes = [palette.arrow(name, tied=True) for name in DIRECTIONS]
    digit = f"floor(datum.shares / pow({LEVELS}, datum.way)) % {LEVELS}"
    return (
        cells.transform_filter(f"datum.shares && cell >= {ARROW_CELL}")
        .transform_calculate(way=f"sequence({len(DIRECTIONS)})")
        .transform_flatten(["way"])
        .transform_calculate(share=f"{digit} / {LEVELS - 1}")
        .transform_filter("datum.share > 0")
        .mark_point(
            **_at("datum.column + 0.5", f"datum.row + ({numbered} ? 0.36 : 0.5)"),
            shape=expression(f"{shapes}[datum.way]"),
            size=expression(f"datum.share * pow(cell * ({numbered} ? 0.6 : 0.9), 2)"),
            fill=palette.INK,
            filled=True,
            opacity=1,
            strokeWidth=0,
            aria=False,
        )
    )


def _wedge_layers() -> list[alt.Chart]:
    wedges = _shaded(_source("wedges").transform_filter(_NOW), "datum.q")
    value = f"isValid(datum.q) ? {_number('datum.q', '5')} : 'unknown'"
    shapes = wedges.mark_point(
        **_at("datum.x", "datum.y"),
        shape=expression("datum.shape"),
        size=expression("cell * cell"),
        filled=True,
        opacity=1,
        fill=expression("datum.colour || datum.shade"),
        stroke=palette.PAPER,
        strokeWidth=expression("cell > 20 ? 0.8 : 0"),
        tooltip=expression(
            f"datum.name + ' ' + datum.move + (datum.colour ? '' : ' · ' + ({value}))"
        ),
        aria=False,
    )
    # On small cells a number keeps two digits, and loses the 0 before its point.
    short = (
        f"replace({_number('datum.q', '(abs(datum.q) < 1 ? 2 : 1)')}, regexp('^([−-]?)0[.]'), "
        "'$1.')"
    )
    # There it also fills its triangle, with no margin.
    fitting = (
        "cell * datum.size >= 16 ? min(0.9, 3.6 / length(datum.text)) : "
        "min(1.2, 4 / length(datum.text))"
    )
    numbers = (
        wedges.transform_filter(f"cell * datum.size >= {SMALLEST_TEXT} && isValid(datum.q)")
        .transform_calculate(
            text=f"cell * datum.size >= 16 ? ({_number('datum.q', '2')}) : {short}"
        )
        .mark_text(
            **_at("datum.x + datum.dx", "datum.y + datum.dy"),
            text=expression("datum.text"),
            fontSize=expression(f"cell * datum.size * ({fitting})"),
            fontWeight=expression("datum.best ? 800 : 400"),
            fill=palette.INK,
            aria=False,
        )
    )
    # Without these, one cell's numbers run into the next one's.
    borders = _source("cells").mark_point(
        **_at("datum.column + 0.5", "datum.row + 0.5"),
        shape="square",
        size=expression("cell * cell"),
        fill=None,
        stroke=palette.MUTED,
        strokeWidth=expression("cell > 20 ? 1 : 0.25"),
        opacity=1,
        aria=False,
    )
    return [shapes, borders, numbers]


def _overlay_layers() -> list[alt.Chart]:
    shown = f"{_NOW} && cell >= datum.least"
    ends = _at("datum.x", "datum.y") | {f"{k}2": v for k, v in _at("datum.x2", "datum.y2").items()}
    lines = (
        _source("lines")
        .transform_filter(_NOW)
        .mark_rule(
            stroke=expression("datum.colour"),
            strokeWidth=expression("max(1.2, datum.width * cell)"),
            opacity=expression("datum.opacity"),
            strokeCap="round",
            aria=False,
        )
        .encode(**{channel: alt.value(place) for channel, place in ends.items()})
    )
    marks = (
        _source("marks")
        .transform_filter(shown)
        .mark_point(
            **_at("datum.x", "datum.y"),
            shape=expression("datum.shape"),
            size=expression("pow(max(datum.size * cell, 4), 2)"),
            angle=expression("datum.angle"),
            fill=expression("datum.fill"),
            stroke=expression("datum.stroke"),
            strokeWidth=expression("clamp(cell * 0.045, 1, 4)"),
            opacity=expression("datum.opacity"),
            aria=False,
        )
    )
    labels = (
        _source("labels")
        .transform_filter(shown)
        .mark_text(
            **_at("datum.x", "datum.y"),
            dx=expression("datum.dx"),
            dy=expression("datum.dy"),
            text=expression("datum.text"),
            fill=expression("datum.colour || text_colour"),
            fontSize=expression("datum.size ? datum.size * cell : 13"),
            fontWeight=expression("datum.size ? 700 : 400"),
            aria=False,
        )
    )
    return [lines, marks, labels]


def _surround_layers() -> list[alt.Chart]:
    """The title above the grid, and below it the colour scale and any caption."""
    title = alt.Chart(alt.sequence(0, 1)).mark_text(
        x=expression("left + columns * cell / 2"),
        y=12,
        text=expression("heading"),
        fontWeight=600,
        fontSize=expression("min(17, 1.8 * width / max(1, length(heading)))"),
        fill=expression("text_colour"),
    )
    steps = alt.Chart(alt.sequence(0, 41, as_="i")).transform_filter(_SCALED)
    steps = _shaded(steps, "lerp([span_low, span_high], datum.i / 40)")
    x, y = "left + columns * cell / 2 + (datum.i - 20) * 3", "top + rows * cell + bottom + 8"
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
        fill=expression("text_colour"),
        text=expression("(datum.i ? '' : scale_title + '  ') + format(datum.value, ',.3~r')"),
        align=expression("datum.i ? 'left' : 'right'"),
        aria=False,
    )
    caption = alt.Chart(alt.sequence(0, 1)).mark_text(
        x=expression("width / 2"),
        y=expression("floor_line + 12"),
        text=expression("captions[frame] || ''"),
        fontSize=13,
        lineHeight=18,
        fill=expression("text_colour"),
    )
    return [title, bar, ends, caption]


@cache
def grid_layout(wedges: bool) -> Spec:
    cells = _shaded(_source("cells"), "datum['v' + frame]")
    cells = cells.transform_calculate(
        mask="datum['m' + frame] || 0",
        change="datum['d' + frame]",
        shares="datum['p' + frame]",
        ground="frame < later_from ? datum.fill : datum.later_fill",
        about="frame < later_from ? datum.name : datum.later_name",
    )
    lines, *overlays = _overlay_layers()
    layers = [
        _tile_layer(cells),
        *([*_wedge_layers(), lines] if wedges else [*_value_layers(cells), lines]),
        *overlays,
        *_surround_layers(),
    ]
    computed = {
        "cell": (
            "max(1, floor(min((width - 30) / columns, (tallest - top - bottom - 20 * "
            "always_scaled) / rows, 150) * 2) "
            "/ 2)"
        ),
        "left": "floor(max(28, (width - columns * cell) / 2))",
        "floor_line": f"top + rows * cell + bottom + ({_SCALED} ? 20 : 0)",
        "height": "floor_line + (length(captions) ? 62 : 0)",
    }
    params = [alt.param(name, value=v) for name, v in _SETTINGS.items()]
    params += [alt.param(name, expr=code) for name, code in computed.items()]
    chart = (
        alt.layer(*layers)
        .add_params(*params)
        .properties(
            width=560,
            height=400,
            padding=0,
            autosize=alt.AutoSizeParams(type="none"),
            view=alt.ViewBackground(stroke=None),
        )
    )
    return layout(chart)
