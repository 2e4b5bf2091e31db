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
from gridrl.parameters import SEED, Number
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.names import loosely, text_of
from gridrl.worlds.numbering import FROZEN_LAKE_ACTIONS, PlaceReader, action_order

_CHANCE = Number("An action's probability")
NAMED = {"uniform": "Uniform", "optimal": "Optimal", "random": "Random arrows"}


def policy_names(world: AnyWorld) -> dict[str, str]:
    """Each named policy, with its label. Always one action needs it wherever there is a choice."""
    model, names = world.model, np.array(world.action_names)
    everywhere = model.allowed[model.has_choice].all(axis=0) & model.has_choice.any()
    own = {name: name.capitalize() for name in world.policies}
    return NAMED | own | {a: f"Always {a}" for a in names[everywhere].tolist() if a not in NAMED}


def policy_table(
    world: AnyWorld, policy: Any, seed: int = 0, actions: Sequence[str] | None = None
) -> Array:
    """Probabilities, (state, action), from a name, a dict by state, rows of arrows, or an array.

    `actions` is the order in which an array numbers the actions.
    """
    model, order = world.model, action_order(world, actions)
    if isinstance(policy, str | int):
        return _named_table(world, str(policy), seed)
    if hasattr(policy, "to_dict") and np.ndim(policy) == 1:  # a Series
        policy = policy.to_dict()
    if isinstance(policy, Mapping):
        table = _by_name(world, policy)
    elif actions is None and _lists_names(world, policy):
        table = _by_name(world, dict(zip(world.places, policy, strict=True)))
    else:
        if isinstance(policy, list | tuple) and all(isinstance(row, str) for row in policy):
            names = np.array(world.action_names)[order]
            policy = [[names == world.aliases.get(arrow) for arrow in row] for row in policy]
            if _numbers(policy).shape == (
                len(world.places) // world.shape[-1],
                world.shape[-1],
                len(names),
            ):
                policy = np.reshape(policy, (*world.shape, -1))  # one copy of a map under another
        given = _probabilities(world, _numbers(policy), actions)
        table = world.by_state(given)[:, np.argsort(order)]
    for state in world.where(~_sums_to_one(table * model.allowed))[:1]:
        at = list(state) if isinstance(state, tuple) else state  # an index, not a page's name
        raise GridRLError(
            f"The policy at {at} is not a choice among the actions there. Give it an arrow, a "
            f"number from 0 to {len(order) - 1}, or probabilities that sum to 1."
        )
    return evenly(table * model.allowed)


def _lists_names(world: AnyWorld, policy: Any) -> bool:
    """Whether it is a flat list with an action's name for each state."""
    if not isinstance(policy, list | tuple | np.ndarray) or np.shape(policy[:1]) != (1,):
        return False
    is_flat = world.shape == (len(policy),)
    return is_flat and all(loosely(policy[slot]) in world.aliases for slot in world.slots.tolist())


def _by_name(world: AnyWorld, policy: Mapping[Any, Any]) -> Array:
    """Each state has an action, or {action: probability}. One with no choice may be left out."""
    model, place_of = world.model, PlaceReader(world)
    table = model.uniform * ~model.has_choice[:, None]
    for label, choice in policy.items():
        if (s := world.index.get(place_of(label))) is None:
            continue
        table[s] = 0
        for given, chance in choice.items() if isinstance(choice, Mapping) else [(choice, 1)]:
            allowed = [world.action_names[a] for a in model.actions[s]]
            if (action := world.aliases.get(loosely(given))) in allowed:
                table[s, world.action_names.index(action)] = _CHANCE.check(chance)
            elif chance:
                raise GridRLError(
                    f"{world.name(world.nonterminal[s])} does not allow {quote(given)}. "
                    f"Use {', '.join(allowed[:12])}."
                )
    if missing := world.where(table.sum(axis=1) == 0):
        raise GridRLError(f"The policy gives no action for {world.list_of(missing)}.")
    return table


def fitting_policy(name: str, world: AnyWorld) -> str:
    """Always down has no meaning in a corridor, so uniform stands in for it there."""
    return name if name in policy_names(world) else "uniform"


def _named_table(world: AnyWorld, name: str, seed: int) -> Array:
    model, actions = world.model, world.action_names
    certain = np.eye(len(actions))
    if name not in policy_names(world):
        names = ", ".join(policy_names(world))
        raise GridRLError(f"This world has no policy {quote(name)}. Use one of: {names}.")
    if name in world.policies:
        return certain[[actions.index(world.policies[name](state)) for state in world.nonterminal]]
    if name == "optimal":
        return optimum(model).policy
    if name == "random":
        random = Random(SEED.check(seed)).random
        return certain[[allowed[floor(random() * len(allowed))] for allowed in model.actions]]
    if name == "uniform":
        return model.uniform
    a = actions.index(name)
    return np.where(model.allowed[:, [a]], certain[a], model.uniform)


def _probabilities(world: AnyWorld, array: Array, actions: Sequence[str] | None) -> Array:
    """Shaped like a result's policy, from probabilities or action numbers, flat or not."""
    n_places, n_actions = len(world.places), len(world.actions)
    shape = (*world.shape, n_actions)
    if array.shape == shape:
        return array
    is_numbered = array.shape in (world.shape, (n_places,))
    if not is_numbered and array.shape != (n_places, n_actions):
        raise GridRLError(
            f"A policy here is a name, a dict by state, rows of arrows, or probabilities of shape "
            f"{shape}. With actions=, it may be {n_places} action numbers, one a {world.noun}."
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
        known = {loosely(action): action for action in actions if not action.isdecimal()}
        names = [known[word] for word in words if word in known]
        behaviour = [word for word in words if word not in known]
        if names:  # as in "0.4 up, 0.4 right, ..."
            is_paired = len(names) == len(behaviour)
            behaviour = dict(zip(names, behaviour, strict=True)) if is_paired else []
    if isinstance(behaviour, Mapping) and set(map(text_of, behaviour)) == set(actions):
        by_text = {text_of(action): chance for action, chance in behaviour.items()}
        behaviour = [by_text[action] for action in actions]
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
