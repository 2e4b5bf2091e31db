"""A sheet's questions as each student has them, and the marks for a hand-in."""

import json
from dataclasses import dataclass, replace

from gridrl.course import seen
from gridrl.course.forms.base import Mark
from gridrl.course.hand_ins import HandIn
from gridrl.course.homework import Sheet, picks_of
from gridrl.course.lessons import Lesson
from gridrl.course.posed import Posed
from gridrl.course.varying import Picks
from gridrl.errors import GridRLError, quote
from gridrl.parameters import Values
from gridrl.settings.exercises import Question
from gridrl.wording import listed

BLANK = "blank"
UNMARKED = "could not be marked"
IN_WORDS = "It is in words, for you to mark."
AS_SEEN_STEPS = 5_000_000  # a record comes from a student, and must not keep `mark` busy for ever


@dataclass(frozen=True)
class Marked:
    """One student's answer to one question."""

    name: str
    title: str
    answer: str  # for a person to read
    points: float
    most: float
    is_right: bool = False
    mistake: str = ""  # for the report on the class
    flag: str = ""  # why the lecturer must look at it
    changes: tuple[str, ...] = ()  # how the question differs from what the student saw
    rescaled: tuple[str, ...] = ()  # the same, for points, tolerance and the order of choices
    # For the feedback
    posed: Posed | None = None  # None if the question cannot be marked
    mark: Mark = Mark(False)  # noqa: RUF009, as a Mark cannot be changed
    why: str = ""
    is_by_hand: bool = False
    comment: str = ""

    def by_hand(self, points: float | None, comment: str) -> "Marked":
        """With the lecturer's entry. None keeps the points as they are."""
        if points is None:
            return replace(self, comment=comment)
        is_right = points >= self.most
        return replace(self, points=points, is_right=is_right, is_by_hand=True, comment=comment)


def total(paper: list[Marked]) -> float:
    return round(sum(answer.points for answer in paper), 2)


class Examiner:
    """Each version of a question is posed once, and each answer to it is marked once."""

    def __init__(self, sheet: Sheet, as_seen: bool = False) -> None:
        """With `as_seen`, a question that has changed is marked as its student saw it."""
        self.sheet = sheet
        self._as_seen = as_seen
        self._posed: dict[tuple[str, str], Posed] = {}
        self._marks: dict[tuple[Posed, str], Mark] = {}

    def posed(self, student: str) -> dict[str, Posed]:
        """The student's questions, by name. Refuses a question that cannot be marked."""
        paper = {}
        for name, lesson in self.sheet.lessons.items():
            try:
                paper[name] = self._pose(lesson, picks_of(lesson, student))
            except GridRLError as error:
                problem = lesson.unmarkable(error)
                raise GridRLError(f"For student {quote(student)}: {problem}") from None
        return paper

    def marked(self, hand_in: HandIn) -> list[Marked]:
        return [self._marked(lesson, hand_in) for lesson in self.sheet.lessons.values()]

    def _pose(self, lesson: Lesson, picks: Picks, budget: int | None = None) -> Posed:
        version = lesson.name, json.dumps(seen.record_of(lesson, picks))
        if version not in self._posed:
            posed = lesson.posed(picks, budget=budget)
            _ = posed.key  # this refuses a question that has no answer
            self._posed[version] = posed
        return self._posed[version]

    def _marked(self, lesson: Lesson, hand_in: HandIn) -> Marked:
        answer = hand_in.answers.get(lesson.name, "")
        record = hand_in.seen.get(lesson.name, {}) if answer else {}
        picks = picks_of(lesson, hand_in.student)
        now = seen.record_of(lesson, picks)
        marked = Marked(
            lesson.name,
            lesson.title,
            answer.strip(),
            points=0.0,
            most=Question(**lesson.question).points,
            changes=tuple(seen.changes(record, now)),
            rescaled=tuple(seen.rescalings(record, lesson.question)),
            why="\n".join(filter(None, [lesson.explanation, lesson.why])),
        )
        try:
            posed, flag = self._to_mark_against(lesson, picks, record, marked.changes)
        except GridRLError as error:
            return replace(marked, mistake=UNMARKED, flag=lesson.unmarkable(error))
        marked = self._with_mark(replace(marked, posed=posed), posed, answer)
        if not answer:
            flag = self._stray_answers(hand_in)
        return replace(marked, flag=f"{flag} {marked.flag}".strip())

    def _stray_answers(self, hand_in: HandIn) -> str:
        """A flag for a blank, if its answer may be under a name that the question once had."""
        strays = [
            f"{quote(answer)} to {quote(name)}"
            for name, answer in hand_in.answers.items()
            if name not in self.sheet.lessons
        ]
        if not strays:
            return ""
        return f"It is blank. Was it renamed? The hand-in answers {listed(strays)}."

    def _to_mark_against(
        self, lesson: Lesson, picks: Picks, record: Values, changes: tuple[str, ...]
    ) -> tuple[Posed, str]:
        """The question, and a flag if it is not the question that the student saw."""
        if not changes:
            return self._pose(lesson, picks), ""
        flag = f"The question has changed since it was answered: {'; '.join(changes)}."
        if self._as_seen:
            try:
                return self._pose(*seen.as_seen(record, lesson, picks), AS_SEEN_STEPS), ""
            except GridRLError as error:
                flag += f" It cannot be marked as it was seen. {error}"
        return self._pose(lesson, picks), flag

    def _with_mark(self, marked: Marked, posed: Posed, answer: str) -> Marked:
        if not answer:
            return replace(marked, mistake=BLANK)
        marked = replace(marked, answer=posed.form.written(answer))
        if posed.form.needs_lecturer:
            return replace(marked, flag=IN_WORDS)
        try:
            if (posed, answer) not in self._marks:
                self._marks[posed, answer] = posed.mark(answer)
        except GridRLError as error:
            return replace(marked, mistake=UNMARKED, flag=str(error), mark=Mark(False, str(error)))
        mark = self._marks[posed, answer]
        if mark.correct:
            return replace(marked, points=marked.most, is_right=True, mark=mark)
        mistake = f"chose {marked.answer}" if posed.quantity.options else mark.mistake
        points = round(mark.share * marked.most, 2)
        return replace(marked, points=points, mistake=mistake, mark=mark)
