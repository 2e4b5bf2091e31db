"""A student's work on a sheet. The questions stay on the server, in the course file."""

from typing import Any
from unicodedata import normalize

from gridrl.errors import GridRLError, quote
from gridrl.parameters import Count, Text
from gridrl.settings.exercises import LONGEST_ANSWER, MAX_LESSONS
from gridrl.settings.section import Checked, Section, Setting

LONGEST_ID = 64
HAND_IN, PRINT = ":hand-in", ":print"  # where a student can be, besides at a question


def checked_id(student: Any) -> str:
    text = student.strip() if isinstance(student, str) else ""
    if not text or len(text) > LONGEST_ID or not text.isprintable():
        raise GridRLError(
            f"The id {quote(student)} is not one line of text, of 1 to {LONGEST_ID} characters."
        )
    return text


def same_id(student: str) -> str:
    """Case and stray spaces do not make another student. Leading zeros do."""
    return "".join(normalize("NFKC", student).casefold().split())


def checked_answers(answers: Any) -> dict[str, str]:
    """By question. A number in place of its text is taken as it is written."""
    if not isinstance(answers, dict) or len(answers) > MAX_LESSONS:
        raise GridRLError('"answers" must give each question\'s name its answer, as text.')
    checked = {}
    for name, answer in answers.items():
        text = "" if answer is None else str(answer)
        if isinstance(answer, list | dict) or len(text) > LONGEST_ANSWER:
            raise GridRLError(
                f"The answer to {quote(name)} is not text of at most {LONGEST_ANSWER:,} characters."
            )
        if text.strip():
            checked[name] = text.encode(errors="replace").decode()
    return checked


class Homework(Section):
    sheet = Setting[str](Text("", default="", longest=400))
    student = Setting[str](Text("", default="", longest=LONGEST_ID))  # empty until it is typed
    at = Setting[str](Text("", default=""))  # a question's name, HAND_IN or PRINT
    answers = Setting[dict[str, str]](Checked("", default={}, read=checked_answers))
    # When the answers last changed, so that an older address cannot replace newer ones.
    revision = Setting[int](Count("", default=0, low=0, high=1e15))
