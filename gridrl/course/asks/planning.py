"""Asking about a world's own dynamics, and about how planning in it goes."""

from functools import partial

import numpy as np

from gridrl.course import evidence
from gridrl.course.asks import ANY, ask
from gridrl.course.drawing import Drawing
from gridrl.course.forms.numbers import OneNumber
from gridrl.course.forms.states import States
from gridrl.course.quantity import Quantity
from gridrl.course.source import Source, finished
from gridrl.errors import GridRLError
from gridrl.experiments.requests import PlanRequest
from gridrl.settings.requests import flips_of, played_episode
from gridrl.wording import counted, listed, number
from gridrl.worlds.base import State
from gridrl.worlds.walking import running_returns


def _landings(of: Source) -> list[tuple[State, float]]:
    """Where the agent ends up, with each probability. After a jump, that is where it lands."""
    rows = of.world.transitions(of.state, of.a)
    return [(arrival if to is None else to, p) for p, arrival, _, to in rows]


def _chances(of: Source) -> str:
    return listed([f"{number(p)} to {of.world.names.of(to)}" for to, p in _landings(of)[:12]])


@ask("A transition's probability", OneNumber, ANY, "cell", "action", "next_cell")
def probability(of: Source) -> Quantity:
    subject = (
        f"The probability that {of.move} leaves the agent in {of.world.names.of(of.next_state)}"
    )
    chance = sum(p for to, p in _landings(of) if to == of.next_state)
    return Quantity(
        subject,
        lambda: chance,
        at=(of.next_state, ""),
        working=partial(_chances, of),
        evidence=partial(evidence.outcomes, _landings(of)),
    )


@ask("The cells where an action can lead", States, ANY, "cell", "action")
def landings(of: Source) -> Quantity:
    subject = f"The {of.world.names.noun}s where {of.move} can leave the agent"
    return Quantity(
        subject,
        lambda: {to for to, _ in _landings(of) if to is not None},
        working=partial(_chances, of),
        evidence=partial(evidence.outcomes, _landings(of)),
    )


@ask("The episode's return", OneNumber, ["environment"])
def episode_return(of: Source) -> Quantity:
    moves = played_episode(of.settings)
    returns = [0.0, *running_returns([move.reward for move in moves], of.world.gamma)]
    subject = f"The return of this episode of {counted(len(moves), 'step')}"
    terms = [f"{of.world.gamma:g}^{t} × ({number(move.reward)})" for t, move in enumerate(moves)]
    working = f"{' + '.join(terms)} = {number(returns[-1])}"
    return Quantity(subject, lambda: returns[-1], path=moves, working=lambda: working)


def _iterations(request: PlanRequest) -> float:
    plan = request.plan()
    return plan.iterations if plan.converged else np.inf


@ask("The sweeps or rounds to converge", OneNumber, ["planning"])
def iterations(of: Source) -> Quantity:
    unit = "rounds" if of.plan.method == "policy_iteration" else "sweeps"
    return Quantity(
        f"The number of {unit} to converge",
        lambda: of.planned(_iterations),
        evidence=partial(evidence.values_and_policy, of),
    )


def _sweeps(request: PlanRequest) -> float:
    plan = request.plan()
    made = sum(plan.sweeps) if plan.round_policies else plan.iterations
    return made if plan.converged else np.inf


@ask("The sweeps of all rounds", OneNumber, ["planning"])
def sweeps(of: Source) -> Quantity:
    if "max_sweeps" not in of.plan.settings:
        raise GridRLError("A linear solve makes no sweeps. Switch on Evaluate by sweeps.")
    return Quantity(
        "The number of sweeps in all to converge",
        lambda: of.planned(_sweeps),
        evidence=partial(evidence.values_and_policy, of),
    )


def _first_change(request: PlanRequest, s: int) -> float:
    history = request.plan().state_history
    for sweep, V in enumerate(history):
        if V[s] != history[0][s]:
            return sweep
    return np.inf


@ask("The first sweep to change a cell", OneNumber, ["planning"], "cell")
def first_sweep(of: Source) -> Quantity:
    def right() -> float:
        return of.planned(_first_change, of.s)

    def values_then(drawing: Drawing) -> Drawing:
        return evidence.values_after(of, right(), drawing)

    subject = f"The first sweep that changes the value of {of.place}"
    return Quantity(subject, right, at=(of.state, ""), evidence=values_then)


@ask("The number of policy flips", OneNumber, ["planning"])
def flips(of: Source) -> Quantity:
    request = flips_of(of.world, of.settings.planning)
    rule = request.rule.replace("_", " ")
    span = f"{rule} goes from {number(request.low)} to {number(request.high)}"
    subject = f"The number of times that the optimal policy flips as {span}"
    return Quantity(subject, lambda: len(finished(of.searched(request)).points))
