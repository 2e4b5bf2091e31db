"""What a question can ask for. Each is computed from the settings in force, as the page is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gridrl.checking.marking import best_actions
from gridrl.errors import GridRLError, quote
from gridrl.experiments.comparing import Comparison
from gridrl.experiments.replay import Replay, Update
from gridrl.experiments.results import Result
from gridrl.experiments.scoring import score as score_of
from gridrl.experiments.solving import linear_fit
from gridrl.experiments.training import Run
from gridrl.experiments.trials import make_entries
from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.settings.exercises import Question
from gridrl.settings.views import PAGES
from gridrl.settings.whole import Settings
from gridrl.ui.controls import fitting_policy
from gridrl.ui.panels.compare.comparisons import CompareRequest
from gridrl.ui.panels.learning import one_update
from gridrl.ui.panels.learning.runs import RunRequest, run_request
from gridrl.ui.panels.planning import trying
from gridrl.ui.panels.planning.plans import PlanRequest
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import cached
from gridrl.wording import counted, listed, number
from gridrl.worlds.base import Move
from gridrl.worlds.changing import phases
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.naming import Board
from gridrl.worlds.walking import (
    LONGEST_TRAJECTORY,
    last_episode,
    running_returns,
    trajectory,
    walk_on,
)


class Unfinished(Exception):
    """The result is partial, so nothing may be marked against it."""


@dataclass(frozen=True)
class Quantity:
    subject: str  # says exactly what is asked, and gives nothing away
    right: Callable[[], Any]  # a number, a set of options or cells, or a whole result
    options: Mapping[str, str] = field(default_factory=dict)  # of a choice
    path: Sequence[Move] = ()  # drawn with the question
    given: str = ""  # the numbers that it takes to work it out


@cached
def _planned(request: PlanRequest, sweep: int | None) -> Result:
    if sweep is None:
        return request.exact()
    if request.method == "policy_iteration":
        return request.plan(max_rounds=sweep)
    return request.plan(max_sweeps=sweep, tolerance=0)


@cached
def _first_change(request: PlanRequest, cell: Position) -> float:
    row, column = cell
    changed = np.flatnonzero(np.diff(request.plan().history[:, row, column]))
    return changed[0] + 1 if len(changed) else np.inf


@cached
def _iterations(request: PlanRequest) -> float:
    plan = request.plan()
    return plan.iterations if plan.converged else np.inf


class Source:
    """The results that a question's page has. Each is worked out only when it is needed."""

    def __init__(self, question: Question, settings: Settings) -> None:
        self.question, self.settings = question, settings
        self.board, self.world, self.model = (
            settings.named_world,
            settings.world,
            settings.world.model,
        )
        start = self.model.positions[self.model.starts[0]]
        self.cell, self.next_cell = question.cell or start, question.next_cell or start
        self.learns = question.page in LEARNING

    @property
    def action(self) -> int:
        return self.world.actions.index(self.question.action)

    @property
    def move(self) -> str:
        return f"{self.question.action} from {self.board.name(self.cell)}"

    @lazy
    def plan(self) -> PlanRequest:
        method = None if self.question.page == "planning" else "value_iteration"
        return PlanRequest.of(self.board, self.settings.planning, method)

    @lazy
    def training(self) -> RunRequest:
        if self.question.page != "compare":
            return run_request(self.settings, self.question.page)
        request = CompareRequest.of(self.settings)
        entry = make_entries(request.entries, request.shared)[self.question.entry - 1]
        return RunRequest(self.board, entry.learner.name, entry.settings, request.budget)

    @lazy
    def run(self) -> Run:
        if not (run := self.training.trained().run()).complete:
            raise Unfinished
        return run

    @lazy
    def replay(self) -> Replay:
        request, episode = self.training, self.question.episode
        early = request._replace(budget=min(request.budget, jobs.LIGHT_STEPS)).trained().run()
        if episode >= (len(early.steps) if early.complete else request.settings["episodes"]):
            raise GridRLError(f"The run ends before episode {episode:,}.")
        if not (replay := one_update.recorded(request, early, episode).result).complete:
            raise Unfinished
        return replay

    @lazy
    def comparison(self) -> Comparison:
        if not (result := CompareRequest.of(self.settings).compared().comparison()).complete:
            raise Unfinished
        return result

    @lazy
    def labels(self) -> list[str]:
        return [e.label for e in make_entries(CompareRequest.of(self.settings).entries, {})]

    @lazy
    def result(self) -> Result:
        return self.run if self.learns else _planned(self.plan, self.question.sweep)

    @property
    def control_result(self) -> Result:
        if self.learns and self.training.learner.predicts:
            raise GridRLError("A prediction learns no action values and no arrows.")
        return self.result

    @property
    def valued_result(self) -> Result:
        if self.learns and self.training.settings.get("baseline") is False:
            raise GridRLError("Without a baseline, it learns no values.")
        return self.result

    @property
    def q_result(self) -> Result:
        if self.learns and self.training.learner.learns_policy:
            raise GridRLError("A policy gradient learns no action values.")
        return self.control_result

    def in_cell(self, grid: Array) -> Any:
        if self.cell not in self.result.world.model.states:
            raise GridRLError("The question's cell is not a state of the map in force at the end.")
        return grid[self.cell]

    @property
    def pictured(self) -> Board:
        """With the map that was in force in the episode, or at the end of the run, asked about."""
        used = reads(self.question)
        if not (self.learns and self.world.change) or "measure" in used:
            return self.board
        world = self.replay.world if "episode" in used else self.run.world
        return self.board._replace(world=world)

    @property
    def learner(self) -> str:
        if self.question.page == "compare":
            return self.labels[self.question.entry - 1]
        return self.training.learner.title

    @property
    def when(self) -> str:
        """Which result it is."""
        if self.learns:
            return f"when the run of {self.learner} ends"
        plan, sweep = self.plan, self.question.sweep
        policy = plan.settings["policy"] if plan.method == "evaluation" else "optimal"
        if sweep is None:
            return "under the optimal policy" if policy == "optimal" else f"under “{policy}”"
        if plan.method == "policy_iteration":
            return f"in round {sweep:,} of policy iteration"
        method = f"evaluating “{policy}”" if plan.method == "evaluation" else "value iteration"
        arrays = "in place" if plan.settings["in_place"] else "with two arrays"
        return f"after sweep {sweep:,} of {method}, {arrays} and starting from 0"

    @property
    def measure(self) -> str:
        declared: Any = Question.measure.parameter
        return f"“{declared.options[self.question.measure]}”"


