"""A sheet's answers for each student, and marks for their hand-ins."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from gridrl.course.hand_ins import HandIn
from gridrl.course.homework import Sheet, Variant, variant_of
from gridrl.course.lessons import Lesson
from gridrl.course.marks import Key, Mark, key, mark, read
from gridrl.course.questions import ASKS
from gridrl.course.source import Source
from gridrl.course.stating import stated
from gridrl.course.working import working
from gridrl.errors import GridRLError, quote
from gridrl.lazy import lazy
from gridrl.progress import part, report, shown_when_long
from gridrl.reading import as_text, table_text
from gridrl.settings.homework import canonical_id
from gridrl.wording import counted, listed, number

MISTAKES_NAMED = 3
BLANK, UNMARKED = "blank", "could not be marked"


class Version:
    """One variant of one question. Its answer, and each answer's mark, is worked out once."""

    def __init__(self, lesson: Lesson, variant: Variant, budget: int | None) -> None:
        settings = lesson.asking(*variant)
        assert settings.exercise
        self.lesson, self.question = lesson, settings.exercise.question
        self.source = Source(self.question, settings, budget)
        try:
            self.key: Key = key(self.question, settings, lambda *_: self.source)
        except GridRLError as error:
            raise GridRLError(lesson.unmarkable(error)) from None
        self._marks: dict[str, Mark] = {}

    @lazy
    def stated(self) -> list[str]:
        return stated(self.source, self.lesson.shows_world, in_full=True)

    @lazy
    def working(self) -> list[str]:
        return working(self.source)

    def mark(self, answer: str) -> Mark:
        if answer not in self._marks:
            try:
                found = mark(self.question, self.source.settings, answer, lambda *_: self.source)
            except GridRLError as error:
                found = Mark(False, "", str(error), mistake=UNMARKED)
            self._marks[answer] = found if answer.strip() else Mark(False, "", mistake=BLANK)
        return self._marks[answer]


class Examiner:
    def __init__(self, sheet: Sheet, budget: int | None = None) -> None:
        self.sheet, self._budget = sheet, budget
        self._versions: dict[tuple[str, Variant], Version] = {}

    def paper(self, student: str) -> Iterator[Version]:
        for name, lesson in self.sheet.lessons.items():
            which = name, variant_of(lesson, student)
            if which not in self._versions:
                try:
                    self._versions[which] = Version(lesson, which[1], self._budget)
                except GridRLError as error:
                    raise GridRLError(f"For student {quote(student)}: {error}") from None
            yield self._versions[which]


def with_progress(students: list[str]) -> Iterator[str]:
    with shown_when_long():
        for index, student in enumerate(students):
            with part(index, len(students)):
                yield student
                report(0, 1)


class Marked(NamedTuple):
    version: Version
    answer: str
    mark: Mark

    @property
    def points(self) -> float:
        share = 1.0 if self.mark.correct else self.mark.share
        return round(share * self.version.question.points, 2)


def sorted_out(
    sheet: Sheet, files: Iterable[tuple[str, HandIn | GridRLError]]
) -> tuple[dict[str, tuple[str, HandIn]], list[str]]:
    """By student, the file to mark. Then a line for each file that needs a look."""
    by_student, problems = defaultdict[str, list[tuple[str, HandIn]]](list), []
    for name, found in files:
        if isinstance(found, GridRLError):
            problems.append(f"{name}: {found}")
        elif found.homework != sheet.name:
            problems.append(f"{name}: It is for {quote(found.homework)}, not {quote(sheet.name)}.")
        else:
            by_student[canonical_id(found.student)].append((name, found))
    chosen = {}
    for _, (first, *others) in sorted(by_student.items()):
        student, are_alike = first[1].student, all(o.answers == first[1].answers for _, o in others)
        if others:
            names = listed([name for name, _ in (first, *others)])
            outcome = "are alike, and marked once" if are_alike else "differ, so none is marked"
            problems.append(f"{names}: These are all from {quote(student)}. They {outcome}.")
        if are_alike:
            chosen[student] = first
            for extra in sorted(first[1].answers.keys() - sheet.lessons.keys()):
                problems.append(f"{first[0]}: The sheet has no question {quote(extra)}.")
    return chosen, problems


