"""A question, posed once. Practice, sheets, print, `key`, `mark` and feedback all read this."""

from collections.abc import Iterator

from gridrl.course import given, stating
from gridrl.course.drawing import Drawing
from gridrl.course.forms.base import Form, Key, Mark
from gridrl.course.forms.goal import Goal
from gridrl.course.given import GivenTable
from gridrl.course.questions import ASKS, check_markable, shows_values
from gridrl.course.rounding import shown_values
from gridrl.course.source import Source
from gridrl.course.working import working
from gridrl.errors import GridRLError
from gridrl.lazy import lazy

_ROUNDED = "Your answer follows from the rounded numbers that were shown."
_BACKED_UP = "You chose the action that gave this sweep its values. That is right too."
_OTHER_ARROWS = (
    "This answer looks one step ahead from the sweep's values. Some courses use the sweep before"
)


def bare_drawing(source: Source) -> Drawing:
    """The world, with only the question's own states marked."""
    return Drawing(
        source.world,
        asked=[source.state] if "cell" in source.reads else [],
        dotted=[source.next_state] if "next_cell" in source.reads else [],
        blind=given.is_blindfolded(source),
    )


def _form_of(source: Source) -> Form:
    ask = ASKS[source.question.ask]
    form = Goal if source.question.seeks_setting else ask.form
    return form(source, ask.quantity(source))


class Posed:
    """Each part is worked out when it is first read. What is stated holds no answer."""

    def __init__(self, source: Source, shows_world: bool = True) -> None:
        """Refuses a question that does not fit its settings."""
        check_markable(source)
        self.source = source
        self.question = source.question
        self.shows_world = shows_world
        self.form = _form_of(source)
        self.quantity = self.form.quantity

    # What is stated

    @property
    def task(self) -> str:
        """Exactly what is asked for, unless the author's own words say it."""
        if self.form.is_authors_own or not self.question.is_restated:
            return ""
        return self.quantity.subject

    @lazy
    def about_world(self) -> str:
        return stating.about_world(self.source.shown_world) if self.shows_world else ""

    @lazy
    def about_method(self) -> str:
        if not self.shows_world:
            return ""
        sentences = [*stating.about_method(self.source, self.quantity), self.quantity.given]
        return " ".join(filter(None, sentences))

    @lazy
    def tables(self) -> list[GivenTable]:
        return given.given_tables(self.source, self.quantity) if self.shows_world else []

    @lazy
    def drawing(self) -> Drawing:
        source = self.source
        drawing = bare_drawing(source)._replace(world=source.shown_world, path=self.quantity.path)
        if shows_values(self.question):
            values, decimals = shown_values(source.result)
            drawing = drawing._replace(decimals=decimals).with_table("values", values[:, None])
        policy = given.given_policy(source)
        if policy is not None and given.is_drawn_as_arrows(source.world, policy):
            drawing = drawing.with_table("policy", policy)
        return drawing

    # The answer

    @lazy
    def key(self) -> Key:
        """Refuses a question that no answer could get right."""
        key = self.form.key()
        remarks = [self.quantity.remark()]
        if self._arrows_have_two_readings:
            other = _form_of(self.source.as_backed_up()).key()
            if other.table != key.table:
                remarks.append(f"{_OTHER_ARROWS}, and that is right too.")
            elif other.answer != key.answer:
                remarks.append(f"{_OTHER_ARROWS}, so {other.answer} is right too.")
        return key._replace(remark=" ".join(filter(None, remarks)))

    @lazy
    def answer_drawing(self) -> Drawing:
        """The question's figure, with the answer and the evidence for it."""
        drawing = self.drawing
        if self.quantity.evidence:
            drawing = self.quantity.evidence(drawing)
        return self.form.with_answer(drawing)

    @property
    def is_about_comparison(self) -> bool:
        return self.question.page == "compare" and "measure" in self.source.reads

    @property
    def _arrows_have_two_readings(self) -> bool:
        """Courses differ on the action after a sweep of value iteration, as they do on Q."""
        question = self.question
        if self.source.learns or question.sweep is None or ASKS[question.ask].needs != "policy":
            return False
        if shows_values(question) or question.seeks_setting:
            return False
        return self.source.plan.method == "value_iteration"

    def _other_readings(self) -> Iterator[tuple[Source, str]]:
        """Each other way to read the question, with a remark for a student who read it so."""
        source = self.source
        if self.quantity.given or (shows_values(self.question) and not source.learns):
            yield source.as_shown(), _ROUNDED
        if self._arrows_have_two_readings:
            yield source.as_backed_up(), _BACKED_UP

    def mark(self, answer: str) -> Mark:
        """Refuses an answer that cannot be read, or cannot fairly be marked."""
        if not answer.strip() and not self.question.seeks_setting:
            raise GridRLError("Give an answer first.")
        _ = self.key  # a question with no answer is refused, and not marked wrong
        best = self.form.mark(answer)
        if best.correct or self.question.seeks_setting:
            return best
        for source, remark in self._other_readings():
            other = _form_of(source).mark(answer)
            if other.correct:
                return other._replace(remark=remark)
            if other.share > best.share or (other.too_coarse and not best.too_coarse):
                best = other
        return best

    def working(self, mark: Mark) -> list[str]:
        """The arithmetic of the entries that were wrong."""
        return working(self.source, self.quantity, mark)
