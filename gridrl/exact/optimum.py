"""The exact optimum, by policy iteration."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridrl.exact.chains import ExactValues, reachable
from gridrl.exact.improvement import Evaluation, PolicyImprovement, evaluate_policy, first_of
from gridrl.exact.limits import check_loops
from gridrl.exact.linear_system import DENSE_STATES
from gridrl.exact.operators import greedy
from gridrl.exact.sweeping_ahead import swept_ahead
from gridrl.mdp.model import Array, Model, evenly

UNFADED = 1e-3  # a reward that is discounted to no less than this share still shows in a value
PLAIN_ROUNDS = 100  # at γ = 1, sweeps seldom help, so they wait until so many rounds have passed


class Optimum(NamedTuple):
    policy: Array  # one action a state, which really earns the values
    exact: ExactValues
    best: Array  # (state, action), True for every optimal action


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
            return first_of(ahead), Evaluation(ExactValues.finite(V), ahead, ahead)

        # Where the sweeps leave a tie, the last exact evaluation may settle it.
        agreed = ahead & best
        best = np.where(agreed.any(axis=1, keepdims=True), agreed, ahead)
        if best.tobytes() in seen:
            return first_of(best), None
        seen.add(best.tobytes())

        # Trying all tied actions lets one evaluation find a reward however far away it is.
        policy = evenly(best)
        evaluation = evaluate_policy(model, policy)
        best = evaluation.preferred
        if not policy[~best].any():
            return first_of(best), evaluation
        if evaluation.exact.gain.any():  # sweeps cannot start from infinite values
            return first_of(best), None
        V = evaluation.exact.bias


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
            if final is not None and model.gamma < 1:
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
    """Whether some policy earns without bound from a start, were there no discount."""
    goes_on = ~model.ends
    if not (model.outcome_rewards[goes_on] > 0).any():
        return False
    _, evaluation = _optimal(replace(model, gamma=1))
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
