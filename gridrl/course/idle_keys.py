"""The keys of a course file that have no effect, though their author meant them to have one."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from gridrl.course.course_file import Course
from gridrl.course.lessons import Lesson, place_of
from gridrl.course.questions import keys_in_effect, reads
from gridrl.course.source import LEARNING, Source
from gridrl.course.stating import uses_policy_of_view
from gridrl.course.varying import varied
from gridrl.course.versions import VARIANTS_TRIED
from gridrl.declaring import EXPLORATION, in_effect
from gridrl.errors import GridRLError, quote
from gridrl.parameters import Values
from gridrl.settings.learners import Chosen, learner_parameters
from gridrl.settings.requests import fitted
from gridrl.wording import listed
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.policies import fitting_policy, policy_names

# Each key, as in "painted" or "view.policy", with why it is idle and what to do.
Idle = Iterator[tuple[str, str]]

_NOT_ON_A_SHEET = {
    "attempt": "A sheet has no card to say it on. Put it in the question's text, or leave it out.",
    "look_for": "A sheet has no card to say it on. Put it in why, or leave it out.",
    "control": "A sheet's settings are fixed. Leave it out.",
    "solution": "A sheet shows no answer. Leave it out.",
}


def idle_keys(lesson: Lesson, course: Course) -> list[str]:
    """A message for each such key that is written in this lesson."""
    messages = []
    for key, advice in _idle(lesson):
        if _holds(lesson.own_keys, key) and not _serves_a_later_lesson(lesson, key, course):
            messages.append(f"{place_of(lesson.name, key)}: It has no effect. {advice}")
    return messages


def _holds(keys: Mapping[str, object], key: str) -> bool:
    outer, _, inner = key.partition(".")
    if not inner:
        return outer in keys
    table = keys.get(outer)
    return isinstance(table, dict) and inner in table


def _serves_a_later_lesson(lesson: Lesson, key: str, course: Course) -> bool:
    """Whether a lesson that is `like` this one takes the key over, and uses it."""
    for later in course.values():
        has_keys = {name: value for name, value in vars(later).items() if value}
        if later.like != lesson.name or _holds(later.own_keys, key) or not _holds(has_keys, key):
            continue
        if key not in dict(_idle(later)) or _serves_a_later_lesson(later, key, course):
            return True
    return False


def _idle(lesson: Lesson) -> Idle:
    settings = lesson.asking()
    yield from _lacked_by_world(lesson, settings.world)
    if lesson.starting_table and not lesson.experience:
        yield "starting_table", "It goes with given episodes. Add experience, or leave it out."
    if settings.exercise is None:
        yield "explanation", "It explains the answer to a question. Add a question, or use why."
        return
    source = Source(settings.exercise.question, settings)
    yield from _of_question(lesson, source)
    yield from _of_view(lesson, source)
    if lesson.sheet:
        yield from _on_a_sheet(lesson, source)


def _lacked_by_world(lesson: Lesson, world: AnyWorld) -> Idle:
    """A page puts a stand-in in the place of each of these."""
    policies = f"Use: {', '.join(policy_names(world))}."
    policy = lesson.view.get("policy")
    if policy is not None and fitting_policy(str(policy), world) != str(policy):
        yield "view.policy", f"This world has no policy {quote(policy)}. {policies}"
    for key, table in _learners(lesson):
        chosen = Chosen.read(table).settings
        for name, stand_in in fitted(chosen, world).items():
            if name in table and stand_in != chosen[name]:
                problem = f"This world has no {name} {quote(table[name])}."
                names = world.rules.feature_sets if name == "features" else policy_names(world)
                yield _within(key, name), f"{problem} Use: {', '.join(names)}."


def _learners(lesson: Lesson) -> Iterator[tuple[str, Values]]:
    """Each algorithm with its settings, and the key that holds them."""
    if "algorithm" in lesson.training:  # otherwise it holds what Compare's entries share
        yield "training", lesson.training
    for entry in lesson.entries:
        yield "entries", entry


def _within(key: str, name: str) -> str:
    """Entries are a list, which has no names."""
    return key if key == "entries" else f"{key}.{name}"


def _of_question(lesson: Lesson, source: Source) -> Idle:
    question = source.question
    used = keys_in_effect(question)
    for name in lesson.question:
        if name not in used and name != "page":
            ask = f"ask {quote(question.ask)} on the page {question.page}"
            yield f"question.{name}", f"Leave it out. With {ask}, the keys are {listed(used)}."
    if not question.variants:
        return
    world = source.settings.world
    if not lesson.shows_world:
        yield "question.variants", "The question shows no world. Name one, or leave it out."
    elif all(varied(world, variant) == world for variant in range(1, VARIANTS_TRIED)):
        yield "question.variants", "No variant changes this world's rewards. On a sheet, use vary."


def _of_view(lesson: Lesson, source: Source) -> Idle:
    """In practice, a view also sets up the page that opens once the question is over."""
    question = source.question
    if "sweep" in lesson.view and question.sweep is None:
        if "sweep" in reads(question):
            yield "view.sweep", "The question asks for the exact answer. Give it a sweep too."
        elif lesson.sheet:
            yield "view.sweep", f"ask {quote(question.ask)} takes no sweep. Leave it out."

    if source.learns or uses_policy_of_view(source):
        return
    if question.policy is not None:
        advice = "The question has a policy of its own. Keep only one of the two."
    elif "policy" in reads(question):
        advice = "The question does not use it. To evaluate a policy, give the question a policy."
    else:
        advice = "The question does not depend on a policy. Leave it out."
    if "policy" in lesson.vary:
        yield "vary.policy", f'{advice} To vary one, set method = "evaluation" under view.'
    is_lacked = "view.policy" in dict(_lacked_by_world(lesson, source.settings.world))
    if "policy" in lesson.view and not is_lacked and not _sets_up_the_page(lesson, source):
        yield "view.policy", advice


def _sets_up_the_page(lesson: Lesson, source: Source) -> bool:
    """Whether the page shows the view's policy, and the question cannot be meant to use it."""
    if lesson.sheet:
        return False
    question = source.question
    if question.policy is not None:
        return question.policy == lesson.view["policy"]
    if question.page == "environment":
        return source.settings.environment.driver == "policy" and "policy" not in reads(question)
    return source.settings.planning.method != "value_iteration"


