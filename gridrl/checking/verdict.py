"""Checking an answer against a result, and saying what went wrong."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from gridrl.checking import marking, reruns
from gridrl.checking.answers import Answer, read_answer, read_number
from gridrl.checking.marking import Precision
from gridrl.checking.recognising import find_mistakes
from gridrl.errors import GridRLError, quote
from gridrl.experiments.planning import Plan
from gridrl.experiments.requests import PlanRequest
from gridrl.experiments.results import Result
from gridrl.experiments.solving import Fit
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.parameters import Choice, Number
from gridrl.wording import counted, in_ascii, listed, number
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.numbering import action_order
from gridrl.worlds.roles.rules import Mistake

OF = Choice(
    "of",
    label="My answer is",
    default="values",
    options={"values": "Values", "q": "Q", "policy": "Policy"},
)
TOLERANCE = Number("tolerance", label="Tolerance", high=1e12, unset="the digits given")
STATES_NAMED = 5
ACTIONS_NAMED = 9
POSSIBILITIES_NAMED = 3
EXAMPLE_DIGITS = 7
TERMINAL_VALUE = "A terminal state is worth 0. Its reward counts in the step that arrives there."
NEVER_ARRIVES = "Each of your actions ties for the best, but together they can loop for ever."


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What `check` returns. A report is true if the answer is correct, and prints as its `text`."""

    world: AnyWorld
    answer: Answer  # as it was read, with its actions in the world's order
    wrong: list[State]
    verdict: str  # what the answer was marked against, and which states are wrong
    mistake: str | None = None  # the known mistake that gives this very answer
    hint: str = ""  # why the states are wrong. A hint gives no right value away.
    example: str = ""  # the first wrong entry beside the right entry
    reading: str = ""  # how an answer with no labels was read
    share: float = 1.0  # of the entries that take work, the share that is right
    conclusive: bool = True  # False if the algorithm leaves a choice open that changes the answer

    @property
    def correct(self) -> bool:
        return not self.wrong

    @property
    def text(self) -> str:
        parts = [self.verdict, self.hint, self.example, self.reading]
        return " ".join(part for part in parts if part)

    def __bool__(self) -> bool:
        """So that `assert check(...)` can fail."""
        return self.correct

    def __repr__(self) -> str:
        return in_ascii(self.text)


def check(
    answer: object,
    result: Result,
    of: str = OF.default,
    actions: Iterable[str] | None = None,
    *,
    tolerance: float | None = None,
) -> Report:
    """Mark an answer against a result, and name the mistake if it is a known mistake.

    `answer` is an array, a dict, a table or text, in any form that docs/checking.md lists.
    `result` is what `solve`, `evaluate`, `value_iteration`, `train` or the like returns.
    `of` says what the answer holds: "values", "q" or "policy".
    `actions` is the order in which the answer numbers the actions.
    `tolerance` is how far a number may be off. By default a number must be right to its digits.
    """
    if not isinstance(result, Result):
        raise GridRLError(
            f"{quote(result)} is not a result. Give the answer first, and then what solve, "
            "evaluate, value_iteration or train returns."
        )
    _require_table(result, OF.check(of))
    given = read_answer(answer, result.world, of, has_order=actions is not None)
    report = mark_table(given, actions, result, Precision(TOLERANCE.check(tolerance)))
    if not report.correct and of == "policy" and marking.is_own_policy(report.answer, result):
        verb = "evaluated" if result.fixed_policy else "learned"
        verdict = f"Correct, as the policy that was {verb} at γ = {result.world.gamma:.12g}."
        return Report(result.world, report.answer, [], verdict, reading=report.reading)
    return report


def check_sweep(answer: object, request: PlanRequest, sweep: int, of: str) -> Report:
    """As `check`, against one sweep of a plan. One function, so that a worker can do it all."""
    return check(answer, request.after(sweep), of)


