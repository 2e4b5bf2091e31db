"""Policy improvement, and the exact optimum that it leads to."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridrl.chains import ROUNDING, Chain, Worth, reachable, without_rounding
from gridrl.errors import GridRLError
from gridrl.linear import DENSE_STATES
from gridrl.model import Array, Model, model_of
from gridrl.parameters import Number
from gridrl.progress import report
from gridrl.results import Result, evenly, tables
from gridrl.ties import Advantages
from gridrl.world import World

ALMOST_ONE = 1 - 1e-9
SOLVE_STEPS = 8  # an exact evaluation takes about as long as this many learning steps a state
LOOKAHEAD_SWEEPS = 100  # together they cost about as much as one exact evaluation
# At γ = 1, a tie can hide ROUNDING × V on every step. Against a reward r a step, that is a share
# ROUNDING × V / r of the value, so V / r must stay well below 1 / ROUNDING.
MAX_VALUE_IN_REWARDS = 1e7


class Round(NamedTuple):
    """One round of policy iteration."""

    policy: Array
    worth: Worth | None  # None if the policy was evaluated at another γ than the world's
    best: Array  # (state, action), True for each greedy action


def backup(model: Model, V: Array, gamma: float) -> Array:
    """Q(s, a) = Σ P(s′ | s, a) [r + γ V(s′)], as (action, state)."""
    Q = model.expect(V, gamma)
    Q += model.rewards
    return Q


def action_worth(model: Model, worth: Worth, gamma: float) -> Worth:
    """The backup of exact values, which stays meaningful where they are infinite."""
    gain = without_rounding(model.expect(worth.gain), model.expect(abs(worth.gain)))
    return Worth(gain, backup(model, worth.bias, gamma) - gain)


def near_best(scores: Array, sizes: Array) -> Array:
    """Which (action, state) scores tie for the best, up to the rounding of terms of that size."""
    return scores >= scores.max(axis=0) - ROUNDING * sizes.max(axis=0)


def greedy(model: Model, worth: Worth, gamma: float) -> Array:
    """Every best action, (state, action): the greatest gain, and then the greatest bias."""
    scores = backup(model, worth.bias, gamma)
    if worth.gain.any():
        gain = model.expect(worth.gain)
        scores = np.where(near_best(gain, model.expect(abs(worth.gain))), scores, -np.inf)
    return near_best(scores, abs(model.rewards) + model.expect(abs(worth.bias), gamma)).T


def evaluate_round(model: Model, policy: Array, gamma: float) -> tuple[Worth, Array]:
    """A policy's exact values, and every action that is greedy on them."""
    chain = Chain(model, policy)
    worth = chain.worth(gamma)
    report(SOLVE_STEPS * model.end)
    best = greedy(model, worth, gamma)
    if model.world.gamma < 1 and best.sum() > model.end:
        best = Advantages(model, chain).best_among(best)
    return worth, best


def improvements(model: Model, policy: Array) -> Iterator[Round]:
    """Policy iteration: each policy in turn."""
    gamma = model.world.gamma
    # At γ = 1 a loop that pays nothing ties with a way out. A trace of discount tells them apart.
    for discount in (ALMOST_ONE, 1.0) if gamma == 1 else (gamma,):
        seen = set()
        while True:
            worth, best = evaluate_round(model, policy, discount)
            # An action gives way only to a strictly better one, or ties would swap for ever.
            settled = (policy * best).max(axis=1) == 1
            improved = np.where(
                settled[:, None], policy, np.eye(len(model.mix))[best.argmax(axis=1)]
            )
            seen.add(hash(policy.tobytes()))
            stable = hash(improved.tobytes()) in seen
            if discount == gamma or not stable:
                yield Round(policy, worth if discount == gamma else None, best)
            if stable:
                break
            policy = improved
        # Ending after 10¹⁰ steps looks like never ending under that discount, but earns less.
        if discount < gamma and (lasting := worth.bias > 1e3 * abs(model.pay).max()).any():
            policy = _never_ending(model, policy, lasting)


def _never_ending(model: Model, policy: Array, region: Array) -> Array:
    """The policy, changed to stay in the region for ever wherever that can be made certain."""
    while True:
        safe = (model.mix @ ~np.append(region, False)[model.lands] == 0).T & region[:, None]
        if np.array_equal(region, safe.any(axis=1)):
            break
        region = safe.any(axis=1)
    risky = region & (policy * ~safe).any(axis=1)
    return np.where(risky[:, None], np.eye(len(model.mix))[safe.argmax(axis=1)], policy)


def _warm_start(model: Model, policy: Array) -> Array:
    """A policy at or near the optimum, in far fewer exact evaluations than the book's rounds."""
    gamma, seen = model.world.gamma, set()
    while (key := hash(policy.tobytes())) not in seen:
        seen.add(key)
        worth, best = evaluate_round(model, policy, gamma)
        if not policy[~best].any():
            break
        # Each sweep carries an improvement one step further, for a fraction of a solve's cost.
        V = worth.bias
        for _ in range(LOOKAHEAD_SWEEPS):
            V = backup(model, V, gamma).max(axis=0)
        ahead = greedy(model, worth._replace(bias=V), gamma)
        agreed = ahead & best
        best = np.where(agreed.any(axis=1, keepdims=True), agreed, ahead)
        # Trying all tied actions lets one evaluation find a reward however far away it is.
        policy = evenly(best)
    return np.eye(len(model.mix))[best.argmax(axis=1)]


def _last_round(model: Model, policy: Array | None = None) -> Round:
    if policy is None:
        policy = evenly(np.ones(model.rewards.T.shape))
        if model.end >= DENSE_STATES and model.world.gamma < 1:
            policy = _warm_start(model, policy)
    return deque(improvements(model, policy), maxlen=1).pop()


def optimise(model: Model, policy: Array | None = None) -> tuple[Array, Worth, Array]:
    """An optimal policy, its values, and every optimal action, (state, action)."""
    policy, worth, best = _last_round(model, policy)
    assert worth is not None
    check_precision(model, worth.values)
    return policy, worth, best | (policy > 0)


def check_precision(model: Model, values: Array) -> None:
    """Refuse values at γ = 1 that are too large to be sure that they are the greatest."""
    rewards = _repeatable_rewards(model)
    if model.world.gamma < 1 or not len(rewards):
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
    return model.pay[(model.pay > 0) & (model.lands != model.end)]


def pays_for_ever(world: World) -> bool:
    """Whether some policy earns without bound from a start, were there no discount."""
    model = model_of(world.replace(gamma=1))
    if not len(_repeatable_rewards(model)):
        return False
    worth = _last_round(model).worth
    assert worth is not None
    return bool((worth.gain[reachable(model)] > 0).any())


def exact_result(model: Model, policy: Array, worth: Worth, arrows: Array | None = None) -> Result:
    q = action_worth(model, worth, model.world.gamma).values.T
    return Result(*tables(model.world, worth.values, q, policy, arrows))


def solve(world: World) -> Result:
    """The exact optimum. `arrows` holds all tied actions, and `policy` really earns the values."""
    model = model_of(world)
    return exact_result(model, *_optimum(model))


def best_soft_value(world: World, epsilon: float) -> float:
    """The start value of the best policy that takes a random action with probability ε."""
    model, epsilon = model_of(world), Number("epsilon", "", 0).check(epsilon)
    soft = replace(model, mix=(1 - epsilon) * model.mix + epsilon * model.mix.mean(axis=0))
    return model.start_value(optimise(soft)[1].values)


# Every run of a comparison is scored against the same optimum.
_optimum = lru_cache(maxsize=8)(optimise)
