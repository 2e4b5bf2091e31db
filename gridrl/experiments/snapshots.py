"""What an agent held at moments of its run, and which moments to keep."""

from typing import NamedTuple

import numpy as np

from gridrl.agent import Agent
from gridrl.exact.results import evenly
from gridrl.learning.softmax_policy import SoftmaxPolicy
from gridrl.worlds.changing import states_in_force
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.world import World


class Snapshot(NamedTuple):
    """What an agent held between two episodes."""

    episodes: int  # how many were over
    table: Array  # (state, action), or (state, 1) for a prediction
    known: Array  # (state,) True once updated
    own_policy: Array | None  # (state, action), if the learner reports one
    critic: Array | None  # (state,) V, where the table holds preferences; NaN if it learns none
    world: World  # with the map in force. Its states are the rows of the arrays above

    @classmethod
    def of(cls, agent: Agent) -> "Snapshot":
        model, table, policy = agent.experience.model, agent.table(), agent.policy
        known = (table != agent.estimates.initial).any(axis=1) | agent.has_starting_table
        for each in agent.tables:
            known |= each.updated
        rows = slice(None) if model is model_of(model.world) else states_in_force(model)
        own = None if policy is None else np.array([policy[s] for s in range(agent.terminal)])[rows]
        critic = None
        if isinstance(policy, SoftmaxPolicy):
            estimates = agent.critic_estimates
            critic = (estimates.array()[:, 0] if estimates else np.full(len(table), np.nan))[rows]
        return cls(len(agent.experience.steps), table[rows], known[rows], own, critic, model.world)

    @property
    def policy(self) -> Array:
        return greedy_policy(self.table) if self.own_policy is None else self.own_policy

    @property
    def arrows(self) -> Array:
        """The likeliest actions of each state that is known."""
        return (greedy_policy(self.policy) > 0) & self.known[:, None]

    @property
    def values(self) -> Array:
        if self.critic is not None:
            return self.critic
        if self.own_policy is None:
            return self.table.max(axis=1)
        return (self.own_policy * self.table).sum(axis=1)


def greedy_policy(q: Array) -> Array:
    return evenly(q == q.max(axis=1, keepdims=True))


def thinned(last: int, most: int) -> list[int]:
    """At most `most` numbers from 0 to `last`: each of the first, and then ever wider apart."""
    if last < most:
        return list(range(last + 1))
    index = np.arange(most)
    return (index + (last + 1 - most) * (index / max(most - 1, 1)) ** 3).astype(int).tolist()
