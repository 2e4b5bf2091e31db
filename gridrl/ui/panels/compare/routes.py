"""Policies: each entry's route or values for one seed, beside the exact answer."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import Any, cast

import pandas as pd
import streamlit as st

from gridrl.charts import grids, palette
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
from gridrl.ui.controls import control, within
from gridrl.ui.panels import notes
from gridrl.ui.panels.compare.comparisons import CompareRequest, compare_summary
from gridrl.ui.panels.compare.verdict import verdict
from gridrl.worlds.base import AnyWorld

CONTROL_ROW = 50


def _exact_answers(entries: list[Entry], ended: list[Result]) -> dict[str, Result]:
    """By title: what each entry aims at, on the map that it ended on. The optimum comes last."""
    true_values: dict[str, Result] = {}
    optimum: dict[str, Result] = {}
    for entry, trial in zip(entries, ended, strict=True):
        when = " before the change" if trial.world.changes_at else ""
        if entry.learner.predicts:
            title = f"True values{when}, policy {entry.settings['policy']}"
            true_values[title] = evaluated(trial.world, trial.by_state.policy)
        else:
            optimum[f"The optimum{when}"] = solve(trial.world)
    return true_values | optimum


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
    span, figures = _span(list(exact.values()), ended), []
    colours = palette.line_colours([entry.label for entry in result.entries])
    routes = layer == "routes"
    for title, answer in exact.items():
        optimum = None if answer.fixed_policy else answer
        figures.append(grids.compared(answer, title, span, optimum=optimum, routes=routes))
    for entry, trial, final, colour in zip(result.entries, trials, ended, colours, strict=True):
        figure = grids.compared(
            final,
            entry.label + " (diverged)" * trial.diverged,
            span,
            colour=colour,
            optimum=None if entry.learner.predicts else solve(final.world),
            routes=routes,
            stochastic=entry.learner.learns_policy,
        )
        figures.append(figure)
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
    height, width = world.layout.height, world.layout.width
    return max(
        range(1, count + 1),
        key=lambda n: min((1000 / n - 45) / width, (420 / ceil(count / n) - 55) / height),
    )


def panel(request: CompareRequest, view: CompareView) -> None:
    request = request.compared()
    found, first = compare_summary(request), request.shared["seed"]
    above = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        layer = control(view, CompareView.layer, "buttons") if len(found.measures) > 1 else "values"
        st.markdown("The grids show seed")
        seeds = first, first + found.seeds - 1
        look: dict[str, Any] = {"width": 130, "label_visibility": "collapsed"}
        seed = within(view, CompareView.shown_seed, *seeds, found.arriving_seed, **look)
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
    if not st.context.is_embedded:
        st.markdown(found.table)
    last_map = "Each grid has the map that its run ended on · " * bool(request.world.changes_at)
    notes.settings_footnote(request.world, last_map + found.caption)
