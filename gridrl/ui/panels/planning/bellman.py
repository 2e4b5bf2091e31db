"""Bellman backup: one state's actions as bars, and one of them worked out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import streamlit as st

from gridrl.charts import grids
from gridrl.exact.chains import Chain
from gridrl.exact.operators import greedy_on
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

SMALL_SYSTEM = 25  # states
MOST_TERMS, FIRST_TERMS = 9, 2  # of a sum that is written out, and of a longer one
STOPPING = ("tolerance", "max_sweeps")  # settings that this tab does not obey
After = Ready[Callable[[], Result]]  # gives the result after the chosen sweep


class Backup(NamedTuple):
    """The values that one backup reads, and the action values that they give."""

    result: Result
    title: str
    best: Array  # (action,) True for each greedy action, or for each that a fixed policy takes
    code: list[str]  # Python that gives the values and the action values


@cached
def _backup(request: PlanRequest, after: After, state: State, sweep: int | None) -> Backup:
    world, model = request.world, request.world.model
    s, result = world.index[state], after.result()
    whole = snippets.printed(values="result.values", q="result.q")
    if sweep is None or not isinstance(result, Plan):
        code = [f"result = {plans.exact_call(request)}", whole]
        return Backup(result, "Exact values", result.by_state.arrows[s], code)
    policy = result.by_state.policy
    if result.round_policies:
        V = result.by_state.values
        greedy = greedy_on(model, V) if result.sweeps else world.by_state(result.greedy)
        code = [f"result = {plans.call(request, max_rounds=result.iterations)}", whole]
        return Backup(result.alone(), f"Values of round {result.iterations}", greedy[s], code)
    V, updated = result.state_history[-2:]
    title = f"Values after sweep {sweep - 1:,}"
    code = [f"plan = {plans.call(request, max_sweeps=sweep, tolerance=0)}"]
    code.append("before, after = plan.history[-2:]")
    if result.in_place:
        V = np.where(np.arange(model.n_states) < s, updated, V)
        title = f"Part way through sweep {sweep:,}"
        done = world.places.index(state)
        code.append(f"before.flat[:{done}] = after.flat[:{done}]  # already updated in this sweep")
    code.append(snippets.printed(values="before", q="plan.backed_up"))
    arrows = result.by_state.arrows if result.fixed_policy else greedy_on(model, V)
    tables = Tables.planned(world, V, result.backed_up, policy, arrows)
    return Backup(Result(world, tables), title, arrows[s], code)


def _decimals(result: Result) -> int:
    """As many as fit the figure. It, the bars and the working all use them."""
    world, values = result.world, result.by_state.values
    values = values[np.isfinite(values)]
    if (values == values.round()).all() and not world.model.noisy and world.gamma == 1:
        return 0
    width = 6 if max(world.layout.height, world.layout.width) <= 5 else 5
    return max(1, width - len(f"{abs(values).max(initial=0):.0f}") - 1)


def _content(
    request: PlanRequest, after: After, state: State, sweep: int | None, action: int
) -> Content:
    result, title, best, code = found = _backup(request, after, state, sweep)
    decimals = _decimals(result)
    named = best & (request.method != "evaluation")
    grid = grids.backup(result, title, state, action, decimals)
    bars = grids.action_bars(result, state, named, action, decimals)
    tables = {"Values": partial(values_frame, result), "Q": partial(q_frame, result)}
    snippet = snippets.snippet(request.world, *code)
    return Content(_sentence(request, found, state), [grid, bars], snippet, tables)


def panel(request: PlanRequest, view: PlanningView) -> None:
    world, top = request.world, st.container()
    state = picking.chosen_state(view, world)
    left, right = st.columns([3, 2] if world.layout.is_wide else [1, 1], gap="medium")
    with right:
        bars_place = st.container()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            choose_action = st.container(width="content")
            label = "Round" if request.method == "policy_iteration" else "Sweep"
            labelled = replace(PlanningView.sweep.parameter, label=label)
            sweep = control(view, PlanningView.sweep, parameter=labelled, width=115, help=None)
        after = plans.planned(request, PlanRequest.after, sweep, sweep)
        found = _backup(request, after, state, sweep)
        with choose_action:
            usual = world.action_names[int(found.best.argmax())]
            action = picking.action_control(view, PlanningView.expanded, world, state, usual)
        st.markdown(_working(found.result, state, world.action_names.index(action)))
    shown = shown_by(_content, request, after, state, sweep, world.action_names.index(action))
    grid, bars = shown.figures
    with top:
        show.headline(shown.sentence, shown.exports)
    show.chart(bars, bars_place)
    with left:
        picking.state_picker(view, grid, world, PlanningView.expanded)
    idle = () if request.method == "policy_iteration" else STOPPING
    in_effect = {name: value for name, value in request.settings.items() if name not in idle}
    notes.one_map_footnote(world, plan_caption(request._replace(settings=in_effect)))
    if request.method != "evaluation":
        return
    for _ in show.folded("As a linear system", "planning.system"):
        model = world.model
        chain = Chain(model, found.result.by_state.policy)
        states = range(model.n_states) if model.n_states <= SMALL_SYSTEM else [world.index[state]]
        st.markdown("  \n".join(_linear_equation(world, chain, s) for s in states))


def _sentence(request: PlanRequest, found: Backup, state: State) -> str:
    result, name = found.result, show.plain(request.world.name(state))
    s, digits = result.world.index[state], _decimals(result)
    q, policy = result.by_state.q[s], result.by_state.policy[s]
    if request.method == "evaluation":
        terms = " + ".join(
            f"{number(p, 3)} × {_term(v, digits)}" for p, v in zip(policy, q, strict=True) if p
        )
        with np.errstate(invalid="ignore"):
            total = policy[policy > 0] @ q[policy > 0]
        terms = terms if np.count_nonzero(policy) <= MOST_TERMS else "their mean"
        return (
            f"The backup of **{name}** averages its action values under the policy: {terms} = "
            f"**{fixed(total, max(digits, 2))}**."
        )
    best = listed([result.world.action_names[a] for a in np.flatnonzero(found.best)])
    return (
        f"The backup of **{name}** takes its greatest action value: "
        f"**{fixed(np.nanmax(q), digits)}**, for **{show.plain(best)}**. "
        f"Click any {result.world.noun} to see its backup."
    )


def _working(result: Result, state: State, action: int) -> str:
    world, digits = result.world, _decimals(result)
    lines = ["| s′ | P × (r + γ V(s′)) |", "|:-|:-|"]
    rows = world.transitions(state, action)
    listed_rows = MOST_TERMS if len(rows) <= MOST_TERMS else FIRST_TERMS
    for probability, arrival, reward, to in rows[:listed_rows]:
        name = show.plain(world.name(world.ending(arrival) if to is None else to))
        value = 0.0 if to is None else result.by_state.values[world.index[to]]
        future = f"{world.gamma:.12g} × {_term(value, digits)}"
        lines.append(f"| {name} | {number(probability)} × ({number(reward)} + {future}) |")
    if rest := rows[listed_rows:]:
        share = number(sum(row.probability for row in rest))
        lines.append(f"| {len(rest):,} more | with a probability of {share} in all |")
    total = fixed(result.by_state.q[world.index[state], action], digits)
    return "\n".join(
        [*lines, f"| **Sum** | **Q({show.plain(world.action_names[action])}) = {total}** |"]
    )


def _term(value: float, digits: int) -> str:
    return f"({fixed(value, digits)})" if value < 0 else fixed(value, digits)


def _linear_equation(world: AnyWorld, chain: Chain, s: int) -> str:
    row = chain.matrix()[[s]]

    def name(index: int) -> str:
        return f"V({show.plain(world.name(world.nonterminal[index]).strip('()'))})"

    terms = [
        f"{number(world.gamma * probability)} {name(target)}"
        for target, probability in zip(row.indices, row.data, strict=True)
        if target != world.model.terminal
    ]
    return f"{name(s)} = {' + '.join([number(chain.reward[s]), *terms])}"
