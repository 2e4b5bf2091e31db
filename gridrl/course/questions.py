"""Every ask by name, and whether a question fits its ask, its page and its world."""

from copy import deepcopy

from gridrl.algorithms import LEARNERS
from gridrl.course.asks import Ask, choices, learning, planning, tables
from gridrl.course.source import LEARNING, Source
from gridrl.errors import GridRLError, quote
from gridrl.parameters import Choice
from gridrl.settings.exercises import Question
from gridrl.settings.whole import Settings
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld

_DECLARED = vars(tables) | vars(planning) | vars(learning) | vars(choices)
ASKS = {name: item for name, item in _DECLARED.items() if isinstance(item, Ask)}
_ASK = Choice("ask", options=dict.fromkeys(ASKS, ""))


def reads(question: Question) -> list[str]:
    """The question's settings that have an effect, for what it asks and on its page."""
    idle = {"sweep"} if question.page in LEARNING else set()
    idle |= set() if question.page == "compare" else {"entry"}
    return [name for name in ASKS[question.ask].reads if name not in idle]


def goals(question: Question) -> list[str]:
    """The settings that can make it a task of finding a setting."""
    if ASKS[question.ask].form == "number":
        return ["at_least", "at_most"]
    return ["wanted"] if question.ask == "action" else []


def shows_values(question: Question) -> bool:
    return question.show_values and "show_values" in reads(question)


def world_in_force(source: Source) -> AnyWorld:
    """The map that the answer belongs to. On a learning page, that depends on the run."""
    declared = set(ASKS[source.question.ask].reads)
    if source.learns and source.world.timeline.changes_at is not None and "entry" in declared:
        if "episode" in declared:
            return source.replay.world
        if declared & {"cell", "sweep"}:
            return source.run.world
    return source.world


def fitted_to(question: Question, world: AnyWorld) -> Question:
    """A copy in which the start stands in for any cell that was chosen in another world."""
    fitted = deepcopy(question)
    if fitted.cell not in world.places:
        fitted.cell = None
    if fitted.next_cell not in world.places:
        fitted.next_cell = None
    return fitted


def check_question(question: Question, settings: Settings) -> None:
    """Refuses one that does not fit its page or these settings. It computes nothing heavy."""
    pages, source = ASKS[_ASK.check(question.ask)].pages, Source(question, settings)
    world, used = source.world, reads(question)
    if question.page not in pages:
        raise GridRLError(f"ask {quote(question.ask)} needs the page {' or '.join(pages)}.")
    for name in ("at_least", "at_most", "wanted"):
        if question.plain[name] not in (None, "") and name not in goals(question):
            raise GridRLError(f"{name} does not go with ask {quote(question.ask)}.")
    if question.ask == "choice":
        if len(question.choices) < 2 or not question.correct:
            raise GridRLError("It needs two choices or more, and at least one that is correct.")
        if question.correct[-1] > len(question.choices):
            raise GridRLError(f"correct counts from 1 to {len(question.choices)}.")
    met = settings.world.timeline.worlds
    if "cell" in used and not any(source.state in each.places.state_index for each in met):
        raise GridRLError(f"The agent is never in the question's cell, {quote(source.state)}.")
    if "next_cell" in used and source.next_state not in world.places:
        raise GridRLError(
            f"The question's next_cell, {quote(source.next_state)}, is no {world.names.noun}."
        )
    for move in (question.action if "action" in used else "", question.wanted):
        if move and move not in world.names.actions:
            raise GridRLError(f"This world does not have the question's action, {quote(move)}.")
        if move and "cell" in used and source.state in world.places.state_index:
            world.transitions(source.state, world.names.actions.index(move))  # it must be allowed
    if "measure" in used and question.measure == "late_return" and question.page != "compare":
        raise GridRLError("Only Compare measures the late training return.")
    if "entry" in used and question.entry > len(settings.learners.entries):
        raise GridRLError(f"Compare does not have the question's entry, {question.entry}.")


def check_markable(source: Source) -> None:
    """Refuses one that has no answer, as far as that shows before any heavy work."""
    question = source.question
    check_question(question, source.settings)
    low, high = question.at_least, question.at_most
    if low is not None and high is not None and low > high:
        raise GridRLError(f"No number is at least {number(low, 7)} and at most {number(high, 7)}.")
    if source.learns and "entry" in ASKS[question.ask].reads:
        _check_learner(source, ASKS[question.ask].needs)
    elif "cell" in reads(question) and source.state not in source.world.places.state_index:
        raise GridRLError(f"{source.place} is not a state of the map in force.")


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
    if "episode" in reads(source.question) and not settings["total_steps"]:
        source.check_episode(settings["episodes"])
