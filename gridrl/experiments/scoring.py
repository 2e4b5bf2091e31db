"""Holding what a learner found against the exact answer."""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

import numpy as np

from gridrl.declaring import POLICY
from gridrl.errors import GridRLError, quote
from gridrl.exact.chains import Chain, difference, policy_values, reachable
from gridrl.exact.fitting import on_policy_distribution, weighted_error
from gridrl.exact.improvement import solve_steps
from gridrl.experiments.results import OwnResult, Result
from gridrl.experiments.snapshots import Snapshot
from gridrl.experiments.solving import evaluated, solve
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.progress import report
from gridrl.worlds.base import AnyWorld


@dataclass(frozen=True)
class Score:
    """A measure is NaN where it does not apply. So a prediction's policy value is NaN."""

    policy_value: float  # the exact start value of the greedy policy
    gap: float  # how far the policy value is below the optimum
    optimal_share: float  # of the reachable states with a choice, the share with optimal arrows
    value_error: float  # root mean square, over reachable states whose exact value is finite
    arrives: bool  # whether the policy is certain to end the episode


def score(run: Run | OwnResult) -> Score:
    """How near a run or your own result came to the optimum.

    A prediction's run is held against its policy's exact values.
    """
    if isinstance(run, OwnResult):
        return _score_of_own(run)
    if not isinstance(run, Run):
        raise GridRLError(f"{quote(run)} is not a run. Give score what train or result returns.")
    return Scorer(run).score()


class _Truth(NamedTuple):
    """What a run should learn in one world."""

    exact: Result
    reachable: Array  # (state,) True for the states that count

    @classmethod
    def optimal(cls, world: AnyWorld) -> "_Truth":
        return cls(solve(world), reachable(world.model))

    def gap(self, policy_value: float) -> float:
        shortfall = difference(np.array(self.exact.start_value), np.array(policy_value))
        return float(np.maximum(shortfall, 0))

    def optimal_share(self, arrows: Array) -> float:
        """A state with no arrow is unknown, and so is not optimal."""
        counts = self.reachable & self.exact.world.model.has_choice
        if not counts.any():
            return np.nan
        is_optimal = arrows.any(axis=1) & ~wrong_arrows(arrows, self.exact)
        return float(is_optimal[counts].mean())

    def value_error(self, values: Array) -> float:
        exact_values = self.exact.by_state.values
        counts = self.reachable & np.isfinite(exact_values)
        errors = values[counts] - exact_values[counts]
        if len(errors) == 0:
            return np.nan
        return sqrt(errors @ errors / len(errors))


def _score_of_own(result: OwnResult) -> Score:
    model = result.world.model
    tables = result.by_state
    truth = _Truth.optimal(result.world)
    policy_value = model.start_value(policy_values(model, tables.policy))
    return Score(
        policy_value=policy_value,
        gap=truth.gap(policy_value),
        optimal_share=truth.optimal_share(tables.arrows),
        value_error=truth.value_error(tables.values),
        arrives=Chain(model, tables.policy).arrives(),
    )


class Scorer:
    """Holds each snapshot of a run against the exact answer for the snapshot's own world."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.predicts = run.learner.predicts
        # Exact answers are slow to find, so each is kept.
        self._truths: dict[AnyWorld, _Truth] = {}
        self._policy_values: dict[tuple[AnyWorld, bytes], float] = {}

    def _truth(self, world: AnyWorld) -> _Truth:
        if world not in self._truths:
            self._truths[world] = self._find_truth(world)
        return self._truths[world]

    def _find_truth(self, world: AnyWorld) -> _Truth:
        if not self.predicts:
            return _Truth.optimal(world)
        setup = self.run.setup
        phase = setup.timeline.phases[setup.timeline.worlds.index(world)]
        policy = setup.policy(POLICY.name)[phase.states]
        return _truth_of_policy(world, policy.tobytes())

    def exact(self, world: AnyWorld | None = None) -> Result:
        """The optimum or, for a prediction, its policy's values. By default, in the last world."""
        world = world or self.run.world
        # The kept answer may be of an equal world that names its states in another way.
        return replace(self._truth(world).exact, world=world)

    @property
    def work(self) -> int:
        """What the exact evaluations so far have cost, in steps of learning."""
        on_truths = sum(solve_steps(world.model) for world in self._truths)
        on_policies = sum(solve_steps(world.model) for world, _ in self._policy_values)
        return on_truths + on_policies

    def policy_value(self, snapshot: Snapshot) -> float:
        """The exact start value of the snapshot's policy."""
        if self.predicts:
            return np.nan
        model = snapshot.world.model
        policy = snapshot.policy
        key = (snapshot.world, policy.tobytes())
        if key not in self._policy_values:
            self._policy_values[key] = model.start_value(policy_values(model, policy))
            report(solve_steps(model))
        return self._policy_values[key]

    def value_error(self, snapshot: Snapshot) -> float:
        """The root mean square error, over the reachable states whose exact value is finite."""
        return self._truth(snapshot.world).value_error(snapshot.values)

    def start_error(self, snapshot: Snapshot) -> float:
        """The square of how far the start's estimate is from its exact value."""
        estimate = snapshot.world.model.start_value(snapshot.values)
        exact_value = self._truth(snapshot.world).exact.start_value
        error = difference(np.array(estimate), np.array(exact_value))
        return float(error**2)

    def best_openings(self) -> Array:
        """For each episode, 1 if its first action was optimal, else 0. NaN if the map changes."""
        run = self.run
        s, a = run.openings.T
        if self.predicts or run.first_world.timeline.changes_at:
            return np.full(len(s), np.nan)
        # `a` counts only the actions that a state allows, so list the allowed pairs in one row.
        allowed = run.world.model.allowed
        pair_is_best = self._truth(run.world).exact.by_state.arrows[allowed]
        first_pair = np.append(0, allowed.sum(axis=1).cumsum())  # by state
        return pair_is_best[first_pair[s] + a].astype(float)

    def weighted_error(self, snapshot: Snapshot) -> float:
        """A prediction's error, weighted by the policy's visits as in `linear_fit`."""
        exact = self.exact(snapshot.world).by_state
        mu = on_policy_distribution(Chain(snapshot.world.model, exact.policy))
        return weighted_error(snapshot.values, exact.values, mu)

    def score(self) -> Score:
        """The score of what the run ended with."""
        run = self.run
        last = run.snapshots[-1]
        truth = self._truth(run.world)
        policy_value = self.policy_value(last)
        return Score(
            policy_value=policy_value,
            gap=truth.gap(policy_value),
            optimal_share=np.nan if self.predicts else truth.optimal_share(run.by_state.arrows),
            value_error=self.value_error(last),
            arrives=Chain(run.world.model, run.by_state.policy).arrives(),
        )


@lru_cache(maxsize=2)  # every seed of a comparison needs the same answer
def _truth_of_policy(world: AnyWorld, policy_bytes: bytes) -> _Truth:
    """The policy comes as bytes, because an array cannot be a cache's key."""
    policy = np.frombuffer(policy_bytes).reshape(world.model.allowed.shape)
    return _Truth(evaluated(world, policy), Chain(world.model, policy).reachable())


def wrong_arrows(arrows: Array, exact: Result) -> Array:
    """True for each state with an arrow that is not among the exact answer's, ties included."""
    return np.logical_or.reduce(arrows & ~exact.by_state.arrows, axis=-1)
