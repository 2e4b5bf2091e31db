"""Finding an MDP's rows in a CSV, a pasted table or a data frame."""

import re
from fractions import Fraction
from typing import Any

from gridrl import reading
from gridrl.errors import GridRLError
from gridrl.worlds.names import name_in, text_of
from gridrl.worlds.tables.rows import COLUMNS, DEVIATION, NO_ACTION, Rows

TITLE_ROWS = 10  # the header is looked for so far down
_NAMES = {
    "state": "s from fromstate currentstate source",
    "action": "a",
    "next state": "nextstate s' s2 snext nexts next to tostate state' newstate successor target",
    "probability": "p prob prob. pr chance t transitionprobability",
    "reward": "r rewards mean meanreward",
    DEVIATION: "sd std stdev sigma σ standarddeviation rewardsd rewardstd rewarddeviation",
}
_ALIASES = {alias: name for name, aliases in _NAMES.items() for alias in aliases.split()}


def _header(row: list[Any]) -> list[str] | None:
    """Its columns' names, if it is a header. T(s, a, s′) is T, and State (s) is State."""
    names = reading.column_names([re.sub(r"\(.*|-", "", str(name)) for name in row], _ALIASES)
    return names if "state" in names and {"next state", "probability"} & set(names) else None


def _filled_rows(table: Any) -> reading.Rows:
    return [row for row in reading.table_rows(table) if any(map(str, row))]


def is_table(text: str) -> bool:
    """Whether text is an MDP's table, and not a map. With no header, its actions must be words."""
    try:
        rows = _filled_rows("\n".join(text.strip().splitlines()[: 3 * TITLE_ROWS]))
    except GridRLError:
        return False

    def is_outcome(row: list[str]) -> bool:
        return len(row) in (5, 6) and None not in map(reading.number_in, row[3:])

    has_words = any(re.search(r"[^\W\d_]{2}", row[1]) for row in rows if row[1:])
    return any(map(_header, rows[:TITLE_ROWS])) or (has_words and all(map(is_outcome, rows)))


def entries_in(table: Any) -> reading.Rows:
    """Each row's `COLUMNS` as they are written. With no header, they come in that order."""
    rows = _filled_rows(table)
    for start, header in enumerate(rows[:TITLE_ROWS]):
        if names := _header(header):
            for lacking in sorted({"next state", "reward"} - set(names)):
                raise GridRLError(f"The header has no {lacking}. Use {', '.join(COLUMNS)}.")
            below = [row for row in rows[start:] if row != header]
            entries = reading.columns_of(names, below, [*COLUMNS, *{DEVIATION} & set(names)])
            for row in entries:
                row[1] = row[1] if "action" in names else NO_ACTION
                row[3] = row[3] if "probability" in names else "1"
            return entries
    if isinstance(table, str):
        return rows
    raise GridRLError(f"The data frame needs these columns: {', '.join(COLUMNS)}.")


def text_of_rows(rows: Rows) -> str:
    """As CSV that reads back the same, with a third as 1/3. An end with no name is None."""
    named = [(*map(text_of, row[:3]), *map(_written, row[3:])) for row in rows.named()]
    return reading.table_text([rows.headings, *named])


def _written(number: float) -> str:
    short, fraction = repr(number).removesuffix(".0"), Fraction(number).limit_denominator(1000)
    return str(fraction) if len(short) > 8 and float(fraction) == number else short


def rows_in(table: Any) -> reading.Rows:
    rows = entries_in(table)
    if not isinstance(table, str):
        return rows
    numbers = iter(reading.with_decimal_points([entry for row in rows for entry in row[3:]]))
    return [
        [*map(name_in, row[:2]), *map(_next_state, row[2:3]), *(next(numbers) for _ in row[3:])]
        for row in rows
    ]


def _next_state(text: str) -> Any:
    return None if text == "None" else name_in(text)
