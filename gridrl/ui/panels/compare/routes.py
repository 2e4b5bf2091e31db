"""Policies: the exact answer, and beside it what each entry learned on one seed."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import Any, cast

import pandas as pd
import streamlit as st

from gridrl.charts import palette, side_by_side
from gridrl.charts.palette import Span
from gridrl.charts.scenes import shared_span
from gridrl.experiments.batches import KEPT_SEEDS
from gridrl.experiments.results import Result
from gridrl.experiments.solving import evaluated, solve
from gridrl.experiments.tables import policy_frame, stacked, values_frame
from gridrl.experiments.trials import Entry
from gridrl.settings.views import CompareView
from gridrl.ui import show, snippets
from gridrl.ui.content import Content, shown_by
from gridrl.ui.controls import among, within
from gridrl.ui.panels import notes
from gridrl.ui.panels.compare.comparisons import CompareRequest, compare_summary
from gridrl.ui.panels.compare.verdict import verdict
from gridrl.worlds.base import AnyWorld

CONTROL_ROW = 50
LAYERS = {"routes": "Routes", "values": "Values"}
ROOM = 1010, 440  # the pixels that the figures have on a projector
PLOT_KEY = "**Red** marks an action that is not optimal."
KEY = (
    "The band is where the agent travels, and gold is every optimal route.  \n"
    "**Red** marks a costly mistake. A pale one costs next to nothing."
)


def _exact_answers(entries: list[Entry], ended: list[Result]) -> dict[str, Result]:
    """By title: what each entry aims at, on the map that it ended on. The optimum comes first."""
    true_values: dict[str, Result] = {}
    optimum: dict[str, Result] = {}
    for entry, trial in zip(entries, ended, strict=True):
        when = " before the change" if trial.world.changes_at else ""
        if entry.learner.predicts:
            title = f"True values{when}, policy {entry.settings['policy']}"
            true_values[title] = evaluated(trial.world, trial.by_state.policy)
        else:
            optimum[f"Value iteration: the optimum{when}"] = solve(trial.world)
    return optimum | true_values


def _span(exact: list[Result], ended: list[Result]) -> Span:
    """One range for all, though runs may have ended on different maps."""
    spans = [
        shared_span(
            world,
            [answer.by_state.values for answer in exact if answer.world == world],
            [result.by_state.known_values for result in ended if result.world == world],
        )
        for world in {answer.world for answer in exact}
    ]
    return min(low for low, _ in spans), max(high for _, high in spans)


def _content(request: CompareRequest, holding: CompareRequest, seed: int, layer: str) -> Content:
    """`holding` is the comparison that has kept this seed's tables."""
    result = request.comparison()
    trials = [trials[seed - holding.shared["seed"]] for trials in holding.comparison().trials]
    ended = [cast(Result, trial.result) for trial in trials]
    exact = _exact_answers(result.entries, ended)
    span, routes = _span(list(exact.values()), ended), layer == "routes"
    colours = palette.line_colours([entry.label for entry in result.entries])
    figures = [side_by_side.exact(answer, title, span, routes) for title, answer in exact.items()]
    for entry, trial, colour in zip(result.entries, trials, colours, strict=True):
        figures.append(side_by_side.learned(entry, trial, colour, span, routes))
    code = request.snippet(
        request.call(),
        f"shared = {request.shared | {'seed': seed}!r}",
        "runs = [gridrl.train(world, **entry, **shared) for entry in entries]",
        snippets.printed(
            values="np.array([run.values for run in runs])",
            policy="np.array([run.policy for run in runs])",
        ),
    )

    def by_entry(frame: Callable[[Result], pd.DataFrame]) -> pd.DataFrame:
        pairs = zip(result.entries, ended, strict=True)
        return stacked({(entry.label, seed): frame(end) for entry, end in pairs}, "entry", "seed")

    tables = {"Values": partial(by_entry, values_frame), "Policy": partial(by_entry, policy_frame)}
    sentence = f"{request.opening(result.seeds, result.complete)}, {verdict(result)}"
    return Content(sentence, figures, code, {**request.tables(), **tables})


def _across(world: AnyWorld, count: int) -> int:
    """The number of figures in a row that makes them largest on a projector."""

    def largest(across: int) -> float:
        width, height = ROOM[0] / across, ROOM[1] / ceil(count / across)
        return max(
            min((width - aside) / world.layout.width, (height - above) / world.layout.height)
            for aside, above in ((40, 70), (215, 31))  # with the title above it, and beside it
        )

    return max(range(1, count + 1), key=largest)


def panel(request: CompareRequest, view: CompareView) -> None:
    request = request.compared()
    found, first = compare_summary(request), request.shared["seed"]
    above = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        layer = "values"
        layers = LAYERS if request.world.layout.has_routes else LAYERS | {"routes": "Policy"}
        if "policy_value" in found.measures:
            layer = among(view, CompareView.layer, layers, "buttons", usual="values")
        st.markdown("Seed")
        seeds = first, first + found.seeds - 1
        look: dict[str, Any] = {"width": 120, "label_visibility": "collapsed"}
        seed = within(view, CompareView.shown_seed, *seeds, found.typical_seed, **look)
        if "policy_value" in found.measures:
            st.caption(KEY if request.world.layout.has_routes else PLOT_KEY, width="content")
    holding = request
    if seed - first >= KEPT_SEEDS:
        alone = request._replace(shared=request.shared | {"seed": seed}, seeds=1, ready=None)
        holding = alone.compared()
    shown = shown_by(_content, request, holding, seed, layer)
    figures = shown.figures
    with above:
        request.headline(shown)
    across = _across(request.world, len(figures))
    for start in range(0, len(figures), across):
        columns = above.columns(across, gap="xsmall")
        for column, figure in zip(columns, figures[start:], strict=False):
            show.chart(figure, column, spare=CONTROL_ROW, rows=ceil(len(figures) / across))
    for _ in show.folded("Means over all the seeds", "compare.table"):
        st.markdown(found.table)
    last_map = "Each grid has the map that its run ended on · " * bool(request.world.changes_at)
    notes.settings_footnote(request.world, last_map + found.caption)
