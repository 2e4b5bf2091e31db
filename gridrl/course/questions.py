"""Every ask by name, and whether a question fits its ask, its page and its world."""

from gridrl.course.asks import Ask, learning, planning, tables
from gridrl.course.source import LEARNING, Source
from gridrl.errors import GridRLError, quote
from gridrl.parameters import Choice
from gridrl.settings.exercises import Question
from gridrl.settings.whole import Settings

_DECLARED = vars(tables) | vars(planning) | vars(learning)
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


def check_question(question: Question, settings: Settings) -> None:
    """Refuses one that does not fit its page or these settings. It computes nothing heavy."""
    pages, source = ASKS[_ASK.check(question.ask)].pages, Source(question, settings)
    world, used = source.world, reads(question)
    if question.page not in pages:
        raise GridRLError(f"ask {quote(question.ask)} needs the page {' or '.join(pages)}.")
    for name in ("at_least", "at_most", "wanted"):
        if question.plain[name] not in (None, "") and name not in goals(question):
            raise GridRLError(f"{name} does not go with ask {quote(question.ask)}.")
    met = world.timeline.worlds if source.learns else [world]
    if "cell" in used and not any(source.state in each.index for each in met):
        raise GridRLError(f"The agent is never in the question's cell, {quote(source.state)}.")
    if "next_cell" in used and source.next_state not in world.places:
        raise GridRLError(f"The question's next_cell, {quote(source.next_state)}, is off the map.")
    for move in (question.action if "action" in used else "", question.wanted):
        if move and move not in world.actions:
            raise GridRLError(f"This world does not have the question's action, {quote(move)}.")
    if "measure" in used and question.measure == "late_return" and question.page != "compare":
        raise GridRLError("Only Compare measures the late training return.")
    if "entry" in used and question.entry > len(settings.learners.entries):
        raise GridRLError(f"Compare does not have the question's entry, {question.entry}.")
