"""The usual slips. Each is made on purpose, and is named only if it gives the very answer."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from gridrl.checking.answers import Answer
from gridrl.checking.forms import acting_cells
from gridrl.errors import GridRLError
from gridrl.exact.evaluation import evaluate
from gridrl.exact.optimum import solve
from gridrl.exact.results import Result, evenly
from gridrl.experiments.marking import right_table, terminal_rewards, wrong_entries
from gridrl.experiments.planning import Plan, evaluate_by_sweeps, policy_iteration, value_iteration
from gridrl.experiments.rivals import first_difference, rerun, rival_runs, rival_title
from gridrl.experiments.training import Run
from gridrl.wording import counted, number
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.numbering import action_order
from gridrl.worlds.world import Cell, World

Method = Callable[[World], Result]

MAX_RERUN_STEPS = 250_000  # a rerun holds all of a run's experience in memory
ACTION_ORDERS = {
    ("left", "down", "right", "up"): ", as in Gymnasium's FrozenLake",
    ("up", "right", "down", "left"): ", as in Gymnasium's CliffWalking",
    ("right", "up", "left", "down"): "",
    ("up", "down", "left", "right"): "",
}


class Slip(NamedTuple):
    name: str
    sentence: str


def find_slip(given: Answer, order: list[int], result: Result, board: Board) -> Slip | None:
    """The first slip that reproduces a wrong answer, whose actions come in that order."""
    answer = given.in_order(order)
    for slip, reread in _misreadings(given, order, result.world):
        if not wrong_entries(reread, result, result.world).any():
            return slip
    if isinstance(result, Run) and result.steps.sum() > MAX_RERUN_STEPS:
        return None
    for slip, make in _miscalculations(result):
        with suppress(GridRLError):  # a slip that cannot be made gives no answer
            if _reproduces(make(), answer, result.world):
                return slip
    if isinstance(result, Run):
        for rival in rival_runs(result):
            if _reproduces(rival, answer, result.world):
                sentence = (
                    f"This is what {rival_title(rival)} learns from the same experience, not "
                    f"{rival_title(result)}. {first_difference(result, rival, board)}"
                )
                return Slip("other_algorithm", sentence.strip())
    return None


def _reproduces(slipped: Result, answer: Answer, asked: World) -> bool:
    if wrong_entries(answer, slipped, asked).any():
        return False
    if answer.of != "policy":
        return True
    # Where most actions tie, nearly any policy fits. It must then break its ties in one way.
    acting = acting_cells(slipped.world)
    chosen, best = answer.table[acting], right_table(slipped, "policy")[acting]
    preferred = chosen.T @ (best & ~chosen)  # (action, the tied action that it was preferred to)
    return bool(
        best.mean() <= 0.5
        or not (preferred & preferred.T).any()
        or np.array_equal(chosen, slipped.policy[acting] > 0)
    )


def _misreadings(given: Answer, order: list[int], world: World) -> Iterator[tuple[Slip, Answer]]:
    """Slips that leave the numbers right, but in the wrong places."""
    slip = Slip("upside_down", "Your rows are upside down. Give the top row of the map first.")
    flipped = given.in_order(order).upside_down()
    yield slip, flipped
    if given.of != "values":  # a map that is solved upside down swaps up and down too
        swap = {"up": "down", "down": "up"}
        mirrored = ["-".join(swap.get(w, w) for w in name.split("-")) for name in world.actions]
        yield slip, flipped._replace(numbered=True).in_order(action_order(world, mirrored))
    expected = ", ".join(world.actions[index] for index in order)
    for names, source in ACTION_ORDERS.items():
        if given.numbered and set(names) == set(world.actions):
            sentence = (
                f"Your answer is right if its actions are numbered {', '.join(names)}{source}. "
                f"They were read as {expected}."
            )
            yield Slip("action_order", sentence), given.in_order(action_order(world, names))


def _miscalculations(result: Result) -> Iterator[tuple[Slip, Callable[[], Result]]]:
    if isinstance(result, Plan) and not result.round_policies:
        yield from _sweep_slips(result)
    methods = _methods(result)
    for slip, changes in _rule_slips(result.world):
        # A run's rewards and moves are those of its experience, whatever the rules.
        if slip.name == "no_discount" or not isinstance(result, Run):
            for method in methods:
                yield slip, partial(_under_rules, method, result.world, changes)


def _under_rules(method: Method, world: World, changes: dict[str, object]) -> Result:
    return method(world.replace(**changes))


def _rule_slips(world: World) -> Iterator[tuple[Slip, dict[str, object]]]:
    """Slips that get another world right, with the rules that differ there."""
    other = "leave" if world.reward_on == "enter" else "enter"
    timing = {"enter": "on entering it", "leave": "on leaving it"}
    sentence = (
        f"This is the answer if a cell's reward comes {timing[other]}. "
        f"In this world it comes {timing[world.reward_on]}."
    )
    yield Slip("reward_timing", sentence), {"reward_on": other}

    twice = {
        symbol: Cell(reward * (1 + world.gamma), "end")
        for symbol, reward in terminal_rewards(world).items()
    }
    sentence = (
        "This is the answer if a terminal reward is paid twice: on entering the cell, and again as "
        "that cell's value. Count it once."
    )
    yield (
        Slip("terminal_twice", sentence),
        {"reward_on": "enter", "cells": {**world.cells, **twice}},
    )

    if world.gamma < 1:
        sentence = f"This is the answer with no discount. Here γ is {number(world.gamma)}."
        yield Slip("no_discount", sentence), {"gamma": 1}
    if world.noise or world.gusts:
        sentence = (
            "This is the answer if no move ever goes astray. Average over every cell that an "
            "action can lead to."
        )
        yield Slip("no_noise", sentence), {"noise": 0, "gusts": False}


def _sweep_slips(plan: Plan) -> Iterator[tuple[Slip, Callable[[], Result]]]:
    due = plan.iterations
    for made, how in (due - 1, "too few"), (due + 1, "too many"):
        sentence = f"This is the answer after {counted(made, 'sweep')}, which is one {how}."
        yield Slip("sweep_count", sentence), partial(_swept, plan, made, plan.in_place, plan.world)
    sentence = (
        "This is the answer with two arrays. Sweeping in place uses each new value at once."
        if plan.in_place
        else "This is the answer if each new value is used at once, in place. With two arrays, a "
        "sweep reads only the values of the sweep before."
    )
    yield Slip("in_place", sentence), partial(_swept, plan, due, not plan.in_place, plan.world)


def _methods(result: Result) -> list[Method]:
    """The calculations that give this result, ready to be made in another world."""
    if isinstance(result, Run):
        return [partial(rerun, result)]
    evaluation = partial(evaluate, policy=_everywhere(result.policy))
    if isinstance(result, Plan):
        limit: list[Method] = [evaluation if result.fixed_policy else solve]
        if not result.round_policies:
            stopped: Method = partial(_swept, result, result.iterations, result.in_place)
        else:
            first = _everywhere(model_of(result.world).to_grid(result.round_policies[0]))
            stopped = partial(policy_iteration, policy=first, max_rounds=result.iterations)
        return [*limit, stopped] if result.converged else [stopped]
    # A result does not say whether `solve` or `evaluate` made it, and it may be that both do.
    methods: list[Method] = []
    with suppress(GridRLError):
        if np.array_equal(result.arrows, solve(result.world).arrows):
            methods.append(solve)
    if np.array_equal(result.arrows, result.policy > 0):
        methods.append(evaluation)
    return methods


def _swept(plan: Plan, sweeps: int, in_place: bool, world: World) -> Plan:
    if plan.fixed_policy:
        policy = _everywhere(plan.policy)
        return evaluate_by_sweeps(world, policy, in_place=in_place, tolerance=0, max_sweeps=sweeps)
    return value_iteration(world, in_place=in_place, tolerance=0, max_sweeps=sweeps)


def _everywhere(policy: Array) -> Array:
    """The policy, made uniform in the cells that are states only under the other reward timing."""
    return evenly(np.where(policy.any(axis=-1, keepdims=True), policy, 1.0))
