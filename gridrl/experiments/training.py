"""Training a learner, and the run that comes of it."""

from collections import deque
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from typing import TYPE_CHECKING

import numpy as np

from gridrl.agent import Agent
from gridrl.algorithms import find_learner
from gridrl.declaring import POLICY, Learner, is_linear
from gridrl.errors import GridRLError
from gridrl.experiments.arguments import ExperienceLike
from gridrl.experiments.recording import record, sampled_moves
from gridrl.experiments.replay import Replay
from gridrl.experiments.results import Result
from gridrl.experiments.running import SettingValues, Setup
from gridrl.experiments.snapshots import Snapshot, thinned
from gridrl.mdp.model import Array
from gridrl.parameters import Count, Number
from gridrl.progress import offer
from gridrl.worlds.base import AnyWorld, State, as_world
from gridrl.worlds.episodes import EXIT, Episodes, checked_episodes, given_step
from gridrl.worlds.features import feature_matrix

if TYPE_CHECKING:
    import pandas as pd

SNAPSHOTS = Number("snapshots", default=0, high=1e6, whole=True)
MANY_EPISODES = 100_000
BUDGET = Count("budget", high=1e18, unset="none")

# For each state: how often it led to each (reward, next state or None).
Counted = dict[State, dict[tuple[float, State], int]]


@dataclass(frozen=True, eq=False, repr=False)
class Run(Result):
    """What a learner ended with. A prediction's `policy` is the one given, and its `q` is NaN.

    If the world changed, `world` is the later world, and `first_world` is the world that was given.
    """

    first_world: AnyWorld
    algorithm: str | Learner
    settings: SettingValues
    visits: Array  # real steps taken from each state, shaped like `values`
    last_rewards: set[float]  # the rewards of the steps that ended an episode
    returns: Array  # by episode: the undiscounted sum of its rewards
    steps: Array  # by episode: its length
    openings: Array  # by episode: its first state, and its first action's place among the allowed
    opening_counts: Array  # by such a place: how many episodes began with that action
    changes: Array  # by episode: its largest single update
    cut: Array  # by episode: True if the step cap truncated it
    snapshots: list[Snapshot]
    work: int  # what the run cost. A step of learning with a table counts 1.
    work_by: Array  # by episode: the real steps, planned updates and trace updates up to its end
    counted: Counted  # the model that a prediction learned, if it learned a model
    budget: int | None
    complete: bool  # False if the budget ran out
    diverged: bool  # True if the estimates grew without bound, which stopped the run
    arbitrary: str  # names a choice that the run made and its episodes do not show, or is empty

    @property
    def learner(self) -> Learner:
        return find_learner(self.algorithm)

    @property
    def setup(self) -> Setup:
        """All that is needed to make this run again."""
        return Setup(self.first_world, self.learner, self.settings, self.budget)

    @property
    def changed(self) -> bool:
        """Whether the run ended after its world had changed."""
        return self.world != self.first_world

    @property
    def experience(self) -> Episodes | None:
        """The episodes that were given to learn from, or None if the world was sampled."""
        return self.settings.get("experience")

    @property
    def features(self) -> Array:
        """x(s), shaped like `values` with one more axis. They are made once, in the first world."""
        timeline = self.first_world.timeline
        worlds = timeline.worlds
        phases = timeline.phases
        slots = timeline.slots
        matrix = feature_matrix(self.first_world, self.settings["features"], slots)
        last_phase = phases[worlds.index(self.world)]
        by_state = matrix[last_phase.states].toarray()
        return np.nan_to_num(self.world.places.view(by_state))

    def episodes(self, count: int | None = None) -> Episodes:
        """The first `count` episodes, or all, in the form that `train` takes as `experience`."""
        n_episodes = len(self.steps)
        count = min(count or n_episodes, n_episodes)
        if self.experience:  # a long run goes round the given episodes again
            return list(islice(cycle(self.experience), count))
        moves = iter(sampled_moves(self.setup, count))
        episodes = []
        for length in self.steps[:count]:
            episodes.append([given_step(self.world, move) for move in islice(moves, length)])
        return episodes

    def counted_model(self) -> "pd.DataFrame":
        """A data frame of T(s, a, s′) and R(s, a, s′), as they are counted from the run's steps."""
        from gridrl.experiments.tables import counted_frame  # a worker does without pandas

        return counted_frame(self)

    def replay(self, episode: int, max_events: int | None = None) -> Replay:
        """An episode's updates, found by running the seed again with recording on.

        Episodes count from 0. The recording stops after `max_events` moves and updates.
        """
        last_episode = len(self.steps) - 1
        episode = Number("episode", default=0, high=last_episode, whole=True).check(episode)
        replay = record(self.setup, episode, max_events)
        saw_no_update = replay.complete and len(replay) == 0
        if saw_no_update and self.changes[episode] != 0:
            raise _unrecorded_updates(self.learner)
        return replay


