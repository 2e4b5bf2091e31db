"""Reading a course: ours from lessons.toml, or a lecturer's own in the same format."""

import os
import re
import tomllib
from contextlib import suppress
from dataclasses import fields, replace
from functools import lru_cache
from pathlib import Path

from gridrl.course.lessons import Lesson, Varied, as_table, place_of
from gridrl.course.varying import VARIANT, can_vary, read_vary
from gridrl.errors import GridRLError, Unfair, errors_at, quote
from gridrl.parameters import Choice, Flag, Text, Values
from gridrl.settings.exercises import LONGEST_LINE, MAX_LESSONS, Question
from gridrl.settings.whole import PAGE
from gridrl.settings.worlds import read_world
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.presets import PRESET

MAX_COURSE_BYTES = 500_000
LONGEST_NAME = 60
_GRADES_COLUMNS = ("student", "total")
RESERVED_NAMES = ("worlds", *_GRADES_COLUMNS)
BESIDE_APP = Path(__file__).parents[2] / "course.toml"
KEYS = [item.name for item in fields(Lesson) if item.name not in ("name", "sheet", "own_keys")]

Course = dict[str, Lesson]  # by name, in the file's order
Worlds = dict[str, AnyWorld]


def _one_of(names: Worlds | Course, value: object) -> str:
    return str(Choice("It", options=dict.fromkeys(names, "")).check(value))


def _read_key(name: str, key: str, value: object, worlds: Worlds) -> object:
    if key not in KEYS:
        raise GridRLError(f"A lesson has no such key. Use: {', '.join(KEYS)}.")
    if key in ("rules", "view", "views", "training", "question"):
        return as_table(value)
    if key in ("title", "chapter", "attempt", "look_for", "why", "explanation", "like"):
        line = " ".join(value.split()) if isinstance(value, str) else value
        return Text("It", longest=LONGEST_LINE).check(line)
    if key == "vary":
        lists = read_vary(as_table(value))
        if VARIANT in lists:
            raise GridRLError("For variants, write variants = true in the question.")
        return {varied: Varied(values, name) for varied, values in lists.items()}
    if key == "homework":
        return Flag("It").check(value)
    if key == "preset":
        return PRESET.check(value)
    if key == "world":
        if not worlds:
            raise GridRLError("The course has no worlds. Add a table such as [worlds.maze].")
        return worlds[_one_of(worlds, value)]
    return PAGE.check(value) if key == "page" else value


def lesson_of(name: str, content: object, worlds: Worlds) -> Lesson:
    """A lesson with its own keys alone. Only the form of each is checked."""
    with errors_at(f"Lesson {quote(name)}"):
        if not re.fullmatch("[A-Za-z0-9_-]+", name) or len(name) > LONGEST_NAME:
            raise GridRLError(
                f"Its name is its link, so use up to {LONGEST_NAME} letters, digits, - and _."
            )
        keys = as_table(content)
    checked: Values = {}
    for key in dict.fromkeys(["title", "page", *keys]):
        with errors_at(place_of(name, key)):
            if key not in keys:
                raise GridRLError("It is missing, and every lesson needs it.")
            checked[key] = _read_key(name, key, keys[key], worlds)
    return Lesson(name, **checked, own_keys=keys)


def _with_sheet(lesson: Lesson, earlier: Course) -> Lesson:
    """A lesson that begins no chapter is on the sheet of the lesson before, if that is on one."""
    sheets = [other.sheet for other in earlier.values()]
    sheet_before = sheets[-1] if sheets else ""
    if lesson.homework and sheet_before and lesson.chapter == sheet_before:
        # The app writes the heading in each question of a sheet, and only the first begins it.
        lesson = replace(lesson, chapter="", homework=False)
    if lesson.chapter:
        sheet = lesson.chapter if lesson.homework else ""
    else:
        sheet = sheet_before
    with lesson.at("homework"):
        if lesson.homework and not lesson.chapter:
            raise GridRLError("It goes with the chapter that begins a sheet.")
    with lesson.at("chapter"):
        if lesson.homework and sheet in sheets:
            raise GridRLError("Another sheet has that heading. Keep a sheet's questions together.")
    with lesson.at("vary"):
        if "vary" in lesson.own_keys and not sheet:
            raise GridRLError("It needs a chapter with homework = true.")
    return replace(lesson, sheet=sheet)


