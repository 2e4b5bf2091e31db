"""The Altair layers of heatmaps."""

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import quoted, when
from gridrl.charts.figure import Scope, expression
from gridrl.charts.mistakes import COSTLY
from gridrl.charts.plots.boards import (
    HEADING,
    SMALLEST_TEXT,
    discs,
    on_subplot,
    rects,
    right_edge,
    square_geometry,
    texts,
)
from gridrl.charts.plots.spec import (
    IS_WRONG,
    JUDGED_OPACITY,
    OwnLayers,
    blank_states,
    estimate_layers,
    estimate_tooltips,
    has_room_for_number,
    number_layer,
    plot_template,
    policy_pairs,
)

LETTER_CELL = 12  # the smallest cell that shows an action's letter, in px
LETTER_WIDTH = 8  # px, with enough space to keep neighbours apart
MOST_MARKED = 40  # more wrong actions than these would bury the policy, so they are counted
MOST_IN_KEY = 64  # actions
CHIP_HEIGHT = 18  # px
THINNEST_STRIP = 3  # px. Thinner strips make a moiré.
NAME_WIDTH = 20  # the least room for a name in the key, in px


def _own_layers(p: Scope, states: alt.Chart, estimates: alt.Chart) -> OwnLayers:
    cell = p.cell
    known = states.transform_filter("datum.numbered && isValid(datum.value) && !datum.hidden")
    values = on_subplot(p, known, p.value_subplot)
    marked = on_subplot(p, states.transform_filter("datum.marked"), p.value_subplot)
    chosen = on_subplot(p, policy_pairs(p).transform_filter("datum.share"), p.policy_subplot)
    chosen = _with_mistakes_counted(p, chosen)
    tiles = on_subplot(p, estimates)
    results = [
        blank_states(p, states),
        rects(values, cell, cell, fill=expression("datum.shade")),
        _policy_strips(p, chosen),
        *estimate_layers(p, tiles, cell, cell),
        number_layer(values, cell, cell, fontWeight=600),
        _mistake_discs(p, chosen),
        _policy_letters(p, chosen),
        discs(marked, f"{cell} * 0.35", fill=expression(p.mark_colour)),
        *_corner_numbers(p, values),
        *_key_layers(p),
    ]
    return OwnLayers(results, [*_mistake_count(p, chosen), estimate_tooltips(tiles, cell, cell)])


def _look(p: Scope) -> str:
    """The look of a row's action: its `name`, its `short` text and its `fill`."""
    return f"{p.actions}[datum.a]"


def _action_rects(
    p: Scope, rows: alt.Chart, width: str, height: str | float, **look: object
) -> alt.Chart:
    return rects(rows, width, height, fill=expression(f"{_look(p)}.fill"), **look)


def _corner_numbers(p: Scope, values: alt.Chart) -> list[alt.Chart]:
    """Where the cells have no room for numbers, each corner's value reaches into the board.

    It stands on a pale label, as the cells under it may be unknown, and dark.
    """
    is_wanted = f"{p.one_panel} && !{has_room_for_number(p.cell, p.cell)}"
    at_side = f"abs(datum.x - 0.5) > 0.5 - {p.box_w}"
    at_end = f"abs(datum.y - 0.5) > 0.5 - {p.box_h}"
    outward_x = when("datum.x < 0.5", -1, 1)
    outward_y = when("datum.y < 0.5", -1, 1)
    size = f"clamp({p.board_w} / 11, {SMALLEST_TEXT}, 17)"
    width = f"(0.52 * {size} * length(datum.text) + 4)"
    height = f"({size} + 1)"
    corners = values.transform_filter(f"{is_wanted} && {at_side} && {at_end}").transform_calculate(
        px=f"datum.px + {outward_x} * ({p.cell} - {width}) / 2",
        py=f"datum.py + {outward_y} * ({p.cell} - {height}) / 2",
    )
    return [
        rects(corners, width, height, fill=palette.MIDDLE, cornerRadius=3),
        texts(corners, "datum.text", size, fontWeight=700),
    ]


def _policy_strips(p: Scope, chosen: alt.Chart) -> alt.Chart:
    """A cell is shared among its chosen actions, from left to right.

    If three or more strips would be too thin, their colours are mixed over the whole cell.
    """
    is_mixed = f"(datum.ways > 2 && {p.cell} < {THINNEST_STRIP} * datum.ways)"
    middle = "(datum.upto - datum.share / 2) / datum.whole"  # of the strip, from 0 to 1
    strips = (
        chosen.transform_window(upto="sum(share)", groupby=["px", "py"], sort=[alt.SortField("a")])
        .transform_joinaggregate(whole="sum(share)", ways="count()", groupby=["px", "py"])
        .transform_calculate(px=f"datum.px + ({when(is_mixed, 0.5, middle)} - 0.5) * {p.cell}")
    )
    width = when(is_mixed, p.cell, f"{p.cell} * datum.share / datum.whole")
    # Each colour covers those before it by its share of them all, which gives their mean.
    opacity = when(is_mixed, "datum.share / datum.upto", 1)
    return _action_rects(p, strips, width, p.cell, opacity=expression(opacity))


