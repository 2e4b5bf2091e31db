"""Reading a course: ours from lessons.toml, or a lecturer's own in the same format."""

import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import lru_cache
from pathlib import Path
from typing import Any

from gridrl.course.questions import check_question
from gridrl.course.varying import read_vary, vary
from gridrl.errors import GridRLError, errors_at, quote
from gridrl.parameters import Choice, Flag, Parameter, Text
from gridrl.settings.exercises import MAX_LESSONS, Exercise, Question
from gridrl.settings.learners import SHARED, Chosen, Learners, learner_parameters
from gridrl.settings.migration import current_view
from gridrl.settings.whole import PAGE, Settings
from gridrl.settings.worlds import ACTION, POLICIES, read_world
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.episodes import read_episodes
from gridrl.worlds.policies import policy_names
from gridrl.worlds.presets import PRESET

MAX_COURSE_BYTES = 500_000
LONGEST_TEXT = 400
BESIDE_APP = Path(__file__).parents[2] / "course.toml"


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    page: str
    chapter: str = ""  # the heading of the chapter that it begins
    preset: str = PRESET.default
    world: AnyWorld | None = None  # one of the course's own, in place of the preset's
    attempt: str = ""
    look_for: str = ""
    why: str = ""
    control: str = ""  # a rule of the world or a setting of the learner, to show in the card
    solution: Any = None  # a value of that control which meets the question's goal
    experience: str = ""
    starting_table: str = ""
    painted: Any = ""
    rules: dict[str, Any] = field(default_factory=dict)  # changes to the world
    view: dict[str, Any] = field(default_factory=dict)  # the page's own settings
    views: dict[str, Any] = field(default_factory=dict)  # other pages' settings, by page
    training: dict[str, Any] = field(default_factory=dict)  # the learner, or what entries share
    entries: list[dict[str, Any]] = field(default_factory=list)
    question: dict[str, Any] = field(default_factory=dict)
    homework: bool = False  # whether the chapter that it begins is a sheet
    vary: dict[str, list[Any]] = field(default_factory=dict)
    # These two follow from the file, and are no keys of it.
    sheet: str = ""  # the heading of the sheet that it is on
    shows_world: bool = True  # a choice shows one only if it names one

    def settings(self) -> Settings:
        """What its page shows once the question is over."""
        with self._key("preset"):
            settings = Settings.fresh(PRESET.check(self.preset))
        settings.lesson = self.name
        if self.world:
            settings.world, settings.preset = self.world, None
        with self._key("rules"):
            settings.world = settings.world.replace(**self.rules)
        for name in ("experience", "starting_table", "painted"):
            with self._key(name):
                if text := getattr(self, name):
                    settings.plain[name] = Settings.declared()[name].check(text)
        if self.experience:
            with self._key("experience"):
                read_episodes(settings.named_world, self.experience)
            settings.monte_carlo.source = settings.td.source = "given"
        with self._key("views"):
            for page, changes in self.views.items():
                _change_view(settings, page, changes)
        with self._key("view"):
            _change_view(settings, self.page, self.view)
        self._set_learners(settings)
        self._check_names(settings.world)
        return settings

    def _check_names(self, world: AnyWorld) -> None:
        """Settings keep any name, as another world may have it. Here a wrong one is a mistake."""
        actions = dict.fromkeys([*ACTION.options, *world.names.actions], "")
        choices = {"policy": POLICIES | policy_names(world), "action": actions, "expanded": actions}
        groups = {"view": [self.view], "views": self.views.values(), "training": [self.training]}
        for key, tables in (groups | {"entries": self.entries}).items():
            for name, value in (item for table in tables for item in table.items()):
                with self._key(key):
                    if name in choices:
                        Choice(name, options=choices[name]).check(str(value))

    def asking(self, picks: Sequence[int] = (), variant: int = 0) -> Settings:
        """The settings that it opens on, with its question still to be answered.

        On a sheet, a student's id `picks` a place in each list under `vary`, and the `variant`.
        """
        settings = self.settings()
        values = {
            name: each[pick] for (name, each), pick in zip(self.vary.items(), picks, strict=False)
        }
        with self._key("vary"):
            vary(settings, self.page, values, variant)
        if self.question:
            with self._key("question"):
                question = Question(**{"page": self.page} | self.question)
                check_question(question, settings)
            settings.exercise = Exercise.of(question)
            settings.keep_for_question()
        return settings

    def check_homework(self) -> None:
        """Every value is tried, each beside the first of the others."""
        with self._key("question"):
            if not self.question:
                raise GridRLError("It is missing, and every lesson of a sheet needs it.")
            if Question(**self.question).seeks_setting:
                raise GridRLError("A sheet's settings are fixed, so it cannot ask to find one.")
        with errors_at(f"Lesson {quote(self.name)}"):
            if self.name in ("student", "total"):
                raise GridRLError("The grades have a column of that name. Choose another.")
        for at, values in enumerate(self.vary.values()):
            for pick in range(len(values)):
                self.asking([pick * (other == at) for other in range(len(self.vary))])

    def controlled(self, settings: Settings) -> tuple[Parameter, Any] | None:
        """Its control and the value now, unless the algorithm now chosen has no such setting."""
        return self._controls(settings).get(self.control)

    def check_control(self) -> None:
        controls = self._controls(self.settings())
        with self._key("control"):
            Choice("It", options=dict.fromkeys(controls, "")).check(self.control)
        if self.solution is not None:
            with self._key("solution"):
                controls[self.control][0].check(self.solution)

    def _controls(self, settings: Settings) -> dict[str, tuple[Parameter, Any]]:
        world = settings.world
        controls = {
            name: (world.rules.control(name).parameter, world.rules.value_of(name))
            for name in world.rules
        }
        if self.page in ("monte_carlo", "td"):
            chosen = settings.learners.on(self.page)
            for name, parameter in learner_parameters(chosen.algorithm).items():
                controls[name] = parameter, chosen.given[name]
        return controls

    def unmarkable(self, cause: GridRLError) -> str:
        """What its author is told. The rest of the course can still be used."""
        return f"{_place(self.name, 'question')}: It cannot be marked. {cause}"

    def _set_learners(self, settings: Settings) -> None:
        with self._key("training"):
            if self.entries or self.page == "compare":
                _change_view(settings, "compare", self.training)
            elif self.training:
                family = self.page if self.page in ("monte_carlo", "td") else None
                chosen = Chosen.read(self.training, family)
                settings.learners.plain[chosen.learner.family] = chosen
        if self.entries:
            with self._key("entries"):
                settings.learners.entries = Learners.entries.parameter.check(self.entries)
            # Each learning page opens on the last entry of its kind, for a closer look.
            shared = {name: settings.compare.plain[name] for name in SHARED}
            for entry in self.entries:
                chosen = Chosen.read(shared | entry)
                settings.learners.plain[chosen.learner.family] = chosen

    def _key(self, key: str) -> Any:
        return errors_at(_place(self.name, key))


