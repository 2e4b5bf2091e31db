"""Finding an MDP's rows in a CSV, a pasted table or a data frame, and writing them as a CSV."""

import re
from collections.abc import Sequence
from fractions import Fraction

from gridrl import reading
from gridrl.errors import GridRLError
from gridrl.worlds.names import Name, name_in, text_of
from gridrl.worlds.tables.rows import COLUMNS, DEVIATION, NO_ACTION, Rows

TITLE_ROWS = 10  # the header is looked for in so many rows
ACTION = COLUMNS.index("action")
NEXT_STATE = COLUMNS.index("next state")
PROBABILITY = COLUMNS.index("probability")  # the names come before it, and the rest are numbers

_OTHER_HEADINGS = {
    "state": "s from fromstate currentstate source",
    "action": "a",
    "next state": "nextstate s' s2 snext nexts next to tostate state' newstate successor target",
    "probability": "p prob prob. pr chance t transitionprobability",
    "reward": "r rewards mean meanreward",
    DEVIATION: "sd std stdev sigma σ standarddeviation rewardsd rewardstd rewarddeviation",
}
_ALIASES = {alias: name for name, aliases in _OTHER_HEADINGS.items() for alias in aliases.split()}
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")


def is_table(text: str) -> bool:
    """Whether text is an MDP's table, and not a map. With no header, its actions must be words."""
    first_lines = text.strip().splitlines()[: 3 * TITLE_ROWS]
    try:
        rows = _filled_rows("\n".join(first_lines))
    except GridRLError:
        return False
    if any(_header_names(row) for row in rows[:TITLE_ROWS]):
        return True
    if not all(_is_outcome(row) for row in rows):
        return False
    return any(_TWO_LETTERS.search(row[ACTION]) for row in rows)


def _is_outcome(row: list[str]) -> bool:
    """Whether a row is three names, and then two or three numbers."""
    if len(row) not in (5, 6):
        return False
    return all(reading.number_in(entry) is not None for entry in row[PROBABILITY:])


def _filled_rows(table: object) -> reading.RawRows:
    return [row for row in reading.table_rows(table) if any(str(entry) for entry in row)]


def _header_names(row: Sequence[object]) -> list[str] | None:
    """The names of the columns, or None if the row is not a header."""
    # Hyphens and brackets are dropped: T(s, a, s′) is T, and State (s) is State.
    headings = [re.sub(r"\(.*|-", "", str(heading)) for heading in row]
    names = reading.column_names(headings, _ALIASES)
    if "state" in names and ("next state" in names or "probability" in names):
        return names
    return None


def entries_in(table: object) -> reading.RawRows:
    """Each row's `COLUMNS` as they are written, from text or a data frame.

    With no header, the columns must come in that order.
    """
    rows = _filled_rows(table)
    for index, header in enumerate(rows[:TITLE_ROWS]):
        names = _header_names(header)
        if names:
            below = [row for row in rows[index:] if row != header]  # the header may be repeated
            return _entries_under(names, below)
    if isinstance(table, str):
        return rows
    raise GridRLError(f"The data frame needs these columns: {', '.join(COLUMNS)}.")


def _entries_under(names: list[str], rows: reading.RawRows) -> reading.RawRows:
    """A table may leave out the actions if there is only one, and probabilities that are all 1."""
    for needed in ("next state", "reward"):
        if needed not in names:
            raise GridRLError(f"The header has no {needed}. Use {', '.join(COLUMNS)}.")
    wanted = (*COLUMNS, DEVIATION) if DEVIATION in names else COLUMNS
    entries = reading.columns_of(names, rows, wanted)
    for row in entries:
        if "action" not in names:
            row[ACTION] = NO_ACTION
        if "probability" not in names:
            row[PROBABILITY] = "1"
    return entries


def rows_in(table: object) -> reading.RawRows:
    """The table's entries, with the names that its texts spell. The numbers stay as text."""
    rows = entries_in(table)
    if not isinstance(table, str):
        return rows
    # Whether a comma is a decimal comma depends on all the numbers in the table.
    all_numbers = [entry for row in rows for entry in row[PROBABILITY:]]
    with_points = iter(reading.with_decimal_points(all_numbers))
    named_rows = []
    for row in rows:
        names = [_name_in_column(text, column) for column, text in enumerate(row[:PROBABILITY])]
        numbers = [next(with_points) for _ in row[PROBABILITY:]]
        named_rows.append([*names, *numbers])
    return named_rows


def _name_in_column(text: str, column: int) -> Name | None:
    if column == NEXT_STATE and text == "None":
        return None
    return name_in(text)


def text_of_rows(rows: Rows) -> str:
    """As CSV that reads back the same, with a third as 1/3. An end with no name is None."""
    lines: list[Sequence[str]] = [rows.headings]
    for row in rows.named():
        names = map(text_of, row[:PROBABILITY])
        numbers = map(_written, row[PROBABILITY:])
        lines.append([*names, *numbers])
    return reading.table_text(lines)


def _written(number: float) -> str:
    """As a decimal, unless that is long and a simple fraction is exactly the same."""
    decimal = repr(number).removesuffix(".0")
    if len(decimal) > 8:
        fraction = Fraction(number).limit_denominator(1000)
        if float(fraction) == number:
            return str(fraction)
    return decimal