def _unrecorded_updates(learner: Learner) -> GridRLError:
    if learner.predicts:
        call = "update(s, target) from agent.state_values()"
        estimate = "V[s]"
    else:
        call = "agent.update(s, a, target)"
        estimate = "Q[s][a]"
    return GridRLError(
        f"{learner.name} writes to its table itself, so a replay cannot see its "
        f"targets. Call {call}, which does {estimate} += alpha * (target - {estimate}) "
        "and is recorded."
    )


def train(
    world: AnyWorld,
    algorithm: str | Learner,
    *,
    snapshots: int = 0,
    budget: int | None = None,
    experience: "ExperienceLike | None" = None,
    actions: Sequence[str] | None = None,
    **settings: object,
) -> Run:
    """Run a learning algorithm in a world, and return what it learned.

    `algorithm` is a name such as "sarsa", or a function that was declared with `gridrl.learner`.
    `settings` are the algorithm's, such as `episodes`, `alpha` and `seed`; see docs/algorithms.md.
    `snapshots` keeps about that many tables along the way, the early tables closest together.
    `budget` stops the run once it has done that many steps of work.
    `experience` gives the episodes to learn from, in place of sampling the world.
    `actions` is the order in which those episodes number the actions.
    """
    world = as_world(world)
    learner = find_learner(algorithm)
    episodes = None if experience is None else checked_episodes(world, experience, actions)
    setup = checked_setup(world, learner, settings, episodes, BUDGET.check(budget))
    return run_of(setup, SNAPSHOTS.check(snapshots), algorithm)


def train_lightly(
    world: AnyWorld,
    algorithm: str,
    *,
    snapshots: int,
    budget: int,
    experience: "ExperienceLike | None" = None,
    **settings: object,
) -> Run:
    """`train` for a page, which keeps the run in memory, and may stop it to see the run so far."""

    def offer_lightened(run_so_far: Callable[[], Run]) -> None:
        offer(lambda: _lightened(run_so_far()))

    episodes = None if experience is None else checked_episodes(world, experience, None)
    setup = checked_setup(world, find_learner(algorithm), settings, episodes, budget)
    return _lightened(run_of(setup, snapshots, algorithm, offer_lightened))


def _lightened(run: Run) -> Run:
    """To save memory, a long run loses the arrays that only a comparison reads."""
    if len(run.steps) <= MANY_EPISODES:
        return run
    empty = np.zeros(0)
    return replace(run, openings=empty, work_by=empty, changes=run.changes.astype(np.float32))


def replay_of(
    world: AnyWorld, algorithm: str, settings: SettingValues, budget: int, episode: int, most: int
) -> Replay:
    """A replay of at most `most` events, for a worker, to which a learner is sent only by name."""
    setup = Setup(world, find_learner(algorithm), settings, budget)
    return record(setup, episode, most)


def checked_setup(
    world: AnyWorld,
    learner: Learner,
    settings: Mapping[str, object],
    episodes: Episodes | None = None,
    budget: int | None = None,
) -> Setup:
    """A setup with every setting checked and filled in. `episodes` is any given experience."""
    if episodes is None:
        return Setup(world, learner, learner.settings(settings), budget)
    checked = learner.settings({"episodes": len(episodes), **settings})
    _check_given_actions(world, learner, checked, episodes)
    checked["experience"] = episodes
    checked["total_steps"] = None
    return Setup(world.timeline.unchanging(), learner, checked, budget)


