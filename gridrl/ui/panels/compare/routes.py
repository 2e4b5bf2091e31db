"""Policies: the exact answer, and beside it what each entry learned on one seed."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import cast

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.charts import palette, side_by_side
from gridrl.charts.named import together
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
from gridrl.ui.panels.compare.comparisons import CompareRequest
from gridrl.ui.panels.compare.summary import CompareSummary, compare_summary
from gridrl.ui.panels.compare.verdict import verdict
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.tables.layout import LineLayout

CONTROL_ROW = 50  # pixels of height
# The pixels that all the figures together have on a projector.
ROOM_WIDTH = 1010
ROOM_HEIGHT = 440
# The pixels of width and of height that a figure needs around its grid.
MARGINS_WITH_TITLE_ABOVE = (40, 70)
MARGINS_WITH_TITLE_BESIDE = (215, 31)
PLOT_LEGEND = "**Red** marks or counts the actions that are not optimal."
LINE_LEGEND = "**Bold red** marks a costly mistake, and green the best actions there."
BANDIT_LEGEND = "**Red** marks a chosen arm that is not the best."
ROUTES_LEGEND = (
    "The coloured band is the agent's route. Gold cells are on an optimal route.  \n"
    "**Red** marks a costly mistake. A pale red mistake is small, or is seldom met."
)


def panel(request: CompareRequest, view: CompareView) -> None:
    request = request.compared()
    summary = compare_summary(request)
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        layer, seed = _controls(request, view, summary)
    shown = shown_by(_content, request, _with_tables_of(request, seed), seed, layer)
    with top:
        request.headline(shown)
    _show_in_rows(request.world, shown.figures, top)
    if folded := show.folded("Means over all the seeds", "compare.table"):
        with folded:
            st.markdown(summary.table)
    caption = summary.caption
    if request.world.timeline.changes_at:
        caption = f"Each grid has the map that its run ended on · {caption}"
    notes.settings_footnote(request.world, caption)


def _controls(
    request: CompareRequest, view: CompareView, summary: CompareSummary
) -> tuple[str, int]:
    """Returns the layer and the seed to show."""
    is_one_list = _is_one_list(request.world, len(request.entries))
    has_routes = request.world.layout.has_routes and not is_one_list
    has_policies = "policy_value" in summary.measures
    layer = "values"
    if has_policies:
        layers = {"routes": "Routes" if has_routes else "Policy", "values": "Values"}
        layer = among(view, CompareView.layer, layers, "buttons", usual="values")
    st.markdown("Seed")
    first_seed = request.shared["seed"]
    seed = within(
        view,
        CompareView.shown_seed,
        low=first_seed,
        high=first_seed + summary.seeds - 1,
        usual=summary.typical_seed,
        width=120,
        label_visibility="collapsed",
    )
    if has_policies:
        st.caption(_legend(request.world, has_routes), width="content")
    return layer, seed


def _legend(world: AnyWorld, has_routes: bool) -> str:
    if world.rules.is_bandit:
        return BANDIT_LEGEND
    if isinstance(world.layout, LineLayout):
        return LINE_LEGEND
    return ROUTES_LEGEND if has_routes else PLOT_LEGEND


def _with_tables_of(request: CompareRequest, seed: int) -> CompareRequest:
    """A comparison keeps the tables of its first seeds only, so a later seed is run again alone."""
    if seed - request.shared["seed"] < KEPT_SEEDS:
        return request
    alone = request._replace(shared=request.shared | {"seed": seed}, seeds=1, ready=None)
    return alone.compared()


def _is_one_list(world: AnyWorld, entries: int) -> bool:
    count = entries + 1  # with the exact answer
    across = _figures_across(world, count)
    _, title_height = MARGINS_WITH_TITLE_ABOVE
    height = ROOM_HEIGHT / ceil(count / across) - title_height
    return together.needs_one_list(world, ROOM_WIDTH / across, height)


def _show_in_rows(world: AnyWorld, figures: list[show.Packed], place: DeltaGenerator) -> None:
    across = _figures_across(world, len(figures))
    rows = ceil(len(figures) / across)
    for start in range(0, len(figures), across):
        columns = place.columns(across, gap="xsmall")
        for column, figure in zip(columns, figures[start : start + across], strict=False):
            show.chart(figure, column, spare=CONTROL_ROW, rows=rows)


def _figures_across(world: AnyWorld, count: int) -> int:
    """The number of figures in a row that makes them largest on a projector."""

    def cell_size(across: int) -> float:
        width = ROOM_WIDTH / across
        height = ROOM_HEIGHT / ceil(count / across)
        sizes = []
        for margin_width, margin_height in (MARGINS_WITH_TITLE_ABOVE, MARGINS_WITH_TITLE_BESIDE):
            cell_width = (width - margin_width) / world.layout.width
            cell_height = (height - margin_height) / world.layout.height
            sizes.append(min(cell_width, cell_height))
        return max(sizes)

    return max(range(1, count + 1), key=cell_size)


def _content(
    request: CompareRequest, with_tables: CompareRequest, seed: int, layer: str
) -> Content:
    """`with_tables` is a comparison that has kept this seed's tables."""
    result = request.comparison()
    entries = result.entries
    seed_index = seed - with_tables.shared["seed"]
    trials = [entry_trials[seed_index] for entry_trials in with_tables.comparison().trials]
    learned = [cast(Result, trial.result) for trial in trials]
    exact = _exact_answers(entries, learned)
    span = _span(list(exact.values()), learned)
    routes = layer == "routes"
    figures = [side_by_side.exact(answer, title, span, routes) for title, answer in exact.items()]
    colours = palette.line_colours([entry.label for entry in entries])
    for entry, trial, colour in zip(entries, trials, colours, strict=True):
        figures.append(side_by_side.learned(entry, trial, colour, span, routes))
    if _is_one_list(request.world, len(request.entries)):
        figures = [together.one_list(figures)]

    def by_entry(frame: Callable[[Result], pd.DataFrame]) -> pd.DataFrame:
        frames = {}
        for entry, entry_result in zip(entries, learned, strict=True):
            frames[entry.label, seed] = frame(entry_result)
        return stacked(frames, "entry", "seed")

    tables: show.CsvTables = {
        **request.tables(),
        "Values": partial(by_entry, values_frame),
        "Policy": partial(by_entry, policy_frame),
    }
    sentence = f"{request.opening(result.seeds, result.complete)}, {verdict(result)}"
    return Content(sentence, figures, _code(request, seed), tables)


