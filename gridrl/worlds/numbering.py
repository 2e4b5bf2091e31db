"""Reading the ways in which someone else names or numbers the states and actions."""

import re
from collections.abc import Iterable, Set

from gridrl.errors import GridRLError, quote
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.names import loosely, text_of

FROZEN_LAKE_ACTIONS = ("left", "down", "right", "up")
_TERMINAL_WORDS = ("terminal", "end", "none", "done", "x", "")
_WHOLE_NUMBER = re.compile(r"([0-9]{1,9})(\.0)?")
_PAIR = re.compile(r"[^\w-]*(\d+)[^\w-]+(\d+)\W*")  # two numbers among any marks, such as [1; 2]
_TIE_SEPARATORS = (r"/|\bor\b", ",", r"\s")  # tried in this order


def action_order(world: AnyWorld, actions: Iterable[str] | None) -> list[int]:
    """For each of the caller's action numbers, its index in `world.names.actions`."""
    if actions is None:
        return list(range(len(world.actions)))
    has_order = isinstance(actions, Iterable) and not isinstance(actions, Set)
    names = [text_of(action) for action in actions] if has_order else []
    if sorted(names) != sorted(world.names.actions):
        raise GridRLError(
            f"actions must list each of {', '.join(world.names.actions)} once, in the order that "
            f"you number them, not {quote(actions)}."
        )
    return [world.names.actions.index(name) for name in names]


def whole_number(label: object) -> int | None:
    """The number that a label such as 3, "3" or 3.0 stands for."""
    found = _WHOLE_NUMBER.fullmatch(str(label))
    return int(found[1]) if found else None


def action_of(world: AnyWorld, label: object, required: bool = True) -> str | int | None:
    """The action's own name, or else the number that the caller gives it."""
    action = world.names.aliases.get(loosely(label), whole_number(label))
    is_known = action in world.names.actions or action in range(len(world.actions))
    if required and not is_known:
        names = ", ".join(world.names.actions[:12])
        raise GridRLError(f"{quote(label)} is not an action. Use {names}.")
    return action


class PlaceReader:
    """Reads a place's key, its name on a page, or its number. The terminal state is None."""

    def __init__(self, world: AnyWorld) -> None:
        self._world = world
        self._keys = {loosely(place): place for place in world.places}
        self.names = {loosely(world.names.of(place)): place for place in world.places}
        self.named_by_number = any(name.isdecimal() for name in self.names)

        self._by_spelling: dict[str | int, State] = dict.fromkeys(_TERMINAL_WORDS)
        if not self.named_by_number:  # otherwise a number is a name, and not a count from 0
            self._by_spelling.update(enumerate(world.places))
        self._by_spelling.update(self.names.items())

    def is_key(self, label: object) -> bool:
        return isinstance(label, list | tuple) and loosely(label) in self._keys

    def __call__(self, label: object) -> State:
        if self.is_key(label):
            return self._keys[loosely(label)]
        if not isinstance(label, list | tuple):
            for spelling in _spellings(str(label)):
                if spelling in self._by_spelling:
                    return self._by_spelling[spelling]
        raise self._refusal(label)

    def _refusal(self, label: object) -> GridRLError:
        world = self._world
        problem = f"{quote(label)} is not a {world.names.noun}"
        if world.places.form_a_map:
            problem += ", or is off the map"
        example = world.names.of(world.places[-1])
        return GridRLError(f"{problem}. Give each by {world.names.key}, as {example}.")


def _spellings(text: str) -> list[str | int]:
    """The ways to read a place's label, from the most literal."""
    spellings: list[str | int] = [loosely(text)]
    number = whole_number(text)
    if number is not None:
        spellings += [str(number), number]
    pair = _PAIR.fullmatch(text)
    if pair:
        spellings.append(f"({pair[1]},{pair[2]})")
    return spellings


def named_actions(world: AnyWorld, entry: str) -> list[str | None]:
    """The actions in an entry, which may be a tie such as ↑→ or up/right.

    None stands for a part that names no action.
    """
    text = loosely(entry)
    if text in world.names.aliases:
        return [world.names.aliases[text]]
    for separator in _TIE_SEPARATORS:
        parts = re.split(separator, entry.strip())
        if len(parts) > 1:
            return [action for part in parts for action in named_actions(world, part)]
    # Each character is an action. A digit is not, because 12 does not mean 1 or 2.
    return [None if sign.isdecimal() else world.names.aliases.get(sign) for sign in text]
