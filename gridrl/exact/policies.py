"""The ways to write down a fixed policy, and their one meaning as probabilities."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from random import Random
from typing import Any

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.exact.optimum import solve
from gridrl.parameters import SEED, Parameter
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.numbering import ARROWS, FROZEN_LAKE_ACTIONS, action_order
from gridrl.worlds.world import World


def policy_names(actions: tuple[str, ...]) -> dict[str, str]:
    """Each named policy, with its label."""
    one_way = {action: f"Always {action}" for action in actions}
    return {"uniform": "Uniform", "optimal": "Optimal", "random": "Random arrows"} | one_way


def policy_table(
    world: World, policy: Any, seed: int = 0, actions: Sequence[str] | None = None
) -> Array:
    """Probabilities, (state, action), from a name, rows of arrows, or an array.

    `actions` is the order in which an array numbers the actions.
    """
    model, order = model_of(world), action_order(world, actions)
    if isinstance(policy, str):
        return _named_table(world, policy, seed)
    if isinstance(policy, list | tuple) and all(isinstance(row, str) for row in policy):
        glyphs = np.array([ARROWS[world.actions[action]] for action in order])
        policy = [[glyphs == arrow for arrow in row] for row in policy]
    table = model.from_grid(_probability_grid(world, _numbers(policy), actions))
    table = table[:, np.argsort(order)]
    for state in np.flatnonzero(~_sums_to_one(table))[:1]:
        raise GridRLError(
            f"The policy at {list(model.positions[state])} is not a choice among the actions. "
            f"Give it an arrow, a number from 0 to {len(order) - 1}, or probabilities that "
            "sum to 1."
        )
    return table / table.sum(axis=1, keepdims=True)


def _named_table(world: World, name: str, seed: int) -> Array:
    model, actions = model_of(world), world.actions
    certain = np.eye(len(actions))
    if name not in policy_names(actions):
        names = ", ".join(policy_names(actions))
        raise GridRLError(f"This world has no policy {quote(name)}. Use one of: {names}.")
    if name == "optimal":
        return model.from_grid(solve(world).policy)
    if name == "random":
        return certain[Random(SEED.check(seed)).choices(range(len(actions)), k=model.n_states)]
    row = certain.mean(axis=0) if name == "uniform" else certain[actions.index(name)]
    return np.tile(row, (model.n_states, 1))


def _probability_grid(world: World, array: Array, actions: Sequence[str] | None) -> Array:
    """(row, column, action), from probabilities or one action number a cell, flat or not."""
    n_cells, n_actions = prod(world.shape), len(world.actions)
    shape = (*world.shape, n_actions)
    if array.shape == shape:
        return array
    is_numbered = array.shape in (world.shape, (n_cells,))
    if not is_numbered and array.shape != (n_cells, n_actions):
        raise GridRLError(
            f"A policy here is a name, rows of arrows, or probabilities of shape {shape}: rows, "
            f"columns and actions. With actions=, it may be {n_cells} action numbers, one a cell."
        )
    # Such tables come from other code, and a guess at its numbering gives a wrong value unseen.
    if actions is None:
        raise GridRLError(
            "Say how this table numbers the actions, as in gridrl.evaluate(world, table, "
            f"actions=order). gridrl's order is {world.actions}, and FrozenLake's is "
            f"{FROZEN_LAKE_ACTIONS}. The result's .policy can be used wherever a policy is taken."
        )
    if is_numbered:
        array = array[..., None] == np.arange(n_actions)
    return array.reshape(shape).astype(float)


def behaviour_table(world: World, behaviour: Any) -> Array:
    """The same probabilities in every state, from "uniform", a list, or a dict by action."""
    actions = world.actions
    if isinstance(behaviour, str):
        if behaviour.strip().lower() == "uniform":
            return policy_table(world, "uniform")
        words = re.findall(r"[^\s,;:=]+", behaviour.lower())
        names, behaviour = (
            [w for w in words if w in actions],
            [w for w in words if w not in actions],
        )
        if names:  # as in "0.4 up, 0.4 right, ..."
            behaviour = (
                dict(zip(names, behaviour, strict=True)) if len(names) == len(behaviour) else []
            )
    if isinstance(behaviour, Mapping) and set(behaviour) == set(actions):
        behaviour = [behaviour[action] for action in actions]
    row = _numbers(behaviour)
    if row.shape != (len(actions),) or not _sums_to_one(row) or row.min() <= 0:
        raise GridRLError(
            f'The behaviour must be "uniform", or {len(actions)} probabilities that sum to 1, for '
            f"{', '.join(actions)}. Each must be above 0, so that every action gets tried. "
            f"For example: {', '.join([f'{1 / len(actions):.7g}'] * len(actions))}."
        )
    return np.tile(row / row.sum(), (model_of(world).n_states, 1))


def _numbers(value: Any) -> Array:
    try:
        return np.array(value, float)
    except (TypeError, ValueError, OverflowError):
        return np.zeros(0)


def _sums_to_one(table: Array) -> Array:
    return (table >= 0).all(axis=-1) & (abs(table.clip(0).sum(axis=-1) - 1) < 1e-6)


@dataclass(frozen=True)
class Policy(Parameter):
    """A learner's setting that reaches the algorithm as probabilities, `policy[s][a]`."""

    def table(self, world: World, value: Any) -> Array:
        return policy_table(world, value)

    def describe(self, value: Any) -> str:
        return super().describe(value if isinstance(value, str) else "given")


@dataclass(frozen=True)
class Behaviour(Policy):
    """The policy that gathers experience."""

    unset: str = ""  # what None means

    def table(self, world: World, value: Any) -> Array:
        return behaviour_table(world, value)

    def describe(self, value: Any) -> str:
        return self.unset if value is None else f"behaviour {value}"
