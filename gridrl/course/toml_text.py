"""A question and its settings, as a lesson for a course file."""

import re
import unicodedata
from hashlib import sha256

from gridrl.course.course_file import LONGEST_NAME, RESERVED_NAMES
from gridrl.course.questions import keys_in_effect, reads
from gridrl.course.source import Source
from gridrl.course.stating import uses_policy_of_view
from gridrl.course.toml_values import table_text
from gridrl.errors import GridRLError
from gridrl.parameters import Values
from gridrl.settings.exercises import UNTITLED, Question
from gridrl.settings.learners import SHARED, Chosen, learner_parameters
from gridrl.settings.requests import fitted
from gridrl.settings.views import PlanningView
from gridrl.settings.whole import Settings
from gridrl.settings.worlds import LIMITS
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.policies import fitting_policy
from gridrl.worlds.presets import PRESETS
from gridrl.worlds.roles.editor import painted_form


def lesson_text(question: Question, settings: Settings, title: str = "", sheet: str = "") -> str:
    """Only what has an effect, and differs from the default, is written.

    With the heading of a `sheet`, the lesson is homework.
    """
    if sheet and question.seeks_setting:
        raise GridRLError("A sheet's settings are fixed, so it cannot ask to find one.")
    source = Source(question, settings)
    lesson: Values = {}
    if sheet:
        lesson["chapter"] = sheet
        lesson["homework"] = True
    lesson["title"] = title or UNTITLED
    lesson["page"] = question.page

    rules = _changes_to_preset(settings)
    if settings.preset and rules is not None:
        lesson["preset"] = settings.preset
        lesson["rules"] = rules
        keys = _keys_after_world(source, Settings.fresh(settings.preset))
        name = _name(title, [lesson, keys])
        return table_text(name, _filled(lesson | keys))

    world = _world_file(settings.world)
    keys = _keys_after_world(source, Settings.fresh())
    name = _name(title, [lesson, keys, world])
    lesson["world"] = name  # each has its own world, so that two can be pasted into one file
    return table_text(f"worlds.{name}", world) + "\n" + table_text(name, _filled(lesson | keys))


def _name(title: str, content: list[Values]) -> str:
    """The words of the title. If those make no name, a digest keeps two lessons apart."""
    without_accents = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    words = re.findall("[a-z0-9]+", without_accents.lower())
    name = "-".join(words)[:LONGEST_NAME].strip("-")
    if re.search("[a-z]", name) and name not in RESERVED_NAMES:
        return name
    return "question-" + sha256(repr(content).encode()).hexdigest()[:6]


def _filled(table: Values) -> Values:
    return {name: value for name, value in table.items() if value not in (None, "", {})}


def _changed(values: Values, usual: Values) -> Values:
    return {name: value for name, value in values.items() if value != usual.get(name)}


# The world


def _changes_to_preset(settings: Settings) -> Values | None:
    """The `rules` that turn the preset's world into this world, or None if no rules can.

    A painted grid is written in this way too, since its preset gives its cells their names.
    """
    if not settings.preset:
        return None
    original = PRESETS[settings.preset].world
    usual = original.to_dict()
    content = dict.fromkeys(usual) | settings.world.to_dict()  # what it lacks is unset
    rules = _changed(content, usual)
    if "rows" in rules:  # a table reads better as a world of its own
        return None
    try:
        is_same = original.replace(**rules) == settings.world
    except GridRLError:
        return None
    return rules if is_same else None


def _world_file(world: AnyWorld) -> Values:
    content = world.to_dict()
    if "rows" in content:
        content["rows"] = world.file.as_text(LIMITS["rows"])
    return _filled(content)


# The settings, and the question


def _keys_after_world(source: Source, usual: Settings) -> Values:
    """`usual` has the settings that the lesson starts from."""
    question = source.question
    settings = source.settings
    page = question.page
    keys: Values = {"view": _view(source, usual)}
    if page == "environment" and "sweep" in reads(question):
        keys["views"] = _filled({"planning": _planner(source)})
    if page in ("monte_carlo", "td"):
        keys["training"] = _learner(settings.learners.on(page), settings.world)
    if page == "compare":
        keys["entries"] = [_entry(chosen, settings.world) for chosen in settings.learners.entries]
    if source.is_given:
        keys["experience"] = settings.experience
        keys["starting_table"] = settings.starting_table
    if "policy" in reads(question) and question.policy is None and source.own_policy is not None:
        keys["painted"] = painted_form(settings.world.editor.fitted_policy(settings.painted))
    asked = {name: question.plain[name] for name in keys_in_effect(question)}
    keys["question"] = {"ask": question.ask} | _changed(asked, Question().plain)
    return keys


def _view(source: Source, usual: Settings) -> Values:
    page = source.question.page
    world = source.settings.world
    view = _changed(source.settings.view(page).plain, usual.view(page).plain)
    view.pop("draft", None)  # the question is about the last valid table
    if source.question.sweep is None or "sweep" not in reads(source.question):
        view.pop("sweep", None)
    if not uses_policy_of_view(source):
        view.pop("policy", None)
    # The settings may still name a policy or an action of an earlier world.
    if "policy" in view:
        view["policy"] = fitting_policy(view["policy"], world)
    for name in ("action", "expanded"):
        if view.get(name) not in world.names.actions:
            view.pop(name, None)
    return view


def _planner(source: Source) -> Values:
    """A question on Environment is worked out with some of the settings of Planning."""
    planner = _changed(dict(source.plan.settings), PlanningView().plain)
    planner.pop("policy", None)  # which is the question's own
    return planner


def _learner(chosen: Chosen, world: AnyWorld) -> Values:
    own = {name: chosen.given[name] for name in learner_parameters(chosen.algorithm)}
    usual = Chosen.of(chosen.algorithm).given
    return {"algorithm": chosen.algorithm} | _changed(fitted(own, world), usual)


def _entry(chosen: Chosen, world: AnyWorld) -> Values:
    """Compare's view holds the settings that its entries share."""
    return {name: value for name, value in _learner(chosen, world).items() if name not in SHARED}
