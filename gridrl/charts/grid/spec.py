"""The Altair layers of every grid. The browser works out the sizes from the chart's width.

Positions in the data are in cells. A set of arrows is one number, with a bit for each direction.
"""

from math import atan2
from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import area, cases, joined, quoted, text_if, when
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.layers import (
    CHANGE,
    INFINITE,
    NUMBER_CELL,
    PLAIN_FILL,
    SHOWS_CHANGE,
    VALUE_TIP,
    at,
    current,
    in_frame,
    number_text,
    overlay_layers,
    shaded,
)
from gridrl.charts.template import Template
from gridrl.worlds.grid.cells import DIRECTIONS

# A cell's `mask` holds its arrows, and above those a bit that says that the cell is outlined.
MARK_BIT = 1 << len(DIRECTIONS)
# A cell's mistake holds its wrong arrows, then its right arrows, and then this bit.
COSTLY_BIT = MARK_BIT**2
LEVELS = 32  # a cell's probabilities travel as one number, with a digit in this base for each
FADED = 0.22  # the opacity of an arrow that is off the route
CANVAS_CELLS = 300  # a larger playback is only fast enough on a canvas

# The smallest cell that shows each thing, in px.
ARROW_CELL = 11
TIE_CELL = 17
HINT_CELL = 48  # the right arrow behind a mistake that is not costly
CHANGE_CELL = 64

SMALLEST_TEXT = 11  # px. Text that has no room at this size is left out.
WEDGE_ROOM = 8.5  # px, the least `room` in which a wedge shows its number

_BITS = {direction: 1 << index for index, direction in enumerate(DIRECTIONS)}
_ARROWS = f"datum.mask % {MARK_BIT}"  # the cell's arrows
_CENTRE_X = "datum.column + 0.5"
_CENTRE_Y = "datum.row + 0.5"
_INKED: Spec = {"fill": palette.INK, "filled": True, "strokeWidth": 0}


def _cells(p: Scope) -> alt.Chart:
    """The table of cells, with this frame's columns unpacked into named fields."""
    cells = shaded(p, p.source("cells"), in_frame(p, "v"))
    mistake = in_frame(p, "w")
    every_arrow = MARK_BIT - 1
    is_first_map = f"{p.frame} < {p.later_from}"
    return cells.transform_calculate(
        mask=f"{in_frame(p, 'm')} || 0",
        wrong=f"{mistake} & {every_arrow}",
        right=f"({mistake} >> {len(DIRECTIONS)}) & {every_arrow}",
        costly=f"{mistake} >= {COSTLY_BIT}",
        change=in_frame(p, "d"),
        shares=in_frame(p, "p"),
        # A wall or a goal has a colour of its own. A cell that shows a value has no `ground`.
        ground=when(is_first_map, "datum.fill", "datum.later_fill"),
        about=when(is_first_map, "datum.name", "datum.later_name"),
    )


def _has_number(p: Scope) -> str:
    return f"({p.numbers} && {p.cell} >= {NUMBER_CELL} && !datum.ground)"


def _border_width(p: Scope) -> str:
    return when(f"{p.cell} > 20", 1, 0.25)


# Tiles


def _arrow_names(arrows: str) -> str:
    """A set of arrows in words, such as " up left"."""
    return joined(*(text_if(f"{arrows} & {bit}", f"' {name}'") for name, bit in _BITS.items()))


def _cell_tip() -> str:
    has_change = f"datum.change && abs(datum.change) < {INFINITE}"
    return joined(
        "datum.about",
        when("datum.ground", "''", f"' · ' + {VALUE_TIP}"),
        text_if(_ARROWS, f"' ·' + {_arrow_names('datum.mask')}"),
        text_if("datum.right", f"' · wrong, the best is' + {_arrow_names('datum.right')}"),
        text_if(has_change, f"' · change ' + {CHANGE}"),
    )


def _tile_scale(p: Scope, start: str, count: str) -> alt.Scale:
    """Places `count` rows or columns, from the pixel `start` on."""
    end = f"{start} + {count} * {p.cell}"
    # The domain is given whole, because the gaps between copies of the map have no cells.
    domain = expression(f"sequence({count})")
    return alt.Scale(domain=domain, range=[expression(start), expression(end)], padding=0)


