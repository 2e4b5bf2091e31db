"""A Markov decision process with numbered states and actions. Planners and learners see only this.

A *pair* is a state and an action. An *outcome* is a reward and a next state that can follow a pair.

The terminal state is numbered after the others. Action values are laid out as (action, state),
which NumPy sweeps fastest. An action that a state does not allow repeats the first that it does,
so a max or a policy's average needs no mask, and no −∞ can turn into NaN.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gridrl.errors import GridRLError
from gridrl.lazy import lazy

Array = NDArray[Any]
States = slice | Array  # picks some states out of an array
ALL = slice(None)
MOST_LISTED = 1_000_000  # outcomes
# With this many states, and more than this share of its matrix filled, a model is full.
FULL_STATES = 100
FULL_SHARE = 1 / 8
Operator = Callable[[Array], Array]


class PairOutcomes(Protocol):
    """The (r, s_next) of each outcome of one state and action, usually as a list."""

    def __getitem__(self, outcome: int, /) -> tuple[float, int]: ...


# For each state and allowed action: the `thresholds` of its outcomes, and the outcomes.
Draws = Sequence[Sequence[tuple[Sequence[float], PairOutcomes]]]


class Outcomes(NamedTuple):
    """An entry for each outcome, in the order of their sources."""

    source: Array
    target: Array
    probability: Array
    reward: Array


@dataclass(frozen=True, eq=False)
class Model(ABC):
    gamma: float
    start: Array  # (state,) probabilities
    allowed: Array  # (state, action)
    # These three have an entry for each outcome, in whatever shape suits the subclass.
    probabilities: Array
    next_states: Array
    outcome_rewards: Array

    @abstractmethod
    def expectation(self, discount: float = 1.0, states: States = ALL) -> Operator:
        """A function from V to discount × Σ P(s′ | s, a) V(s′), for every action in these states.

        V must include the terminal state's value.
        """

    @abstractmethod
    def mean(self, by_outcome: Array) -> Array:
        """The expectation of a number that each outcome has, as (action, state)."""

    @abstractmethod
    def outcomes(self, states: Array, policy: Array) -> Outcomes:
        """The outcomes that can follow states[i] under policy[i]. Their source is i."""

    @abstractmethod
    def chances(self, s: int, action: int) -> list[float]:
        """The probability of each of a pair's outcomes in `table`."""

    @lazy
    @abstractmethod
    def table(self) -> Draws:
        """The outcomes as plain lists, which sampling reads fastest."""

    @lazy
    def n_states(self) -> int:
        return len(self.allowed)

    @property
    def n_outcomes(self) -> int:
        return self.next_states.size

    @lazy
    def is_full(self) -> bool:
        """Whether the model is large and its matrix is mostly filled, so that dense is faster."""
        n_pairs = int(self.allowed.sum())
        return (
            self.n_states >= FULL_STATES and self.n_outcomes > FULL_SHARE * n_pairs * self.n_states
        )

    @lazy
    def spreads(self) -> list[list[list[float]]] | None:
        """The standard deviation of each reward in `table`, or None if no reward has one."""
        return None

    @lazy
    def terminal(self) -> int:
        return self.n_states

    @lazy
    def actions(self) -> list[list[int]]:
        """Each state's allowed actions. A learner's `a` is a place in that list."""
        return as_lists(np.indices(self.allowed.shape)[1], self.allowed)

    @lazy
    def has_choice(self) -> Array:
        """True in each state where the action matters."""
        return self.acts & (self.allowed.sum(axis=1) > 1)

    @lazy
    def uniform(self) -> Array:
        """The policy that takes every allowed action equally often."""
        return evenly(self.allowed)

    @lazy
    def starts(self) -> list[int]:
        return np.flatnonzero(self.start).tolist()

    @lazy
    def rewards(self) -> Array:
        """The expected reward, (action, state)."""
        return self.mean(self.outcome_rewards)

    @lazy
    def reward_sizes(self) -> Array:
        """As `rewards`, were every outcome's reward positive. Rounding is a share of this."""
        return self.mean(abs(self.outcome_rewards))

    @lazy
    def noisy(self) -> bool:
        """Whether sampling a step takes a random number."""
        return self.n_outcomes > int(self.allowed.sum())

    @lazy
    def is_certain(self) -> bool:
        return bool(np.isin(self.probabilities, (0, 1)).all())

    @property
    def ends(self) -> Array:
        """For each outcome, whether it ends the episode."""
        return self.next_states == self.terminal

    @lazy
    def can_end(self) -> bool:
        return bool(self.ends.any())

    @property
    def acts(self) -> Array:
        """False in a state that only passes the agent on, whatever it does."""
        return np.ones(self.n_states, bool)

    @property
    def exits(self) -> Array:
        """The states that only end the episode."""
        chance_of_going_on = self.mean(~self.ends)
        return ~self.acts & (chance_of_going_on == 0).all(axis=0)

    def chances_under(self, policy: Array) -> Array:
        """P(s′ | s) as a plain array, without the terminal state."""
        source, target, probability, _ = self.outcomes(np.arange(self.n_states), policy)
        width = self.n_states + 1
        chances = np.bincount(source * width + target, probability, self.n_states * width)
        return chances.reshape(-1, width)[:, :-1]

    def listed(self) -> Outcomes:
        """Every outcome of every pair. A source is state × actions + action."""
        if self.n_outcomes > MOST_LISTED:
            raise GridRLError(f"Its {self.n_outcomes:,} outcomes are too many to list.")
        n_actions = self.allowed.shape[1]
        pairs = np.flatnonzero(self.allowed)
        states, actions = np.divmod(pairs, n_actions)
        found = self.outcomes(states, np.eye(n_actions)[actions])
        return found._replace(source=pairs[found.source])

    def with_outcomes(self, listed: Outcomes) -> "SparseModel":
        """The same states and actions, with other outcomes in the form of `listed`."""
        source, target, probability, reward = listed
        return SparseModel(
            self.gamma, self.start, self.allowed, probability, target, reward, source
        )

    def start_value(self, values: Array) -> float:
        """The mean over the starts. It is NaN if their values include both +∞ and −∞."""
        with np.errstate(invalid="ignore"):
            return float((self.start[self.starts] * values[self.starts]).sum())

    def expect(self, values: Array, discount: float = 1.0, states: States = ALL) -> Array:
        """The expectation as (action, state), with a terminal value of 0."""
        return self.expectation(discount, states)(np.concatenate((values, [0.0])))


