"""What would make one version of a question unfair, or its marks meaningless."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridrl.checking import reruns
from gridrl.checking.marking import best_actions, right_tables
from gridrl.checking.recognising import known_miscalculations
from gridrl.course.forms.choices import OneOf
from gridrl.course.forms.numbers import Numeric, OneEntry, OneNumber, in_full
from gridrl.course.forms.tables import ActionValues, Policy, Values
from gridrl.course.posed import Posed
from gridrl.course.questions import ASKS
from gridrl.errors import GridRLError
from gridrl.experiments.results import Result
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.numbering import written_name

# Making every mistake is slow in a larger task, which nobody works by hand.
MOST_STATES = 150
MOST_STEPS = 1000
ALIKE = 1e-4  # numbers that differ by a smaller share of their size count as one answer


class Flaw(NamedTuple):
    text: str  # the same in every version that has the flaw
    is_fault: bool = True  # otherwise it is only worth a remark
    detail: str = ""  # about this version
    mistake: str = ""  # the name of the known mistake that it is about


def flaws_of(posed: Posed) -> list[Flaw]:
    """The first kind of flaw that it has. Later kinds would only follow from that one."""
    if posed.question.seeks_setting:
        return []
    if _is_infinite(posed):
        return [Flaw("The answer is infinite. Change the rewards, or make γ less than 1.")]
    if _rests_on_infinite_values(posed):
        return [Flaw("Some values are +∞, so actions cannot be compared. Make γ less than 1.")]
    return list(_guesses(posed)) or list(_mistakes(posed))


def _is_infinite(posed: Posed) -> bool:
    form = posed.form
    if isinstance(form, Values | ActionValues):
        return bool(np.isinf(right_tables(form.right, form.kind)[0][_asked(posed)]).any())
    return isinstance(form, OneNumber) and bool(np.isinf(form.right))


def _rests_on_infinite_values(posed: Posed) -> bool:
    if ASKS[posed.question.ask].needs != "policy":
        return False
    return bool(np.isposinf(posed.source.result.by_state.values).any())


# Answers that take no work


def _guesses(posed: Posed) -> Iterator[Flaw]:
    form = posed.form
    if isinstance(form, Policy):
        model = form.right.world.model
        if best_actions(form.right)[model.allowed & model.has_choice[:, None]].all():
            yield Flaw("Every action ties, so any policy is right. Change the world or the sweep.")
    elif isinstance(form, OneOf):
        if form.right >= set(posed.quantity.options) and not form.is_authors_own:
            yield Flaw("Every option is right. Ask about a case where the options differ.")
    elif isinstance(form, Values | ActionValues):
        zeros = np.zeros(_asked(posed).shape)
        if _passes(posed, _typed(posed, zeros)):
            yield Flaw("A table of zeros is marked right. Change the world or the tolerance.")
    elif isinstance(form, OneNumber) and _passes(posed, "0"):
        if in_full(form.right) == "0":
            yield Flaw("The answer is 0, which a student may guess.", is_fault=False)
        elif _is_a_right_entry(posed, 0):
            yield Flaw(
                "0 is right too, because Q may be read from the sweep before.", is_fault=False
            )
        else:
            detail = f"the answer is {number(form.right)}"
            yield Flaw("0 is marked right. Set a smaller tolerance.", detail=detail)


def _is_a_right_entry(posed: Posed, entry: float) -> bool:
    if not isinstance(posed.form, OneEntry):
        return False
    return any(table[_asked(posed)] == entry for table in _right_tables(posed))


def _passes(posed: Posed, answer: str) -> bool:
    form = posed.form
    assert isinstance(form, Numeric)
    try:
        return form.mark_within(form.precision, answer, explains=False).correct
    except GridRLError:  # a wrong answer about a run that cannot be reproduced is not marked
        return False


# Known mistakes. Those that give a right action are left alone, as nearly all of them do.


def _mistakes(posed: Posed) -> Iterator[Flaw]:
    if not isinstance(posed.form, OneEntry | Values | ActionValues):
        return
    result = posed.source.result
    if not _can_be_worked_by_hand(result):
        return
    asked = _asked(posed)
    rights = _right_tables(posed)
    for mistake, made in known_miscalculations(result):
        table = _table_made(posed, made)
        if not np.isfinite(table[asked]).all():
            continue
        if not any(_are_alike(table[asked], right[asked]) for right in rights):
            if _passes(posed, _typed(posed, table)):
                text = f"The answer {mistake.how} is marked right. Set a smaller tolerance."
                yield Flaw(text, True, _largest_gap(table[asked], rights[0][asked]), mistake.name)
        elif _is_rival(made, result) or not any(_are_alike(table, right) for right in rights):
            text = f"The right answer is also the answer {mistake.how}."
            yield Flaw(text, is_fault=False, mistake=mistake.name)


def _can_be_worked_by_hand(result: Result) -> bool:
    if isinstance(result, Run):
        return bool(result.steps.sum() <= MOST_STEPS)
    return result.world.model.n_states <= MOST_STATES


def _is_rival(made: Result, result: Result) -> bool:
    """Whether another algorithm made it. Steps ought to tell algorithms apart."""
    if isinstance(made, Run) and isinstance(result, Run):
        return made.learner.name != result.learner.name
    return False


def _are_alike(one: Array, other: Array) -> bool:
    return np.allclose(one, other, rtol=ALIKE, equal_nan=True)


def _largest_gap(wrong: Array, right: Array) -> str:
    return f"it is only {number(abs(wrong - right).max(), 2)} off"


# Tables of values or Q, by state. A table of values has one column.


def _kind(posed: Posed) -> str:
    return ASKS[posed.question.ask].needs


def _asked(posed: Posed) -> Array:
    """True for each entry that the question asks for."""
    source = posed.source
    model = source.result.world.model
    is_q = _kind(posed) == "q"
    every_entry = model.allowed if is_q else np.ones((model.n_states, 1), bool)
    if not isinstance(posed.form, OneEntry):
        return every_entry
    one_entry = np.zeros_like(every_entry)
    one_entry[source.s, source.a if is_q else 0] = True
    return one_entry


def _right_tables(posed: Posed) -> list[Array]:
    """A table for each convention that is accepted."""
    result = posed.source.result
    tables = right_tables(result, _kind(posed))
    if isinstance(result, Run):
        for run in reruns.equally_right(result):
            tables += right_tables(run, _kind(posed))
    return tables


def _table_made(posed: Posed, made: Result) -> Array:
    """At the question's own states, since misread rules may give a world other states."""
    table = right_tables(made, _kind(posed))[0]
    return posed.source.result.world.places.by_state(made.world.places.view(table))


def _typed(posed: Posed, table: Array) -> str:
    """The asked entries, with as few digits as the question allows."""
    digits = 3 if posed.question.tolerance is None else 10
    asked = _asked(posed)
    if isinstance(posed.form, OneEntry):
        return f"{table[asked].item():.{digits}g}"
    world = posed.source.result.world
    lines = []
    for s, state in enumerate(world.nonterminal):
        entries = " ".join(f"{entry:.{digits}g}" for entry in table[s, asked[s]])
        lines.append(f"{written_name(world.names.stored(state))}: {entries}")
    return "\n".join(lines)