def _place(lesson: str, key: str) -> str:
    return f"Lesson {quote(lesson)}, key {quote(key)}"


def _change_view(settings: Settings, page: str, changes: Any) -> None:
    view = settings.view(PAGE.check(page))
    settings.plain[page] = type(view)(**view.plain | current_view(page, _table(changes)))


def _table(content: Any) -> dict[str, Any]:
    if not isinstance(content, dict):
        raise GridRLError(f"{quote(content)} is not a table. Write {{ name = value, ... }}.")
    return content


def _read_key(key: str, value: Any, worlds: dict[str, AnyWorld]) -> Any:
    keys = [
        item.name for item in fields(Lesson) if item.name not in ("name", "sheet", "shows_world")
    ]
    if key not in keys:
        raise GridRLError(f"A lesson has no such key. Use: {', '.join(keys)}.")
    if key in ("rules", "view", "views", "training", "question"):
        return _table(value)
    if key in ("title", "chapter", "attempt", "look_for", "why"):
        line = " ".join(value.split()) if isinstance(value, str) else value
        return Text("It", longest=LONGEST_TEXT).check(line)
    if key == "vary":
        return read_vary(_table(value))
    if key == "homework":
        return Flag("It").check(value)
    if key == "world":
        if not worlds:
            raise GridRLError("The course has no worlds. Add a table such as [worlds.maze].")
        return worlds[Choice("It", options=dict.fromkeys(worlds, "")).check(value)]
    return PAGE.check(value) if key == "page" else value


