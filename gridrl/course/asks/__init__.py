"""What a question can ask for. A function's name is the `ask` that links and course files hold."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gridrl.course.forms.base import Form
from gridrl.course.quantity import Quantity
from gridrl.course.source import Source
from gridrl.settings.views import PAGES

ANY = tuple(PAGES)
Describe = Callable[[Source], Quantity]


class Ask(NamedTuple):
    label: str
    form: type[Form]  # of the answer
    pages: Sequence[str]
    reads: Sequence[str]  # the question's settings
    quantity: Describe
    needs: str  # what a learner must have: "values", "q", "policy" or "fit"


ASKS: dict[str, Ask] = {}


def ask(
    label: str, form: type[Form], pages: Sequence[str], *reads: str, needs: str = ""
) -> Callable[[Describe], Describe]:
    """Declares an ask."""

    def declare(quantity: Describe) -> Describe:
        ASKS[quantity.__name__] = Ask(label, form, pages, reads, quantity, needs)
        return quantity

    return declare
