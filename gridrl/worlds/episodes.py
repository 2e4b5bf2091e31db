"""Episodes that a person writes down: as lists of steps, or as a table with a page's cell names."""

import csv
import re
from collections.abc import Iterable, Sequence
from io import StringIO
from itertools import pairwise, product
from numbers import Real
from typing import Any, NamedTuple

from gridrl.errors import GridRLError, errors_at, quote
from gridrl.worlds.maps import number_in
from gridrl.worlds.model import model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.sampling import Move
from gridrl.worlds.world import DIRECTIONS, Position, World, reward_parameter

EXIT = "exit"  # the one action of a terminal cell that pays on leaving
TERMINAL = "terminal"
COLUMNS = ("episode", "state", "action", "reward", "next state")
_TERMINAL_WORDS = {TERMINAL, "end", "none", "done", "x", ""}
_SEPARATOR = re.compile(r'\([^()]*\)|\[[^\[\]]*\]|"[^"]*"|([,;\t])')
_SHORT_ACTIONS = {
    **dict(zip("urdl", DIRECTIONS, strict=False)),
    **dict(zip("nesw", DIRECTIONS, strict=False)),
    **dict(zip(("north", "east", "south", "west"), DIRECTIONS, strict=False)),
    **dict(zip("^>v<", DIRECTIONS, strict=False)),
    **dict(zip("↑→↓←", DIRECTIONS, strict=False)),
}


class GivenStep(NamedTuple):
    cell: Position
    action: str | None  # a prediction needs none
    reward: float | None  # None in a last step that only names the next action
    next_cell: Position | None  # None for a terminal state


Episodes = list[list[GivenStep]]


def checked_episodes(world: World, episodes: Any) -> Episodes:
    """They need not obey the world's odds or rewards, but each step starts where the last ended."""
    if isinstance(episodes, str):
        return read_episodes(Board.of(world), episodes)
    form = "a list of episodes, each a list of (cell, action, reward, next cell or None)"
    try:
        nested = [[GivenStep(*step) for step in episode] for episode in episodes]
    except TypeError:
        raise GridRLError(f"The experience is {quote(episodes)}. Give {form}.") from None
    if not nested or not all(nested):
        raise GridRLError(f"The experience, or one of its episodes, is empty. Give {form}.")
    return [
        _checked_episode(
            Board(world), steps, [f"Episode {number}, step {t}" for t in range(len(steps))]
        )
        for number, steps in enumerate(nested)
    ]


def _checked_episode(board: Board, steps: list[GivenStep], places: list[str]) -> list[GivenStep]:
    checked: list[GivenStep] = []
    for step, place in zip(steps, places, strict=True):
        with errors_at(place):
            step = _checked_step(
                board, step, only_action=bool(checked) and len(checked) == len(steps) - 1
            )
            if checked and step.cell != (before := checked[-1].next_cell):
                ended = f"ended at {board.name(before)}" if before else "ended the episode"
                raise GridRLError(
                    f"It starts at {board.name(step.cell)}, but the step before it {ended}. "
                    "Start a new episode here."
                )
        checked.append(step)
    return checked


def _checked_step(board: Board, step: GivenStep, only_action: bool) -> GivenStep:
    world, model = board.world, model_of(board.world)
    cell, action = _cell(world, step.cell), step.action
    if cell not in model.states:
        raise GridRLError(f"The agent cannot act from {board.name(cell)}, which is not a state.")
    if action == EXIT and model.has_choice[model.states[cell]]:
        raise GridRLError(
            f"{board.name(cell)} has no exit. Only a terminal cell that pays on leaving has."
        )
    if not isinstance(action, str | None) or action not in (*world.actions, EXIT, None):
        raise GridRLError(f"{quote(action)} is not an action. Use {', '.join(world.actions)}.")
    if only_action and step.reward is None and step.next_cell is None:
        return GivenStep(cell, action, None, None)
    reward = reward_parameter("The reward", "").check(step.reward)
    next_cell = None if step.next_cell is None else _cell(world, step.next_cell)
    if next_cell and next_cell not in model.states:
        if not _ends(world, next_cell):
            raise GridRLError(
                f"The agent cannot stand in {board.name(next_cell)}. Name the cell where the "
                "step leaves it."
            )
        next_cell = None
    return GivenStep(cell, action, reward, next_cell)


