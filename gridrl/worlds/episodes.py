"""Episodes that a person writes down: as lists of steps, or as a table."""

import csv
from collections.abc import Callable, Iterable, Sequence
from io import StringIO
from itertools import dropwhile
from typing import Any, NamedTuple

import pandas as pd

from gridrl.errors import GridRLError, errors_at, quote
from gridrl.reading import (
    Rows,
    column_names,
    columns_of,
    number_in,
    table_rows,
    with_decimal_points,
)
from gridrl.worlds.model import model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.numbering import action_of, action_order, cell_reader
from gridrl.worlds.sampling import Move
from gridrl.worlds.world import Position, World, reward_parameter

EXIT = "exit"  # the one action of a terminal cell that pays on leaving
TERMINAL = "terminal"
COLUMNS = ("episode", "state", "action", "reward", "next state")
_ALIASES = {"ep": "episode", "trial": "episode", "s": "state", "a": "action", "r": "reward"}
_ALIASES |= dict.fromkeys(("nextstate", "s'", "s2", "snext", "nexts"), "next state")


class GivenStep(NamedTuple):
    cell: Position
    action: str | None  # a prediction needs none
    reward: float | None  # None in a last step that only names the next action
    next_cell: Position | None  # None for a terminal state


Episodes = list[list[GivenStep]]


def checked_episodes(world: World, episodes: Any, actions: Iterable[str] | None = None) -> Episodes:
    """They need not obey the world's odds or rewards, but each step starts where the last ended."""
    if isinstance(episodes, str | pd.DataFrame):
        return read_episodes(Board.of(world), episodes, actions)
    form = "a list of episodes, each a list of (cell, action, reward, next cell or None)"
    try:
        nested = [[GivenStep(*step) for step in episode] for episode in episodes]
    except TypeError:
        raise GridRLError(f"The experience is {quote(episodes)}. Give {form}.") from None
    if not nested or not all(nested):
        raise GridRLError(f"The experience, or one of its episodes, is empty. Give {form}.")
    add_step = _step_adder(Board(world), cell_reader(Board.of(world)), actions)
    checked: Episodes = [[] for _ in nested]
    for number, steps in enumerate(nested):
        for t, step in enumerate(steps):
            with errors_at(f"Episode {number}, step {t}"):
                add_step(checked[number], *step)
    return checked


def read_episodes(board: Board, table: Any, actions: Iterable[str] | None = None) -> Episodes:
    """An episode ends at a terminal state, or where the episode column changes."""
    rows, add_step = step_rows(table), _step_adder(board, cell_reader(board), actions)
    if not rows:
        raise GridRLError("There are no steps yet. Type some, or use a walk that you drove.")
    rewards = with_decimal_points([str(row[3]) if row[3:] else "" for row in rows])
    episodes: Episodes = []
    label, ended = "", True
    for number, (row, reward) in enumerate(zip(rows, rewards, strict=True), 1):
        with errors_at(f"Row {number}"):
            if len(row) != len(COLUMNS):
                raise GridRLError(f"It needs these columns: {', '.join(COLUMNS)}.")
            episode, state, action, _, after = row
            if reward and after == "" and isinstance(table, str):
                raise GridRLError(f"The next state is missing. Write a cell, or {TERMINAL}.")
            if reward and number_in(reward) is None:
                raise GridRLError(f"The reward {quote(reward)} is not a plain number, such as 0.5.")
            if ended or episode not in ("", label):
                episodes.append([])
            add_step(episodes[-1], state, action, number_in(reward), after)
        label, ended = label if episode == "" else episode, episodes[-1][-1].next_cell is None
    return episodes


def step_rows(table: Any) -> Rows:
    """Each step's `COLUMNS`. With no header they come in that order, with or without the first."""
    rows = table_rows(table)
    if isinstance(table, str) and any(len(row) < len(COLUMNS) - 1 for row in rows[1:]):
        # A row that was typed under pasted ones may have a separator of its own.
        rows = [row for line in table.splitlines() for row in table_rows(line)]
    rows = [row for row in rows if any(map(str, row))]
    for start, header in enumerate(rows):
        if {"state", "reward", "next state"} <= set(names := column_names(header, _ALIASES)):
            return columns_of(names, [row for row in rows[start:] if row != header], COLUMNS)
    steps = dropwhile(lambda row: row[0] != "" and not any(map(str, row[2:])), rows[:-1])  # titles
    rows = [row for row in [*steps, *rows[-1:]] if "action" not in column_names(row, {})]
    return [[""] * (len(row) == len(COLUMNS) - 1) + row for row in rows]


def _step_adder(board: Board, cell_of: Callable, actions: Iterable[str] | None) -> Callable:
    """A function that checks a step as it was written, and adds it to its episode."""
    world, model, order = board.world, model_of(board.world), action_order(board.world, actions)

    def named(action: Any, cell: Position) -> str | None:
        if action is None or str(action) == "":
            return None
        if str(action).lower() == EXIT and not model.has_choice[model.states[cell]]:
            return EXIT
        if str(action).lower() == EXIT:
            raise GridRLError(f"{board.name(cell)} has no exit, as it is not a terminal cell.")
        if isinstance(action := action_of(world, action), int) and actions is None:
            raise GridRLError(
                f"{action} is not an action until you say how they are numbered. Write its name, "
                f"or in Python give their order, as in actions={world.actions}."
            )
        return world.actions[order[action]] if isinstance(action, int) else action

    def add_step(steps: list[GivenStep], state: Any, action: Any, reward: Any, after: Any) -> None:
        cell, next_cell = cell_of(state), cell_of(after)
        if cell not in model.states:
            name = board.name(cell) if cell else quote(state)
            raise GridRLError(f"The agent cannot act from {name}, which is not a state.")
        if steps and cell != (before := steps[-1].next_cell):
            ended = f"ended at {board.name(before)}" if before else "ended the episode"
            raise GridRLError(
                f"It starts at {board.name(cell)}, but the step before it {ended}. "
                "Start a new episode here."
            )
        if not steps or reward is not None or next_cell:  # or it only names the next action
            reward = reward_parameter("The reward", "").check(reward)
        if next_cell and next_cell not in model.states:
            kind = world.cells.get(world.map[next_cell[0]][next_cell[1]])
            if not kind or kind.to != "end":
                raise GridRLError(
                    f"The agent cannot stand in {board.name(next_cell)}. Name the cell where the "
                    "step leaves it."
                )
            next_cell = None
        steps.append(GivenStep(cell, named(action, cell), reward, next_cell))

    return add_step


def table_text(rows: Iterable[Sequence[object]]) -> str:
    csv.writer(text := StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def episodes_of(moves: Iterable[Move]) -> Episodes:
    """A walk, cut after each terminal state."""
    episodes: Episodes = [[]]
    for move in moves:
        episodes[-1].append(GivenStep(move.cell, move.action, move.reward, move.next_cell))
        episodes += [[]] * (move.next_cell is None)
    return list(filter(None, episodes))


def named_rows(board: Board, episodes: Episodes, first: int = 0) -> list[tuple[Any, ...]]:
    """The rows that `read_episodes` reads."""
    rows = []
    for number, steps in enumerate(episodes, first):
        for cell, action, reward, next_cell in steps:
            after = board.name(next_cell) if next_cell else "" if reward is None else TERMINAL
            rows.append((number, board.name(cell), action, reward, after))
    return rows
