"""The Altair layers that every plot has, and the parts that plots build their own layers from."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import when
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.layers import current
from gridrl.charts.mistakes import WRONG
from gridrl.charts.named.spec import (
    SETTINGS,
    STATE_TIP,
    pickable,
    with_estimate_fields,
    with_state_fields,
)
from gridrl.charts.plots.boards import (
    AXIS_HEIGHT,
    EVERY_SUBPLOT,
    GAP,
    HEADING,
    discs,
    on_subplot,
    on_subplots,
    rects,
    right_edge,
    state_height,
    state_width,
    texts,
)
from gridrl.charts.template import Template

# The smallest box that shows a number, in pixels
NUMBER_WIDTH = 26
NUMBER_HEIGHT = 18
DIGIT_WIDTH = 5.2  # in the smallest text, on average over a number
# The digits for each frame, in the texts of the policy's table
SHARE_DIGITS = 3
JUDGEMENT_DIGITS = 1
SOLID = 0.7  # a fill that is more opaque than this needs dark ink, on a dark page too
UNKNOWN_OPACITY = 0.35  # of the grey over a board, where nothing is known

IS_WRONG = f"datum.judged >= {WRONG}"  # whether costly or not
JUDGED_OPACITY = f"datum.judged == {WRONG} ? 0.4 : 1"  # a mistake that costs nothing is pale

_SETTINGS: Spec = SETTINGS | {
    "rows": 14,
    "columns": 20,
    "margin": 46,
    "bottom": AXIS_HEIGHT,
    "side_room": 0,  # px for titles right of the boards. With 0, they stay above.
    "axis_titles": ["", ""],  # of y, and of x
    "subplots": 1,
    "panels": 1,  # side by side
    "panel": 0,  # the panel that a menu has chosen
    "value_subplot": -1,  # negative if there is none
    "policy_subplot": -1,
    "box_w": 1,  # a state's size, as a share of a board's
    "box_h": 1,
    "of_arms": False,
    "low": 0,  # the ends of a value axis
    "high": 1,
    "action_h": 1,  # an action's height on a line's board, as a share of the board's
    "stems": False,
    "actions": [],  # how each action looks on a heatmap
    "action_letters": 1,  # in the longest text that stands for an action there
    "one_panel": False,  # whether one heatmap holds all the states
    "bar_meaning": "",  # what the height of an arm's bar is, for its tooltip
    "own_number": False,  # whether a bandit's only state shows its value
}


class OwnLayers(NamedTuple):
    """The layers of one kind of plot."""

    results: list[alt.Chart]  # under the marks
    on_top: list[alt.Chart]  # over the marks and the titles, such as tooltips


DrawOwnLayers = Callable[[Scope, alt.Chart, alt.Chart], OwnLayers]  # from states and estimates


def plot_template(name: str, own: DrawOwnLayers, geometry: Callable[[Scope], Spec]) -> Template:
    return Template(name, partial(_layers, own=own), _SETTINGS, geometry)


def _layers(p: Scope, own: DrawOwnLayers) -> list[alt.Chart]:
    boards = on_subplot(p, p.source("boards"))
    ticks = on_subplots(p, p.source("ticks"))
    states = with_state_fields(p, p.source("states"))
    estimates = with_estimate_fields(p, current(p, "estimates"))
    own_layers = own(p, states, estimates)
    return [
        rects(boards, p.board_w, p.board_h, fill=palette.BOARD, opacity=palette.BOARD_OPACITY),
        _grid_lines(p, ticks),
        *own_layers.results,
        _board_titles(p, boards),
        _side_titles(p, boards),
        *_tick_layers(p, ticks),
        *_axis_titles(p),
        *_mark_layers(p),
        _click_targets(p, states),
        *own_layers.on_top,
    ]


def _grid_lines(p: Scope, ticks: alt.Chart) -> alt.Chart:
    """Across a board from each tick of its y axis. A heatmap has none."""
    upright = ticks.transform_filter(f"datum.upright && {p.box_h} == 1")
    centred = upright.transform_calculate(px=f"datum.px + {p.board_w} / 2")
    return rects(centred, p.board_w, 1, fill=palette.GRID_LINE, opacity=0.3)


def _board_titles(p: Scope, boards: alt.Chart) -> alt.Chart:
    """With subplots named at the side, only the top row has titles, which name the panels."""
    titled = boards.transform_filter(f"!{p.side} || datum.on == 0").transform_calculate(
        title=when(p.side, "datum.panel_title", "datum.text")
    )
    return texts(
        titled,
        "datum.title",
        f"min(15, 2.1 * {p.board_w} / length(datum.title))",
        dy=expression(f"-{p.board_h} / 2 - 10"),
        limit=expression(f"{p.board_w} + {GAP}"),
        fontWeight=600,
        fill=expression(p.text_colour),
    )


def _side_titles(p: Scope, boards: alt.Chart) -> alt.Chart:
    rows = boards.transform_filter(f"{p.side} && datum.panel == 0").transform_calculate(
        px=f"{right_edge(p)} + 5", py=f"datum.py - {p.board_h} / 2 + 8"
    )
    ink = expression(p.text_colour)
    return texts(rows, "datum.subject", 14, align="left", fontWeight=600, fill=ink)


def _tick_layers(p: Scope, ticks: alt.Chart) -> list[alt.Chart]:
    """Boards side by side share the ticks at their left, and boards in a column the ticks below."""
    is_leftmost = f"datum.board % {p.across} == 0"
    is_lowest = f"datum.board + {p.across} >= {p.subplots} * {p.panels}"
    left = ticks.transform_filter(f"datum.upright && {is_leftmost} && {p.board_h} >= datum.least")
    below = ticks.transform_filter(f"!datum.upright && {is_lowest} && {p.board_w} >= datum.least")
    ink = expression(p.text_colour)
    left_room = expression(f"{p.margin} - 6")
    return [
        texts(left, "datum.text", 13, align="right", dx=-5, limit=left_room, fill=ink),
        texts(below, "datum.text", 13, dy=9, limit=62, fill=ink),
    ]


def _axis_titles(p: Scope) -> list[alt.Chart]:
    once = alt.Chart(alt.sequence(0, 1))
    width = f"{p.columns} * {p.cell}"
    height = f"{p.rows} * {p.cell}"
    left = once.transform_calculate(px=f"{p.left} - 34", py=f"{p.top} + ({height} + {HEADING}) / 2")
    below = once.transform_calculate(px=f"{p.left} + {width} / 2", py=f"{p.top} + {height} + 25")
    ink = expression(p.text_colour)
    return [
        texts(left, f"{p.axis_titles}[0]", 14, angle=270, fill=ink),
        texts(below, f"{p.axis_titles}[1]", 14, fill=ink),
    ]


def _mark_layers(p: Scope) -> list[alt.Chart]:
    """The scene's boxes, dots and tags."""
    boxes = on_subplots(p, current(p, "boxes"))
    dots = on_subplots(p, current(p, "dots"))
    tags = _placed_tags(p)
    fill = expression("datum.fill || 'transparent'")
    opacity = expression("datum.opacity")
    tag_ink = f"datum.ink || {p.text_colour}"
    return [
        rects(
            boxes,
            f"max(5, datum.w * {p.board_w})",
            f"datum.h * {p.board_h}",
            fill=fill,
            opacity=opacity,
            stroke=expression("datum.stroke || 'transparent'"),
            strokeWidth=2.5,
        ),
        discs(dots, f"max(3, datum.size * {p.cell})", fill=fill, opacity=opacity),
        rects(tags, "10 + 8 * length(datum.text)", 20, fill=fill, cornerRadius=10),
        texts(tags, "datum.text", 14, fill=expression(tag_ink), fontWeight=700),
    ]


