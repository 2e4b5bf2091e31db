"""The Bellman operators. Action values are (action, state), which NumPy sweeps fastest."""

import numpy as np

from gridrl.exact.chains import ROUNDING, ExactValues, without_rounding
from gridrl.mdp.model import Array, Model

SWEEP_ROUNDING = 1e-15  # the most that one backup loses, as a share of its terms


def backup(model: Model, V: Array, gamma: float) -> Array:
    """Q(s, a) = Σ P(s′ | s, a) [r + γ V(s′)], as (action, state)."""
    Q = model.expect(V, gamma)
    Q += model.rewards
    return Q


def exact_action_values(model: Model, exact: ExactValues, gamma: float) -> ExactValues:
    """The backup of exact values, which stays meaningful where they are infinite."""
    gain = without_rounding(model.expect(exact.gain), model.expect(abs(exact.gain)))
    return ExactValues(gain, backup(model, exact.bias, gamma) - gain)


def near_best(scores: Array, sizes: Array) -> Array:
    """Which (action, state) scores tie for the best, up to the rounding of terms of that size."""
    return scores >= scores.max(axis=0) - ROUNDING * sizes.max(axis=0)


def greedy(model: Model, exact: ExactValues, gamma: float) -> Array:
    """Every best action, (state, action): the greatest gain, and then the greatest bias."""
    scores = backup(model, exact.bias, gamma)
    if exact.gain.any():
        gain = model.expect(exact.gain)
        scores = np.where(near_best(gain, model.expect(abs(exact.gain))), scores, -np.inf)
    sizes = abs(model.rewards) + model.expect(abs(exact.bias), gamma)
    return near_best(scores, sizes).T & model.allowed


def greedy_on(model: Model, V: Array) -> Array:
    """Every best action by one backup of finite values, (state, action)."""
    gamma = model.gamma
    Q = backup(model, V, gamma)
    sizes = model.reward_sizes + model.expect(abs(V), gamma)
    # Each sweep's rounding fades by γ a sweep, so a small γ leaves nearly every digit good.
    rounding = min(SWEEP_ROUNDING / (1 - gamma), ROUNDING) if gamma < 1 else ROUNDING
    return (Q + rounding * sizes >= (Q - rounding * sizes).max(axis=0)).T & model.allowed
