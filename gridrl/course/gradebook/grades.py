"""grades.csv, and how it differs from the last run's."""

from collections import defaultdict
from pathlib import Path

from gridrl.course.gradebook.by_hand import Papers
from gridrl.course.gradebook.spreadsheets import csv_file, guarded, points_in, read_rows, unguarded
from gridrl.course.grading import total
from gridrl.course.homework import Sheet
from gridrl.errors import GridRLError, quote
from gridrl.settings.homework import canonical_id
from gridrl.wording import counted, listed

STUDENTS_NAMED = 5

Grades = dict[str, dict[str, str]]  # by student, then by question


def grades_file(sheet: Sheet, papers: Papers) -> bytes:
    rows = [["student", *sheet.lessons, "total"]]
    for student, paper in papers.items():
        points = [f"{marked.points:g}" for marked in paper]
        rows.append([student, *points, f"{total(paper):g}"])
    return csv_file(list(map(guarded, rows)))


def earlier_grades(path: Path, sheet: Sheet) -> Grades:
    """Refuses a file that is not this sheet's, as it is about to be replaced."""
    if not path.exists():
        return {}
    rows, _ = read_rows(path)
    rows = [unguarded(row) for row in rows if row]
    if not rows:
        return {}
    header, *body = rows
    if header[0] != "student" or sheet.lessons.keys().isdisjoint(header[1:]):
        raise GridRLError(
            f"{path} does not hold marks for {quote(sheet.name)}. Move it, or give another --out."
        )
    return {row[0]: dict(zip(header[1:], row[1:], strict=False)) for row in body}


def differences(earlier: Grades, papers: Papers) -> list[str]:
    # A spreadsheet may have saved the file without the ids' leading zeros.
    student_of = {canonical_id(student).lstrip("0"): student for student in papers}
    student_of |= {canonical_id(student): student for student in papers}
    changed = defaultdict(list)
    gone = []
    for written, points in earlier.items():
        student = student_of.get(canonical_id(written))
        if student is None:
            gone.append(written)
            continue
        for marked in papers[student]:
            if points_in(points.get(marked.name, "")) != float(f"{marked.points:g}"):
                changed[marked.name].append(student)

    lines = []
    for question, students in changed.items():
        lines.append(f"{question}: {counted(len(students), 'mark')}, for {_some(students)}")
    if gone:
        lines.append(f"No longer marked: {_some(gone)}")
    return lines


def _some(students: list[str]) -> str:
    named = students[:STUDENTS_NAMED]
    if len(students) > len(named):
        named.append(f"{len(students) - len(named)} more")
    return listed(named)
