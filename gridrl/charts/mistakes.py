"""A policy's wrong arrows, and which of them lower its return."""

from typing import NamedTuple

import numpy as np

from gridrl.exact.chains import Chain, difference
from gridrl.experiments.results import Result
from gridrl.experiments.solving import solve
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld

# How an action in a state is judged. Every layout draws its mistakes from these four numbers.
UNJUDGED = 0
RIGHT = 1  # an arrow of the exact answer, in a state that has a wrong arrow
WRONG = 2  # an arrow that the exact answer lacks
COSTLY = 3  # a wrong arrow, in a state whose mistakes lower the policy's return

ALMOST_ONE = 1 - 1e-5  # a trace of discount keeps the visits finite where a policy loops
COSTLY_SHARE = 0.005  # a state is costly if it loses more than this share of the optimal return


class Mistakes(NamedTuple):
    judgements: Array  # (state, action): UNJUDGED, RIGHT, WRONG or COSTLY

    @property
    def right(self) -> Array:
        """By (state, action)."""
        return self.judgements == RIGHT

    @property
    def wrong(self) -> Array:
        """By (state, action), whether costly or not."""
        return self.judgements >= WRONG

    @property
    def costly(self) -> Array:
        """By state."""
        return (self.judgements == COSTLY).any(axis=1)


def mistakes(world: AnyWorld, policy: Array | None, arrows: Array, exact: Result) -> Mistakes:
    """Judges the arrows by the exact answer, whose world may have other states.

    With no policy, every mistake counts as costly.
    """
    right = world.places.by_state(exact.arrows)
    wrong = arrows & ~right & world.model.has_choice[:, None]
    has_mistake = wrong.any(axis=1, keepdims=True)

    judgements = np.full(wrong.shape, UNJUDGED, np.int8)
    judgements[right & has_mistake] = RIGHT
    if policy is None:
        judgements[wrong] = COSTLY
        return Mistakes(judgements)

    tolerated_cost = max(COSTLY_SHARE * abs(exact.start_value), 1e-9)
    is_costly = _costs(world, policy, wrong, exact) > tolerated_cost
    judgements[wrong] = WRONG
    judgements[wrong & is_costly[:, None]] = COSTLY
    return Mistakes(judgements)


def should_arrive(world: AnyWorld) -> bool:
    """Whether never arriving is a fault. It is not where the optimal policy goes on for ever."""
    return Chain(world.model, solve(world).by_state.policy).arrives()


def _costs(world: AnyWorld, policy: Array, wrong: Array, exact: Result) -> Array:
    """Each state's visits times what a visit loses. The costs add up to the policy's whole loss."""
    q = world.places.by_state(exact.q)
    best = np.broadcast_to(np.fmax.reduce(q, axis=1, keepdims=True), q.shape)
    regret = np.where(wrong, difference(best, q), 0)
    regret = regret.clip(max=1e100)  # 0 × ∞ would be NaN
    visits = Chain(world.model, policy).visits(min(world.gamma, ALMOST_ONE))
    return visits * (policy * regret).sum(axis=1)
