"""The Altair layers of a line of states."""

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import quoted, when
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.mistakes import COSTLY, RIGHT, UNJUDGED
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
JUDGED_WIDTH = 8  # px. Narrower states show only their costly mistakes.
MOST_STRESSED = 12  # with more costly mistakes than these, none is made to stand out


def _own_layers(p: Scope, states: alt.Chart, estimates: alt.Chart) -> OwnLayers:
    tiles = on_subplot(p, estimates.transform_filter(f"!{p.of_states}"), 0)
    pairs = on_subplot(p, _judged_pairs(p), p.policy_subplot)
    marked = on_subplot(p, states.transform_filter("datum.marked"), p.value_subplot, y=0.97)
    results = [
        blank_states(p, states),
        *_value_layers(p, states),
        *_state_estimate_layers(p, estimates),
        *estimate_layers(p, tiles, state_width(p), _action_height(p)),
        _stems(p, pairs),
        _action_marks(p, pairs),
        *_stressed_discs(pairs),
        discs(marked, _dot_diameter(p), fill=expression(p.mark_colour)),
    ]
    return OwnLayers(results, [estimate_tooltips(tiles, state_width(p), _action_height(p))])


def _judged_pairs(p: Scope) -> alt.Chart:
    """The policy's pairs, with the mistakes that there is room for. A few are `stressed`."""
    is_judged = f"datum.worst == {COSTLY} || {state_width(p)} >= {JUDGED_WIDTH}"
    are_few = f"datum.costly_count <= {MOST_STRESSED}"
    return (
        policy_pairs(p)
        .transform_joinaggregate(worst="max(judged)", groupby=["x"])
        .transform_calculate(judged=when(is_judged, "datum.judged", UNJUDGED))
        .transform_filter("datum.share || datum.judged || !isDefined(datum.shares)")
        .transform_calculate(costly=when(f"datum.judged == {COSTLY}", 1, 0))
        .transform_joinaggregate(costly_count="sum(costly)")
        .transform_calculate(stressed=when(are_few, "datum.costly", 0))
    )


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
    fill = when("datum.stressed", quoted(palette.MARKED), quoted(palette.VISITED))
    return rects(stems, f"0.8 * {state_width(p)}", length, fill=expression(fill))


def _stressed_discs(pairs: alt.Chart) -> list[alt.Chart]:
    """A stressed mistake, and the best actions of its state."""
    best = pairs.transform_joinaggregate(has_stress="max(stressed)", groupby=["x"])
    best = best.transform_filter(f"datum.has_stress && datum.judged == {RIGHT}")
    return [
        discs(best, 9, fill=HINT),
        discs(pairs.transform_filter("datum.stressed"), 11, fill=palette.MARKED),
    ]


def _action_marks(p: Scope, pairs: alt.Chart) -> alt.Chart:
    """With no policy, the pairs have no shares, and stand for all the allowed actions."""
    fill = (
        f"!isDefined(datum.shares) ? '{palette.VISITED}' : "
        f"{IS_WRONG} ? '{palette.MARKED}' : "
        f"datum.share ? {p.text_colour} : '{HINT}'"
    )
    judged_opacity = when(f"datum.judged == {RIGHT}", 0.85, JUDGED_OPACITY)
    return rects(
        pairs,
        f"clamp(0.85 * {state_width(p)}, 2.5, 40)",
        f"clamp(0.85 * {_action_height(p)}, 3.5, 24)",
        fill=expression(fill),
        opacity=expression(when("isDefined(datum.shares)", judged_opacity, 0.4)),
    )


LINE = plot_template("Line", _own_layers, stretched_geometry)
