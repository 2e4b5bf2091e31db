"""Training's views of a counted model, of features, and of how well they can fit."""

from typing import Any

import numpy as np
import streamlit as st

from gridrl.charts import grids, representation
from gridrl.charts.scene import on_map, shared_span
from gridrl.experiments.scoring import Scorer
from gridrl.settings.views import LearningView
from gridrl.ui import show
from gridrl.ui.panels import picking
from gridrl.ui.panels.learning.runs import RunRequest, run_summary
from gridrl.ui.server.cache import cached
from gridrl.wording import counted, number
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.naming import Board

Pair = tuple[str, show.Packed, show.Packed]  # a sentence, a grid to click, and one beside it


def is_corridor(board: Board) -> bool:
    """Whether a grid needs the page's whole width to show its numbers."""
    rows, columns = board.world.shape
    return columns > 12 * rows


def _chosen_cell(request: RunRequest, view: LearningView) -> Position:
    return picking.chosen_cell(view, on_map(request.board, request.run().world))


def _show_pair(request: RunRequest, view: LearningView, pair: Pair) -> str:
    sentence, clickable, other = pair
    show.headline(sentence, request.exports)
    wide = show.cells_are_wide(request.board)
    left, right = (st.container(), st.container()) if wide else st.columns(2)
    with left:
        picking.cell_grid(view, clickable, request.run().world, spare=show.PLAYER, rows=1 + wide)
    show.chart(other, right, spare=picking.HINT, rows=1 + wide, played=True)
    return run_summary(request).caption


@cached
def _models(request: RunRequest, cell: Position) -> Pair:
    run = request.run()
    board, steps = on_map(request.board, run.world), sum(run.counted.get(cell, {}).values())
    seen, true = representation.counted_chances(run, cell), representation.true_chances(run, cell)
    sentence = f"The agent has never left {board.name(cell)}, so it has no model of that cell."
    if steps:
        gap = max(abs(seen.get(to, 0) - true.get(to, 0)) for to in seen | true)
        fit = f"are within **{number(gap, 2)}** of" if gap > 1e-12 else "match"
        sentence = (
            f"From {board.name(cell)} the agent has counted **{counted(steps, 'step')}**. Its "
            f"probabilities {fit} the true ones."
        )
    return (
        f"{sentence} Click another cell.",
        show.pack(representation.transitions(board, cell, seen, "Counted P(s′ | s)")),
        show.pack(representation.transitions(board, cell, true, "True P(s′ | s)")),
    )


def model(request: RunRequest, view: LearningView, beside: Any) -> str:
    return _show_pair(request, view, _models(request, _chosen_cell(request, view)))


@cached
def _active_features(request: RunRequest, cell: Position) -> list[int]:
    run = request.run()
    row = representation.features_of(run)[[run.world.model.states[cell]]]
    return sorted(row.indices.tolist())


@cached
def _features(request: RunRequest, cell: Position, feature: int) -> Pair:
    run = request.run()
    board, matrix = on_map(request.board, run.world), representation.features_of(run)
    shared = representation.shared_with(matrix, run.world.model.states[cell])
    name, covered = board.name(cell), matrix[:, [feature]].toarray()[:, 0]
    sentence = (
        f"{name} has **{len(_active_features(request, cell)):,} of "
        f"{counted(matrix.shape[1], 'feature')}** active, so an update there moves "
        f"**{counted(int(np.count_nonzero(shared)), 'cell')}**. Click another cell."
    )
    return (
        sentence,
        show.pack(
            representation.around(board, cell, shared, f"Each cell's move when {name} moves by 1")
        ),
        show.pack(representation.around(board, cell, covered, f"Feature {feature + 1}")),
    )


def features(request: RunRequest, view: LearningView, beside: Any) -> str:
    cell = _chosen_cell(request, view)
    feature = beside.selectbox(
        "Feature",
        _active_features(request, cell),
        format_func=lambda index: f"Feature {index + 1}",
        label_visibility="collapsed",
        width=200,
    )
    return _show_pair(request, view, _features(request, cell, feature or 0))


@cached
def _fits(request: RunRequest) -> tuple[str, list[show.Packed]]:
    run = request.run()
    scorer, (best, fixed_point) = Scorer(run), representation.fits(run)
    sentence = (
        "Weighted by the policy's visits, the RMS error of the learned values is "
        f"**{number(scorer.weighted_error(run.snapshots[-1]))}**. Monte Carlo tends to the best "
        f"fit, at **{number(best.error)}**, and TD to its fixed point, at "
        f"**{number(fixed_point.error)}**."
    )
    shown = {
        "Learned": grids.known_values(run),
        "The best fit": best.values,
        "TD's fixed point": fixed_point.values,
        "True values": scorer.exact.values,
    }
    span = shared_span(run.world, [scorer.exact.values], list(shown.values()))
    board = on_map(request.board, run.world)
    return sentence, [
        show.pack(grids.values(values, title, world=run.world, span=span, board=board))
        for title, values in shown.items()
    ]


def fit(request: RunRequest, view: LearningView, beside: Any) -> str:
    sentence, figures = _fits(request)
    show.headline(sentence, request.exports)
    rows, columns = request.board.world.shape
    across = 1 if is_corridor(request.board) else 2 if columns > 1.5 * rows else 4
    places = st.columns(across, gap="xsmall")
    for index, figure in enumerate(figures):
        show.chart(figure, places[index % across], spare=20, rows=4 // across, played=True)
    return run_summary(request).caption
