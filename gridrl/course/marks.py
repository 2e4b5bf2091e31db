"""Holding a student's answer against the quantity that was asked for."""

import re
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from gridrl.checking.answers import Answer, read_answer, read_number
from gridrl.checking.marking import Precision, agrees, right_tables
from gridrl.checking.verdict import Report, check_entry, mark_table
from gridrl.course.asks import Quantity
from gridrl.course.questions import ASKS, check_markable, shows_values, world_in_force
from gridrl.course.source import Source
from gridrl.errors import GridRLError, quote
from gridrl.experiments.results import Result
from gridrl.settings.exercises import Question
from gridrl.settings.whole import Settings
from gridrl.wording import counted, listed, number
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.names import loosely
from gridrl.worlds.numbering import TIE, PlaceReader, names_in, written_name

STATES_NAMED = 8
NO_STATE = "none"
_ROUNDED = "Yours follows from the rounded numbers that were shown."
MORE_DIGITS = "That is near, but too coarse. Give at least three significant digits."
MakeSource = Callable[[Question, Settings], Source]


class Mark(NamedTuple):
    correct: bool
    solution: str  # told only when the question is over
    hint: str = ""  # about a wrong answer. It does not give the right one away.
    wrong: Sequence[State] = ()
    share: float = 0.0  # of a wrong table's entries, those that are right
    mistake: str = ""  # a known one, in a sentence
    too_coarse: bool = False  # whether it is wrong only for having too few digits


class Key(NamedTuple):
    """The right answer, for a question's author."""

    solution: str
    table: str = ""  # a line for each state, where the answer is a table
    answer: str = ""  # as a student could type it, on one line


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
        is_nearer = by_hand.share > marked.share or (by_hand.too_coarse and not marked.too_coarse)
        return by_hand if by_hand.correct or is_nearer else marked
    return marked


def key(question: Question, settings: Settings, by: MakeSource = Source) -> Key:
    """It refuses a question that no answer could get right."""
    source = by(question, settings)
    quantity, right, solution = _worked_out(source)
    if question.seeks_setting:
        start = _setting(question, quantity, right)
        if start.correct:
            return Key(f"{start.solution} That is met with no change.")
        return Key(start.solution)
    form = ASKS[question.ask].form
    if form == "number":
        return Key(solution, answer=_in_full(right))
    if form == "cells":
        names = map(source.world.names.of, source.world.places.ordered(right))
        return Key(solution, answer="; ".join(map(written_name, names)) or NO_STATE)
    if form in ("choice", "choices"):
        chosen = [written_name(name) for name in quantity.options if name in right]
        return Key(solution, answer=(", " if form == "choices" else "/").join(chosen))
    return _key_of_table(right, form, quantity.subject)


def _key_of_table(right: Result, form: str, subject: str) -> Key:
    world = right.world
    actions = [written_name(action) for action in world.names.actions]
    shown = []
    typed = []
    for s, row in enumerate(right_tables(right, form)[0]):
        name = written_name(world.names.of(world.nonterminal[s]))
        if form == "policy":
            shown.append(f"{name}: {', '.join(compress(actions, row))}")
            # Among ties, the result's own action is one that really arrives.
            own = (right.by_state.policy[s] > 0) & row
            typed.append(f"{name}: {actions[(own if own.any() else row).argmax()]}")
        else:
            numbers = row[~np.isnan(row)]
            shown.append(f"{name}: {', '.join(map(number, numbers))}")
            typed.append(f"{name}: {' '.join(map(_in_full, numbers))}")
    if form == "q":
        subject += f", for {listed(world.names.actions)}"
    return Key(f"{subject}:", "\n".join(shown), "; ".join(typed))


def _in_full(value: float) -> str:
    """To ten digits, and without rounding error around 0."""
    return f"{round(float(value), 12) + 0.0:.10g}"


def precision(question: Question) -> str:
    """How near a number must be."""
    if ASKS[question.ask].form not in ("number", "values", "q"):
        return ""
    if question.tolerance is None:
        return (
            "A number must be right to the digits that you give, and to three significant digits."
        )
    return f"A number must be within {question.tolerance:g}."


def read(source: Source, answer: Any) -> Any:
    """An answer in its form. Reading tells nothing about the right one."""
    form = ASKS[source.question.ask].form
    if form == "number":
        return read_number(answer.strip())
    world = world_in_force(source)
    if form == "cells" and isinstance(answer, str):
        return _named_states(answer, world)
    if form == "cells":
        return set(answer)
    if form not in ("choice", "choices"):
        return read_answer(answer, world, form)
    options = {loosely(name): name for name in ASKS[source.question.ask].pose(source).options}
    chosen = names_in(answer, options, TIE)
    if not chosen:
        unknown = [part for part in TIE.split(answer) if part and loosely(part) not in options]
        raise GridRLError(
            f"{quote(unknown[0] if unknown else answer)} is not among the choices: "
            f"{', '.join(options.values())}."
        )
    return {options[name] for name in chosen}


