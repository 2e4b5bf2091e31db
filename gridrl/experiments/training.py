"""Running a learner on a world, and replaying any episode of that run."""

from collections import deque
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass
from inspect import signature
from itertools import cycle, islice
from typing import Any

import numpy as np

from gridrl.agent import Agent
from gridrl.algorithms import find_learner
from gridrl.declaring import POLICY, Learner
from gridrl.errors import GridRLError, errors_at
from gridrl.exact.policies import Policy
from gridrl.exact.results import Result, on_the_grid
from gridrl.experiments.snapshots import Snapshot, thinned
from gridrl.learning.recorder import Recorder, RecordingOver
from gridrl.learning.replay import Replay
from gridrl.parameters import Number
from gridrl.progress import shown_when_long
from gridrl.worlds.changing import phases, states_in_force
from gridrl.worlds.episodes import EXIT, Episodes, GivenStep, checked_episodes
from gridrl.worlds.features import TABLE, is_table
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.sampling import Move
from gridrl.worlds.world import Position, World

SNAPSHOTS = Number("snapshots", default=0, high=1e6, whole=True)
BUDGET = Number("budget", default=None, low=1, high=1e18, whole=True, unset="none")


# For each cell: how often it led to each (reward, next cell or None).
Counted = dict[Position, dict[tuple[float, Position | None], int]]


@dataclass(frozen=True, eq=False, repr=False)
class Run(Result):
    """What a learner ended with. A prediction's `policy` is the one given, and its `q` is NaN.

    If the map changed, `world` has the later map, and `first_world` is the one that was given.
    """

    first_world: World
    algorithm: str | Learner
    settings: dict[str, Any]
    known: Array  # (rows, columns) False where nothing was learned
    visits: Array  # (rows, columns) real steps taken from the cell
    endings: Array  # (rows, columns) episodes that ended in the cell
    returns: Array  # an episode's undiscounted sum of rewards
    steps: Array
    changes: Array  # an episode's largest single update
    cut: Array  # True where the step cap truncated the episode
    snapshots: list[Snapshot]
    work: int  # what it cost, in steps of a table's learning
    work_by: Array  # real steps, planned updates and trace updates, by the end of each episode
    counted: Counted  # the model that a prediction has learned, if it has
    budget: int | None
    complete: bool  # False if the budget ran out
    diverged: bool  # True if the estimates grew without bound, which stopped the run
    arbitrary: str  # a choice that it made, and that its experience does not show; empty if none

    @property
    def learner(self) -> Learner:
        return find_learner(self.algorithm)

    @property
    def experience(self) -> Episodes | None:
        """The episodes that were given, if any were."""
        return self.settings.get("experience")

    def episodes(self, count: int | None = None) -> Episodes:
        """The first `count` episodes, or all, in the form that `experience` takes."""
        count = min(len(self.steps), count or len(self.steps))
        if self.experience:
            return list(islice(cycle(self.experience), count))
        moves: list[Move] = []

        def listen_or_stop(agent: Agent) -> None:
            if moves:
                raise RecordingOver
            agent.experience.on_move = moves.append

        with suppress(RecordingOver):
            _learn(
                self.first_world,
                self.learner,
                self.settings,
                budget=self.budget,
                pauses=(0, count),
                pause=listen_or_stop,
            )
        steps = (GivenStep(move.cell, move.action, move.reward, move.next_cell) for move in moves)
        return [list(islice(steps, length)) for length in self.steps[:count]]

    def replay(self, episode: int, max_events: int | None = None) -> Replay:
        """That episode's updates, found by running the seed again with recording on."""
        last = len(self.steps) - 1
        episode = Number("episode", default=0, high=last, whole=True).check(episode)
        replay = record(
            self.first_world, self.algorithm, self.settings, episode, self.budget, max_events
        )
        if replay.complete and not replay and self.changes[episode]:
            call, estimate = "agent.update(s, a, target)", "Q[s][a]"
            if self.learner.predicts:
                call, estimate = "update(s, target) from agent.state_values()", "V[s]"
            raise GridRLError(
                f"{self.learner.name} writes to its table itself, so a replay cannot see its "
                f"targets. Call {call}, which does {estimate} += alpha * (target - {estimate}) "
                "and is recorded."
            )
        return replay


def train(
    world: World,
    algorithm: str | Learner,
    *,
    snapshots: int = 0,
    budget: int | None = None,
    experience: Any = None,
    actions: Sequence[str] | None = None,
    **settings: Any,
) -> Run:
    """Learn from experience. The settings are the algorithm's; see docs/algorithms.md.

    `snapshots` keeps about that many tables along the way, the early ones closest together.
    `budget` stops the run once it has done that many steps of work.
    `experience` gives the episodes to learn from, in place of sampling the world.
    `actions` is the order in which those episodes number the actions.
    """
    model_of(world)  # refuses anything but a world
    learner, snapshots = find_learner(algorithm), SNAPSHOTS.check(snapshots)
    experience = None if experience is None else checked_episodes(world, experience, actions)
    settings, budget = _checked(world, learner, settings, experience), BUDGET.check(budget)
    if experience is not None and world.change:
        world = world.replace(change=None)
    kept: list[Snapshot] = []
    pauses: Container[int] = set(thinned(settings["episodes"], snapshots))
    due_steps = deque[float]()
    if snapshots and settings["total_steps"]:  # the episodes are not known beforehand
        pauses, due_steps = (
            range(settings["episodes"]),
            deque(np.linspace(0, settings["total_steps"], snapshots)),
        )

    def keep(agent: Agent) -> None:
        if not due_steps or due_steps[0] <= agent.budget.steps:
            kept.append(Snapshot.of(agent))
        while due_steps and due_steps[0] <= agent.budget.steps:
            due_steps.popleft()

    agent = _learn(world, learner, settings, budget=budget, pauses=pauses, pause=keep)
    return _run(agent, world, algorithm, settings, kept, budget)


