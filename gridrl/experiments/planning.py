"""Running dynamic programming on a world, with every sweep or round kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from gridrl.algorithms import dynamic_programming
from gridrl.exact.chains import ExactValues, difference, policy_values
from gridrl.exact.improvement import Evaluation, PolicyImprovement, made_greedy, solve_steps
from gridrl.exact.limits import check_loops
from gridrl.exact.operators import backup, greedy_on
from gridrl.exact.optimum import optimum
from gridrl.exact.sweeps import Sweeps, in_place_groups
from gridrl.experiments.results import Result, Tables
from gridrl.experiments.snapshots import thinned
from gridrl.lazy import lazy
from gridrl.mdp.model import Array, Model, evenly
from gridrl.parameters import Count, Flag, Number
from gridrl.progress import report
from gridrl.worlds.base import AnyWorld, as_world
from gridrl.worlds.policies import policy_table


@dataclass(frozen=True)
class Tolerance(Number):
    def describe(self, value: Any) -> str:
        change = np.format_float_positional(value, trim="-")
        return f"stops once no value changes by more than {change}"


TOLERANCE = Tolerance(
    "tolerance",
    label="Tolerance",
    default=1e-6,
    help="Stop once a sweep changes no value by more.",
    high=1e6,
    step=1e-6,
    symbol="θ",
)
MAX_SWEEPS = Count(
    "max_sweeps",
    label="Sweep cap",
    default=2000,
    help="Stop here even if values still move.",
    low=0,
    step=100,
)
MAX_ROUNDS = Count("max_rounds", label="Round cap", default=1000)
IN_PLACE = Flag(
    "in_place",
    label="In place",
    default=False,
    help="Use each new value at once, in reading order. Off, a sweep keeps two arrays.",
    off="each sweep uses the values of the one before",
)


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """Where an iteration stopped, and how it got there."""

    state_history: list[Array]  # values by state: from sweep 0, or from the starting policy
    converged: bool  # False if the cap stopped it
    in_place: bool = False
    round_policies: tuple[Array, ...] = ()  # policy iteration's, True where (state, action) is used
    sweeps: Sequence[int] = ()  # in each of its rounds, if it evaluates by sweeps

    @property
    def iterations(self) -> int:
        """Sweeps made, or policies evaluated."""
        return len(self.round_policies) or len(self.state_history) - 1

    @property
    def backed_up(self) -> Array:
        """The action values, (state, action), that the last sweep made its values from."""
        model, (V, after) = self.world.model, self.state_history[-2:]
        V, Q = V.copy(), model.rewards.copy()
        for s in in_place_groups(model) if self.in_place else [slice(None)]:
            Q[:, s] += model.expect(V, model.gamma, s)
            V[s] = after[s]
        return np.where(model.allowed, Q.T, np.nan)

    @lazy
    def history(self) -> Array:
        """The values after each sweep or round, each shaped like `values`."""
        return np.array([self.world.view(V) for V in self.state_history])

    @lazy
    def changes(self) -> Array:
        """The largest change that each iteration made."""
        return np.array(list(map(distance, self.state_history, self.state_history[1:])))

    @lazy
    def errors(self) -> Array:
        """The largest distance from the exact answer, for each entry of the history."""
        model, policy = self.world.model, self.by_state.policy
        values = policy_values(model, policy) if self.fixed_policy else optimum(model).exact.values
        return np.array([distance(V, values) for V in self.state_history])

    def sampled(self, most: int) -> list[int]:
        """At most so many entries of the history, the first and the last among them."""
        return thinned(len(self.state_history) - 1, most)

    def abridged(self, most: int) -> "Plan":
        """A light copy. Its history is NaN but for those entries, and the one before each."""
        kept = {k - back for k in self.sampled(most) for back in (0, 1)}
        blank = np.full(self.world.model.n_states, np.nan)
        history = [V if k in kept else blank for k, V in enumerate(self.state_history)]
        light = replace(self, state_history=history)
        vars(light).update(changes=self.changes, errors=self.errors)
        return light


def evaluate_by_sweeps(
    world: AnyWorld,
    policy: Any = "uniform",
    *,
    in_place: bool = False,
    tolerance: float = TOLERANCE.default,
    max_sweeps: int = MAX_SWEEPS.default,
    seed: int = 0,
) -> Plan:
    """Iterative policy evaluation. The seed draws the "random" policy."""
    world = as_world(world)
    table = policy_table(world, policy, seed)
    return swept(world, world.model, table, in_place, tolerance, max_sweeps)


def value_iteration(
    world: AnyWorld,
    *,
    in_place: bool = False,
    tolerance: float = TOLERANCE.default,
    max_sweeps: int = MAX_SWEEPS.default,
) -> Plan:
    """Value iteration, with the policy that is greedy on its last sweep."""
    world = as_world(world)
    return swept(world, world.model, None, in_place, tolerance, max_sweeps)


class SweptImprovement(PolicyImprovement):
    """Policy iteration's steps as the book's box has them: evaluation sweeps on from the last V."""

    def __init__(self, model: Model, in_place: bool, tolerance: float, max_sweeps: int) -> None:
        super().__init__(model)
        self._sweeping = partial(Sweeps, model, in_place, tolerance, max_sweeps)
        self._sweeps = self._sweeping()
        self.counts: list[int] = []

    def evaluate(self, policy: Array) -> Evaluation:
        self._sweeps = self._sweeping(self._sweeps.history[-1])
        dynamic_programming.policy_evaluation(self._sweeps, policy.T.copy())
        self.counts.append(len(self._sweeps.history) - 1)
        report(solve_steps(self.model))
        V = self._sweeps.history[-1].copy()  # or it would keep every sweep alive
        best = greedy_on(self.model, V)
        return Evaluation(ExactValues.finite(V), best, best)

    def improve(self, policy: Array, evaluation: Evaluation) -> Array:
        """A stable policy proves nothing while its values still move, so the rounds then go on."""
        improved = made_greedy(policy, evaluation.preferred)
        return policy if self._sweeps.converged and np.array_equal(improved, policy) else improved


def policy_iteration(
    world: AnyWorld,
    policy: Any = "uniform",
    *,
    max_rounds: int = MAX_ROUNDS.default,
    seed: int = 0,
    tolerance: float | None = None,
    max_sweeps: int | None = None,
    in_place: bool = False,
) -> Plan:
    """Policy iteration, from the given policy.

    Evaluation is exact. Given any of the last three settings, it is by sweeps instead.
    """
    world, sweeps = as_world(world), list[int]()
    start, steps = policy_table(world, policy, seed), PolicyImprovement(world.model)
    if IN_PLACE.check(in_place) or (tolerance, max_sweeps) != (None, None):
        tolerance = TOLERANCE.check(TOLERANCE.default if tolerance is None else tolerance)
        cap = replace(MAX_SWEEPS, low=1).check(
            MAX_SWEEPS.default if max_sweeps is None else max_sweeps
        )
        steps = SweptImprovement(world.model, in_place, tolerance, cap)
        sweeps = steps.counts
    rounds = dynamic_programming.policy_iteration(steps, start)
    history, policies = [], []
    for table, (exact, greedy, _) in islice(rounds, MAX_ROUNDS.check(max_rounds)):  # noqa: B007
        history.append(exact.values)
        policies.append(table > 0)
    converged = next(rounds, None) is None
    if converged:
        check_loops(world.model, exact.values, greedy | policies[-1])
    last = Tables.exact(world, table, exact, greedy | policies[-1] if converged else None)
    return Plan(world, last, history, converged, in_place, tuple(policies), sweeps[: len(policies)])


def swept(
    world: AnyWorld,
    model: Model,
    policy: Array | None,
    in_place: bool,
    tolerance: float,
    max_sweeps: int,
) -> Plan:
    """Policy evaluation, or with no policy value iteration, of a model with the world's states."""
    in_place = IN_PLACE.check(in_place)
    sweeps = Sweeps(model, in_place, TOLERANCE.check(tolerance), MAX_SWEEPS.check(max_sweeps))
    if policy is None:
        dynamic_programming.value_iteration(sweeps)
    else:
        dynamic_programming.policy_evaluation(sweeps, policy.T.copy())
    V, is_fixed = sweeps.history[-1], policy is not None
    policy = evenly(greedy_on(model, V)) if policy is None else policy
    last = Tables.planned(world, V, backup(model, V, model.gamma).T, policy)
    return Plan(world, last, sweeps.history, sweeps.converged, in_place, fixed_policy=is_fixed)


def distance(one: Array, other: Array) -> float:
    return float(abs(difference(one, other)).max())
