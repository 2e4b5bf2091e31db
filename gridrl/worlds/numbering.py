"""Reading the ways in which someone else names or numbers the states and actions."""

import re
from collections.abc import Callable, Iterable, Set
from typing import Any

from gridrl.errors import GridRLError, quote
from gridrl.worlds.base import AnyWorld, State

FROZEN_LAKE_ACTIONS = ("left", "down", "right", "up")
_TERMINAL_WORDS = {"terminal", "end", "none", "done", "x", ""}


def action_order(world: AnyWorld, actions: Iterable[str] | None) -> list[int]:
    """For each of the caller's action numbers, its index in `world.action_names`."""
    if actions is None:
        return list(range(len(world.actions)))
    names = [str(name) for name in actions] if isinstance(actions, Iterable) else []
    if isinstance(actions, Set) or sorted(names) != sorted(world.action_names):
        raise GridRLError(
            f"actions must list each of {', '.join(world.action_names)} once, in the order that you "
            f"number them, not {quote(actions)}."
        )
    return [world.action_names.index(name) for name in names]


def whole_number(label: Any) -> int | None:
    found = re.fullmatch(r"([0-9]{1,9})(\.0)?", str(label))
    return int(found[1]) if found else None


def action_of(world: AnyWorld, label: Any, required: bool = True) -> str | int | None:
    """The action's own name, or else the number that the caller gives it."""
    action = world.aliases.get(str(label).strip().lower(), whole_number(label))
    if required and action not in (*world.action_names, *range(len(world.actions))):
        raise GridRLError(f"{quote(label)} is not an action. Use {', '.join(world.action_names)}.")
    return action


def place_reader(world: AnyWorld) -> Callable[[Any], State]:
    """Reads a place's key, its number or its name on a page. The terminal state is None."""
    known: dict[Any, State] = dict.fromkeys(_TERMINAL_WORDS)
    for number, place in enumerate(world.places):
        known[place] = known[number] = known[_bare(world.name(place))] = place

    def place_of(label: Any) -> State:
        key: Any = whole_number(label)
        if isinstance(label, list | tuple):
            key = tuple(map(whole_number, label))
        elif key is None and isinstance(label, str | None):
            key = _bare(str(label))
        if key not in known:
            raise GridRLError(
                f"{quote(label)} is not a {world.noun}, or is off the map. Give a state's number, "
                f"or text that names it by {world.naming_key}, as {world.name(world.places[-1])}."
            )
        return known[key]

    return place_of


def _bare(name: str) -> str:
    return " ".join(re.findall(r"[\w-]+", name.lower()))
