"""Estimates as weights over features: Q(s, a) = w_a · x(s) (Sutton & Barto, chapters 9 and 10).

An algorithm reads Q[s][a] and calls `update` as it would on a table, and so becomes the gradient
or semi-gradient form of itself. Both touch only the state's active features, which are not 0.

`fsum(map(mul, x, map(w.__getitem__, indices)))` is w · x(s). It is written out wherever it is
needed, as a function call would slow every step.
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

ActiveFeatures = tuple[list[int], list[float]]  # their indices, and their values x


def _active_features(features: sparse.csr_array) -> list[ActiveFeatures]:
    """By state. The terminal state has no active feature, and so its estimates stay 0."""
    indices = features.indices.tolist()
    values = features.data.tolist()
    active = []
    for start, end in pairwise(features.indptr.tolist()):
        active.append((indices[start:end], values[start:end]))
    active.append(([], []))
    return active


def _fitted_weights(features: sparse.csr_array, initial: Array, allowed: Array) -> Table:
    """Each action's weights, fitted to its initial values in the states that allow it."""
    weights = []
    for action in range(allowed.shape[1]):
        states = np.flatnonzero(allowed[:, action])
        fit = lsqr(features[states], initial[states, action], atol=1e-14, btol=1e-14)[0]
        weights.append(fit.round(12).tolist())
    return weights


class LinearValues:
    """values[s] is a list with an estimate for each allowed action."""

    def __init__(self, features: sparse.csr_array, weights: Table, allowed: Array) -> None:
        self.weights = weights  # by action, then by feature
        self.active = _active_features(features)
        action_numbers = np.broadcast_to(np.arange(allowed.shape[1]), allowed.shape)
        self.actions = as_lists(action_numbers, allowed)  # by state, the actions that it allows
        self.weights_in = []  # by state, the weights of those actions
        for actions in self.actions:
            self.weights_in.append([weights[action] for action in actions])
        self.weights_in.append(weights)  # for the terminal state

    def __len__(self) -> int:
        return len(self.active)

    def __getitem__(self, s: int) -> list[float]:
        indices, x = self.active[s]
        return [fsum(map(mul, x, map(w.__getitem__, indices))) for w in self.weights_in[s]]


class LinearStateValues:
    """V[s], for estimates with one action."""

    def __init__(self, values: LinearValues) -> None:
        self._active = values.active
        self._w = values.weights[0]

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
        self.features = features
        self.recorder = recorder
        self.allowed = allowed
        self.linear = LinearValues(features, _fitted_weights(features, initial, allowed), allowed)
        super().__init__(self.array(), allowed, alpha, largest)
        self.values = cast(Table, self.linear)  # algorithms read it as they read a table
        largest.limit = DIVERGED_LINEAR

    def _updater(self) -> UpdateRule:
        weights = self.linear.weights
        actions = self.linear.actions
        active = self.linear.active
        largest = self.largest
        power = self.power
        # A feature's n is 1, plus the squares of the values that it has had in updates so far.
        counts = [[1.0] * len(w) for w in weights]

        def update(
            s: int, a: int, target: float, ahead: Ahead = None, alpha: float | None = None
        ) -> float:
            """w ← w + α [target − Q(s, a)] x(s). Returns the share of the error that Q moved."""
            indices, x = active[s]
            action = actions[s][a]
            w = weights[action]
            n = counts[action]
            estimate = fsum(map(mul, x, map(w.__getitem__, indices)))  # w · x(s)
            error = target - estimate
            before = [w[i] for i in indices] if self.recorder.on else None
            moved = 0.0
            for i, x_i in zip(indices, x, strict=True):
                step = self.scale * n[i] ** power if alpha is None else alpha
                w[i] += step * error * x_i
                n[i] += x_i * x_i
                moved += step * x_i * x_i
            if before is not None:
                changes = tuple((i, w[i] - old) for i, old in zip(indices, before, strict=True))
                self.recorder.note(weight_changes=changes, length=fsum(map(mul, x, x)))
            self.updated[s] = True
            size = abs(moved * error)
            if size > largest.size:
                largest.record(size)
            return moved

        return update

    def array(self) -> Array:
        estimates = self.features @ np.array(self.linear.weights).T
        return np.where(self.allowed, estimates, np.nan)
