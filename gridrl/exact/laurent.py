"""Comparing actions at γ = 1, by the Laurent series of a policy's values.

As γ rises to 1, a policy's values come to

    gain / (1 − γ)  +  bias  +  (1 − γ) × (third term)  +  ...

Each term outweighs all that follow it. So actions are compared by gain, those that tie by bias, and
those that still tie by the third term. A policy that this comparison cannot improve has the
greatest gain and bias (Puterman, Markov Decision Processes, chapter 10).

The third term favours early rewards and late costs. Without it, a policy that pays 1 to leave would
never find that it can wait for ever for nothing, as one step of waiting changes no bias.
"""

import numpy as np

from gridrl.exact.chains import FINE_ROUNDING, Chain, ExactValues
from gridrl.exact.operators import near_best
from gridrl.lazy import lazy
from gridrl.mdp.model import Array


class LaurentSeries:
    """A term's size is the same sum with every part made positive. Rounding is a share of it."""

    def __init__(self, chain: Chain, exact: ExactValues) -> None:
        self.model = chain.model
        self.long_run = chain.long_run
        self.gain = exact.gain
        self.bias = exact.bias
        self.gain_size = self.long_run.mean(chain.reward_size)
        self.bias_size = self.long_run.size_of_excess(chain.reward_size, self.gain_size)

    @lazy
    def greedy(self) -> Array:
        """(state, action): True for each action with the greatest gain, and then bias."""
        model = self.model
        best = model.allowed
        if self.gain.any():
            best = self._best_of(best, model.expect(self.gain), model.expect(self.gain_size))
        bias = model.rewards + model.expect(self.bias)
        bias_size = model.reward_sizes + model.expect(self.bias_size)
        return self._best_of(best, bias, bias_size)

    @lazy
    def preferred(self) -> Array:
        """(state, action): True for each greedy action with the greatest third term."""
        if self.greedy.sum() == self.model.n_states:
            return self.greedy
        third = -self.long_run.excess(self.bias, mean=0)
        third_size = self.long_run.size_of_excess(self.bias_size, size_of_mean=0)
        return self._best_of(self.greedy, self.model.expect(third), self.model.expect(third_size))

    def _best_of(self, candidates: Array, scores: Array, sizes: Array) -> Array:
        scores = np.where(candidates.T, scores, -np.inf)
        return near_best(scores, FINE_ROUNDING * sizes).T
