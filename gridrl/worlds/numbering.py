"""Reading the ways in which someone else names or numbers the states and actions."""

import re
from collections.abc import Callable, Iterable, Set
from itertools import product
from typing import Any

from gridrl.errors import GridRLError, quote
from gridrl.worlds.naming import Board
from gridrl.worlds.world import DIRECTIONS, Position, World

FROZEN_LAKE_ACTIONS = ("left", "down", "right", "up")
ARROWS = dict(zip(DIRECTIONS, "↑→↓←↗↘↙↖·", strict=True))
_COMPASS = ("n", "e", "s", "w", "ne", "se", "sw", "nw"), ("north", "east", "south", "west")
ACTION_NAMES = {
    name: action
    for names in (DIRECTIONS, ARROWS.values(), "urdl", "^>v<", *_COMPASS)
    for name, action in zip(names, DIRECTIONS, strict=False)
}
_TERMINAL_WORDS = {"terminal", "end", "none", "done", "x", ""}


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


def whole_number(label: Any) -> int | None:
    found = re.fullmatch(r"([0-9]{1,9})(\.0)?", str(label))
    return int(found[1]) if found else None


def action_of(world: World, label: Any, required: bool = True) -> str | int | None:
    """The action's own name, or else the number that the caller gives it."""
    action = ACTION_NAMES.get(str(label).strip().lower(), whole_number(label))
    if required and action not in (*world.actions, *range(len(world.actions))):
        raise GridRLError(f"{quote(label)} is not an action. Use {', '.join(world.actions)}.")
    return action


def cell_reader(board: Board) -> Callable[[Any], Position | None]:
    """Reads a (row, column), a state's number or a page's name. The terminal state is None."""
    rows, columns = board.world.shape
    cells = list(product(range(rows), range(columns)))
    known: dict[Any, Position | None] = dict.fromkeys(_TERMINAL_WORDS)
    for number, cell in enumerate(cells):
        known[cell] = known[number] = known[_bare(board.name(cell))] = cell

    def cell_of(label: Any) -> Position | None:
        key: Any = whole_number(label)
        if isinstance(label, list | tuple):
            key = tuple(map(whole_number, label))
        elif key is None and isinstance(label, str | None):
            key = _bare(str(label))
        if key not in known:
            raise GridRLError(
                f"{quote(label)} is not a cell, or is off the map of {rows}×{columns}. Give a "
                f"state's number, or text that names it by {board.key}, as {board.name(cells[-1])}."
            )
        return known[key]

    return cell_of


def _bare(name: str) -> str:
    return " ".join(re.findall(r"[\w-]+", name.lower()))
