"""Holding a student's answer against the quantity that was asked for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridrl.checking.answers import read_answer, read_number
from gridrl.checking.marking import agrees
from gridrl.checking.verdict import Report, check_entry, mark_table
from gridrl.course.quantities import ASKS, Quantity, Source
from gridrl.errors import GridRLError
from gridrl.settings.exercises import Exercise, Question
from gridrl.wording import counted, listed, number
from gridrl.worlds.describing import cell_list
from gridrl.worlds.grid.cells import Position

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
    ask = source.question.ask
    solution = f"You answered {text}. {_solution('number', source, quantity)}"
    if ask in ("value", "q"):
        action = source.action if ask == "q" else None
        report = _conclusive(check_entry(text, source.result, source.cell, action, source.board))
        return Mark(report.correct, solution, report.hint)
    given, rounding, right = map(np.atleast_1d, (*read_number(text), float(quantity.right())))
    return Mark(bool(agrees(given, rounding, right, None).all()), solution)


def _conclusive(report: Report) -> Report:
    if not report.conclusive:
        raise GridRLError(report.verdict)
    return report


def _cells(chosen: set[Position], source: Source, quantity: Quantity) -> Mark:
    right = quantity.right()
    extra, missing = chosen - right, right - chosen
    hint = f"You have {counted(len(extra), 'cell')} too many." if extra else ""
    hint += " At least one is missing." if missing else ""
    return Mark(chosen == right, _solution("cells", source, quantity), hint, sorted(extra))


def _grid(text: str, of: str, source: Source, quantity: Quantity) -> Mark:
    result = quantity.right()
    given = read_answer(text, result.world, of, source.board)
    report = _conclusive(mark_table(given, None, result, None, source.board))
    hint = f"{report.verdict} {report.hint}"
    return Mark(report.correct, _solution(of, source, quantity), hint, report.wrong)
