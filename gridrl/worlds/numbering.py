"""Reading the ways in which someone else names or numbers the states and actions."""

import re
from collections.abc import Container, Iterable, Set

from gridrl.errors import GridRLError, quote
from gridrl.reading import quoted
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.names import LONGEST_NAME, checked_name, loosely, name_in, text_of
from gridrl.worlds.roles.names import WordedNames

FROZEN_LAKE_ACTIONS = ("left", "down", "right", "up")
_TERMINAL_WORDS = ("terminal", "end", "none", "done", "x", "")
_WHOLE_NUMBER = re.compile(r"([0-9]{1,9})(\.0)?")
_PAIR = re.compile(r"[^\w-]*(\d+)[^\w-]+(\d+)\W*")  # two numbers among any marks, such as [1; 2]
_DECIMAL = re.compile(r"[-+]?[0-9]+\.?[0-9]*(e[-+]?[0-9]{1,2})?")
_SPACED_NUMBERS = re.compile(r"\s*[0-9]+(\s+[0-9]+)+\s*")  # 1 2 is two numbers, and not 12
_PLAIN_NAME = re.compile(r"\w[\w. ]*|-[0-9.]+|\([-\w., ]*\)[\w +]*")  # needs no quotes
TIE = re.compile(r"\s*[/,;]\s*|\s+or\s+|\s+")  # stands between tied actions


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


def allowed_in(world: AnyWorld, state: State) -> list[str]:
    """The names of the actions that a state allows."""
    s = world.places.state_index[state]
    return [world.names.actions[a] for a in world.model.actions[s]]


def whole_number(label: object) -> int | None:
    """The number that a label such as 3, "3" or 3.0 stands for."""
    found = _WHOLE_NUMBER.fullmatch(str(label))
    return int(found[1]) if found else None


def known_as(label: object, known: Container[str]) -> str | None:
    """Which of the `known` names, each written loosely, a label is. The label 1.0 is the name 1."""
    text = loosely(label)
    if text in known:
        return text
    if _DECIMAL.fullmatch(text):
        text = loosely(float(text))
    elif text.startswith("("):
        text = loosely(name_in(text))
    return text if text in known else None


def written_name(name: str) -> str:
    """For a list or a line of an answer, in quotes if it holds a mark that could end a name."""
    if _PLAIN_NAME.fullmatch(name) and not _SPACED_NUMBERS.fullmatch(name):
        return name
    return quoted(name)


def name_in_piece(text: str, known: Container[str]) -> str | None:
    """As `known_as`, for a piece of a line. The piece may be in quotes."""
    if _SPACED_NUMBERS.fullmatch(text):
        return None
    text = text.strip()
    if len(text) > 2 and text[0] == text[-1] and text[0] in "'\"":
        inside = text[1:-1].replace('""', '"')
        return known_as(text, known) or known_as(inside, known)
    return known_as(text, known)


def names_in(text: str, known: Container[str], separator: re.Pattern[str]) -> list[str] | None:
    """The known names in a list, or None if it holds anything else.

    The longest name is tried first, so a name may itself hold a separator.
    """
    names = []
    rest = text.strip()
    while rest:
        cuts = [found.span() for found in separator.finditer(rest, 0, 3 * LONGEST_NAME)]
        if len(rest) <= 3 * LONGEST_NAME:
            cuts.append((len(rest), len(rest)))
        for end, next_start in reversed(cuts):
            if name := name_in_piece(rest[:end], known):
                names.append(name)
                rest = rest[next_start:]
                break
        else:
            return None
    return names


def has_numbers_as_actions(world: AnyWorld) -> bool:
    return any(_DECIMAL.fullmatch(action) for action in world.names.actions)


def action_of(world: AnyWorld, label: object, has_order: bool = False) -> str | int:
    """The action's own name, or else the number that the caller gives it.

    Where names are numbers, a number is only ever a name, unless the caller gave an order.
    """
    aliases = world.names.aliases
    name = known_as(label, aliases)
    if name and aliases[name] in world.names.actions:  # a grid has aliases for every direction
        return aliases[name]
    number = whole_number(label)
    may_count = has_order or not has_numbers_as_actions(world)
    if may_count and number is not None and number < len(world.actions):
        return number
    raise not_an_action(world, label)


def not_an_action(world: AnyWorld, label: object) -> GridRLError:
    actions = world.names.actions
    names = ", ".join(actions[:12]) + (" and so on" if len(actions) > 12 else "")
    advice = f"Use {names}."
    if has_numbers_as_actions(world):
        advice += " If your numbers count the actions from 0, give their order as actions=."
    return GridRLError(f"{quote(label)} is not an action. {advice}")


class PlaceReader:
    """Reads a place's key, its name on a page, or its number. The terminal state is None."""

    def __init__(self, world: AnyWorld) -> None:
        self._world = world
        self._keys = {loosely(place): place for place in world.places}
        self.names = {loosely(world.names.stored(place)): place for place in world.places}
        if isinstance(world.names, WordedNames):
            self.names |= {loosely(world.names.of(place)): place for place in world.places}
        for place in world.places:
            if isinstance(place, tuple) and any(isinstance(part, bool) for part in place):
                # Gymnasium writes True as 1.
                as_numbers = [int(part) if isinstance(part, bool) else part for part in place]
                self._keys.setdefault(loosely(as_numbers), place)
                self.names.setdefault(loosely(as_numbers), place)
        self.named_by_number = any(map(_DECIMAL.fullmatch, self.names))

        self._by_spelling: dict[str | int, State] = dict.fromkeys(_TERMINAL_WORDS)
        if not self.named_by_number:  # otherwise a number is a name, and not a count from 0
            self._by_spelling.update(enumerate(world.places))
        self._by_spelling.update(self.names.items())

    def is_key(self, label: object) -> bool:
        return isinstance(label, list | tuple) and loosely(label) in self._keys

    def is_left_out(self, label: object) -> bool:
        """Whether the label is a state that other people's code has, and this world does not."""
        try:
            key = name_in(label.strip()) if isinstance(label, str) else checked_name(label)
        except GridRLError:
            return False
        return self._world.rules.leaves_out(key)

    def __call__(self, label: object) -> State:
        if not isinstance(label, list | tuple) and (name := known_as(label, self.names)):
            return self.names[name]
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
    """The ways to read a label that is not a place's name, from the most literal."""
    spellings: list[str | int] = [loosely(text)]
    number = whole_number(text)
    if number is not None:
        spellings.append(number)
    pair = _PAIR.fullmatch(text)
    if pair:
        spellings.append(f"({pair[1]},{pair[2]})")
    return spellings


def named_actions(world: AnyWorld, entry: str) -> list[str] | None:
    """The actions in an entry, which may be a tie such as ↑→ or up/right. None if unreadable."""
    aliases = world.names.aliases
    names = names_in(entry, aliases, TIE)
    if names is None:
        # Each character is an action. A digit is not, because 12 does not mean 1 or 2.
        names = list(TIE.sub("", entry).casefold())
        if any(sign.isdecimal() or sign not in aliases for sign in names):
            return None
    return [aliases[name] for name in names]
