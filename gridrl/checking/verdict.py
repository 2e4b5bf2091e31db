"""Checking an answer against a result, and saying what went wrong."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridrl.checking import marking, reruns
from gridrl.checking.answers import Answer, read_answer, read_number
from gridrl.checking.recognising import find_mistakes
from gridrl.errors import GridRLError, quote
from gridrl.experiments.planning import Plan
from gridrl.experiments.results import Result
from gridrl.experiments.solving import Fit
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.parameters import Choice, Number
from gridrl.wording import counted, in_ascii, listed, number
from gridrl.worlds.base import AnyWorld, Mistake, State
from gridrl.worlds.numbering import action_order

OF = Choice(
    "of",
    label="My answer is",
    default="values",
    options={"values": "Values", "q": "Q", "policy": "Policy"},
)
TOLERANCE = Number("tolerance", label="Tolerance", high=1e12, unset="the digits given")
STATES_NAMED = 5
POSSIBILITIES_NAMED = 3
NEVER_ARRIVES = "Each action ties for the best alone, but from there the policy may never arrive."


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    world: AnyWorld
    answer: Answer  # as it was read, with its actions in the world's order
    wrong: list[State]
    verdict: str  # what it was marked against, and which states are wrong
    mistake: str | None = None  # the known mistake that gives this very answer
    hint: str = ""  # why they are wrong. It gives no right value away.
    example: str = ""  # the first wrong entry beside the right one
    share: float = 1.0  # of the entries that count, those that are right
    conclusive: bool = True  # False if a right answer may differ too, through a free choice

    @property
    def correct(self) -> bool:
        return not self.wrong

    @property
    def text(self) -> str:
        return " ".join(filter(None, [self.verdict, self.hint, self.example]))

    def __bool__(self) -> bool:
        """So that `assert check(...)` can fail."""
        return self.correct

    def __repr__(self) -> str:
        return in_ascii(self.text)


def check(
    answer: Any,
    result: Result,
    of: str = OF.default,
    actions: Iterable[str] | None = None,
    *,
    tolerance: float | None = None,
) -> Report:
    """Mark values, Q or a policy, in any form that docs/checking.md lists.

    `actions` is the order in which the answer numbers them. `tolerance` is how far a number may be
    off; without it, a number must be right to its digits.
    """
    if not isinstance(result, Result):
        raise GridRLError(
            f"{quote(result)} is not a result. Give the answer first, and then what solve, "
            "evaluate, value_iteration or train returns."
        )
    _check_it_has(result, OF.check(of))
    given = read_answer(answer, result.world, of)
    report = mark_table(given, actions, result, TOLERANCE.check(tolerance))
    if not report and of == "policy" and marking.is_own_policy(report.answer, result):
        whose = "evaluated" if result.fixed_policy else "learned"
        return Report(result.world, report.answer, [], f"Correct, as the policy that was {whose}.")
    return report


def check_entry(
    text: str, result: Result, state: State, action: int | None, tolerance: float | None
) -> Report:
    """One value, or one action's value, by the same rules as a whole table."""
    of, width = ("values", 1) if action is None else ("q", len(result.world.actions))
    table = np.zeros((*result.world.shape, width))
    rounding = np.full(table.shape, np.inf)  # the other entries are not marked
    place = np.unravel_index(result.world.places.index(state), result.world.shape)
    entry: Any = *place, action or 0
    table[entry], rounding[entry] = read_number(text)
    return mark_table(Answer(of, table, rounding, False), None, result, tolerance)


