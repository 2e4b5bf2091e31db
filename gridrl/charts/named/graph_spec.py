"""The Altair layers of every graph. A cell is a state's diameter."""

from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import Code, area, cases, quoted, when
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.layers import CHANGE, at, current, in_frame, overlay_layers
from gridrl.charts.mistakes import RIGHT, WRONG
from gridrl.charts.named.spec import (
    FONT,
    HAS_CHANGE,
    SETTINGS,
    STATE_TIP,
    pickable,
    with_estimate_fields,
    with_state_fields,
)
from gridrl.charts.template import Template
from gridrl.worlds.tables.curves import HALF_SQUARE
from gridrl.worlds.tables.graph_parts import LABEL_SIZE, NAME_SIZE
from gridrl.worlds.tables.layout import WHOLE_CELL
from gridrl.worlds.tables.lettering import LINE_HEIGHT

HINT = "#12a37a"  # the colour of an action that is judged RIGHT
VALUE_DROP = 0.14  # from a state's centre down to its number, in cells
TAG = "M-.18,-.15H.18A.15,.15 0 0 1 .18,.15H-.18A.15,.15 0 0 1 -.18,-.15Z"  # behind an action's Q
SELDOM = 0.1  # an action with no more probability than this is the first to be left out
_VALUE_SIZE = "min(0.3, 1.4 / length(datum.text))"  # of a state's number, in cells
_HAS_POLICY = "isValid(datum.weight)"


# The three kinds of mark


def _shape(
    p: Scope, rows: alt.Chart, path: str, x: str = "0", y: str = "0", **look: Any
) -> alt.Chart:
    """An SVG path in cells, drawn from the point (x, y)."""
    size = expression(area(f"2 * {p.cell}"))
    return rows.mark_point(**(at(p, x, y) | look), shape=expression(path), size=size)


def _text(
    p: Scope,
    rows: alt.Chart,
    text: str,
    *,
    x: str = "datum.x",
    y: str = "datum.y",
    size: Code,
    smallest: Code = 6,
    **look: Any,
) -> alt.Chart:
    """One line or several, centred on (x, y).

    `size` is in cells. Text that would have fewer than `smallest` pixels is left out, and
    the rest has at least `least_text`.
    """
    pixels = f"({size}) * {p.cell}"
    rows = rows.transform_filter(f"{pixels} >= ({smallest})")
    rows = rows.transform_calculate(lines=f"split({text}, '\\n')")
    pixels = f"max({pixels}, {p.least_text})"
    first_line_y = f"{y} - (length(datum.lines) - 1) * {pixels} / {p.cell} * {LINE_HEIGHT / 2}"
    return rows.mark_text(
        **at(p, x, first_line_y),
        text=expression("datum.lines"),
        fontSize=expression(pixels),
        lineHeight=expression(f"{pixels} * {LINE_HEIGHT}"),
        font=FONT,
        **look,
    )


def _disc(p: Scope, states: alt.Chart, grown: float = 0, **look: Any) -> alt.Chart:
    """A state's circle, or a terminal state's square, made wider by `grown` cells."""
    width = when("datum.terminal", 2 * HALF_SQUARE, 1)
    return states.mark_point(
        **(at(p, "datum.x", "datum.y") | look),
        shape=expression(when("datum.terminal", "'square'", "'circle'")),
        size=expression(area(f"{p.cell} * ({width} + {grown})")),
        opacity=1,
    )


# Actions and their edges


def _is_roomy(p: Scope) -> str:
    """Whether all the labels stay apart, though the small ones are enlarged."""
    return f"(!{p.least_text} || {p.cell} >= {WHOLE_CELL})"


def _with_policy(p: Scope, table: str) -> alt.Chart:
    """Adds how each row's action is drawn: its colour `ink`, and its opacity `strength`.

    The policy's actions are bold, and the others faint. With no policy, all actions are alike.
    """
    colours = [HINT, palette.MARKED, palette.MARKED]  # of RIGHT, WRONG and COSTLY
    paler_if_wrong = when(f"datum.judged == {WRONG}", 0.65, 1)
    strength = cases(
        {f"!{_HAS_POLICY}": 0.8, f"datum.judged == {RIGHT}": 0.9},
        otherwise=f"(0.25 + 0.75 * datum.weight) * {paler_if_wrong}",
    )
    # Where enlarged names would crowd the graph, only the policy's own actions are drawn.
    weight = in_frame(p, "a")
    judged = in_frame(p, "w")
    is_drawn = f"{_is_roomy(p)} || !isValid({weight}) || {weight} > {SELDOM} || {judged}"
    rows = p.source(table).transform_filter(is_drawn)
    return rows.transform_calculate(
        weight=weight,  # how strongly the policy chooses the action, from 0 to 1
        judged=judged,
        travel=in_frame(p, "t"),  # the visits to the action's state, as a percentage
        ink=when("datum.judged", f"{colours}[datum.judged - 1]", p.text_colour),
        strength=strength,
    )


