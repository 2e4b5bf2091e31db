"""Everything that a visitor can set. A link holds exactly this."""

from copy import copy, deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from gridrl.parameters import Text
from gridrl.settings.exercises import Exercise, read_ticks
from gridrl.settings.homework import Homework
from gridrl.settings.learners import Chosen, Learners
from gridrl.settings.section import Checked, Section, Setting, choice, group, long_text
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
from gridrl.worlds.walking import paid_by

PAGE = choice(**PAGES)
MAX_GIVEN_TEXT = 30_000
_GIVEN_TEXT = long_text("Given episodes and tables are", MAX_GIVEN_TEXT)
_PROGRESS = (
    "lesson",
    "exercise",
    "ticks",
    "before_course",
    "homework",
)  # no answer depends on these


class Place(NamedTuple):
    """Where a visitor was before they opened the course."""

    page: str
    settings: "Settings"


def _read_place(content: Any) -> Place:
    page, settings = content
    return Place(PAGE.check(page), Settings(**settings | {"before_course": None}))


def _read_painted(painted: Any) -> Any:
    """A grid's rows of arrows, or another world's action for each state's name."""
    if isinstance(painted, dict) and len(painted) <= LIMITS["states"]:
        return {ACTION.check(state): ACTION.check(action) for state, action in painted.items()}
    return Text("painted", longest=MAX_SIDE * (MAX_SIDE + 1)).check(painted)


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
    painted = Setting[Any](Checked("", default="", read=_read_painted))
    experience = Setting[str](_GIVEN_TEXT)  # episodes to learn from, as CSV
    starting_table = Setting[str](_GIVEN_TEXT)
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

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        if self.exercise:
            self.exercise.stage = self.exercise.to_dict()["stage"]
            linked, declared = self.exercise.kept, self.declared()
            if self.exercise.variant and not linked:  # a link's walk may predate its variant
                self.environment.walk = paid_by(self.world, self.environment.walk)
            self.keep_for_question()
            for name in linked.keys() & self.exercise.kept.keys():
                self.exercise.kept[name] = declared[name].check(linked[name])

    def to_dict(self) -> dict[str, Any]:
        """To keep a link short, it holds only those of a question's settings that differ."""
        if not self.exercise:
            return self.plain
        return self.plain | {"exercise": self.exercise.to_dict() | {"kept": self.left_behind}}

    def keep_for_question(self) -> None:
        """The question is marked against these settings, whatever the visitor changes later."""
        assert self.exercise
        self.exercise.kept = deepcopy({k: v for k, v in self.plain.items() if k not in _PROGRESS})

    @property
    def left_behind(self) -> dict[str, Any]:
        """The question's settings that the visitor has since changed."""
        kept = self.exercise.kept if self.exercise else {}
        return {name: value for name, value in kept.items() if value != self.plain[name]}

    def of_question(self) -> "Settings":
        own = copy(self)
        own.plain = self.plain | (self.exercise.kept if self.exercise else {})
        return own

    def return_to_question(self) -> None:
        self.plain |= deepcopy(self.left_behind)

    @classmethod
    def fresh(cls, preset: str = PRESET.default) -> "Settings":
        settings = cls(preset=preset)
        settings.world, settings.learners = PRESETS[preset].world, Learners.suited_to(preset)
        settings.suit_compare_to(preset)
        return settings

    def suit_compare_to(self, preset: str) -> None:
        suited, usual = PRESETS[preset].training, CompareView()
        self.compare.episodes = self.learners.episodes_needed(preset, usual.episodes)
        self.compare.total_steps = suited.get("total_steps")
        self.compare.max_steps = suited.get("max_steps", usual.max_steps)
        self.compare.seeds = PRESETS[preset].seeds
        # Its story is in the curves, which then suit themselves.
        if PRESETS[preset].world.changes_at or PRESETS[preset].entries:
            self.compare.tab, self.compare.measure, self.compare.x = "curves", None, None

    def switch(self, chosen: Chosen, algorithm: str) -> None:
        """Compare's episodes follow its entries' needs, until the visitor sets them."""
        needed = partial(self.learners.episodes_needed, self.preset, CompareView().episodes)
        untouched = self.compare.episodes == needed()
        chosen.switch(algorithm, self.preset)
        if untouched:
            self.compare.episodes = needed()

    @property
    def training(self) -> Training:
        """A copy, which later changes leave alone."""
        view = self.compare
        length = view.episodes, view.total_steps, view.max_steps
        sources = self.monte_carlo.source, self.td.source
        return Training(deepcopy(self.learners), *length, view.seeds, *sources)

    @training.setter
    def training(self, training: Training) -> None:
        view = self.compare
        self.learners, view.seeds = deepcopy(training.learners), training.seeds
        view.episodes, view.max_steps = training.episodes, training.max_steps
        view.total_steps = training.total_steps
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
        """With its cells named as the preset's book names them."""
        return self.world.named(PRESETS[self.preset].naming if self.preset else "row-column")
