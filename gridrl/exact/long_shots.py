"""Policies to try at γ = 1, once no single step shows an improvement.

An advantage far too small to see in floating point can still add up, if an episode lasts for 10¹⁵
steps or for ever. So a few policies that would collect such an advantage are evaluated whole.
"""

from collections.abc import Iterator

import numpy as np

from gridrl.exact.limits import MAX_VALUE_IN_REWARDS
from gridrl.mdp.model import Array, Model, evenly


def long_shots(model: Model, policy: Array, bias: Array, greedy: Array) -> Iterator[Array]:
    """Each differs from `policy` only in taking other greedy actions."""
    chosen = policy > 0
    # A cost that is put off for ever is never paid.
    avoiding_cost = _staying_in(model, bias < 0, greedy)
    # A reward that is collected for an age can perhaps be collected for ever.
    has_paid_for_an_age = bias > MAX_VALUE_IN_REWARDS * abs(model.outcome_rewards).max()
    keeping_reward = _staying_in(model, has_paid_for_an_age, greedy)
    # A very rare prize is certain in the end, if failing costs nothing.
    other_ties = greedy & ~chosen

    for actions in (avoiding_cost, keeping_reward, other_ties):
        shot = np.where(actions.any(axis=1, keepdims=True), actions, chosen)
        if not np.array_equal(shot, chosen):
            yield evenly(shot)


def _staying_in(model: Model, region: Array, candidates: Array) -> Array:
    """The candidate actions, (state, action), that can keep the agent in a region for ever."""
    expected = model.expectation()
    while True:
        outside = np.append(~region, 1.0)  # the terminal state is outside too
        never_leaves = (expected(outside) == 0).T
        staying = never_leaves & candidates & region[:, None]
        can_stay = staying.any(axis=1)
        if np.array_equal(can_stay, region):
            return staying
        region = can_stay
