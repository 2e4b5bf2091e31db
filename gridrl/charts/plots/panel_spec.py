"""The Altair layers of heatmaps."""

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Scope, expression
from gridrl.charts.mistakes import COSTLY
from gridrl.charts.plots.boards import discs, on_subplot, rects, square_geometry, texts
from gridrl.charts.plots.spec import (
    IS_WRONG,
    JUDGED_OPACITY,
    OwnLayers,
    blank_states,
    estimate_layers,
    estimate_tooltips,
    number_layer,
    plot_template,
    policy_pairs,
)

LETTER_CELL = 11  # the smallest cell that shows an action's letter, in px
MOST_IN_KEY = 64  # actions


def _own_layers(p: Scope, states: alt.Chart, estimates: alt.Chart) -> OwnLayers:
    cell = p.cell
    values = on_subplot(p, states.transform_filter("datum.numbered"), p.value_subplot)
    marked = on_subplot(p, states.transform_filter("datum.marked"), p.value_subplot)
    chosen = on_subplot(p, policy_pairs(p).transform_filter("datum.share"), p.policy_subplot)
    tiles = on_subplot(p, estimates)
    results = [
        rects(values, cell, cell, fill=expression("datum.shade")),
        _policy_strips(p, chosen),
        *estimate_layers(p, tiles, cell, cell),
        number_layer(values, cell, cell, fontWeight=600),
        _mistake_discs(p, chosen),
        _policy_letters(p, chosen),
        blank_states(p, states),
        discs(marked, f"{cell} * 0.35", fill=expression(p.mark_colour)),
        *_key_layers(p),
    ]
    return OwnLayers(results, [estimate_tooltips(tiles, cell, cell)])


def _look(p: Scope) -> str:
    """The look of a row's action: its `name`, its `short` text and its `fill`."""
    return f"{p.actions}[datum.a]"


def _policy_strips(p: Scope, chosen: alt.Chart) -> alt.Chart:
    """A cell is shared among its chosen actions, from left to right."""
    middle = "(datum.upto - datum.share / 2) / datum.whole"  # of the strip, from 0 to 1
    strips = (
        chosen.transform_window(upto="sum(share)", groupby=["px", "py"], sort=[alt.SortField("a")])
        .transform_joinaggregate(whole="sum(share)", groupby=["px", "py"])
        .transform_calculate(px=f"datum.px + ({middle} - 0.5) * {p.cell}")
    )
    width = f"{p.cell} * datum.share / datum.whole"
    return rects(strips, width, p.cell, fill=expression(f"{_look(p)}.fill"))


def _mistake_discs(p: Scope, chosen: alt.Chart) -> alt.Chart:
    wrong = chosen.transform_filter(IS_WRONG)
    diameter = f"{p.cell} * ({p.cell} < {LETTER_CELL} ? 0.6 : 0.95)"
    return discs(wrong, diameter, fill=palette.MARKED, opacity=expression(JUDGED_OPACITY))


def _policy_letters(p: Scope, chosen: alt.Chart) -> alt.Chart:
    """The short text of an action that has most of its cell."""
    short = f"{_look(p)}.short"
    lettered = chosen.transform_filter(f"datum.share > 50 && {p.cell} >= {LETTER_CELL} && {short}")
    size = f"min(20, {p.cell} * (length({short}) > 1 ? 0.72 : 0.85))"
    ink = f"datum.judged == {COSTLY} ? '{palette.PAPER}' : '{palette.INK}'"
    return texts(lettered, short, size, fontWeight=600, fill=expression(ink))


def _key_layers(p: Scope) -> list[alt.Chart]:
    """A row of chips under the boards, with each action's colour and name."""
    count = f"length({p.actions})"
    chip_width = f"min(64, ({p.width} - 16) / {count})"
    half_width = f"{chip_width} * {count} / 2"
    boards_middle = f"{p.left} + {p.columns} * {p.cell} / 2"
    middle = f"clamp({boards_middle}, {half_width}, {p.width} - {half_width})"
    actions = alt.Chart(alt.sequence(0, MOST_IN_KEY, as_="a"))
    chips = actions.transform_filter(f"datum.a < {count}").transform_calculate(
        px=f"{middle} + (datum.a + 0.5 - {count} / 2) * {chip_width}",
        py=f"{p.top} + {p.rows} * {p.cell} + 46",
    )
    size = f"min(14, {chip_width} * 0.7)"
    return [
        rects(chips, f"{chip_width} - 1", 18, fill=expression(f"{_look(p)}.fill")),
        texts(chips, f"{_look(p)}.name", size, limit=expression(chip_width), fontWeight=600),
    ]


PANELS = plot_template("Panels", _own_layers, square_geometry)
