"""The parts of Altair layers that a graph and a list share. Names reach them only as data."""

from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.layers import CHANGE, INFINITE, VALUE_TIP, number_text, shaded

SETTINGS: Spec = {"margin": 4, "of_states": False, "travel_colour": palette.ACCENT, "settled": 0}
HAS_CHANGE = f"abs(datum.change) >= 5e-4 && abs(datum.change) < {INFINITE}"
STATE_TIP = (
    "datum.hidden ? 'unknown' : (datum.state || 'end') + (datum.start ? ' · start' : '') + "
    f"(datum.terminal ? ' · terminal' : datum.valued ? ' · ' + {VALUE_TIP} : '') + "
    "(datum.chosen ? ' · ' + datum.chosen : '') + "
    "(datum.right ? ' · wrong, the best is ' + datum.right : '') + "
    f"({HAS_CHANGE} ? ' · change ' + {CHANGE} : '')"
)


def in_frame(p: Scope, **prefixes: str) -> dict[str, str]:
    """For each field, the expression that reads this frame's column."""
    return {field: f"datum['{prefix}' + {p.frame}]" for field, prefix in prefixes.items()}


def with_state_fields(p: Scope, states: alt.Chart) -> alt.Chart:
    plain = f"datum.optimal ? '{palette.OPTIMAL_ROUTES}' : '{palette.FLOOR}'"
    return shaded(p, states, f"datum['v' + {p.frame}]").transform_calculate(
        **in_frame(p, change="d", right="r", marked="m", travel="t"),
        chosen=f"datum['a' + min({p.frame}, {p.settled})]",
        valued="isDefined(datum.v0) && !datum.terminal",
        numbered=f"datum.valued && {p.numbers}",
        text=number_text(p, "datum.value", "2"),
        fill=f"datum.hidden ? '{palette.UNKNOWN}' : datum.terminal ? '{palette.WALL}' : "
        f"datum.numbered ? datum.shade : {plain}",
        ink=f"datum.terminal ? '{palette.PAPER}' : '{palette.INK}'",
    )


def with_estimate_fields(p: Scope, estimates: alt.Chart) -> alt.Chart:
    return shaded(p, estimates, "datum.q").transform_calculate(
        text=number_text(p, "datum.q", "2"),
        tip=f"datum.state + ({p.of_states} ? '' : ', ' + datum.action) + ' · ' + {VALUE_TIP}",
    )


def pickable(tip: str) -> dict[str, Any]:
    """For an unseen mark over a state or an action. The picker finds these by their role."""
    return {
        "aria": True,
        "fill": "transparent",
        "strokeWidth": 0,
        "tooltip": expression(tip),
        "description": expression(tip),
        "ariaRoleDescription": "choice",
    }
