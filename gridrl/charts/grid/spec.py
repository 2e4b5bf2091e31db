"""The Altair layers of every grid. Sizes are worked out in the browser from its width.

Positions in the data are in cells, and a row is drawn while first ≤ frame < last.
"""

from functools import partial
from math import atan2
from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.layers import (
    CHANGE,
    INFINITE,
    NUMBER_CELL,
    SMALLEST_TEXT,
    VALUE_TIP,
    at,
    current,
    number_text,
    overlay_layers,
    shaded,
)
from gridrl.charts.template import Template
from gridrl.worlds.grid.cells import DIRECTIONS

MARK_BIT = 1 << len(DIRECTIONS)  # above the arrows' bits: the cell is outlined
COSTLY_BIT = MARK_BIT**2  # a cell's mistake has bits for the wrong arrows, the right ones, and this
LEVELS = 32  # a cell's probabilities travel as one number, with a digit in this base for each
TIE_CELL, ARROW_CELL = 17, 11  # the smallest cells that show each, in px
HINT_CELL = 48  # on smaller cells, only a costly mistake has the right arrow behind it
CANVAS_CELLS = 300  # a larger player is only fast enough on a canvas

_INKED: Spec = {"fill": palette.INK, "filled": True, "strokeWidth": 0}


def _arrow(action: str, tied: bool = False) -> str:
    """A path within ±1. Tied arrows start at the centre, so that several fit."""
    if action == "stay":
        return palette.polygon([(0.36, 0), (0, 0.36), (-0.36, 0), (0, -0.36)])
    tail, neck, shaft, head = (0, 0.6, 0.1, 0.33) if tied else (-0.85, 0.15, 0.18, 0.58)
    side = [(tail, shaft), (neck, shaft), (neck, head)]
    tip = (1.1 if tied else 0.9, 0)
    other_side = [(x, -y) for x, y in reversed(side)]
    return palette.polygon([*side, tip, *other_side], atan2(*DIRECTIONS[action]))


def _tile_layer(p: Scope, cells: alt.Chart) -> alt.Chart:
    def bands(start: str, count: str) -> alt.Scale:
        end = f"{start} + {count} * {p.cell}"
        every = expression(f"sequence({count})")  # the gaps between copies have no cells
        return alt.Scale(domain=every, range=[expression(start), expression(end)], padding=0)

    def names(bits: str) -> str:
        ways = enumerate(DIRECTIONS)
        return " + ".join(f"({bits} & {1 << bit} ? ' {name}' : '')" for bit, name in ways)

    tip = (
        f"datum.about + (datum.ground ? '' : ' · ' + {VALUE_TIP})"
        f" + (datum.mask % {MARK_BIT} ? ' ·' + {names('datum.mask')} : '')"
        f" + (datum.right ? ' · wrong, the best is' + {names('datum.right')} : '')"
        f" + (datum.change && abs(datum.change) < {INFINITE} ? ' · change ' + {CHANGE} : '')"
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
    return current(p, "bands").mark_point(
        **at(p, "datum.x", "datum.y"),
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
                **at(p, "datum.column + 0.5", f"datum.row + ({numbered} ? 0.34 : 0.5)"),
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
        .transform_calculate(text=number_text(p, "datum.value", f"({p.cell} >= 72 ? 3 : 2)"))
        .mark_text(
            **at(p, "datum.column + 0.5", number_row),
            text=expression("datum.text"),
            fontSize=expression(font_size),
            fontWeight=600,
            fill=palette.INK,
        )
    )
    changes = cells.transform_filter(f"{p.cell} >= 64 && abs(datum.change) >= 5e-4").mark_text(
        **at(p, "datum.column + 0.96", "datum.row + 0.04"),
        text=expression(f"abs(datum.change) >= {INFINITE} ? '' : {CHANGE}"),
        fontSize=expression(f"max(10, {p.cell} * 0.13)"),
        align="right",
        baseline="top",
        fill=palette.INK,
    )
    outlines = cells.transform_filter(f"datum.mask >= {MARK_BIT}").mark_point(
        **at(p, "datum.column + 0.5", "datum.row + 0.5"),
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
            **at(p, "datum.column + 0.5", f"datum.row + ({numbered} ? 0.36 : 0.5)"),
            shape=expression(f"{shapes}[datum.way]"),
            size=expression(f"datum.share * pow({p.cell} * ({numbered} ? 0.6 : 0.9), 2)"),
            opacity=expression(f"{is_wrong} && !datum.costly ? 0.4 : 1"),
            **_INKED | {"fill": expression(f"{is_wrong} ? '{palette.MARKED}' : '{palette.INK}'")},
        )
    )