def mark_table(
    given: Answer, actions: Iterable[str] | None, result: Result, tolerance: float | None
) -> Report:
    order = action_order(result.world, actions)
    answer, against = given.in_order(order), _marked_against(result, given.of)
    entries = marking.wrong_entries(answer, result, tolerance)
    if not entries.any() and answer.of == "policy":
        short = marking.falling_short(answer, result)
        if short.any():
            report = _wrong_in(short[:, None], answer, result, against)
            return replace(report, mistake="never_arrives", hint=NEVER_ARRIVES)
    others = reruns.equally_right(result) if isinstance(result, Run) else ()
    differs = (marking.wrong_entries(answer, other, tolerance).any() for other in others)
    if not entries.any() or not all(differs):
        return Report(result.world, answer, [], f"Correct, against {against}.")

    report = _wrong_in(entries, answer, result, against)
    if isinstance(result, Run) and (choice := reruns.free_choice(result)):
        verdict = (
            f"This run cannot be reproduced, as it depends on {choice}. Your answer differs from "
            f"it in {counted(len(report.wrong), result.world.noun)}, and may still be right."
        )
        return replace(report, verdict=verdict, conclusive=False)
    found = find_mistakes(given, order, result, tolerance)
    name = found[0].name if len(found) == 1 else None
    example = "" if name and answer.of != "policy" else _example(answer, result, entries)
    return replace(report, mistake=name, hint=_hint(found, answer.of), example=example)


def _wrong_in(entries: Array, answer: Answer, result: Result, against: str) -> Report:
    world, wrong = result.world, result.world.where(entries.max(axis=-1))
    model, is_q = world.model, answer.of == "q"
    counts = model.has_choice if answer.of == "policy" else ~model.exits
    counts = counts[:, None] & (model.allowed if is_q else True)
    right = counts & ~(entries if is_q else entries.any(axis=-1, keepdims=True))
    verb = "is" if len(wrong) == 1 else "are"
    verdict = (
        f"Against {against}, {counted(len(wrong), world.noun)} {verb} wrong, "
        f"by {world.naming_key}: {world.list_of(wrong, STATES_NAMED)}."
    )
    return Report(world, answer, wrong, verdict, share=float(right.sum() / max(counts.sum(), 1)))


def _hint(found: list[Mistake], of: str) -> str:
    if not found:
        return ""
    if of != "policy":
        return f"This is the answer {found[0].how}. {found[0].advice}".strip()
    ways = ", or ".join(mistake.how for mistake in found[:POSSIBILITIES_NAMED])
    return f"Many errors give the same policy. Possibly this is the answer {ways}."


def _marked_against(result: Result, of: str) -> str:
    if isinstance(result, Run):
        name = f"the run of {reruns.title(result)}"
    elif isinstance(result, Fit):
        name = "the linear fit"
    elif isinstance(result, Plan) and result.round_policies and not result.converged:
        name = f"round {result.iterations:,} of policy iteration"
    elif isinstance(result, Plan) and not result.round_policies:
        method = "policy evaluation" if result.fixed_policy else "value iteration"
        name = f"sweep {result.iterations:,} of {method}{' in place' * result.in_place}"
    else:
        name = "the policy's exact values" if result.fixed_policy else "the optimum"
    is_greedy = of == "policy" and result.fixed_policy
    return f"the policy that is greedy on {name}" if is_greedy else name


def _check_it_has(result: Result, of: str) -> None:
    subject = result.learner.title if isinstance(result, Run) else "A linear fit"
    if of == "policy" and len(result.world.actions) == 1:
        raise GridRLError("This world has one action, so it has no policy to choose. Check values.")
    if of == "q" and np.isnan(result.by_state.q).all():
        instead = "values" if result.fixed_policy else "policy"
        raise GridRLError(f"{subject} learns no Q. Check its {instead}.")
    if of == "values" and isinstance(result, Run) and np.isnan(result.start_value):
        raise GridRLError(f"{subject} learns no values without a baseline. Check its policy.")


def _example(answer: Answer, result: Result, entries: Array) -> str:
    world, (s, index) = result.world, np.argwhere(entries)[0].tolist()
    given = world.by_state(answer.table)[s]
    rights = [table[s] for table in marking.right_tables(result, answer.of)]
    place, actions = world.name(world.nonterminal[s]), np.array(world.action_names)
    if answer.of == "policy":
        yours, ours = listed(actions[given > 0].tolist()) or "a blank", actions[rights[0]].tolist()
    else:
        yours = "a blank" if np.isnan(given[index]) else number(given[index], 7)
        ours = list(dict.fromkeys(number(right[index], 7) for right in rights))
    if answer.of == "q":
        place += f", for {actions[index]},"
    has_choice = isinstance(result, Run) and reruns.order_matters(result)
    claim = "this run has" if has_choice else "it should be"
    return f"At {place} you have {yours}, and {claim} {' or '.join(ours)}."
