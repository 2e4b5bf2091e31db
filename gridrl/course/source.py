"""The results that a question is about, worked out from the settings as its page would."""

from collections.abc import Callable
from copy import copy
from typing import Any, TypeVar

from gridrl.algorithms import LEARNERS
from gridrl.course.rounding import from_shown_values
from gridrl.errors import GridRLError, OverBudget
from gridrl.experiments.comparing import Comparison, compare
from gridrl.experiments.replay import Replay
from gridrl.experiments.requests import FlipsRequest, PlanRequest
from gridrl.experiments.results import Result
from gridrl.experiments.solving import Flips
from gridrl.experiments.training import Run, train
from gridrl.experiments.trials import Entry, make_entries
from gridrl.lazy import lazy
from gridrl.settings.exercises import Question
from gridrl.settings.requests import comparison_of, plan_of, training_of
from gridrl.settings.views import in_phase
from gridrl.settings.whole import Settings
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.names import loosely

LEARNING = ("monte_carlo", "td", "compare")
T = TypeVar("T")
Work = TypeVar("Work", Run, Replay, Comparison, Flips)


def finished(work: Work) -> Work:
    """Nothing may be marked against a partial result."""
    if not work.complete:
        raise OverBudget("The result is partial, so it is not marked.")
    return work


class Source:
    """Each result is worked out only when it is needed."""

    def __init__(self, question: Question, settings: Settings, budget: int | None = None) -> None:
        self.question, self.settings, self.budget = question, settings, budget
        phase = settings.planning.phase if question.page == "planning" else "before"
        self.world: AnyWorld = in_phase(phase, settings.named_world)
        self.state, self.next_state = map(self._place, (question.cell, question.next_cell))
        self.learns = question.page in LEARNING
        self.rounded = False
        self.worked_out: Any = None  # the right answer, once it is known

    def _place(self, given: State) -> State:
        """Left out, it is the start. A course file may write a name's number as text."""
        world = self.world
        if given is None:
            return world.nonterminal[world.model.starts[0]]
        alike = (place for place in world.places if loosely(place) == loosely(given))
        return given if given in world.places.state_index else next(alike, given)

    def as_shown(self) -> "Source":
        """The same, for one who works from the rounded numbers that the question shows."""
        shown = copy(self)
        shown.rounded = True
        if not self.learns:
            shown.result = from_shown_values(self.result)
        return shown

    # The heavy work. The app overrides these five, to use its cache and its queue.

    def planned(self, work: Callable[..., T], *arguments: Any) -> T:
        return work(self.plan, *arguments)

    def searched(self, request: FlipsRequest) -> Flips:
        return request.search()

    @lazy
    def run(self) -> Run:
        algorithm, settings = self.training
        return finished(train(self.world, algorithm, budget=self.budget, **settings))

    @lazy
    def replay(self) -> Replay:
        self.check_episode(len(self.run.steps))
        return self.run.replay(self.question.episode)

    @lazy
    def comparison(self) -> Comparison:
        entries, shared = comparison_of(self.settings)
        seeds = self.settings.compare.seeds
        return finished(compare(self.world, entries, seeds=seeds, budget=self.budget, **shared))

    # What the question refers to

    @lazy
    def plan(self) -> PlanRequest:
        method = None if self.question.page == "planning" else "value_iteration"
        return plan_of(self.world, self.settings.planning, method)._replace(world=self.world)

    @lazy
    def entries(self) -> list[Entry]:
        return make_entries(*comparison_of(self.settings))

    @lazy
    def training(self) -> tuple[str, dict[str, Any]]:
        if self.question.page != "compare":
            return training_of(self.settings, self.question.page)
        entry = self.entries[self.question.entry - 1]
        return entry.learner.name, entry.settings

    @lazy
    def result(self) -> Result:
        return self.run if self.learns else self.planned(PlanRequest.after, self.question.sweep)

    def check_episode(self, episodes: int) -> None:
        if self.question.episode >= episodes:
            raise GridRLError(
                f"The run ends before episode {self.question.episode:,}. "
                f"Its episodes are 0 to {episodes - 1:,}."
            )

    @property
    def s(self) -> int:
        """The question's state, as its result numbers it."""
        world = self.run.world if self.learns else self.world
        if self.state not in world.places.state_index:
            raise GridRLError(f"{self.place} is not a state of the map in force at the end.")
        return world.places.state_index[self.state]

    @property
    def a(self) -> int:
        return self.world.names.actions.index(self.question.action)

    @property
    def pair(self) -> tuple[State, str]:
        return self.state, self.question.action

    # The same, in words

    @property
    def place(self) -> str:
        return self.world.names.of(self.state)

    @property
    def move(self) -> str:
        return f"{self.question.action} from {self.place}"

    @property
    def learner(self) -> str:
        if self.question.page == "compare":
            return self.entries[self.question.entry - 1].label
        return LEARNERS[self.training[0]].title

    @property
    def when(self) -> str:
        if self.learns:
            return f"when the run of {self.learner} ends"
        plan, sweep = self.plan, self.question.sweep
        policy = plan.settings["policy"] if plan.method == "evaluation" else "optimal"
        if sweep is None:
            return "under the optimal policy" if policy == "optimal" else f"under “{policy}”"
        if plan.method == "policy_iteration":
            return f"in round {sweep:,} of policy iteration"
        method = f"evaluating “{policy}”" if plan.method == "evaluation" else "value iteration"
        order = "in place" if plan.settings["in_place"] else "not in place"
        return f"after sweep {sweep:,} of {method} from 0 ({order})"