def _with_mistakes_counted(p: Scope, chosen: alt.Chart) -> alt.Chart:
    """Adds whether each row is `wrong`, and whether it is `circled` for that."""
    are_too_many = f"{p.one_panel} && datum.mistakes > {MOST_MARKED}"
    return (
        chosen.transform_calculate(wrong=when(IS_WRONG, 1, 0))
        .transform_joinaggregate(mistakes="sum(wrong)")
        .transform_calculate(circled=f"datum.wrong && !({are_too_many})")
    )


def _is_lettered(p: Scope) -> str:
    """Whether a row's action has most of its cell, and cells have room for every action's text."""
    has_room = f"{p.cell} >= max({LETTER_CELL}, {LETTER_WIDTH} * {p.action_letters})"
    return f"(datum.share > 50 && {_look(p)}.short && {has_room})"


def _mistake_discs(p: Scope, chosen: alt.Chart) -> alt.Chart:
    """With no letter, as in a tie, only the cell's colours tell its actions, so a disc is small."""
    wrong = chosen.transform_filter("datum.circled")
    diameter = when(_is_lettered(p), f"0.95 * {p.cell}", f"max(4, 0.4 * {p.cell})")
    return discs(wrong, diameter, fill=palette.MARKED, opacity=expression(JUDGED_OPACITY))


def _mistake_count(p: Scope, chosen: alt.Chart) -> list[alt.Chart]:
    """A red title for the policy, if it has too many wrong states to mark."""
    count = (
        chosen.transform_filter("datum.wrong && !datum.circled")
        .transform_calculate(place="datum.px + ' ' + datum.py")
        .transform_aggregate(states="distinct(place)")
        .transform_filter("datum.states")
        .transform_calculate(x="0.5", text="'Policy: ' + datum.states + ' wrong'")
    )
    title = on_subplot(p, count, p.policy_subplot, y=f"-11 / {p.board_h}")
    return [
        rects(title, "7 * length(datum.text)", 19, fill=palette.MARKED, cornerRadius=9),
        texts(title, "datum.text", 14, fill=palette.PAPER, fontWeight=600),
    ]


def _policy_letters(p: Scope, chosen: alt.Chart) -> alt.Chart:
    short = f"{_look(p)}.short"
    lettered = chosen.transform_filter(_is_lettered(p))
    size = f"min(20, {p.cell} * (length({short}) > 1 ? 0.72 : 0.85))"
    is_on_red = f"datum.circled && datum.judged == {COSTLY}"
    ink = when(is_on_red, quoted(palette.PAPER), quoted(palette.INK))
    return texts(lettered, short, size, fontWeight=600, fill=expression(ink))


def _key_layers(p: Scope) -> list[alt.Chart]:
    """A chip with each action's colour and name: in a row below, or in a column at the side."""
    count = f"length({p.actions})"
    chip_width = when(p.side, f"{p.side} - 4", f"min(64, ({p.width} - 16) / {count})")
    half_width = f"{chip_width} * {count} / 2"
    boards_middle = f"{p.left} + {p.columns} * {p.cell} / 2"
    middle = f"clamp({boards_middle}, {half_width}, {p.width} - {half_width})"
    x_below = f"{middle} + (datum.a + 0.5 - {count} / 2) * {chip_width}"
    y_below = f"{p.top} + {p.rows} * {p.cell} + 46"
    x_at_side = f"{right_edge(p)} + 4 + {chip_width} / 2"
    policy_top = f"{p.top} + {HEADING} + {p.policy_subplot} * ({p.board_h} + {p.row_gap})"
    y_at_side = f"{policy_top} + (datum.a + 1.5) * {CHIP_HEIGHT + 2}"
    actions = alt.Chart(alt.sequence(0, MOST_IN_KEY, as_="a"))
    chips = actions.transform_filter(f"datum.a < {count}").transform_calculate(
        px=when(p.side, x_at_side, x_below), py=when(p.side, y_at_side, y_below)
    )

    # Of narrow chips, only every second or third is named, counting from the middle one.
    stride = f"ceil({NAME_WIDTH} / {chip_width})"
    named = chips.transform_filter(f"(datum.a - floor({count} / 2)) % {stride} == 0")
    name = f"{_look(p)}.name"
    size = f"min(14, {chip_width} * 0.7)"
    room = expression(f"{chip_width} * {stride}")
    return [
        _action_rects(p, chips, f"{chip_width} - 1", CHIP_HEIGHT),
        texts(named, name, size, limit=room, fontWeight=600),
    ]


PANELS = plot_template("Panels", _own_layers, square_geometry)
