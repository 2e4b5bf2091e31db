"""The class list: one id on each line, or a course site's table."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gridrl.course.gradebook.spreadsheets import Row, is_blank, padded, plain_heading, read_rows
from gridrl.course.gradebook.uploaders import CANVAS, MOODLE
from gridrl.errors import GridRLError, quote
from gridrl.settings.homework import canonical_id
from gridrl.wording import counted, listed

# The headings of the id that a student knows, the likeliest first.
_ID_HEADINGS = [
    "sisuserid",
    "idnumber",
    "orgdefinedid",
    "sid",
    "studentid",
    "studentnumber",
    "sisloginid",
    "username",
    "id",
    "student",
]
_PARTICIPANT = re.compile(r"\D{3,}([0-9]+)")  # "Participant 51", in any language


class Member(NamedTuple):
    id: str  # empty if the site has none for them
    uploader: str  # such as "Canvas 4711". Empty if the table is not a site's.
    row: Row

    @property
    def student(self) -> str:
        return self.id or self.uploader


@dataclass(frozen=True)
class Roster:
    site: str  # CANVAS, MOODLE, or empty
    header: Row  # blank if the file has none
    preamble: list[Row]  # Canvas's rows of posting policies and points possible
    members: list[Member]
    id_column: int

    @property
    def students(self) -> list[str]:
        return [member.student for member in self.members]

    def described(self) -> str:
        students = counted(len(self.members), "student")
        if not any(member.id for member in self.members):
            return f"The roster has {students}, and no ids. --id-column names their column."
        column = column_name(self.header, self.id_column)
        return f"The roster has {students}, with ids from {column}. --id-column names another."

    def better_id_column(self, typed_ids: list[str]) -> int | None:
        """A column that holds more of these ids than the chosen one does."""
        typed = set(map(canonical_id, typed_ids))

        def matches(column: int) -> int:
            ids = {canonical_id(_id_in(member.row[column])) for member in self.members}
            return len(ids & typed)

        best = max(range(len(self.header)), key=matches)
        if matches(best) > matches(self.id_column):
            return best
        return None


def read_roster(path: Path, id_heading: str | None = None) -> Roster:
    rows = _table(path)
    site = _site_of(rows)
    header = [""] * len(rows[0])
    if site or _has_header(rows, id_heading):
        header = rows.pop(0)
    preamble = []
    if site == CANVAS:
        preamble = [row for row in rows if not row[header.index("ID")].strip()]
        rows = [row for row in rows if row not in preamble and not _is_test_student(row)]
    if not rows:
        raise GridRLError(f"{path} lists no student.")

    if id_heading:
        id_column = column_named(header, id_heading)
    else:
        id_column = _id_column(site, header, rows)
    members = []
    for row in rows:
        student_id = _id_in(row[id_column])
        if site == MOODLE and id_column == 0:
            student_id = ""  # no student knows their number as a participant
        members.append(Member(student_id, _uploader(site, header, row), row))
    return Roster(site, header, preamble, _each_once(members), id_column)


def column_name(header: Row, column: int) -> str:
    if header[column]:
        return f"the column {quote(header[column])}"
    return f"column {column + 1}"


def column_named(header: Row, name: str) -> int:
    """By its heading, or by its number from 1."""
    for column, heading in enumerate(header):
        if canonical_id(heading) == canonical_id(name):
            return column
    if name.isdecimal() and 1 <= int(name) <= len(header):
        return int(name) - 1
    raise GridRLError(f"The roster has no column {quote(name)}. {_choices(header)}")


def _choices(header: Row) -> str:
    if is_blank(header):
        return f"Give a column's number, from 1 to {len(header)}."
    return f"It has {listed([quote(heading) for heading in header if heading])}."


def _table(path: Path) -> list[Row]:
    """The filled rows, all of one width, without any title above them."""
    rows, _ = read_rows(path)
    rows = [row for row in rows if not is_blank(row)]
    if not rows:
        raise GridRLError(f"{path} lists no student.")
    for start, row in enumerate(rows):
        if sum(bool(cell.strip()) for cell in row) > 1:
            if _has_id_heading(row):
                rows = rows[start:]
            break
    width = max(map(len, rows))
    return [padded(row, width) for row in rows]


def _site_of(rows: list[Row]) -> str:
    header, *body = rows
    # The sites' importers are as strict about these headings.
    is_named = header[:2] == ["Student", "ID"] or header[:3] == ["LastName", "FirstName", "ID"]
    if is_named and "Section" in header:
        return CANVAS
    if not body or not all(_PARTICIPANT.fullmatch(row[0]) for row in body):
        return ""
    # In another language, a worksheet is known by its maximum grade.
    is_worksheet = header[0] == "Identifier" or maximum_column(body) is not None
    if is_worksheet and len(header) >= 6 and not _has_digit(header[0]):
        return MOODLE
    return ""


def maximum_column(rows: list[Row]) -> int | None:
    """Moodle's "Maximum grade" has one number, with decimals, all the way down."""
    for column in reversed(range(1, len(rows[0]))):
        cells = {row[column] for row in rows}
        if len(cells) == 1 and re.fullmatch("[0-9]+[.,][0-9]+", cells.pop()):
            return column
    return None


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _has_id_heading(row: Row) -> bool:
    if any(cell.strip().isdecimal() for cell in row[:2]):
        return False  # Sid may be a student's name
    return any(plain_heading(cell) in _ID_HEADINGS for cell in row)