def _wedge_layers(p: Scope) -> list[alt.Chart]:
    wedges = shaded(p, current(p, "wedges"), "datum.q")
    value = f"isValid(datum.q) ? {number_text(p, 'datum.q', '5')} : 'unknown'"
    tip = f"datum.name + ' ' + datum.move + (datum.colour ? '' : ' · ' + ({value}))"
    shapes = wedges.mark_point(
        **at(p, "datum.x", "datum.y"),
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
    two_digits = number_text(p, "datum.q", "(abs(datum.q) < 1 ? 2 : 1)")
    short = f"replace({two_digits}, regexp('^([−-]?)0[.]'), '$1.')"
    # There it also fills its triangle, with no margin.
    roomy = f"{p.cell} * datum.size >= 16"
    text = f"{roomy} ? ({number_text(p, 'datum.q', '2')}) : {short}"
    fitting = f"{roomy} ? min(0.9, 3.6 / length(datum.text)) : min(1.2, 4 / length(datum.text))"
    numbers = (
        wedges.transform_filter(f"{p.cell} * datum.size >= {SMALLEST_TEXT} && isValid(datum.q)")
        .transform_calculate(text=text)
        .mark_text(
            **at(p, "datum.x + datum.dx", "datum.y + datum.dy"),
            text=expression("datum.text"),
            fontSize=expression(f"{p.cell} * datum.size * ({fitting})"),
            fontWeight=expression("datum.best ? 800 : 400"),
            fill=palette.INK,
        )
    )
    # Without these, one cell's numbers run into the next one's.
    borders = p.source("cells").mark_point(
        **at(p, "datum.column + 0.5", "datum.row + 0.5"),
        shape="square",
        size=expression(f"{p.cell} * {p.cell}"),
        fill=None,
        stroke=palette.MUTED,
        strokeWidth=expression(f"{p.cell} > 20 ? 1 : 0.25"),
        opacity=1,
    )
    return [shapes, borders, numbers]


def _line_layer(p: Scope) -> alt.Chart:
    start, end = at(p, "datum.x", "datum.y"), at(p, "datum.x2", "datum.y2")
    ends = {"x": start["x"], "y": start["y"], "x2": end["x"], "y2": end["y"]}
    return (
        current(p, "lines")
        .mark_rule(
            stroke=expression("datum.colour"),
            strokeWidth=expression(f"max(1.2, datum.width * {p.cell})"),
            opacity=expression("datum.opacity"),
            strokeCap="round",
            aria=False,
        )
        .encode(**{channel: alt.value(place) for channel, place in ends.items()})
    )


def _layers(p: Scope, wedges: bool) -> list[alt.Chart]:
    cells = shaded(p, p.source("cells"), f"datum['v' + {p.frame}]").transform_calculate(
        mask=f"datum['m' + {p.frame}] || 0",
        wrong=f"datum['w' + {p.frame}] & {MARK_BIT - 1}",
        right=f"datum['w' + {p.frame}] >> {len(DIRECTIONS)} & {MARK_BIT - 1}",
        costly=f"datum['w' + {p.frame}] >= {COSTLY_BIT}",
        change=f"datum['d' + {p.frame}]",
        shares=f"datum['p' + {p.frame}]",
        ground=f"{p.frame} < {p.later_from} ? datum.fill : datum.later_fill",
        about=f"{p.frame} < {p.later_from} ? datum.name : datum.later_name",
    )
    return [
        _tile_layer(p, cells),
        *(_wedge_layers(p) if wedges else _value_layers(p, cells)),
        _line_layer(p),
        *overlay_layers(p),
    ]


_SETTINGS: Spec = {"later_from": 1e9, "arrow_cell": ARROW_CELL}  # the first frame of a later map
VALUES = Template("Grid", partial(_layers, wedges=False), _SETTINGS)
WEDGES = Template("Grid", partial(_layers, wedges=True), _SETTINGS)
