"""Training's views of a counted model, of features, and of how well they can fit."""

from typing import Any

import numpy as np
import streamlit as st

from gridrl.charts import grids, representation
from gridrl.charts.scenes import shared_span
from gridrl.experiments.scoring import Scorer
from gridrl.settings.views import LearningView
from gridrl.ui import show
from gridrl.ui.panels import picking
from gridrl.ui.panels.learning.runs import RunRequest, run_summary
from gridrl.ui.server.cache import cached
from gridrl.wording import counted, number
from gridrl.worlds.base import State

Pair = tuple[str, show.Packed, show.Packed]  # a sentence, a figure to click, and one beside it


def _show_pair(request: RunRequest, view: LearningView, pair: Pair) -> str:
    sentence, clickable, other = pair
    show.headline(sentence, request.exports)
    wide = request.world.layout.is_wide
    left, right = (st.container(), st.container()) if wide else st.columns(2)
    with left:
        picking.state_picker(view, clickable, request.run().world, spare=show.PLAYER, rows=1 + wide)
    show.chart(other, right, spare=picking.HINT, rows=1 + wide, played=True)
    return run_summary(request).caption


@cached
def _models(request: RunRequest, state: State) -> Pair:
    run = request.run()
    world, steps = run.world, sum(run.counted.get(state, {}).values())
    seen, true = representation.counted_chances(run, state), representation.true_chances(run, state)
    sentence = (
        f"The agent has never left {world.name(state)}, so it has no model of that {world.noun}."
    )
    if steps:
        gap = max(abs(seen.get(to, 0) - true.get(to, 0)) for to in seen | true)
        fit = f"are within **{number(gap, 2)}** of" if gap > 1e-12 else "match"
        sentence = (
            f"From {world.name(state)} the agent has counted **{counted(steps, 'step')}**. Its "
            f"probabilities {fit} the true ones."
        )
    return (
        f"{sentence} Click another {world.noun}.",
        show.pack(representation.transitions(world, state, seen, "Counted P(s′ | s)")),
        show.pack(representation.transitions(world, state, true, "True P(s′ | s)")),
    )


def model(request: RunRequest, view: LearningView, beside: Any) -> str:
    state = picking.chosen_state(view, request.run().world)
    return _show_pair(request, view, _models(request, state))


@cached
def _active_features(request: RunRequest, state: State) -> list[int]:
    run = request.run()
    row = representation.features_of(run)[[run.world.index[state]]]
    return sorted(row.indices.tolist())


@cached
def _features(request: RunRequest, state: State, feature: int) -> Pair:
    run = request.run()
    world, matrix = run.world, representation.features_of(run)
    shared = representation.shared_with(matrix, run.world.index[state])
    name, covered = world.name(state), matrix[:, [feature]].toarray()[:, 0]
    sentence = (
        f"{name} has **{len(_active_features(request, state)):,} of "
        f"{counted(matrix.shape[1], 'feature')}** active, so an update there moves "
        f"**{counted(int(np.count_nonzero(shared)), world.noun)}**. Click another {world.noun}."
    )
    title = f"Each {world.noun}'s move when {name} moves by 1"
    moves = representation.around(world, state, shared, title)
    cover = representation.around(world, state, covered, f"Feature {feature + 1}")
    return sentence, show.pack(moves), show.pack(cover)


def features(request: RunRequest, view: LearningView, beside: Any) -> str:
    state = picking.chosen_state(view, request.run().world)
    feature = beside.selectbox(
        "Feature",
        _active_features(request, state),
        format_func=lambda index: f"Feature {index + 1}",
        label_visibility="collapsed",
        width=200,
    )
    return _show_pair(request, view, _features(request, state, feature or 0))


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
        "Learned": run.by_state.known_values,
        "The best fit": best.by_state.values,
        "TD's fixed point": fixed_point.by_state.values,
        "True values": scorer.exact().by_state.values,
    }
    span = shared_span(run.world, [shown["True values"]], list(shown.values()))
    figures = [grids.numbers(run.world, values, title, span) for title, values in shown.items()]
    return sentence, list(map(show.pack, figures))


def fit(request: RunRequest, view: LearningView, beside: Any) -> str:
    sentence, figures = _fits(request)
    show.headline(sentence, request.exports)
    layout = request.world.layout
    across = 1 if layout.is_strip else 2 if layout.width > 1.5 * layout.height else 4
    places = st.columns(across, gap="xsmall")
    for index, figure in enumerate(figures):
        show.chart(figure, places[index % across], spare=20, rows=4 // across, played=True)
    return run_summary(request).caption
