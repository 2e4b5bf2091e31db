"""Exact answers about a world: the optimum, a policy's values, their linear fits, and flips."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from gridrl.declaring import FEATURES, is_linear
from gridrl.errors import GridRLError
from gridrl.exact import fitting
from gridrl.exact.chains import Chain
from gridrl.exact.flips import find_flips
from gridrl.exact.limits import HIGHEST_DISCOUNT, check_gamma
from gridrl.exact.optimum import optimise, optimum, softened
from gridrl.experiments.results import Result, Tables
from gridrl.mdp.model import Array
from gridrl.parameters import Choice, Count, Number
from gridrl.worlds.base import AnyWorld, as_world
from gridrl.worlds.features import feature_matrix
from gridrl.worlds.policies import policy_table

METHOD = Choice(
    "method", default="best", options={"best": "The best fit", "td": "TD's fixed point"}
)
RULE = Choice(
    "rule",
    label="Vary",
    default="step_reward",
    help="The rule that changes while the others stay as they are.",
    options={"step_reward": "Step reward", "gamma": "Discount γ", "noise": "Noise"},
)
MAX_FLIPS = Count("max_flips", default=30)


def solve(world: AnyWorld) -> Result:
    """The exact optimum. `arrows` holds all tied actions, and `policy` really earns the values."""
    world = as_world(world)
    return Result(world, Tables.exact(world, *optimum(world.model)))


def evaluate(
    world: AnyWorld, policy: Any = "uniform", *, seed: int = 0, actions: Sequence[str] | None = None
) -> Result:
    """A fixed policy's exact values, by a linear solve. The seed draws the "random" policy.

    `actions` is the order in which `policy` numbers the actions. The result uses the world's order.
    """
    world = as_world(world)
    return evaluated(world, policy_table(world, policy, seed, actions))


def evaluated(world: AnyWorld, policy: Array) -> Result:
    """As `evaluate`, for probabilities by state."""
    exact = Chain(world.model, policy).exact_values()
    return Result(world, Tables.exact(world, policy, exact), fixed_policy=True)


def best_soft_value(world: AnyWorld, epsilon: float) -> float:
    """The start value of the best policy that takes a random action with probability ε."""
    model, epsilon = as_world(world).model, Number("epsilon", default=0).check(epsilon)
    return model.start_value(optimise(softened(model, epsilon)).exact.values)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    error: float  # the root mean square distance from the true values, weighted by the visits
    visits: Array  # each state's share of the policy's steps, shaped like `values`


def linear_fit(
    world: AnyWorld, policy: Any = "uniform", *, features: Any = "plane", method: str = "best"
) -> Fit:
    """The best that any weights can do, which Monte Carlo tends to, or where TD ends up."""
    world, features, method = as_world(world), FEATURES.check(features), METHOD.check(method)
    chain = Chain(world.model, policy_table(world, policy))
    mu = fitting.on_policy_distribution(chain)
    values = true_values = chain.exact_values().values
    if not np.isfinite(true_values[mu > 0]).all():
        raise GridRLError("This policy's values are infinite, so no weights fit them. Lower γ.")
    if is_linear({FEATURES.name: features}):
        X = feature_matrix(world, features, world.slots)
        is_td = method == "td"
        values = fitting.td_fixed_point(X, mu, chain) if is_td else fitting.best_fit(X, mu, values)
    tables = Tables.planned(world, values, np.array(np.nan), chain.policy)
    error = fitting.weighted_error(values, true_values, mu)
    return Fit(world, tables, error, world.view(mu), fixed_policy=True)


class Interval(NamedTuple):
    low: float
    high: float
    optimum: Result  # at one value within the interval, which its world has


@dataclass(frozen=True)
class Flips:
    intervals: list[Interval]
    complete: bool  # False if the cap stopped the search before the top of the range

    @property
    def points(self) -> list[float]:
        return [interval.low for interval in self.intervals[1:]]


def policy_flips(
    world: AnyWorld, rule: str, low: float, high: float, *, max_flips: int = MAX_FLIPS.default
) -> Flips:
    """Each distinct optimal policy as a rule goes from `low` to `high`."""
    world = as_world(world)
    offered = Choice(RULE.name, options={name: "" for name in RULE.options if name in world.rules})
    check = world.rules[offered.check(rule)].check
    if not check(low) < check(high):
        raise GridRLError(f"The range from {low:g} to {high:g} is empty. Put the lower end first.")

    highest_probe = high
    if rule == "gamma":
        check_gamma(low)
        highest_probe = min(high, HIGHEST_DISCOUNT)

    def at(value: float) -> AnyWorld:
        return world.replace(**{rule: min(value, highest_probe)})

    edges, policies = find_flips(lambda x: at(x).model, low, high, MAX_FLIPS.check(max_flips))
    intervals: list[Interval] = []
    for (start, stop), policy in zip(pairwise(edges), policies, strict=True):
        middle = at((start + stop) / 2)
        best = Tables.exact(middle, *optimise(middle.model, policy))
        if intervals and np.array_equal(intervals[-1].optimum.by_state.arrows, best.arrows):
            intervals[-1] = intervals[-1]._replace(high=stop)
        else:
            intervals.append(Interval(start, stop, Result(middle, best)))
    return Flips(intervals, edges[-1] == high)
