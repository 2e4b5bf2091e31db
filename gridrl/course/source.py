"""The results that a question is about, worked out from the settings as its page would."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import TypeVar

from gridrl.algorithms import LEARNERS
from gridrl.course.rounding import best_by, from_shown_values
from gridrl.errors import GridRLError, OverBudget
from gridrl.experiments.bandits import with_book_names
from gridrl.experiments.comparing import Comparison, planned_comparison
from gridrl.experiments.own_learners import DECLARED_IN
from gridrl.experiments.planning import Plan
from gridrl.experiments.replay import Replay
from gridrl.experiments.requests import FlipsRequest, PlanRequest
from gridrl.experiments.results import Result
from gridrl.experiments.solving import Flips
from gridrl.experiments.training import Run, train
from gridrl.experiments.trials import Entry, make_entries
from gridrl.lazy import lazy
from gridrl.mdp.model import evenly
from gridrl.parameters import Values
from gridrl.settings.exercises import Question
from gridrl.settings.requests import comparison_of, plan_of, training_of
from gridrl.settings.views import in_phase
from gridrl.settings.whole import Settings
from gridrl.wording import counted
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.episodes import Episodes, read_episodes
from gridrl.worlds.names import loosely

UNDER_THE_OPTIMUM = "under the optimal policy"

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
        self.question = question
        self.settings = settings
        self.budget = budget
        phase = settings.planning.phase if question.page == "planning" else "before"
        self.world: AnyWorld = in_phase(phase, settings.named_world)
        self.state = self._place(question.cell)
        self.next_state = self._place(question.next_cell)
        self.learns = question.page in LEARNING
        self.is_given = settings.view(question.page).plain.get("source") == "given"
        self.rounded = False

    @property
    def reads(self) -> Sequence[str]:
        """The settings of the question that its ask reads."""
        from gridrl.course.asks import ASKS  # which imports this file

        return ASKS[self.question.ask].reads

    def _place(self, given: State) -> State:
        """Left out, it is the start. A course file may write a name's number as text."""
        world = self.world
        if given is None:
            return world.nonterminal[world.model.starts[0]]
        if given not in world.places.state_index:
            for place in world.places:
                if loosely(place) == loosely(given):
                    return place
        return given

    # Other readings of the same question, which are right too

    def as_shown(self) -> "Source":
        """For a student who works from the rounded numbers that the question shows."""
        shown = copy(self)
        shown.rounded = True
        if not self.learns:
            shown.result = from_shown_values(self.result)
        return shown

    def as_backed_up(self) -> "Source":
        """For a student who takes a sweep's arrows to be the actions that gave its values."""
        plan = self.result
        assert isinstance(plan, Plan)
        arrows = best_by(plan.backed_up, self.world.model)
        tables = plan.by_state._replace(arrows=arrows, policy=evenly(arrows))
        backed_up = copy(self)
        backed_up.result = replace(plan, by_state=tables)
        return backed_up

    # The heavy work. The app overrides these five, to use its cache and its queue.

    def planned(self, work: Callable[..., T], *arguments: object) -> T:
        return work(self.plan, *arguments)

    def searched(self, request: FlipsRequest) -> Flips:
        return request.search()

    def trained(self, algorithm: str, settings: Values) -> Run:
        return finished(train(self.world, algorithm, budget=self.budget, **settings))

    @lazy
    def replay(self) -> Replay:
        self.check_episode(len(self.run.steps))
        return self.run.replay(self.question.episode)

    @lazy
    def comparison(self) -> Comparison:
        entries, shared = comparison_of(self.settings)
        seeds = self.settings.compare.seeds
        batch = planned_comparison(self.world, entries, seeds, self.budget, shared, book_names=True)
        # joblib's workers know only our own learners by name.
        has_own_learner = any(entry["algorithm"] in DECLARED_IN for entry in entries)
        return finished(Comparison.of(batch.run(n_jobs=1 if has_own_learner else None)))

    # What the question refers to

    @property
    def own_policy(self) -> object:
        """The question's own policy, or else the painted policy if that tab is open, or None."""
        question = self.question
        if question.policy is not None:
            return question.policy
        shows_painted = question.page == "planning" and self.settings.planning.tab == "paint"
        # A setting is sought for the optimum, whichever tab the student has open.
        if shows_painted and self.settings.painted and not question.seeks_setting:
            return self.world.editor.fitted_policy(self.settings.painted)
        return None

    @lazy
    def plan(self) -> PlanRequest:
        question = self.question
        view = self.settings.planning
        on_planning = question.page == "planning"
        if self.own_policy is None or "policy" not in self.reads:
            method = None if on_planning else "value_iteration"
            return plan_of(self.world, view, method)._replace(world=self.world)
        has_rounds = on_planning and view.method == "policy_iteration" and question.sweep
        request = plan_of(self.world, view, None if has_rounds else "evaluation")
        settings = {**request.settings, "policy": self.own_policy}
        return PlanRequest(self.world, request.method, settings)

    @lazy
    def entries(self) -> list[Entry]:
        return with_book_names(self.world, make_entries(*comparison_of(self.settings)))

    @lazy
    def training(self) -> tuple[str, Values]:
        """The algorithm, and its settings."""
        if self.question.page != "compare":
            return training_of(self.settings, self.question.page)
        entry = self.entries[self.question.entry - 1]
        return entry.learner.name, entry.settings

    @lazy
    def run(self) -> Run:
        return self.trained(*self.training)

    @lazy
    def result(self) -> Result:
        return self.run if self.learns else self.planned(PlanRequest.after, self.question.sweep)

    @lazy
    def shown_world(self) -> AnyWorld:
        """The map that the answer belongs to. Where a learner's map changes, the run decides."""
        reads = self.reads
        if self.learns and self.world.timeline.changes_at is not None and "entry" in reads:
            if "episode" in reads:
                return self.replay.world
            if "cell" in reads or "sweep" in reads:
                return self.run.world
        return self.world

    @lazy
    def given_episodes(self) -> Episodes:
        """Empty if the learner samples the world."""
        if not self.is_given:
            return []
        return read_episodes(self.settings.named_world, self.settings.experience)

    def check_episode(self, episodes: int) -> None:
        if self.question.episode >= episodes:
            raise GridRLError(
                f"The run has only {counted(episodes, 'episode')}. A course file numbers them "
                f"0 to {episodes - 1:,}."
            )

    @property
    def s(self) -> int:
        """The question's state, as its result numbers it."""
        world = self.run.world if self.learns else self.world
        if self.state not in world.places.state_index:
            raise GridRLError(f"{self.place} is not a state of the map that the run ends on.")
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
        return f"{self.world.names.of_action(self.question.action)} from {self.place}"

    @property
    def learner(self) -> str:
        if self.question.page == "compare":
            return self.entries[self.question.entry - 1].label
        algorithm, _ = self.training
        return LEARNERS[algorithm].title

    @property
    def when(self) -> str:
        if self.learns:
            return f"when the run of {self.learner} ends"
        plan = self.plan
        sweep = self.question.sweep
        policy = plan.settings["policy"] if plan.method == "evaluation" else "optimal"
        if policy == "optimal" and sweep is None:
            return UNDER_THE_OPTIMUM
        if policy == "optimal":
            name = "the optimal policy"
        elif isinstance(policy, str | int):
            name = f"“{policy}”"
        else:
            name = "the given policy"
        if sweep is None:
            return f"under {name}"
        if plan.method == "policy_iteration":
            return f"in round {sweep:,} of policy iteration"
        method = f"evaluating {name}" if plan.method == "evaluation" else "value iteration"
        return f"after sweep {sweep:,} of {method}"