def _named_states(text: str, world: AnyWorld) -> set[State]:
    """From lines of names, with semicolons between the names on a line."""
    place_of = PlaceReader(world)
    states: set[State] = set()
    for line in text.splitlines():
        names = names_in(line, place_of.names, re.compile(";"))
        if names is None:  # other ways to write a state, or else a name to refuse
            names = [name for name in line.split(";") if name.strip()]
        states.update(map(place_of, names))
    return states - {None}


def unread(source: Source, answer: str) -> str:
    """Why an answer cannot be read, or what it leaves out."""
    try:
        found = read(source, answer)
    except GridRLError as error:
        return str(error)
    if not isinstance(found, Answer):
        return ""
    world = world_in_force(source)
    table, model = world.places.by_state(found.table), world.model
    if found.of == "policy":
        blank: Any = ~table.any(axis=1) & model.has_choice
    else:
        blank = (np.isnan(table) & (model.allowed if found.of == "q" else True)).any(axis=1)
    missing = world.places.where(blank & model.acts)
    return f"It has a blank at {world.names.list_of(missing, STATES_NAMED)}." if missing else ""


def _worked_out(source: Source) -> tuple[Quantity, Any, str]:
    if source.worked_out:
        return source.worked_out
    check_markable(source)
    ask = ASKS[source.question.ask]
    quantity = ask.pose(source)
    right = quantity.right()
    is_undefined = np.isnan(right) if ask.form == "number" else ask.form == "choice" and not right
    if is_undefined and not source.question.seeks_setting:
        raise GridRLError(f"{quantity.subject} is undefined here.")
    solution = _solution(ask.form, source.world, quantity, right) + quantity.remark()
    source.worked_out = quantity, right, solution
    return source.worked_out


def _compared(answer: Any, right: Any, source: Source, solution: str) -> Mark:
    form, given = ASKS[source.question.ask].form, read(source, answer)
    if form in ("choice", "choices"):  # of actions that tie, any will do
        return Mark(given <= right if form == "choice" else given == right, solution)
    if form == "cells":
        return _states(given, right, source.world, solution)
    strict = Precision(source.question.tolerance, three_digits=True)
    marked = _numbers(answer, given, right, source, solution, strict, explains=True)
    if marked.correct or form == "policy" or strict.tolerance is not None:
        return marked
    if _numbers(answer, given, right, source, solution, Precision(), explains=False).correct:
        return marked._replace(hint=MORE_DIGITS, mistake="", too_coarse=True)
    return marked


def _numbers(
    text: str,
    given: Any,
    right: Any,
    source: Source,
    solution: str,
    how_near: Precision,
    explains: bool,
) -> Mark:
    """Marks one number, or a table. `given` is the text as it was read."""
    if not isinstance(given, Answer):
        return _number(text.strip(), right, source, solution, how_near, explains)
    report = mark_table(given, None, right, how_near, explains)
    hint = " ".join(filter(None, [report.verdict, report.hint, report.reading]))
    return Mark(_is_right(report), solution, hint, report.wrong, report.share, _known(report))


def goal_of(question: Question) -> str:
    bounds = {"at least": question.at_least, "at most": question.at_most}
    stated = [f"{name} {number(bound, 7)}" for name, bound in bounds.items() if bound is not None]
    return f"“{question.wanted}”" if question.wanted else listed(stated)


def _solution(form: str, world: AnyWorld, quantity: Quantity, right: Any) -> str:
    if form == "number":
        return f"{quantity.subject} is {number(right)}."
    if form in ("choice", "choices"):
        labels = [label for name, label in quantity.options.items() if name in right]
        return f"{quantity.subject} is {(' and ' if form == 'choices' else ' or ').join(labels)}."
    if form == "cells":
        names = world.names.list_of(world.places.ordered(right), STATES_NAMED)
        return f"{quantity.subject}: {names or 'none'}."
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


def _number(
    text: str, right: float, source: Source, solution: str, how_near: Precision, explains: bool
) -> Mark:
    ask = source.question.ask
    solution = f"You answered {text}. {solution}"
    if ask in ("value", "q"):
        action = source.a if ask == "q" else None
        report = check_entry(text, source.result, source.state, action, how_near, explains)
        return Mark(_is_right(report), solution, report.hint, mistake=_known(report))
    given, rounding, exact = map(np.atleast_1d, (*read_number(text), float(right)))
    return Mark(bool(agrees(given, rounding, exact, how_near).all()), solution)


def _known(report: Report) -> str:
    return report.hint if report.mistake else ""


def _is_right(report: Report) -> bool:
    if not report.conclusive:
        raise GridRLError(report.verdict)
    return report.correct


def _states(chosen: set[State], right: set[State], world: AnyWorld, solution: str) -> Mark:
    extra, missing = chosen - right, right - chosen
    hint = f"You have {counted(len(extra), world.names.noun)} too many." if extra else ""
    hint += " At least one is missing." if missing else ""
    return Mark(chosen == right, solution, hint, world.places.ordered(extra))