def _placed_tags(p: Scope) -> alt.Chart:
    """A tag is drawn on one subplot only."""
    is_first_copy = f"(datum.subplot != {EVERY_SUBPLOT} || !datum.on)"
    tags = on_subplots(p, current(p, "tags"))
    return tags.transform_filter(f"{p.cell} >= datum.least && {is_first_copy}").transform_calculate(
        py=f"datum.py - (datum.fill && !datum.centred ? min({p.cell}, 24) / 2 + 11 : 0)",
        px=f"min(datum.px, {p.width} - 6 - 4 * length(datum.text))",
    )


def _click_targets(p: Scope, states: alt.Chart) -> alt.Chart:
    """A box on each state, which also draws the lines between a heatmap's cells."""
    # A bandit's only state fills its board, and its arms are picked in its place.
    targets = states.transform_filter(f"!{p.of_arms}").transform_calculate(tip=STATE_TIP)
    look = pickable("datum.tip")
    look["stroke"] = palette.GRID_LINE
    look["strokeWidth"] = expression(f"{p.box_h} == 1 ? 0 : {p.cell} > 14 ? 0.5 : 0.2")
    return rects(on_subplots(p, targets, EVERY_SUBPLOT), state_width(p), state_height(p), **look)


# Parts for each kind of plot's own layers


