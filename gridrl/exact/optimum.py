"""Policy improvement, and the exact optimum that it leads to."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridrl.errors import GridRLError
from gridrl.exact.chains import Chain, ExactValues, reachable
from gridrl.exact.linear_system import DENSE_STATES
from gridrl.exact.operators import greedy
from gridrl.exact.sweeping_ahead import swept_ahead
from gridrl.exact.ties import Advantages
from gridrl.mdp.model import Array, Model, evenly
from gridrl.progress import report

ALMOST_ONE, UNFADED = 1 - 1e-9, 1e-3
# At γ = 1, a tie can hide ROUNDING × V on every step. Against a reward r a step, that is a share
# ROUNDING × V / r of the value, so V / r must stay well below 1 / ROUNDING.
MAX_VALUE_IN_REWARDS = 1e7


def solve_steps(model: Model) -> int:
    """The steps of learning that take about as long as one exact evaluation."""
    per_state = model.n_states // 32 if model.is_full else model.n_outcomes // model.n_states // 2
    return 400 + model.n_states * (2 + per_state)


class Optimum(NamedTuple):
    policy: Array  # one action a state, which really earns the values
    exact: ExactValues
    best: Array  # (state, action), True for every optimal action


class Evaluation(NamedTuple):
    exact: ExactValues
    greedy: Array  # (state, action), True for each action that is greedy on those values


def _evaluate(model: Model, policy: Array, gamma: float) -> Evaluation:
    chain = Chain(model, policy)
    exact = chain.exact_values(gamma)
    report(solve_steps(model))
    best = greedy(model, exact, gamma)
    if model.gamma < 1 and best.sum() > model.n_states:
        best = Advantages(chain, best.sum(axis=1) > 1).best_among(best)
    return Evaluation(exact, best)


class PolicyImprovement:
    """The two steps of policy iteration, with the care that ties and γ = 1 need."""

    def __init__(self, model: Model) -> None:
        self.model, self.gamma = model, model.gamma
        # At γ = 1 a loop with no reward ties with a way out. A slight discount tells them
        # apart, so improvement runs at that discount until it is stable, and then at 1.
        self._discount = ALMOST_ONE if self.gamma == 1 else self.gamma
        self._seen: set[int] = set()
        self._last: tuple[Array, Evaluation] | None = None

    def evaluate(self, policy: Array) -> Evaluation:
        """The policy's exact values, and the actions that are greedy on them."""
        if self._last is None or self._last[0] is not policy:
            self._last = policy, _evaluate(self.model, policy, self.gamma)
        return self._last[1]

    def improve(self, policy: Array) -> Array:
        """A better policy, or this very one if it is optimal."""
        final = self._discount == self.gamma
        values, best = self.evaluate(policy) if final else _evaluate(self.model, policy, ALMOST_ONE)
        improved = made_greedy(policy, best)
        self._seen.add(hash(policy.tobytes()))
        if hash(improved.tobytes()) not in self._seen:
            return improved
        if final:
            return policy
        self._discount, self._seen = self.gamma, set()
        # Ending after 10¹⁰ steps looks like never ending under that discount, but earns less.
        lasting = values.bias > 1e3 * abs(self.model.outcome_rewards).max()
        endless = _never_ending(self.model, policy, lasting)
        return self.improve(policy) if np.array_equal(endless, policy) else endless


def made_greedy(policy: Array, best: Array) -> Array:
    """An action gives way only to a strictly better one, or ties would swap for ever."""
    kept = (policy * best).max(axis=1) == 1
    return np.where(kept[:, None], policy, _first_of(best))


def _never_ending(model: Model, policy: Array, region: Array) -> Array:
    """The policy, changed to stay in the region for ever wherever that can be made certain."""
    while True:
        leaving = model.expectation()(np.append(~region, 1.0))
        safe = (leaving == 0).T & model.allowed & region[:, None]
        if np.array_equal(region, safe.any(axis=1)):
            break
        region = safe.any(axis=1)
    risky = region & (policy * ~safe).any(axis=1)
    return np.where(risky[:, None], _first_of(safe), policy)


