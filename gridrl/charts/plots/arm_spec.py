"""The Altair layers of a bandit's arms. They are all on one board."""

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import text_if, when
from gridrl.charts.figure import Scope, expression
from gridrl.charts.layers import VALUE_TIP, number_text
from gridrl.charts.named.spec import pickable
from gridrl.charts.plots.boards import (
    Expression,
    discs,
    on_subplot,
    rects,
    state_width,
    stretched_geometry,
    texts,
    value_y,
)
from gridrl.charts.plots.spec import (
    IS_WRONG,
    OwnLayers,
    estimate_tooltips,
    plot_template,
    policy_pairs,
)

FOOT = 0.93  # the y of the marks and texts at the foot of the board
NUMBER_WIDTH = 26  # the narrowest arm that shows a number, in px
EVERY_NUMBER_WIDTH = 34  # on narrower arms, only the best estimate is written
ARM_NAME = "'Arm ' + datum.action"


def _own_layers(p: Scope, states: alt.Chart, estimates: alt.Chart) -> OwnLayers:
    width = state_width(p)  # of an arm
    arms = p.source("arms")
    chosen = policy_pairs(p).transform_filter("datum.share")
    highlights = _at_height(p, estimates.transform_filter("datum.colour"), 0.5)

    means = _at_height(p, arms.transform_filter("isValid(datum.mean)"), value_y(p, "datum.mean"))
    spread_height = f"2 * datum.spread / ({p.high} - {p.low}) * {p.board_h}"

    # An estimate's bar runs from 0 to the estimate.
    known = estimates.transform_filter("isValid(datum.q) && !datum.colour")
    tip_y = value_y(p, "datum.q")
    zero_y = value_y(p, 0)
    bars = _at_height(p, known, f"({tip_y} + {zero_y}) / 2")
    bar_length = f"abs({tip_y} - {zero_y}) * {p.board_h}"
    bar_fill = expression(f"datum.q < 0 ? '{palette.LOW}' : '{palette.HIGH}'")

    results = [
        rects(highlights, width, p.board_h, fill=expression("datum.colour"), opacity=0.45),
        _policy_shading(p, chosen),
        rects(means, f"0.84 * {width}", spread_height, fill=palette.OPTIMUM, opacity=0.25),
        rects(bars, f"0.56 * {width}", f"max(2, {bar_length})", fill=bar_fill),
        rects(means, f"0.84 * {width}", 3, fill=expression(p.text_colour)),
        _pull_dots(p),
        *_number_layers(p, states, known, chosen),
    ]
    with_tips = bars.transform_calculate(
        tip=f"{ARM_NAME} + ' · ' + {p.bar_meaning} + ' ' + {VALUE_TIP}"
    )
    tooltips = [_click_targets(p, arms), estimate_tooltips(with_tips, width, f"{bar_length} + 8")]
    return OwnLayers(results, tooltips)


def _at_height(p: Scope, rows: alt.Chart, y: Expression) -> alt.Chart:
    return on_subplot(p, rows, 0, y)


def _policy_shading(p: Scope, chosen: alt.Chart) -> alt.Chart:
    """An arm is shaded from the foot of the board up to its probability."""
    return rects(
        _at_height(p, chosen, "1 - datum.share / 200"),
        state_width(p),
        f"datum.share / 100 * {p.board_h}",
        fill=expression(f"{IS_WRONG} ? '{palette.MARKED}' : '{palette.ACCENT}'"),
        opacity=0.25,
    )


def _pull_dots(p: Scope) -> alt.Chart:
    """The latest pull is opaque, and larger than the others."""
    pulls = _at_height(p, p.source("pulls"), value_y(p, "datum.q"))
    opacity = expression("0.3 + datum.opacity")
    return discs(pulls, "datum.opacity < 1 ? 8 : 14", fill=palette.ACCENT, opacity=opacity)


def _number_layers(
    p: Scope, states: alt.Chart, estimates: alt.Chart, chosen: alt.Chart
) -> list[alt.Chart]:
    """The estimates or the state's own value at the top, and the probabilities at the foot."""
    is_wide = f"{state_width(p)} >= {NUMBER_WIDTH}"
    with_room = estimates.transform_filter(f"{is_wide} && {p.board_h} >= 80")
    written = with_room.transform_filter(f"datum.best || {state_width(p)} >= {EVERY_NUMBER_WIDTH}")
    at_top = _at_height(p, written, f"11 / {p.board_h}")
    state = _at_height(p, states.transform_filter(p.own_number), 0.1)
    at_foot = _at_height(p, chosen.transform_filter(f"datum.share < 100 && {is_wide}"), FOOT)
    size = f"min(18, 0.36 * {state_width(p)})"
    ink = expression(p.text_colour)
    weight = expression(when("datum.best", 800, 400))
    return [
        texts(at_top, "datum.text", size, fontWeight=weight, fill=ink),
        texts(state, number_text(p, "datum.value", "3"), 24, fontWeight=700, fill=ink),
        texts(at_foot, "datum.share + '%'", size, fill=ink),
    ]


def _click_targets(p: Scope, arms: alt.Chart) -> alt.Chart:
    mean = "' · a pull pays ' + format(datum.mean, '.4~g') + ' on average'"
    look = pickable(f"{ARM_NAME} + {text_if('isValid(datum.mean)', mean)}")
    return rects(_at_height(p, arms, 0.5), state_width(p), p.board_h, **look)


ARMS = plot_template("Arms", _own_layers, stretched_geometry)
