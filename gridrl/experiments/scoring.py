"""Holding what a learner found against the exact answer."""

from dataclasses import dataclass
from functools import lru_cache
from math import sqrt

import numpy as np

from gridrl.declaring import POLICY
from gridrl.errors import GridRLError, quote
from gridrl.exact.chains import Chain, reachable
from gridrl.exact.evaluation import evaluate
from gridrl.exact.fitting import on_policy_distribution, weighted_error
from gridrl.exact.optimum import solve, solve_steps
from gridrl.exact.results import Result, difference
from gridrl.experiments.snapshots import Snapshot
from gridrl.experiments.training import Run, over_all_maps
from gridrl.lazy import lazy
from gridrl.progress import report
from gridrl.worlds.changing import phases, states_in_force
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.world import World


@dataclass(frozen=True)
class Score:
    """NaN stands for a measure that does not apply, as a policy's do not to a prediction."""

    policy_value: float  # the exact start value of the greedy policy
    gap: float  # how far that is below the optimum
    optimal_share: float  # of the reachable cells with a choice, those with only optimal arrows
    value_error: float  # root mean square, over reachable cells whose exact value is finite
    arrives: bool  # whether the policy is certain to end the episode


_evaluate_named = lru_cache(maxsize=2)(evaluate)  # every seed of a comparison needs the same


class Judge:
    """Holds a run against the exact answer for one of its maps: by default, the last."""

    def __init__(self, run: Run, world: World | None = None) -> None:
        self.run, self.world, self.predicts = run, world or run.world, run.learner.predicts
        self.model = model_of(self.world)
        self.exact = self._predicted() if self.predicts else solve(self.world)
        self._policy = self.model.from_grid(self.exact.policy if self.predicts else run.policy)
        self._exact_values = self.model.from_grid(self.exact.values)
        self._policy_values: dict[bytes, float] = {}

    def _predicted(self) -> Result:
        first, policy = self.run.first_world, self.run.settings["policy"]
        if isinstance(policy, str) and not first.change:
            return _evaluate_named(first, policy)
        phase = next(model for model in phases(first) if model.world == self.world)
        table = over_all_maps(first, POLICY, policy)[states_in_force(phase)]
        return evaluate(self.world, self.model.to_grid(table))

    @lazy
    def _before_change(self) -> "Judge":
        return Judge(self.run, self.run.first_world)

    def at(self, snapshot: Snapshot) -> "Judge":
        """The judge for the map that was in force then."""
        return self if snapshot.world == self.world else self._before_change

    @property
    def work(self) -> int:
        """What its exact evaluations have cost, in steps of learning."""
        earlier = self._before_change.work if self.world != self.run.first_world else 0
        return earlier + solve_steps(self.model) * (1 + len(self._policy_values))

    @lazy
    def reachable(self) -> Array:
        if self.predicts:
            return Chain(self.model, self._policy).reachable(self.model.starts)
        return reachable(self.model)

    @lazy
    def _counted(self) -> Array:
        return self.reachable & np.isfinite(self._exact_values)

    def policy_value(self, snapshot: Snapshot) -> float:
        if self.predicts:
            return np.nan
        if self.at(snapshot) is not self:
            return self.at(snapshot).policy_value(snapshot)
        policy = snapshot.policy
        if (key := policy.tobytes()) not in self._policy_values:
            exact = Chain(self.model, policy).exact_values(self.model.world.gamma)
            self._policy_values[key] = self.model.start_value(exact.values)
            report(solve_steps(self.model))
        return self._policy_values[key]

    def value_error(self, snapshot: Snapshot) -> float:
        if self.at(snapshot) is not self:
            return self.at(snapshot).value_error(snapshot)
        errors = (snapshot.values - self._exact_values)[self._counted]
        return sqrt(errors @ errors / len(errors)) if len(errors) else np.nan

    @lazy
    def _visit_shares(self) -> Array:
        return on_policy_distribution(self.model, self._policy)

    def weighted_error(self, snapshot: Snapshot) -> float:
        """A prediction's error, weighted by the policy's visits as `linear_fit`'s is."""
        judge = self.at(snapshot)
        return weighted_error(snapshot.values, judge._exact_values, judge._visit_shares)

    def score(self) -> Score:
        last, model = self.run.snapshots[-1], self.model
        value = self.policy_value(last)
        right = model.from_grid(self.run.known & ~mistakes(self.run.arrows, self.exact))
        right = right[self.reachable & model.has_choice]
        return Score(
            policy_value=value,
            gap=float(np.maximum(difference(np.array(self.exact.start_value), np.array(value)), 0)),
            optimal_share=np.nan if self.predicts else float(right.mean()),
            value_error=self.value_error(last),
            arrives=not Chain(model, self._policy).trapped()[model.starts].any(),
        )


def mistakes(arrows: Array, exact: Result) -> Array:
    """The cells with an arrow that is not among the exact answer's, ties included."""
    return np.logical_or.reduce(arrows & ~exact.arrows, axis=-1)


def score(run: Run) -> Score:
    """A run against the optimum or, for a prediction, against its policy's exact values."""
    if not isinstance(run, Run):
        raise GridRLError(f"{quote(run)} is not a run. Give score what train returns.")
    return Judge(run).score()
