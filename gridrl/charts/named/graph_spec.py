"""The Altair layers of every graph. A cell is a state's diameter."""

from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Scope, expression
from gridrl.charts.layers import CHANGE, at, current, overlay_layers
from gridrl.charts.named.spec import (
    HAS_CHANGE,
    SETTINGS,
    STATE_TIP,
    in_frame,
    pickable,
    with_estimate_fields,
    with_state_fields,
)
from gridrl.charts.template import Template
from gridrl.worlds.tables.curves import HALF_SQUARE
from gridrl.worlds.tables.lettering import LINE_HEIGHT
from gridrl.worlds.tables.routing import LABEL_SIZE, NAME_SIZE

RIGHT, WRONG, COSTLY = 1, 2, 3  # how an action is judged
HINT = "#12a37a"  # the right action, where another was chosen
VALUE_DROP = 0.14  # from a state's centre to its number
TAG = "M-.18,-.15H.18A.15,.15 0 0 1 .18,.15H-.18A.15,.15 0 0 1 -.18,-.15Z"  # in cells
_FONT = "Source Sans, Arial, Liberation Sans, sans-serif"  # none is wider than the room kept


def _shape(
    p: Scope, rows: alt.Chart, path: str, x: str = "0", y: str = "0", **look: Any
) -> alt.Chart:
    """An SVG path in cells."""
    size = expression(f"pow(2 * {p.cell}, 2)")
    return rows.mark_point(**(at(p, x, y) | look), shape=expression(path), size=size)


def _text(
    p: Scope,
    rows: alt.Chart,
    text: str,
    x: str,
    y: str,
    size: str | float,
    least: str | float = 6,
    **look: Any,
) -> alt.Chart:
    """Centred on its place, in one line or several. Under `least` pixels it is left out."""
    raised = f"{y} - (length(datum.lines) - 1) * ({size}) * {LINE_HEIGHT / 2}"
    return (
        rows.transform_filter(f"({size}) * {p.cell} >= ({least})")
        .transform_calculate(lines=f"split({text}, '\\n')")
        .mark_text(
            **at(p, x, raised),
            text=expression("datum.lines"),
            fontSize=expression(f"({size}) * {p.cell}"),
            lineHeight=expression(f"({size}) * {p.cell} * {LINE_HEIGHT}"),
            font=_FONT,
            **look,
        )
    )


def _with_policy(p: Scope, table: str) -> alt.Chart:
    """The policy's actions are bold, and the others faint. With no policy, all are plain."""
    hues = [HINT, palette.MARKED, palette.MARKED]
    return p.source(table).transform_calculate(
        **in_frame(p, weight="a", judged="w", travel="t"),
        ink=f"datum.judged ? {hues}[datum.judged - 1] : {p.text_colour}",
        strength=f"!isValid(datum.weight) ? 0.8 : datum.judged == {RIGHT} ? 0.9 : "
        f"(0.25 + 0.75 * datum.weight) * (datum.judged == {WRONG} ? 0.65 : 1)",
    )


def _edge_layers(p: Scope) -> list[alt.Chart]:
    edges, ink = _with_policy(p, "edges"), expression("datum.ink")
    faded = expression("datum.strength")
    travel = _shape(
        p, edges.transform_filter("datum.travel * datum.weight >= 5"), "datum.path",
        stroke=expression(p.travel_colour), opacity=0.3,
        strokeWidth=expression(f"{p.cell} * (0.08 + 0.0014 * datum.travel * datum.weight)"),
    )  # fmt: skip
    bands = _shape(
        p, current(p, "bands"), "datum.shape", stroke=expression("datum.colour"),
        strokeWidth=expression(f"datum.width * {p.cell}"),
        opacity=expression("0.5 * datum.opacity"),
    )  # fmt: skip
    width = "isValid(datum.weight) ? 0.018 + 0.034 * datum.weight : 0.024"
    lines = _shape(
        p, edges, "datum.path", stroke=ink, opacity=faded,
        strokeWidth=expression(f"max(1, {p.cell} * ({width}))"),
        strokeDash=expression(f"datum.judged == {RIGHT} ? [5, 3] : [1, 0]"),
    )  # fmt: skip
    ended = edges.transform_filter("datum.head")
    heads = _shape(p, ended, "datum.head", fill=ink, strokeWidth=0, opacity=faded)
    labels = _text(
        p, ended, "datum.label", "datum.x", "datum.y", LABEL_SIZE,
        "isValid(datum.weight) ? 11 : 7",  # they give way to a policy sooner

        fill=expression(p.text_colour), opacity=expression("0.45 + 0.5 * datum.strength"),
    )  # fmt: skip
    return [travel, bands, lines, heads, labels]


