"""What `check_code` returns."""

from typing import NamedTuple

from gridrl.mdp.model import Array
from gridrl.wording import in_ascii
from gridrl.worlds.base import AnyWorld, State

UNKNOWN_MISTAKE = "This check cannot name the mistake, so follow this case through your code."


class Case(NamedTuple):
    """A case that the function gets wrong, for a notebook to draw."""

    world: AnyWorld
    kind: str  # of the two tables: "values", "q" or "policy"
    yours: Array  # by state
    right: Array
    wrong: list[State]


class CodeReport(str):
    """A report is true if the function is correct.

    It is a string, since pytest cuts short any other message of a failed `assert`.
    """

    correct: bool
    conclusive: bool  # False if the function could be neither passed nor failed
    mistake: str | None  # the name of the known mistake that the function makes
    case: Case | None

    def __new__(
        cls,
        text: str,
        correct: bool = False,
        conclusive: bool = True,
        mistake: str | None = None,
        case: Case | None = None,
    ) -> "CodeReport":
        report = super().__new__(cls, text)
        report.correct = correct
        report.conclusive = conclusive
        report.mistake = mistake
        report.case = case
        return report

    @property
    def text(self) -> str:
        """With its symbols, which not every terminal can print."""
        return super().__str__()

    def with_lines(self, lines: list[str], case: Case | None = None) -> "CodeReport":
        text = "\n".join([self.text, *lines])
        return CodeReport(text, self.correct, self.conclusive, self.mistake, case)

    def __bool__(self) -> bool:
        """So that `assert check_code(...)` can fail."""
        return self.correct

    def __repr__(self) -> str:
        return in_ascii(self.text)

    __str__ = __repr__

    def _ipython_display_(self) -> None:
        """A notebook shows the text, and draws the failing case."""
        from IPython.display import display

        from gridrl.charts.cases import failing_case

        print(self.text)
        if self.case:
            display(failing_case(self.case))


def right(why: str) -> CodeReport:
    return CodeReport(f"Correct. {why}", correct=True)


def wrong(why: str, mistake: str | None = None) -> CodeReport:
    return CodeReport(f"Not correct. {why}", mistake=mistake)


def unsure(why: str) -> CodeReport:
    return CodeReport(f"Not sure. {why}", conclusive=False)


class Stopped(Exception):
    """The check can go no further, and has its report."""

    def __init__(self, report: CodeReport) -> None:
        self.report = report
