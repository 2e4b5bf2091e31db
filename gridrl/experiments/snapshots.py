"""What an agent held at moments of its run, and which moments to keep."""

from typing import NamedTuple

import numpy as np

from gridrl.agent import Agent
from gridrl.experiments.results import Tables
from gridrl.mdp.model import Array, as_array, evenly
from gridrl.worlds.base import AnyWorld, Timeline


class Snapshot(NamedTuple):
    """What an agent held between two episodes. Its arrays are by state of the world in force."""

    episodes: int  # how many were over
    world: AnyWorld
    table: Array  # (state, action), or (state, 1) for a prediction
    known: Array  # (state,) True once updated
    own_policy: Array | None  # (state, action), if the learner reports one
    critic: Array | None  # (state,) V, where the table holds preferences; NaN if it learns none

    @classmethod
    def of(cls, agent: Agent, timeline: Timeline) -> "Snapshot":
        phase, table, estimates = agent.experience.phase, agent.table(), agent.estimates
        model, states, _ = timeline.phases[phase]
        known = ((table != estimates.initial) & estimates.allowed).any(axis=1) | agent.from_a_table
        for each in agent.tables.values():
            known |= each.updated
        own = critic = None
        if (policy := agent.policy) is not None:
            own = as_array((policy[s] for s in range(agent.terminal)), model.allowed, 0.0)[states]
        if "H" in agent.tables:
            V = agent.tables.get("V")
            critic = V.array()[states, 0] if V else np.full(len(states), np.nan)
        world, episodes = timeline.worlds[phase], len(agent.experience.steps)
        return cls(episodes, world, table[states], known[states], own, critic)

    @property
    def policy(self) -> Array:
        return evenly(greatest(self.table)) if self.own_policy is None else self.own_policy

    @property
    def arrows(self) -> Array:
        """The likeliest actions of each state that is known."""
        return greatest(self.policy) & self.known[:, None]

    @property
    def values(self) -> Array:
        if self.critic is not None:
            return self.critic
        if self.own_policy is None:
            return np.fmax.reduce(self.table, axis=1)
        return np.nansum(self.own_policy * self.table, axis=1)

    def tables(self, predicted: Array | None) -> Tables:
        """`predicted` is the policy whose values the table holds, if it is a prediction's."""
        no_q = np.full(self.world.model.allowed.shape, np.nan)
        if predicted is not None:
            arrows = (predicted > 0) & self.known[:, None]
            return Tables(self.values, no_q, predicted, arrows, self.known)
        q = self.table if self.critic is None else no_q
        return Tables(self.values, q, self.policy, self.arrows, self.known)


def greatest(table: Array) -> Array:
    """True at each state's greatest entries. NaN, for an action that is not allowed, is none."""
    return table == np.fmax.reduce(table, axis=1, keepdims=True)


def thinned(last: int, most: int) -> list[int]:
    """At most `most` numbers from 0 to `last`: each of the first, and then ever wider apart."""
    if last < most:
        return list(range(last + 1))
    index = np.arange(most)
    return (index + (last + 1 - most) * (index / max(most - 1, 1)) ** 3).astype(int).tolist()
