"""Holding a student's answer against the quantity that was asked for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridrl.checking.answers import Answer, read_number
from gridrl.errors import GridRLError
from gridrl.exact.results import difference
from gridrl.experiments.checking import check
from gridrl.experiments.marking import ARITHMETIC, STOPPING
from gridrl.experiments.slips import find_slip
from gridrl.ui.course.quantities import ASKS, Quantity, Source
from gridrl.ui.session.exercises import Exercise, Question
from gridrl.wording import counted, listed, number
from gridrl.worlds.describing import cell_list
from gridrl.worlds.world import Position

CELLS_NAMED = 8


class Mark(NamedTuple):
    correct: bool
    solution: str  # told only when the question is over
    hint: str = ""  # about a wrong answer. It does not give the right one away.
    wrong: Sequence[Position] = ()


def mark(exercise: Exercise, source: Source, quantity: Quantity) -> Mark:
    question, form = exercise.question, ASKS[exercise.question.ask].form
    if question.seeks_setting:
        return _setting(question, quantity)
    if exercise.stage == "shown":
        return Mark(False, _solution(form, source, quantity))
    if form != "cells" and not exercise.answer.strip():
        raise GridRLError("Give an answer first.")
    if form == "number":
        return _number(exercise.answer.strip(), source, quantity)
    if form == "choice":
        return Mark(exercise.answer in quantity.right(), _solution(form, source, quantity))
    if form == "cells":
        return _cells(set(exercise.cells), source, quantity)
    return _grid(exercise.answer, form, source, quantity)


def goal_of(question: Question) -> str:
    bounds = {"at least": question.at_least, "at most": question.at_most}
    stated = [f"{name} {number(bound, 7)}" for name, bound in bounds.items() if bound is not None]
    return f"“{question.wanted}”" if question.wanted else listed(stated)


def _solution(form: str, source: Source, quantity: Quantity) -> str:
    right = quantity.right()
    if form == "number":
        return f"{quantity.subject} is {number(right)}."
    if form == "choice":
        labels = [label for name, label in quantity.options.items() if name in right]
        return f"{quantity.subject} is {' or '.join(labels)}."
    if form == "cells":
        names = cell_list(source.board, sorted(right), CELLS_NAMED)
        return f"{quantity.subject}: {names or 'none'}."
    return f"{quantity.subject} can be read from the page."


def _setting(question: Question, quantity: Quantity) -> Mark:
    found = quantity.right()
    if question.wanted:
        met, now = question.wanted in found, " or ".join(f"“{name}”" for name in sorted(found))
    else:
        low = -np.inf if question.at_least is None else question.at_least
        high = np.inf if question.at_most is None else question.at_most
        met, now = bool(low <= round(float(found), 10) <= high), number(found)
    solution = f"{quantity.subject} is {now}, and the aim was {goal_of(question)}."
    return Mark(met, solution, f"It is now {now}.")


def _number(text: str, source: Source, quantity: Quantity) -> Mark:
    typed = np.array([text.replace("−", "-")], object)
    (given,), (rounding,) = read_numbers(typed, source.world, typed=True)
    right = float(quantity.right())
    size = abs(right) if np.isfinite(right) else 0
    allowed = (rounding or STOPPING * size) + ARITHMETIC * size + 1e-12
    solution = f"You answered {text}. {_solution('number', source, quantity)}"
    if abs(difference(np.array(given), np.array(right))) <= allowed:
        return Mark(True, solution)
    return Mark(False, solution, _slip(given, rounding, source))


class _OneEntry(Answer):
    """A table in which only one entry is marked. It has no rows that could be upside down."""

    def upside_down(self) -> Answer:
        return self._replace(table=np.full(self.table.shape, np.nan))


def _slip(given: float, rounding: float, source: Source) -> str:
    ask, world = source.question.ask, source.world
    if ask not in ("value", "q") or np.isnan(given):
        return ""
    of, width, index = ("q", len(world.actions), source.action) if ask == "q" else ("values", 1, 0)
    table, allowed = np.zeros((*world.shape, width)), np.full((*world.shape, width), np.inf)
    table[source.cell][index], allowed[source.cell][index] = given, rounding
    answer, order = _OneEntry(of, table, allowed, False), list(range(len(world.actions)))
    slip = find_slip(answer, order, source.result, source.board)
    return slip.sentence if slip else ""


def _cells(chosen: set[Position], source: Source, quantity: Quantity) -> Mark:
    right = quantity.right()
    extra, missing = chosen - right, right - chosen
    hint = f"You have {counted(len(extra), 'cell')} too many." if extra else ""
    hint += " At least one is missing." if missing else ""
    return Mark(chosen == right, _solution("cells", source, quantity), hint, sorted(extra))


def _grid(text: str, of: str, source: Source, quantity: Quantity) -> Mark:
    report = check(text, quantity.right(), of, board=source.board)
    return Mark(report.correct, _solution(of, source, quantity), report.verdict, report.wrong)
