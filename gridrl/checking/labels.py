"""Placing entries that are labelled by their states, and perhaps by their actions."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from gridrl.checking.entries import BLANKS, Entries
from gridrl.errors import GridRLError, quote
from gridrl.reading import number_in
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.numbering import PlaceReader, action_of, whole_number, written_name

Labelled = tuple[Any, Any]  # a label, and its entry or its entries by action
ByAction = Mapping[Any, object]  # an entry for the whole state is under None
Action = str | int | None  # a name, a position, or None for the whole state


class Position(int):
    """An action that is given by its place in a list. Its name may be another number."""


def by_label(labelled: Iterable[Labelled], world: AnyWorld, of: str) -> Entries:
    """A state that the answer leaves out is blank."""
    found = _by_place_and_action(labelled, world, of)
    acting = set(world.places.where(world.model.acts))
    given = {action for place, action in found if place in acting}

    has_one_entry = of == "values" or (of == "policy" and given <= {None})
    numbered = not has_one_entry and any(isinstance(action, int) for action in given)
    actions: list[Action]
    if has_one_entry:
        actions = [None]
    elif numbered:
        actions = [*range(len(world.actions))]
    else:
        actions = [*world.names.actions]
    if not given <= set(actions):
        if has_one_entry:
            raise GridRLError("Give each state one entry.")
        raise GridRLError("Give each state an entry for each action, all by name or all by number.")

    table = np.full((len(world.places), len(actions)), "", object)
    slots = {place: slot for slot, place in enumerate(world.places)}
    columns = {action: column for column, action in enumerate(actions)}
    for (place, action), entry in found.items():
        # Where the agent never acts, an entry may be in any form. It is kept, as it may be marked.
        table[slots[place], columns.get(action, 0)] = entry
    return Entries(table.reshape(*world.shape, -1), numbered)


def _by_place_and_action(
    labelled: Iterable[Labelled], world: AnyWorld, of: str
) -> dict[tuple[State, Action], object]:
    place_of = PlaceReader(world)
    acting = set(world.places.where(world.model.acts))
    found: dict[tuple[State, Action], object] = {}
    for label, by_action in _by_state(_with_ties(labelled, world, of), place_of, of):
        if place_of.is_left_out(label):
            continue
        place = place_of(label)
        if place is None:
            _require_no_value(label, by_action, of)
            continue
        is_list = any(isinstance(name, Position) for name in by_action)
        if is_list and of == "q" and place in acting and len(by_action) != len(world.actions):
            raise GridRLError(
                f"The list for {quote(label)} needs a number for each of the {len(world.actions)} "
                "actions, with NaN for any that is not allowed. Or give a dict by action."
            )
        for name, entry in by_action.items():
            action = _action(name, world, must_exist=place in acting)
            if place in acting and (place, action) in found:
                raise GridRLError(f"The answer gives {quote(label)} twice. Keep one of them.")
            found[place, action] = entry
    return found


def _with_ties(labelled: Iterable[Labelled], world: AnyWorld, of: str) -> Iterable[Labelled]:
    """A policy's lists of numbers are tied actions, unless each has a number for every action."""
    if of != "policy":
        return labelled
    labelled = list(labelled)
    lists = [given for _, given in labelled if _is_list_of_numbers(given)]
    if all(len(given) == len(world.actions) and not isinstance(given, set) for given in lists):
        return labelled
    if all(np.isclose(sum(given), 1) for given in lists) and max(map(len, lists)) > 1:
        raise GridRLError(
            "These lists could hold probabilities or tied actions. Give each state a dict from "
            "action to probability."
        )
    return [(label, _as_marks(given)) for label, given in labelled]


def _as_marks(given: Any) -> object:
    """A 1 for each action of a tie, or for a single action."""
    if _is_list_of_numbers(given):
        return dict.fromkeys(given, 1)
    if isinstance(given, Real):
        return {given: 1}
    return given


def _is_list_of_numbers(given: Any) -> bool:
    if not isinstance(given, list | tuple | set) and np.ndim(given) != 1:
        return False
    if isinstance(given, pd.Series):  # its entries have labels
        return False
    return len(given) > 0 and all(isinstance(entry, Real) for entry in given)


def _action(name: object, world: AnyWorld, must_exist: bool) -> Action:
    if name is None or isinstance(name, Position):
        return name
    try:
        return action_of(world, name)
    except GridRLError:
        if must_exist:
            raise
        return None


def _require_no_value(label: object, by_action: ByAction, of: str) -> None:
    """The label is a word for the end of an episode, which has no place to be marked at."""
    for entry in by_action.values():
        is_nothing = str(entry).lower() in BLANKS or number_in(str(entry)) == 0
        if of != "policy" and not is_nothing:
            raise GridRLError(
                f"The answer gives {quote(entry)} for {quote(label)}, which is not a state here. "
                "A terminal state is worth 0."
            )


def _by_state(
    labelled: Iterable[Labelled], place_of: PlaceReader, of: str
) -> list[tuple[Any, ByAction]]:
    """Each state's label with its entries. A label may have held the action too."""
    states: list[tuple[Any, ByAction]] = []
    for label, given in labelled:
        by_action = _by_action(given, of)
        if None in by_action and _ends_in_action(label, place_of):
            state = label[0] if len(label) == 2 else label[:-1]
            states.append((state, {label[-1]: by_action[None]}))
        else:
            states.append((label, by_action))
    # Two whole numbers with one entry of Q are (state, action), and not (row, column).
    if of == "q" and all(_is_pair(label) and None in entries for label, entries in states):
        return [(s, {a: entries[None]}) for (s, a), entries in states]
    return states


def _by_action(given: Any, of: str) -> ByAction:
    if isinstance(given, Mapping | pd.Series):
        return dict(given.items())
    if not isinstance(given, list | tuple | set) and np.ndim(given) == 0:
        return {None: given}
    if of == "policy" and all(isinstance(name, str) for name in given):
        return {None: "/".join(map(written_name, given))}  # tied actions
    return {Position(a): entry for a, entry in enumerate(given)}


def _ends_in_action(label: object, place_of: PlaceReader) -> bool:
    if not isinstance(label, tuple) or len(label) < 2:
        return False
    return not (place_of.is_key(label) or place_of.is_left_out(label) or _is_pair(label))


def _is_pair(label: object) -> bool:
    return isinstance(label, tuple) and len(label) == 2 and None not in map(whole_number, label)