def _tile_layer(p: Scope, cells: alt.Chart) -> alt.Chart:
    shade = when(f"{p.numbers} || !isValid(datum.value)", "datum.shade", PLAIN_FILL)
    tiles = cells.mark_rect(
        fill=expression(f"datum.ground || {shade}"),
        stroke=palette.GRID_LINE,
        strokeWidth=expression(_border_width(p)),
        tooltip=expression(_cell_tip()),
        aria=False,
    )
    return tiles.encode(
        x=alt.X("column:O", axis=None, scale=_tile_scale(p, p.left, p.columns)),
        y=alt.Y("row:O", axis=None, scale=_tile_scale(p, p.top, p.rows)),
    )


# Policies


def _band_layer(p: Scope) -> alt.Chart:
    """Where a policy travels. Each stroke is one path, so it is no darker where its edges meet."""
    replaces_arrows = f"{p.cell} < {p.arrow_cell}"
    opacity = cases({replaces_arrows: 0.6, p.numbers: 0.11}, otherwise=0.17)
    return current(p, "bands").mark_point(
        **at(p, "datum.x", "datum.y"),
        shape=expression("datum.shape"),
        size=expression(area(f"2 * {p.cell}")),
        stroke=expression("datum.colour"),
        strokeWidth=expression(f"datum.width * max({p.cell}, 11)"),
        strokeCap="round",
        opacity=expression(opacity),
    )


def _arrow_path(direction: str, tied: bool = False) -> str:
    """An SVG path within ±1. Tied arrows start at the centre, so that several fit in a cell."""
    if direction == "stay":
        return palette.polygon([(0.36, 0), (0, 0.36), (-0.36, 0), (0, -0.36)])
    # One side of an arrow that points right: the tail, the neck and the barb.
    side: list[tuple[float, float]]
    if tied:
        side = [(0, 0.1), (0.6, 0.1), (0.6, 0.33)]
        tip = (1.1, 0)
    else:
        side = [(-0.85, 0.18), (0.15, 0.18), (0.15, 0.58)]
        tip = (0.9, 0)
    other_side = [(x, -y) for x, y in reversed(side)]
    down, right = DIRECTIONS[direction]
    return palette.polygon([*side, tip, *other_side], atan2(down, right))


def _arrow_shape() -> str:
    """One long arrow if `among` holds just one direction, or else a short arrow for each bit."""
    long_arrows = {}
    short_arrows = []
    for direction, bit in _BITS.items():
        long_arrows[f"datum.among == {bit}"] = quoted(_arrow_path(direction))
        short_arrow = quoted(_arrow_path(direction, tied=True))
        short_arrows.append(text_if(f"datum.bits & {bit}", short_arrow))
    return cases(long_arrows, otherwise=joined(*short_arrows))


def _arrow_layer(
    p: Scope, cells: alt.Chart, *, arrows: str, among: str, shown: str, size: str, **look: Any
) -> alt.Chart:
    """Draws the set `arrows` where `shown` holds. They are part of the larger set `among`."""
    rows = cells.transform_calculate(bits=arrows, among=among)
    rows = rows.transform_filter(f"datum.bits && !datum.shares && ({shown})")
    y = f"datum.row + {when(_has_number(p), 0.34, 0.5)}"
    return rows.mark_point(
        **at(p, _CENTRE_X, y),
        shape=expression(_arrow_shape()),
        size=expression(area(size)),
        **(_INKED | look),
    )


def _arrow_layers(p: Scope, cells: alt.Chart) -> list[alt.Chart]:
    """From back to front: hints of the right arrows, the good arrows, and the wrong arrows."""
    share_of_cell = cases({_has_number(p): 0.42, f"{p.cell} < {NUMBER_CELL}": 0.74}, otherwise=0.55)
    size = f"{p.cell} * {share_of_cell}"
    is_tie = "(datum.among & (datum.among - 1))"  # not 0 if two or more bits are set
    fits = f"{p.cell} >= max({p.arrow_cell}, {when(is_tie, TIE_CELL, 0)})"
    hints = _arrow_layer(
        p,
        cells,
        arrows=f"datum.right & ~({_ARROWS})",
        among="0",  # so that a hint is always a short arrow
        shown=f"{p.cell} >= {when('datum.costly', TIE_CELL, HINT_CELL)}",
        size=f"1.4 * {size}",
        opacity=0.3,
    )
    good = _arrow_layer(
        p,
        cells,
        arrows=f"({_ARROWS}) & ~datum.wrong",
        among=_ARROWS,
        shown=fits,
        size=size,
        opacity=expression(when("datum.off_route", FADED, 1)),
    )
    # A faint red would vanish on the colours of values. There it is pale, with a red outline.
    is_outlined = f"({p.numbers} && !datum.costly)"
    outline_width = cases({"datum.costly": f"min(1.5, {p.cell} / 25)", is_outlined: 0.9}, 0)
    opacity = cases({"datum.costly": 1, is_outlined: 1, "datum.off_route": 0.3}, otherwise=0.4)
    # A costly mistake is larger and bolder, and shows even on cells too small for other arrows.
    wrong = _arrow_layer(
        p,
        cells,
        arrows="datum.wrong",
        among=_ARROWS,
        shown=f"{fits} || (datum.costly && !{is_tie})",
        size=when("datum.costly", f"max(1.25 * {size}, {ARROW_CELL})", size),
        fill=expression(when(is_outlined, quoted(palette.PALE_MARKED), quoted(palette.MARKED))),
        stroke=expression(when(is_outlined, quoted(palette.MARKED), quoted(palette.PAPER))),
        strokeWidth=expression(outline_width),
        opacity=expression(opacity),
    )
    return [hints, good, wrong]


