"""The Altair layers of a line of states."""

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import when
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.mistakes import RIGHT
from gridrl.charts.named.graph_spec import HINT
from gridrl.charts.plots.boards import (
    discs,
    on_subplot,
    rects,
    state_width,
    stretched_geometry,
    value_y,
)
from gridrl.charts.plots.spec import (
    IS_WRONG,
    JUDGED_OPACITY,
    OwnLayers,
    blank_states,
    estimate_layers,
    estimate_tooltips,
    plot_template,
    policy_pairs,
)

FAINT_SWEEPS = 3  # the first sweeps, which stay behind the curve


def _own_layers(p: Scope, states: alt.Chart, estimates: alt.Chart) -> OwnLayers:
    tiles = on_subplot(p, estimates.transform_filter(f"!{p.of_states}"), 0)
    pairs = on_subplot(p, policy_pairs(p), p.policy_subplot)
    marked = on_subplot(p, states.transform_filter("datum.marked"), p.value_subplot, y=0.97)
    results = [
        blank_states(p, states),
        *_value_layers(p, states),
        *_state_estimate_layers(p, estimates),
        *estimate_layers(p, tiles, state_width(p), _action_height(p)),
        _stems(p, pairs),
        _action_marks(p, pairs),
        discs(marked, _dot_diameter(p), fill=expression(p.mark_colour)),
    ]
    return OwnLayers(results, [estimate_tooltips(tiles, state_width(p), _action_height(p))])


def _action_height(p: Scope) -> str:
    return f"{p.action_h} * {p.board_h}"


def _dot_diameter(p: Scope) -> str:
    return f"clamp({state_width(p)}, 4, 11)"


def _curve(points: alt.Chart, **look: object) -> alt.Chart:
    options: Spec = {"aria": False, "stroke": palette.WIND, "strokeJoin": "round", **look}
    line = points.mark_line(**options)
    x = alt.X("px:Q", scale=None, axis=None)
    y = alt.Y("py:Q", scale=None, axis=None)
    return line.encode(x=x, y=y)


def _value_layers(p: Scope, states: alt.Chart) -> list[alt.Chart]:
    """The curve of the values, over faint curves of the first sweeps."""
    y = value_y(p, "datum.value")
    valued = states.transform_filter("datum.valued")
    points = on_subplot(p, valued.transform_filter("isValid(datum.value)"), p.value_subplot, y)
    first_sweeps = (
        valued.transform_filter("isDefined(datum.d0)")  # only sweeps have changes
        .transform_calculate(k=f"sequence(1, min({FAINT_SWEEPS + 1}, {p.frame}))")
        .transform_flatten(["k"])
        .transform_calculate(value="datum['v' + datum.k]")
    )
    earlier_points = on_subplot(p, first_sweeps, p.value_subplot, y)
    return [
        _curve(earlier_points, strokeWidth=1.5, opacity=0.55).encode(detail="k:N"),
        _curve(points, strokeWidth=3),
        discs(points, _dot_diameter(p), fill=palette.WIND),
    ]


def _state_estimate_layers(p: Scope, estimates: alt.Chart) -> list[alt.Chart]:
    """A dot for each estimate of a state. A highlight is a stripe of the board's whole height."""
    shown = estimates.transform_filter(f"{p.of_states} && (isValid(datum.q) || datum.colour)")
    placed = on_subplot(p, shown, 0, y=f"datum.colour ? 0.5 : {value_y(p, 'datum.q')}")
    highlights = placed.transform_filter("datum.colour")
    points = placed.transform_filter("!datum.colour")
    return [
        rects(highlights, state_width(p), p.board_h, fill=expression("datum.colour")),
        discs(points, _dot_diameter(p), fill=palette.WIND),
    ]


def _stems(p: Scope, pairs: alt.Chart) -> alt.Chart:
    """A stem rises to the least of a state's chosen actions, which has the greatest y."""
    length = f"(1 - datum.y) * {p.board_h}"
    stems = (
        pairs.transform_filter(f"{p.stems} && datum.share")
        .transform_joinaggregate(least="max(y)", groupby=["x"])
        .transform_filter("datum.y == datum.least")
        .transform_calculate(py=f"datum.py + {length} / 2")
    )
    return rects(stems, f"0.8 * {state_width(p)}", length, fill=palette.VISITED)


def _action_marks(p: Scope, pairs: alt.Chart) -> alt.Chart:
    """With no policy, the pairs have no shares, and stand for all the allowed actions."""
    fill = (
        f"!isDefined(datum.shares) ? '{palette.VISITED}' : "
        f"{IS_WRONG} ? '{palette.MARKED}' : "
        f"datum.share ? {p.text_colour} : '{HINT}'"
    )
    judged_opacity = when(f"datum.judged == {RIGHT}", 0.6, JUDGED_OPACITY)
    return rects(
        pairs,
        f"clamp(0.85 * {state_width(p)}, 2.5, 40)",
        f"clamp(0.85 * {_action_height(p)}, 3.5, 24)",
        fill=expression(fill),
        opacity=expression(when("isDefined(datum.shares)", judged_opacity, 0.4)),
    )


LINE = plot_template("Line", _own_layers, stretched_geometry)
