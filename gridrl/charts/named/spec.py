"""The parts of Altair layers that graphs, lists and plots share.

The names of states and actions reach these layers only as data, and never inside an expression.
"""

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import cases, joined, quoted, text_if, when
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.layers import (
    CHANGE,
    INFINITE,
    PLAIN_FILL,
    SHOWS_CHANGE,
    VALUE_TIP,
    in_frame,
    number_text,
    shaded,
)

SETTINGS: Spec = {
    "margin": 4,
    "of_states": False,  # whether the estimates are of states, and not of actions
    "travel_colour": palette.ACCENT,  # marks where a policy travels
    "settled": 0,  # the frame from which the policy stays the same
}
FONT = "Source Sans, Arial, Liberation Sans, sans-serif"  # each fits the room kept for a text
HAS_CHANGE = f"{SHOWS_CHANGE} && abs(datum.change) < {INFINITE}"

_ABOUT_STATE = joined(
    "(datum.state || 'end')",
    text_if("datum.start", "' · start'"),
    cases({"datum.terminal": "' · terminal'", "datum.valued": f"' · ' + {VALUE_TIP}"}, "''"),
    text_if("datum.chosen", "' · ' + datum.chosen"),
    text_if("datum.right", "' · wrong, the best is ' + datum.right"),
    text_if(HAS_CHANGE, f"' · change ' + {CHANGE}"),
)
STATE_TIP = when("datum.hidden", "'unknown'", _ABOUT_STATE)


def with_state_fields(p: Scope, states: alt.Chart) -> alt.Chart:
    """Adds this frame's columns as named fields, and each state's text and colours."""
    fill = cases(
        {
            "datum.hidden": quoted(palette.UNKNOWN),
            "datum.terminal": quoted(palette.WALL),
            "datum.numbered": "datum.shade",
        },
        otherwise=PLAIN_FILL,
    )
    return shaded(p, states, in_frame(p, "v")).transform_calculate(
        change=in_frame(p, "d"),
        right=in_frame(p, "r"),
        marked=in_frame(p, "m"),
        travel=in_frame(p, "t"),
        chosen=f"datum['a' + min({p.frame}, {p.settled})]",  # later frames have no such column
        valued="isDefined(datum.v0) && !datum.terminal",
        numbered=f"datum.valued && {p.numbers}",
        text=number_text(p, "datum.value", "2"),
        fill=fill,
        ink=when("datum.terminal", quoted(palette.PAPER), quoted(palette.INK)),
    )


def with_estimate_fields(p: Scope, estimates: alt.Chart) -> alt.Chart:
    """Adds each estimate's colour, text and tooltip."""
    action = when(p.of_states, "''", "', ' + datum.action")
    return shaded(p, estimates, "datum.q").transform_calculate(
        text=number_text(p, "datum.q", "2"),
        tip=joined("datum.state", action, "' · '", VALUE_TIP),
    )


def pickable(tip: str) -> Spec:
    """The properties of an unseen mark that lets a state or an action be clicked.

    The picker finds these marks by their role.
    """
    return {
        "aria": True,
        "fill": "transparent",
        "strokeWidth": 0,
        "tooltip": expression(tip),
        "description": expression(tip),
        "ariaRoleDescription": "choice",
    }