def _band_layers(p: Scope, edges: alt.Chart) -> list[alt.Chart]:
    """Broad strokes behind the edges: where a policy travels, and what a scene highlights."""
    travel = _shape(
        p,
        edges.transform_filter("datum.travel * datum.weight >= 5"),
        "datum.path",
        stroke=expression(p.travel_colour),
        opacity=0.3,
        strokeWidth=expression(f"{p.cell} * (0.08 + 0.0014 * datum.travel * datum.weight)"),
    )
    highlights = _shape(
        p,
        current(p, "bands"),
        "datum.shape",
        stroke=expression("datum.colour"),
        strokeWidth=expression(f"datum.width * {p.cell}"),
        opacity=expression("0.5 * datum.opacity"),
    )
    return [travel, highlights]


def _edge_layers(p: Scope, edges: alt.Chart) -> list[alt.Chart]:
    """Every edge is a line. An edge that ends at a next state also has a head and a label."""
    ink = expression("datum.ink")
    opacity = expression("datum.strength")
    width = when(_HAS_POLICY, "0.018 + 0.034 * datum.weight", 0.024)  # in cells
    dashed_if_hint = when(f"datum.judged == {RIGHT}", "[5, 3]", "[1, 0]")
    lines = _shape(
        p,
        edges,
        "datum.path",
        stroke=ink,
        opacity=opacity,
        strokeWidth=expression(f"max(1, {p.cell} * {width})"),
        strokeDash=expression(dashed_if_hint),
    )
    outcomes = edges.transform_filter("datum.head")
    heads = _shape(p, outcomes, "datum.head", fill=ink, strokeWidth=0, opacity=opacity)
    labels = _text(
        p,
        outcomes.transform_filter(_is_roomy(p)),
        "datum.label",
        size=LABEL_SIZE,
        smallest=when(_HAS_POLICY, 11, 7),  # small labels would clutter a policy
        fill=expression(p.text_colour),
        opacity=expression("0.45 + 0.5 * datum.strength"),
    )
    return [lines, heads, labels]


def _action_layers(p: Scope, actions: alt.Chart) -> list[alt.Chart]:
    """A dot and a name for each action."""
    diameter = f"{p.cell} * (0.15 + 0.06 * (datum.weight || 0))"
    dots = actions.mark_point(
        **at(p, "datum.x", "datum.y"),
        size=expression(area(diameter)),
        fill=expression(when("datum.strength < 0.4", quoted(palette.GRID_LINE), "datum.ink")),
        strokeWidth=0,
        opacity=1,
    )
    is_seldom_chosen = f"{_HAS_POLICY} && datum.weight < 0.3"
    names = _text(
        p,
        actions,
        "datum.label",
        x="datum.label_x",
        y="datum.label_y",
        size=NAME_SIZE,
        smallest=7,
        fill=expression("datum.ink"),
        fontWeight=expression(when(is_seldom_chosen, 400, 700)),
        opacity=expression("min(1, 0.4 + 0.75 * datum.strength)"),
    )
    return [dots, names]


# States and estimates. An estimate with a `colour` is a highlight, and has no number.


def _fill_layers(p: Scope, states: alt.Chart, estimates: alt.Chart) -> list[alt.Chart]:
    """The states' discs and outlines. An estimate colours its state's disc or its action's tag."""
    rim: Spec = {"stroke": palette.MUTED, "strokeWidth": expression(f"max(1, {p.cell} * 0.02)")}
    tint = expression("datum.colour || datum.shade")
    of_states = estimates.transform_filter(p.of_states)
    of_actions = estimates.transform_filter(f"!{p.of_states}")
    outlines = _disc(
        p,
        states.transform_filter("datum.marked"),
        grown=0.06,
        stroke=expression(p.mark_colour),
        strokeWidth=expression(f"{p.cell} * 0.08"),
    )
    return [
        _disc(p, states, fill=expression("datum.fill"), **rim),
        _disc(p, of_states, fill=tint, **rim),
        outlines,
        _shape(p, of_actions, quoted(TAG), "datum.x", "datum.y", fill=tint, opacity=1, **rim),
    ]