def _probability_layer(p: Scope, cells: alt.Chart) -> alt.Chart:
    """An arrow for each action, with an area in proportion to the action's probability."""
    # A cell becomes a row for each `way`, the index of a direction. `share` is its probability.
    digit = f"floor(datum.shares / pow({LEVELS}, datum.way)) % {LEVELS}"
    ways = (
        cells.transform_filter(f"datum.shares && {p.cell} >= {p.arrow_cell}")
        .transform_calculate(way=f"sequence({len(DIRECTIONS)})")
        .transform_flatten(["way"])
        .transform_calculate(share=f"{digit} / {LEVELS - 1}")
        .transform_filter("datum.share > 0")
    )
    paths = [_arrow_path(direction, tied=True) for direction in DIRECTIONS]
    y = f"datum.row + {when(_has_number(p), 0.36, 0.5)}"
    full_size = f"{p.cell} * {when(_has_number(p), 0.6, 0.9)}"
    is_wrong = "((datum.wrong >> datum.way) & 1)"
    is_harmless = f"{is_wrong} && !datum.costly"
    is_faded = f"!{is_wrong} && datum.off_route"
    opacity = cases({is_harmless: 0.4, is_faded: FADED}, otherwise=1)
    return ways.mark_point(
        **at(p, _CENTRE_X, y),
        shape=expression(f"{paths}[datum.way]"),
        size=expression(f"datum.share * {area(full_size)}"),
        opacity=expression(opacity),
        fill=expression(when(is_wrong, quoted(palette.MARKED), quoted(palette.INK))),
        filled=True,
        strokeWidth=0,
    )


# Values


def _number_layer(p: Scope, cells: alt.Chart) -> alt.Chart:
    """Each cell's value, under any arrows."""
    decimals = when(f"{p.cell} >= 72", 3, 2)
    rows = cells.transform_filter(_has_number(p))
    rows = rows.transform_calculate(text=number_text(p, "datum.value", decimals))
    down = cases({"datum.shares": 0.83, _ARROWS: 0.77}, otherwise=0.53)
    largest_font = when(f"{p.cell} < 60", 0.33, 0.26)  # in cells
    size = f"{p.cell} * min({largest_font}, 1.6 / length(datum.text))"
    return rows.mark_text(
        **at(p, _CENTRE_X, f"datum.row + {down}"),
        text=expression("datum.text"),
        fontSize=expression(f"max({SMALLEST_TEXT}, {size})"),
        fontWeight=600,
        fill=palette.INK,
    )


def _change_layer(p: Scope, cells: alt.Chart) -> alt.Chart:
    """How much each value has just changed, in the cell's top right corner."""
    changed = cells.transform_filter(f"{p.cell} >= {CHANGE_CELL} && {SHOWS_CHANGE}")
    return changed.mark_text(
        **at(p, "datum.column + 0.96", "datum.row + 0.04"),
        text=expression(when(f"abs(datum.change) >= {INFINITE}", "''", CHANGE)),
        fontSize=expression(f"max({SMALLEST_TEXT}, {p.cell} * 0.13)"),
        align="right",
        baseline="top",
        fill=palette.INK,
    )


def _outline_layer(p: Scope, cells: alt.Chart) -> alt.Chart:
    outlined = cells.transform_filter(f"datum.mask >= {MARK_BIT}")
    return outlined.mark_point(
        **at(p, _CENTRE_X, _CENTRE_Y),
        shape="square",
        size=expression(area(f"{p.cell} * 0.92")),
        stroke=expression(p.mark_colour),
        strokeWidth=expression(f"clamp({p.cell} * 0.06, 0.6, 5)"),
        opacity=expression(when(f"{p.cell} < 20", 0.55, 1)),
    )


