"""Learning again from a run's own experience, in other ways."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from math import isclose
from typing import Any

from gridrl.agent import Agent
from gridrl.declaring import Learner, in_effect, is_linear
from gridrl.errors import GridRLError
from gridrl.experiments.replay import Update
from gridrl.experiments.training import Run, checked_setup, run_of
from gridrl.lazy import lazy
from gridrl.learning.estimates import Table
from gridrl.learning.traces import Traces
from gridrl.mdp.sampling import Step
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.episodes import Episodes

MAX_RERUN_STEPS = 250_000  # a rerun holds all of a run's experience in memory


class Reruns:
    def __init__(self, run: Run) -> None:
        self.run, self.world = run, run.world

    @lazy
    def episodes(self) -> Episodes:
        return self.run.episodes()

    def changed(
        self, learner: Learner | None = None, world: AnyWorld | None = None, **changes: Any
    ) -> Run:
        learner, world = learner or self.run.learner, world or self.world
        experience = changes.pop("experience", self.episodes)
        settings = learner.accepted(self.run.settings) | changes | {"episodes": len(experience)}
        return run_of(checked_setup(world, learner, settings, experience))

    def under(self, **rules: object) -> Run:
        return self.changed(world=self.world.replace(**rules))

    def written_as(self, learn: Callable[..., None]) -> Run:
        """With this function in place of the learner's own."""
        return self.changed(replace(self.run.learner, learn=learn, variants={}))

    def one_step(self, ahead: Callable[[Table, int, int, int], float]) -> Run:
        """TD, where `ahead(Q, s, a, s_next)` stands for the rest of the return."""

        def learn(agent: Agent) -> None:
            for episode in agent.episodes():
                for s, a, r, s_next in episode:
                    rest = 0.0 if s_next == agent.terminal else ahead(agent.Q, s, a, s_next)
                    agent.update(s, a, r + agent.gamma * rest)

        return self.written_as(learn)

    def monte_carlo(self, used: Callable[[list[Step]], Iterable[int]]) -> Run:
        """Monte Carlo, which updates from the steps that `used` picks, in that order."""

        def learn(agent: Agent) -> None:
            if predicts := self.run.learner.predicts:
                agent.state_values()
            for episode in agent.episodes():
                steps = [(s, 0 if predicts else a, r, s_next) for s, a, r, s_next in episode]
                last = steps[-1][3]
                rest, rewards = agent.expected(agent.Q[last], last), [r for _, _, r, _ in steps]
                returns = accumulate(rewards[::-1], lambda G, r: r + agent.gamma * G, initial=rest)
                G = list(returns)[::-1]
                for t in used(steps):
                    agent.update(*steps[t][:2], G[t])

        return self.written_as(learn)

    def keeping_traces(self) -> Run:
        def learn(agent: Agent, trace_decay: float, traces: str) -> None:
            if predicts := self.run.learner.predicts:
                agent.state_values()
            Q, z = agent.Q, Traces(agent, traces)
            for episode in agent.episodes(look_ahead=not predicts):
                for s, a, r, s_next, *a_next in episode:
                    a, ahead = (0, Q[s_next][0]) if predicts else (a, Q[s_next][a_next[0]])
                    target = r + agent.gamma * ahead
                    z.update(s, a, target - Q[s][a], target, ahead)
                    z.decay(agent.gamma * trace_decay)

        return self.written_as(learn)


def can_rerun(run: Run) -> bool:
    return run.steps.sum() <= MAX_RERUN_STEPS and not run.first_world.changes_at


def is_plain_monte_carlo(run: Run) -> bool:
    """Whether it moves each estimate toward a return, with no importance weight."""
    settings = in_effect(run.learner, run.settings)
    return "first_visit" in settings and "sampling" not in settings


def order_matters(run: Run) -> bool:
    """The book averages a table's returns, and so gives no order for updates at another α."""
    settings = run.settings
    if "first_visit" not in settings and settings.get("sampling") != "ordinary":
        return False  # its box gives the order
    return not (settings["alpha"] == "1/n" or settings.get("first_visit") or is_linear(settings))


def equally_right(run: Run) -> Iterator[Run]:
    """The run as it comes out under another choice that the book allows."""
    if free_choice(run):
        return
    if "traces" in run.settings and not run.experience:
        yield Reruns(run).changed()  # on given experience, no faint trace is dropped
    if order_matters(run):
        yield Reruns(run).monte_carlo(lambda steps: range(len(steps)))


def free_choice(run: Run) -> str:
    """A choice that the book leaves open, and whose other outcomes cannot be tried."""
    if order_matters(run) and not (is_plain_monte_carlo(run) and can_rerun(run)):
        return "the order of an episode's updates"
    if "traces" in run.settings and not run.experience and not can_rerun(run):
        return "which faint traces were dropped"
    return run.arbitrary


def title(run: Run) -> str:
    if "first_visit" not in run.settings:
        return run.learner.title
    return f"{run.learner.title} ({'first' if run.settings['first_visit'] else 'every'} visit)"


def first_difference(run: Run, rival: Run) -> str:
    """A sentence on the first step whose updates differ. Empty if the replays show none."""
    with suppress(GridRLError):  # a learner that writes to its table itself has no replay
        for episode in range(len(run.steps)):
            ours, theirs = _real_updates(run, episode), _real_updates(rival, episode)
            for step in ours | theirs:
                right, other = ours.get(step), theirs.get(step)
                if right and other and isclose(right.new, other.new, abs_tol=1e-12):
                    continue
                update = right or theirs[step]
                entry = ", ".join(filter(None, [run.world.name(update.state), update.action]))
                return (
                    f"The first update that differs is of {update.table}({entry}), at step "
                    f"{step + 1} of episode {episode}: {title(run)} {_working(right)}, "
                    f"and {title(rival)} {_working(other)}."
                )
    return ""


def _real_updates(run: Run, episode: int) -> dict[int, Update]:
    return {update.step: update for update in run.replay(episode) if update.kind == "real"}


def _working(update: Update | None) -> str:
    if update is None or update.target is None:
        return "makes none"
    return f"gets {number(update.new)} from the target {number(update.target)}"
