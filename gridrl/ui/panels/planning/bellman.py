"""Bellman backup: one cell's actions as bars, and one of them worked out."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import streamlit as st

from gridrl.charts import grids
from gridrl.charts.grids import value_scene
from gridrl.exact.chains import Chain
from gridrl.exact.operators import backup, greedy_on
from gridrl.exact.optimum import PolicyImprovement
from gridrl.experiments.results import Result
from gridrl.mdp.model import Array
from gridrl.settings.views import PlanningView
from gridrl.ui import show
from gridrl.ui.controls import among, control
from gridrl.ui.panels import notes, picking
from gridrl.ui.panels.planning.plans import PlanRequest
from gridrl.ui.server.cache import cached
from gridrl.wording import fixed, listed, number
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.naming import Board

SMALL_SYSTEM = 25  # states


class Backup(NamedTuple):
    """The values that one backup reads, and the action values that they give."""

    result: Result
    title: str
    best: Array  # (action,) True for each greedy action, or for each that a fixed policy takes


@cached
def _backup(request: PlanRequest, cell: Position, sweep: int | None) -> Backup:
    model = request.board.world.model
    s = model.states[cell]
    if sweep is None:
        result, title = request.exact(), "Exact values"
        best = result.arrows[cell]
    elif request.method == "policy_iteration":
        result = plan = request.plan(max_rounds=min(sweep, 1000))
        title = f"Values of round {plan.iterations}"
        best = PolicyImprovement(model).evaluate(model.from_grid(plan.policy)).greedy[s]
    else:
        result = plan = request.plan(max_sweeps=sweep, tolerance=0)
        V, title = plan.state_history[-2], f"Values after sweep {sweep - 1:,}"
        if request.settings["in_place"]:
            V = np.where(np.arange(model.n_states) < s, plan.state_history[-1], V)
            title = f"Part way through sweep {sweep:,}"
        arrows = plan.arrows if plan.fixed_policy else model.to_grid(greedy_on(model, V))
        q = model.to_grid(backup(model, V, model.world.gamma).T)
        result, best = Result(model.world, model.to_grid(V), q, plan.policy, arrows), arrows[cell]
    plain = Result(result.world, result.values, result.q, result.policy, result.arrows)
    return Backup(plain, title, best)


def _decimals(result: Result) -> int:
    """As many as fit the cells. The bars, the working and the grid all use them."""
    values = result.values[np.isfinite(result.values)]
    if (values == values.round()).all() and not result.world.noise and result.world.gamma == 1:
        return 0
    width = 6 if max(result.world.shape) <= 5 else 5
    return max(1, width - len(f"{abs(values).max(initial=0):.0f}") - 1)


@cached
def _figures(
    request: PlanRequest, cell: Position, sweep: int | None, action: int
) -> tuple[show.Packed, show.Packed]:
    result, title, best = _backup(request, cell, sweep)
    scene = value_scene(request.board, result, title, None)
    scene.params["decimals"] = _decimals(result)
    grids.add_branches(scene, cell, action)
    named = best & (request.method != "evaluation")
    bars = grids.action_bars(result, cell, named, action, _decimals(result))
    return show.pack(scene.figure()), show.pack(bars)


def panel(request: PlanRequest, view: PlanningView) -> None:
    board, top = request.board, st.container()
    world, cell = board.world, picking.chosen_cell(view, board)
    left, right = st.columns([3, 2] if show.cells_are_wide(board) else [1, 1], gap="medium")
    with right:
        bars_place = st.container()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            choose_action = st.container(width="content")
            label = "Round" if request.method == "policy_iteration" else "Sweep"
            sweep = control(
                view,
                PlanningView.sweep,
                parameter=replace(PlanningView.sweep.parameter, label=label),
                width=115,
                help=None,
            )
        found = _backup(request, cell, sweep)
        with choose_action:
            usual = world.actions[int(found.best.argmax())]
            action = among(
                view,
                PlanningView.expanded,
                picking.action_labels(world),
                "buttons",
                usual=usual,
                wrap=True,
            )
        st.markdown(_working(board, found.result, cell, world.actions.index(action)))
    with top:
        show.headline(_sentence(request, found, cell), request.exports)
    grid, bars = _figures(request, cell, sweep, world.actions.index(action))
    show.chart(bars, bars_place)
    with left:
        picking.cell_grid(view, grid)
    notes.one_map_footnote(board, request.caption())
    for _ in (
        show.folded("As a linear system", "planning.system")
        if request.method == "evaluation"
        else ()
    ):
        model = world.model
        chain = Chain(model, model.from_grid(found.result.policy))
        states = range(model.n_states) if model.n_states <= SMALL_SYSTEM else [model.states[cell]]
        st.markdown("  \n".join(_linear_equation(board, chain, s) for s in states))


def _sentence(request: PlanRequest, found: Backup, cell: Position) -> str:
    result, name = found.result, request.board.name(cell)
    q, policy, digits = result.q[cell], result.policy[cell], _decimals(result)
    if request.method == "evaluation":
        terms = " + ".join(
            f"{number(p, 3)} × {_term(v, digits)}" for p, v in zip(policy, q, strict=True) if p
        )
        with np.errstate(invalid="ignore"):
            total = policy[policy > 0] @ q[policy > 0]
        return (
            f"The backup of **{name}** averages its action values under the policy: {terms} = "
            f"**{fixed(total, max(digits, 2))}**."
        )
    best = listed(
        [action for action, top in zip(result.world.actions, found.best, strict=True) if top]
    )
    return (
        f"The backup of **{name}** takes its greatest action value: **{fixed(q.max(), digits)}**, "
        f"for **{best}**. Click any cell to see its backup."
    )


def _working(board: Board, result: Result, cell: Position, action: int) -> str:
    model, digits = board.world.model, _decimals(result)
    V, gamma = np.append(model.from_grid(result.values), 0), board.world.gamma
    names = [*map(board.name, model.positions), "terminal"]
    lines = ["| s′ | P × (r + γ V(s′)) |", "|:-|:-|"]
    for row in model.transitions(model.states[cell], action):
        future = f"{gamma:.12g} × {_term(V[row.next_state], digits)}"
        lines.append(
            f"| {names[row.next_state]} | {number(row.probability)} × ({number(row.reward)} + "
            f"{future}) |"
        )
    total = fixed(result.q[cell][action], digits)
    return "\n".join([*lines, f"| **Sum** | **Q({board.world.actions[action]}) = {total}** |"])


def _term(value: float, digits: int) -> str:
    return f"({fixed(value, digits)})" if value < 0 else fixed(value, digits)


def _linear_equation(board: Board, chain: Chain, state: int) -> str:
    model, row = board.world.model, chain.matrix()[[state]]

    def name(s: int) -> str:
        return f"V({board.name(model.positions[s]).strip('()')})"

    terms = [
        f"{number(board.world.gamma * probability)} {name(target)}"
        for target, probability in zip(row.indices, row.data, strict=True)
        if target != model.terminal
    ]
    return f"{name(state)} = {' + '.join([number(chain.reward[state]), *terms])}"
