"""Telling apart actions whose values are equal in floating point, for γ < 1.

A reward d steps away adds about γᵈ to a value. Two things hide that: the constant
step reward / (1 − γ) in every value, and underflow. So the constant is taken out of the rewards,
which changes no action's advantage, and each state's value gets an exponent of its own.
"""

from math import frexp
from typing import NamedTuple

import numpy as np

from gridrl.exact.chains import ROUNDING, Chain, without_rounding
from gridrl.worlds.model import Array, Model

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
    """How the actions compare with each other, if a policy is followed afterwards."""

    def __init__(self, model: Model, chain: Chain) -> None:
        self.model, self.gamma = model, model.world.gamma
        step = model.world.step_reward
        # Reaching the terminal state gives up the step reward of every later step too.
        constant = np.where(model.next_states == model.terminal, step / (1 - self.gamma), step)
        self.rewards = without_rounding(model.outcome_rewards - constant, abs(constant))
        self.values = self._evaluate(chain)

    def _evaluate(self, chain: Chain) -> Scaled:
        """Solve for the values. Then rescale, and solve again for those that underflowed."""
        count = self.model.n_states + 1
        values = _scaled(np.zeros(count), np.zeros(count))
        probabilities = (chain.policy @ self.model.probabilities).T
        states = np.arange(self.model.n_states)
        while len(states):
            next_states = self.model.next_states[:, states]
            known = self._backup(values, states, probabilities[:, states], next_states)
            if not known.size.any():
                break
            exponent = known.exponent.max()
            discounted_sum = chain.discounted_sum(self.gamma, states)
            value = discounted_sum(np.ldexp(known.value, known.exponent - exponent))
            size = discounted_sum(np.ldexp(known.size, known.exponent - exponent))
            accurate = size > SMALLEST
            solved = _scaled(value[accurate], size[accurate], exponent)
            for column, entries in zip(values, solved, strict=True):
                column[states[accurate]] = entries
            states = states[~accurate]
        return values

    def _backup(
        self,
        values: Scaled,
        states: Array,
        weights: Array,
        next_states: Array,
        next_weights: Array | None = None,
    ) -> Scaled:
        """Σ weight × [r + γ V(s′)] over the outcomes, which are the first axis."""
        rewards = weights * self.rewards[:, states]
        reward = without_rounding(rewards.sum(axis=0), abs(rewards).sum(axis=0))
        now = _scaled(reward[None], abs(reward[None]))
        fraction, shift = frexp(self.gamma)
        discounted = fraction * (weights if next_weights is None else next_weights)
        later = _scaled(
            discounted * values.value[next_states],
            abs(discounted) * values.size[next_states],
            values.exponent[next_states] + shift,
        )
        value, size, exponent = (np.concatenate(pair) for pair in zip(now, later, strict=True))
        largest = exponent.max(axis=0)
        scale = np.ldexp(1.0, exponent - largest)
        return _scaled((value * scale).sum(axis=0), (size * scale).sum(axis=0), largest)

    def relative(self, states: Array, actions: Array, others: Array) -> Array:
        """Q(s, action) − Q(s, other), as a share of the terms in which the two differ."""
        probabilities, next_states = self.model.probabilities, self.model.next_states[:, states]
        weights = without_rounding(
            probabilities[actions] - probabilities[others], probabilities[actions]
        ).T
        # Outcomes that lead to the same state are merged, so that they cancel exactly.
        merged, sizes = np.zeros((2, *weights.shape))
        columns = np.arange(len(states))
        for weight, next_state in zip(weights, next_states, strict=True):
            first = (next_states == next_state).argmax(axis=0)
            merged[first, columns] += weight
            sizes[first, columns] += abs(weight)
        merged = without_rounding(merged, sizes)
        difference = self._backup(self.values, states, weights, next_states, merged)
        return difference.value / np.where(difference.size == 0, 1, difference.size)

    def best_among(self, candidates: Array) -> Array:
        """The candidates, (state, action), less those that another one beats."""
        best = candidates.copy()
        undecided = np.flatnonzero(best.sum(axis=1) > 1)
        while len(undecided):
            leaders = best.argmax(axis=1)
            rows, actions = np.nonzero(best[undecided])
            states = undecided[rows]
            rivals = actions != leaders[states]
            states, actions = states[rivals], actions[rivals]
            advantage = self.relative(states, actions, leaders[states])
            worse = advantage < -ROUNDING
            best[states[worse], actions[worse]] = False
            beaten = np.unique(states[advantage > ROUNDING])
            best[beaten, leaders[beaten]] = False
            undecided = beaten[best[beaten].sum(axis=1) > 1]
        return best