class Ask(NamedTuple):
    form: str  # of the answer: "number", "choice", "cells", or a grid's "values", "q" or "policy"
    pages: Sequence[str]
    reads: Sequence[str]  # the question's settings
    pose: Callable[[Source], Quantity]


ASKS: dict[str, Ask] = {}
LEARNING = ("monte_carlo", "td", "compare")
ANY = tuple(PAGES)
Pose = Callable[[Source], Quantity]


def ask(form: str, pages: Sequence[str], *reads: str) -> Callable[[Pose], Pose]:
    def register(pose: Pose) -> Pose:
        ASKS[pose.__name__] = Ask(form, pages, reads, pose)
        return pose

    return register


@ask("number", ANY, "cell", "sweep", "entry")
def value(of: Source) -> Quantity:
    subject = f"The value of {of.board.name(of.cell)} {of.when}"
    return Quantity(subject, lambda: of.in_cell(of.valued_result.values))


@ask("number", ANY, "cell", "action", "sweep", "entry", "show_values")
def q(of: Source) -> Quantity:
    subject = f"The value of {of.move} {of.when}"
    return Quantity(subject, lambda: of.in_cell(of.q_result.q)[of.action])


@ask("choice", ANY, "cell", "sweep", "entry", "show_values")
def action(of: Source) -> Quantity:
    def right() -> set[str]:
        arrows = of.in_cell(best_actions(of.control_result))
        actions = of.world.actions
        return {actions[a] for a in np.flatnonzero(arrows)}

    options = {name: name.capitalize() for name in of.world.actions}
    return Quantity(f"The greedy action in {of.board.name(of.cell)} {of.when}", right, options)


@ask("values", ANY, "sweep", "entry")
def values(of: Source) -> Quantity:
    return Quantity(f"Every value {of.when}", lambda: of.valued_result)


@ask("q", ANY, "sweep", "entry", "show_values")
def q_table(of: Source) -> Quantity:
    return Quantity(f"Every action's value {of.when}", lambda: of.q_result)


@ask("policy", ANY, "sweep", "entry", "show_values")
def policy(of: Source) -> Quantity:
    return Quantity(f"Every greedy action {of.when}", lambda: of.control_result)


@ask("cells", ANY, "action", "sweep", "entry", "show_values")
def cells(of: Source) -> Quantity:
    def right() -> set[Position]:
        model = of.control_result.world.model
        arrows = of.control_result.arrows if of.learns else best_actions(of.result)
        chosen = model.from_grid(arrows)[:, of.action] & model.has_choice
        return {model.positions[s] for s in np.flatnonzero(chosen)}

    return Quantity(f"The cells where {of.question.action} is greedy {of.when}", right)


