"""What a policy earns, and the most that any can earn in a capped episode."""

import numpy as np

from gridrl.exact.chains import Chain
from gridrl.exact.operators import backup
from gridrl.mdp.model import Array, Model

LONGEST_HORIZON = 10_000  # steps


def policy_values(model: Model, policy: Array) -> Array:
    return Chain(model, policy).exact_values(model.gamma).values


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