def _exact_answers(entries: list[Entry], learned: list[Result]) -> dict[str, Result]:
    """By title: what each entry aims at, on the map that it ended on. The optimum comes first."""
    true_values: dict[str, Result] = {}
    optimum: dict[str, Result] = {}
    for entry, result in zip(entries, learned, strict=True):
        when = " before the change" if result.world.timeline.changes_at else ""
        if entry.learner.predicts:
            title = f"True values{when}, policy {entry.settings['policy']}"
            true_values[title] = evaluated(result.world, result.by_state.policy)
        else:
            optimum[f"Value iteration: the optimum{when}"] = solve(result.world)
    return optimum | true_values


def _span(exact: list[Result], learned: list[Result]) -> Span:
    """One colour scale for all the figures, though runs may have ended on different maps."""
    lows = []
    highs = []
    for world in {answer.world for answer in exact}:
        true_values = [answer.by_state.values for answer in exact if answer.world == world]
        estimates = [result.by_state.known_values for result in learned if result.world == world]
        low, high = shared_span(world, true_values, estimates)
        lows.append(low)
        highs.append(high)
    return min(lows), max(highs)


def _code(request: CompareRequest, seed: int) -> str:
    shared = request.shared | {"seed": seed}
    return request.snippet(
        request.call(),
        f"shared = {shared!r}",
        "runs = [gridrl.train(world, **entry, **shared) for entry in entries]",
        snippets.printed(
            values="np.array([run.values for run in runs])",
            policy="np.array([run.policy for run in runs])",
        ),
    )