def check_entry(
    text: str,
    result: Result,
    state: State,
    action: int | None,
    precision: Precision,
    explains: bool,
) -> Report:
    """Mark one state's value, or one action's value, by the same rules as a whole table."""
    world = result.world
    if action is None:
        of = "values"
        width = 1
        column = 0
    else:
        of = "q"
        width = len(world.actions)
        column = action
    table = np.zeros((len(world.places), width))
    rounding = np.full(table.shape, np.inf)  # an entry with infinite rounding is not marked
    row = world.places.index(state)
    table[row, column], rounding[row, column] = read_number(text)
    shape = (*world.shape, width)
    answer = Answer(of, table.reshape(shape), rounding.reshape(shape), numbered=False)
    return mark_table(answer, None, result, precision, explains)


def mark_table(
    given: Answer,
    actions: Iterable[str] | None,
    result: Result,
    precision: Precision,
    explains: bool = True,
) -> Report:
    """Mark an answer that has been read. Only with `explains` is its mistake looked for."""
    order = action_order(result.world, actions)
    report = _marked_at_states(given, order, result, precision, explains)
    terminal = marking.wrong_terminal_states(given, result)
    if terminal and report.conclusive:
        report = _with_terminal_states(report, terminal, result)
    return replace(report, reading=_reading(given, order, result.world))


def _with_terminal_states(report: Report, terminal: list[State], result: Result) -> Report:
    """The report, with these terminal states wrong too."""
    wrong = result.world.places.ordered([*report.wrong, *terminal])
    n_states = result.world.model.n_states
    report = replace(
        report,
        wrong=wrong,
        verdict=_verdict_on(wrong, report.answer, result),
        share=report.share * n_states / (n_states + len(terminal)),
    )
    if report.hint:
        return report
    mistake = "terminal_value" if wrong == terminal else None
    return replace(report, mistake=mistake, hint=TERMINAL_VALUE)


def _reading(given: Answer, order: list[int], world: AnyWorld) -> str:
    """How an answer with no labels was read. A map shows the order of its own cells."""
    orders = []
    if given.by_position and not world.places.form_a_map:
        orders.append(f"states as {world.names.list_of(world.nonterminal, STATES_NAMED)}")
    if given.numbered and len(order) > 1:
        actions = [world.names.actions[a] for a in order]
        if len(actions) > ACTIONS_NAMED:
            actions = [*actions[:STATES_NAMED], "so on"]
        orders.append(f"actions as {listed(actions)}")
    if not orders:
        return ""
    return f"With no labels, the answer was read in order: its {', and its '.join(orders)}."


def _marked_at_states(
    given: Answer, order: list[int], result: Result, precision: Precision, explains: bool
) -> Report:
    answer = given.in_order(order)
    wrong = marking.wrong_entries(answer, result, precision)

    if not wrong.any() and answer.of == "policy":
        short = marking.falling_short(answer, result)
        if short.any():
            report = _report_of_wrong(short[:, None], answer, result)
            return replace(report, mistake="never_arrives", hint=NEVER_ARRIVES)
    if not wrong.any() or _fits_an_equally_right_run(answer, result, precision):
        verdict = f"Correct, against {_marked_against(result, answer.of)}."
        return Report(result.world, answer, [], verdict)

    report = _report_of_wrong(wrong, answer, result)
    free_choice = reruns.free_choice(result) if isinstance(result, Run) else ""
    if free_choice:
        states = counted(len(report.wrong), result.world.names.noun)
        verdict = (
            f"This run cannot be reproduced, as it depends on {free_choice}. Your answer differs "
            f"from it in {states}, and may still be right."
        )
        return replace(report, verdict=verdict, conclusive=False)
    if not explains:
        return report

    found = find_mistakes(given, order, result, precision)
    mistake = found[0].name if len(found) == 1 else None
    example = ""
    if mistake is None or answer.of == "policy":
        example = _example(answer, result, wrong)
    return replace(report, mistake=mistake, hint=_hint(found, answer.of), example=example)