def marked(examiner: Examiner, hand_in: HandIn) -> list[Marked]:
    found = []
    for version in examiner.paper(hand_in.student):
        answer = hand_in.answers.get(version.lesson.name, "")
        found.append(Marked(version, answer, version.mark(answer)))
    return found


def total(paper: list[Marked]) -> float:
    return round(sum(each.points for each in paper), 2)


def write_marks(
    out: Path, sheet: Sheet, papers: dict[str, list[Marked]], files: dict[str, str]
) -> None:
    (out / "feedback").mkdir(parents=True, exist_ok=True)
    rows = [["student", *sheet.lessons, "total"]]
    for student, paper in papers.items():
        rows.append([student, *(f"{x:g}" for x in (*(q.points for q in paper), total(paper)))])
        text = _feedback(sheet, student, files[student], paper)
        (out / "feedback" / _file_name(student)).write_text(text, encoding="utf-8")
    table = table_text(map(as_text, row) for row in rows)
    (out / "grades.csv").write_text(table, encoding="utf-8-sig")  # or Excel guesses another


def _file_name(student: str) -> str:
    """Only letters and digits of an id reach it, and a digest keeps other ids apart."""
    plain = "".join(filter(lambda c: c.isascii() and c.isalnum(), student))
    digest = f"-{sha256(student.encode()).hexdigest()[:8]}" * (plain != student)
    return f"student-{plain}{digest}.txt"


def _feedback(sheet: Sheet, student: str, file: str, paper: list[Marked]) -> str:
    most = sum(each.version.question.points for each in paper)
    parts = [f"{sheet.name}, for {student}: {total(paper):g} of {most:g} points\nFrom {file}"]
    for index, each in enumerate(paper, 1):
        version, question = each.version, each.version.question
        lines = [f"{index}. {version.lesson.title}: {each.points:g} of {question.points:g}"]
        lines += [question.text, *version.stated]
        lines += [f"Your answer: {each.answer.strip() or 'none'}", each.mark.hint.strip()]
        lines += [f"Right answer: {version.key.solution}", version.key.table]
        lines += [*version.working, version.lesson.why]
        parts.append("\n".join(filter(None, lines)))
    return "\n\n".join(parts) + "\n"


def class_report(sheet: Sheet, papers: list[list[Marked]]) -> Iterator[str]:
    """How the class did on each question, and its commonest mistakes."""

    def mean(answers: list[Marked]) -> str:
        most = sum(each.version.question.points for each in answers) / len(papers)
        return f"mean {number(total(answers) / len(papers), 3)} of {most:g}"

    everything = [each for paper in papers for each in paper]
    yield f"{sheet.name}: {counted(len(papers), 'student')}, {mean(everything)}"
    for index, name in enumerate(sheet.lessons):
        answers = [paper[index] for paper in papers]
        right = sum(each.mark.correct for each in answers)
        yield f"{name}: {right} of {len(answers)} right, {mean(answers)}"
        mistakes = Counter(filter(None, map(_mistake, answers)))
        for mistake, count in mistakes.most_common(MISTAKES_NAMED):
            yield f"    {count} x {mistake}"


def _mistake(each: Marked) -> str:
    """A known one, or for a choice the option that was taken."""
    is_choice = ASKS[each.version.question.ask].form in ("choice", "choices")
    if each.mark.correct or each.mark.mistake or not is_choice:
        return each.mark.mistake
    options = ASKS[each.version.question.ask].pose(each.version.source).options
    chosen = read(each.version.source, each.answer)
    return f"chose {listed([label for name, label in options.items() if name in chosen])}"
