"""Solving x = b + Px, for a chain that sooner or later stops, wherever it starts."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import splu

from gridrl.mdp.model import Array

Solver = Callable[[Array], Array]

DENSE_STATES = 100  # below this, a dense solve beats the sparse one's overhead
# An LU solve loses about a digit for each digit of the expected number of steps before the chain
# stops. Refinement wins those digits back, in one correction or in two.
HIGH_GAMMA = 0.999  # a discount up to this stops any chain soon enough to need no refinement
ONE_CORRECTION_STEPS = 1e6
REFINABLE_STEPS = 1e11
LARGEST = 1e150  # totals are capped here, so that overflow is never taken for a true ∞


def solver(source: Array, target: Array, probability: Array, leak: Array, refine: bool) -> Solver:
    """A function from b to x. `leak` is each state's probability of stopping.

    The edges leave out self-loops, whose probability is whatever remains. With `refine`, x is
    right to nearly every digit, however long the chain runs.
    """
    size = len(leak)
    try:
        solve = _factor(source, target, probability, leak + np.bincount(source, probability, size))
    except RuntimeError:  # singular in floating point
        return _eliminate(source, target, probability, leak)
    if not refine:
        return solve
    steps = solve(np.ones(size))
    if not (steps.min() > 0 and steps.max() < REFINABLE_STEPS):
        return _eliminate(source, target, probability, leak)

    corrections = 1 if steps.max() < ONE_CORRECTION_STEPS else 2

    def refined(b: Array) -> Array:
        x = solve(b)
        for _ in range(corrections):
            flow = np.bincount(source, probability * (x[source] - x[target]), size)
            x += solve(b - leak * x - flow)
        return x

    return refined


def _factor(source: Array, target: Array, probability: Array, diagonal: Array) -> Solver:
    """LU of the transpose, which needs no pivoting and so keeps exact zeros exact."""
    size = len(diagonal)
    if size < DENSE_STATES or 8 * len(source) > size * size:  # a sparse LU would fill in
        edges = np.bincount(source * size + target, probability, size * size).reshape(size, size)
        factors, pivots, _ = lapack.dgetrf((np.diag(diagonal) - edges).T)
        return lambda b: lapack.dgetrs(factors, pivots, b, trans=1)[0]
    each = np.arange(size)
    entries = np.append(-probability, diagonal), (np.append(target, each), np.append(source, each))
    matrix = sparse.csc_array(entries, shape=(size, size))
    options = {"SymmetricMode": True, "Equil": False}
    # Minimum degree takes time in the square of a hub's edges, where COLAMD sets the hub aside.
    has_hub = np.bincount(target, minlength=1).max() > 10 * size**0.5
    ordering = "COLAMD" if has_hub else "MMD_AT_PLUS_A"
    factors = splu(matrix, ordering, diag_pivot_thresh=0, relax=1, panel_size=1, options=options)
    return partial(factors.solve, trans="T")


def _eliminate(source: Array, target: Array, probability: Array, leak: Array) -> Solver:
    """Remove states without ever subtracting (Grassmann, Taksar and Heyman, 1985).

    A policy that walks away from the goal may take 10³⁰ steps to slip into it. LU then returns
    noise of either sign, where this stays exact to rounding. It is far slower, so it comes last.
    """
    P = sparse.csr_array((probability, (source, target)), shape=(len(leak), len(leak)))
    stages = []
    while size := len(leak):
        # States with fewer edges than all their neighbours share none, so they can go together.
        tails, heads = P.nonzero()
        rank = np.bincount(np.append(tails, heads), minlength=size) + np.arange(size) * 0.618 % 1
        kept = np.zeros(size, bool)
        kept[np.where(rank[tails] > rank[heads], tails, heads)] = True
        from_gone, from_kept = P[~kept][:, kept], P[kept]
        leaving = np.maximum(from_gone.sum(axis=1) + leak[~kept], 1e-120)  # keeps x finite
        through = from_kept[:, ~kept] @ sparse.diags_array(1 / leaving)
        stages.append((kept, from_gone, through, leaving))
        P = from_kept[:, kept] + through @ from_gone
        P = P - sparse.diags_array(P.diagonal())
        leak = leak[kept] + through @ leak[~kept]

    def solve(b: Array) -> Array:
        removed = []
        for kept, _, through, _ in stages:
            removed.append(b[~kept])
            b = b[kept] + through @ removed[-1]
        x = b
        for kept, from_gone, _, leaving in reversed(stages):
            whole = np.empty(len(kept))
            whole[kept] = x
            limit = LARGEST * leaving
            whole[~kept] = np.clip(removed.pop() + from_gone @ x, -limit, limit) / leaving
            x = whole
        return x

    return solve