# Action values. A wedge is one action's part of a cell. A wedge with a `colour` is a highlight.


def _wedge_layer(p: Scope, wedges: alt.Chart) -> alt.Chart:
    value = when("isValid(datum.q)", number_text(p, "datum.q", "5"), "'unknown'")
    tip = joined("datum.name", "' '", "datum.move", when("datum.colour", "''", f"' · ' + {value}"))
    return wedges.mark_point(
        **at(p, "datum.x", "datum.y"),
        shape=expression("datum.shape"),
        size=expression(f"{p.cell} * {p.cell}"),
        filled=True,
        opacity=1,
        fill=expression("datum.colour || datum.shade"),
        stroke=palette.PAPER,
        strokeWidth=expression(when(f"{p.cell} > 20", 0.8, 0)),
        tooltip=expression(tip),
    )


def _border_layer(p: Scope) -> alt.Chart:
    """Without borders over the wedges, one cell's numbers run into the next cell's."""
    return p.source("cells").mark_point(
        **at(p, _CENTRE_X, _CENTRE_Y),
        shape="square",
        size=expression(f"{p.cell} * {p.cell}"),
        fill=None,
        stroke=palette.MUTED,
        strokeWidth=expression(_border_width(p)),
        opacity=1,
    )


def _wedge_number_layer(p: Scope, wedges: alt.Chart) -> alt.Chart:
    room = f"{p.cell} * datum.size"  # for a number's height, in px
    is_roomy = f"{room} >= 16"
    # On a small cell a number keeps two digits, and loses the 0 before its point.
    two_digits = number_text(p, "datum.q", when("abs(datum.q) < 1", 2, 1))
    short_text = f"replace({two_digits}, regexp('^([−-]?)0[.]'), '$1.')"
    text = when(is_roomy, number_text(p, "datum.q", "2"), short_text)
    # On a small cell the number also fills its wedge, with no margin.
    share_of_room = when(
        is_roomy, "min(0.9, 3.6 / length(datum.text))", "min(1.2, 4 / length(datum.text))"
    )
    rows = wedges.transform_filter(f"{room} >= {WEDGE_ROOM} && isValid(datum.q)")
    return rows.transform_calculate(text=text).mark_text(
        **at(p, "datum.x + datum.dx", "datum.y + datum.dy"),
        text=expression("datum.text"),
        fontSize=expression(f"max({SMALLEST_TEXT}, {room} * {share_of_room})"),
        fontWeight=expression("datum.best ? 800 : 400"),
        fill=palette.INK,
    )


# The whole grid


def _line_layer(p: Scope) -> alt.Chart:
    """The straight lines of the overlay, such as the moves of a walk."""
    start = at(p, "datum.x", "datum.y")
    end = at(p, "datum.x2", "datum.y2")
    lines = current(p, "lines").mark_rule(
        stroke=expression("datum.colour"),
        strokeWidth=expression(f"max(1.2, datum.width * {p.cell})"),
        opacity=expression("datum.opacity"),
        strokeCap="round",
        aria=False,
    )
    return lines.encode(
        x=alt.value(start["x"]),
        y=alt.value(start["y"]),
        x2=alt.value(end["x"]),
        y2=alt.value(end["y"]),
    )


def _layers_with_values(p: Scope) -> list[alt.Chart]:
    cells = _cells(p)
    return [
        _tile_layer(p, cells),
        _band_layer(p),
        *_arrow_layers(p, cells),
        _probability_layer(p, cells),
        _number_layer(p, cells),
        _change_layer(p, cells),
        _outline_layer(p, cells),
        _line_layer(p),
        *overlay_layers(p),
    ]


def _layers_with_wedges(p: Scope) -> list[alt.Chart]:
    wedges = shaded(p, current(p, "wedges"), "datum.q")
    return [
        _tile_layer(p, _cells(p)),
        _wedge_layer(p, wedges),
        _border_layer(p),
        _wedge_number_layer(p, wedges),
        _line_layer(p),
        *overlay_layers(p),
    ]


_SETTINGS: Spec = {
    "later_from": 1e9,  # the first frame that shows a later map
    "arrow_cell": ARROW_CELL,  # a crowded grid raises this
    "least_text": SMALLEST_TEXT,
}
VALUES = Template("Grid", _layers_with_values, _SETTINGS)
WEDGES = Template("Grid", _layers_with_wedges, _SETTINGS)
