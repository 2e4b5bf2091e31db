"""A sheet of homework, and the version of it that a student's id picks."""

from hashlib import sha256
from typing import NamedTuple

from gridrl.course.lessons import Lesson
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
    if name not in (found := sheets(course)):
        known = f"It has {listed(list(map(quote, found)))}." if found else "It has none."
        raise GridRLError(f"The course has no homework {quote(name)}. {known}")
    return found[name]


def _number(*parts: str) -> int:
    """Marks rest on this, so it must be the same on every machine and in every release."""
    return int.from_bytes(sha256("\n".join(parts).encode()).digest()[:8], "big")


class Variant(NamedTuple):
    picks: tuple[int, ...]  # a place in each of the lesson's lists under `vary`
    number: int  # for a question with `variants`


def variant_of(lesson: Lesson, student: str) -> Variant:
    student, number = canonical_id(student), 0
    picks = [
        _number(student, lesson.name, name) % len(values) for name, values in lesson.vary.items()
    ]
    if lesson.question.get("variants"):  # a numeric id is the variant of that number
        is_variant = student.isascii() and student.isdecimal() and int(student) <= MOST_VARIANTS
        number = int(student) if is_variant else 1 + _number(student) % MOST_VARIANTS
    return Variant(tuple(picks), number)
