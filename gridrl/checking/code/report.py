"""What `check_code` returns."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from gridrl.mdp.model import Array
from gridrl.wording import in_ascii
from gridrl.worlds.base import AnyWorld, State

UNKNOWN_MISTAKE = "It makes none of the usual mistakes, so follow this case through your code."


class Case(NamedTuple):
    """A case that the function gets wrong, for a notebook to draw."""

    world: AnyWorld
    kind: str  # of the two tables: "values", "q" or "policy"
    yours: Array  # by state
    right: Array
    wrong: list[State]


@dataclass(frozen=True, eq=False, repr=False)
class CodeReport:
    """A report is true if the function is correct, and prints as its `text`."""

    correct: bool
    verdict: str
    conclusive: bool = True  # False if the function could be neither passed nor failed
    mistake: str | None = None  # the name of the known mistake that the function makes
    lines: list[str] = field(default_factory=list)  # the failing case, and any remarks
    case: Case | None = None

    @property
    def text(self) -> str:
        return "\n".join([self.verdict, *self.lines])

    def with_remarks(self, remarks: list[str]) -> "CodeReport":
        return replace(self, lines=[*self.lines, *remarks])

    def __bool__(self) -> bool:
        """So that `assert check_code(...)` can fail."""
        return self.correct

    def __repr__(self) -> str:
        return in_ascii(self.text)

    def _ipython_display_(self) -> None:
        """A notebook shows the text, and draws the failing case."""
        from IPython.display import display

        from gridrl.charts.cases import failing_case

        print(self.text)
        if self.case:
            display(failing_case(self.case))


def wrong(why: str, mistake: str | None = None) -> CodeReport:
    return CodeReport(False, f"Not correct. {why}", mistake=mistake)


def unsure(why: str) -> CodeReport:
    return CodeReport(False, f"Not sure. {why}", conclusive=False)


class Stopped(Exception):
    """The check can go no further, and has its report."""

    def __init__(self, report: CodeReport) -> None:
        self.report = report