def _landings(of: Source) -> list[tuple[Position, float]]:
    """Where the agent ends up, which after a jump is not where its move arrived."""
    rows = of.model.transitions(of.model.states[of.cell], of.action)
    places = dict(enumerate(of.model.positions))
    return [(places.get(row.next_state, row.arrival), row.probability) for row in rows]


@ask("number", ANY, "cell", "action", "next_cell")
def probability(of: Source) -> Quantity:
    subject = f"The probability that {of.move} leaves the agent in {of.board.name(of.next_cell)}"
    return Quantity(subject, lambda: sum(p for cell, p in _landings(of) if cell == of.next_cell))


@ask("cells", ANY, "cell", "action")
def landings(of: Source) -> Quantity:
    subject = f"The cells where {of.move} can leave the agent"
    return Quantity(subject, lambda: {cell for cell, _ in _landings(of)})


@ask("number", ["environment"])
def episode_return(of: Source) -> Quantity:
    world, view = of.world, of.settings.environment
    if view.driver == "you":
        moves = last_episode(walk_on(world, view.walk))
    else:
        moves = trajectory(world, fitting_policy(view.policy, world), view.seed, LONGEST_TRAJECTORY)
    returns = [0.0, *running_returns([move.reward for move in moves], world.gamma)]
    subject = f"The return of this episode of {counted(len(moves), 'step')}"
    return Quantity(subject, lambda: returns[-1], path=moves)


@ask("number", ["planning"])
def iterations(of: Source) -> Quantity:
    unit = "rounds" if of.plan.method == "policy_iteration" else "sweeps"
    return Quantity(f"The number of {unit} to converge", lambda: _iterations(of.plan))


@ask("number", ["planning"], "cell")
def first_sweep(of: Source) -> Quantity:
    subject = f"The first sweep that changes the value of {of.board.name(of.cell)}"
    return Quantity(subject, lambda: _first_change(of.plan, of.cell))


@ask("number", ["planning"])
def flips(of: Source) -> Quantity:
    rule, (low, high) = of.settings.planning.rule, trying.flip_range(of.settings.planning)

    def right() -> int:
        if (count := trying.flip_count(of.world, rule, low, high)) is None:
            raise Unfinished
        return count

    span = f"{rule.replace('_', ' ')} goes from {number(low)} to {number(high)}"
    return Quantity(f"The number of times that the optimal policy flips as {span}", right)


@ask("number", LEARNING, "episode", "update", "entry")
def update(of: Source) -> Quantity:
    replay, index = of.replay, of.question.update - 1
    if index >= len(replay):
        raise GridRLError(f"That episode has only {counted(len(replay), 'update')}.")
    made = replay[index]
    estimate = f"{made.table}({', '.join(filter(None, [of.board.name(made.cell), made.action]))})"
    return Quantity(
        f"{estimate} after this update by {of.learner}",
        lambda: made.new,
        path=[] if made.kind == "planned" else replay.moves[made.step : made.step + 1],
        given=f"It was {number(made.old)}. Here {listed(_ingredients(replay, made))}.",
    )


def _ingredients(replay: Replay, made: Update) -> list[str]:
    given = [f"the step size is {number(made.step_size)}"]
    if made.kind == "preference":
        given.append(f"the gradient of ln π is {number(made.trace or 0)}")
        given.append(f"its multiplier is {number(made.error)}")
    elif made.trace is not None:
        given += [f"the TD error is {number(made.error)}", f"the trace is {number(made.trace)}"]
    elif made.next_estimate is None or made.weight is not None:
        given.append(f"the target is {number(made.old + made.error)}")
    else:
        rewards = ", ".join(map(number, replay.rewards(made)))
        given.append(f"the {'reward is' if made.horizon == 1 else 'rewards are'} {rewards}")
        given.append(f"the next estimate is {number(made.next_estimate)}")
    return given


@ask("number", LEARNING, "episode", "entry")
def updates(of: Source) -> Quantity:
    moves = of.replay.moves
    subject = (
        f"The number of updates that {of.learner} makes in these {counted(len(moves), 'step')}"
    )
    return Quantity(subject, lambda: len(of.replay), path=moves)


@ask("cells", LEARNING, "episode", "entry")
def changed(of: Source) -> Quantity:
    subject = f"The cells whose estimates change in episode {of.question.episode:,} of {of.learner}"

    def right() -> set[Position]:
        positions = of.replay.world.model.positions
        return {positions[s] for made in of.replay for s in np.flatnonzero(of.replay.moved(made))}

    return Quantity(subject, right)


