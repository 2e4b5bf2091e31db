"""What an agent held at moments of its run, and which moments to keep."""

from typing import NamedTuple

import numpy as np

from gridrl.agent import Agent
from gridrl.experiments.results import Tables
from gridrl.mdp.model import Array, as_array, evenly
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.roles.timeline import Timeline


class Snapshot(NamedTuple):
    """What an agent held between two episodes."""

    episodes: int  # how many episodes were over
    work: int  # done so far. With this as its budget, the same run stops here.
    world: AnyWorld  # the world at that moment. The arrays have a row for each of its states.
    table: Array  # (state, action), or (state, 1) for a prediction
    known: Array  # (state,) True once updated
    own_policy: Array | None  # (state, action), if the learner reports a policy
    critic: Array | None  # (state,) V, if the table holds preferences; NaN if no V is learned

    @classmethod
    def of(cls, agent: Agent, timeline: Timeline) -> "Snapshot":
        phase = timeline.phases[agent.experience.phase]
        states = phase.states  # an agent has rows for the states of every phase
        table = agent.table()

        own_policy = None
        policy = agent.policy
        if policy is not None:
            rows = (policy[s] for s in range(agent.terminal))
            own_policy = as_array(rows, phase.model.allowed, 0.0)[states]

        return cls(
            episodes=len(agent.experience.steps),
            work=agent.budget.work,
            world=timeline.worlds[agent.experience.phase],
            table=table[states],
            known=_known_states(agent, table)[states],
            own_policy=own_policy,
            critic=_critic(agent, states),
        )

    @property
    def policy(self) -> Array:
        """The learner's own policy if it has one, and otherwise the greedy policy."""
        if self.own_policy is not None:
            return self.own_policy
        return evenly(greatest(self.table))

    @property
    def arrows(self) -> Array:
        """The likeliest actions of each state that is known."""
        return greatest(self.policy) & self.known[:, None]

    @property
    def values(self) -> Array:
        """The estimate of each state's value under `policy`."""
        if self.critic is not None:
            return self.critic
        if self.own_policy is not None:
            return np.nansum(self.own_policy * self.table, axis=1)
        return np.fmax.reduce(self.table, axis=1)  # a max that ignores NaN

    def tables(self, predicted: Array | None) -> Tables:
        """For a prediction, `predicted` is the policy whose values the table holds."""
        no_q = np.full(self.world.model.allowed.shape, np.nan)
        if predicted is not None:
            arrows = (predicted > 0) & self.known[:, None]
            return Tables(self.values, no_q, predicted, arrows, self.known)
        q = self.table if self.critic is None else no_q
        return Tables(self.values, q, self.policy, self.arrows, self.known)


def _known_states(agent: Agent, table: Array) -> Array:
    """True for each state whose estimates have moved, were given at the start, or were updated."""
    moved = (table != agent.estimates.initial) & agent.estimates.allowed
    known = moved.any(axis=1) | agent.from_a_table
    for estimates in agent.tables.values():
        known |= estimates.updated
    return known


def _critic(agent: Agent, states: Array) -> Array | None:
    """V in these states, if the agent learns preferences H in place of action values."""
    if "H" not in agent.tables:
        return None
    if "V" not in agent.tables:
        return np.full(len(states), np.nan)
    return agent.tables["V"].array()[states, 0]


def greatest(table: Array) -> Array:
    """True at each state's greatest entries. An action that is not allowed has NaN, and loses."""
    return table == np.fmax.reduce(table, axis=1, keepdims=True)


def thinned(last: int, most: int) -> list[int]:
    """At most `most` numbers from 0 to `last`. They start 0, 1, 2, and get ever further apart."""
    if last < most:
        return list(range(last + 1))
    index = np.arange(most)
    left_out = last + 1 - most
    progress = index / max(most - 1, 1)  # from 0 to 1
    left_out_so_far = left_out * progress**3
    return (index + left_out_so_far).astype(int).tolist()
