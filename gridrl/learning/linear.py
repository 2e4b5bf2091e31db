"""Estimates as weights over features: Q(s, a) = w_a · x(s) (Sutton & Barto, chapters 9 and 10).

An algorithm reads Q[s][a] and calls `update` as it would on a table, which makes it the gradient
or semi-gradient form of itself. The work of each is in proportion to the active features.
"""

from itertools import pairwise
from math import fsum
from operator import mul
from typing import cast

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from gridrl.learning.estimates import Ahead, Estimates, LargestChange, Table, UpdateRule
from gridrl.learning.recorder import Recorder
from gridrl.mdp.model import Array, as_lists

DIVERGED_LINEAR = 1e10  # far beyond any true value, and still a number that can be drawn


class LinearValues:
    """values[s] is a list with an estimate for each allowed action."""

    def __init__(self, features: sparse.csr_array, weights: Table, allowed: Array) -> None:
        self.weights = weights  # by action, then by feature
        self.actions = as_lists(np.indices(allowed.shape)[1], allowed)
        self.weights_in = [*([weights[a] for a in each] for each in self.actions), weights]
        bounds = list(pairwise(features.indptr.tolist()))
        indices, numbers = features.indices.tolist(), features.data.tolist()
        # The terminal state has no active feature, and so stays 0.
        self.active: list[tuple[list[int], list[float]]] = [
            *((indices[a:b], numbers[a:b]) for a, b in bounds),
            ([], []),
        ]

    def __len__(self) -> int:
        return len(self.active)

    def __getitem__(self, s: int) -> list[float]:
        indices, x = self.active[s]
        return [fsum(map(mul, x, map(w.__getitem__, indices))) for w in self.weights_in[s]]


class LinearStateValues:
    """V[s], for estimates with one action."""

    def __init__(self, values: LinearValues) -> None:
        self._active, [self._w] = values.active, values.weights

    def __getitem__(self, s: int) -> float:
        indices, x = self._active[s]
        return fsum(map(mul, x, map(self._w.__getitem__, indices)))


class LinearEstimates(Estimates):
    def __init__(
        self,
        initial: Array,
        allowed: Array,
        alpha: float | str,
        largest: LargestChange,
        features: sparse.csr_array,
        recorder: Recorder,
    ) -> None:
        self.features, self.recorder = features, recorder
        weights = [  # each action's, fitted in the states that allow it
            lsqr(features[states], values[states], atol=1e-14, btol=1e-14)[0].round(12).tolist()
            for values, states in zip(initial.T, map(np.flatnonzero, allowed.T), strict=True)
        ]
        self.linear, self.allowed = LinearValues(features, weights, allowed), allowed
        super().__init__(self.array(), allowed, alpha, largest)
        self.values = cast(Table, self.linear)
        largest.limit = DIVERGED_LINEAR

    def _updater(self) -> UpdateRule:
        weights, actions, active = self.linear.weights, self.linear.actions, self.linear.active
        largest, power = self.largest, self.power
        # A feature's n is 1, plus the squares of the values that it has had in updates so far.
        counts = [[1.0] * len(w) for w in weights]

        def update(
            s: int, a: int, target: float, ahead: Ahead = None, alpha: float | None = None
        ) -> float:
            """w ← w + α [target − Q(s, a)] x(s). Returns the share of the error that Q moved."""
            (indices, x), action = active[s], actions[s][a]
            w, n = weights[action], counts[action]
            error, moved = target - fsum(map(mul, x, map(w.__getitem__, indices))), 0.0
            before = [w[i] for i in indices] if self.recorder.on else None
            for i, x_i in zip(indices, x, strict=True):
                step = self.scale * n[i] ** power if alpha is None else alpha
                w[i] += step * error * x_i
                n[i] += x_i * x_i
                moved += step * x_i * x_i
            if before is not None:
                changes = tuple((i, w[i] - old) for i, old in zip(indices, before, strict=True))
                self.recorder.note(weight_changes=changes, length=fsum(map(mul, x, x)))
            self.updated[s] = True
            if abs(moved * error) > largest.size:
                largest.saw(abs(moved * error))
            return moved

        return update

    def array(self) -> Array:
        return np.where(self.allowed, self.features @ np.array(self.linear.weights).T, np.nan)