def _cell(world: World, pair: Any) -> Position:
    is_pair = isinstance(pair, list | tuple) and len(pair) == 2
    if is_pair and all(
        isinstance(i, Real) and i in range(n) for i, n in zip(pair, world.shape, strict=True)
    ):
        return int(pair[0]), int(pair[1])
    raise GridRLError(
        f"{quote(pair)} is not a (row, column) of this {world.shape[0]}×{world.shape[1]} grid."
    )


def table_rows(text: str) -> list[list[str]]:
    """Five texts for each line but the header. The episode column may be left out."""
    rows = []
    for line in filter(str.strip, text.lstrip("\ufeff").splitlines()):
        marks = [found for found in _SEPARATOR.finditer(line) if found[1]]
        separator = min((mark[1] for mark in marks), key="\t;,".index, default="")
        cuts = [-1, *(mark.start() for mark in marks if mark[1] == separator), len(line)]
        fields = [line[a + 1 : b].strip().strip('"').strip() for a, b in pairwise(cuts)]
        if any(fields) and "action" not in map(str.lower, fields):
            rows.append([""] * (len(fields) == len(COLUMNS) - 1) + fields)
    return rows


def table_text(rows: Iterable[Sequence[object]]) -> str:
    csv.writer(text := StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def read_episodes(board: Board, text: str) -> Episodes:
    """An episode ends at a terminal state, or where the episode column changes."""
    rows, columns = board.world.shape
    cells = {_bare(board.name(cell)): cell for cell in product(range(rows), range(columns))}

    def cell(name: str) -> Position:
        if _bare(name) not in cells:
            example = board.name(model_of(board.world).positions[0])
            raise GridRLError(
                f"{quote(name)} is not a cell. Write it as the page does, such as {example}."
            )
        return cells[_bare(name)]

    episodes: list[tuple[list[GivenStep], list[str]]] = []
    label, ended = "", True
    for number, fields in enumerate(table_rows(text), 1):
        with errors_at(place := f"Row {number}"):
            if len(fields) != len(COLUMNS):
                raise GridRLError(f"It needs these columns: {', '.join(COLUMNS)}.")
            episode, state, action, reward, after = fields
            if reward and not after:
                raise GridRLError(f"The next state is missing. Write a cell, or {TERMINAL}.")
            next_cell = None if after.lower() in _TERMINAL_WORDS - cells.keys() else cell(after)
            step = GivenStep(
                cell(state),
                _SHORT_ACTIONS.get(action.lower(), action.lower()) or None,
                _reward(reward),
                next_cell,
            )
        if ended or episode not in ("", label):
            episodes.append(([], []))
        episodes[-1][0].append(step)
        episodes[-1][1].append(place)
        label, ended = (
            episode or label,
            next_cell not in model_of(board.world).states and _ends(board.world, next_cell),
        )
    if not episodes:
        raise GridRLError("There are no steps yet. Type some, or use a walk that you drove.")
    return [_checked_episode(board, steps, places) for steps, places in episodes]


def _ends(world: World, cell: Position | None) -> bool:
    kind = cell and world.cells.get(world.map[cell[0]][cell[1]])
    return cell is None or bool(kind and kind.to == "end")


def _bare(name: str) -> str:
    return " ".join(re.findall(r"[\w-]+", name.lower()))


def _reward(text: str) -> float | None:
    if not text:
        return None
    if (reward := number_in(text.replace("−", "-"))) is None or re.fullmatch(
        r".*[1-9]\d*,\d{3}", text
    ):
        raise GridRLError(f"The reward {quote(text)} is not a plain number, such as -1 or 0.5.")
    return reward


def episodes_of(moves: Iterable[Move]) -> Episodes:
    """A walk, cut after each terminal state."""
    episodes: Episodes = [[]]
    for move in moves:
        episodes[-1].append(GivenStep(move.cell, move.action, move.reward, move.next_cell))
        episodes += [[]] * (move.next_cell is None)
    return list(filter(None, episodes))


def named_rows(board: Board, episodes: Episodes, first: int = 0) -> list[tuple[Any, ...]]:
    """The rows that `read_episodes` reads."""

    def after(step: GivenStep) -> str:
        return (
            board.name(step.next_cell) if step.next_cell else TERMINAL * (step.reward is not None)
        )

    return [
        (number, board.name(step.cell), step.action, step.reward, after(step))
        for number, steps in enumerate(episodes, first)
        for step in steps
    ]
