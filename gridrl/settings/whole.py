"""Everything that a visitor can set. A link holds exactly this."""

from copy import copy, deepcopy
from dataclasses import replace
from typing import NamedTuple

from gridrl.parameters import Text, Values
from gridrl.settings.exercises import GIVEN_TEXT, Exercise, read_ticks
from gridrl.settings.homework import Homework
from gridrl.settings.learners import Chosen, Learners
from gridrl.settings.section import Checked, Section, Setting, choice, group
from gridrl.settings.views import (
    PAGES,
    CompareView,
    EnvironmentView,
    MonteCarloView,
    PlanningView,
    TDView,
    View,
)
from gridrl.settings.worlds import ACTION, LIMITS, read_world
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.grid.cells import MAX_SIDE
from gridrl.worlds.presets import PRESET, PRESETS, preset
from gridrl.worlds.roles.editor import Painted

PAGE = choice(**PAGES)
# A visitor's progress through a course. No answer depends on these settings.
_PROGRESS = ("lesson", "exercise", "ticks", "before_course", "homework")


class Place(NamedTuple):
    """Where a visitor was before they opened the course."""

    page: str
    settings: "Settings"


def _read_place(content: tuple[object, Values]) -> Place:
    page, settings = content
    settings = settings | {"before_course": None}  # so that places cannot nest without end
    return Place(PAGE.check(page), Settings(**settings))


def _read_painted(painted: object) -> Painted:
    if isinstance(painted, dict) and len(painted) <= LIMITS["states"]:
        return {ACTION.check(state): ACTION.check(action) for state, action in painted.items()}
    arrows = Text("painted", longest=MAX_SIDE * (MAX_SIDE + 1))
    return str(arrows.check(painted))


class Training(NamedTuple):
    """What a change of world may set, besides the world."""

    learners: Learners
    episodes: int
    total_steps: int | None
    max_steps: int | None
    seeds: int
    monte_carlo_source: str
    td_source: str


class Settings(Section):
    world = Setting[AnyWorld](Checked("", default=preset().to_dict(), read=read_world))
    preset = Setting[str | None](replace(PRESET, options={**PRESET.options, None: ""}))
    painted = Setting[Painted](Checked("", default="", read=_read_painted))
    experience = Setting[str](GIVEN_TEXT)  # episodes to learn from, as CSV
    starting_table = Setting[str](GIVEN_TEXT)
    learners = Setting[Learners](group(Learners))
    environment = Setting[EnvironmentView](group(EnvironmentView))
    planning = Setting[PlanningView](group(PlanningView))
    monte_carlo = Setting[MonteCarloView](group(MonteCarloView))
    td = Setting[TDView](group(TDView))
    compare = Setting[CompareView](group(CompareView))
    lesson = Setting[str | None](Text("", unset="none"))
    exercise = Setting[Exercise | None](
        Checked("", optional=True, read=lambda content: Exercise(**content))
    )
    homework = Setting[Homework | None](
        Checked("", optional=True, read=lambda content: Homework(**content))
    )
    ticks = Setting[list[str]](Checked("", default=[], read=read_ticks))  # lessons answered rightly
    before_course = Setting[Place | None](Checked("", optional=True, read=_read_place))

    def __init__(self, /, **given: object) -> None:
        super().__init__(**given)
        if self.exercise:
            self._complete_exercise(self.exercise)

    def _complete_exercise(self, exercise: Exercise) -> None:
        """Undoes what `to_dict` does to an exercise, so that it keeps all its settings again."""
        if exercise.stage == "writing":  # no link opens the form for writing a question
            exercise.stage = "open"
        differing = exercise.kept
        self.keep_for_question()
        for name, value in differing.items():
            if name in exercise.kept:
                exercise.kept[name] = self.declared()[name].check(value)

    def to_dict(self) -> Values:
        """To keep a link short, its exercise keeps only the settings that the visitor changed."""
        if not self.exercise:
            return self.plain
        exercise = self.exercise.to_dict() | {"kept": self.left_behind}
        return self.plain | {"exercise": exercise}

    def keep_for_question(self) -> None:
        """The question is marked against these settings, whatever the visitor changes later."""
        assert self.exercise
        kept = {name: value for name, value in self.plain.items() if name not in _PROGRESS}
        self.exercise.kept = deepcopy(kept)

    @property
    def _kept(self) -> Values:
        return self.exercise.kept if self.exercise else {}

    @property
    def left_behind(self) -> Values:
        """The question's settings that the visitor has since changed."""
        return {name: value for name, value in self._kept.items() if value != self.plain[name]}

    def of_question(self) -> "Settings":
        """The settings that the question is marked against."""
        settings = copy(self)
        settings.plain = self.plain | self._kept
        return settings

    def return_to_question(self) -> None:
        self.plain |= deepcopy(self.left_behind)

    @classmethod
    def fresh(cls, preset: str = PRESET.default) -> "Settings":
        settings = cls(preset=preset)
        settings.world = PRESETS[preset].world
        settings.learners = Learners.suited_to(preset)
        settings.suit_compare_to(preset)
        return settings

    def suit_compare_to(self, preset: str) -> None:
        source = PRESETS[preset]
        usual = CompareView()
        view = self.compare
        view.episodes = self.learners.episodes_needed(preset, usual.episodes)
        view.total_steps = source.training.get("total_steps")
        view.max_steps = self.learners.shared_cap(preset)
        view.seeds = source.seeds
        if source.world.timeline.changes_at or source.entries:
            # Such a preset makes its point in the curves. Left unset, their axes suit the run.
            view.tab = "curves"
            view.measure = None
            view.x = None

    def switch(self, chosen: Chosen, algorithm: str) -> None:
        """Changes an algorithm. Compare's episodes and cap follow, unless the visitor set them."""
        usual = CompareView().episodes
        episodes_before = self.learners.episodes_needed(self.preset, usual)
        cap_before = self.learners.shared_cap(self.preset)
        chosen.switch(algorithm, self.preset)
        if self.compare.episodes == episodes_before:
            self.compare.episodes = self.learners.episodes_needed(self.preset, usual)
        if self.compare.max_steps == cap_before:
            self.compare.max_steps = self.learners.shared_cap(self.preset)

    @property
    def training(self) -> Training:
        """A copy, which later changes leave alone."""
        return Training(
            learners=deepcopy(self.learners),
            episodes=self.compare.episodes,
            total_steps=self.compare.total_steps,
            max_steps=self.compare.max_steps,
            seeds=self.compare.seeds,
            monte_carlo_source=self.monte_carlo.source,
            td_source=self.td.source,
        )

    @training.setter
    def training(self, training: Training) -> None:
        self.learners = deepcopy(training.learners)
        self.compare.episodes = training.episodes
        self.compare.total_steps = training.total_steps
        self.compare.max_steps = training.max_steps
        self.compare.seeds = training.seeds
        self.monte_carlo.source = training.monte_carlo_source
        self.td.source = training.td_source

    @property
    def is_writing(self) -> bool:
        """Whether the visitor is writing a question."""
        return self.exercise is not None and self.exercise.stage == "writing"

    @property
    def learns_from_given(self) -> bool:
        """Whether any page learns from the visitor's episodes."""
        return "given" in (self.monte_carlo.source, self.td.source)

    def view(self, page: str) -> View:
        return self.plain[page]

    @property
    def named_world(self) -> AnyWorld:
        """The world, with its cells named as the preset's book names them."""
        naming = PRESETS[self.preset].naming if self.preset else "row-column"
        return self.world.editor.with_naming(naming)
