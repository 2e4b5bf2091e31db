"""Value iteration as a shortcut to the optimum of a large model."""

from typing import NamedTuple

import numpy as np

from gridrl.exact.linear_system import HIGH_GAMMA
from gridrl.exact.operators import BACKUP_ROUNDING
from gridrl.mdp.model import Array, Model

# Progress is checked after each of these sweeps. All together cost about one exact evaluation.
CHECKS = (6, 12, 20, 26, 34, 60, 100, 150)
# A full matrix is slow to solve exactly and soon settles, so it is worth more sweeps.
FULL_CHECKS = (*CHECKS, 200, 260, 330)


class SweptValues(NamedTuple):
    V: Array
    settled: bool  # True if V is the optimum, to rounding
    sweeps: int


def swept_ahead(model: Model, start: Array) -> SweptValues:
    """Sweeps until the values settle, or the best actions stop changing."""
    gamma = model.gamma
    expected = model.expectation(gamma)
    checks = FULL_CHECKS if model.is_full else CHECKS
    V = np.append(start, 0.0)  # the terminal state is last
    earlier_best = np.zeros(0)
    for sweeps in range(1, checks[-1] + 1):
        Q = expected(V)
        Q += model.rewards
        before = V
        V = np.zeros(len(V))
        Q.max(axis=0, out=V[:-1])
        if sweeps not in checks:
            continue

        # If every value changes by the same amount, each later sweep adds γ times the last change
        # (MacQueen, 1966). The terminal state's value stays 0, so with an end the amount is 0.
        values = V[:-1]
        change = values - before[:-1]
        common_change = 0.0 if model.can_end else change[0]
        changes_alike = (abs(change - common_change) <= BACKUP_ROUNDING * abs(values)).all()
        if changes_alike and gamma <= HIGH_GAMMA:
            return SweptValues(values + common_change * gamma / (1 - gamma), True, sweeps)

        best = values == Q
        if np.array_equal(best, earlier_best) and not model.is_full:
            break
        earlier_best = best
    return SweptValues(V[:-1], False, sweeps)
