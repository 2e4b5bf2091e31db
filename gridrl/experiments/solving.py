"""Exact answers about a world: the optimum, a policy's values, their linear fits, and flips."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gridrl.declaring import FEATURES, is_linear
from gridrl.errors import GridRLError
from gridrl.exact import fitting
from gridrl.exact.chains import Chain
from gridrl.exact.flips import find_flips
from gridrl.exact.limits import HIGHEST_DISCOUNT, check_gamma
from gridrl.exact.optimum import Optimum, optimise, optimum, softened
from gridrl.experiments.arguments import PolicyLike
from gridrl.experiments.results import Result, Tables
from gridrl.mdp.model import Array, Model
from gridrl.parameters import Choice, Count, Number
from gridrl.worlds.base import AnyWorld, as_world
from gridrl.worlds.features import feature_matrix
from gridrl.worlds.policies import policy_table
from gridrl.worlds.variable_rules import variable_rules

METHOD = Choice(
    "method", default="best", options={"best": "The best fit", "td": "TD's fixed point"}
)
RULE = Choice(
    "rule",
    label="Vary",
    default="step_reward",
    help="The rule that changes while the others stay as they are.",
    options=variable_rules(),
)
MAX_FLIPS = Count("max_flips", default=30)


def solve(world: AnyWorld) -> Result:
    """The exact optimal values, Q and policy.

    The result's `arrows` holds every optimal action, ties included. Its `policy` has one action
    in each state, and really earns the values.
    """
    world = as_world(world)
    return _optimal_result(world, optimum(world.model))


def _optimal_result(world: AnyWorld, found: Optimum) -> Result:
    return Result(world, Tables.exact(world, found.policy, found.exact, arrows=found.best))


def evaluate(
    world: AnyWorld,
    policy: PolicyLike = "uniform",
    *,
    seed: int = 0,
    actions: Sequence[str] | None = None,
) -> Result:
    """A fixed policy's exact values and Q, by a linear solve.

    `policy` is a name such as "uniform" or "optimal", a dict by state, rows of arrows, or an array.
    `seed` draws the "random" policy.
    `actions` is the order in which `policy` numbers the actions. The result uses the world's order.
    """
    world = as_world(world)
    return evaluated(world, policy_table(world, policy, seed, actions))


def evaluated(world: AnyWorld, policy: Array) -> Result:
    """As `evaluate`, for a policy that is already probabilities, (state, action)."""
    exact = Chain(world.model, policy).exact_values()
    return Result(world, Tables.exact(world, policy, exact), fixed_policy=True)


def best_soft_value(world: AnyWorld, epsilon: float) -> float:
    """The start value of the best policy that takes a random action with probability ε."""
    model = as_world(world).model
    epsilon = Number("epsilon", default=0).check(epsilon)
    best = optimise(softened(model, epsilon))
    return model.start_value(best.exact.values)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A policy's values, as nearly as weights over features can give them. `q` is NaN."""

    error: float  # the root mean square distance from the true values, weighted by the visits
    visits: Array  # each state's share of the policy's steps, shaped like `values`


def linear_fit(
    world: AnyWorld,
    policy: PolicyLike = "uniform",
    *,
    features: str | Array = "plane",
    method: str = "best",
) -> Fit:
    """The linear estimates of a policy's values that learning would end with, found exactly.

    `features` is the name of a set of features, or an array with each state's features.
    `method` is "best" for the least error that any weights have, which Monte Carlo tends to,
    or "td" for TD's fixed point.
    """
    world = as_world(world)
    features = FEATURES.check(features)
    method = METHOD.check(method)
    chain = Chain(world.model, policy_table(world, policy))
    mu = fitting.on_policy_distribution(chain)
    true_values = chain.exact_values().values
    if not np.isfinite(true_values[mu > 0]).all():
        raise GridRLError("This policy's values are infinite, so no weights fit them. Lower γ.")

    if is_linear({FEATURES.name: features}):
        X = feature_matrix(world, features, world.places.slots)
        if method == "td":
            values = fitting.td_fixed_point(X, mu, chain)
        else:
            values = fitting.best_fit(X, mu, true_values)
    else:  # a table can hold any values
        values = true_values

    tables = Tables.planned(world, values, q=np.array(np.nan), policy=chain.policy)
    error = fitting.weighted_error(values, true_values, mu)
    return Fit(world, tables, error, visits=world.places.view(mu), fixed_policy=True)


class Interval(NamedTuple):
    """A range of a rule's values, over which the optimal actions stay the same."""

    low: float
    high: float
    optimum: Result  # of a world whose rule has one value from the range


@dataclass(frozen=True)
class Flips:
    """What `policy_flips` returns. A flip is a change of the optimal policy."""

    intervals: list[Interval]
    complete: bool  # False if the cap stopped the search before the top of the range

    @property
    def points(self) -> list[float]:
        """The rule's value at each flip."""
        return [interval.low for interval in self.intervals[1:]]


def policy_flips(
    world: AnyWorld, rule: str, low: float, high: float, *, max_flips: int = MAX_FLIPS.default
) -> Flips:
    """Each distinct optimal policy, as one rule of the world goes from `low` to `high`.

    `rule` is "step_reward", "gamma" or "noise". The search stops after `max_flips` flips.
    """
    world = as_world(world)
    _check_range(world, rule, low, high)
    highest_probe = high
    if rule == "gamma":
        check_gamma(low)
        highest_probe = min(high, HIGHEST_DISCOUNT)

    def world_at(value: float) -> AnyWorld:
        return world.replace(**{rule: min(value, highest_probe)})

    def model_at(value: float) -> Model:
        return world_at(value).model

    edges, policies = find_flips(model_at, low, high, MAX_FLIPS.check(max_flips))
    intervals: list[Interval] = []
    for (start, stop), policy in zip(pairwise(edges), policies, strict=True):
        middle_world = world_at((start + stop) / 2)
        best = _optimal_result(middle_world, optimise(middle_world.model, policy))
        if intervals and _same_arrows(intervals[-1].optimum, best):
            intervals[-1] = intervals[-1]._replace(high=stop)
        else:
            intervals.append(Interval(start, stop, best))
    return Flips(intervals, complete=edges[-1] == high)


def _check_range(world: AnyWorld, rule: str, low: float, high: float) -> None:
    """Refuses a rule that the world lacks, an end that the rule forbids, and an empty range."""
    offered = world.rules.variable
    rule = Choice(RULE.name, options=offered).check(rule)
    parameter = world.rules[rule]
    if not parameter.check(low) < parameter.check(high):
        raise GridRLError(f"The range from {low:g} to {high:g} is empty. Put the lower end first.")


def _same_arrows(one: Result, other: Result) -> bool:
    return np.array_equal(one.by_state.arrows, other.by_state.arrows)
