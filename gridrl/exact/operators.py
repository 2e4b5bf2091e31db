"""The Bellman operators. Action values are (action, state), which NumPy sweeps fastest."""

import numpy as np

from gridrl.exact.chains import FINE_ROUNDING, ROUNDING, ExactValues, without_rounding
from gridrl.exact.linear_system import HIGH_GAMMA
from gridrl.mdp.model import Array, Model

BACKUP_ROUNDING = 1e-15  # the most that one backup loses, as a share of its terms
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
        before = V
        Q = backup(model, V, 1.0)
        at_random = (model.uniform.T * Q).sum(axis=0)
        V = (1 - epsilon) * Q.max(axis=0) + epsilon * at_random
        if abs(V - before).max() <= 1e-13 * abs(V).max():
            return model.start_value(V)
    return model.start_value(V) if max_steps <= LONGEST_HORIZON else np.nan


def exact_action_values(model: Model, exact: ExactValues, gamma: float) -> ExactValues:
    """The backup of exact values, which stays meaningful where they are infinite."""
    gain = np.zeros(model.rewards.shape)
    if exact.gain.any():
        gain = without_rounding(model.expect(exact.gain), model.expect(abs(exact.gain)))
    return ExactValues(gain, backup(model, exact.bias, gamma) - gain)


def near_best(scores: Array, errors: Array) -> Array:
    """Which (action, state) scores may be the best, if each is known only to within its error."""
    return scores + errors >= (scores - errors).max(axis=0)


def greedy(model: Model, V: Array) -> Array:
    """Every best action by one backup of exact, finite values, (state, action)."""
    if model.gamma > HIGH_GAMMA:
        return greedy_within(model, V, FINE_ROUNDING)
    return greedy_within(model, V, ROUNDING / 2)


def greedy_on(model: Model, V: Array) -> Array:
    """As `greedy`, for values that come from sweeps."""
    if model.gamma == 1:
        return greedy_within(model, V, ROUNDING)
    # Each sweep's rounding fades by γ a sweep, so a small γ leaves nearly every digit good.
    return greedy_within(model, V, min(BACKUP_ROUNDING / (1 - model.gamma), ROUNDING))


def greedy_within(model: Model, V: Array, rounding: float) -> Array:
    """An action's value may be wrong by `rounding`, as a share of the terms that make it up."""
    Q = backup(model, V, model.gamma)
    sizes = model.reward_sizes + model.expect(abs(V), model.gamma)
    return near_best(Q, rounding * sizes).T & model.allowed
