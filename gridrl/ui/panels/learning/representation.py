"""Training's views of the model that was learned, of the features, and of their best fit."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.charts import grids, representation
from gridrl.charts.scenes import shared_span
from gridrl.experiments.remarks import noting_partial
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.tables import state_frame, values_frame
from gridrl.settings.views import LearningView
from gridrl.ui import show, snippets
from gridrl.ui.content import Content, Shown, shown_by
from gridrl.ui.panels import picking
from gridrl.ui.panels.learning.runs import RunRequest, headline
from gridrl.ui.server.cache import cached
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld, State

ROUNDING_ERROR = 1e-12  # probabilities that are this near each other match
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


def _show_pair(request: RunRequest, view: LearningView, shown: Shown) -> None:
    """Shows a figure to click, and a second figure beside it, or under it in a wide world."""
    clickable, other = shown.figures
    headline(request, shown)
    if request.world.layout.is_wide:
        rows = 2
        first_place = st.container()
        second_place = st.container()
    else:
        rows = 1
        first_place, second_place = st.columns(2)
    with first_place:
        picking.state_picker(view, clickable, request.run().world, spare=show.PLAYER, rows=rows)
    show.chart(other, second_place, spare=picking.HINT, rows=rows, played=True)


def _model_content(request: RunRequest, state: State) -> Content:
    run = request.run()
    world = run.world
    # Each gives the probability of each next state.
    seen = representation.counted_chances(run, state)
    true = representation.true_chances(run, state)
    next_states = list(true | seen)
    table = pd.DataFrame(
        {
            "next_state": [world.names.stored(next_state) for next_state in next_states],
            "counted": [seen.get(next_state, 0.0) for next_state in next_states],
            "true": [true.get(next_state, 0.0) for next_state in next_states],
        }
    )
    steps = sum(run.counted.get(state, {}).values())
    largest_gap = (table["counted"] - table["true"]).abs().max()
    sentence = (
        f"{_model_sentence(world, state, steps, largest_gap)} Click another {world.names.noun}."
    )
    figures = [
        representation.transitions(world, state, seen, noting_partial(run, "Counted P(s′ | s)")),
        representation.transitions(world, state, true, "True P(s′ | s)"),
    ]
    chosen = f"state, next_states = {state!r}, {next_states!r}"
    code = request.snippet(chosen, MODEL_CODE, snippets.printed(model="np.array(rows)"))
    return Content(sentence, figures, code, {"Model": table.copy})


def _model_sentence(world: AnyWorld, state: State, steps: int, largest_gap: float) -> str:
    name = show.plain(world.names.of(state))
    if not steps:
        return f"The agent has never left {name}, so it has no model of that {world.names.noun}."
    if largest_gap > ROUNDING_ERROR:
        agreement = f"are within **{number(largest_gap, 2)}** of"
    else:
        agreement = "match"
    return (
        f"From {name} the agent has counted **{counted(steps, 'step')}**. Its "
        f"probabilities {agreement} the true ones."
    )


def model(request: RunRequest, view: LearningView, beside: DeltaGenerator) -> Shown:
    state = picking.chosen_state(view, request.run().world)
    shown = shown_by(_model_content, request, state)
    _show_pair(request, view, shown)
    return shown


@cached
def _active_features(request: RunRequest, state: State) -> list[int]:
    run = request.run()
    matrix = run.world.places.by_state(run.features)
    return np.flatnonzero(matrix[run.world.places.state_index[state]]).tolist()


def _features_content(request: RunRequest, state: State, feature: int) -> Content:
    """The features do not depend on how far the run has got, so these figures are never partial."""
    run = request.run()
    world = run.world
    name = world.names.of(state)
    matrix = world.places.by_state(run.features)  # (state, feature)
    value_changes = representation.shared_with(matrix, world.places.state_index[state])
    feature_values = matrix[:, feature]
    active_count = len(_active_features(request, state))
    moved_count = int(np.count_nonzero(value_changes))
    noun = world.names.noun
    sentence = (
        f"{name} has **{active_count:,} of {counted(matrix.shape[1], 'feature')}** active, so an "
        f"update there moves **{counted(moved_count, noun)}**. Click another {noun}."
    )
    changes_title = f"Each {noun}'s change if {name} rises by 1"
    figures = [
        representation.around(world, state, value_changes, changes_title),
        representation.around(world, state, feature_values, f"Feature {feature + 1}"),
    ]
    code = request.snippet(
        f"x, state = run.features, {state!r}",
        "overlap = (x @ x[state]).round(12)",
        "print(np.count_nonzero(x[state]), len(x[state]), np.count_nonzero(overlap))",
        snippets.printed(moves="overlap / (overlap[state] or 1)", feature=f"x[..., {feature}]"),
    )
    tables = {
        "Moves": partial(state_frame, world, value=value_changes),
        "Feature": partial(state_frame, world, value=feature_values),
    }
    return Content(sentence, figures, code, tables)


def features(request: RunRequest, view: LearningView, beside: DeltaGenerator) -> Shown:
    state = picking.chosen_state(view, request.run().world)
    feature = beside.selectbox(
        "Feature",
        _active_features(request, state),
        format_func=lambda index: f"Feature {index + 1}",
        label_visibility="collapsed",
        width=200,
    )
    if feature is None:  # no feature is active in this state
        feature = 0
    shown = shown_by(_features_content, request, state, feature)
    _show_pair(request, view, shown)
    return shown


def _fit_content(request: RunRequest) -> Content:
    run = request.run()
    scorer = Scorer(run)
    best, fixed_point = representation.fits(run)
    sentence = (
        "Weighted by the policy's visits, the RMS error of the learned values is "
        f"**{number(scorer.weighted_error(run.snapshots[-1]))}**. Monte Carlo tends to the best "
        f"fit, at **{number(best.error)}**, and TD to its fixed point, at "
        f"**{number(fixed_point.error)}**."
    )
    exact = scorer.exact()
    results = {"Values": run, "Best fit": best, "Fixed point": fixed_point, "True values": exact}
    learned_title = noting_partial(run, "Learned")
    titles = [learned_title, "The best fit", "TD's fixed point", "True values"]
    values = [result.by_state.known_values for result in results.values()]
    span = shared_span(run.world, [exact.by_state.values], values)
    figures = [
        grids.numbers(run.world, V, title, span) for V, title in zip(values, titles, strict=True)
    ]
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


def fit(request: RunRequest, view: LearningView, beside: DeltaGenerator) -> Shown:
    shown = shown_by(_fit_content, request)
    headline(request, shown)
    across = _figures_per_row(request.world)
    rows = len(shown.figures) // across
    columns = st.columns(across, gap="xsmall")
    for index, figure in enumerate(shown.figures):
        show.chart(figure, columns[index % across], spare=20, rows=rows, played=True)
    return shown


def _figures_per_row(world: AnyWorld) -> int:
    """How many of the four figures go in one row."""
    if world.layout.is_strip:
        return 1
    if world.layout.width > 1.5 * world.layout.height:
        return 2
    return 4
