"""An answer that is one number, and the precision that any number needs."""

from abc import abstractmethod

import numpy as np

from gridrl.checking.answers import read_number
from gridrl.checking.marking import Precision, agrees
from gridrl.checking.verdict import Report, check_entry
from gridrl.course.drawing import Drawing, Tag
from gridrl.course.forms.base import Form, Inputs, Key, Mark, Store
from gridrl.errors import GridRLError
from gridrl.wording import number

MORE_DIGITS = "That is close. Give at least three significant digits."


def in_full(value: float) -> str:
    """To ten digits, and without rounding error around 0."""
    return f"{round(float(value), 12) + 0.0:.10g}"


def mark_of(report: Report, hint: str) -> Mark:
    """Refuses a report that could not decide."""
    if not report.conclusive:
        raise GridRLError(report.verdict)
    return Mark(report.correct, hint, mistake=report.hint if report.mistake else "")


class Numeric(Form):
    """A number, or a table of numbers. With no tolerance, each needs three significant digits."""

    takes_tolerance = True

    @property
    def precision(self) -> Precision:
        return Precision(self.question.tolerance, three_digits=True)

    def mark(self, answer: str) -> Mark:
        marked = self.mark_within(self.precision, answer, explains=True)
        if marked.correct or self.question.tolerance is not None:
            return marked
        if self.mark_within(Precision(), answer, explains=False).correct:
            return marked._replace(hint=MORE_DIGITS, mistake="", too_coarse=True)
        return marked

    @abstractmethod
    def mark_within(self, precision: Precision, answer: str, explains: bool) -> Mark:
        """With `explains`, it also looks for a known mistake."""


class OneNumber(Numeric):
    def draw(self, inputs: Inputs, answer: str, store: Store) -> None:
        inputs.line(answer, store)

    def read(self, answer: str) -> tuple[float, float]:
        """The number, and how far rounding may have moved it."""
        return read_number(answer.strip())

    def key(self) -> Key:
        if np.isnan(self.right):
            raise self.undefined()
        told = number(self.right)
        return Key(f"{self.quantity.subject} is {told}.", in_full(self.right), brief=told)

    def mark_within(self, precision: Precision, answer: str, explains: bool) -> Mark:
        given, rounding = self.read(answer)
        is_right = agrees(
            np.array([given]), np.array([rounding]), np.array([self.right]), precision
        )
        return Mark(bool(is_right.all()))

    def with_answer(self, drawing: Drawing) -> Drawing:
        told = number(self.right)
        if self.quantity.at:
            tag = Tag(*self.quantity.at, told)
            others = [other for other in drawing.tags if other.state != tag.state]
            drawing = drawing._replace(tags=[*others, tag])
        return drawing.telling(told)


class OneEntry(OneNumber):
    """One state's value, or one action's. It is marked by the same rules as a whole table."""

    def mark_within(self, precision: Precision, answer: str, explains: bool) -> Mark:
        source = self.source
        action = source.a if self.question.ask == "q" else None
        report = check_entry(
            answer.strip(), source.result, source.state, action, precision, explains
        )
        return mark_of(report, report.hint)


class OwnNumber(OneNumber):
    """The author's own answer, which may itself be rounded."""

    is_authors_own = True

    def key(self) -> Key:
        told = number(self.right, 10)
        return Key(f"The answer is {told}.", in_full(self.right), brief=told)

    def read(self, answer: str) -> tuple[float, float]:
        """Uses the coarser of the two roundings, so 0.3162 is right if the author wrote 0.316."""
        given, rounding = super().read(answer)
        _, authors_rounding = read_number(in_full(self.right))
        return given, max(rounding, authors_rounding)
