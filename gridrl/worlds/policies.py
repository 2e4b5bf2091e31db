"""The ways to write down a fixed policy, and their one meaning as a table of probabilities."""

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
from gridrl.worlds.names import Name, loosely, text_of
from gridrl.worlds.numbering import FROZEN_LAKE_ACTIONS, PlaceReader, action_order, allowed_in

_PROBABILITY = Number("An action's probability")
NAMED = {"uniform": "Uniform", "optimal": "Optimal", "random": "Random arrows"}  # in every world


def policy_names(world: AnyWorld) -> dict[str, str]:
    """The name of each policy that this world offers, with its label."""
    labels = dict(NAMED)
    for name in world.rules.policies:
        labels[name] = name.capitalize()
    # An action names a policy too, if every state that has a choice allows the action.
    model = world.model
    if model.has_choice.any():
        allowed_by_action = model.allowed[model.has_choice].T
        for action, is_allowed in zip(world.names.actions, allowed_by_action, strict=True):
            if is_allowed.all() and action not in NAMED:
                labels[action] = f"Always {action}"
    return labels


def fitting_policy(name: str, world: AnyWorld) -> str:
    """The name, or "uniform" if the world lacks that policy, as a corridor lacks always down."""
    return name if name in policy_names(world) else "uniform"


def policy_table(
    world: AnyWorld, policy: Any, seed: int = 0, actions: Sequence[str] | None = None
) -> Array:
    """Probabilities, (state, action), from a name, a dict by state, rows of arrows, or an array.

    `actions` is the order in which an array numbers the actions.
    """
    order = action_order(world, actions)
    if isinstance(policy, str | int):
        return _table_of_name(world, str(policy), seed)
    is_series = hasattr(policy, "to_dict") and np.ndim(policy) == 1
    if is_series:
        policy = policy.to_dict()

    if isinstance(policy, Mapping):
        table = _table_of_dict(world, policy)
    elif actions is None and _is_list_of_actions(world, policy):
        table = _table_of_dict(world, dict(zip(world.places, policy, strict=True)))
    else:
        if isinstance(policy, list | tuple) and all(isinstance(row, str) for row in policy):
            array = _array_of_arrows(world, policy, order)
        else:
            array = _numbers(policy)
        by_place = _probabilities(world, array, has_order=actions is not None)
        table = world.places.by_state(by_place)[:, np.argsort(order)]

    table = table * world.model.allowed
    _check_distributions(world, table)
    return evenly(table)


def _check_distributions(world: AnyWorld, table: Array) -> None:
    faulty_states = world.places.where(~_sums_to_one(table))
    if faulty_states:
        state = faulty_states[0]
        # A cell is shown as an index, [row, column], and not by the name that a page gives it.
        shown = list(state) if isinstance(state, tuple) else state
        raise GridRLError(
            f"The policy at {shown} is not a choice among the actions there. Give it an arrow, a "
            f"number from 0 to {len(world.actions) - 1}, or probabilities that sum to 1."
        )


def _table_of_name(world: AnyWorld, name: str, seed: int) -> Array:
    if name not in policy_names(world):
        names = ", ".join(policy_names(world))
        raise GridRLError(f"This world has no policy {quote(name)}. Use one of: {names}.")
    model = world.model
    actions = world.names.actions
    always = np.eye(len(actions))  # row a has the probabilities of always taking action a
    if name in world.rules.policies:
        action_in = world.rules.policies[name]
        chosen = [actions.index(action_in(state)) for state in world.nonterminal]
        return always[chosen]
    if name == "optimal":
        return optimum(model).policy
    if name == "random":
        random = Random(SEED.check(seed)).random
        chosen = [allowed[floor(random() * len(allowed))] for allowed in model.actions]
        return always[chosen]
    if name == "uniform":
        return model.uniform
    a = actions.index(name)
    is_allowed = model.allowed[:, a, None]
    return np.where(is_allowed, always[a], model.uniform)


def _is_list_of_actions(world: AnyWorld, policy: object) -> bool:
    """Whether the policy is a flat list with an action's name for each state."""
    if not isinstance(policy, list | tuple | np.ndarray):
        return False
    is_flat = np.shape(policy[:1]) == (1,)  # only the first entry, since the rest may be ragged
    if not is_flat or world.shape != (len(policy),):
        return False
    return all(loosely(policy[slot]) in world.names.aliases for slot in world.places.slots.tolist())