def _has_header(rows: list[Row], id_heading: str | None) -> bool:
    first, *rest = rows
    if _has_id_heading(first):
        return True
    if id_heading and not id_heading.isdecimal():
        return True
    if not rest or (len(first) == 1 and len(rest) == 1):
        return False  # too few to tell, and no student must be lost
    # In any language, a heading is a word above ids that have digits.
    for column, heading in enumerate(first):
        if heading and not _has_digit(heading) and _holds_ids([row[column] for row in rest]):
            return True
    return False


def _is_test_student(row: Row) -> bool:
    return row[0] in ("Student, Test", "Test Student") or row[:2] == ["Student", "Test"]


def _is_mostly_filled(cells: list[str]) -> bool:
    return 2 * sum(bool(cell.strip()) for cell in cells) >= len(cells)


def _holds_ids(cells: list[str]) -> bool:
    """Whether each is one word with a digit in it, and no address or grade."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    are_words = all(re.fullmatch(r"#?[\w/-]+", cell) and _has_digit(cell) for cell in filled)
    return are_words and _is_mostly_filled(cells)


def _id_column(site: str, header: Row, rows: list[Row]) -> int:
    """It rests on the roster alone, so that `key` and `mark` agree."""
    columns = [[row[column] for row in rows] for column in range(len(header))]
    filled = [column for column, cells in enumerate(columns) if not is_blank(cells)]
    if len(filled) == 1:
        return filled[0]
    headings = list(map(plain_heading, header))
    if site == MOODLE:
        headings[0] = ""  # "Identifier" is "ID" in some languages
    for heading in _ID_HEADINGS:
        if heading in headings and _is_mostly_filled(columns[headings.index(heading)]):
            column = headings.index(heading)
            holds_names = heading == "student" and any(" " in cell for cell in columns[column])
            if not holds_names:
                return column

    candidates = []
    for column, cells in enumerate(columns):
        ids = [cell for cell in cells if cell.strip()]
        is_participant = site == MOODLE and column == 0
        if _holds_ids(cells) and len(set(ids)) == len(ids) and not is_participant:
            candidates.append(column)
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        for column, cells in enumerate(columns):
            if all("@" in cell for cell in cells):
                return column
        if site == MOODLE:
            return 0  # it shows no ids, but the files still say whose they are
    raise GridRLError(f"Name the roster's column of ids with --id-column. {_choices(header)}")


def _id_in(cell: str) -> str:
    return cell.strip().removeprefix("#")  # Brightspace writes #0071001


def _uploader(site: str, header: Row, row: Row) -> str:
    if site == CANVAS:
        return f"{CANVAS} {row[header.index('ID')].strip()}"
    if site == MOODLE:
        return MOODLE + " " + _PARTICIPANT.sub(r"\1", row[0])
    return ""


def _each_once(members: list[Member]) -> list[Member]:
    by_id: dict[str, Member] = {}
    for member in members:
        if not member.student:
            continue
        first = by_id.setdefault(canonical_id(member.student), member)
        if first.uploader != member.uploader:
            raise GridRLError(
                f"Two students on the roster have the id {quote(member.id)}. "
                "Correct it, or name another column with --id-column."
            )
    return list(by_id.values())
