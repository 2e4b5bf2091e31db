"""Telling apart actions whose values are equal in floating point, for γ < 1.

A reward d steps away adds about γᵈ to a value. Two things hide that: the usual reward,
which adds a constant to every value, and underflow. So that reward is taken out of all the others,
which changes no action's advantage, and each state's value gets an exponent of its own.
"""

from math import frexp
from typing import NamedTuple

import numpy as np

from gridrl.exact.chains import ROUNDING, Chain, without_rounding
from gridrl.lazy import lazy
from gridrl.mdp.model import ALL, Array, Outcomes, States

SMALLEST = 1e-200  # a solve is trusted down to here, which is well clear of underflow
ZERO_EXPONENT = -(10**8)  # the exponent of 0, below that of any value


class Scaled(NamedTuple):
    """Numbers as value × 2^exponent. A size is the same sum with every term made positive."""

    value: Array
    size: Array
    exponent: Array


def _scaled(value: Array, size: Array, exponent: Array | int = 0) -> Scaled:
    """The same numbers, with each size between ½ and 1, or 0."""
    size, shift = np.frexp(size)
    exponent = np.where(size == 0, ZERO_EXPONENT, exponent + shift).astype(np.int32)
    return Scaled(np.ldexp(value, -shift), size, exponent)


class Advantages:
    """How the actions compare with each other, if a chain's policy is followed afterwards."""

    def __init__(self, chain: Chain, tied: States = ALL) -> None:
        """The usual reward is the commonest one in the `tied` states."""
        self.chain, self.model, self.gamma = chain, chain.model, chain.model.gamma
        counted = np.zeros(chain.size, bool)
        counted[tied] = True
        goes_on = counted[chain.source] & (chain.target != self.model.terminal)
        rewards, counts = np.unique(chain.outcomes.reward[goes_on], return_counts=True)
        self.usual = rewards[counts.argmax()] if len(rewards) else 0.0

    def _rewards(self, outcomes: Outcomes) -> Array:
        """Each outcome's reward less the usual one, times its probability."""
        # Reaching the terminal state gives up the usual reward of every later step too.
        ends = outcomes.target == self.model.terminal
        usual = np.where(ends, self.usual / (1 - self.gamma), self.usual)
        return outcomes.probability * without_rounding(outcomes.reward - usual, abs(usual))

    @lazy
    def _values(self) -> Scaled:
        """Solve for the values. Then rescale, and solve again for those that underflowed."""
        chain, states = self.chain, np.arange(self.chain.size)
        values = _scaled(np.zeros(chain.size + 1), np.zeros(chain.size + 1))
        reward = _sums(chain.source, self._rewards(chain.outcomes), chain.size)
        known = _scaled(reward, abs(reward))
        while known.size[states].any():
            value, size, exponent = (part[states] for part in known)
            largest, discounted_sum = exponent.max(), chain.discounted_sum(self.gamma, states)
            value = discounted_sum(np.ldexp(value, exponent - largest))
            size = discounted_sum(np.ldexp(size, exponent - largest))
            accurate = size > SMALLEST
            solved = _scaled(value[accurate], size[accurate], largest)
            for part, entries in zip(values, solved, strict=True):
                part[states[accurate]] = entries
            if len(states := states[~accurate]):
                known = self._backup(reward, values, *chain.outcomes[:3])
        return values

    def _backup(
        self, reward: Array, values: Scaled, source: Array, target: Array, weight: Array
    ) -> Scaled:
        """reward + γ Σ weight × V(target), for each source."""
        now, (fraction, shift) = _scaled(reward, abs(reward)), frexp(self.gamma)
        later = _scaled(
            fraction * weight * values.value[target],
            fraction * abs(weight) * values.size[target],
            values.exponent[target] + shift,
        )
        largest = now.exponent.copy()
        np.maximum.at(largest, source, later.exponent)
        value, size = (
            np.ldexp(first, now.exponent - largest)
            + np.bincount(source, np.ldexp(rest, later.exponent - largest[source]), len(reward))
            for first, rest in zip(now[:2], later[:2], strict=True)
        )
        return _scaled(value, size, largest)

    def relative(self, states: Array, actions: Array, others: Array) -> Array:
        """Q(s, action) − Q(s, other), as a share of the terms in which the two differ."""
        certain, width = np.eye(self.model.allowed.shape[1]), self.chain.size + 1
        ours, theirs = (self.model.outcomes(states, certain[a]) for a in (actions, others))
        theirs = theirs._replace(probability=-theirs.probability)
        both = Outcomes(*map(np.concatenate, zip(ours, theirs, strict=True)))
        reward = _sums(both.source, self._rewards(both), len(states))
        # Outcomes that lead to the same state are merged, so that they cancel exactly.
        edges, edge = np.unique(both.source * width + both.target, return_inverse=True)
        weight = _sums(edge, both.probability, len(edges))
        if not weight.any():  # the actions lead to the same states, whose values do not matter
            return np.sign(reward)
        lead = self._backup(reward, self._values, edges // width, edges % width, weight)
        return lead.value / np.where(lead.size == 0, 1, lead.size)

    def best_among(self, candidates: Array) -> Array:
        """The candidates, (state, action), less those that another one beats."""
        best = candidates.copy()
        undecided = np.flatnonzero(best.sum(axis=1) > 1)
        while len(undecided):
            leaders = best.argmax(axis=1)
            places, actions = np.nonzero(best[undecided])
            states = undecided[places]
            rivals = actions != leaders[states]
            states, actions = states[rivals], actions[rivals]
            advantage = self.relative(states, actions, leaders[states])
            worse = advantage < -ROUNDING
            best[states[worse], actions[worse]] = False
            beaten = np.unique(states[advantage > ROUNDING])
            best[beaten, leaders[beaten]] = False
            undecided = beaten[best[beaten].sum(axis=1) > 1]
        return best


def _sums(groups: Array, terms: Array, count: int) -> Array:
    """Each group's sum, which is exactly 0 where its terms cancel."""
    return without_rounding(*(np.bincount(groups, part, count) for part in (terms, abs(terms))))