def _read_lesson(name: str, content: Any, worlds: dict[str, AnyWorld], sheet: str) -> Lesson:
    """`sheet` is that of the lesson before."""
    with errors_at(f"Lesson {quote(name)}"):
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,60}", name):
            raise GridRLError("Its name is its link, so use up to 60 letters, digits, - and _.")
        content = _table(content)
    checked = {}
    for key in dict.fromkeys(["title", "page", *content]):
        with errors_at(_place(name, key)):
            if key not in content:
                raise GridRLError("It is missing, and every lesson needs it.")
            checked[key] = _read_key(key, content[key], worlds)
    if checked.get("chapter"):
        sheet = checked["chapter"] if checked.get("homework") else ""
    elif checked.get("homework"):
        raise GridRLError(
            f"{_place(name, 'homework')}: It goes with the chapter that begins a sheet."
        )
    if "vary" in checked and not sheet:
        raise GridRLError(f"{_place(name, 'vary')}: It needs a chapter with homework = true.")
    is_choice = checked.get("question", {}).get("ask") == "choice"
    shows_world = not is_choice or bool(checked.keys() & {"preset", "world"})
    lesson = Lesson(name, **checked, sheet=sheet, shows_world=shows_world)
    lesson.asking()  # any mistake shows now, and not in class
    if checked.keys() & {"control", "solution"}:
        lesson.check_control()
    if sheet:
        lesson.check_homework()
    return lesson


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_COURSE_BYTES + 1)
    except OSError as error:
        raise GridRLError(f"{error.strerror}.") from None
    if len(content) > MAX_COURSE_BYTES:
        raise GridRLError(f"It is over the limit of {MAX_COURSE_BYTES:,} bytes.")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise GridRLError(f"It is not TOML in UTF-8. {error}.") from None
    except (RecursionError, ValueError):
        raise GridRLError("It is nested too deeply, or a number is too long.") from None


def read_course(path: Path) -> dict[str, Lesson]:
    with errors_at(f"The course file {quote(path.name)} cannot be used"):
        tables = _read_toml(path)
        worlds = {}
        for name, world in _table(tables.pop("worlds", {})).items():
            with errors_at(f"World {quote(name)}"):
                worlds[name] = read_world(world)
        if not 1 <= len(tables) <= MAX_LESSONS:
            raise GridRLError(f"A course has 1 to {MAX_LESSONS} lessons.")
        lessons, sheet = dict[str, Lesson](), ""
        for name, content in tables.items():
            lesson = _read_lesson(name, content, worlds, sheet)
            if lesson.homework and lesson.sheet in {other.sheet for other in lessons.values()}:
                raise GridRLError(f"{_place(name, 'chapter')}: Another sheet has that heading.")
            lessons[name], sheet = lesson, lesson.sheet
        return lessons


LESSONS = read_course(Path(__file__).parent / "lessons.toml")


@lru_cache(maxsize=1)
def _own_course(path: Path, modified: float | None) -> dict[str, Lesson]:
    return read_course(path)


def practice() -> dict[str, Lesson]:
    """The lessons that tell their answers, which those on a sheet never do."""
    return {name: lesson for name, lesson in course().items() if not lesson.sheet}


def course() -> dict[str, Lesson]:
    """The lecturer's course if there is one, read again whenever its file changes, or else ours."""
    named = os.environ.get("GRIDRL_COURSE")
    path = Path(named) if named else BESIDE_APP
    modified = os.path.getmtime(path) if os.path.exists(path) else None
    return _own_course(path, modified) if named or modified else LESSONS