def _on_a_sheet(lesson: Lesson, source: Source) -> Idle:
    question = source.question
    yield from _NOT_ON_A_SHEET.items()
    # Values on Environment are worked out with the settings of Planning, such as in_place.
    uses_planner = question.page == "environment" and "sweep" in reads(question)
    if not uses_planner or lesson.views.keys() != {"planning"}:
        yield "views", "A sheet opens no other page. Leave it out."
    if not lesson.shows_world:
        yield "vary", "The question shows no world. Name one, or leave it out."

    if "policy" in lesson.question:
        yield "painted", "The question has a policy of its own. Keep only one of the two."
    elif "policy" not in reads(question):
        yield "painted", "Only a planner's values, Q and arrows use it. Leave it out."

    if not source.is_given:
        advice = 'Only a question on the page "monte_carlo" or "td" learns from given episodes.'
        advice += " Use one of those, or leave it out."
        yield "experience", advice
        if lesson.experience:
            yield "starting_table", advice
    if source.learns:
        yield from _of_learners(lesson, source)
    else:
        advice = f"Only the pages {listed(LEARNING)} learn. Use one of those, or leave it out."
        yield "training", advice
        yield "entries", advice


def _of_learners(lesson: Lesson, source: Source) -> Idle:
    for key, table in _learners(lesson):
        algorithm = str(table["algorithm"])
        taken = learner_parameters(algorithm)
        for name in table:
            if name not in taken and name != "algorithm":
                yield _within(key, name), f"{algorithm} takes no {name}. Use: {', '.join(taken)}."

    if source.question.page == "compare" or EXPLORATION.name in lesson.vary:
        return
    learner = source.settings.learners.on(source.question.page).learner
    with suppress(GridRLError):  # the question is then reported as one that cannot be marked
        _, settings = source.training
        used = in_effect(learner, settings)
        for name in lesson.vary:
            if name in settings and name not in used:
                yield f"vary.{name}", f"{learner.name} does not use it here. Vary something else."
