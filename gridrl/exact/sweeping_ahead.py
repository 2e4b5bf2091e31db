"""Value iteration as a shortcut to the optimum of a large model."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gridrl.exact.linear_system import HIGH_GAMMA
from gridrl.exact.operators import BACKUP_ROUNDING
from gridrl.mdp.model import Array, Model

# The sweeps after which to see how they are going. All cost about one exact evaluation.
LOOKS = (0, 6, 12, 20, 26, 34, 60, 100, 150)
MORE_LOOKS = (200, 260, 330)  # for a full matrix, which is dear to solve and soon settles


class Ahead(NamedTuple):
    V: Array
    settled: bool  # True if V is the optimum, to rounding
    sweeps: int


def swept_ahead(model: Model, start: Array) -> Ahead:
    """Sweeps until the values settle, or the best actions stop changing."""
    gamma, expected, V = model.gamma, model.expectation(model.gamma), np.append(start, 0.0)
    best = np.zeros(0)
    for last, done in pairwise(LOOKS + MORE_LOOKS * model.is_full):
        for _ in range(last, done):
            Q = expected(V)
            Q += model.rewards
            before, V = V, np.zeros(len(V))
            Q.max(axis=0, out=V[:-1])
        # If every value moves alike, each later sweep adds γ times the last (MacQueen, 1966).
        change = (V - before)[:-1]
        shift = 0.0 if model.can_end else change[0]
        if gamma <= HIGH_GAMMA and (abs(change - shift) <= BACKUP_ROUNDING * abs(V[:-1])).all():
            return Ahead(V[:-1] + shift * gamma / (1 - gamma), True, done)
        best, earlier = V[:-1] == Q, best
        if np.array_equal(best, earlier) and not model.is_full:
            break
    return Ahead(V[:-1], False, done)
