"""What a question can ask for. A function's name is the `ask` that links and course files hold."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from gridrl.course.source import Source
from gridrl.settings.views import PAGES
from gridrl.worlds.base import Move, State

ANY = tuple(PAGES)


class Quantity(NamedTuple):
    subject: str  # says exactly what is asked, and gives nothing away
    right: Callable[[], Any]  # a number, a set of options or states, or a whole result
    options: Mapping[str, str] = {}  # of a choice
    path: Sequence[Move] = ()  # drawn with the question
    given: str = ""  # the numbers that it takes to work it out
    remark: Callable[[], str] = str  # follows the solution
    at: tuple[State, str] | None = None  # the state, and any action, that a number belongs to
    working: Callable[[], str] | None = None  # the arithmetic that gives it


class Ask(NamedTuple):
    label: str
    form: str  # of the answer: "number", "choice", "choices", "cells", "values", "q" or "policy"
    pages: Sequence[str]
    reads: Sequence[str]  # the question's settings
    pose: Callable[[Source], Quantity]
    needs: str  # what a learner must have: "values", "q", "policy" or "fit"


def ask(
    label: str, form: str, pages: Sequence[str], *reads: str, needs: str = ""
) -> Callable[..., Ask]:
    return lambda pose: Ask(label, form, pages, reads, pose, needs)
