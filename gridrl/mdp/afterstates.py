"""A model in which an action leads for certain to an afterstate, and chance then takes over.

All the pairs with one afterstate share its probabilities, so the model is as small as a Markov
chain.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from gridrl.lazy import lazy
from gridrl.mdp.model import ALL, Array, Draws, Model, Operator, Outcomes, States


class _AnyNextState:
    """Stands for a pair's list of (r, s_next), which would have an entry for every state."""

    __slots__ = ("reward",)  # saves memory, as there is one of these for each pair

    def __init__(self, reward: float) -> None:
        self.reward = reward

    def __getitem__(self, s_next: int) -> tuple[float, int]:
        return self.reward, s_next


@dataclass(frozen=True, eq=False)
class AfterstateModel(Model):
    """Its episodes never end.

    `probabilities` is (afterstate, next state). `next_states` holds each pair's afterstate, and
    `outcome_rewards` each pair's reward. Both are (action, state).
    """

    def expectation(self, discount: float = 1.0, states: States = ALL) -> Operator:
        P = self.probabilities
        afterstates = self.next_states[:, states]

        def for_a_few_pairs(V: Array) -> Array:
            return discount * (P[afterstates] @ V[:-1])

        def for_many_pairs(V: Array) -> Array:
            afterstate_values = P @ (discount * V[:-1])
            return afterstate_values.take(afterstates)

        return for_a_few_pairs if afterstates.size < len(P) else for_many_pairs

    def mean(self, by_outcome: Array) -> Array:
        return by_outcome.astype(float)

    def chances_under(self, policy: Array, states: States = ALL) -> Array:
        source, action = np.nonzero(policy)
        afterstate = self.next_states.T[states][source, action]
        shape = (len(policy), len(self.probabilities))
        to_afterstates = sparse.csr_array((policy[source, action], (source, afterstate)), shape)
        return to_afterstates @ self.probabilities

    def outcomes(self, states: Array, policy: Array) -> Outcomes:
        """Outcomes of different actions are merged, and have the policy's mean reward."""
        P = self.chances_under(policy, states)
        source, target = np.divmod(np.flatnonzero(P), self.n_states)
        reward = (policy * self.rewards.T[states]).sum(axis=1)
        return Outcomes(source, target, P[P > 0], reward[source])

    def chances(self, s: int, action: int) -> list[float]:
        return self.probabilities[self.next_states[action, s]].tolist()

    @property
    def n_outcomes(self) -> int:
        return int(self.allowed.sum()) * self.n_states

    @property
    def ends(self) -> Array:
        return np.zeros(self.next_states.shape, bool)

    @lazy
    def is_certain(self) -> bool:
        return False

    @lazy
    def noisy(self) -> bool:
        return True

    @lazy
    def table(self) -> Draws:
        # A view of the array reads nearly as fast as a list, and takes a quarter of the memory.
        thresholds = [sums.data for sums in self.probabilities[:, :-1].cumsum(axis=1)]
        afterstates = self.next_states.T.tolist()
        rewards = self.rewards.T.tolist()
        return [
            [(thresholds[afterstates[s][a]], _AnyNextState(rewards[s][a])) for a in actions]
            for s, actions in enumerate(self.actions)
        ]