def _table_of_dict(world: AnyWorld, policy: Mapping[Name, object]) -> Array:
    """Each state has an action, or {action: probability}. A state with no choice needs neither."""
    model = world.model
    place_of = PlaceReader(world)
    table = np.where(model.has_choice[:, None], 0.0, model.uniform)
    for label, entry in policy.items():
        s = world.places.state_index.get(place_of(label))
        if s is None:  # a place where the agent never acts, such as a wall
            continue
        probabilities = entry.items() if isinstance(entry, Mapping) else [(entry, 1)]
        allowed = allowed_in(world, world.nonterminal[s])
        table[s] = 0
        for written, probability in probabilities:
            action = world.names.aliases.get(loosely(written))
            if action in allowed:
                table[s, world.names.actions.index(action)] = _PROBABILITY.check(probability)
            elif probability:
                raise GridRLError(
                    f"{world.names.of(world.nonterminal[s])} does not allow {quote(written)}. "
                    f"Use {', '.join(allowed[:12])}."
                )
    missing = world.places.where(table.sum(axis=1) == 0)
    if missing:
        raise GridRLError(f"The policy gives no action for {world.names.list_of(missing)}.")
    return table


def _array_of_arrows(world: AnyWorld, rows: Sequence[str], order: list[int]) -> Array:
    """Probabilities by place, with the actions in the caller's order."""
    names = np.array(world.names.actions)[order]
    is_chosen = []
    for row in rows:
        is_chosen.append([names == world.names.aliases.get(arrow) for arrow in row])
    array = _numbers(is_chosen)
    # With pick-ups, the rows hold one copy of the map under another.
    width = world.shape[-1]
    height = len(world.places) // width
    if array.shape == (height, width, len(names)):
        return array.reshape(*world.shape, len(names))
    return array


def _probabilities(world: AnyWorld, array: Array, has_order: bool) -> Array:
    """Shaped like a result's policy, from probabilities or action numbers, flat or not."""
    n_places = len(world.places)
    n_actions = len(world.actions)
    shape = (*world.shape, n_actions)
    if array.shape == shape:
        return array
    holds_action_numbers = array.shape in (world.shape, (n_places,))
    if not holds_action_numbers and array.shape != (n_places, n_actions):
        raise GridRLError(
            f"A policy here is a name, a dict by state, rows of arrows, or probabilities of shape "
            f"{shape}. With actions=, it may be {n_places} action numbers, "
            f"one a {world.names.noun}."
        )
    # Such tables come from other code. A wrong guess at that code's numbering would go unnoticed.
    if not has_order:
        raise GridRLError(
            "Say how this table numbers the actions, as in gridrl.evaluate(world, table, "
            f"actions=order). gridrl's order is {world.names.actions}, and FrozenLake's is "
            f"{FROZEN_LAKE_ACTIONS}. The result's .policy can be used wherever a policy is taken."
        )
    if holds_action_numbers:
        array = array[..., None] == np.arange(n_actions)
    return array.reshape(shape).astype(float)


def behaviour_table(world: AnyWorld, behaviour: object) -> Array:
    """The same probabilities in every state, from "uniform", text, a list, or a dict by action."""
    actions = world.names.actions
    if isinstance(behaviour, str):
        if behaviour.strip().lower() == "uniform":
            return policy_table(world, "uniform")
        behaviour = _behaviour_in(behaviour, actions)
    if isinstance(behaviour, Mapping):
        by_name = {text_of(action): probability for action, probability in behaviour.items()}
        if set(by_name) == set(actions):
            behaviour = [by_name[action] for action in actions]
    row = _numbers(behaviour)
    if row.shape != (len(actions),) or not _sums_to_one(row) or row.min() <= 0:
        equal_share = f"{1 / len(actions):.7g}"
        example = ", ".join([equal_share] * len(actions))
        raise GridRLError(
            f'The behaviour must be "uniform", or {len(actions)} probabilities that sum to 1, for '
            f"{', '.join(actions)}. Each must be above 0, so that every action gets tried. "
            f"For example: {example}."
        )
    return evenly(row * world.model.allowed)


def _behaviour_in(text: str, actions: Sequence[str]) -> list[str] | dict[str, str]:
    """A list from "0.4, 0.6", and a dict by action from "0.4 left, 0.6 right"."""
    words = re.findall(r"[^\s,;:=]+", text.lower())
    action_of_word = {loosely(action): action for action in actions if not action.isdecimal()}
    names = [action_of_word[word] for word in words if word in action_of_word]
    numbers = [word for word in words if word not in action_of_word]
    if not names:
        return numbers
    if len(names) != len(numbers):
        return []
    return dict(zip(names, numbers, strict=True))


def _numbers(value: object) -> Array:
    """The value as an array of floats, or else an empty array, which no check of shape accepts."""
    try:
        return np.array(value, float)
    except (TypeError, ValueError, OverflowError):
        return np.zeros(0)


def _sums_to_one(table: Array) -> Array:
    """For each row, whether it has no negative entry and sums to 1."""
    has_no_negative = (table >= 0).all(axis=-1)
    totals = table.clip(0).sum(axis=-1)  # clipped, because adding −∞ to ∞ gives a warning
    return has_no_negative & (abs(totals - 1) < 1e-6)
