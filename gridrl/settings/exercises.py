"""A question and a student's work on it. The right answer is left out if it can be worked out."""

from collections.abc import Sequence
from dataclasses import replace

from gridrl.errors import GridRLError
from gridrl.parameters import Flag, Number, Text, Values
from gridrl.settings.learners import MAX_ENTRIES
from gridrl.settings.section import Checked, Section, Setting, choice, group, long_text
from gridrl.settings.views import PAGES, EnvironmentView
from gridrl.settings.worlds import ACTION, LIMITS, read_world
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.names import checked_name

LONGEST_ANSWER = 20_000
LONGEST_TEXT = 4000
LONGEST_CHOICE = 400
LONGEST_LINE = 400  # of a lesson, such as its title
MOST_CHOICES = 10
MAX_LESSONS = 200
MOST_VARIANTS = 10**12
MOST_EPISODES = 1_000_000
MAX_GIVEN_TEXT = 30_000
GIVEN_TEXT = long_text("Given episodes and tables are", MAX_GIVEN_TEXT)
UNTITLED = "A question"
FIRST_SHEET = "Sheet 1"


def _whole(label: str, default: int | None, low: int, high: int, unset: str = "") -> Number:
    return Number("", label, default, low=low, high=high, step=1, whole=True, unset=unset)


def _bound(label: str) -> Number:
    return Number("", label=label, low=-1e12, high=1e12, step=0.1, unset="any")


def _read_cells(cells: Sequence[object]) -> list[State]:
    return list(map(checked_name, cells[: LIMITS["states"]]))


def _read_choices(choices: object) -> list[str]:
    if not isinstance(choices, list) or len(choices) > MOST_CHOICES:
        raise GridRLError(f"choices must be a list of at most {MOST_CHOICES} texts.")
    line = Text("A choice", longest=LONGEST_CHOICE)
    texts = []
    for given in choices:
        text = str(given) if isinstance(given, int | float) else given
        texts.append(str(line.check(text)))
    return texts


def _read_correct(places: object) -> list[int]:
    """The number of the correct choice, or a list of such numbers."""
    if not isinstance(places, list):
        places = [places]
    place = Number("A correct choice", low=1, high=MOST_CHOICES, whole=True)
    return sorted(set(map(place.check, places)))


def _read_policy(policy: object) -> object:
    """Only the form is checked here, as the world is not known yet."""
    if isinstance(policy, bool) or not isinstance(policy, str | int | dict | list):
        raise GridRLError(
            "policy must be a name, a table with an action for each state, or rows of arrows."
        )
    return policy


def read_ticks(names: Sequence[object]) -> list[str]:
    return [str(Text("A lesson's name").check(name)) for name in names[-MAX_LESSONS:]]


_CELL = EnvironmentView.cell.parameter


class Question(Section):
    """Each `ask` is a function in course/asks/, which names the settings that it reads."""

    scope = "question"
    text = Setting[str](long_text("A question is", LONGEST_TEXT))
    restate = Setting[bool](
        Flag("", "Restate it", True, "Say exactly what is asked for, beside your own words.")
    )
    page = Setting[str](choice(**PAGES))
    ask = Setting[str](Text("", label="Ask for", default="value"))
    cell = Setting[State](_CELL)
    next_cell = Setting[State](_CELL)
    action = Setting[str](ACTION)
    sweep = Setting[int | None](_whole("After sweep or round", None, 1, 1000, "exact"))
    episode = Setting[int](_whole("Episode", 0, 0, MOST_EPISODES - 1))
    update = Setting[int](_whole("Update", 1, 1, 60_000))
    entry = Setting[int](_whole("Entry", 1, 1, MAX_ENTRIES))
    measure = Setting[str](
        choice(
            "Measure",
            policy_value="Learned policy's expected return",
            late_return="Late training return",
            cumulative_reward="Cumulative reward",
            value_error="RMS error",
            steps="Steps in all",
        )
    )
    # The policy whose values are asked for, or that is to be improved once.
    policy = Setting[object](Checked("", optional=True, read=_read_policy))
    show_values = Setting[bool](Flag("", label="Show the values", default=False))
    variants = Setting[bool](
        Flag("", label="Variants", default=False, help="A number changes the rewards.")
    )
    choices = Setting[list[str]](Checked("", default=[], read=_read_choices))
    correct = Setting[list[int]](Checked("", default=[], read=_read_correct))  # counted from 1
    answer = Setting[float | None](replace(_bound("The right answer"), unset="none"))
    points = Setting[float](Number("", "Points", 1, high=1000, step=1))
    tolerance = Setting[float | None](
        Number("", "Tolerance", high=1e12, step=0.005, unset="three significant digits")
    )
    # With any of these three, the task is to find settings under which the quantity is as stated.
    at_least = Setting[float | None](_bound("At least"))
    at_most = Setting[float | None](_bound("At most"))
    wanted = Setting[str](
        replace(ACTION, label="Make it", default="", options={"": "Any", **ACTION.options})
    )

    @property
    def is_restated(self) -> bool:
        return self.restate or not self.text.strip()

    @property
    def seeks_setting(self) -> bool:
        return self.at_least is not None or self.at_most is not None or self.wanted != ""


class Exercise(Section):
    scope = "exercise"
    question = Setting[Question](group(Question))
    stage = Setting[str](choice(open="", checked="", solved="", shown="", writing=""))
    reviewing = Setting[bool](Flag("", default=False))  # the answer is shown in the page's place
    answer = Setting[str](long_text("An answer is", LONGEST_ANSWER))
    cells = Setting[list[State]](Checked("", default=[], read=_read_cells))
    variant = Setting[int](_whole("Variant", 0, 0, MOST_VARIANTS))
    # The world and the given episodes as they were before a variant changed their rewards.
    unvaried = Setting[AnyWorld | None](Checked("", optional=True, read=read_world))
    unvaried_experience = Setting[str](GIVEN_TEXT)
    # The settings that the answer is marked against. For any other, the visitor's own is used.
    kept = Setting[Values](Checked("", default={}, read=dict))
    # These three are for the TOML of a question that is being written.
    purpose = Setting[str](choice("It is for", practice="Practice", sheet="A sheet"))
    title = Setting[str](Text("The title", "Title", "", longest=LONGEST_LINE))
    sheet = Setting[str](Text("The heading", "The sheet's heading", "", longest=LONGEST_LINE))

    @classmethod
    def of(cls, question: Question, stage: str = "open") -> "Exercise":
        return cls(question=question.plain, stage=stage)

    def as_written(self) -> "Exercise":
        """What its author wrote, back in the form, without any work on the answer."""
        written = {name: self.plain[name] for name in ("purpose", "title", "sheet")}
        return Exercise(question=self.question.plain, stage="writing", **written)

    def to_dict(self) -> Values:
        """Whoever is sent the address of a question that is being written gets the question."""
        if self.stage == "writing":
            return self.plain | {"stage": "open"}
        return self.plain

    @property
    def is_over(self) -> bool:
        return self.stage in ("solved", "shown")

    @property
    def hides_page(self) -> bool:
        """The page would give the answer away, unless the task is to find a setting on it."""
        if self.question.seeks_setting:
            return False
        return self.reviewing or not self.is_over
