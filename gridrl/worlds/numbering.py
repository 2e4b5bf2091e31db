"""Reading the ways in which someone else names or numbers the states and actions."""

import re
from collections.abc import Iterable, Set
from typing import Any

from gridrl.errors import GridRLError, quote
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.names import loosely, text_of

FROZEN_LAKE_ACTIONS = ("left", "down", "right", "up")
_TERMINAL_WORDS = {"terminal", "end", "none", "done", "x", ""}


def action_order(world: AnyWorld, actions: Iterable[str] | None) -> list[int]:
    """For each of the caller's action numbers, its index in `world.action_names`."""
    if actions is None:
        return list(range(len(world.actions)))
    names = list(map(text_of, actions)) if isinstance(actions, Iterable) else []
    if isinstance(actions, Set) or sorted(names) != sorted(world.action_names):
        raise GridRLError(
            f"actions must list each of {', '.join(world.action_names)} once, in the order that "
            f"you number them, not {quote(actions)}."
        )
    return [world.action_names.index(name) for name in names]


def whole_number(label: Any) -> int | None:
    found = re.fullmatch(r"([0-9]{1,9})(\.0)?", str(label))
    return int(found[1]) if found else None


def action_of(world: AnyWorld, label: Any, required: bool = True) -> str | int | None:
    """The action's own name, or else the number that the caller gives it."""
    action = world.aliases.get(loosely(label), whole_number(label))
    if required and action not in (*world.action_names, *range(len(world.actions))):
        names = ", ".join(world.action_names[:12])
        raise GridRLError(f"{quote(label)} is not an action. Use {names}.")
    return action


class PlaceReader:
    """Reads a place's key, its name on a page, or its number. The terminal state is None."""

    def __init__(self, world: AnyWorld) -> None:
        self._world, self._keys = world, {loosely(place): place for place in world.places}
        self.names = {loosely(world.name(place)): place for place in world.places}
        self.named_by_number = any(map(str.isdecimal, self.names))
        numbers = {} if self.named_by_number else dict(enumerate(world.places))
        self._known: dict[Any, State] = dict.fromkeys(_TERMINAL_WORDS) | numbers | self.names

    def is_key(self, label: Any) -> bool:
        return isinstance(label, list | tuple) and loosely(label) in self._keys

    def __call__(self, label: Any) -> State:
        if self.is_key(label):
            return self._keys[loosely(label)]
        if not isinstance(label, list | tuple):
            number = whole_number(label)
            text = loosely(str(label) if number is None else number)
            pair = re.fullmatch(r"[^\w-]*(\d+)[^\w-]+(\d+)\W*", str(label))
            for key in (loosely(str(label)), text, number, pair and f"({pair[1]},{pair[2]})"):
                if key in self._known:
                    return self._known[key]
        world = self._world
        off_the_map = ", or is off the map" * (len(world.shape) > 1)
        raise GridRLError(
            f"{quote(label)} is not a {world.noun}{off_the_map}. Give each by {world.naming_key}, "
            f"as {world.name(world.places[-1])}."
        )


def named_actions(world: AnyWorld, entry: str) -> list[str | None]:
    """Ties stand together, as in ↑→ or up/right. None stands for a part that names no action."""
    if loosely(entry) in world.aliases:
        return [world.aliases[loosely(entry)]]
    for separator in r"/|\bor\b", ",", r"\s":
        if len(parts := re.split(separator, entry.strip())) > 1:
            return [action for part in parts for action in named_actions(world, part)]
    return [None if sign.isdecimal() else world.aliases.get(sign) for sign in loosely(entry)]
