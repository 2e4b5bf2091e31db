"""Planning: one cell's Bellman backup, with the real numbers in it."""

from dataclasses import replace

import numpy as np
import streamlit as st

from gridrl.charts.grids import value_scene
from gridrl.exact.chains import Chain
from gridrl.exact.operators import backup
from gridrl.exact.optimum import PolicyImprovement
from gridrl.exact.results import Result
from gridrl.experiments.planning import Plan
from gridrl.ui import picking, show
from gridrl.ui.cache import cached
from gridrl.ui.controls import View, bound
from gridrl.ui.panels.plans import Request, in_turn
from gridrl.worlds.model import Array, Model, model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.world import Position

SMALL_SYSTEM = 25  # states


def panel(request: Request, view: View) -> None:
    left, right = st.columns([4, 5], gap="medium")
    with right:
        with st.container(horizontal=True):
            cell = picking.cell_box(view, request.board)
            label = "Round" if request.method == "policy_iteration" else "Sweep"
            sweep = bound(
                replace(view.declared["sweep"], label=label), view.values, view.page, width=170
            )
        figure, working, system = _working(request, cell, sweep)
        st.markdown(working)
    with left:
        picking.cell_grid(view, request.board, figure)
    if system and (whole := show.folded("The whole linear system", "planning.system")).open:
        whole.markdown(system)


def _inputs(request: Request, state: int, sweep: int | None) -> tuple[Result, str]:
    """The values that the backup reads, with the action values that they give."""
    if sweep is None:
        return request.exact(), "Exact values"
    if request.method == "policy_iteration":
        plan = request.plan(max_rounds=min(sweep, 1000))
        return plan, f"Values of round {plan.iterations}"
    before = request.plan(max_sweeps=sweep - 1, tolerance=0)
    if not request.settings.get("in_place"):
        return before, f"Values after sweep {sweep - 1:,}"
    model, after = model_of(before.world), request.plan(max_sweeps=sweep, tolerance=0)
    V = np.where(
        np.arange(model.n_states) < state, after.state_history[-1], before.state_history[-1]
    )
    q = backup(model, V, before.world.gamma).T
    return replace(
        before, values=model.to_grid(V), q=model.to_grid(q)
    ), f"Part way through sweep {sweep:,}"


def _best_actions(result: Result) -> Array:
    """The actions to box, (state, action)."""
    model = model_of(result.world)
    # The arrows of an unfinished round are the policy that was evaluated, not the greedy one.
    if isinstance(result, Plan) and result.round_policies and not result.converged:
        return PolicyImprovement(model).evaluate(model.from_grid(result.policy))[1]
    return model.from_grid(result.arrows)


@cached
@in_turn
def _working(request: Request, cell: Position, sweep: int | None) -> tuple[show.Packed, str, str]:
    board, model = request.board, model_of(request.board.world)
    state, fixed = model.states[cell], request.method == "evaluation"
    result, title = _inputs(request, state, sweep)
    V, q, policy = np.append(model.from_grid(result.values), 0), result.q[cell], result.policy[cell]
    best = _best_actions(result)[state]
    leaving = board.world.reward_on == "leave" and board.world.bump_reward is None
    rule = (
        r"R(s) + \gamma \sum P(s' \mid s,a)\, V(s')"
        if leaving
        else r"\sum P(s' \mid s,a)\,[\,r + \gamma V(s')\,]"
    )
    lines = [f"$Q(s,a) = {rule}$"]
    for a, action in enumerate(board.world.actions):
        total = tex(q[a])
        if not fixed and best[a]:
            total = rf"\boxed{{\mathbf{{{total}}}}}"
        if policy[a] or not fixed:
            lines.append(f"**{action}** &nbsp;${_terms(model, state, a, V, leaving)} = {total}$")
    name, system = _name(board, cell), ""
    if fixed:
        mixed = " + ".join(
            rf"{tex(p)} \times {_bracketed(v)}" for p, v in zip(policy, q, strict=True) if p
        )
        total = tex(result.values[cell] if sweep is None else policy @ q)
        lines.append(rf"${name} = {mixed} = \boxed{{\mathbf{{{total}}}}}$")
        chain = Chain(model, model.from_grid(result.policy))
        lines.append(f"As a linear equation: {_linear_equation(board, chain, state)}")
        if model.n_states <= SMALL_SYSTEM:
            system = "  \n".join(_linear_equation(board, chain, s) for s in range(model.n_states))
    else:
        lines.append(f"The maximum is boxed: $\\max_a Q = {tex(q.max())}$ at {board.name(cell)}.")
    scene = value_scene(board, result, title, None)
    scene.outline(cell)
    return show.pack(scene.figure()), "\n\n".join(lines), system


def _terms(model: Model, state: int, action: int, V: Array, leaving: bool) -> str:
    rows, discount = model.transitions(state, action), _discount(model)
    if leaving:
        future = " + ".join(
            rf"{tex(r.probability)} \times {_bracketed(V[r.next_state])}" for r in rows
        )
        return rf"{tex(rows[0].reward)} + {discount}[\,{future}\,]"
    return " + ".join(
        rf"{tex(r.probability)}{{({tex(r.reward)} + {discount}{_bracketed(V[r.next_state])})}}"
        for r in rows
    )


def _linear_equation(board: Board, chain: Chain, state: int) -> str:
    model, row = model_of(board.world), chain.matrix()[[state]]
    terms = [
        rf"{_discount(model)}{tex(chance)}\,{_name(board, model.positions[target])}"
        for target, chance in zip(row.indices, row.data, strict=True)
        if target != model.terminal
    ]
    right = " + ".join([tex(chain.reward[state]), *terms])
    return f"${_name(board, model.positions[state])} = {right}$"


def _discount(model: Model) -> str:
    return "" if model.world.gamma == 1 else rf"{model.world.gamma:.12g} \times "


def _name(board: Board, cell: Position) -> str:
    return rf"V(\text{{{board.name(cell).strip('()')}}})"


def _bracketed(value: float) -> str:
    return f"({tex(value)})" if value < 0 else tex(value)


def tex(value: float) -> str:
    if np.isinf(value):
        return r"\infty" if value > 0 else r"-\infty"
    if value and not 1e-4 <= abs(value) < 1e7:
        digits, power = f"{value:.2e}".split("e")
        return rf"{digits}\cdot 10^{{{int(power)}}}"
    return f"{value + 0.0:.4f}".rstrip("0").rstrip(".")
