"""Checking an answer against a result, and saying what went wrong."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridrl.checking.answers import Answer, read_answer
from gridrl.errors import GridRLError, quote
from gridrl.exact.results import Result
from gridrl.experiments.marking import right_table, wrong_entries
from gridrl.experiments.slips import find_slip
from gridrl.experiments.training import Run
from gridrl.parameters import Choice
from gridrl.wording import counted, listed, number
from gridrl.worlds.describing import cell_list
from gridrl.worlds.model import Array
from gridrl.worlds.naming import Board
from gridrl.worlds.numbering import action_order
from gridrl.worlds.world import Position, World

OF = Choice(
    "of",
    label="My answer is",
    default="values",
    options={"values": "Values", "q": "Q", "policy": "Policy"},
)
CELLS_NAMED = 5


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    world: World
    answer: Answer  # as it was read, with its actions in the world's order
    wrong: list[Position]
    mistake: str | None  # the slip that gives this very answer
    verdict: str  # which cells are wrong, and why. It gives no right value of a cell away.
    example: str = ""  # the first wrong entry beside the right one

    @property
    def correct(self) -> bool:
        return not self.wrong

    def __bool__(self) -> bool:
        """So that `assert check(...)` can fail."""
        return self.correct

    def __repr__(self) -> str:
        return f"{self.verdict} {self.example}".strip()


def check(
    answer: Any,
    result: Result,
    of: str = OF.default,
    actions: Iterable[str] | None = None,
    *,
    board: Board | None = None,
) -> Report:
    """Mark values, Q or a policy, given as an array or as text. See docs/checking.md.

    `actions` is the order in which the answer numbers them. `board` names the cells.
    """
    if not isinstance(result, Result):
        raise GridRLError(
            f"{quote(result)} is not a result. Give the answer first, and then what solve, "
            "evaluate, value_iteration or train returns."
        )
    of = OF.check(of)
    if isinstance(result, Run):
        _check_learned(result, of)
    world, board = result.world, board or Board.of(result.world)
    order, given = action_order(world, actions), read_answer(answer, world, of)
    ordered = given.in_order(order)
    entries = wrong_entries(ordered, result, world)
    wrong = [(row, column) for row, column in np.argwhere(entries.any(axis=-1)).tolist()]
    if not wrong:
        return Report(world, ordered, wrong, None, "Correct.")

    verdict = (
        f"{counted(len(wrong), 'cell')} {'is' if len(wrong) == 1 else 'are'} wrong, by "
        f"{board.key}: {cell_list(board, wrong, CELLS_NAMED)}."
    )
    if slip := find_slip(given, order, result, board):
        return Report(world, ordered, wrong, slip.name, f"{verdict} {slip.sentence}")
    return Report(world, ordered, wrong, None, verdict, _example(ordered, result, entries, board))


def _check_learned(run: Run, of: str) -> None:
    title = run.learner.title
    if of == "q" and run.learner.predicts:
        raise GridRLError(f"{title} learns no Q. Check its values.")
    if of == "q" and run.learner.learns_policy:
        raise GridRLError(f"{title} learns no Q. Check its policy.")
    if of == "values" and run.learner.learns_policy and np.isnan(run.start_value):
        raise GridRLError(f"{title} learns no values without a baseline. Check its policy.")


def _example(answer: Answer, result: Result, entries: Array, board: Board) -> str:
    row, column, index = np.argwhere(entries)[0].tolist()
    given, right = answer.table[row, column], right_table(result, answer.of)[row, column]
    place, actions = board.name((row, column)), np.array(result.world.actions)
    if answer.of == "policy":
        yours, ours = listed(actions[given].tolist()) or "a blank", " or ".join(actions[right])
    else:
        yours = "a blank" if np.isnan(given[index]) else number(given[index], 7)
        ours = number(right[index], 7)
    if answer.of == "q":
        place += f", for {actions[index]},"
    return f"At {place} you have {yours}, and it should be {ours}."
