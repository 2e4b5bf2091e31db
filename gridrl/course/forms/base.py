"""What every form of answer does. Whatever its form, an answer is kept as text."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol

from gridrl.checking.boxes import Box, Line
from gridrl.course.drawing import Drawing
from gridrl.course.quantity import Quantity
from gridrl.course.source import Source
from gridrl.errors import GridRLError
from gridrl.lazy import lazy
from gridrl.worlds.base import State

STATES_NAMED = 8
Store = Callable[[str], None]  # is given the whole of a changed answer
_COUNTS = ("first_sweep", "flips", "iterations", "sweeps", "updates", "visits")  # names of asks


class Mark(NamedTuple):
    correct: bool
    hint: str = ""  # about a wrong answer. It does not give the right answer away.
    mistake: str = ""  # a known mistake, in a sentence
    share: float = 0.0  # the share of a table that is right, among entries that take work
    wrong: Sequence[State] = ()
    wrong_actions: Collection[tuple[State, str]] = ()  # of a table of Q
    too_coarse: bool = False  # whether the answer is wrong only for having too few digits
    remark: str = ""  # follows the solution


class Key(NamedTuple):
    """The right answer."""

    solution: str  # in a sentence
    answer: str = ""  # as a student could type it, on one line
    table: str = ""  # a line for each state, where the answer is a table
    remark: str = ""  # follows the solution. It may name another answer that is right too.
    brief: str = ""  # ends the sentence "The answer is …". Empty if the answer is too long.


class Inputs(Protocol):
    """The kinds of input that a form can ask for, on a screen or on paper."""

    def line(self, text: str, store: Store) -> None: ...

    def paragraph(self, text: str, store: Store, hint: str = "") -> None: ...

    def one_of(self, labels: Mapping[str, str], chosen: str, store: Store) -> None: ...

    def ticks(
        self, labels: Mapping[str, str], chosen: list[str], store: Callable[[list[str]], None]
    ) -> None: ...

    def places(
        self, names: list[str], chosen: list[str], store: Callable[[list[str]], None]
    ) -> None: ...

    def boxes(
        self, lines: list[Line], texts: Mapping[Box, str], store: Callable[[Box, str], None]
    ) -> None: ...

    def paste(self, store: Store | None, hint: str) -> None:
        """Offers to take a whole table at once. With no `store`, the offer is greyed out."""


class Form(ABC):
    """Only `right`, `key`, `mark` and `with_answer` work the right answer out."""

    takes_tolerance: ClassVar[bool] = False
    is_authors_own: ClassVar[bool] = False  # whether the author, and not the app, has the answer
    needs_lecturer: ClassVar[bool] = False  # whether only a person can mark it

    def __init__(self, source: Source, quantity: Quantity) -> None:
        self.source = source
        self.question = source.question
        self.quantity = quantity

    @abstractmethod
    def draw(self, inputs: Inputs, answer: str, store: Store) -> None:
        """Asks for the answer."""

    @property
    def how_near(self) -> str:
        """A sentence on how near a number must be."""
        if not self.takes_tolerance:
            return ""
        if self.question.tolerance is not None:
            return f"A number must be within {self.question.tolerance:g} of the right value."
        if self.question.ask in _COUNTS:
            return "Give a whole number."
        return "Give the exact number, or round it to at least three significant digits."

    @abstractmethod
    def read(self, answer: str) -> object:
        """Refuses an answer that cannot be read."""

    def problem(self, answer: str) -> str:
        """Why an answer cannot be read, or what it leaves out."""
        try:
            self.read(answer)
        except GridRLError as error:
            return str(error)
        return ""

    def written(self, answer: str) -> str:
        """The answer, for a person to read."""
        return answer.strip()

    @lazy
    def right(self) -> Any:
        return self.quantity.right()

    @abstractmethod
    def key(self) -> Key:
        """Refuses a question that has no answer."""

    @abstractmethod
    def mark(self, answer: str) -> Mark:
        """Refuses an answer that cannot be read, or cannot fairly be marked."""

    def with_answer(self, drawing: Drawing) -> Drawing:
        return drawing

    def undefined(self) -> GridRLError:
        return GridRLError(f"{self.quantity.subject} is undefined here.")