def _in_frame(p: Scope, field: str, digits: int) -> str:
    """This frame's number, from a text that has the digits of every frame."""
    start = f"{digits} * {p.frame}"
    return f"toNumber(substring(datum.{field} || '', {start}, {start} + {digits}))"


def policy_pairs(p: Scope) -> alt.Chart:
    """The pairs to draw in this frame, each with its `share` in percent and how it is `judged`."""
    pairs = p.source("policy").transform_calculate(
        share=_in_frame(p, "shares", SHARE_DIGITS),
        judged=_in_frame(p, "judgements", JUDGEMENT_DIGITS),
    )
    return pairs.transform_filter("datum.share || datum.judged || !isDefined(datum.shares)")


def has_room_for_number(width: str, height: str) -> str:
    return f"({width} >= {NUMBER_WIDTH} && {height} >= {NUMBER_HEIGHT})"


def number_layer(rows: alt.Chart, width: str, height: str, **look: object) -> alt.Chart:
    """Each row's text, if the boxes have room for the longest. Narrow boxes have .5 for 0.5."""
    is_narrow = f"{width} < {NUMBER_WIDTH + 10}"
    without_zero = "replace(datum.text, regexp('^(−?)0[.]'), '$1.')"
    shown = (
        rows.transform_filter(f"{has_room_for_number(width, height)} && isValid(datum.value)")
        .transform_calculate(written=when(is_narrow, without_zero, "datum.text"))
        .transform_calculate(letters="length(datum.written)")
        .transform_joinaggregate(longest="max(letters)")
        .transform_filter(f"{DIGIT_WIDTH} * datum.longest <= {width}")
    )
    size = f"min(18, 0.6 * {height}, 1.8 * {width} / datum.longest)"
    return texts(shown, "datum.written", size, **look)


def estimate_layers(p: Scope, estimates: alt.Chart, width: str, height: str) -> list[alt.Chart]:
    """A tile for each estimate. Where there is no room for bold numbers, a dot marks the best."""
    is_small = f"!{has_room_for_number(width, height)}"
    is_best_action = f"datum.best && isValid(datum.q) && !{p.of_states}"
    dotted = estimates.transform_filter(f"{is_best_action} && {is_small}")
    known = estimates.transform_filter("isValid(datum.q) || datum.colour")
    unknown = estimates.transform_filter("!isValid(datum.q) && !datum.colour")
    fill = expression("datum.colour || datum.shade")
    return [
        rects(unknown, width, height, fill=palette.MUTED, opacity=UNKNOWN_OPACITY),
        rects(known, f"{width} + 0.5", f"{height} + 0.5", fill=fill),
        number_layer(estimates, width, height, fontWeight=expression("datum.best ? 800 : 400")),
        discs(dotted, f"max(2, 0.25 * min({width}, {height}))", fill=palette.INK, opacity=0.7),
    ]


def estimate_tooltips(estimates: alt.Chart, width: str, height: str) -> alt.Chart:
    with_numbers = estimates.transform_filter("!datum.colour")
    return rects(with_numbers, width, height, fill="transparent", tooltip=expression("datum.tip"))


def blank_states(p: Scope, states: alt.Chart) -> alt.Chart:
    """Greys the states that are terminal, hidden, or of unknown value."""
    is_unknown = "datum.valued && !isValid(datum.value)"
    blanks = states.transform_filter(f"datum.terminal || datum.hidden || {is_unknown}")
    return rects(
        on_subplots(p, blanks, EVERY_SUBPLOT),
        when("datum.terminal", f"{state_width(p)} + 0.5", state_width(p)),
        state_height(p),
        fill=expression(f"datum.terminal ? '{palette.WALL}' : '{palette.MUTED}'"),
        opacity=expression(when("datum.terminal", 1, UNKNOWN_OPACITY)),
        stroke=palette.MUTED,  # or a terminal state would vanish on a dark page
        strokeWidth=expression(when("datum.terminal", 0.75, 0)),
    )