def _check_given_actions(
    world: AnyWorld, learner: Learner, settings: SettingValues, episodes: Episodes
) -> None:
    actions = {step.action for steps in episodes for step in steps}
    needs_actions = not learner.predicts or settings.get("behaviour") is not None
    if None in actions and needs_actions:
        raise GridRLError(f"{learner.title} learns from actions, so give one in every step.")
    exits_a_terminal = EXIT in actions and EXIT not in world.names.actions
    if exits_a_terminal and not learner.predicts and is_linear(settings):
        raise GridRLError('With features there is no "exit" action. Name one of the moves.')


def run_of(
    setup: Setup,
    snapshots: int = 0,
    algorithm: str | Learner | None = None,
    offer_run: Callable[[Callable[[], Run]], None] = lambda run_so_far: None,
) -> Run:
    """Run a setup, and keep about so many snapshots.

    Now and then, `offer_run` is given a function that makes a run of the episodes so far.
    """
    keeper = _SnapshotKeeper(setup, snapshots)

    def run_so_far(agent: Agent) -> Run:
        # A budget of the work done stops a run just here, so this run can be made again.
        stopped_here = replace(setup, budget=agent.budget.work)
        return _as_run(stopped_here, agent, keeper.snapshots, algorithm)

    def checkpoint(agent: Agent) -> None:
        offer_run(partial(run_so_far, agent))

    agent = setup.run(pauses=keeper.pauses, pause=keeper.pause, checkpoint=checkpoint)
    return _as_run(setup, agent, keeper.snapshots, algorithm)


class _SnapshotKeeper:
    """Takes about `count` snapshots of a run, in the pauses between episodes."""

    def __init__(self, setup: Setup, count: int) -> None:
        self.timeline = setup.timeline
        self.snapshots: list[Snapshot] = []
        self.pauses: Container[int]  # numbers of finished episodes
        self.due_steps: deque[float] = deque()
        episodes = setup.settings["episodes"]
        if count and setup.settings["total_steps"]:
            # How many episodes will fit is not known, so the snapshots are spaced by steps.
            self.pauses = range(episodes)
            self.due_steps.extend(np.linspace(0, setup.settings["total_steps"], count))
        else:
            self.pauses = set(thinned(episodes, count))

    def pause(self, agent: Agent) -> None:
        steps = agent.budget.steps
        if self.due_steps and steps < self.due_steps[0]:
            return
        self.snapshots.append(Snapshot.of(agent, self.timeline))
        while self.due_steps and self.due_steps[0] <= steps:
            self.due_steps.popleft()


def _as_run(
    setup: Setup, agent: Agent, snapshots: list[Snapshot], algorithm: str | Learner | None
) -> Run:
    """What the agent has done and learned so far."""
    timeline = setup.timeline
    experience = agent.experience
    last = Snapshot.of(agent, timeline)
    openings = np.array(experience.openings, np.int32).reshape(-1, 2)
    predicted_policy = None
    counted: Counted = {}
    if setup.learner.predicts:
        last_phase = timeline.phases[experience.phase]
        predicted_policy = setup.policy(POLICY.name)[last_phase.states]
        if agent.learned_model:
            counted = _counted_outcomes(setup, agent)
    return Run(
        world=last.world,
        by_state=last.tables(predicted_policy),
        fixed_policy=setup.learner.predicts,
        first_world=setup.world,
        algorithm=algorithm or setup.learner,
        settings=setup.settings | {"max_steps": setup.max_steps},
        visits=last.world.places.view(np.array(experience.visits), timeline.slots),
        last_rewards=set(experience.last_rewards),
        returns=np.array(experience.returns),
        steps=np.array(experience.steps),
        openings=openings,
        opening_counts=np.bincount(openings[:, 1], minlength=len(last.world.actions)),
        changes=np.array(agent.changes),
        cut=np.array(experience.truncated),
        snapshots=[*snapshots, last],
        work=agent.budget.work,
        work_by=np.array(agent.budget.work_by),
        counted=counted,
        budget=setup.budget,
        complete=agent.budget.complete,
        diverged=agent.budget.diverged,
        arbitrary=agent.arbitrary,
    )


def _counted_outcomes(setup: Setup, agent: Agent) -> Counted:
    """A prediction's learned model, with its states by key and not by number."""
    states = setup.states
    counted: Counted = {}
    for (s, _), seen in agent.learned_model.outcomes.items():
        counts = {}
        for times, (_, _, r, s_next) in seen.counts:
            counts[r, states[s_next]] = times
        counted[states[s]] = counts
    return counted
