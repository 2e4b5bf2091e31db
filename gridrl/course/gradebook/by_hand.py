"""by-hand.csv, where the lecturer gives points and comments. No entry is ever taken out of it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from gridrl.course.gradebook import spreadsheets
from gridrl.course.gradebook.spreadsheets import Row, is_blank, padded, plain_heading, points_in
from gridrl.course.grading import Examiner, Marked
from gridrl.course.hand_ins import HandIn
from gridrl.course.homework import Sheet
from gridrl.errors import GridRLError, quote
from gridrl.settings.homework import canonical_id

COLUMNS = [
    "student",
    "question",
    "answer",
    "points",
    "comment",
    "most",
    "automatic",
    "why",
    "fingerprint",
]
_NEEDED = ["student", "question", "points"]
_REWRITTEN = set(COLUMNS) - {"points", "comment"}  # the other columns are the lecturer's
_ROUNDED_ID = re.compile(r"[0-9][.,]?[0-9]*E\+[0-9]+")  # what Excel makes of a long id
_NOT_COUNTED = "Kept, but not counted."
_NEW_AUTOMATIC = "It accepted an automatic mark that has since changed."
_NEW_ANSWER = "The answer has changed since you marked it."

Papers = dict[str, list[Marked]]  # by student


def fingerprint(hand_in: HandIn, question: str) -> str:
    """It tells which answer a row is about, as a spreadsheet may turn 1/2 into a date."""
    parts = [canonical_id(hand_in.student), question, hand_in.answers.get(question, "")]
    digest = sha256("\n".join(parts).encode()).hexdigest()
    return f"x{digest[:8]}"  # the letter keeps it from being read as a number


@dataclass
class Entry:
    """A row of the file."""

    headings: list[str]
    cells: Row
    number: int = 0  # as a spreadsheet counts rows

    def __getitem__(self, column: str) -> str:
        return self.cells[self.headings.index(column)].strip()

    def __setitem__(self, column: str, text: str) -> None:
        self.cells[self.headings.index(column)] = text

    @property
    def points(self) -> float | None:
        return points_in(self["points"])

    @property
    def accepts_automatic(self) -> bool:
        """Whether its points only repeat the mark that gridrl gave."""
        return self.points is not None and self.points == points_in(self["automatic"])

    @property
    def is_filled_in(self) -> bool:
        columns = zip(self.headings, self.cells, strict=True)
        return any(cell.strip() for heading, cell in columns if heading not in _REWRITTEN)


class ByHand:
    """The lecturer's entries, laid over the automatic marks."""

    def __init__(
        self, path: Path, sheet: Sheet, examiner: Examiner, hand_ins: dict[str, HandIn]
    ) -> None:
        self._path = path
        self._sheet = sheet
        self._examiner = examiner
        self._hand_ins = hand_ins
        self._header = list(COLUMNS)
        self._separator = ","
        self._counted: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        self._set_aside: list[Entry] = []
        self._rows: list[Entry] = []
        self.lowered: list[str] = []  # a line for each entry that is below the automatic mark
        self.mistakes: list[str] = []  # rows that cannot be used
        self.waiting: dict[str, list[str]] = defaultdict(list)  # by student, the questions

    def applied_to(self, papers: Papers, roster: list[str]) -> Papers:
        """With a paper, too, for each student who has points but no hand-in."""
        papers = dict(papers)
        for entry in self._read():
            try:
                self._take(entry, papers, roster)
            except GridRLError as error:
                self.mistakes.append(f"Row {entry.number}: {error}")
        students = sorted(papers, key=canonical_id)
        final: Papers = {student: [] for student in students}
        # Question by question, which is the order to mark in.
        for index in range(len(self._sheet.lessons)):
            for student in students:
                final[student].append(self._settled(student, papers[student][index]))
        return final

    def file(self) -> bytes:
        rows = [self._header] + [entry.cells for entry in self._rows + self._set_aside]
        return spreadsheets.csv_file(list(map(spreadsheets.guarded, rows)), self._separator)

    def not_counted(self) -> list[str]:
        return [
            f"{self._path.name}: {entry['student']}, {entry['question']}: {entry['why']}"
            for entry in self._set_aside
        ]

    def _read(self) -> list[Entry]:
        if not self._path.exists():
            return []
        rows, self._separator = spreadsheets.read_rows(self._path)
        numbered = [(number, row) for number, row in enumerate(rows, 1) if not is_blank(row)]
        if not numbered:
            return []
        header = spreadsheets.unguarded(numbered.pop(0)[1])
        headings = list(map(plain_heading, header))
        for column in COLUMNS:
            if headings.count(column) > 1 or (column in _NEEDED and column not in headings):
                raise GridRLError(f"The first row of {self._path} must name {quote(column)} once.")
        # Notes beside the table, under no heading, stay in columns of their own.
        width = max(len(row) for row in rows)
        missing = [column for column in COLUMNS if column not in headings]
        self._header = padded(header, width) + missing
        entries = [self._entry(spreadsheets.unguarded(row), number) for number, row in numbered]
        return [entry for entry in entries if entry.is_filled_in]

    def _entry(self, cells: Row, number: int = 0) -> Entry:
        headings = list(map(plain_heading, self._header))
        return Entry(headings, padded(cells, len(headings)), number)

    def _take(self, entry: Entry, papers: Papers, roster: list[str]) -> None:
        question = self._question(entry)
        student = self._student(entry, question, [*papers, *roster])
        entry["question"] = question
        entry["student"] = student
        if entry["points"] and entry.points is None:
            raise GridRLError(f"The points, {quote(entry['points'])}, must be a number, 0 or more.")

        reason = self._why_not_counted(entry)
        if reason:
            entry["why"] = f"{_NOT_COUNTED} {reason}"
            self._set_aside.append(entry)
            return
        if student not in papers:
            if roster and student not in roster:
                raise GridRLError(f"{quote(student)} has no hand-in, and is not on the roster.")
            papers[student] = self._examiner.marked(HandIn(self._sheet.name, student, {}))

        [marked] = [marked for marked in papers[student] if marked.name == question]
        most = marked.most
        if entry.accepts_automatic and entry.points != marked.points:
            entry["why"] = f"{_NOT_COUNTED} {_NEW_AUTOMATIC} It is now {marked.points:g}."
            self._set_aside.append(entry)
            return
        if entry.points is not None:
            if entry.points > most:
                raise GridRLError(f"{question} has at most {most:g}, not {entry.points:g} points.")
            for other in self._counted[student, question]:
                if other.points not in (None, entry.points):
                    raise GridRLError(
                        f"Row {other.number} gives {quote(student)} other points for {question}."
                    )
        self._counted[student, question].append(entry)

    def _question(self, entry: Entry) -> str:
        questions = self._sheet.lessons
        if entry["question"] in questions:
            return entry["question"]
        for question in questions:
            if question.casefold() == entry["question"].casefold():
                return question
        raise GridRLError(f"The sheet has no question {quote(entry['question'])}.")

    def _student(self, entry: Entry, question: str, students: list[str]) -> str:
        """A spreadsheet drops an id's leading zeros, and rounds a long one."""
        written = canonical_id(entry["student"])
        if not written:
            raise GridRLError("It names no student.")
        is_rounded = _ROUNDED_ID.fullmatch(entry["student"])
        alike = {each for each in students if canonical_id(each).lstrip("0") == written.lstrip("0")}
        suspects = set(students) if is_rounded else alike
        for student in sorted(suspects):
            if entry["fingerprint"] and entry["fingerprint"] == self._print_of(student, question):
                return student
        for student in alike:
            if canonical_id(student) == written or len(alike) == 1:
                return student
        if alike or is_rounded:
            raise GridRLError(f"Write the id {quote(entry['student'])} in full, as text.")
        return entry["student"]

    def _print_of(self, student: str, question: str) -> str:
        if student not in self._hand_ins:
            return ""
        return fingerprint(self._hand_ins[student], question)

    def _why_not_counted(self, entry: Entry) -> str:
        present = self._print_of(entry["student"], entry["question"])
        if not present and entry.points is None:
            return "It has no points, and the student has no hand-in."
        if not entry["fingerprint"] or entry["fingerprint"] == present:
            return ""
        if present:
            return f"{_NEW_ANSWER} The new answer has its own row."
        return "Its hand-in is gone. To count it anyway, empty its fingerprint."

    def _settled(self, student: str, marked: Marked) -> Marked:
        """The mark that counts. It gets a row if it has an entry, or needs one."""
        why = marked.flag
        for old in self._set_aside:
            is_this = old["student"] == student and old["question"] == marked.name
            if is_this and old.points is not None and _NEW_ANSWER in old["why"]:
                why = f"{_NEW_ANSWER} {marked.flag}".strip()
        entries = self._counted[student, marked.name]
        if why and not entries:
            entries = [self._entry([])]
        if not entries:
            return marked

        for entry in entries:
            entry["student"] = student
            entry["question"] = marked.name
            entry["answer"] = marked.answer
            entry["most"] = f"{marked.most:g}"
            entry["automatic"] = f"{marked.points:g}"
            entry["why"] = why or "Your own entry."
            entry["fingerprint"] = self._print_of(student, marked.name)
        self._rows += entries

        points = next((entry.points for entry in entries if entry.points is not None), None)
        if points is not None and points < marked.points:
            self.lowered.append(
                f"{self._path.name}: {student}, {marked.name}: Your {points:g} counts, though the "
                f"automatic mark is {marked.points:g}."
            )
        if why and points is None:
            self.waiting[student].append(marked.name)
        comments = dict.fromkeys(entry["comment"] for entry in entries if entry["comment"])
        return marked.by_hand(points, "\n".join(comments))
