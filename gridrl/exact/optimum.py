"""Policy improvement, and the exact optimum that it leads to."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridrl.exact.chains import Chain, ExactValues, reachable
from gridrl.exact.laurent import LaurentSeries
from gridrl.exact.limits import HiddenByRounding, check_cycle, check_gamma, check_loops
from gridrl.exact.linear_system import DENSE_STATES
from gridrl.exact.operators import greedy
from gridrl.exact.sweeping_ahead import swept_ahead
from gridrl.exact.ties import Advantages
from gridrl.mdp.model import Array, Model, evenly
from gridrl.progress import report

UNFADED = 1e-3  # a reward that is discounted to no less than this share still shows in a value
PLAIN_ROUNDS = 100  # at γ = 1, sweeps seldom help, so they wait until so many rounds have passed


def solve_steps(model: Model) -> int:
    """The steps of learning that take about as long as one exact evaluation."""
    if model.is_full:
        per_state = model.n_states // 32
    else:
        per_state = model.n_outcomes // model.n_states // 2
    return 400 + model.n_states * (2 + per_state)


class Optimum(NamedTuple):
    policy: Array  # one action a state, which really earns the values
    exact: ExactValues
    best: Array  # (state, action), True for every optimal action


class Evaluation(NamedTuple):
    exact: ExactValues
    greedy: Array  # (state, action), True for each action that is greedy on those values
    preferred: Array  # the greedy actions that policy improvement chooses among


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
    """The two steps of policy iteration."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._seen: set[int] = set()
        self._last_values = np.zeros(model.n_states)

    def evaluate(self, policy: Array) -> Evaluation:
        return evaluate_policy(self.model, policy)

    def improve(self, policy: Array, evaluation: Evaluation) -> Array:
        """A better policy, or this very policy if it is optimal."""
        improved = made_greedy(policy, evaluation.preferred)
        if np.array_equal(improved, policy):
            return policy
        # Only rounding can bring an earlier policy back.
        if hash(improved.tobytes()) in self._seen:
            check_cycle(evaluation.exact.values, self._last_values)
            return policy
        self._seen.add(hash(policy.tobytes()))
        self._last_values = evaluation.exact.values
        return improved


def made_greedy(policy: Array, best: Array) -> Array:
    """An action gives way only to a strictly better one, or ties would swap for ever."""
    kept = (policy * best).max(axis=1) == 1
    return np.where(kept[:, None], policy, _first_of(best))


def _sweep_to_optimum(model: Model) -> tuple[Array, Evaluation | None]:
    """A policy at or near the optimum, in far fewer exact evaluations than the book's rounds.

    The policy comes with its evaluation if it is already known to be optimal.
    """
    V = np.zeros(model.n_states)
    best = model.allowed
    seen: set[bytes] = set()
    while True:
        # Each sweep carries an improvement one step further, for a fraction of a solve's cost.
        V, settled, sweeps = swept_ahead(model, V)
        ahead = greedy(model, V)
        # A tie may hide a faded reward, unless moves are certain and none had time to fade.
        ties_are_true = model.is_certain and not seen and model.gamma**sweeps > UNFADED
        has_ties = ahead.sum() > model.n_states
        if settled and (ties_are_true or not has_ties):
            return _first_of(ahead), Evaluation(ExactValues.finite(V), ahead, ahead)

        # Where the sweeps leave a tie, the last exact evaluation may settle it.
        agreed = ahead & best
        best = np.where(agreed.any(axis=1, keepdims=True), agreed, ahead)
        if best.tobytes() in seen:
            return _first_of(best), None
        seen.add(best.tobytes())

        # Trying all tied actions lets one evaluation find a reward however far away it is.
        policy = evenly(best)
        evaluation = evaluate_policy(model, policy)
        best = evaluation.preferred
        if not policy[~best].any():
            return _first_of(best), evaluation
        if evaluation.exact.gain.any():  # sweeps cannot start from infinite values
            return _first_of(best), None
        V = evaluation.exact.bias


def _first_of(actions: Array) -> Array:
    """The policy that takes the first of each state's given actions."""
    policy = np.zeros(actions.shape)
    policy[np.arange(len(actions)), actions.argmax(axis=1)] = 1
    return policy


def _optimal(model: Model, policy: Array | None = None) -> tuple[Array, Evaluation]:
    may_sweep = policy is None and model.n_states >= DENSE_STATES
    sweep_at_round = PLAIN_ROUNDS if model.gamma == 1 else 0
    if policy is None:
        policy = model.uniform
    steps = PolicyImprovement(model)
    rounds = 0
    while True:
        if may_sweep and rounds == sweep_at_round:
            policy, final = _sweep_to_optimum(model)
            if final is not None:
                return policy, final
            steps = PolicyImprovement(model)
        evaluation = steps.evaluate(policy)
        improved = steps.improve(policy, evaluation)
        if improved is policy:
            return policy, evaluation
        policy = improved
        rounds += 1


def optimise(model: Model, policy: Array | None = None) -> Optimum:
    """Policy iteration, from the given policy or else from a good guess."""
    policy, evaluation = _optimal(model, policy)
    best = evaluation.greedy | (policy > 0)
    check_loops(model, evaluation.exact.values, best)
    return Optimum(policy, evaluation.exact, best)


def pays_for_ever(model: Model) -> bool:
    """Whether some policy is known to earn without bound from a start, were there no discount."""
    goes_on = model.next_states != model.terminal
    if not (model.outcome_rewards[goes_on] > 0).any():
        return False
    try:
        _, evaluation = _optimal(replace(model, gamma=1))
    except HiddenByRounding:  # the world may be fine at its own γ
        return False
    return bool((evaluation.exact.gain[reachable(model)] > 0).any())


def softened(model: Model, epsilon: float) -> Model:
    """The model in which a random action replaces the chosen one with probability ε."""
    states, actions = np.nonzero(model.allowed)
    chosen = np.eye(model.allowed.shape[1])[actions]
    mixed = model.outcomes(states, (1 - epsilon) * chosen + epsilon * model.uniform[states])
    pairs = np.flatnonzero(model.allowed)
    return model.with_outcomes(mixed._replace(source=pairs[mixed.source]))


# Every run of a comparison is scored against the same optimum.
optimum = lru_cache(maxsize=2)(optimise)