def _run(
    agent: Agent,
    world: World,
    algorithm: str | Learner,
    settings: dict[str, Any],
    kept: list[Snapshot],
    budget: int | None,
) -> Run:
    last, experience, predicts = (
        Snapshot.of(agent),
        agent.experience,
        find_learner(algorithm).predicts,
    )
    q, policy, all_states = last.table, last.policy, experience.model
    if predicts:
        given = all_states.to_grid(over_all_maps(world, POLICY, settings["policy"]))
        policy = model_of(last.world).from_grid(given)
        q = np.full(policy.shape, np.nan)
    if last.critic is not None:
        q = np.full(policy.shape, np.nan)
    arrows = (policy > 0) & last.known[:, None] if predicts else last.arrows
    endings = np.zeros(world.shape, int)
    for (model, s, outcome), count in experience.exits.items():
        endings[model.exit_cell(s, outcome)] += count
    return Run(
        *on_the_grid(last.world, last.values, q, policy, arrows),
        first_world=world,
        algorithm=algorithm,
        settings=settings | {"max_steps": agent.max_steps},
        known=model_of(last.world).to_grid(last.known),
        visits=all_states.to_grid(np.array(experience.visits)),
        endings=endings,
        returns=np.array(experience.returns),
        steps=np.array(experience.steps),
        changes=np.array(agent.changes),
        cut=np.array(experience.truncated),
        snapshots=[*kept, last],
        work=agent.budget.work,
        work_by=np.array(agent.budget.work_by),
        counted=_counted(agent) if predicts else {},
        budget=budget,
        complete=agent.budget.complete,
        diverged=agent.budget.diverged,
        arbitrary=agent.arbitrary,
        fixed_policy=predicts,
    )


def _counted(agent: Agent) -> Counted:
    cells: list[Any] = [*agent.experience.model.positions, None]
    return {
        cells[s]: {(r, cells[s_next]): times for times, (_, _, r, s_next) in seen.counts}
        for (s, _), seen in (agent.model.outcomes if agent.model else {}).items()
    }


def _checked(
    world: World, learner: Learner, settings: dict[str, Any], episodes: Episodes | None
) -> dict[str, Any]:
    if episodes is None:
        return learner.settings(settings)
    settings = learner.settings({"episodes": len(episodes)} | settings)
    needs_actions = not learner.predicts or settings.get("behaviour") is not None
    if needs_actions and any(step.action is None for steps in episodes for step in steps):
        raise GridRLError(f"{learner.title} learns from actions, so give one in every step.")
    exits = any(step.action == EXIT for steps in episodes for step in steps)
    if exits and not learner.predicts and not is_table(settings.get("features", TABLE)):
        raise GridRLError('With features there is no "exit" action. Name one of the moves.')
    return settings | {"experience": episodes, "total_steps": None}


def record(
    world: World,
    algorithm: str | Learner,
    settings: dict[str, Any],
    episode: int,
    budget: int | None = None,
    max_events: int | None = None,
) -> Replay:
    """Runs as far as that episode, and records it."""
    learner = find_learner(algorithm)
    backward = learner.family == "monte_carlo" and not learner.learns_policy
    recorder = Recorder(phases(world)[0], max_events)

    def start_or_stop(agent: Agent) -> None:
        if recorder.on:
            raise RecordingOver
        before = Snapshot.of(agent)
        recorder.start(Replay(before.world, before.table, before.known))
        if agent.features is not None:
            recorder.replay.features = agent.features[states_in_force(agent.experience.model)]
        agent.experience.on_move = recorder.move

    with suppress(RecordingOver):
        agent = _learn(
            world,
            learner,
            settings,
            budget=budget,
            recorder=recorder,
            pauses=(episode, episode + 1),
            pause=start_or_stop,
        )
    if not recorder.on:
        if agent.budget.complete:
            raise GridRLError(f"This run ends before episode {episode:,}.")
        raise GridRLError(
            f"The limit of {budget:,} steps stops this run before episode {episode:,}."
        )
    return recorder.with_skips() if backward else recorder.replay


def over_all_maps(world: World, parameter: Policy, value: Any) -> Array:
    """A fixed policy as the first map has it, and as the later one does in cells that it opens."""
    first, *_ = models = phases(world)
    table = np.zeros((first.n_states, world.moves))
    own = parameter.table(world, value)
    for later in models[1:]:
        with errors_at("In the map after the change"):
            table[states_in_force(later)] = parameter.table(later.world, value)
    table[states_in_force(first)] = own
    return table


def _learn(world: World, learner: Learner, settings: dict[str, Any], **options: Any) -> Agent:
    learn = learner.running(settings).learn
    arguments = {name: settings[name] for name in signature(learn).parameters if name in settings}
    for name, value in arguments.items():
        if isinstance(parameter := learner.parameters[name], Policy) and value is not None:
            arguments[name] = tuple(map(tuple, over_all_maps(world, parameter, value).tolist()))
    agent = Agent(phases(world)[0], settings, **options)
    with shown_when_long():
        learn(agent, **arguments)
    agent.budget.report()
    return agent