def _warm_start(model: Model) -> tuple[Array, Evaluation | None]:
    """A policy at or near the optimum, in far fewer exact evaluations than the book's rounds.

    It comes with its evaluation if it is already known to be optimal.
    """
    gamma, seen, best = model.gamma, set[bytes](), model.allowed
    exact = ExactValues(*np.zeros((2, model.n_states)))
    while True:
        # Each sweep carries an improvement one step further, for a fraction of a solve's cost.
        V, settled, done = swept_ahead(model, exact.bias)
        ahead = greedy(model, exact := exact._replace(bias=V), gamma)
        # A tie may hide a faded reward, unless moves are certain and none had time to fade.
        is_plain = model.is_certain and not seen and gamma**done > UNFADED
        if settled and (is_plain or ahead.sum() == model.n_states):
            return _first_of(ahead), Evaluation(exact, ahead)
        agreed = ahead & best
        best = np.where(agreed.any(axis=1, keepdims=True), agreed, ahead)
        if (key := best.tobytes()) in seen:
            return _first_of(best), None
        seen.add(key)
        # Trying all tied actions lets one evaluation find a reward however far away it is.
        policy = evenly(best)
        exact, best = evaluation = _evaluate(model, policy, gamma)
        if not policy[~best].any():
            return _first_of(best), evaluation


def _first_of(actions: Array) -> Array:
    """The policy that takes the first of each state's given actions."""
    policy = np.zeros(actions.shape)
    policy[np.arange(len(actions)), actions.argmax(axis=1)] = 1
    return policy


def _optimal(model: Model, policy: Array | None = None) -> tuple[Array, Evaluation]:
    if policy is None:
        policy = model.uniform
        if model.n_states >= DENSE_STATES and model.gamma < 1:
            policy, evaluation = _warm_start(model)
            if evaluation:
                return policy, evaluation
    steps = PolicyImprovement(model)
    while (improved := steps.improve(policy)) is not policy:
        policy = improved
    return policy, steps.evaluate(policy)


def optimise(model: Model, policy: Array | None = None) -> Optimum:
    """Policy iteration, from the given policy or else from a good guess."""
    policy, (exact, best) = _optimal(model, policy)
    check_precision(model, exact.values)
    return Optimum(policy, exact, best | (policy > 0))


def check_precision(model: Model, values: Array) -> None:
    """Refuse values at γ = 1 that are too large to be sure that they are the greatest."""
    if model.gamma < 1 or not len(rewards := _repeatable_rewards(model)):
        return
    largest = values[np.isfinite(values)].max(initial=0)
    if largest > MAX_VALUE_IN_REWARDS * rewards.min():
        raise GridRLError(
            f"At γ = 1 this world's best policy cannot be found. A reward of {rewards.min():g} can "
            f"be collected again and again, and values reach {largest:.2g} or more, so rounding "
            "hides which action is best. Use a γ below 1, or make that reward 0 or less."
        )


def _repeatable_rewards(model: Model) -> Array:
    """The positive rewards of moves that do not end the episode."""
    rewards = model.outcome_rewards
    return rewards[(rewards > 0) & (model.next_states != model.terminal)]


def pays_for_ever(model: Model) -> bool:
    """Whether some policy earns without bound from a start, were there no discount."""
    if not len(_repeatable_rewards(model)):
        return False
    exact = _optimal(replace(model, gamma=1))[1].exact
    return bool((exact.gain[reachable(model)] > 0).any())


def softened(model: Model, epsilon: float) -> Model:
    """The model in which a random action replaces the chosen one with probability ε."""
    states, actions = np.nonzero(model.allowed)
    chosen = np.eye(model.allowed.shape[1])[actions]
    mixed = model.outcomes(states, (1 - epsilon) * chosen + epsilon * model.uniform[states])
    return model.with_outcomes(mixed._replace(source=np.flatnonzero(model.allowed)[mixed.source]))


# Every run of a comparison is scored against the same optimum.
optimum = lru_cache(maxsize=2)(optimise)
