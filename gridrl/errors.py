"""The one error that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

LONGEST_QUOTE = 40


class GridRLError(ValueError):
    """Bad input. The message names the cause and the mend."""


class OverBudget(GridRLError):
    """The work needs more steps than its budget allows."""


class Unfair(GridRLError):
    """A question would not be marked as its author meant. The rest of its course can be used."""


def quote(value: object) -> str:
    """A value as a message shows it, cut short so that a huge input gives a short message."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):  # thousands of digits, or of nested lists
        return "(too long to show)"
    if len(text) <= LONGEST_QUOTE:
        return text
    return text[: LONGEST_QUOTE - 1] + "…"


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Says where in the input a mistake is."""
    try:
        yield
    except GridRLError as error:
        kind = Unfair if isinstance(error, Unfair) else GridRLError
        raise kind(f"{place}: {error}") from None


def require_gymnasium() -> None:
    if find_spec("gymnasium") is None:
        raise GridRLError("This needs Gymnasium. Run: pip install gymnasium")
