"""The Bellman operators. Action values are (action, state), which NumPy sweeps fastest."""

import numpy as np

from gridrl.exact.chains import ROUNDING, ExactValues, without_rounding
from gridrl.mdp.model import Array, Model

SWEEP_ROUNDING = 1e-15  # the most that one backup loses, as a share of its terms
LONGEST_HORIZON = 10_000  # steps


def backup(model: Model, V: Array, gamma: float) -> Array:
    """Q(s, a) = Σ P(s′ | s, a) [r + γ V(s′)], as (action, state)."""
    return model.rewards + model.expect(V, gamma)


def best_return(model: Model, max_steps: int, epsilon: float = 0.0) -> float:
    """The most that an episode of at most `max_steps` can expect to earn, not discounted.

    With ε, that share of actions is random. NaN if the answer would take too long to find.
    """
    V = np.zeros(model.n_states)
    for _ in range(min(max_steps, LONGEST_HORIZON)):
        Q, before = backup(model, V, 1.0), V
        V = (1 - epsilon) * Q.max(axis=0) + epsilon * (model.uniform.T * Q).sum(axis=0)
        if abs(V - before).max() <= 1e-13 * abs(V).max():
            return model.start_value(V)
    return model.start_value(V) if max_steps <= LONGEST_HORIZON else np.nan


def exact_action_values(model: Model, exact: ExactValues, gamma: float) -> ExactValues:
    """The backup of exact values, which stays meaningful where they are infinite."""
    gain = np.zeros(model.rewards.shape)
    if exact.gain.any():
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