def _require_table(result: Result, of: str) -> None:
    """Refuses to check a kind of table that the result does not have."""
    subject = result.learner.title if isinstance(result, Run) else "A linear fit"
    if of == "policy" and len(result.world.actions) == 1:
        raise GridRLError("This world has one action, so it has no policy to choose. Check values.")
    if of == "q" and np.isnan(result.by_state.q).all():
        instead = "values" if result.fixed_policy else "policy"
        raise GridRLError(f"{subject} learns no Q. Check its {instead}.")
    if of == "values" and isinstance(result, Run) and np.isnan(result.start_value):
        raise GridRLError(f"{subject} learns no values without a baseline. Check its policy.")


def _fits_an_equally_right_run(answer: Answer, result: Result, precision: Precision) -> bool:
    if not isinstance(result, Run):
        return False
    for other in reruns.equally_right(result):
        if not marking.wrong_entries(answer, other, precision).any():
            return True
    return False


def _report_of_wrong(wrong: Array, answer: Answer, result: Result) -> Report:
    """A report that names the states with wrong entries. It has no hint or example yet."""
    world = result.world
    states = world.places.where(np.logical_or.reduce(wrong, axis=-1))
    verdict = _verdict_on(states, answer, result)
    return Report(world, answer, states, verdict, share=marking.share_right(wrong, answer, result))


def _verdict_on(wrong: list[State], answer: Answer, result: Result) -> str:
    names = result.world.names
    verb = "is" if len(wrong) == 1 else "are"
    return (
        f"Against {_marked_against(result, answer.of)}, {counted(len(wrong), names.noun)} {verb} "
        f"wrong, by {names.key}: {names.list_of(wrong, STATES_NAMED)}."
    )


def _hint(found: list[Mistake], of: str) -> str:
    if not found:
        return ""
    if of != "policy":
        return f"This is the answer {found[0].how}. {found[0].advice}".strip()
    ways = ", or ".join(mistake.how for mistake in found[:POSSIBILITIES_NAMED])
    return f"Many errors give the same policy. This may be the answer {ways}."


def _marked_against(result: Result, of: str) -> str:
    name = f"{_result_name(result)} at γ = {result.world.gamma:.12g}"
    if of == "policy" and result.fixed_policy:
        return f"the policy that is greedy on {name}"
    return name


def _result_name(result: Result) -> str:
    if isinstance(result, Run):
        return f"the run of {reruns.title(result)}"
    if isinstance(result, Fit):
        return "the linear fit"
    if isinstance(result, Plan) and not result.round_policies:
        method = "policy evaluation" if result.fixed_policy else "value iteration"
        if result.in_place:
            method += " in place"
        return f"sweep {result.iterations:,} of {method}"
    if isinstance(result, Plan) and not result.converged:
        return f"round {result.iterations:,} of policy iteration"
    return "the policy's exact values" if result.fixed_policy else "the optimum"


def _example(answer: Answer, result: Result, wrong: Array) -> str:
    """A sentence that sets the first wrong entry beside what is right."""
    world = result.world
    s, column = np.argwhere(wrong)[0].tolist()
    given_row = world.places.by_state(answer.table)[s]
    right_rows = [table[s] for table in marking.right_tables(result, answer.of)]
    actions = np.array(world.names.actions)

    if answer.of == "policy":
        given = listed(actions[given_row > 0].tolist()) or "a blank"
        rights = actions[right_rows[0]].tolist()
    else:
        entry = given_row[column]
        given = "a blank" if np.isnan(entry) else number(entry, EXAMPLE_DIGITS)
        numbers = [number(row[column], EXAMPLE_DIGITS) for row in right_rows]
        rights = list(dict.fromkeys(numbers))  # without repeats

    place = world.names.of(world.nonterminal[s])
    if answer.of == "q":
        place += f", for {actions[column]},"
    others_may_be_right = isinstance(result, Run) and reruns.order_matters(result)
    claim = "this run has" if others_may_be_right else "it should be"
    return f"At {place} you have {given}, and {claim} {' or '.join(rights)}."