@dataclass(frozen=True, eq=False)
class SparseModel(Model):
    """Any model at all, as a list of its outcomes."""

    pairs: Array  # each outcome's state × actions + action, in rising order
    deviations: Array | None = field(default=None, kw_only=True)  # of the rewards

    @lazy
    def _pair(self) -> Array:
        """Each pair's number, as (action, state). A forbidden action repeats an allowed one."""
        numbers = np.arange(self.allowed.size).reshape(self.allowed.shape)
        first_allowed = numbers[:, 0] + self.allowed.argmax(axis=1)
        return np.where(self.allowed, numbers, first_allowed[:, None]).T.copy()

    @lazy
    def _bounds(self) -> Array:
        """Where each pair's outcomes begin, and then where the last pair's end."""
        return np.searchsorted(self.pairs, np.arange(self.allowed.size + 1))

    @lazy
    def is_certain(self) -> bool:
        return bool(len(self.pairs) == self.allowed.sum() and (self.probabilities == 1).all())

    @lazy
    def _matrix(self) -> sparse.csr_array | Array:
        """P, as (pair, next state). Where it is fairly full, a plain array multiplies faster."""
        shape = (self.allowed.size, self.n_states + 1)
        matrix = sparse.csr_array((self.probabilities, self.next_states, self._bounds), shape)
        if self.is_full and self.allowed.mean() > 0.5:
            return matrix.toarray()
        return matrix

    def expectation(self, discount: float = 1.0, states: States = ALL) -> Operator:
        pairs = self._pair[:, states]
        if self.is_certain:
            next_states = self.next_states.take(self._bounds.take(pairs))
            return lambda V: (discount * V).take(next_states)
        if pairs.size == self.allowed.size:
            P = self._matrix
            return lambda V: (P @ (discount * V)).take(pairs)
        P = self._matrix[pairs.ravel()]
        return lambda V: (P @ (discount * V)).reshape(pairs.shape)

    def mean(self, by_outcome: Array) -> Array:
        sums = np.bincount(self.pairs, self.probabilities * by_outcome, self.allowed.size)
        return sums[self._pair]

    def outcomes(self, states: Array, policy: Array) -> Outcomes:
        sources, actions = np.nonzero(policy)
        pairs = self._pair[actions, states[sources]]
        counts = np.diff(self._bounds)[pairs]
        taken = _joined_ranges(self._bounds[pairs], counts)
        probability = np.repeat(policy[sources, actions], counts) * self.probabilities[taken]
        possible = probability > 0
        return Outcomes(
            source=np.repeat(sources, counts)[possible],
            target=self.next_states[taken][possible],
            probability=probability[possible],
            reward=self.outcome_rewards[taken][possible],
        )

    def span(self, s: int, action: int) -> slice:
        """Where a pair's outcomes are."""
        pair = self._pair[action, s]
        return slice(self._bounds[pair], self._bounds[pair + 1])

    def chances(self, s: int, action: int) -> list[float]:
        return self.probabilities[self.span(s, action)].tolist()

    @lazy
    def table(self) -> Draws:
        outcomes = list(zip(self.outcome_rewards.tolist(), self.next_states.tolist(), strict=True))
        return [
            [(thresholds(self.chances(s, a)), outcomes[self.span(s, a)]) for a in actions]
            for s, actions in enumerate(self.actions)
        ]

    @lazy
    def spreads(self) -> list[list[list[float]]] | None:
        if self.deviations is None:
            return None
        each = self.deviations.tolist()
        return [[each[self.span(s, a)] for a in actions] for s, actions in enumerate(self.actions)]


def _joined_ranges(starts: Array, lengths: Array) -> Array:
    """range(start, start + length) for each start, one after another."""
    starts_when_joined = lengths.cumsum() - lengths
    return np.arange(lengths.sum()) + np.repeat(starts - starts_when_joined, lengths)


def thresholds(probabilities: Sequence[float]) -> list[float]:
    """Running totals, with which `bisect(thresholds, random())` draws an index.

    They stop at the last possible index, so that rounding never draws an impossible one.
    """
    last = max(index for index, probability in enumerate(probabilities) if probability > 0)
    return list(accumulate(probabilities[:last]))


def as_lists(table: Array, allowed: Array) -> list[list[Any]]:
    """Each state's numbers for its allowed actions, from (state, action)."""
    if allowed.all():
        return table.tolist()
    return [each[wanted].tolist() for each, wanted in zip(table, allowed, strict=True)]


def as_array(lists: Iterable[Sequence[float]], allowed: Array, fill: float = np.nan) -> Array:
    """The reverse of `as_lists`."""
    table = np.full(allowed.shape, fill)
    table[allowed] = np.fromiter(chain.from_iterable(lists), float)
    return table


def evenly(chosen: Array) -> Array:
    """The policy that shares each state's probability among the chosen actions."""
    return chosen / chosen.sum(axis=-1, keepdims=True)
