"""The ways to write down a fixed policy, and their one meaning as probabilities."""

import re
from collections.abc import Mapping, Sequence
from math import floor
from random import Random
from typing import Any

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.exact.optimum import optimum
from gridrl.mdp.model import Array, evenly
from gridrl.parameters import SEED
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.numbering import FROZEN_LAKE_ACTIONS, action_order


def policy_names(actions: tuple[str, ...]) -> dict[str, str]:
    """Each named policy, with its label."""
    one_way = {action: f"Always {action}" for action in actions}
    return {"uniform": "Uniform", "optimal": "Optimal", "random": "Random arrows"} | one_way


def policy_table(
    world: AnyWorld, policy: Any, seed: int = 0, actions: Sequence[str] | None = None
) -> Array:
    """Probabilities, (state, action), from a name, rows of arrows, or an array.

    `actions` is the order in which an array numbers the actions.
    """
    model, order = world.model, action_order(world, actions)
    if isinstance(policy, str):
        table = _named_table(world, policy, seed)
    else:
        if isinstance(policy, list | tuple) and all(isinstance(row, str) for row in policy):
            names = np.array(world.action_names)[order]
            policy = [[names == world.aliases.get(arrow) for arrow in row] for row in policy]
        given = _probabilities(world, _numbers(policy), actions)
        table = world.by_state(given)[:, np.argsort(order)]
    for state in world.where(~_sums_to_one(table * model.allowed))[:1]:
        at = list(state) if isinstance(state, tuple) else state  # an index, not a page's name
        raise GridRLError(
            f"The policy at {at} is not a choice among the actions there. Give it an arrow, a "
            f"number from 0 to {len(order) - 1}, or probabilities that sum to 1."
        )
    return table if isinstance(policy, str) else evenly(table * model.allowed)


def fitting_policy(name: str, world: AnyWorld) -> str:
    """Always down has no meaning in a corridor, so uniform stands in for it there."""
    return name if name in policy_names(world.action_names) else "uniform"


def _named_table(world: AnyWorld, name: str, seed: int) -> Array:
    model, actions = world.model, world.action_names
    certain = np.eye(len(actions))
    if name not in policy_names(actions):
        names = ", ".join(policy_names(actions))
        raise GridRLError(f"This world has no policy {quote(name)}. Use one of: {names}.")
    if name == "optimal":
        return optimum(model).policy
    if name == "random":
        random = Random(SEED.check(seed)).random
        return certain[[allowed[floor(random() * len(allowed))] for allowed in model.actions]]
    return model.uniform if name == "uniform" else certain[[actions.index(name)] * model.n_states]


def _probabilities(world: AnyWorld, array: Array, actions: Sequence[str] | None) -> Array:
    """Shaped like a result's policy, from probabilities or action numbers, flat or not."""
    n_places, n_actions = len(world.places), len(world.actions)
    shape = (*world.shape, n_actions)
    if array.shape == shape:
        return array
    is_numbered = array.shape in (world.shape, (n_places,))
    if not is_numbered and array.shape != (n_places, n_actions):
        raise GridRLError(
            f"A policy here is a name, rows of arrows, or probabilities of shape {shape}. With "
            f"actions=, it may be {n_places} action numbers, one a {world.noun}."
        )
    # Such tables come from other code, and a guess at its numbering gives a wrong value unseen.
    if actions is None:
        raise GridRLError(
            "Say how this table numbers the actions, as in gridrl.evaluate(world, table, "
            f"actions=order). gridrl's order is {world.action_names}, and FrozenLake's is "
            f"{FROZEN_LAKE_ACTIONS}. The result's .policy can be used wherever a policy is taken."
        )
    if is_numbered:
        array = array[..., None] == np.arange(n_actions)
    return array.reshape(shape).astype(float)


def behaviour_table(world: AnyWorld, behaviour: Any) -> Array:
    """The same probabilities in every state, from "uniform", a list, or a dict by action."""
    actions = world.action_names
    if isinstance(behaviour, str):
        if behaviour.strip().lower() == "uniform":
            return policy_table(world, "uniform")
        words = re.findall(r"[^\s,;:=]+", behaviour.lower())
        names = [word for word in words if word in actions]
        behaviour = [word for word in words if word not in actions]
        if names:  # as in "0.4 up, 0.4 right, ..."
            is_paired = len(names) == len(behaviour)
            behaviour = dict(zip(names, behaviour, strict=True)) if is_paired else []
    if isinstance(behaviour, Mapping) and set(behaviour) == set(actions):
        behaviour = [behaviour[action] for action in actions]
    row = _numbers(behaviour)
    if row.shape != (len(actions),) or not _sums_to_one(row) or row.min() <= 0:
        raise GridRLError(
            f'The behaviour must be "uniform", or {len(actions)} probabilities that sum to 1, for '
            f"{', '.join(actions)}. Each must be above 0, so that every action gets tried. "
            f"For example: {', '.join([f'{1 / len(actions):.7g}'] * len(actions))}."
        )
    return evenly(row * world.model.allowed)


def _numbers(value: Any) -> Array:
    try:
        return np.array(value, float)
    except (TypeError, ValueError, OverflowError):
        return np.zeros(0)


def _sums_to_one(table: Array) -> Array:
    return (table >= 0).all(axis=-1) & (abs(table.clip(0).sum(axis=-1) - 1) < 1e-6)
