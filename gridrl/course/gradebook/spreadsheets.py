"""CSV files as a spreadsheet or a course site saves them. A cell may have several lines."""

import csv
import re
from io import StringIO
from pathlib import Path

from gridrl.errors import GridRLError
from gridrl.reading import SEPARATORS, as_text

Row = list[str]


def read_rows(path: Path) -> tuple[list[Row], str]:
    """The rows, blank ones too, and the mark that separates their cells."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise GridRLError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise GridRLError(
            f'{path} is not CSV in UTF-8. In Excel, save it as "CSV UTF-8".'
        ) from None
    text = re.sub(r"\Asep=.\s*", "", text)
    separator = _separator(text)
    rows: list[Row] = []
    try:
        # Were it not strict, a quote that is never closed would swallow the rows after it.
        for row in csv.reader(StringIO(text, newline=""), delimiter=separator, strict=True):
            rows.append(row)
    except csv.Error as error:
        raise GridRLError(f"{path}, row {len(rows) + 1}: Check its quotes ({error}).") from None
    return rows, separator


def _separator(text: str) -> str:
    """The commonest mark, outside quotes, in the first line that has any."""
    for line in re.sub('"[^"]*"', "", text).splitlines():
        mark = max(SEPARATORS, key=line.count)
        if mark in line:
            return mark
    return ","


def csv_file(rows: list[Row], separator: str = ",") -> bytes:
    text = StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode("utf-8-sig", "replace")  # without the mark, Excel guesses


def guarded(row: Row) -> Row:
    """Stops a spreadsheet from running a cell as a formula."""
    return [str(as_text(cell)) for cell in row]


def unguarded(row: Row) -> Row:
    return [cell[1:] if as_text(cell[1:]) == cell else cell for cell in row]


def padded(row: Row, width: int) -> Row:
    return row + [""] * (width - len(row))


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def plain_heading(heading: str) -> str:
    """As it is compared: "SIS User ID" is sisuserid."""
    return re.sub(r"[\W_]", "", heading.casefold())


def points_in(cell: str) -> float | None:
    """A decimal comma will do. 1/2 will not, as it may mean one point of two."""
    if re.fullmatch(r"[0-9]+[.,]?[0-9]*|[.,][0-9]+", cell.strip()):
        return float(cell.replace(",", "."))
    return None
