"""What a question asks for, before its answer is worked out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from gridrl.course.drawing import Drawing
from gridrl.worlds.base import Move, State


class Quantity(NamedTuple):
    subject: str  # says exactly what is asked, and gives nothing away
    right: Callable[[], Any]  # a number, a set of options or states, or a whole result
    options: Mapping[str, str] = {}  # of a choice: each option's name, with its label
    path: Sequence[Move] = ()  # the steps that the question is about
    given: str = ""  # the numbers that a student needs to work the answer out
    remark: Callable[[], str] = str  # follows the solution
    at: tuple[State, str] | None = None  # the state, and any action, that a number belongs to
    working: Callable[[], str] | None = None  # the arithmetic that gives the answer
    evidence: Callable[[Drawing], Drawing] | None = None  # adds to the figure of the answer
    # The only settings of the learner that the answer depends on. None if it may depend on any.
    depends_on: Collection[str] | None = None
