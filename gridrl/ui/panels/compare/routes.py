"""Policies: each entry's route or values for one seed, beside the exact answer."""

from math import ceil
from typing import cast

import streamlit as st

from gridrl.charts import grids, palette
from gridrl.charts.grids import value_scene
from gridrl.charts.scene import Scene, shared_span
from gridrl.exact.evaluation import traffic
from gridrl.experiments.batches import KEPT_SEEDS
from gridrl.experiments.results import Result
from gridrl.experiments.solving import evaluate, solve
from gridrl.experiments.trials import Entry, Grids
from gridrl.mdp.model import Array
from gridrl.settings.views import CompareView
from gridrl.ui import show
from gridrl.ui.controls import control, within
from gridrl.ui.panels import notes
from gridrl.ui.panels.compare.comparisons import CompareRequest, compare_summary
from gridrl.ui.panels.compare.verdict import verdict
from gridrl.ui.server.cache import cached
from gridrl.worlds.grid.cells import Position

CONTROL_ROW = 50
FAINTEST_ROUTE = 0.12  # crossings in an episode


def _add_route(scene: Scene, policy: Array, arrows: Array, colour: str) -> None:
    """Where a policy leads from the start, as bold as each move is likely. Numbers make way."""
    crossings = traffic(scene.world, scene.model.from_grid(policy))
    bold = {
        (cell, arrival): times
        for (cell, arrival), times in crossings.items()
        if times >= FAINTEST_ROUTE and cell != arrival
    }
    on_route, off_route = {cell for cell, _ in bold}, arrows.copy()
    for (cell, arrival), times in bold.items():
        short_by = 0.1 if arrival in on_route else 0.4  # any other cell has its own mark
        scene.pointer(cell, arrival, (0, short_by), 0.04 + 0.13 * min(times, 1), colour)
        off_route[cell] = False
    scene.arrows([off_route])
    scene.params["numbers"] = False


def _exact_answers(entries: list[Entry], ended: list[Grids]) -> dict[str, Result]:
    """By title: what each entry aims at, on the map that it ended on. The optimum comes last."""
    true_values: dict[str, Result] = {}
    optimum: dict[str, Result] = {}
    for entry, trial in zip(entries, ended, strict=True):
        when = " before the change" if trial.world.change else ""
        if entry.learner.predicts:
            title = f"True values{when}, policy {entry.settings['policy']}"
            true_values[title] = evaluate(trial.world, trial.policy)
        else:
            optimum[f"The optimum{when}"] = solve(trial.world)
    return true_values | optimum


@cached
def _figures(request: CompareRequest, offset: int, layer: str) -> list[show.Packed]:
    result = request.comparison()
    trials = [trials[offset] for trials in result.trials]
    ended = [cast(Grids, trial.grids) for trial in trials]
    exact = _exact_answers(result.entries, ended)
    span = shared_span(
        ended[0].world, [e.values for e in exact.values()], [*map(grids.known_values, ended)]
    )
    scenes = []
    for index, (entry, final) in enumerate(zip(result.entries, ended, strict=True)):
        controls, board = not entry.learner.predicts, request.board._replace(world=final.world)
        title = entry.label + " (diverged)" * trials[index].diverged
        best = solve(final.world) if controls and layer == "mistakes" else None
        scenes.append(value_scene(board, final, title, span, best))
        if controls and layer == "routes":
            _add_route(scenes[-1], final.policy, final.arrows, palette.line_colour(index))
        elif entry.learner.learns_policy:
            scenes[-1].probabilities([final.policy])
    for title, answer in exact.items():
        scenes.append(value_scene(request.board._replace(world=answer.world), answer, title, span))
        if layer == "routes" and title.startswith("The optimum"):
            _add_route(scenes[-1], answer.policy, answer.policy > 0, palette.INK)
    return [show.pack(scene.figure()) for scene in scenes]


@cached
def _sentence(request: CompareRequest) -> str:
    return verdict(request.comparison())


def _across(shape: Position, count: int) -> int:
    """The number of grids in a row that makes their cells largest on a projector."""
    rows, columns = shape
    return max(
        range(1, count + 1),
        key=lambda n: min((1000 / n - 45) / columns, (420 / ceil(count / n) - 55) / rows),
    )


def panel(request: CompareRequest, view: CompareView) -> None:
    request = request.compared()
    found, first = compare_summary(request), request.shared["seed"]
    show.headline(f"{found.opening}, {_sentence(request)}", request.exports)
    above = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        layer = control(view, CompareView.layer, "buttons") if len(found.measures) > 1 else "values"
        st.markdown("The grids show seed")
        seed = within(
            view,
            CompareView.shown_seed,
            first,
            first + found.seeds - 1,
            found.arriving_seed,
            width=130,
            label_visibility="collapsed",
        )
    if seed - first < KEPT_SEEDS:
        figures = _figures(request, seed - first, layer)
    else:
        alone = request._replace(shared=request.shared | {"seed": seed}, seeds=1, ready=None)
        figures = _figures(alone.compared(), 0, layer)
    across = _across(request.board.world.shape, len(figures))
    for start in range(0, len(figures), across):
        for column, figure in zip(
            above.columns(across, gap="xsmall"), figures[start:], strict=False
        ):
            show.chart(figure, column, spare=CONTROL_ROW, rows=ceil(len(figures) / across))
    if not st.context.is_embedded:
        st.markdown(found.table)
    last_map = "Each grid has the map that its run ended on · " * bool(request.board.world.change)
    notes.settings_footnote(request.board, last_map + found.caption)
