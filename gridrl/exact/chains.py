"""What a fixed policy earns: the Markov chain that it makes of a model, solved exactly."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import spsolve

from gridrl.exact.linear_system import ACCURATE_STEPS, Solver, solver
from gridrl.lazy import lazy
from gridrl.mdp.model import Array, Model, Outcomes

ROUNDING = 1e-11  # numbers closer than this share of their size count as equal


class ExactValues(NamedTuple):
    """A value as gain / (1 − γ) + bias. The gain, a reward per step, is 0 unless γ = 1."""

    gain: Array
    bias: Array

    @property
    def values(self) -> Array:
        return np.where(self.gain == 0, self.bias, np.copysign(np.inf, self.gain))


class Chain:
    def __init__(self, model: Model, policy: Array) -> None:
        """`policy` holds probabilities, (state, action)."""
        self.model, self.policy, self.size = model, policy, model.n_states
        self.reward = (policy * model.rewards.T).sum(axis=1)
        self._solvers: dict[float, Solver] = {}

    @lazy
    def outcomes(self) -> Outcomes:
        return self.model.outcomes(np.arange(self.size), self.policy)

    source = property(lambda self: self.outcomes.source)
    target = property(lambda self: self.outcomes.target)
    probability = property(lambda self: self.outcomes.probability)

    def _full_system(self, gamma: float) -> Array:
        return np.eye(self.size) - gamma * self.model.odds_under(self.policy)

    def matrix(self) -> sparse.csr_array:
        """P(s′ | s), with the terminal state as the last state."""
        bounds = np.searchsorted(self.source, np.arange(self.size + 2))
        shape = self.size + 1, self.size + 1
        matrix = sparse.csr_array((self.probability, self.target, bounds), shape, copy=True)
        matrix.sum_duplicates()
        return matrix

    def reachable(self) -> Array:
        """Which states can follow a start."""
        return _reached(self.matrix(), self.model.starts)[:-1]

    def visits(self, gamma: float) -> Array:
        """The expected number of visits to each state in an episode, each discounted by γᵗ."""
        if self.model.is_full:
            return np.linalg.solve(self._full_system(gamma).T, self.model.start)
        system = sparse.eye_array(self.size) - gamma * self.matrix()[:-1, :-1].T
        return np.atleast_1d(spsolve(system.tocsc(), self.model.start))

    def trapped(self) -> Array:
        """The states from which the episode may never end."""
        backwards = self.matrix().T
        hopeless = ~_reached(backwards, [self.size])
        return _reached(backwards, np.flatnonzero(hopeless).tolist())[:-1]

    def arrives(self) -> bool:
        """Whether an episode is certain to end."""
        return not self.trapped()[self.model.starts].any()

    def discounted_sum(self, gamma: float, states: Array) -> Solver:
        """From a reward for each of these states to its expected total until they are left."""
        if len(states) < self.size:
            return self._solver(gamma, states, states)
        if gamma not in self._solvers:
            self._solvers[gamma] = self._solver(gamma, states, states)
        return self._solvers[gamma]

    def _solver(self, gamma: float, states: Array, continuing: Array) -> Solver:
        """Sums over `states`, which stop on arriving anywhere but in a continuing state."""
        index = np.full(self.size + 1, -1)
        index[states] = np.arange(len(states))
        continues = np.zeros(self.size + 1, bool)
        continues[continuing] = True
        source, target = index[self.source], index[self.target]
        stops = (source >= 0) & ~continues[self.target]
        moves = (source >= 0) & continues[self.target] & (source != target)
        leak = 1 - gamma + gamma * np.bincount(source[stops], self.probability[stops], len(states))
        return solver(source[moves], target[moves], gamma * self.probability[moves], leak)

    def exact_values(self, gamma: float) -> ExactValues:
        """The exact values. At γ = 1 they are the limit from below, and may be infinite."""
        if self.model.is_full and (1 - gamma) * ACCURATE_STEPS >= 1:
            values = np.linalg.solve(self._full_system(gamma), self.reward)
            return ExactValues(np.zeros(self.size), values)
        states = np.arange(self.size)
        references = self._reference_states() if gamma == 1 else np.zeros(0, int)
        if not len(references):
            return ExactValues(np.zeros(self.size), self.discounted_sum(gamma, states)(self.reward))
        # A closed class is never left, so its total reward has no finite sum. Cut each one at a
        # reference state. Totals up to the next arrival there are finite, and the total of one
        # such cycle, divided by its length, is the class's reward per step.
        total = self._solver(gamma, states, np.delete(states, references))
        cycle_length = total(np.ones(self.size))[references]

        def long_run_mean(quantity: Array) -> Array:
            at_reference = np.zeros(self.size + 1)
            at_reference[references] = total(quantity)[references] / cycle_length
            arriving = self.probability * at_reference[self.target]
            return total(np.bincount(self.source, arriving, self.size))

        gain = without_rounding(long_run_mean(self.reward), long_run_mean(abs(self.reward)))
        bias = total(self.reward - gain)
        return ExactValues(gain, bias - long_run_mean(bias))

    def _reference_states(self) -> Array:
        """One state from each closed class, which is a set of states that is never left."""
        count, labels = csgraph.connected_components(self.matrix(), connection="strong")
        closed = np.ones(count, bool)
        closed[labels[self.source][labels[self.source] != labels[self.target]]] = False
        closed[labels[-1]] = False
        member = np.empty(count, int)
        member[labels] = np.arange(self.size + 1)
        return member[closed]


def policy_values(model: Model, policy: Array) -> Array:
    return Chain(model, policy).exact_values(model.gamma).values


@lru_cache(maxsize=2)
def reachable(model: Model) -> Array:
    """The states that some policy can lead to from a start."""
    return Chain(model, model.uniform).reachable()


def without_rounding(numbers: Array, sizes: Array) -> Array:
    """Zero wherever terms of the given size have cancelled, up to rounding."""
    return np.where(abs(numbers) <= ROUNDING * sizes, 0.0, numbers)


def difference(one: Array, other: Array) -> Array:
    """one − other, where equal infinities differ by nothing."""
    return np.subtract(one, other, out=np.zeros(np.shape(one)), where=one != other)


def _reached(graph: sparse.sparray, starts: list[int]) -> Array:
    if not starts:
        return np.zeros(graph.shape[0], bool)
    return np.isfinite(csgraph.dijkstra(graph, indices=starts, min_only=True, unweighted=True))
