"""Every ask by name, and whether a question fits its ask, its page and its world."""

from copy import deepcopy

from gridrl.algorithms import LEARNERS
from gridrl.course.asks import ASKS as ASKS

# Importing these four fills ASKS, in the order that menus show.
from gridrl.course.asks import learning, own, planning, tables  # noqa: F401
from gridrl.course.forms.numbers import OneNumber
from gridrl.course.source import LEARNING, Source
from gridrl.errors import GridRLError, errors_at, quote
from gridrl.parameters import Choice
from gridrl.settings.exercises import Question
from gridrl.settings.whole import Settings
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.policies import policy_table

_ASK = Choice("ask", options=dict.fromkeys(ASKS, ""))
_GOALS = ("at_least", "at_most", "wanted")


def reads(question: Question) -> list[str]:
    """The settings of its ask that have an effect on the question's page."""
    idle = set()
    if question.page in LEARNING:
        idle |= {"sweep", "policy"}
    if question.page != "compare":
        idle.add("entry")
    return [name for name in ASKS[question.ask].reads if name not in idle]


def goals(question: Question) -> list[str]:
    """The settings that can make the question a task of finding a setting."""
    form = ASKS[question.ask].form
    if issubclass(form, OneNumber) and not form.is_authors_own:
        return ["at_least", "at_most"]
    return ["wanted"] if question.ask == "action" else []


def keys_in_effect(question: Question) -> list[str]:
    """Every key that has an effect in this question."""
    form = ASKS[question.ask].form
    keys = ["ask", "text", "points", "variants", *reads(question), *goals(question)]
    if not form.is_authors_own:
        keys.append("restate")
    if form.takes_tolerance and not question.seeks_setting:
        keys.append("tolerance")
    return keys


def shows_values(question: Question) -> bool:
    return question.show_values and "show_values" in reads(question)


def fitted_to(question: Question, world: AnyWorld) -> Question:
    """A copy in which the start stands in for any cell that was chosen in another world."""
    fitted = deepcopy(question)
    if fitted.cell not in world.places:
        fitted.cell = None
    if fitted.next_cell not in world.places:
        fitted.next_cell = None
    return fitted


def check_question(question: Question, settings: Settings) -> None:
    """Refuses a question that does not fit its page or these settings. It computes little."""
    pages = ASKS[_ASK.check(question.ask)].pages
    if question.page not in pages:
        raise GridRLError(f"ask {quote(question.ask)} needs the page {' or '.join(pages)}.")
    if question.policy is not None and question.page in LEARNING:
        raise GridRLError("On a learning page, the policy is a setting under training.")
    for name in (*_GOALS, "policy", "answer"):
        if question.plain[name] not in (None, "") and name not in keys_in_effect(question):
            raise GridRLError(f"{name} does not go with ask {quote(question.ask)}.")
    _check_own_answer(question)
    _check_names(Source(question, settings))
    used = reads(question)
    if "measure" in used and question.measure == "late_return" and question.page != "compare":
        raise GridRLError("Only Compare measures the late training return.")
    if "entry" in used and question.entry > len(settings.learners.entries):
        raise GridRLError(f"Compare does not have the question's entry, {question.entry}.")


def _check_own_answer(question: Question) -> None:
    if question.ask == "choice":
        if len(question.choices) < 2 or not question.correct:
            raise GridRLError("It needs two choices or more, and at least one that is correct.")
        if question.correct[-1] > len(question.choices):
            raise GridRLError(f"correct counts from 1 to {len(question.choices)}.")
    if question.ask == "number" and question.answer is None:
        raise GridRLError("It needs the right number, as answer.")
    if question.ask in ("number", "text") and not question.text.strip():
        raise GridRLError("It needs a text, which says what is asked.")


def _check_names(source: Source) -> None:
    """The world must have the states, the actions and the policy that the question names."""
    question = source.question
    world = source.world
    used = reads(question)
    maps = source.settings.world.timeline.worlds
    if "cell" in used and not any(source.state in each.places.state_index for each in maps):
        raise GridRLError(f"The agent is never in the question's cell, {quote(source.state)}.")
    if "next_cell" in used and source.next_state not in world.places:
        raise GridRLError(
            f"The question's next_cell, {quote(source.next_state)}, is not a {world.names.noun}."
        )
    actions = [question.action] if "action" in used else []
    if question.wanted:
        actions.append(question.wanted)
    for action in actions:
        if action not in world.names.actions:
            raise GridRLError(f"This world does not have the question's action, {quote(action)}.")
        if "cell" in used and source.state in world.places.state_index:
            world.transitions(source.state, world.names.actions.index(action))  # it must be allowed
    if question.policy not in (None, "optimal"):  # every world has an optimum, which takes work
        with errors_at("policy"):
            policy_table(world, question.policy)


def check_markable(source: Source) -> None:
    """Refuses a question that has no answer, as far as that shows before any heavy work."""
    question = source.question
    check_question(question, source.settings)
    low = question.at_least
    high = question.at_most
    if low is not None and high is not None and low > high:
        raise GridRLError(f"No number is at least {number(low, 7)} and at most {number(high, 7)}.")
    if source.learns and "entry" in source.reads:
        _check_learner(source, ASKS[question.ask].needs)
    elif "cell" in source.reads and source.state not in source.world.places.state_index:
        raise GridRLError(f"{source.place} is not a state of the current map.")


def _check_learner(source: Source, needs: str) -> None:
    algorithm, settings = source.training
    learner = LEARNERS[algorithm]
    if needs == "values" and settings.get("baseline") is False:
        raise GridRLError("Without a baseline, it learns no values.")
    if needs == "q" and learner.learns_policy:
        raise GridRLError("A policy gradient learns no action values.")
    if needs in ("q", "policy") and learner.predicts:
        raise GridRLError("A prediction learns no action values and no arrows.")
    if needs == "fit" and not (learner.predicts and "features" in settings):
        raise GridRLError("Only a prediction that takes features has a fit.")
    if "episode" in source.reads and not settings["total_steps"]:
        source.check_episode(settings["episodes"])
