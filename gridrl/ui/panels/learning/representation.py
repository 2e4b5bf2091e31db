"""Training's views of a counted model, of features, and of how well they can fit."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gridrl.charts import grids, representation
from gridrl.charts.scenes import shared_span
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.tables import state_frame, values_frame
from gridrl.settings.views import LearningView
from gridrl.ui import show, snippets
from gridrl.ui.content import Content, Shown, shown_by
from gridrl.ui.panels import picking
from gridrl.ui.panels.learning.runs import RunRequest, headline
from gridrl.ui.server.cache import cached
from gridrl.wording import counted, number
from gridrl.worlds.base import State

MODEL_CODE = """\
counts, chances = {}, {}  # by next state; None is the terminal state
for (reward, to), times in run.counted.get(state, {}).items():
    counts[to] = counts.get(to, 0) + times
for action, share in enumerate(run.policy[state]):
    for probability, _, reward, to in run.world.transitions(state, action):
        chances[to] = chances.get(to, 0) + share * probability
steps = sum(counts.values())
rows = [[counts.get(to, 0) / max(steps, 1), chances.get(to, 0)] for to in next_states]
print(steps, max(abs(counted - true) for counted, true in rows))"""


def _show_pair(request: RunRequest, view: LearningView, shown: Shown) -> Shown:
    """A figure to click, and one beside it."""
    clickable, other = shown.figures
    headline(request, shown)
    wide = request.world.layout.is_wide
    left, right = (st.container(), st.container()) if wide else st.columns(2)
    with left:
        picking.state_picker(view, clickable, request.run().world, spare=show.PLAYER, rows=1 + wide)
    show.chart(other, right, spare=picking.HINT, rows=1 + wide, played=True)
    return shown


def _model_content(request: RunRequest, state: State) -> Content:
    run = request.run()
    world, steps = run.world, sum(run.counted.get(state, {}).values())
    name = show.plain(world.name(state))
    seen, true = representation.counted_chances(run, state), representation.true_chances(run, state)
    sentence = f"The agent has never left {name}, so it has no model of that {world.noun}."
    if steps:
        gap = max(abs(seen.get(to, 0) - true.get(to, 0)) for to in seen | true)
        fit = f"are within **{number(gap, 2)}** of" if gap > 1e-12 else "match"
        sentence = (
            f"From {name} the agent has counted **{counted(steps, 'step')}**. Its "
            f"probabilities {fit} the true ones."
        )
    figures = (
        representation.transitions(world, state, seen, "Counted P(s′ | s)"),
        representation.transitions(world, state, true, "True P(s′ | s)"),
    )
    next_states = list(true | seen)
    table = pd.DataFrame({
        "next_state": list(map(world.name, next_states)),
        "counted": [seen.get(to, 0.0) for to in next_states],
        "true": [true.get(to, 0.0) for to in next_states],
    })  # fmt: skip
    chosen = f"state, next_states = {state!r}, {next_states!r}"
    code = request.snippet(chosen, MODEL_CODE, snippets.printed(model="np.array(rows)"))
    return Content(f"{sentence} Click another {world.noun}.", figures, code, {"Model": table.copy})


def model(request: RunRequest, view: LearningView, beside: Any) -> Shown:
    state = picking.chosen_state(view, request.run().world)
    return _show_pair(request, view, shown_by(_model_content, request, state))


@cached
def _active_features(request: RunRequest, state: State) -> list[int]:
    run = request.run()
    return np.flatnonzero(run.world.by_state(run.features)[run.world.index[state]]).tolist()


def _features_content(request: RunRequest, state: State, feature: int) -> Content:
    run = request.run()
    world, matrix = run.world, run.world.by_state(run.features)
    shared = representation.shared_with(matrix, world.index[state])
    name, covered = world.name(state), matrix[:, feature]
    sentence = (
        f"{name} has **{len(_active_features(request, state)):,} of "
        f"{counted(matrix.shape[1], 'feature')}** active, so an update there moves "
        f"**{counted(int(np.count_nonzero(shared)), world.noun)}**. Click another {world.noun}."
    )
    title = f"Each {world.noun}'s move when {name} moves by 1"
    moves = representation.around(world, state, shared, title)
    cover = representation.around(world, state, covered, f"Feature {feature + 1}")
    code = request.snippet(
        f"x, state = run.features, {state!r}",
        "overlap = (x @ x[state]).round(12)",
        "print(np.count_nonzero(x[state]), len(x[state]), np.count_nonzero(overlap))",
        snippets.printed(moves="overlap / (overlap[state] or 1)", feature=f"x[..., {feature}]"),
    )
    tables = {
        "Moves": partial(state_frame, world, value=shared),
        "Feature": partial(state_frame, world, value=covered),
    }
    return Content(sentence, [moves, cover], code, tables)


def features(request: RunRequest, view: LearningView, beside: Any) -> Shown:
    state = picking.chosen_state(view, request.run().world)
    feature = beside.selectbox(
        "Feature",
        _active_features(request, state),
        format_func=lambda index: f"Feature {index + 1}",
        label_visibility="collapsed",
        width=200,
    )
    return _show_pair(request, view, shown_by(_features_content, request, state, feature or 0))


def _fit_content(request: RunRequest) -> Content:
    run = request.run()
    scorer, (best, fixed_point) = Scorer(run), representation.fits(run)
    sentence = (
        "Weighted by the policy's visits, the RMS error of the learned values is "
        f"**{number(scorer.weighted_error(run.snapshots[-1]))}**. Monte Carlo tends to the best "
        f"fit, at **{number(best.error)}**, and TD to its fixed point, at "
        f"**{number(fixed_point.error)}**."
    )
    exact = scorer.exact()
    titles = "Learned", "The best fit", "TD's fixed point", "True values"
    results = {"Values": run, "Best fit": best, "Fixed point": fixed_point, "True values": exact}
    values = [result.by_state.known_values for result in results.values()]
    span = shared_span(run.world, [exact.by_state.values], values)
    figures = [grids.numbers(run.world, V, t, span) for V, t in zip(values, titles, strict=True)]
    code = request.snippet(
        "best = gridrl.linear_fit(run.world, run.policy, features=run.features)",
        'td = gridrl.linear_fit(run.world, run.policy, features=run.features, method="td")',
        "exact = gridrl.evaluate(run.world, run.policy)",
        "error = np.sqrt(np.nansum(best.visits * (run.values - exact.values) ** 2))",
        "print(error, best.error, td.error)",
        snippets.printed(
            values="run.values",
            best_fit="best.values",
            fixed_point="td.values",
            true_values="exact.values",
        ),
    )
    tables = {name: partial(values_frame, result) for name, result in results.items()}
    return Content(sentence, figures, code, tables, {"values": run})


def fit(request: RunRequest, view: LearningView, beside: Any) -> Shown:
    shown = shown_by(_fit_content, request)
    headline(request, shown)
    layout = request.world.layout
    across = 1 if layout.is_strip else 2 if layout.width > 1.5 * layout.height else 4
    places = st.columns(across, gap="xsmall")
    for index, figure in enumerate(shown.figures):
        show.chart(figure, places[index % across], spare=20, rows=4 // across, played=True)
    return shown
