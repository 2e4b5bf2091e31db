"""The ways to write down a fixed policy, and their one meaning as probabilities."""

import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.exact.optimum import solve
from gridrl.parameters import SEED, Parameter
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.world import DIRECTIONS, World

ARROWS = dict(zip(DIRECTIONS, "↑→↓←↗↘↙↖·", strict=True))


def policy_names(actions: tuple[str, ...]) -> dict[str, str]:
    """Each named policy, with its label."""
    one_way = {action: f"Always {action}" for action in actions}
    return {"uniform": "Uniform", "optimal": "Optimal", "random": "Random arrows"} | one_way


def action_order(world: World, actions: Iterable[str] | None) -> list[int]:
    """For each of the caller's action numbers, its index in `world.actions`."""
    if actions is None:
        return list(range(len(world.actions)))
    names = [str(name) for name in actions] if isinstance(actions, Iterable) else []
    if isinstance(actions, Set) or sorted(names) != sorted(world.actions):
        raise GridRLError(
            f"actions must list each of {', '.join(world.actions)} once, in the order that you "
            f"number them, not {quote(actions)}."
        )
    return [world.actions.index(name) for name in names]


def policy_table(world: World, policy: Any, seed: int = 0) -> Array:
    """Probabilities, (state, action), from a name, rows of arrows, or an array like a result's."""
    model, actions = model_of(world), world.actions
    certain = np.eye(len(actions))
    if isinstance(policy, str):
        if policy not in policy_names(actions):
            names = ", ".join(policy_names(actions))
            raise GridRLError(f"This world has no policy {quote(policy)}. Use one of: {names}.")
        if policy == "optimal":
            return model.from_grid(solve(world).policy)
        if policy == "random":
            return certain[Random(SEED.check(seed)).choices(range(len(actions)), k=model.n_states)]
        row = certain.mean(axis=0) if policy == "uniform" else certain[actions.index(policy)]
        return np.tile(row, (model.n_states, 1))
    if isinstance(policy, list | tuple) and all(isinstance(row, str) for row in policy):
        glyphs = np.array([ARROWS[action] for action in actions])
        policy = [[glyphs == arrow for arrow in row] for row in policy]
    grid = _numbers(policy)
    if grid.shape != (*world.shape, len(actions)):
        raise GridRLError(
            f"A policy here is a name, rows of arrows, or probabilities of shape "
            f"{(*world.shape, len(actions))}: rows, columns and actions."
        )
    table = model.from_grid(grid)
    for state in np.flatnonzero(~_sums_to_one(table))[:1]:
        raise GridRLError(
            f"The policy at {list(model.positions[state])} is not a choice among the actions. "
            "Give it an arrow, or probabilities that sum to 1."
        )
    return table / table.sum(axis=1, keepdims=True)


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
