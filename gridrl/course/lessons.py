"""A lesson, and the settings that it opens on. course_file.py reads lessons from TOML."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple

from gridrl.course.posed import Posed
from gridrl.course.questions import check_question, reads
from gridrl.course.source import Source
from gridrl.course.toml_values import UNSET
from gridrl.course.varying import Picks, vary
from gridrl.errors import GridRLError, errors_at, quote
from gridrl.parameters import Choice, Parameter, Values
from gridrl.settings.exercises import Exercise, Question
from gridrl.settings.learners import SHARED, Chosen, Learners, learner_parameters
from gridrl.settings.migration import current_view
from gridrl.settings.whole import PAGE, Settings
from gridrl.settings.worlds import ACTION, POLICIES
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.episodes import read_episodes
from gridrl.worlds.policies import policy_names
from gridrl.worlds.presets import PRESET


class Varied(NamedTuple):
    """A list under `vary`."""

    values: list[object]
    lesson: str  # the lesson that lists it. Lessons that are `like` that lesson share its picks.


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    page: str
    chapter: str = ""  # the heading of the chapter that it begins
    homework: bool = False  # whether that chapter is a sheet
    like: str = ""  # the lesson that it took its world and settings from
    preset: str = ""
    world: AnyWorld | None = None  # one of the course's own, in place of the preset's
    rules: Values = field(default_factory=dict)  # changes to the world
    view: Values = field(default_factory=dict)  # the page's own settings
    views: Values = field(default_factory=dict)  # other pages' settings, by page
    training: Values = field(default_factory=dict)  # the learner, or what entries share
    entries: list[Values] = field(default_factory=list)
    experience: str = ""
    starting_table: str = ""
    painted: object = ""
    question: Values = field(default_factory=dict)
    vary: dict[str, Varied] = field(default_factory=dict)
    attempt: str = ""
    look_for: str = ""
    explanation: str = ""  # of the question's answer
    why: str = ""
    control: str = ""  # a rule of the world or a setting of the learner, to show in the card
    solution: object = None  # a value of that control which meets the question's goal
    # These two are no keys of the file.
    sheet: str = ""  # the heading of the sheet that it is on
    own_keys: Values = field(default_factory=dict, compare=False)  # as the file has them

    @property
    def shows_world(self) -> bool:
        """A question with the author's own answer shows a world only if its lesson names one."""
        if self.question.get("ask") in ("choice", "number", "text"):
            return bool(self.preset or self.world or self.like)
        return True

    def settings(self) -> Settings:
        """What its page shows once the question is over."""
        with self.at("preset"):
            settings = Settings.fresh(PRESET.check(self.preset or PRESET.default))
        settings.lesson = self.name
        if self.world:
            settings.world = self.world
            settings.preset = None
        with self.at("rules"):
            settings.world = settings.world.replace(**_with_unset(self.rules))
        for name in ("experience", "starting_table", "painted"):
            with self.at(name):
                if given := getattr(self, name):
                    settings.plain[name] = Settings.declared()[name].check(given)
        if self.experience:
            with self.at("experience"):
                read_episodes(settings.named_world, self.experience)
            settings.monte_carlo.source = "given"
            settings.td.source = "given"
        with self.at("views"):
            for page, changes in self.views.items():
                _change_view(settings, page, changes)
        with self.at("view"):
            _change_view(settings, self.page, self.view)
        self._set_learners(settings)
        self._check_names(settings.world)
        return settings

    def asking(self, picks: Picks | None = None) -> Settings:
        """The settings that it opens on, with its question still to be answered.

        On a sheet, a student's id gives the `picks`.
        """
        settings = self.settings()
        with self.at("vary"):
            vary(settings, self.page, picks or {})
        if self.question:
            with self.at("question"):
                question = Question(**{"page": self.page} | self.question)
                check_question(question, settings)
            takes_policy = "policy" in reads(question) and not question.seeks_setting
            if self.painted and takes_policy and question.policy is None:
                question.policy = _painted_policy(settings)
            settings.exercise = Exercise.of(question)
            settings.keep_for_question()
        return settings

    def posed(
        self, picks: Picks | None = None, source: type[Source] = Source, budget: int | None = None
    ) -> Posed:
        settings = self.asking(picks)
        assert settings.exercise
        return Posed(source(settings.exercise.question, settings, budget), self.shows_world)

    def explains(self, question: Question) -> bool:
        """Whether it has an explanation, and this is the question that it was written for."""
        if not self.explanation:
            return False
        exercise = self.asking().exercise
        return exercise is not None and exercise.question.plain == question.plain

    def controlled(self, settings: Settings) -> tuple[Parameter, object] | None:
        """Its control and the value now, unless the algorithm now chosen has no such setting."""
        return self.controls(settings).get(self.control)

    def controls(self, settings: Settings) -> dict[str, tuple[Parameter, object]]:
        """Each control that its card could show, with the control's value."""
        rules = settings.world.rules
        controls = {name: (rules.control(name).parameter, rules.value_of(name)) for name in rules}
        if self.page in ("monte_carlo", "td"):
            chosen = settings.learners.on(self.page)
            for name, parameter in learner_parameters(chosen.algorithm).items():
                controls[name] = parameter, chosen.given[name]
        return controls

    def unmarkable(self, cause: GridRLError) -> str:
        """What its author is told. The rest of the course can still be used."""
        if str(cause).startswith(f"Lesson {quote(self.name)}"):
            return str(cause)
        return f"{place_of(self.name, 'question')}: It cannot be marked. {cause}"

    def at(self, key: str) -> AbstractContextManager[None]:
        """Says that an error is in this key."""
        return errors_at(place_of(self.name, key))

    def _set_learners(self, settings: Settings) -> None:
        with self.at("training"):
            if self.entries or self.page == "compare":
                _change_view(settings, "compare", self.training)
            elif self.training:
                family = self.page if self.page in ("monte_carlo", "td") else None
                chosen = Chosen.read(_with_unset(self.training), family)
                settings.learners.plain[chosen.learner.family] = chosen
        if self.entries:
            with self.at("entries"):
                settings.learners.entries = Learners.entries.parameter.check(self.entries)
            # Each learning page opens on the last entry of its kind, for a closer look.
            shared = {name: settings.compare.plain[name] for name in SHARED}
            for entry in self.entries:
                chosen = Chosen.read(shared | entry)
                settings.learners.plain[chosen.learner.family] = chosen

    def _check_names(self, world: AnyWorld) -> None:
        """Settings keep any name, as another world may have it. Here a wrong name is a mistake."""
        actions = dict.fromkeys([*ACTION.options, *world.names.actions], "")
        options = {"policy": POLICIES | policy_names(world), "action": actions, "expanded": actions}
        tables = [("view", self.view), ("training", self.training)]
        tables += [("views", view) for view in self.views.values()]
        tables += [("entries", entry) for entry in self.entries]
        for key, table in tables:
            for name in options.keys() & table.keys():
                if table[name] != UNSET:
                    with self.at(key):
                        Choice(name, options=options[name]).check(str(table[name]))


def place_of(lesson: str, key: str) -> str:
    return f"Lesson {quote(lesson)}, key {quote(key)}"


def as_table(content: object) -> Values:
    if not isinstance(content, dict):
        raise GridRLError(f"{quote(content)} is not a table. Write {{ name = value, ... }}.")
    return content


def _painted_policy(settings: Settings) -> object:
    """A misspelt action stays in it, to be refused, where a page would show a stand-in."""
    painted = settings.painted
    if isinstance(painted, str):
        return painted.split()
    policy = settings.world.editor.fitted_policy(painted)
    return policy | painted if isinstance(policy, dict) else painted


def _with_unset(table: Values) -> Values:
    """Empty text stands for None, except in the settings that can be empty text."""
    settings = dict(table)
    for name, value in table.items():
        if value == UNSET and name not in ("draft", "behaviour"):
            settings[name] = None
    return settings


def _change_view(settings: Settings, page: str, changes: object) -> None:
    view = settings.view(PAGE.check(page))
    changed = current_view(page, _with_unset(as_table(changes)))
    settings.plain[page] = type(view)(**view.plain | changed)