def _action_layers(p: Scope, actions: alt.Chart) -> list[alt.Chart]:
    ink = expression("datum.ink")
    dots = actions.mark_point(
        **at(p, "datum.x", "datum.y"),
        size=expression(f"pow({p.cell} * (0.15 + 0.06 * (datum.weight || 0)), 2)"),
        fill=expression(f"datum.strength < 0.4 ? '{palette.GRID_LINE}' : datum.ink"),
        strokeWidth=0,
        opacity=1,
    )
    names = _text(
        p, actions, "datum.label", "datum.label_x", "datum.label_y", NAME_SIZE, 7, fill=ink,
        fontWeight=expression("isValid(datum.weight) && datum.weight < 0.3 ? 400 : 700"),
        opacity=expression("min(1, 0.4 + 0.75 * datum.strength)"),
    )  # fmt: skip
    return [dots, names]


def _disc(p: Scope, states: alt.Chart, grown: float = 0, **look: Any) -> alt.Chart:
    """A circle, or a square for a terminal state."""
    return states.mark_point(
        **at(p, "datum.x", "datum.y") | look,
        shape=expression("datum.terminal ? 'square' : 'circle'"),
        size=expression(f"pow({p.cell} * ((datum.terminal ? {2 * HALF_SQUARE} : 1) + {grown}), 2)"),
        opacity=1,
    )


def _layers(p: Scope) -> list[alt.Chart]:
    states, actions = with_state_fields(p, p.source("states")), _with_policy(p, "actions")
    estimates = with_estimate_fields(p, current(p, "estimates"))
    rim = {"stroke": palette.MUTED, "strokeWidth": expression(f"max(1, {p.cell} * 0.02)")}
    tint = expression("datum.colour || datum.shade")
    of_actions = estimates.transform_filter(f"!{p.of_states}")
    fitting = "min(0.3, 1.4 / length(datum.text))"
    changed = f"{p.cell} >= 64 && {HAS_CHANGE}"
    ink: dict[str, Any] = {"fill": palette.INK, "fontWeight": 700}
    action_tip = "datum.state + ', ' + datum.action + ' · ' + datum.outcomes"
    return [
        *_edge_layers(p),
        *_action_layers(p, actions),
        _disc(p, states, fill=expression("datum.fill"), **rim),
        _disc(p, estimates.transform_filter(p.of_states), fill=tint, **rim),
        _disc(
            p, states.transform_filter("datum.marked"), 0.06, stroke=expression(p.mark_colour),
            strokeWidth=expression(f"{p.cell} * 0.08"),
        ),
        _shape(p, of_actions, f"'{TAG}'", "datum.x", "datum.y", fill=tint, opacity=1, **rim),
        _text(
            p, states, "datum.label", "datum.x", "datum.y - datum.raised", "datum.size", 0,
            fill=expression("datum.ink"), fontWeight=600,
        ),
        _text(
            p, states.transform_filter("datum.numbered"), "datum.text", "datum.x",
            f"datum.y + {VALUE_DROP}", fitting, **ink,
        ),
        _text(
            p, states.transform_filter(f"datum.numbered && {changed}"), CHANGE, "datum.x",
            "datum.y + 0.37", 0.13, fill=palette.INK,
        ),
        _text(
            p, estimates.transform_filter("!datum.colour"), "datum.text", "datum.x",
            f"datum.y + ({p.of_states} ? {VALUE_DROP} : 0.01)",
            f"{p.of_states} ? {fitting} : min(0.23, 1.1 / length(datum.text))",
            fill=palette.INK, fontWeight=expression("datum.best ? 800 : 400"),
        ),
        *overlay_layers(p),
        _disc(p, states, **pickable(STATE_TIP)),
        _shape(p, actions, "datum.target", **pickable(action_tip)),
        _shape(
            p, of_actions.transform_filter("!datum.colour"), f"'{TAG}'", "datum.x", "datum.y",
            fill="transparent", strokeWidth=0, tooltip=expression("datum.tip"),
        ),
    ]  # fmt: skip


GRAPH = Template("Graph", _layers, SETTINGS)
