"""A policy's wrong arrows, and which of them lower its return."""

from typing import NamedTuple

import numpy as np

from gridrl.exact.chains import Chain, difference
from gridrl.experiments.results import Result
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld

ALMOST_ONE = 1 - 1e-5  # a trace of discount keeps the visits finite where a policy loops
COSTLY = 0.005  # of the optimal return


class Mistakes(NamedTuple):
    wrong: Array  # (state, action) the arrows that the exact answer lacks
    right: Array  # (state, action) its own arrows, in the states that have a wrong one
    costly: Array  # (state,)


def mistakes(world: AnyWorld, policy: Array | None, arrows: Array, exact: Result) -> Mistakes:
    """A state's cost is its visits times what is lost at each. These add up to the whole loss.

    The world of `exact` may have other states. With no policy, every mistake counts as costly.
    """
    right, q = world.by_state(exact.arrows), world.by_state(exact.q)
    wrong = arrows & ~right & world.model.has_choice[:, None]
    right, costly = right & wrong.any(axis=1, keepdims=True), np.asarray(wrong.any(axis=1))
    if policy is None:
        return Mistakes(wrong, right, costly)
    best = np.broadcast_to(np.fmax.reduce(q, axis=1, keepdims=True), q.shape)
    regret = np.where(wrong, difference(best, q), 0).clip(max=1e100)
    visits = Chain(world.model, policy).visits(min(world.gamma, ALMOST_ONE))
    cost = visits * (policy * regret).sum(axis=1)
    costly = cost > max(COSTLY * abs(exact.start_value), 1e-9)
    return Mistakes(wrong, right, costly)
