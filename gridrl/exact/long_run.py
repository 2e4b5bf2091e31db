"""Totals and long-run means of a Markov chain that may never end, with no discount.

A closed class is a set of states that is never left, so a total over it has no finite sum. Each
closed class is therefore cut at one reference state. Totals up to the next arrival there are
finite, and the total of one such cycle, divided by the cycle's length, is the class's mean.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from gridrl.exact.linear_system import Solver
from gridrl.lazy import lazy
from gridrl.mdp.model import Array

SPREADING_STEPS = 30


def reference_states(matrix: sparse.csr_array) -> Array:
    """One state from each closed class. The matrix's last state is the terminal state."""
    count, class_of = csgraph.connected_components(matrix, connection="strong")
    source, target = matrix.nonzero()
    leaves = class_of[source] != class_of[target]
    is_closed = np.ones(count, bool)
    is_closed[class_of[source[leaves]]] = False
    is_closed[class_of[-1]] = False
    members = np.flatnonzero(is_closed[class_of])

    # A state that is seldom visited makes cycles long, and their totals lose digits.
    if len(members) > is_closed.sum():
        members = members[np.argsort(-_popularity(matrix)[members], kind="stable")]
    _, first_of_class = np.unique(class_of[members], return_index=True)
    return members[first_of_class]


def _popularity(matrix: sparse.csr_array) -> Array:
    """Roughly how much time the chain spends in each state, if it starts anywhere."""
    backwards = matrix.T
    crowd = np.ones(matrix.shape[0])
    for _ in range(SPREADING_STEPS):
        crowd = (crowd + backwards @ crowd) / 2  # half stay put, so that a periodic chain settles
    return crowd


class LongRun:
    """Each method takes a quantity for each state, such as the reward, and gives one back."""

    def __init__(self, matrix: sparse.csr_array, references: Array, total: Solver) -> None:
        """`total` sums a quantity until the episode ends or arrives in a reference state."""
        self.matrix = matrix
        self.references = references
        self.total = total

    @lazy
    def steps(self) -> Array:
        """The expected number of steps in such a total."""
        return self.total(np.ones(self.matrix.shape[0] - 1))

    def mean(self, quantity: Array) -> Array:
        """The mean per step in the long run, P* x in Puterman's notation. An ending makes it 0."""
        if not len(self.references):
            return np.zeros(len(quantity))
        cycle_total = self.total(quantity)[self.references]
        cycle_length = self.steps[self.references]
        class_mean = np.zeros(len(quantity) + 1)
        class_mean[self.references] = cycle_total / cycle_length
        on_arrival = self.matrix @ class_mean
        return self.total(on_arrival[:-1])

    def excess(self, quantity: Array, mean: Array | float) -> Array:
        """The total by which a quantity exceeds its long-run mean, over all steps."""
        total = self.total(quantity - mean)
        return total - self.mean(total)

    def size_of_excess(self, size: Array, size_of_mean: Array | float) -> Array:
        """As `excess`, with every part made positive. This is what rounding acts on."""
        total = self.total(size + size_of_mean)
        return total + self.mean(total)
