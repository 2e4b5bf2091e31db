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
from gridrl.experiments.results import Result
from gridrl.experiments.snapshots import Snapshot
from gridrl.experiments.solving import evaluated, solve
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.progress import report
from gridrl.worlds.base import AnyWorld


@dataclass(frozen=True)
class Score:
    """NaN stands for a measure that does not apply, as a policy's do not to a prediction."""

    policy_value: float  # the exact start value of the greedy policy
    gap: float  # how far that is below the optimum
    optimal_share: float  # of the reachable states with a choice, those with only optimal arrows
    value_error: float  # root mean square, over reachable states whose exact value is finite
    arrives: bool  # whether the policy is certain to end the episode


class _Aim(NamedTuple):
    exact: Result
    reachable: Array


class Scorer:
    """Holds a run's snapshots against the exact answer for the world that was in force."""

    def __init__(self, run: Run) -> None:
        self.run, self.predicts = run, run.learner.predicts
        self._aims: dict[AnyWorld, _Aim] = {}
        self._policy_values: dict[tuple[AnyWorld, bytes], float] = {}

    def _aim(self, world: AnyWorld) -> _Aim:
        if world not in self._aims and self.predicts:
            setup = self.run.setup
            phase = setup.timeline.phases[setup.timeline.worlds.index(world)]
            policy = setup.policy(POLICY.name)[phase.states]
            self._aims[world] = _predicted(world, policy.tobytes())
        elif world not in self._aims:
            self._aims[world] = _Aim(solve(world), reachable(world.model))
        return self._aims[world]

    def exact(self, world: AnyWorld | None = None) -> Result:
        """The optimum or, for a prediction, its policy's values. By default, at the run's end."""
        world = world or self.run.world
        return replace(self._aim(world).exact, world=world)  # an equal world may have other names

    @property
    def work(self) -> int:
        """What its exact evaluations have cost, in steps of learning."""
        worlds = [*self._aims, *(world for world, _ in self._policy_values)]
        return sum(solve_steps(world.model) for world in worlds)

    def policy_value(self, shot: Snapshot) -> float:
        if self.predicts:
            return np.nan
        model, policy = shot.world.model, shot.policy
        if (key := (shot.world, policy.tobytes())) not in self._policy_values:
            self._policy_values[key] = model.start_value(policy_values(model, policy))
            report(solve_steps(model))
        return self._policy_values[key]

    def value_error(self, shot: Snapshot) -> float:
        exact, reached = self._aim(shot.world)
        counted = reached & np.isfinite(exact.by_state.values)
        errors = shot.values[counted] - exact.by_state.values[counted]
        return sqrt(errors @ errors / len(errors)) if len(errors) else np.nan

    def start_error(self, shot: Snapshot) -> float:
        """The square of how far the start's estimate is from its exact value."""
        estimate = np.array(shot.world.model.start_value(shot.values))
        return float(difference(estimate, np.array(self._aim(shot.world).exact.start_value)) ** 2)

    def best_openings(self) -> Array:
        """For each episode, whether its first action was optimal. NaN if the map changes."""
        run, (s, a) = self.run, self.run.openings.T
        if self.predicts or run.first_world.changes_at:
            return np.full(len(s), np.nan)
        allowed, best = run.world.model.allowed, self._aim(run.world).exact.by_state.arrows
        first = np.append(0, allowed.sum(axis=1).cumsum())
        return best[allowed][first[s] + a].astype(float)

    def weighted_error(self, shot: Snapshot) -> float:
        """A prediction's error, weighted by the policy's visits as `linear_fit`'s is."""
        exact = self.exact(shot.world).by_state
        mu = on_policy_distribution(Chain(shot.world.model, exact.policy))
        return weighted_error(shot.values, exact.values, mu)

    def score(self) -> Score:
        last, model, own = self.run.snapshots[-1], self.run.world.model, self.run.by_state
        (exact, reached), value = self._aim(self.run.world), self.policy_value(last)
        right = (own.known & ~wrong_arrows(own.arrows, exact))[reached & model.has_choice]
        return Score(
            policy_value=value,
            gap=float(np.maximum(difference(np.array(exact.start_value), np.array(value)), 0)),
            optimal_share=np.nan if self.predicts or not len(right) else float(right.mean()),
            value_error=self.value_error(last),
            arrives=Chain(model, own.policy).arrives(),
        )


@lru_cache(maxsize=2)  # every seed of a comparison needs the same
def _predicted(world: AnyWorld, policy: bytes) -> _Aim:
    table = np.frombuffer(policy).reshape(world.model.allowed.shape)
    return _Aim(evaluated(world, table), Chain(world.model, table).reachable())


def wrong_arrows(arrows: Array, exact: Result) -> Array:
    """The states with an arrow that is not among the exact answer's, ties included."""
    return np.logical_or.reduce(arrows & ~exact.by_state.arrows, axis=-1)


def score(run: Run) -> Score:
    """A run against the optimum or, for a prediction, against its policy's exact values."""
    if not isinstance(run, Run):
        raise GridRLError(f"{quote(run)} is not a run. Give score what train returns.")
    return Scorer(run).score()
