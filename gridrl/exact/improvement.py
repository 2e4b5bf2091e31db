"""The two steps of policy iteration: evaluating a policy exactly, and improving it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridrl.exact.chains import Chain, ExactValues
from gridrl.exact.laurent import LaurentSeries
from gridrl.exact.limits import check_gamma
from gridrl.exact.long_shots import long_shots
from gridrl.exact.operators import greedy
from gridrl.exact.ties import Advantages
from gridrl.mdp.model import Array, Model
from gridrl.progress import report

CLEARLY = 1e-9  # one policy is better than another if it earns more by this share


def solve_steps(model: Model) -> int:
    """The steps of learning that take about as long as one exact evaluation."""
    if model.is_full:
        per_state = model.n_states // 32
    else:
        per_state = model.n_outcomes // model.n_states // 2
    return 400 + model.n_states * (2 + per_state)


class Evaluation(NamedTuple):
    exact: ExactValues
    greedy: Array  # (state, action), True for each action that is greedy on those values
    preferred: Array  # the greedy actions that policy improvement chooses among


class Rival(NamedTuple):
    """Another policy, which may be better in some states."""

    policy: Array
    exact: ExactValues


def evaluate_policy(model: Model, policy: Array) -> Evaluation:
    """The policy's exact values, and the actions that are best if the policy is followed after."""
    check_gamma(model.gamma)
    chain = Chain(model, policy)
    exact = chain.exact_values()
    report(solve_steps(model))
    if model.gamma == 1:
        series = LaurentSeries(chain, exact)
        return Evaluation(exact, series.greedy, series.preferred)
    best = greedy(model, exact.bias)
    is_tied = best.sum(axis=1) > 1
    if is_tied.any():
        best = Advantages(chain, is_tied).best_among(best)
    return Evaluation(exact, best, best)


class PolicyImprovement:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._seen: set[int] = set()
        self._last: Rival | None = None

    def evaluate(self, policy: Array) -> Evaluation:
        return evaluate_policy(self.model, policy)

    def improve(self, policy: Array, evaluation: Evaluation) -> Array:
        """A better policy, or this very policy if it is optimal."""
        last = self._last
        self._last = Rival(policy, evaluation.exact)
        self._seen.add(hash(policy.tobytes()))
        improved = made_greedy(policy, evaluation.preferred)
        if hash(improved.tobytes()) not in self._seen:
            return improved

        # The policy is stable, or rounding has led in a circle. Whole policies are now compared.
        for rival in self._rivals(evaluation, policy, last):
            is_better = _clearly_better(rival.exact, evaluation.exact)
            if is_better.any():
                return np.where(is_better[:, None], rival.policy, policy)
        return policy

    def _rivals(self, evaluation: Evaluation, policy: Array, last: Rival | None) -> Iterator[Rival]:
        if self.model.gamma < 1:
            return
        if last is not None:
            yield last
        for shot in long_shots(self.model, policy, evaluation.exact.bias, evaluation.greedy):
            report(solve_steps(self.model))
            yield Rival(shot, Chain(self.model, shot).exact_values())


def _clearly_better(values: ExactValues, others: ExactValues) -> Array:
    """By state: a greater gain, or else a greater finite value."""
    more_gain = values.gain - others.gain > CLEARLY * abs(others.gain).max()
    more_bias = values.bias - others.bias > CLEARLY * abs(others.bias).max()
    is_finite = (values.gain == 0) & (others.gain == 0)
    return more_gain | (is_finite & more_bias)


def made_greedy(policy: Array, best: Array) -> Array:
    """An action gives way only to a strictly better one, or ties would swap for ever."""
    kept = (policy * best).max(axis=1) == 1
    return np.where(kept[:, None], policy, first_of(best))


def first_of(actions: Array) -> Array:
    """The policy that takes the first of each state's given actions."""
    policy = np.zeros(actions.shape)
    policy[np.arange(len(actions)), actions.argmax(axis=1)] = 1
    return policy
