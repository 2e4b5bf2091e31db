"""Bellman backup: one state's actions as bars, and one of the actions worked out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st

from gridrl.charts import grids
from gridrl.exact.chains import Chain
from gridrl.exact.operators import greedy_on
from gridrl.experiments import arithmetic
from gridrl.experiments.planning import Plan
from gridrl.experiments.requests import PlanRequest
from gridrl.experiments.results import Result, Tables
from gridrl.experiments.tables import q_frame, values_frame
from gridrl.mdp.model import Array
from gridrl.settings.requests import plan_caption
from gridrl.settings.views import PlanningView
from gridrl.ui import show, snippets
from gridrl.ui.content import Content, shown_by
from gridrl.ui.controls import control
from gridrl.ui.panels import notes, picking
from gridrl.ui.panels.planning import plans
from gridrl.ui.server.cache import Ready, cached
from gridrl.wording import fixed, listed, number
from gridrl.worlds.base import AnyWorld, State

SMALL_SYSTEM = 25  # up to this many states, the linear system is written out whole
MOST_TERMS = 9  # in a sum that is written out whole
FIRST_TERMS = 2  # that are written of a longer sum
ROOMY_SIDE = 5  # a world no longer than this has room for one more digit
STOPPING = ("tolerance", "max_sweeps")  # settings that this tab does not obey
SweepResult = Ready[Callable[[], Result]]  # gives the result after the chosen sweep or round


class Backup(NamedTuple):
    """The values that one backup reads, and the action values that they give."""

    result: Result
    title: str
    best: Array  # (action,) True for each greedy action, or for each that a fixed policy takes
    code: list[str]  # Python that gives the values and the action values


def panel(request: PlanRequest, view: PlanningView) -> None:
    world = request.world
    top = st.container()
    state = picking.chosen_state(view, world)
    left, right = st.columns([3, 2] if world.layout.is_wide else [1, 1], gap="medium")
    with right:
        bars_place = st.container()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            action_place = st.container(width="content")
            sweep = _sweep_control(request, view)
        after = plans.planned(request, PlanRequest.after, sweep, sweeps=sweep)
        backup = _backup(request, after, state, sweep)
        with action_place:
            usual = world.names.actions[int(backup.best.argmax())]
            name = picking.action_control(view, PlanningView.expanded, world, state, usual)
        action = world.names.actions.index(name)
        st.markdown(_working(backup.result, state, action))
    shown = shown_by(_content, request, after, state, sweep, action)
    grid, bars = shown.figures
    with top:
        show.headline(shown.sentence, shown.exports)
    show.chart(bars, bars_place)
    action_count = len(world.model.actions[world.places.state_index[state]])
    if grids.bar_count(action_count) < action_count:
        share = f"{grids.MOST_BARS} of {action_count:,} actions"
        bars_place.caption(f"{share}: the chosen action, and the best of the others.")
    with left:
        picking.state_picker(view, grid, world, PlanningView.expanded)
    notes.one_map_footnote(world, _settings_caption(request))
    if request.method != "evaluation":
        return
    if folded := show.folded("As a linear system", "planning.system"):
        with folded:
            st.markdown(_linear_system(world, backup.result.by_state.policy, state))


def _sweep_control(request: PlanRequest, view: PlanningView) -> int | None:
    label = "Round" if request.method == "policy_iteration" else "Sweep"
    labelled = replace(PlanningView.sweep.parameter, label=label)
    return control(view, PlanningView.sweep, parameter=labelled, width=115, help=None)


def _settings_caption(request: PlanRequest) -> str:
    if request.method == "policy_iteration":
        return plan_caption(request)
    in_effect = {name: value for name, value in request.settings.items() if name not in STOPPING}
    return plan_caption(request._replace(settings=in_effect))


@cached
def _backup(request: PlanRequest, after: SweepResult, state: State, sweep: int | None) -> Backup:
    result = after.result()
    if sweep is None or not isinstance(result, Plan):
        return _exact_backup(request, result, state)
    if result.round_policies:
        return _round_backup(request, result, state)
    return _sweep_backup(request, result, state, sweep)


def _exact_backup(request: PlanRequest, exact: Result, state: State) -> Backup:
    s = request.world.places.state_index[state]
    code = _result_code(plans.exact_code(request))
    return Backup(exact, "Exact values", exact.by_state.arrows[s], code)


def _round_backup(request: PlanRequest, plan: Plan, state: State) -> Backup:
    world = request.world
    if plan.sweeps:  # the round's values come from sweeps, so they are not exact
        greedy = greedy_on(world.model, plan.by_state.values)
    else:
        greedy = world.places.by_state(plan.greedy)
    title = f"Values of round {plan.iterations}"
    code = _result_code(plans.plan_code(request, max_rounds=plan.iterations))
    return Backup(plan.alone(), title, greedy[world.places.state_index[state]], code)


def _result_code(call: str) -> list[str]:
    return [f"result = {call}", snippets.printed(values="result.values", q="result.q")]


def _sweep_backup(request: PlanRequest, plan: Plan, state: State, sweep: int) -> Backup:
    world = request.world
    s = world.places.state_index[state]
    V = arithmetic.values_read(plan, s)
    code = [
        f"plan = {plans.plan_code(request, max_sweeps=sweep, tolerance=0)}",
        "before, after = plan.history[-2:]",
    ]
    if plan.in_place:
        title = f"Part way through sweep {sweep:,}"
        done = world.places.index(state)
        code.append(f"before.flat[:{done}] = after.flat[:{done}]  # already updated in this sweep")
    else:
        title = f"Values after sweep {sweep - 1:,}"
    code.append(snippets.printed(values="before", q="plan.backed_up"))
    arrows = plan.by_state.arrows if plan.fixed_policy else greedy_on(world.model, V)
    tables = Tables.planned(world, V, plan.backed_up, plan.by_state.policy, arrows)
    return Backup(Result(world, tables), title, arrows[s], code)


def _content(
    request: PlanRequest, after: SweepResult, state: State, sweep: int | None, action: int
) -> Content:
    backup = _backup(request, after, state, sweep)
    result = backup.result
    decimals = _decimals(result)
    if request.method == "evaluation":  # an average picks no action as the best
        sentence = _average_sentence(result, state)
        named_best = np.zeros_like(backup.best)
    else:
        sentence = _greatest_sentence(backup, state)
        named_best = backup.best
    grid = grids.backup(result, backup.title, state, action, decimals)
    bars = grids.action_bars(result, state, named_best, action, decimals)
    tables = {"Values": partial(values_frame, result), "Q": partial(q_frame, result)}
    return Content(sentence, [grid, bars], snippets.snippet(request.world, *backup.code), tables)


def _decimals(result: Result) -> int:
    """As many decimals as fit in the figure. The bars and the working use the same number."""
    world = result.world
    values = result.by_state.values
    finite = values[np.isfinite(values)]
    are_whole = (finite == finite.round()).all()
    if are_whole and not world.model.noisy and world.gamma == 1:
        return 0
    longest_side = max(world.layout.height, world.layout.width)
    digits = 5 if longest_side <= ROOMY_SIDE else 4
    digits_before_point = len(f"{abs(finite).max(initial=0):.0f}")
    return max(1, digits - digits_before_point)


def _writer(decimals: int) -> arithmetic.BackupWriter:
    write_value = partial(fixed, decimals=decimals)
    return arithmetic.BackupWriter(write_value, gamma_digits=12, policy_digits=3)


def _average_sentence(result: Result, state: State) -> str:
    name = show.plain(result.world.names.of(state))
    s = result.world.places.state_index[state]
    q = result.by_state.q[s]
    policy = result.by_state.policy[s]
    decimals = _decimals(result)
    if np.count_nonzero(policy) <= MOST_TERMS:
        terms = _writer(decimals).average(policy, q)
    else:
        terms = "their mean"
    is_taken = policy > 0
    with np.errstate(invalid="ignore"):  # +∞ and −∞ add up to NaN
        total = policy[is_taken] @ q[is_taken]
    return (
        f"The backup of **{name}** averages its action values under the policy: {terms} = "
        f"**{fixed(total, max(decimals, 2))}**."
    )


def _greatest_sentence(backup: Backup, state: State) -> str:
    result = backup.result
    world = result.world
    greatest = np.nanmax(result.by_state.q[world.places.state_index[state]])
    actions = [world.names.actions[a] for a in np.flatnonzero(backup.best)]
    value = fixed(greatest, _decimals(result))
    if world.rules.is_bandit:
        arms = show.plain(listed([f"arm {action}" for action in actions]))
        return f"The backup takes the greatest mean reward: **{value}**, for **{arms}**."
    best = " or ".join(world.names.of_action(action) for action in actions)
    return (
        f"The {world.names.noun} **{show.plain(world.names.of(state))}** gets the value of its "
        f"best action, **{show.plain(best)}**, which is **{value}**. "
        f"Click any {world.names.noun} to see its backup."
    )


def _working(result: Result, state: State, action: int) -> str:
    """A Markdown table, with a row for each outcome of the action."""
    world = result.world
    decimals = _decimals(result)
    writer = _writer(decimals)
    terms = arithmetic.outcomes(world, result.by_state.values, state, action)
    written_count = MOST_TERMS if len(terms) <= MOST_TERMS else FIRST_TERMS
    lines = ["| s′ | P × (r + γ V(s′)) |", "|:-|:-|"]
    for term in terms[:written_count]:
        place = term.transition.next_state
        if place is None:
            place = world.places.ending(term.transition.arrival)
        lines.append(
            f"| {show.plain(world.names.of(place))} | {writer.outcome(term, world.gamma)} |"
        )
    if rest := terms[written_count:]:
        probability = number(sum(term.transition.probability for term in rest))
        lines.append(f"| {len(rest):,} more | with a probability of {probability} in all |")
    q = fixed(result.by_state.q[world.places.state_index[state], action], decimals)
    lines.append(f"| **Sum** | **Q({show.plain(world.names.actions[action])}) = {q}** |")
    return "\n".join(lines)


def _linear_system(world: AnyWorld, policy: Array, state: State) -> str:
    """Every state's equation, or in a large world only the chosen state's."""
    chain = Chain(world.model, policy)
    if world.model.n_states > SMALL_SYSTEM:
        return _linear_equation(world, chain, world.places.state_index[state])
    return "  \n".join(_linear_equation(world, chain, s) for s in range(world.model.n_states))


def _linear_equation(world: AnyWorld, chain: Chain, s: int) -> str:
    """V(s) = r + Σ γ P(s′ | s) V(s′), with the policy's own numbers."""
    row = chain.matrix()[[s]]
    terms = [number(chain.reward[s])]
    for s_next, probability in zip(row.indices, row.data, strict=True):
        if s_next != world.model.terminal:
            terms.append(f"{number(world.gamma * probability)} {_unknown(world, s_next)}")
    return f"{_unknown(world, s)} = {' + '.join(terms)}"


def _unknown(world: AnyWorld, s: int) -> str:
    name = world.names.of(world.nonterminal[s]).strip("()")
    return f"V({show.plain(name)})"
