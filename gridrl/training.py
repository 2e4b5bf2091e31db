"""Running a learner on a world, and replaying any episode of that run."""

from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gridrl.agent import Agent
from gridrl.algorithms import find_learner
from gridrl.declaring import AGENT_SETTINGS, Learner
from gridrl.model import Array, model_of
from gridrl.parameters import Number
from gridrl.policies import Policy, policy_table
from gridrl.recording import Recorder, RecordingOver, Replay
from gridrl.results import Result, evenly, tables
from gridrl.world import World

SNAPSHOTS = Number("snapshots", "", 0, high=1e6, whole=True)
BUDGET = Number("budget", "", None, low=1, high=1e18, whole=True, unset="none")


class Snapshot(NamedTuple):
    episodes: int  # how many were over
    table: Array  # (state, action), or (state, 1) for a prediction
    known: Array  # (state,) True once updated


@dataclass(frozen=True, eq=False, repr=False)
class Run(Result):
    """What a learner ended with. A prediction's `policy` is the one given, and its `q` is NaN."""

    algorithm: str | Learner
    settings: dict[str, Any]
    known: Array  # (rows, columns) False where nothing was learned
    visits: Array  # (rows, columns) real steps taken from the cell
    returns: Array  # an episode's undiscounted sum of rewards
    steps: Array
    changes: Array  # an episode's largest single update
    cut: Array  # True where the step cap stopped the episode
    snapshots: list[Snapshot]
    work: int  # real steps, planned updates and trace updates
    budget: int | None

    @property
    def learner(self) -> Learner:
        return find_learner(self.algorithm)

    @property
    def complete(self) -> bool:
        """False if the budget ran out before the last episode."""
        return len(self.steps) == self.settings["episodes"]

    def replay(self, episode: int, max_events: int | None = None) -> Replay:
        """That episode's updates, found by running the seed again with recording on."""
        episode = Number("episode", "", 0, high=len(self.steps) - 1, whole=True).check(episode)
        replays: list[Replay] = []

        def record(agent: Agent) -> None:
            if replays:
                raise RecordingOver
            _, table, known = _snapshot(agent)
            replays.append(Replay(table, known))
            agent.recorder = Recorder(model_of(self.world), replays[0], max_events)

        with suppress(RecordingOver):
            _learn(
                self.world, self.learner, self.settings, self.budget, (episode, episode + 1), record
            )
        return replays[0]


def train(
    world: World,
    algorithm: str | Learner,
    *,
    snapshots: int = 0,
    budget: int | None = None,
    **settings: Any,
) -> Run:
    """Learn from experience. The settings are the algorithm's; see docs/algorithms.md.

    `snapshots` keeps about that many tables along the way, the early ones closest together.
    `budget` stops the run once it has done that many steps of work.
    """
    model, learner = model_of(world), find_learner(algorithm)
    settings, budget = learner.settings(settings), BUDGET.check(budget)
    due = set(thinned(settings["episodes"], SNAPSHOTS.check(snapshots)))
    kept: list[Snapshot] = []
    agent = _learn(world, learner, settings, budget, due, lambda now: kept.append(_snapshot(now)))
    last = _snapshot(agent)
    if learner.predicts:
        policy = policy_table(world, settings["policy"])
        q = np.full(policy.shape, np.nan)
    else:
        q, policy = last.table, greedy_policy(last.table)
    return Run(
        *tables(world, last.table.max(axis=1), q, policy, (policy > 0) & last.known[:, None]),
        algorithm=algorithm,
        settings=settings,
        known=model.to_grid(last.known),
        visits=model.to_grid(np.array(agent.visits)),
        returns=np.array(agent.returns),
        steps=np.array(agent.steps),
        changes=np.array(agent.changes),
        cut=np.array(agent.cut),
        snapshots=[*kept, last],
        work=agent.work,
        budget=budget,
    )


def greedy_policy(q: Array) -> Array:
    return evenly(q == q.max(axis=1, keepdims=True))


def thinned(last: int, most: int) -> list[int]:
    """At most `most` numbers from 0 to `last`: each of the first, and then ever wider apart."""
    if last < most:
        return list(range(last + 1))
    index = np.arange(most)
    return (index + (last + 1 - most) * (index / max(most - 1, 1)) ** 3).astype(int).tolist()


def _learn(
    world: World,
    learner: Learner,
    settings: dict[str, Any],
    budget: int | None,
    pauses: Container[int],
    pause: Callable[[Agent], None],
) -> Agent:
    shared = {parameter.name for parameter in AGENT_SETTINGS}
    arguments = {name: value for name, value in settings.items() if name not in shared}
    for name, value in arguments.items():
        if isinstance(parameter := learner.parameters[name], Policy):
            table = parameter.table(world, value)
            arguments[name] = None if table is None else table.tolist()
    agent = Agent(model_of(world), settings | {"budget": budget}, learner.schedule, pauses, pause)
    learner.learn(agent, **arguments)
    agent.report()
    return agent


def _snapshot(agent: Agent) -> Snapshot:
    return Snapshot(len(agent.steps), np.array(agent.Q[:-1]), np.array(agent.known))
