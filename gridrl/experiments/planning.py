"""Running dynamic programming on a world, with every sweep or round kept."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise

import numpy as np

from gridrl.algorithms import dynamic_programming
from gridrl.exact.chains import ExactValues, difference, policy_values
from gridrl.exact.improvement import Evaluation, PolicyImprovement, made_greedy, solve_steps
from gridrl.exact.limits import check_loops
from gridrl.exact.linear_system import DENSE_STATES
from gridrl.exact.operators import backup, greedy_on, greedy_within
from gridrl.exact.optimum import optimum
from gridrl.exact.sweeps import Sweeps, in_place_groups
from gridrl.experiments.arguments import PolicyLike
from gridrl.experiments.results import Result, Tables
from gridrl.experiments.snapshots import thinned
from gridrl.lazy import lazy
from gridrl.mdp.model import Array, Model, evenly
from gridrl.parameters import Count, Flag, Number
from gridrl.progress import report
from gridrl.worlds.base import AnyWorld, as_world
from gridrl.worlds.policies import policy_table

STOPPING = 1e-3  # what an iteration may still lack when it stops, as a share of a value


@dataclass(frozen=True)
class Tolerance(Number):
    def describe(self, value: float | None) -> str:
        assert value is not None  # a tolerance cannot be left unset
        change = np.format_float_positional(value, trim="-")
        return f"stops once no value changes by more than {change}"


TOLERANCE = Tolerance(
    "tolerance",
    label="Tolerance",
    default=1e-6,
    help="Stop when no value changes by more than this in a sweep.",
    high=1e6,
    step=1e-6,
    symbol="θ",
)
MAX_SWEEPS = Count(
    "max_sweeps",
    label="Sweep cap",
    default=2000,
    help="Stop after this many sweeps, even if the values still change.",
    low=0,
    step=100,
)
MAX_ROUNDS = Count("max_rounds", label="Round cap", default=1000)
IN_PLACE = Flag(
    "in_place",
    label="In place",
    default=False,
    help="Use each new value at once, in reading order. If this is off, a sweep uses only the "
    "previous sweep's values.",
    off="each sweep uses the values of the one before",
)


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """Where an iteration stopped, and how it got there."""

    state_history: list[Array]  # values by state: from sweep 0, or from the starting policy
    converged: bool  # False if the cap on sweeps or rounds stopped the iteration
    in_place: bool = False
    # Only policy iteration has these two.
    round_policies: tuple[Array, ...] = ()  # (state, action): True for each action that is taken
    sweeps: Sequence[int] = ()  # how many each round made, if evaluation was by sweeps

    @property
    def iterations(self) -> int:
        """How many sweeps were made or, in policy iteration, how many policies were evaluated."""
        if self.round_policies:
            return len(self.round_policies)
        return len(self.state_history) - 1

    @property
    def backed_up(self) -> Array:
        """The action values, (state, action), that the last sweep made its values from."""
        model = self.world.model
        before, after = self.state_history[-2:]
        V = before.copy()
        Q = model.rewards.copy()  # (action, state)
        # The last sweep again. With two arrays, all the states are backed up together.
        groups = in_place_groups(model) if self.in_place else [slice(None)]
        for states in groups:
            Q[:, states] += model.expect(V, model.gamma, states)
            V[states] = after[states]
        return np.where(model.allowed, Q.T, np.nan)

    @lazy
    def greedy_policy(self) -> Array:
        """The policy that is greedy on these very values, shaped like `policy`."""
        policy = evenly(greedy_on(self.world.model, self.by_state.values))
        return np.nan_to_num(self.world.places.view(policy))

    @lazy
    def history(self) -> Array:
        """The values after each sweep or round, each shaped like `values`."""
        return np.array([self.world.places.view(V) for V in self.state_history])

    @lazy
    def changes(self) -> Array:
        """The largest change that each iteration made."""
        return np.array([distance(old, new) for old, new in pairwise(self.state_history)])

    @lazy
    def errors(self) -> Array:
        """The largest distance from the exact answer, for each entry of the history."""
        model = self.world.model
        if self.fixed_policy:
            exact_values = policy_values(model, self.by_state.policy)
        else:
            exact_values = optimum(model).exact.values
        return np.array([distance(V, exact_values) for V in self.state_history])

    def sampled(self, most: int) -> list[int]:
        """At most `most` indexes into the history, with the first and the last among them."""
        return thinned(len(self.state_history) - 1, most)

    def abridged(self, most: int) -> "Plan":
        """A light copy. Its history is NaN but for the sampled entries and the one before each."""
        sampled = set(self.sampled(most))
        kept = sampled | {k - 1 for k in sampled}
        blank = np.full(self.world.model.n_states, np.nan)
        history = [V if k in kept else blank for k, V in enumerate(self.state_history)]
        light = replace(self, state_history=history)
        # The copy could not work these out from its own history.
        vars(light).update(changes=self.changes, errors=self.errors)
        return light


def evaluate_by_sweeps(
    world: AnyWorld,
    policy: PolicyLike = "uniform",
    *,
    in_place: bool = False,
    tolerance: float = TOLERANCE.default,
    max_sweeps: int = MAX_SWEEPS.default,
    seed: int = 0,
) -> Plan:
    """Iterative policy evaluation: a fixed policy's values, found by sweeping the states.

    The sweeps stop once no value changes by more than `tolerance`, or after `max_sweeps`.
    `in_place` uses each new value at once. Otherwise a sweep reads the sweep before.
    `seed` draws the "random" policy.
    """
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
    """Value iteration. The result's policy is greedy on the values of the last sweep.

    Once the sweeps have converged, it also keeps the ties that only their own error breaks.
    The sweeps stop once no value changes by more than `tolerance`, or after `max_sweeps`.
    `in_place` uses each new value at once. Otherwise a sweep reads the sweep before.
    """
    world = as_world(world)
    plan = swept(world, world.model, None, in_place, tolerance, max_sweeps)
    if not plan.converged:
        return plan
    before, V = plan.state_history[-2:]
    if np.array_equal(before, V):  # values that no longer move have no error
        return plan
    # A large world's optimum costs more than its sweeps, and two arrays keep symmetric ties anyway.
    if not plan.in_place and world.model.n_states >= DENSE_STATES:
        return plan
    arrows = _with_lost_ties(world.model, V, plan.by_state.arrows)
    return replace(plan, by_state=plan.by_state._replace(policy=evenly(arrows), arrows=arrows))


def _with_lost_ties(model: Model, V: Array, arrows: Array) -> Array:
    """Sweeps stop just short of their limit, which can break a tie that is really there.

    An action that is close behind may also be really worse, and only the optimum can tell.
    """
    close_behind = greedy_within(model, V, STOPPING) & ~arrows
    if not close_behind.any():
        return arrows
    return arrows | (close_behind & optimum(model).best)


def policy_iteration(
    world: AnyWorld,
    policy: PolicyLike = "uniform",
    *,
    max_rounds: int = MAX_ROUNDS.default,
    seed: int = 0,
    tolerance: float | None = None,
    max_sweeps: int | None = None,
    in_place: bool = False,
) -> Plan:
    """Policy iteration from `policy`, until the policy is stable or `max_rounds` are done.

    Each policy is evaluated exactly, by a linear solve. Give `tolerance`, `max_sweeps` or
    `in_place` to evaluate by sweeps instead. `seed` draws the "random" policy.
    """
    world = as_world(world)
    first_policy = policy_table(world, policy, seed)
    steps = _improvement_steps(world.model, in_place, tolerance, max_sweeps)
    rounds = dynamic_programming.policy_iteration(steps, first_policy)

    history = []
    round_policies = []
    for pi, evaluation in islice(rounds, MAX_ROUNDS.check(max_rounds)):
        history.append(evaluation.exact.values)
        round_policies.append(pi > 0)
    converged = next(rounds, None) is None

    arrows = None
    if converged:
        arrows = evaluation.greedy | round_policies[-1]
        check_loops(world.model, evaluation.exact.values, arrows)
        if isinstance(steps, SweptImprovement):
            arrows = _with_lost_ties(world.model, evaluation.exact.values, arrows)
    sweep_counts = []
    if isinstance(steps, SweptImprovement):
        # The test of convergence may have evaluated one round more.
        sweep_counts = steps.sweep_counts[: len(round_policies)]
    last = Tables.exact(world, pi, evaluation.exact, arrows)
    return Plan(world, last, history, converged, in_place, tuple(round_policies), sweep_counts)


def _improvement_steps(
    model: Model, in_place: bool, tolerance: float | None, max_sweeps: int | None
) -> PolicyImprovement:
    """Steps that evaluate exactly, unless any setting for sweeps is given."""
    if not IN_PLACE.check(in_place) and tolerance is None and max_sweeps is None:
        return PolicyImprovement(model)
    if tolerance is None:
        tolerance = TOLERANCE.default
    if max_sweeps is None:
        max_sweeps = MAX_SWEEPS.default
    at_least_one = replace(MAX_SWEEPS, low=1)
    return SweptImprovement(
        model, in_place, TOLERANCE.check(tolerance), at_least_one.check(max_sweeps)
    )


class SweptImprovement(PolicyImprovement):
    """Policy iteration's steps as in the book's box: each evaluation sweeps on from the last V."""

    def __init__(self, model: Model, in_place: bool, tolerance: float, max_sweeps: int) -> None:
        super().__init__(model)
        self._new_sweeps = partial(Sweeps, model, in_place, tolerance, max_sweeps)
        self._sweeps = self._new_sweeps()  # of the latest round
        self.sweep_counts: list[int] = []  # by round

    def evaluate(self, policy: Array) -> Evaluation:
        last_values = self._sweeps.history[-1]
        self._sweeps = self._new_sweeps(last_values)
        dynamic_programming.policy_evaluation(self._sweeps, policy.T.copy())
        self.sweep_counts.append(len(self._sweeps.history) - 1)
        report(solve_steps(self.model))
        V = self._sweeps.history[-1].copy()  # a view would keep every sweep in memory
        best = greedy_on(self.model, V)
        return Evaluation(ExactValues.finite(V), greedy=best, preferred=best)

    def improve(self, policy: Array, evaluation: Evaluation) -> Array:
        """Returning `policy` itself ends the rounds.

        A stable policy proves nothing while its values still move, so the rounds then go on.
        """
        improved = made_greedy(policy, evaluation.preferred)
        if self._sweeps.converged and np.array_equal(improved, policy):
            return policy
        return improved


def swept(
    world: AnyWorld,
    model: Model,
    policy: Array | None,
    in_place: bool,
    tolerance: float,
    max_sweeps: int,
) -> Plan:
    """Iterative policy evaluation or, if `policy` is None, value iteration.

    `model` is the world's own model, or any other with the same states.
    """
    in_place = IN_PLACE.check(in_place)
    sweeps = Sweeps(model, in_place, TOLERANCE.check(tolerance), MAX_SWEEPS.check(max_sweeps))
    is_fixed = policy is not None
    if policy is None:
        dynamic_programming.value_iteration(sweeps)
        policy = evenly(greedy_on(model, sweeps.history[-1]))
    else:
        dynamic_programming.policy_evaluation(sweeps, policy.T.copy())
    V = sweeps.history[-1]
    Q = backup(model, V, model.gamma).T
    last = Tables.planned(world, V, Q, policy)
    return Plan(world, last, sweeps.history, sweeps.converged, in_place, fixed_policy=is_fixed)


def distance(one: Array, other: Array) -> float:
    """The largest difference between two arrays of values."""
    return float(abs(difference(one, other)).max())
