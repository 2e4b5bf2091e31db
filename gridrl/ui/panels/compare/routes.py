"""Policies: each entry's route or values for one seed, beside the exact answer."""

from math import ceil
from typing import cast

import streamlit as st

from gridrl.charts import grids, palette
from gridrl.charts.grids import value_scene
from gridrl.charts.scene import shared_span
from gridrl.exact.evaluation import evaluate
from gridrl.exact.optimum import solve
from gridrl.experiments.batches import GRID_SEEDS
from gridrl.experiments.trials import Grids
from gridrl.ui import show
from gridrl.ui.controls import control, within
from gridrl.ui.panels import notes
from gridrl.ui.panels.compare.comparisons import CompareRequest, compare_summary
from gridrl.ui.panels.compare.verdict import verdict
from gridrl.ui.server.cache import cached
from gridrl.ui.session.views import CompareView
from gridrl.worlds.world import Position

CONTROL_ROW = 50


@cached
def _figures(request: CompareRequest, offset: int, layer: str) -> list[show.Packed]:
    result, board = request.comparison(), request.board
    world, trials = board.world, [cast(Grids, trials[offset].grids) for trials in result.trials]
    best = None if all(entry.learner.predicts for entry in result.entries) else solve(world)
    policies = dict.fromkeys(e.settings["policy"] for e in result.entries if e.learner.predicts)
    exact = {f"True values, policy {name}": evaluate(world, name) for name in policies}
    exact |= {"The optimum": best} if best else {}
    span = shared_span(
        world, [e.values for e in exact.values()], [*map(grids.known_values, trials)]
    )
    scenes = []
    for index, (entry, trial) in enumerate(zip(result.entries, trials, strict=True)):
        controls = not entry.learner.predicts
        scenes.append(
            value_scene(
                board, trial, entry.label, span, best if controls and layer == "mistakes" else None
            )
        )
        if controls and layer == "routes":
            grids.add_route(scenes[-1], trial.arrows, palette.line_colour(index))
    scenes += [value_scene(board, answer, title, span) for title, answer in exact.items()]
    if best and layer == "routes":
        grids.add_route(scenes[-1], best.policy > 0, palette.INK)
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
    show.headline(f"{found.opening}, {_sentence(request)}", request.takeaway)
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
    if seed - first < GRID_SEEDS:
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
    notes.settings_footnote(request.board, found.caption)
