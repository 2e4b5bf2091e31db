"""Checking policy evaluation, policy iteration and value iteration against the exact answer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridrl.checking.code import probes, slips
from gridrl.checking.code.probes import N_ACTIONS, Probe
from gridrl.checking.code.report import (
    UNKNOWN_MISTAKE,
    Case,
    CodeReport,
    Stopped,
    right,
    unsure,
    wrong,
)
from gridrl.checking.code.returned import (
    Path,
    are_whole_numbers,
    by_state,
    is_policy,
    no_table,
    table_at,
    tables_in,
)
from gridrl.checking.code.student import Attempt, Student
from gridrl.checking.verdict import check
from gridrl.experiments import arithmetic
from gridrl.experiments.results import Result
from gridrl.experiments.solving import evaluated, solve
from gridrl.mdp.model import Array
from gridrl.wording import counted, number
from gridrl.worlds.roles.rules import Mistake

GAMMA = 0.9
OTHER_GAMMA = 0.7  # shows a γ of 0.9 that the function holds, and uses in place of its parameter
THETA = 1e-6
ITERATIONS = 400  # 0.9 to this power is far below θ
# How far off a value may be. A function with a θ of its own may stop sooner, at up to 0.01.
TOLERANCE = 0.01
OWN_THETA_TOLERANCE = 0.1

_IGNORES_TERMINATED = Mistake(
    "ignores_terminated",
    "if the next state's value is added after terminated",
    "An outcome that is terminated has no future. That changes nothing on the frozen lake, whose "
    "terminal states pay 0, but it does in Taxi and CliffWalking.",
)
_DROPS_REPEATS = Mistake(
    "drops_repeated_outcome",
    "if a next state that is listed twice is counted once",
    "Add the probabilities up, with += where you have =.",
)
_NO_ABS = Mistake(
    "stops_when_values_fall",
    "of an iteration that stops too soon, but only when values fall",
    "See that you measure the size of each change, with abs.",
)
_UNDISCOUNTED_CHOICE = Mistake(
    "undiscounted_choice",
    "if γ is left out when the best action is chosen",
    "Compare the actions by r + γ V(s′) there too.",
)
_OWN_GAMMA = Mistake(
    "own_gamma",
    "for γ = 0.9, but not for another γ",
    "Pass gamma on to every function that needs it.",
)
_SKIPS_LAST_STATE = Mistake(
    "skips_last_state",
    "if the last state is left out",
    "The last state is terminal on the frozen lake, but not in Taxi. Loop over range(nS).",
)
_WHOLE_NUMBERS = Mistake(
    "whole_numbers",
    "in whole numbers",
    "An array of integers drops every fraction. Make V with np.zeros, or from 0.0.",
)
_STOPS_IMPROVING = Mistake(
    "stops_improving",
    "for a policy that can still be improved",
    "Try every action, and go on until no state's best action changes.",
)


class Fault(NamedTuple):
    """Where one call went wrong."""

    attempt: Attempt
    exact: Result
    kind: str  # "values" or "policy"
    yours: Array  # by state: the values, or True for each action that the policy takes
    wrong: Array  # by state


class PlannerCheck:
    def __init__(self, student: Student, algorithm: str) -> None:
        self._student = student
        self._evaluates = algorithm == "policy_evaluation"
        signature = student.signature
        self._tolerance = TOLERANCE if signature.has("theta") else OWN_THETA_TOLERANCE
        self._gamma = GAMMA
        self._values_at: Path | None = None
        self._policy_at: Path | None = None

    def report(self) -> CodeReport:
        first, *others = probes.large_for_planners()
        attempt = self._attempt(first)
        self._find_tables(attempt)
        if not self._student.signature.has("gamma"):
            self._gamma = self._own_gamma(attempt)
        for probe in [first, *others]:
            if fault := self._fault_on(probe):
                return self._failure(fault, self._mistake(fault))
        gamma = self._gamma
        if self._student.signature.has("gamma"):
            self._gamma = OTHER_GAMMA
            if fault := self._fault_on(first):
                return self._failure(fault, _OWN_GAMMA)
        checked = "values" if self._policy_at is None else "values and policy"
        if self._values_at is None:
            checked = "policy"
        worlds = counted(1 + len(others), "world")
        return right(f"Its {checked} held on {worlds}, at γ = {gamma:g}.")

    def _attempt(self, probe: Probe) -> Attempt:
        return self._student.attempt(probe, gamma=self._gamma, theta=THETA, iterations=ITERATIONS)

    def _find_tables(self, attempt: Attempt) -> None:
        tables = tables_in(attempt)
        policies = [path for path, table in tables.items() if is_policy(table)]
        others = [path for path in tables if path not in policies]
        values = [path for path in others if tables[path].ndim == 1]
        if not self._evaluates and len(values) > 1 and not policies:
            # A policy that always takes action 0 looks like values that are all 0.
            policies = [path for path in values[1:] + values[:1] if not tables[path].any()][:1]
            values = [path for path in values if path not in policies]
        if not self._evaluates and len(values) > 1 and not policies:
            why = "Beside V it returns a number for each state, and those are not actions."
            raise Stopped(unsure(f"{why} If that is the policy, take each state's argmax."))
        self._values_at = next(iter(values or others), None)  # Q will do, if there is no V
        if not self._evaluates:
            self._policy_at = next(iter(policies), None)
        if self._values_at is None and self._policy_at is None:
            raise Stopped(no_table(attempt, "V"))

    def _own_gamma(self, attempt: Attempt) -> float:
        """Of the numbers that the function holds, the one under which it is right."""
        constants = self._student.constants
        for gamma in [*constants.for_role("gamma"), 1.0]:
            if self._fault_in(attempt, gamma) is None:
                return gamma
        if named := constants.named("gamma"):
            return named[0]
        raise Stopped(unsure("Its discount is unknown. Have it take that as a parameter, gamma."))

    # One call

    def _fault_on(self, probe: Probe) -> Fault | None:
        return self._fault_in(self._attempt(probe), self._gamma)

    def _fault_in(self, attempt: Attempt, gamma: float) -> Fault | None:
        world = attempt.probe.at(gamma).world
        policy = by_state(attempt.policy, attempt)
        exact = evaluated(world, policy) if self._evaluates else solve(world)
        # An iteration that stops at θ may be θ / (1 − γ) off. The slowest probe goes on at 98%.
        tolerance = self._tolerance * max(1, (1 - GAMMA) / (1 - 0.98 * gamma))
        if self._values_at is not None:
            values = self._table(self._values_at, attempt)
            if values.ndim == 2:
                values = (policy * values).sum(axis=1) if self._evaluates else values.max(axis=1)
            is_wrong = ~(abs(values - exact.by_state.values) <= tolerance)
            if is_wrong.any():
                return Fault(attempt, exact, "values", values, is_wrong)
        if self._policy_at is not None:
            taken = self._actions_taken(self._policy_at, attempt)
            is_best = exact.by_state.q >= exact.by_state.values[:, None] - 2 * tolerance
            is_wrong = np.asarray((taken & ~is_best).any(axis=1) | ~taken.any(axis=1))
            if is_wrong.any():
                return Fault(attempt, exact, "policy", taken, is_wrong)
        return None

    def _raw_table(self, path: Path, attempt: Attempt) -> Array:
        table = table_at(path, attempt)
        if table is None:
            n_states = counted(len(attempt.probe.world.places), "state")
            raise Stopped(wrong(f"In a world of {n_states}, it returns a table of another size."))
        return table

    def _table(self, path: Path, attempt: Attempt) -> Array:
        return by_state(self._raw_table(path, attempt), attempt)

    def _actions_taken(self, path: Path, attempt: Attempt) -> Array:
        table = self._raw_table(path, attempt)
        if table.ndim == 1:
            table = table[:, None] == np.arange(N_ACTIONS)
        return by_state(table, attempt) > 0

    # The report on a function that is wrong

    def _failure(self, fault: Fault, mistake: Mistake | None) -> CodeReport:
        if mistake:
            report = wrong(f"It gives the answer {mistake.how}. {mistake.advice}", mistake.name)
        elif fault.kind == "policy" and self._values_at is not None:
            report = wrong("Its values are right, but its policy is not greedy on them.")
        else:
            report = wrong(UNKNOWN_MISTAKE)
        smallest = next(self._small_faults(), fault)
        return report.with_lines(self._explained(smallest), _case(smallest))

    def _small_faults(self) -> Iterator[Fault]:
        for probe in probes.small_for_planners():
            try:
                fault = self._fault_on(probe)
            except Stopped:  # that would be another fault than the one to show
                continue
            if fault:
                yield fault

    def _mistake(self, fault: Fault) -> Mistake | None:
        """Small cases match a mistake by chance, so a large case names it."""
        probe = fault.attempt.probe
        if probe.live_ends and not self._fault_on(Probe(probe.world)):
            return _IGNORES_TERMINATED
        if probe.split_rows and not self._fault_on(Probe(probe.world)):
            return _DROPS_REPEATS
        if probe == probes.now_or_later() and fault.wrong[0]:
            return _UNDISCOUNTED_CHOICE
        if probe == probes.end_first() and fault.wrong[-1] and fault.wrong.sum() == 1:
            return _SKIPS_LAST_STATE
        if fault.kind == "policy" or not np.isfinite(fault.yours).all():
            return None
        if are_whole_numbers(fault.yours):
            return _WHOLE_NUMBERS
        if self._stops_when_values_fall(fault):
            return _NO_ABS
        for mistake, values in slips.of_planner(fault.exact):
            if np.allclose(fault.yours, values, rtol=0, atol=self._tolerance):
                return mistake
        if self._is_some_policys_value(fault):
            return _STOPS_IMPROVING
        places = fault.exact.world.places
        report = check(places.view(fault.yours), fault.exact, tolerance=self._tolerance / 10)
        if report.mistake is None:
            return None
        how, _, advice = report.hint.removeprefix("This is the answer ").partition(". ")
        return Mistake(report.mistake, how.rstrip("."), advice)

    def _stops_when_values_fall(self, fault: Fault) -> bool:
        """It has passed the first probe. Where all values fall from 0, they fall too little."""
        if fault.attempt.probe != probes.falling():
            return False
        is_on_the_way = (fault.yours < 0) & (fault.yours > fault.exact.by_state.values)
        return bool(is_on_the_way.all()) and not self._fault_on(probes.rising())

    def _is_some_policys_value(self, fault: Fault) -> bool:
        """Whether in each state some action's backup gives that state's value again."""
        if self._evaluates:
            return False
        model = fault.exact.world.model
        backups = model.rewards + model.expect(fault.yours, model.gamma)
        return bool((abs(backups - fault.yours) < THETA * 100).any(axis=0).all())

    def _explained(self, fault: Fault) -> list[str]:
        """The world as the function got it, and one wrong state's backup from the right values."""
        attempt = fault.attempt
        world = fault.exact.world
        # A state that is nearer to the goal depends on fewer others.
        s = int(np.flatnonzero(fault.wrong)[-1])
        observation = int(world.places.slots[s])
        right_values = np.nan_to_num(fault.exact.values.ravel())
        lines = [
            f"The smallest case that fails has {len(world.places)} states and γ = {world.gamma:g}. "
            f"The right values are V = [{', '.join(map(number, right_values))}].",
            f"From state {observation}, as (probability, next state, reward, terminated):",
        ]
        writer = arithmetic.BackupWriter()
        action_values = []
        for a, action in enumerate(attempt.probe.actions):
            index = world.names.actions.index(action)
            terms = arithmetic.outcomes(
                world, fault.exact.by_state.values, world.nonterminal[s], index
            )
            action_values.append(arithmetic.action_value(terms, world.gamma))
            outcomes = ", ".join(map(_outcome_text, attempt.env.P[observation][a]))
            backup = " + ".join(writer.outcome(term, world.gamma) for term in terms)
            lines.append(f"  P[{observation}][{a}] = [{outcomes}]")
            lines.append(f"      is worth {backup} = {number(action_values[-1])}")
        if attempt.probe.live_ends:
            terminal = len(world.places) - 1
            outcome = _outcome_text(attempt.env.P[terminal][0][0])
            lines.append(f"State {terminal} is terminal. As in Taxi, it has rows all the same:")
            lines.append(f"  P[{terminal}][a] = [{outcome}]. They must not count.")

        if fault.kind == "policy":
            taken = [world.names.actions[a] for a in np.flatnonzero(fault.yours[s])]
            yours = " or ".join(str(attempt.probe.actions.index(action)) for action in taken)
            best = int(np.argmax(action_values))
            return [*lines, f"So action {best} is best there, and yours takes {yours or 'none'}."]
        how = "the greatest of these"
        if self._evaluates:
            chances = ", ".join(map(number, attempt.policy[observation]))
            lines.append(f"The policy takes those actions with the probabilities [{chances}].")
            how = writer.average(attempt.policy[observation], action_values)
        expected = number(fault.exact.by_state.values[s])
        yours = _told(fault.yours[s])
        return [*lines, f"So V[{observation}] is {how}, which is {expected}. Yours is {yours}."]


def _told(value: float) -> str:
    return "not a number" if np.isnan(value) else number(value)


def _outcome_text(outcome: tuple[float, int, float, bool]) -> str:
    probability, next_state, reward, terminated = outcome
    return f"({probability:.4g}, {next_state}, {reward:g}, {terminated})"


def _case(fault: Fault) -> Case:
    exact = fault.exact
    wrong_states = exact.world.places.where(fault.wrong)
    if fault.kind == "policy":
        return Case(exact.world, "policy", fault.yours, exact.by_state.arrows, wrong_states)
    expected = exact.by_state.values[:, None]
    return Case(exact.world, "values", fault.yours[:, None], expected, wrong_states)
