"""Holding what a learner found against the exact answer."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import sqrt

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.exact.chains import Chain, reachable
from gridrl.exact.evaluation import evaluate
from gridrl.exact.optimum import solve, solve_steps
from gridrl.exact.results import Result, difference
from gridrl.experiments.training import Run, Snapshot
from gridrl.progress import report
from gridrl.worlds.model import Array, model_of


@dataclass(frozen=True)
class Score:
    """NaN stands for a measure that does not apply, as a policy's do not to a prediction."""

    policy_value: float  # the exact start value of the greedy policy
    gap: float  # how far that is below the optimum
    optimal_share: float  # of the reachable cells with a choice, those with only optimal arrows
    value_error: float  # root mean square, over reachable cells whose exact value is finite
    arrives: bool  # whether the policy is certain to end the episode


_evaluate_named = lru_cache(maxsize=3)(evaluate)  # every seed of a comparison needs the same


def _exact_answer(run: Run) -> Result:
    if not run.learner.predicts:
        return solve(run.world)
    name = run.settings["policy"]
    return (
        _evaluate_named(run.world, name)
        if isinstance(name, str)
        else evaluate(run.world, run.policy)
    )


class Judge:
    def __init__(self, run: Run) -> None:
        self.run, self.model = run, model_of(run.world)
        self.predicts = run.learner.predicts
        self.exact = _exact_answer(run)
        self._policy = self.model.from_grid(run.policy)
        self._exact_values = self.model.from_grid(self.exact.values)
        self._policy_values: dict[bytes, float] = {}

    @property
    def work(self) -> int:
        """What its exact evaluations have cost, in steps of learning."""
        return solve_steps(self.model) * (1 + len(self._policy_values))

    @cached_property
    def reachable(self) -> Array:
        if self.predicts:
            return Chain(self.model, self._policy).reachable(self.model.starts)
        return reachable(self.model)

    @cached_property
    def _counted(self) -> Array:
        return self.reachable & np.isfinite(self._exact_values)

    def policy_value(self, snapshot: Snapshot) -> float:
        if self.predicts:
            return np.nan
        policy = snapshot.policy
        if (key := policy.tobytes()) not in self._policy_values:
            exact = Chain(self.model, policy).exact_values(self.model.world.gamma)
            self._policy_values[key] = self.model.start_value(exact.values)
            report(solve_steps(self.model))
        return self._policy_values[key]

    def value_error(self, snapshot: Snapshot) -> float:
        errors = (snapshot.values - self._exact_values)[self._counted]
        return sqrt(errors @ errors / len(errors)) if len(errors) else np.nan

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
