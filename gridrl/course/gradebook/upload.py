"""What goes back to the course site: its own table filled in, and a zip of feedback."""

import re
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from gridrl.course.gradebook.roster import Roster, column_named, maximum_column
from gridrl.course.gradebook.spreadsheets import Row, csv_file, guarded, is_blank, points_in
from gridrl.course.gradebook.uploaders import CANVAS, MOODLE

_CANVAS_NUMBER = re.compile(r" \([0-9]+\)$")  # as in "Sheet 1 (881)"
_BRIGHTSPACE_END = "End-of-Line Indicator"


def grade_column(roster: Roster, sheet_name: str, heading: str | None) -> int | None:
    """The column for the totals, or None where that is in doubt."""
    if heading:
        titles = [_CANVAS_NUMBER.sub("", each) for each in roster.header]
        if titles.count(heading) == 1:
            return titles.index(heading)
        return column_named(roster.header, heading)
    if roster.site == MOODLE:
        if "Grade" in roster.header:
            return roster.header.index("Grade")
        maximum = maximum_column([member.row for member in roster.members])
        return maximum - 1 if maximum else None

    titles_by_column = _assignments(roster)
    name = re.escape(sheet_name.casefold())
    # "Sheet 1" is in "RL Sheet 1: MDPs", but not in "Sheet 10" or "Sheet 1.2".
    for pattern in (f"^{name}$", rf"(?<!\w){name}(?!\.?\w)"):
        found = [column for column, title in titles_by_column.items() if re.search(pattern, title)]
        if len(found) == 1:
            return found[0]
    if roster.site == CANVAS and len(titles_by_column) == 1:
        [column] = titles_by_column
        if is_blank([member.row[column] for member in roster.members]):
            return column
    return None


def _assignments(roster: Roster) -> dict[int, str]:
    titles = {}
    for column, heading in enumerate(roster.header):
        if roster.site != CANVAS or _CANVAS_NUMBER.search(heading):
            titles[column] = _CANVAS_NUMBER.sub("", heading).casefold()
    return titles


def site_maximum(roster: Roster, column: int) -> float | None:
    if roster.site == MOODLE and column + 1 < len(roster.header):
        return points_in(roster.members[0].row[column + 1])
    for row in roster.preamble:
        if "Points Possible" in row[0]:
            return points_in(row[column])
    return None


def upload_file(roster: Roster, column: int, totals: dict[str, float]) -> bytes:
    """It has only these students and this assignment, so it can overwrite no other grade."""
    rows = [roster.header, *roster.preamble]
    for member in roster.members:
        if member.student in totals:
            row = list(member.row)
            row[column] = f"{totals[member.student]:g}"
            rows.append(row)
    if roster.site == MOODLE:
        return csv_file(list(map(_worksheet_row, rows)))

    if roster.site == CANVAS:
        kept = [*range(roster.header.index("Section") + 1), column]
    else:
        kept = [roster.id_column, column]
    if _BRIGHTSPACE_END in roster.header:
        kept.append(roster.header.index(_BRIGHTSPACE_END))
    return csv_file([guarded([row[each] for each in kept]) for row in rows])


def _worksheet_row(row: Row) -> Row:
    """Moodle reads back "-" for no date, and the lecturer's comment in the last column."""
    cells = ["-" if cell == "'-" else cell for cell in guarded(row[:-1])]
    return [*cells, row[-1]]


def feedback_zip(texts: dict[str, str]) -> bytes:
    """From each file's name, and its text."""
    content = BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, text in texts.items():
            # A browser shows a text file as UTF-8 only if it has the byte order mark.
            archive.writestr(name.encode(errors="replace").decode(), text.encode("utf-8-sig"))
    return content.getvalue()
