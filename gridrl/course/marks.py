"""Holding a student's answer against the quantity that was asked for."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gridrl.checking.answers import read_answer, read_number
from gridrl.checking.marking import agrees, right_tables
from gridrl.checking.verdict import Report, check_entry, mark_table
from gridrl.course.asks import Quantity
from gridrl.course.questions import ASKS, check_markable, shows_values
from gridrl.course.source import Source
from gridrl.errors import GridRLError
from gridrl.settings.exercises import Question
from gridrl.settings.whole import Settings
from gridrl.wording import counted, listed, number
from gridrl.worlds.base import AnyWorld, State

STATES_NAMED = 8
_ROUNDED = "Yours follows from the rounded numbers that were shown."
MakeSource = Callable[[Question, Settings], Source]


class Mark(NamedTuple):
    correct: bool
    solution: str  # told only when the question is over
    hint: str = ""  # about a wrong answer. It does not give the right one away.
    wrong: Sequence[State] = ()


class Key(NamedTuple):
    """The right answer, for a question's author."""

    solution: str
    table: str = ""  # a line for each state, where the answer is a table


def mark(question: Question, settings: Settings, answer: Any, by: MakeSource = Source) -> Mark:
    """An answer is text, or a list of states. None gets only the solution.

    It refuses an answer that cannot be read, or cannot fairly be marked.
    """
    if isinstance(answer, str) and not answer.strip() and not question.seeks_setting:
        raise GridRLError("Give an answer first.")
    source = by(question, settings)
    quantity, right, solution = _worked_out(source)
    if question.seeks_setting:
        return _setting(question, quantity, right)
    if answer is None:
        return Mark(False, solution)
    marked = _compared(answer, right, source, solution)
    shows_numbers = quantity.given or (shows_values(question) and not source.learns)
    if shows_numbers and not marked.correct:
        shown = source.as_shown()
        right = ASKS[question.ask].pose(shown).right()
        by_hand = _compared(answer, right, shown, f"{solution} {_ROUNDED}")
        return by_hand if by_hand.correct else marked
    return marked


def key(question: Question, settings: Settings, by: MakeSource = Source) -> Key:
    """It refuses a question that no answer could get right."""
    source = by(question, settings)
    quantity, right, solution = _worked_out(source)
    if question.seeks_setting:
        start = _setting(question, quantity, right)
        return Key(start.solution + " That is met with no change." * start.correct)
    form = ASKS[question.ask].form
    if form in ("number", "choice", "cells"):
        return Key(solution)
    world, lines = right.world, []
    for state, row in zip(world.nonterminal, right_tables(right, form)[0], strict=True):
        entries = (
            np.array(world.action_names)[row]
            if form == "policy"
            else map(number, row[~np.isnan(row)])
        )
        lines.append(f"{world.name(state)}: {', '.join(entries)}")
    columns = f", for {listed(world.action_names)}" * (form == "q")
    return Key(f"{quantity.subject}{columns}:", "\n".join(lines))


def _worked_out(source: Source) -> tuple[Quantity, Any, str]:
    check_markable(source)
    ask = ASKS[source.question.ask]
    quantity = ask.pose(source)
    right = quantity.right()
    is_undefined = np.isnan(right) if ask.form == "number" else ask.form == "choice" and not right
    if is_undefined and not source.question.seeks_setting:
        raise GridRLError(f"{quantity.subject} is undefined here.")
    return quantity, right, _solution(ask.form, source.world, quantity, right) + quantity.remark()


def _compared(answer: Any, right: Any, source: Source, solution: str) -> Mark:
    ask = ASKS[source.question.ask]
    if ask.form == "choice":
        return Mark(answer in right, solution)
    if ask.form == "cells":
        return _states(set(answer), right, source.world, solution)
    if ask.form == "number":
        return _number(answer.strip(), right, source, solution)
    report = mark_table(read_answer(answer, right.world, ask.form), None, right, None)
    return Mark(_is_right(report), solution, f"{report.verdict} {report.hint}", report.wrong)


def goal_of(question: Question) -> str:
    bounds = {"at least": question.at_least, "at most": question.at_most}
    stated = [f"{name} {number(bound, 7)}" for name, bound in bounds.items() if bound is not None]
    return f"“{question.wanted}”" if question.wanted else listed(stated)


def _solution(form: str, world: AnyWorld, quantity: Quantity, right: Any) -> str:
    if form == "number":
        return f"{quantity.subject} is {number(right)}."
    if form == "choice":
        labels = [label for name, label in quantity.options.items() if name in right]
        return f"{quantity.subject} is {' or '.join(labels)}."
    if form == "cells":
        return f"{quantity.subject}: {world.list_of(world.ordered(right), STATES_NAMED) or 'none'}."
    return f"{quantity.subject} is drawn on the question's picture."


def _setting(question: Question, quantity: Quantity, found: Any) -> Mark:
    if question.wanted:
        met, names = found == {question.wanted}, [f"“{name}”" for name in sorted(found)]
        now = f"a tie between {listed(names)}" if len(names) > 1 else listed(names) or "undefined"
    else:
        low = -np.inf if question.at_least is None else question.at_least
        high = np.inf if question.at_most is None else question.at_most
        met, now = bool(low <= round(float(found), 10) <= high), number(found)
    solution = f"{quantity.subject} is {now}, and the aim was {goal_of(question)}."
    return Mark(met, solution, f"It is now {now}.")


def _number(text: str, right: float, source: Source, solution: str) -> Mark:
    ask, solution = source.question.ask, f"You answered {text}. {solution}"
    if ask in ("value", "q"):
        report = check_entry(text, source.result, source.state, source.a if ask == "q" else None)
        return Mark(_is_right(report), solution, report.hint)
    given, rounding, exact = map(np.atleast_1d, (*read_number(text), float(right)))
    return Mark(bool(agrees(given, rounding, exact, None).all()), solution)


def _is_right(report: Report) -> bool:
    if not report.conclusive:
        raise GridRLError(report.verdict)
    return report.correct


def _states(chosen: set[State], right: set[State], world: AnyWorld, solution: str) -> Mark:
    extra, missing = chosen - right, right - chosen
    hint = f"You have {counted(len(extra), world.noun)} too many." if extra else ""
    hint += " At least one is missing." if missing else ""
    return Mark(chosen == right, solution, hint, world.ordered(extra))