def _name_y(p: Scope) -> str:
    """An enlarged name grows upward, away from its state's number."""
    half_height = f"datum.name_height * {p.least_text} / {p.cell} / 2"
    return f"(datum.y - {when('datum.raised', f'max(datum.raised, {half_height})', 0)})"


def _plate_layer(p: Scope, states: alt.Chart) -> alt.Chart:
    """In little room a name outgrows its state. A plate keeps the rim and the edges out of it."""
    width = f"datum.name_width * {p.least_text}"
    height = f"datum.name_height * {p.least_text}"
    outgrown = states.transform_filter(f"{width} > {p.cell} || {height} > 0.42 * {p.cell}")
    x = f"{p.left} + datum.x * {p.cell}"
    y = f"{p.top} + {_name_y(p)} * {p.cell}"
    return outgrown.mark_rect(fill=expression("datum.fill"), cornerRadius=4, aria=False).encode(
        x=alt.value(expression(f"{x} - {width} / 2")),
        x2=alt.value(expression(f"{x} + {width} / 2")),
        y=alt.value(expression(f"{y} - {height} / 2")),
        y2=alt.value(expression(f"{y} + {height} / 2")),
    )


def _name_layers(p: Scope, states: alt.Chart) -> list[alt.Chart]:
    names = _text(
        p,
        states,
        "datum.label",
        y=_name_y(p),
        size="datum.size",
        smallest=0,
        fill=expression("datum.ink"),
        fontWeight=600,
    )
    return [_plate_layer(p, states), names]


def _value_layers(p: Scope, states: alt.Chart) -> list[alt.Chart]:
    """Under a state's name: the value, and then the value's change."""
    values = _text(
        p,
        states.transform_filter("datum.numbered"),
        "datum.text",
        y=f"datum.y + {VALUE_DROP}",
        size=_VALUE_SIZE,
        fill=palette.INK,
        fontWeight=700,
    )
    has_room = f"{p.cell} >= max(64, {p.least_text} / 0.13)"
    changed = states.transform_filter(f"datum.numbered && {has_room} && {HAS_CHANGE}")
    changes = _text(p, changed, CHANGE, y="datum.y + 0.37", size=0.13, fill=palette.INK)
    return [values, changes]


def _estimate_text_layer(p: Scope, estimates: alt.Chart) -> alt.Chart:
    size_on_tag = "min(0.23, 1.1 / length(datum.text))"
    return _text(
        p,
        estimates.transform_filter("!datum.colour"),
        "datum.text",
        y=f"datum.y + {when(p.of_states, VALUE_DROP, 0.01)}",
        size=when(p.of_states, _VALUE_SIZE, size_on_tag),
        fill=palette.INK,
        fontWeight=expression("datum.best ? 800 : 400"),
    )


def _pointer_layers(
    p: Scope, states: alt.Chart, actions: alt.Chart, estimates: alt.Chart
) -> list[alt.Chart]:
    """Unseen marks on top of all others, which take clicks and show tooltips."""
    action_tip = "datum.state + ', ' + datum.action + ' · ' + datum.outcomes"
    of_actions = estimates.transform_filter(f"!{p.of_states}")
    tags = _shape(
        p,
        of_actions.transform_filter("!datum.colour"),
        quoted(TAG),
        "datum.x",
        "datum.y",
        fill="transparent",
        strokeWidth=0,
        tooltip=expression("datum.tip"),
    )
    return [
        _disc(p, states, **pickable(STATE_TIP)),
        _shape(p, actions, "datum.target", **pickable(action_tip)),
        tags,
    ]


def _layers(p: Scope) -> list[alt.Chart]:
    edges = _with_policy(p, "edges")
    actions = _with_policy(p, "actions")
    states = with_state_fields(p, p.source("states"))
    estimates = with_estimate_fields(p, current(p, "estimates"))
    return [
        *_band_layers(p, edges),
        *_edge_layers(p, edges),
        *_action_layers(p, actions),
        *_fill_layers(p, states, estimates),
        *_value_layers(p, states),
        _estimate_text_layer(p, estimates),
        *overlay_layers(p),
        *_name_layers(p, states),  # last, so that no outline runs through a long name
        *_pointer_layers(p, states, actions, estimates),
    ]


GRAPH = Template("Graph", _layers, SETTINGS)
