"""A student's work on a sheet. The questions stay on the server, in the course file."""

import json
from time import time_ns
from typing import NamedTuple
from unicodedata import normalize

from gridrl.errors import GridRLError, quote
from gridrl.parameters import Count, Text, Values
from gridrl.settings.exercises import LONGEST_ANSWER, MAX_LESSONS
from gridrl.settings.section import Checked, Section, Setting

LONGEST_ID = 64
MOST_ANSWERS = MAX_LESSONS  # each question of a sheet is a lesson
LONGEST_RECORD = 500_000  # characters, as in a whole course file
# Where a student can be, besides at a question.
HAND_IN = ":hand-in"
PRINT = ":print"
_TIME = Count("time", label="An answer's time", low=0, high=1e15)  # milliseconds since 1970


def checked_id(student: object) -> str:
    text = student.strip() if isinstance(student, str) else ""
    if not text or len(text) > LONGEST_ID or not text.isprintable():
        raise GridRLError(
            f"The id {quote(student)} is not one line of text, of 1 to {LONGEST_ID} characters."
        )
    return text


def canonical_id(student: str) -> str:
    """The id as it is compared: without case or spaces. Leading zeros count."""
    return "".join(normalize("NFKC", student).casefold().split())


def checked_answers(answers: object) -> dict[str, str]:
    """The answers that are not blank, by question. A number is taken as the text that spells it."""
    if not isinstance(answers, dict) or len(answers) > MOST_ANSWERS:
        raise GridRLError('"answers" must give each question\'s name its answer, as text.')
    checked = {}
    for name, answer in answers.items():
        text = "" if answer is None else str(answer)
        if isinstance(answer, list | dict) or len(text) > LONGEST_ANSWER:
            raise GridRLError(
                f"The answer to {quote(name)} is not text of at most {LONGEST_ANSWER:,} characters."
            )
        if text.strip():
            # Half of an emoji cannot be saved, so it becomes a question mark.
            checked[name] = text.encode(errors="replace").decode()
    return checked


def checked_times(times: object) -> dict[str, int]:
    if not isinstance(times, dict) or len(times) > MOST_ANSWERS:
        raise GridRLError('"times" must give each question\'s name the time of its answer.')
    return {name: _TIME.check(time) for name, time in times.items()}


def checked_seen(seen: object) -> dict[str, Values]:
    """By question, the record of what it showed. course/seen.py makes and reads the records."""
    if not isinstance(seen, dict) or len(seen) > MOST_ANSWERS:
        raise GridRLError('"seen" must give each question\'s name what that question showed.')
    for name, record in seen.items():
        if not isinstance(record, dict) or len(json.dumps(record)) > LONGEST_RECORD:
            raise GridRLError(f"The record of {quote(name)} is damaged.")
    return {name: record for name, record in seen.items() if record}


class Answers(NamedTuple):
    """A student's answers, and what each question showed when it was answered."""

    texts: dict[str, str]
    seen: dict[str, Values]


class Homework(Section):
    sheet = Setting[str](Text("", default="", longest=400))
    student = Setting[str](Text("", default="", longest=LONGEST_ID))  # empty until it is typed
    at = Setting[str](Text("", default=""))  # a question's name, HAND_IN or PRINT
    answers = Setting[dict[str, str]](Checked("", default={}, read=checked_answers))
    seen = Setting[dict[str, Values]](Checked("", default={}, read=checked_seen))
    # When each answer last changed. A deleted answer keeps its time, so that it stays deleted.
    times = Setting[dict[str, int]](Checked("", default={}, read=checked_times))

    def answer(self, name: str, text: str, seen: Values) -> None:
        now = time_ns() // 1_000_000
        # The new answer must count as newer even if the clock has been set back.
        time = max(now, self.times.get(name, 0) + 1)
        self.merge(Answers({name: text}, {name: seen}), {name: time})

    def merge(self, others: Answers, times: dict[str, int]) -> None:
        """Takes each answer that is newer than this student's present answer to its question."""
        newer = {name: time for name, time in times.items() if time > self.times.get(name, -1)}
        # Everything is checked first, so that a refusal changes nothing.
        merged_times = checked_times(self.times | newer)
        texts = checked_answers(self.answers | {name: others.texts.get(name) for name in newer})
        seen = checked_seen(self.seen | {name: others.seen.get(name, {}) for name in newer})
        self.answers = texts
        self.seen = {name: record for name, record in seen.items() if name in texts}
        self.times = merged_times

    def sign_out(self) -> None:
        self.student = ""
        self.at = ""
        self.answers = {}
        self.seen = {}
        self.times = {}
