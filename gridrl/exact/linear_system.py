"""Solving x = b + Px, for a Markov chain that sooner or later stops, wherever it starts.

The chain is given by its edges, and by each state's *leak*, which is its probability of stopping.
The edges leave out self-loops, whose probability is whatever remains.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import splu

from gridrl.mdp.model import Array

Solver = Callable[[Array], Array]  # from b to x

DENSE_STATES = 100  # below this, a dense solve beats the sparse one's overhead
# An LU solve loses about a digit for each digit of the expected number of steps before the chain
# stops. Refinement wins those digits back, in one correction or in two.
HIGH_GAMMA = 0.999  # a discount up to this stops any chain soon enough to need no refinement
ONE_CORRECTION_STEPS = 1e6
REFINABLE_STEPS = 1e11
LARGEST = 1e150  # totals are capped here, so that overflow is never taken for a true ∞


def solver(source: Array, target: Array, probability: Array, leak: Array, refine: bool) -> Solver:
    """With `refine`, x is right to nearly every digit, however long the chain runs."""
    size = len(leak)
    leaving = leak + np.bincount(source, probability, size)
    try:
        solve = _lu_solver(source, target, probability, leaving)
    except RuntimeError:  # singular in floating point
        return _elimination_solver(source, target, probability, leak)
    if not refine:
        return solve

    steps = solve(np.ones(size))
    if not (steps.min() > 0 and steps.max() < REFINABLE_STEPS):
        return _elimination_solver(source, target, probability, leak)
    corrections = 1 if steps.max() < ONE_CORRECTION_STEPS else 2

    def refined(b: Array) -> Array:
        x = solve(b)
        for _ in range(corrections):
            # Differences of x are small, so the residual loses little to rounding in this form.
            flow = np.bincount(source, probability * (x[source] - x[target]), size)
            residual = b - leak * x - flow
            x += solve(residual)
        return x

    return refined


def _lu_solver(source: Array, target: Array, probability: Array, diagonal: Array) -> Solver:
    """LU of the transpose of I − P, which needs no pivoting and so keeps exact zeros exact."""
    size = len(diagonal)
    would_fill_in = 8 * len(source) > size * size
    if size < DENSE_STATES or would_fill_in:
        P = np.bincount(source * size + target, probability, size * size).reshape(size, size)
        factors, pivots, _ = lapack.dgetrf((np.diag(diagonal) - P).T)
        return lambda b: lapack.dgetrs(factors, pivots, b, trans=1)[0]

    states = np.arange(size)
    entries = np.append(-probability, diagonal)
    positions = (np.append(target, states), np.append(source, states))
    matrix = sparse.csc_array((entries, positions), shape=(size, size))
    # A hub is a state that very many others lead to. The minimum degree ordering is the faster one
    # without a hub, but takes time in the square of a hub's edges.
    has_hub = np.bincount(target, minlength=1).max() > 10 * size**0.5
    ordering = "COLAMD" if has_hub else "MMD_AT_PLUS_A"
    options = {"SymmetricMode": True, "Equil": False}
    factors = splu(matrix, ordering, diag_pivot_thresh=0, relax=1, panel_size=1, options=options)
    return partial(factors.solve, trans="T")


class _Stage(NamedTuple):
    """One stage of elimination, which removes some states and keeps the rest."""

    kept: Array  # True for each state that is kept
    removed_to_kept: sparse.csr_array  # probabilities
    visits_to_removed: sparse.csr_array  # from a kept state, before the next kept state
    leaving: Array  # each removed state's probability of not staying where it is


def _elimination_solver(source: Array, target: Array, probability: Array, leak: Array) -> Solver:
    """Remove states without ever subtracting (Grassmann, Taksar and Heyman, 1985).

    A policy that walks away from the goal may take 10³⁰ steps to slip into it. LU then returns
    noise of either sign, where this method stays exact to rounding. It is far slower than LU.
    """
    P = sparse.csr_array((probability, (source, target)), shape=(len(leak), len(leak)))
    stages = []
    while len(leak):
        kept = _states_to_keep(P)
        from_kept = P[kept]
        removed_to_kept = P[~kept][:, kept]
        leaving = removed_to_kept.sum(axis=1) + leak[~kept]
        leaving = np.maximum(leaving, 1e-120)  # keeps x finite
        visits_to_removed = from_kept[:, ~kept] @ sparse.diags_array(1 / leaving)
        stages.append(_Stage(kept, removed_to_kept, visits_to_removed, leaving))

        P = from_kept[:, kept] + visits_to_removed @ removed_to_kept
        P = P - sparse.diags_array(P.diagonal())
        leak = leak[kept] + visits_to_removed @ leak[~kept]
    return partial(_substitute, stages)


def _states_to_keep(P: sparse.csr_array) -> Array:
    """Of each edge's two states, keep the one with more edges. No two removed states then touch."""
    size = P.shape[0]
    source, target = P.nonzero()
    edges = np.bincount(np.append(source, target), minlength=size)
    tie_breaker = np.arange(size) * 0.618 % 1  # scattered, so that many states go in each stage
    rank = edges + tie_breaker
    kept = np.zeros(size, bool)
    kept[np.where(rank[source] > rank[target], source, target)] = True
    return kept


def _substitute(stages: list[_Stage], b: Array) -> Array:
    """Carry b forwards through the stages, and then x backwards."""
    removed_b = []
    for stage in stages:
        removed_b.append(b[~stage.kept])
        b = b[stage.kept] + stage.visits_to_removed @ removed_b[-1]

    x = b  # of no states at all
    for stage in reversed(stages):
        total = removed_b.pop() + stage.removed_to_kept @ x
        limit = LARGEST * stage.leaving
        wider_x = np.empty(len(stage.kept))
        wider_x[stage.kept] = x
        wider_x[~stage.kept] = np.clip(total, -limit, limit) / stage.leaving
        x = wider_x
    return x
