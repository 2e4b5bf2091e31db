"""Learning again from a run's own experience, in other ways."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from math import isclose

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
from gridrl.worlds.episodes import Episodes, episode_name

MAX_RERUN_STEPS = 250_000  # a rerun holds all of a run's experience in memory
V_COLUMN = 0  # a prediction keeps V in a table with one column, in the place of Q


class Reruns:
    """Each method learns from the run's episodes again, with something changed."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.world = run.world

    @lazy
    def episodes(self) -> Episodes:
        return self.run.episodes()

    def changed(
        self,
        *,
        learner: Learner | None = None,
        world: AnyWorld | None = None,
        experience: Episodes | None = None,
        settings: Mapping[str, object] | None = None,
    ) -> Run:
        """The run again. Whatever is not given stays as it was."""
        learner = learner or self.run.learner
        world = world or self.world
        if experience is None:
            experience = self.episodes
        new_settings = learner.accepted(self.run.settings)
        new_settings.update(settings or {})
        new_settings["episodes"] = len(experience)
        return run_of(checked_setup(world, learner, new_settings, experience))

    def under(self, **rules: object) -> Run:
        """The run if the world had these rules."""
        return self.changed(world=self.world.replace(**rules))

    def written_as(self, learn: Callable[..., None]) -> Run:
        """The run with this function in place of the learner's own."""
        return self.changed(learner=replace(self.run.learner, learn=learn, variants={}))

    def one_step(self, ahead: Callable[[Table, int, int, int], float]) -> Run:
        """TD, where `ahead(Q, s, a, s_next)` stands for the rest of the return."""

        def learn(agent: Agent) -> None:
            for episode in agent.episodes():
                for s, a, r, s_next in episode:
                    rest = 0.0 if s_next == agent.terminal else ahead(agent.Q, s, a, s_next)
                    agent.update(s, a, r + agent.gamma * rest)

        return self.written_as(learn)

    def monte_carlo(self, used: Callable[[list[Step]], Iterable[int]]) -> Run:
        """Monte Carlo, which updates only at the times that `used(steps)` gives, in that order."""
        predicts = self.run.learner.predicts

        def learn(agent: Agent) -> None:
            if predicts:
                agent.state_values()
            for episode in agent.episodes():
                steps = list(episode)
                if predicts:
                    steps = [(s, V_COLUMN, r, s_next) for s, _, r, s_next in steps]
                returns = _returns(agent, steps)
                for t in used(steps):
                    s, a, _, _ = steps[t]
                    agent.update(s, a, returns[t])

        return self.written_as(learn)

    def keeping_traces(self) -> Run:
        """TD(λ) or SARSA(λ), with traces that are not set to 0 when an episode starts."""
        predicts = self.run.learner.predicts

        def learn(agent: Agent, trace_decay: float, traces: str) -> None:
            if predicts:
                agent.state_values()
            Q = agent.Q
            z = Traces(agent, traces)
            for episode in agent.episodes(look_ahead=not predicts):
                for step in episode:
                    if predicts:
                        s, _, r, s_next = step
                        a = a_next = V_COLUMN
                    else:
                        s, a, r, s_next, a_next = step
                    ahead = Q[s_next][a_next]
                    target = r + agent.gamma * ahead
                    z.update(s, a, target - Q[s][a], target, ahead)
                    z.decay(agent.gamma * trace_decay)

        return self.written_as(learn)


def _returns(agent: Agent, steps: list[Step]) -> list[float]:
    """The return from each step. If the episode was truncated, an estimate stands for the rest."""
    _, _, _, last_state = steps[-1]
    G = agent.expected(agent.Q[last_state], last_state)
    returns = []
    for _, _, r, _ in reversed(steps):
        G = r + agent.gamma * G
        returns.append(G)
    returns.reverse()
    return returns


def can_rerun(run: Run) -> bool:
    return run.steps.sum() <= MAX_RERUN_STEPS and not run.first_world.timeline.changes_at


def is_plain_monte_carlo(run: Run) -> bool:
    """Whether the run moves each estimate toward a return, with no importance weight."""
    settings = in_effect(run.learner, run.settings)
    return "first_visit" in settings and "sampling" not in settings


def order_matters(run: Run) -> bool:
    """Whether the result depends on an order of updates that the book does not give.

    The book averages a table's returns, and so gives no order for updates at another α.
    """
    settings = run.settings
    book_averages = "first_visit" in settings or settings.get("sampling") == "ordinary"
    if not book_averages or is_linear(settings):
        return False  # the book's box gives the order
    is_average = settings["alpha"] == "1/n"
    updates_each_once = bool(settings.get("first_visit"))
    return not (is_average or updates_each_once)


def _drops_faint_traces(run: Run) -> bool:
    """A run on given experience keeps every trace, however faint."""
    return "traces" in run.settings and not run.experience


def equally_right(run: Run) -> Iterator[Run]:
    """The run as it comes out under each other choice that the book allows."""
    if free_choice(run):
        return
    if _drops_faint_traces(run):
        yield Reruns(run).changed()  # a rerun is on given experience
    if order_matters(run):
        yield Reruns(run).monte_carlo(lambda steps: range(len(steps)))  # first step first


def free_choice(run: Run) -> str:
    """Names a choice that the book leaves open, and whose other outcomes cannot be tried.

    Empty if there is no such choice.
    """
    if order_matters(run) and not (is_plain_monte_carlo(run) and can_rerun(run)):
        return "the order of an episode's updates"
    if _drops_faint_traces(run) and not can_rerun(run):
        return "which faint traces were dropped"
    return run.arbitrary


def title(run: Run) -> str:
    """The algorithm's title. For Monte Carlo, it says which visits count."""
    if "first_visit" not in run.settings:
        return run.learner.title
    visits = "first" if run.settings["first_visit"] else "every"
    return f"{run.learner.title} ({visits} visit)"


def first_difference(run: Run, rival: Run) -> str:
    """A sentence on the first step whose updates differ. Empty if the replays show no such step."""
    with suppress(GridRLError):  # a learner that writes to its table itself has no replay
        for episode in range(len(run.steps)):
            sentence = _difference_in(episode, run, rival)
            if sentence:
                return sentence
    return ""


def _difference_in(episode: int, run: Run, rival: Run) -> str:
    ours = _real_updates(run, episode)
    theirs = _real_updates(rival, episode)
    if not ours or not theirs:  # a learner that only solves a model has no update to compare
        return ""
    for step in ours | theirs:
        our_update = ours.get(step)
        their_update = theirs.get(step)
        if not _end_alike(our_update, their_update):
            update = our_update or theirs[step]
            name = episode_name(run.experience, episode)
            return (
                f"The first update that differs is for {_estimate_name(run.world, update)}, at "
                f"step {step + 1} of episode {name}: {title(run)} {_working(our_update)}, and "
                f"{title(rival)} {_working(their_update)}."
            )
    return ""


def _real_updates(run: Run, episode: int) -> dict[int, Update]:
    """An episode's real updates, by step."""
    return {update.step: update for update in run.replay(episode) if update.kind == "real"}


def _end_alike(one: Update | None, other: Update | None) -> bool:
    if one is None or other is None:
        return False
    return isclose(one.new, other.new, abs_tol=1e-12)


def _estimate_name(world: AnyWorld, update: Update) -> str:
    """Such as V(s) or Q(s, a)."""
    state = world.names.of(update.state)
    if update.action:
        return f"{update.table}({state}, {update.action})"
    return f"{update.table}({state})"


def _working(update: Update | None) -> str:
    if update is None or update.target is None:
        return "makes none"
    return f"gets {number(update.new)} from the target {number(update.target)}"
