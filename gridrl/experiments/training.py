"""Training a learner, and the run that comes of it."""

from collections import deque
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np

from gridrl.agent import Agent
from gridrl.algorithms import find_learner
from gridrl.declaring import POLICY, Learner, is_linear
from gridrl.errors import GridRLError
from gridrl.experiments.recording import record, sampled_moves
from gridrl.experiments.replay import Replay
from gridrl.experiments.results import Result
from gridrl.experiments.running import Setup
from gridrl.experiments.snapshots import Snapshot, thinned
from gridrl.mdp.model import Array
from gridrl.parameters import Count, Number
from gridrl.progress import offer
from gridrl.worlds.base import AnyWorld, State, as_world
from gridrl.worlds.episodes import EXIT, Episodes, checked_episodes, given_step
from gridrl.worlds.features import feature_matrix

SNAPSHOTS = Number("snapshots", default=0, high=1e6, whole=True)
MANY_EPISODES = 100_000
BUDGET = Count("budget", high=1e18, unset="none")

# For each state: how often it led to each (reward, next state or None).
Counted = dict[State, dict[tuple[float, State], int]]


@dataclass(frozen=True, eq=False, repr=False)
class Run(Result):
    """What a learner ended with. A prediction's `policy` is the one given, and its `q` is NaN.

    If the world changed, `world` is the later one, and `first_world` is the one that was given.
    """

    first_world: AnyWorld
    algorithm: str | Learner
    settings: dict[str, Any]
    visits: Array  # real steps taken from each state, shaped like `values`
    last_rewards: set[float]  # of the steps that ended an episode
    returns: Array  # an episode's undiscounted sum of rewards
    steps: Array
    openings: Array  # (episode, 2): its first state's number, and its first action's place there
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
    def setup(self) -> Setup:
        return Setup(self.first_world, self.learner, self.settings, self.budget)

    @property
    def changed(self) -> bool:
        """Whether it ended in a later phase of its world."""
        return self.world != self.first_world

    @property
    def experience(self) -> Episodes | None:
        """The episodes that were given, if any were."""
        return self.settings.get("experience")

    @property
    def features(self) -> Array:
        """x(s), shaped like `values` with one more axis. They are made once, in the first world."""
        worlds, phases, slots = self.first_world.timeline
        matrix = feature_matrix(self.first_world, self.settings["features"], slots)
        in_force = phases[worlds.index(self.world)].states
        return np.nan_to_num(self.world.view(matrix[in_force].toarray()))

    def episodes(self, count: int | None = None) -> Episodes:
        """The first `count` episodes, or all, in the form that `experience` takes."""
        count = min(len(self.steps), count or len(self.steps))
        if self.experience:
            return list(islice(cycle(self.experience), count))
        moves = sampled_moves(self.setup, count)
        steps = (given_step(self.world, move) for move in moves)
        return [list(islice(steps, length)) for length in self.steps[:count]]

    def counted_model(self) -> Any:
        """A data frame of T(s, a, s′) and R(s, a, s′), as they are counted from its steps."""
        from gridrl.experiments.tables import counted_frame  # a worker does without pandas

        return counted_frame(self)

    def replay(self, episode: int, max_events: int | None = None) -> Replay:
        """That episode's updates, found by running the seed again with recording on."""
        episode = Number("episode", default=0, high=len(self.steps) - 1, whole=True).check(episode)
        replay = record(self.setup, episode, max_events)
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
    world: AnyWorld,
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
    world, learner = as_world(world), find_learner(algorithm)
    episodes = None if experience is None else checked_episodes(world, experience, actions)
    setup = checked_setup(world, learner, settings, episodes, BUDGET.check(budget))
    return run_of(setup, SNAPSHOTS.check(snapshots), algorithm)


def train_lightly(
    world: AnyWorld,
    algorithm: str,
    *,
    snapshots: int,
    budget: int,
    experience: Any = None,
    **settings: Any,
) -> Run:
    """For a page, which holds its run, and may want the episodes so far before the run ends."""

    def offer_lightened(run_so_far: Callable[[], Run]) -> None:
        offer(lambda: _lightened(run_so_far()))

    episodes = None if experience is None else checked_episodes(world, experience, None)
    setup = checked_setup(world, find_learner(algorithm), settings, episodes, budget)
    return _lightened(run_of(setup, snapshots, algorithm, offer_lightened))