@ask("number", LEARNING, "cell", "entry")
def visits(of: Source) -> Quantity:
    subject = f"The number of steps that {of.learner} takes from {of.board.name(of.cell)}"
    return Quantity(subject, lambda: of.run.visits[of.cell])


@ask("number", LEARNING, "cell", "action", "entry")
def action_probability(of: Source) -> Quantity:
    subject = f"The learned policy's probability of {of.move} {of.when}"
    return Quantity(subject, lambda: of.in_cell(of.control_result.policy)[of.action])


@ask("number", LEARNING, "entry")
def fit_gap(of: Source) -> Quantity:
    def right() -> float:
        chosen = of.training.settings
        if not of.training.learner.predicts or "features" not in chosen:
            raise GridRLError("Only a prediction that takes features has a fit.")
        td, best = (
            linear_fit(of.world, chosen["policy"], features=chosen["features"], method=method)
            for method in ("td", "best")
        )
        return td.error - best.error

    return Quantity("The error of TD's fixed point less that of the best fit", right)


@ask("number", LEARNING, "measure", "entry")
def score(of: Source) -> Quantity:
    def right() -> float:
        measure = of.question.measure
        if of.question.page == "compare":
            return of.comparison.summary[measure].iloc[of.question.entry - 1]
        totals = {"steps": of.run.steps.sum(), "cumulative_reward": of.run.returns.sum()}
        return totals[measure] if measure in totals else getattr(score_of(of.run), measure)

    return Quantity(f"{of.measure} for {of.learner}", right)


def _extreme(of: Source, lowest: bool) -> Quantity:
    """Any entry is right that is not clearly behind, as Compare's own verdict has it."""
    options = {str(place): label for place, label in enumerate(of.labels, 1)}

    def right() -> set[str]:
        behind = of.comparison.behind(of.question.measure, lowest)
        means = of.comparison.summary[of.question.measure]
        if of.settings.compare.seeds == 1:  # there are no intervals
            behind = list(means.index[means != (means.min() if lowest else means.max())])
        return {place for place, label in options.items() if label not in behind}

    subject = f"The entry with the {'lowest' if lowest else 'highest'} mean of {of.measure}"
    return Quantity(subject, right, options)


@ask("choice", ["compare"], "measure")
def highest(of: Source) -> Quantity:
    return _extreme(of, lowest=False)


@ask("choice", ["compare"], "measure")
def lowest(of: Source) -> Quantity:
    return _extreme(of, lowest=True)


def reads(question: Question) -> list[str]:
    """The question's settings that have an effect, for what it asks and on its page."""
    idle = {"sweep"} if question.page in LEARNING else set()
    idle |= set() if question.page == "compare" else {"entry"}
    return [name for name in ASKS[question.ask].reads if name not in idle]


def goals(question: Question) -> list[str]:
    """The settings that can make it a task of finding a setting."""
    if ASKS[question.ask].form == "number":
        return ["at_least", "at_most"]
    return ["wanted"] if question.ask == "action" else []


def check_question(question: Question, settings: Settings) -> None:
    """Refuses one that does not fit its page or these settings. It computes nothing heavy."""
    source, used = Source(question, settings), reads(question)
    world, pages = settings.world, ASKS[question.ask].pages
    if question.page not in pages:
        raise GridRLError(f"ask {quote(question.ask)} needs the page {' or '.join(pages)}.")
    for name in ("at_least", "at_most", "wanted"):
        if question.plain[name] not in (None, "") and name not in goals(question):
            raise GridRLError(f"{name} does not go with ask {quote(question.ask)}.")
    states = (phases(world)[0] if source.learns else source.model).states
    if "cell" in used and source.cell not in states:
        raise GridRLError(f"The agent is never in the question's cell, {list(source.cell)}.")
    if "next_cell" in used and not np.less(source.next_cell, world.shape).all():
        raise GridRLError(f"The question's next_cell, {list(source.next_cell)}, is off the map.")
    for move in (question.action if "action" in used else "", question.wanted):
        if move and move not in world.actions:
            raise GridRLError(f"This world does not have the question's action, {quote(move)}.")
    if "measure" in used and question.measure == "late_return" and question.page != "compare":
        raise GridRLError("Only Compare measures the late training return.")
    if "entry" in used and question.entry > len(settings.learners.entries):
        raise GridRLError(f"Compare does not have the question's entry, {question.entry}.")
