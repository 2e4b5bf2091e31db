"""What a fixed policy earns: the Markov chain that it makes of a model, solved exactly."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import spsolve

from gridrl.exact.linear_system import HIGH_GAMMA, Solver, solver
from gridrl.exact.long_run import LongRun, reference_states
from gridrl.lazy import lazy
from gridrl.mdp.model import Array, Model, Outcomes

ROUNDING = 1e-11  # numbers closer than this share of their size count as equal
# Above HIGH_GAMMA, what a tie hides adds up over very many steps, so a tie must be far closer.
FINE_ROUNDING = 1e-14


class ExactValues(NamedTuple):
    """A value as gain / (1 − γ) + bias. The gain, a reward per step, is 0 unless γ = 1."""

    gain: Array
    bias: Array

    @classmethod
    def finite(cls, values: Array) -> "ExactValues":
        return cls(np.zeros(values.shape), values)

    @property
    def values(self) -> Array:
        return np.where(self.gain == 0, self.bias, np.copysign(np.inf, self.gain))


class Chain:
    def __init__(self, model: Model, policy: Array) -> None:
        """`policy` holds probabilities, (state, action)."""
        self.model = model
        self.policy = policy
        self.size = model.n_states
        self.reward = (policy * model.rewards.T).sum(axis=1)

    @lazy
    def reward_size(self) -> Array:
        """The expected reward, were every outcome's reward positive."""
        return (self.policy * self.model.reward_sizes.T).sum(axis=1)

    @lazy
    def outcomes(self) -> Outcomes:
        return self.model.outcomes(np.arange(self.size), self.policy)

    @property
    def source(self) -> Array:
        return self.outcomes.source

    @property
    def target(self) -> Array:
        return self.outcomes.target

    @property
    def probability(self) -> Array:
        return self.outcomes.probability

    def matrix(self) -> sparse.csr_array:
        """P(s′ | s), with the terminal state as the last state."""
        first_outcomes = np.searchsorted(self.source, np.arange(self.size + 2))
        shape = (self.size + 1, self.size + 1)
        matrix = sparse.csr_array((self.probability, self.target, first_outcomes), shape, copy=True)
        matrix.sum_duplicates()
        return matrix

    def reachable(self) -> Array:
        """Which states can follow a start."""
        return _reached(self.matrix(), self.model.starts)[:-1]

    def visits(self, gamma: float) -> Array:
        """The expected number of visits to each state in an episode, each discounted by γᵗ."""
        if self.model.is_full:
            return np.linalg.solve(self._dense_system(gamma).T, self.model.start)
        system = sparse.eye_array(self.size) - gamma * self.matrix()[:-1, :-1].T
        return np.atleast_1d(spsolve(system.tocsc(), self.model.start))

    def trapped(self) -> Array:
        """The states from which the episode may never end."""
        backwards = self.matrix().T
        can_end = _reached(backwards, [self.model.terminal])
        return _reached(backwards, np.flatnonzero(~can_end).tolist())[:-1]

    def arrives(self) -> bool:
        """Whether an episode is certain to end."""
        return not self.trapped()[self.model.starts].any()

    def exact_values(self) -> ExactValues:
        """The exact values. At γ = 1 they are the limit from below, and may be infinite."""
        gamma = self.model.gamma
        if gamma == 1:
            gain = self.long_run.mean(self.reward)
            gain = without_rounding(gain, self.long_run.mean(self.reward_size), FINE_ROUNDING)
            return ExactValues(gain, self.long_run.excess(self.reward, gain))
        if self.model.is_full and gamma <= HIGH_GAMMA:
            return ExactValues.finite(np.linalg.solve(self._dense_system(gamma), self.reward))
        return ExactValues.finite(self._total(self.reward))

    def discounted_total(self, states: Array) -> Solver:
        """From a reward for each of these states to its expected total until they are left."""
        if len(states) == self.size:
            return self._total
        return self._solver(states, continuing=states)

    @lazy
    def long_run(self) -> LongRun:
        """For γ = 1."""
        matrix = self.matrix()
        references = reference_states(matrix)
        states = np.arange(self.size)
        total = self._solver(states, continuing=np.delete(states, references))
        return LongRun(matrix, references, total)

    @lazy
    def _total(self) -> Solver:
        states = np.arange(self.size)
        return self._solver(states, continuing=states)

    def _dense_system(self, gamma: float) -> Array:
        """I − γP."""
        return np.eye(self.size) - gamma * self.model.chances_under(self.policy)

    def _solver(self, states: Array, continuing: Array) -> Solver:
        """Totals from `states`, which stop on arriving anywhere but in a continuing state."""
        gamma = self.model.gamma
        renumbered = np.full(self.size + 1, -1)
        renumbered[states] = np.arange(len(states))
        source = renumbered[self.source]
        target = renumbered[self.target]
        is_continuing = np.zeros(self.size + 1, bool)
        is_continuing[continuing] = True

        stops = (source >= 0) & ~is_continuing[self.target]
        moves = (source >= 0) & is_continuing[self.target] & (source != target)
        # To discount by γ is the same as to stop with probability 1 − γ.
        leak = 1 - gamma + gamma * np.bincount(source[stops], self.probability[stops], len(states))
        probability = gamma * self.probability[moves]
        return solver(source[moves], target[moves], probability, leak, refine=gamma > HIGH_GAMMA)


def policy_values(model: Model, policy: Array) -> Array:
    return Chain(model, policy).exact_values().values


@lru_cache(maxsize=2)
def reachable(model: Model) -> Array:
    """The states that some policy can lead to from a start."""
    return Chain(model, model.uniform).reachable()


def without_rounding(numbers: Array, sizes: Array, rounding: float = ROUNDING) -> Array:
    """Zero wherever terms of the given size have cancelled, up to rounding."""
    return np.where(abs(numbers) <= rounding * sizes, 0.0, numbers)


def difference(one: Array, other: Array) -> Array:
    """one − other, where equal infinities differ by nothing."""
    return np.subtract(one, other, out=np.zeros(np.shape(one)), where=one != other)


def _reached(graph: sparse.sparray, starts: list[int]) -> Array:
    if not starts:
        return np.zeros(graph.shape[0], bool)
    distances = csgraph.dijkstra(graph, indices=starts, min_only=True, unweighted=True)
    return np.isfinite(distances)