def _lightened(run: Run) -> Run:
    """A long run loses what only a comparison reads."""
    if len(run.steps) <= MANY_EPISODES:
        return run
    unread, rough = np.zeros(0), run.changes.astype(np.float32)
    return replace(run, openings=unread, work_by=unread, changes=rough)


def replay_of(
    world: AnyWorld, algorithm: str, settings: dict[str, Any], budget: int, episode: int, most: int
) -> Replay:
    """For a worker process, to which a learner can only be sent by name."""
    return record(Setup(world, find_learner(algorithm), settings, budget), episode, most)


def checked_setup(
    world: AnyWorld,
    learner: Learner,
    settings: dict[str, Any],
    episodes: Episodes | None = None,
    budget: int | None = None,
) -> Setup:
    if episodes is None:
        return Setup(world, learner, learner.settings(settings), budget)
    settings = learner.settings({"episodes": len(episodes)} | settings)
    actions = {action for steps in episodes for _, action, _, _ in steps}
    if None in actions and (not learner.predicts or settings.get("behaviour") is not None):
        raise GridRLError(f"{learner.title} learns from actions, so give one in every step.")
    if EXIT in actions - set(world.action_names) and not learner.predicts and is_linear(settings):
        raise GridRLError('With features there is no "exit" action. Name one of the moves.')
    settings |= {"experience": episodes, "total_steps": None}
    return Setup(world.unchanging(), learner, settings, budget)


def run_of(
    setup: Setup,
    snapshots: int = 0,
    algorithm: str | Learner | None = None,
    offer_run: Callable[[Callable[[], Run]], None] = lambda run_so_far: None,
) -> Run:
    """Now and then, `offer_run` is given a function that makes a run of the episodes so far."""
    kept: list[Snapshot] = []
    settings = setup.settings
    pauses: Container[int] = set(thinned(settings["episodes"], snapshots))
    due_steps = deque[float]()
    if snapshots and settings["total_steps"]:  # the episodes are not known beforehand
        pauses = range(settings["episodes"])
        due_steps.extend(np.linspace(0, settings["total_steps"], snapshots))

    def keep(agent: Agent) -> None:
        if not due_steps or due_steps[0] <= agent.budget.steps:
            kept.append(Snapshot.of(agent, setup.timeline))
        while due_steps and due_steps[0] <= agent.budget.steps:
            due_steps.popleft()

    def run_so_far(agent: Agent) -> Run:
        """A budget of the work done stops a run just here, so this run can be made again."""
        return _finished(replace(setup, budget=agent.budget.work), agent, kept, algorithm)

    def checkpoint(agent: Agent) -> None:
        offer_run(partial(run_so_far, agent))

    agent = setup.run(pauses=pauses, pause=keep, checkpoint=checkpoint)
    return _finished(setup, agent, kept, algorithm)


def _finished(
    setup: Setup, agent: Agent, kept: list[Snapshot], algorithm: str | Learner | None
) -> Run:
    timeline = setup.timeline
    predicts = setup.learner.predicts
    last, experience = Snapshot.of(agent, timeline), agent.experience
    in_force = timeline.phases[experience.phase].states
    return Run(
        last.world,
        last.tables(setup.policy(POLICY.name)[in_force] if predicts else None),
        fixed_policy=predicts,
        first_world=setup.world,
        algorithm=algorithm or setup.learner,
        settings=setup.settings | {"max_steps": setup.max_steps},
        visits=last.world.view(np.array(experience.visits), timeline.slots),
        last_rewards=set(experience.last_rewards),
        returns=np.array(experience.returns),
        steps=np.array(experience.steps),
        openings=np.array(experience.openings).reshape(-1, 2),
        changes=np.array(agent.changes),
        cut=np.array(experience.truncated),
        snapshots=[*kept, last],
        work=agent.budget.work,
        work_by=np.array(agent.budget.work_by),
        counted=_counted(setup, agent) if predicts and agent.learned_model else {},
        budget=setup.budget,
        complete=agent.budget.complete,
        diverged=agent.budget.diverged,
        arbitrary=agent.arbitrary,
    )


def _counted(setup: Setup, agent: Agent) -> Counted:
    states = setup.states
    return {
        states[s]: {(r, states[s_next]): times for times, (_, _, r, s_next) in seen.counts}
        for (s, _), seen in agent.learned_model.outcomes.items()
    }
