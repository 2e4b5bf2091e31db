"""A model in which an action leads for certain to an afterstate, and chance then takes over.

All the pairs with one afterstate share its odds, so it is as small as a Markov chain.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from gridrl.lazy import lazy
from gridrl.mdp.model import ALL, Array, Draws, Model, Operator, Outcomes, States


class _Paying:
    """A pair's (r, s_next) for each outcome, of which there are too many to list."""

    __slots__ = ("reward",)  # there is one for each pair

    def __init__(self, reward: float) -> None:
        self.reward = reward

    def __getitem__(self, s_next: int) -> tuple[float, int]:
        return self.reward, s_next


@dataclass(frozen=True, eq=False)
class AfterstateModel(Model):
    """It never ends. An afterstate is numbered as a state, and `probabilities` is (after, next).

    `next_states` holds the afterstates. They and the rewards are (action, state).
    """

    def expectation(self, discount: float = 1.0, states: States = ALL) -> Operator:
        odds, after = self.probabilities, self.next_states[:, states]
        if after.size < len(odds):
            return lambda values: discount * (odds[after] @ values[:-1])
        return lambda values: (odds @ (discount * values[:-1])).take(after)

    def mean(self, by_outcome: Array) -> Array:
        return by_outcome.astype(float)

    def odds_under(self, policy: Array, states: States = ALL) -> Array:
        taker, action = np.nonzero(policy)
        entries = policy[taker, action], (taker, self.next_states.T[states][taker, action])
        return sparse.csr_array(entries, (len(policy), self.n_states)) @ self.probabilities

    def outcomes(self, states: Array, policy: Array) -> Outcomes:
        """Those of different actions are merged, and have the policy's mean reward."""
        odds = self.odds_under(policy, states)
        source, target = np.divmod(np.flatnonzero(odds), self.n_states)
        reward = (policy * self.rewards.T[states]).sum(axis=1)
        return Outcomes(source, target, odds[odds > 0], reward[source])

    def odds(self, s: int, action: int) -> list[float]:
        return self.probabilities[self.next_states[action, s]].tolist()

    @property
    def n_outcomes(self) -> int:
        return int(self.allowed.sum()) * self.n_states

    @lazy
    def noisy(self) -> bool:
        return True

    @lazy
    def table(self) -> Draws:
        cuts: Any = [memoryview(each) for each in self.probabilities[:, :-1].cumsum(axis=1)]
        after, paid = self.next_states.T.tolist(), self.rewards.T.tolist()
        paying: Any = _Paying
        return [
            [(cuts[after[s][a]], paying(paid[s][a])) for a in actions]
            for s, actions in enumerate(self.actions)
        ]
