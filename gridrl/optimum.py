"""Policy improvement, and the exact optimum that it leads to."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gridrl.chains import ROUNDING, Chain, Worth, without_rounding
from gridrl.model import Array, Model, model_of
from gridrl.parameters import Number
from gridrl.progress import report
from gridrl.results import Result, evenly, tables
from gridrl.world import World

ALMOST_ONE = 1 - 1e-9
SOLVE_STEPS = 8  # an exact evaluation takes about as long as this many learning steps a state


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


def improvements(model: Model, policy: Array) -> Iterator[tuple[Array, Worth | None]]:
    """Policy iteration: each policy in turn, with its worth if that was found at the world's γ."""
    gamma = model.world.gamma
    # At γ = 1 a loop that pays nothing ties with a way out. A trace of discount tells them apart.
    for discount in (ALMOST_ONE, 1.0) if gamma == 1 else (gamma,):
        seen = set()
        while True:
            worth = Chain(model, policy).worth(discount)
            report(SOLVE_STEPS * model.end)
            best = greedy(model, worth, discount)
            # An action gives way only to a strictly better one, or ties would swap for ever.
            settled = (policy * best).max(axis=1) == 1
            improved = np.where(
                settled[:, None], policy, np.eye(len(model.mix))[best.argmax(axis=1)]
            )
            seen.add(hash(policy.tobytes()))
            stable = hash(improved.tobytes()) in seen
            if discount == gamma or not stable:
                yield policy, worth if discount == gamma else None
            if stable:
                break
            policy = improved
        # Ending after 10¹⁰ steps looks like never ending under that discount, but earns less.
        if discount < gamma and (rich := worth.bias > 1e3 * abs(model.pay).max()).any():
            policy = _never_ending(model, policy, rich)


def _never_ending(model: Model, policy: Array, region: Array) -> Array:
    """The policy, changed to stay in the region for ever wherever that can be made certain."""
    while True:
        safe = (model.mix @ ~np.append(region, False)[model.lands] == 0).T & region[:, None]
        if np.array_equal(region, safe.any(axis=1)):
            break
        region = safe.any(axis=1)
    risky = region & (policy * ~safe).any(axis=1)
    return np.where(risky[:, None], np.eye(len(model.mix))[safe.argmax(axis=1)], policy)


def optimise(model: Model, policy: Array | None = None) -> tuple[Array, Worth]:
    """An optimal policy, (state, action), and its worth."""
    if policy is None:
        policy = evenly(np.ones(model.rewards.T.shape))
    for latest in improvements(model, policy):
        policy, worth = latest
    assert worth is not None
    return policy, worth


def exact_result(model: Model, policy: Array, worth: Worth, arrows: Array | None = None) -> Result:
    q = action_worth(model, worth, model.world.gamma).values.T
    return Result(*tables(model.world, worth.values, q, policy, arrows))


def solve(world: World) -> Result:
    """The exact optimum. `arrows` holds all tied actions, and `policy` really earns the values."""
    model = model_of(world)
    policy, worth = _optimum(model)
    ties = greedy(model, worth, world.gamma) | (policy > 0)
    return exact_result(model, policy, worth, ties)


def best_soft_value(world: World, epsilon: float) -> float:
    """The start value of the best policy that takes a random action with probability ε."""
    model, epsilon = model_of(world), Number("epsilon", "", 0).check(epsilon)
    trembling = replace(model, mix=(1 - epsilon) * model.mix + epsilon * model.mix.mean(axis=0))
    return model.start_value(optimise(trembling)[1].values)


# Every run of a comparison is scored against the same optimum.
_optimum = lru_cache(maxsize=8)(optimise)