def _made_like(lesson: Lesson, earlier: Course) -> Lesson:
    """The lesson, with the world, the settings and the picks of the lesson that it is `like`.

    Whatever the lesson sets for itself stays as it is.
    """
    with lesson.at("like"):
        if lesson.like not in earlier:
            raise GridRLError(f"No lesson above this one is called {quote(lesson.like)}.")
        if lesson.preset or lesson.world:
            raise GridRLError("It takes that lesson's world, so leave out preset and world.")
    model = earlier[lesson.like]
    taken: Values = {"preset": model.preset, "world": model.world}
    taken["rules"] = model.rules | lesson.rules
    for key in ("experience", "starting_table", "painted"):
        if key not in lesson.own_keys:
            taken[key] = getattr(model, key)
    if lesson.page == model.page:  # these belong to a page
        taken["view"] = model.view | lesson.view
        taken["training"] = model.training | lesson.training
        taken["entries"] = lesson.entries or model.entries
    if lesson.question and model.question.get("variants"):
        taken["question"] = {"variants": True} | lesson.question
    alike = replace(lesson, **taken)
    if not lesson.sheet:
        return alike

    settings = alike.settings()
    set_here = lesson.rules | lesson.view | lesson.training
    shared = {}
    for name, varied in model.vary.items():
        if name not in set_here and can_vary(settings, lesson.page, name):
            shared[name] = varied
    return replace(alike, vary=shared | lesson.vary)


def _check_control(lesson: Lesson) -> None:
    controls = lesson.controls(lesson.settings())
    with lesson.at("control"):
        Choice("It", options=dict.fromkeys(controls, "")).check(lesson.control)
    if lesson.solution is not None:
        parameter, _ = controls[lesson.control]
        with lesson.at("solution"):
            parameter.check(lesson.solution)


def _check_homework(lesson: Lesson) -> None:
    """Every value under `vary` is tried, each beside the first value of the other lists."""
    with lesson.at("question"):
        if not lesson.question:
            raise GridRLError("It is missing, and every lesson of a sheet needs it.")
        if Question(**lesson.question).seeks_setting:
            raise GridRLError("A sheet's settings are fixed, so it cannot ask to find one.")
    with errors_at(f"Lesson {quote(lesson.name)}"):
        if lesson.name in _GRADES_COLUMNS:
            raise GridRLError("The grades have a column of that name. Choose another.")
    firsts = {name: varied.values[0] for name, varied in lesson.vary.items()}
    for name, varied in lesson.vary.items():
        for value in varied.values:
            with suppress(Unfair):  # only that question is refused, when it is posed
                lesson.asking(firsts | {name: value})


def _read_lesson(name: str, content: object, worlds: Worlds, earlier: Course) -> Lesson:
    """Any mistake shows now, and not in class."""
    lesson = _with_sheet(lesson_of(name, content, worlds), earlier)
    if "like" in lesson.own_keys:
        lesson = _made_like(lesson, earlier)
    lesson.asking()
    if lesson.own_keys.keys() & {"control", "solution"}:
        _check_control(lesson)
    if lesson.sheet:
        _check_homework(lesson)
    return lesson


def _read_toml(path: Path) -> Values:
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


def read_course(path: Path) -> Course:
    with errors_at(f"The course file {quote(path.name)} cannot be used"):
        tables = _read_toml(path)
        worlds = {}
        for name, world in as_table(tables.pop("worlds", {})).items():
            with errors_at(f"World {quote(name)}"):
                worlds[name] = read_world(world)
        if not 1 <= len(tables) <= MAX_LESSONS:
            raise GridRLError(f"A course has 1 to {MAX_LESSONS} lessons.")
        lessons: Course = {}
        for name, content in tables.items():
            lessons[name] = _read_lesson(name, content, worlds, lessons)
        return lessons


LESSONS = read_course(Path(__file__).parent / "lessons.toml")


@lru_cache(maxsize=1)
def _own_course(path: Path, modified: float | None) -> Course:
    return read_course(path)


def course() -> Course:
    """The lecturer's course if there is one, read again whenever its file changes, or else ours."""
    named = os.environ.get("GRIDRL_COURSE")
    path = Path(named) if named else BESIDE_APP
    modified = os.path.getmtime(path) if os.path.exists(path) else None
    return _own_course(path, modified) if named or modified else LESSONS


def practice() -> Course:
    """The lessons that tell their answers, which those on a sheet never do."""
    return {name: lesson for name, lesson in course().items() if not lesson.sheet}
