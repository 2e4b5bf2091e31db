"""Telling apart actions whose values are equal in floating point, for γ < 1.

A reward d steps away adds about γᵈ to a value. Two things can hide so small an amount:

- The usual reward, such as a step's cost, adds a large constant to every value. So the usual reward
  is taken out of every reward, which changes no action's advantage.
- Underflow. So each state's value gets an exponent of its own.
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
        self.chain = chain
        self.model = chain.model
        self.usual_reward = _commonest_reward(chain, tied)

    def best_among(self, candidates: Array) -> Array:
        """The candidates, (state, action), less those that another candidate beats."""
        best = candidates.copy()
        undecided = np.flatnonzero(best.sum(axis=1) > 1)
        while len(undecided):
            # In each undecided state, the other candidates challenge the first.
            first = best.argmax(axis=1)
            places, actions = np.nonzero(best[undecided])
            states = undecided[places]
            challenges = actions != first[states]
            states = states[challenges]
            actions = actions[challenges]
            advantage = self.relative(states, actions, first[states])

            loses = advantage < -ROUNDING
            best[states[loses], actions[loses]] = False
            first_beaten = np.unique(states[advantage > ROUNDING])
            best[first_beaten, first[first_beaten]] = False
            undecided = first_beaten[best[first_beaten].sum(axis=1) > 1]
        return best

    def relative(self, states: Array, actions: Array, others: Array) -> Array:
        """Q(s, action) − Q(s, other), as a share of the terms in which the two differ."""
        always = np.eye(self.model.allowed.shape[1])
        added = self.model.outcomes(states, always[actions])
        subtracted = self.model.outcomes(states, always[others])
        both = Outcomes(
            np.append(added.source, subtracted.source),
            np.append(added.target, subtracted.target),
            np.append(added.probability, -subtracted.probability),
            np.append(added.reward, subtracted.reward),
        )
        reward = _sums(both.source, self._unusual_rewards(both), len(states))

        # Outcomes that lead to the same state become one edge, so that they cancel exactly.
        width = self.chain.size + 1
        edges, edge_of_outcome = np.unique(both.source * width + both.target, return_inverse=True)
        weight = _sums(edge_of_outcome, both.probability, len(edges))
        if not weight.any():  # the actions lead to the same states, whose values do not matter
            return np.sign(reward)
        source, target = np.divmod(edges, width)
        advantage = self._backup(reward, self._values, source, target, weight)
        return advantage.value / np.where(advantage.size == 0, 1, advantage.size)

    def _unusual_rewards(self, outcomes: Outcomes) -> Array:
        """Each outcome's reward less the usual reward, times the outcome's probability."""
        # Reaching the terminal state gives up the usual reward of every later step too.
        for_ever = self.usual_reward / (1 - self.model.gamma)
        usual = np.where(outcomes.target == self.model.terminal, for_ever, self.usual_reward)
        return outcomes.probability * without_rounding(outcomes.reward - usual, abs(usual))

    @lazy
    def _values(self) -> Scaled:
        """Solve for the values. Then rescale, and solve again for the values that underflowed."""
        chain = self.chain
        reward = _sums(chain.source, self._unusual_rewards(chain.outcomes), chain.size)
        values = _scaled(np.zeros(chain.size + 1), np.zeros(chain.size + 1))
        unsolved = np.arange(chain.size)
        # What a state gets at once: its reward, and the values of next states that are solved.
        known = _scaled(reward, abs(reward))
        while known.size[unsolved].any():
            largest = known.exponent[unsolved].max()
            shift = known.exponent[unsolved] - largest
            total = chain.discounted_total(unsolved)
            value = total(np.ldexp(known.value[unsolved], shift))
            size = total(np.ldexp(known.size[unsolved], shift))

            accurate = size > SMALLEST
            solved = _scaled(value[accurate], size[accurate], largest)
            values.value[unsolved[accurate]] = solved.value
            values.size[unsolved[accurate]] = solved.size
            values.exponent[unsolved[accurate]] = solved.exponent
            unsolved = unsolved[~accurate]
            if len(unsolved):
                known = self._backup(reward, values, chain.source, chain.target, chain.probability)
        return values

    def _backup(
        self, reward: Array, values: Scaled, source: Array, target: Array, weight: Array
    ) -> Scaled:
        """reward + γ Σ weight × V(target), for each source."""
        gamma_fraction, gamma_exponent = frexp(self.model.gamma)
        now = _scaled(reward, abs(reward))
        later = _scaled(
            gamma_fraction * weight * values.value[target],
            gamma_fraction * abs(weight) * values.size[target],
            values.exponent[target] + gamma_exponent,
        )
        # Each source's terms are added at the largest of their exponents.
        largest = now.exponent.copy()
        np.maximum.at(largest, source, later.exponent)

        def add(now_part: Array, later_part: Array) -> Array:
            first = np.ldexp(now_part, now.exponent - largest)
            rest = np.ldexp(later_part, later.exponent - largest[source])
            return first + np.bincount(source, rest, len(reward))

        return _scaled(add(now.value, later.value), add(now.size, later.size), largest)


def _commonest_reward(chain: Chain, states: States) -> float:
    """Among these states' outcomes that do not end the episode."""
    is_counted = np.zeros(chain.size, bool)
    is_counted[states] = True
    goes_on = is_counted[chain.source] & (chain.target != chain.model.terminal)
    if not goes_on.any():
        return 0.0
    rewards, counts = np.unique(chain.outcomes.reward[goes_on], return_counts=True)
    return rewards[counts.argmax()]


def _sums(groups: Array, terms: Array, count: int) -> Array:
    """Each group's sum, which is exactly 0 where its terms cancel."""
    sums = np.bincount(groups, terms, count)
    sizes = np.bincount(groups, abs(terms), count)
    return without_rounding(sums, sizes)
