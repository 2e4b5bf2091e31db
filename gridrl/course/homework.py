"""A sheet of homework, and the numbers that a student's id picks."""

from hashlib import sha256
from typing import NamedTuple

from gridrl.course.lessons import Lesson
from gridrl.course.varying import VARIANT, Picks
from gridrl.errors import GridRLError, quote
from gridrl.settings.exercises import MOST_VARIANTS
from gridrl.settings.homework import canonical_id
from gridrl.wording import listed


class Sheet(NamedTuple):
    name: str  # its chapter's heading
    lessons: dict[str, Lesson]


def sheets(course: dict[str, Lesson]) -> dict[str, Sheet]:
    found: dict[str, Sheet] = {}
    for name, lesson in course.items():
        if lesson.sheet:
            found.setdefault(lesson.sheet, Sheet(lesson.sheet, {})).lessons[name] = lesson
    return found


def sheet_named(course: dict[str, Lesson], name: str) -> Sheet:
    found = sheets(course)
    if name not in found:
        known = f"It has {listed(list(map(quote, found)))}." if found else "It has none."
        raise GridRLError(f"The course has no homework {quote(name)}. {known}")
    return found[name]


def _number(*parts: str) -> int:
    """Marks rest on this, so it must be the same on every machine and in every release."""
    return int.from_bytes(sha256("\n".join(parts).encode()).digest()[:8], "big")


def picks_of(lesson: Lesson, student: str) -> Picks:
    """The student's value from each list under `vary`, and any variant."""
    student = canonical_id(student)
    picks = {}
    for name, varied in lesson.vary.items():
        picks[name] = varied.values[_number(student, varied.lesson, name) % len(varied.values)]
    if lesson.question.get("variants"):
        picks[VARIANT] = _variant(student)
    return picks


def _variant(student: str) -> int:
    """An id that is a number gets the variant of that number, as in practice."""
    if student.isascii() and student.isdecimal() and int(student) <= MOST_VARIANTS:
        return int(student)
    return 1 + _number(student) % MOST_VARIANTS
