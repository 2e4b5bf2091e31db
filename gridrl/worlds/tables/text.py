"""Finding an MDP's rows in a CSV, a pasted table or a data frame, and writing them as a CSV."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain
from typing import Any

from gridrl import reading
from gridrl.errors import GridRLError, quote
from gridrl.worlds.names import Name, name_in, text_of
from gridrl.worlds.tables.endings import Flagged, terminal_states
from gridrl.worlds.tables.rows import COLUMNS, DEVIATION, NO_ACTION, Rows

TITLE_ROWS = 10  # the header is looked for in so many rows
STATE = COLUMNS.index("state")
ACTION = COLUMNS.index("action")
NEXT_STATE = COLUMNS.index("next state")
PROBABILITY = COLUMNS.index("probability")  # the names come before it, and the rest are numbers
REWARD = COLUMNS.index("reward")
DONE = "done"  # a column that says whether an outcome ends the episode
FORMS = (
    "An MDP is read from a table with a row for each outcome, as CSV, pasted cells or Markdown. "
    f"Its header names the columns {', '.join(COLUMNS)}. A world file in JSON is read too."
)

_OTHER_HEADINGS = {
    "state": "s from fromstate statefrom idstatefrom startstate currentstate source origin",
    "action": "a act idaction actionid",
    "next state": (
        "nextstate statenext s' state' sp sprime s2 snext nexts next to tostate stateto idstateto "
        "endstate newstate successor target destination"
    ),
    "probability": "p prob prob. proba pr chance t transitionprobability transitionprob transprob",
    "reward": "r rew immediatereward rewards mean meanreward",
    DEVIATION: "sd std stdev sigma σ standarddeviation rewardsd rewardstd rewarddeviation",
    DONE: "isdone terminated terminal isterminal ended",
}
_ALIASES = {alias: name for name, aliases in _OTHER_HEADINGS.items() for alias in aliases.split()}
# Columns that cannot change the MDP: row numbers, remarks, and the names in a grid's own table.
_REMARK = re.compile(
    r"index|level0|unnamed:0|#|id|row|no\.?|notes?|comments?|remarks?|description|(next)?cell|move"
)
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}
# The bar in the book's heading p(s′ | s, a) would split a Markdown table's cell.
_CONDITIONAL = re.compile(r"(?<=\b[pP])\(s['′’] ?\\?\| ?s, ?a\)")
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
_THREE_LETTERS = re.compile(r"[^\W\d_]{3}")


def _first_rows(text: str) -> reading.RawRows:
    first_lines = text.strip().splitlines()[: 3 * TITLE_ROWS]
    try:
        return _filled_rows("\n".join(first_lines))
    except GridRLError:
        return []


def is_table(text: str) -> bool:
    """Whether text is an MDP's table, and not a map. With no header, its actions must be words."""
    rows = _first_rows(text)
    if any(_header_names(row) for row in rows[:TITLE_ROWS]):
        return True
    outcomes = [row for row in rows if _is_outcome(row)]
    if not outcomes or not _is_outcome(rows[0]) or 2 * len(outcomes) < len(rows):
        return False
    return any(_TWO_LETTERS.search(row[ACTION]) for row in outcomes)


def resembles_table(text: str) -> bool:
    """Whether text that cannot be read has words and numbers as a table does, and no map does."""
    rows = _first_rows(text)
    if len(rows) < 2:
        return False
    header, *body = rows
    is_new_words = all(map(_TWO_LETTERS.search, header)) and set(header).isdisjoint(chain(*body))
    if is_new_words and len(header) >= 3 and len(header) == len(body[0]):
        return True
    mixed = [row for row in rows if _has_word_and_number(row)]
    return 2 * len(mixed) > len(rows)


def _has_word_and_number(row: list[str]) -> bool:
    has_number = any(reading.number_in(entry) is not None for entry in row)
    return has_number and any(map(_THREE_LETTERS.search, row))


def _is_outcome(row: list[str]) -> bool:
    """Whether a row is three names, and then two or three numbers."""
    if len(row) not in (5, 6):
        return False
    return all(reading.number_in(entry) is not None for entry in row[PROBABILITY:])


def _filled_rows(table: object) -> reading.RawRows:
    separator = None
    if isinstance(table, str):
        table = _CONDITIONAL.sub("", table)
        separator = _separator_in_header(table)
    rows = reading.table_rows(table, separator)
    return [row for row in rows if any(str(entry) for entry in row)]


def _separator_in_header(text: str) -> str | None:
    """The header decides, as the names below it may hold any mark."""
    for line in reading.filled_lines(text)[:TITLE_ROWS]:
        for separator in reading.SEPARATORS:
            if separator in line and _header_names(reading.split(line, separator)):
                return separator
    return None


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
    _refuse_unknown_columns(names, rows)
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
    if DONE in names:
        flags = [_truth(entry) for (entry,) in reading.columns_of(names, rows, [DONE])]
        return _with_endings(entries, flags)
    return entries


def _refuse_unknown_columns(names: list[str], rows: reading.RawRows) -> None:
    """Any of them could be a probability, a cost or an ending, so none is dropped."""
    for index, name in enumerate(names):
        is_row_number = index == 0 and name == ""  # as pandas writes it
        is_behind_probability = name == "count" and "probability" in names
        is_harmless = is_row_number or is_behind_probability or _REMARK.fullmatch(name)
        if name in _OTHER_HEADINGS or is_harmless:
            continue
        if any(str(row[index]) for row in rows if index < len(row)):
            column = f"The column {quote(name)}" if name else f"Column {index + 1}, with no name,"
            raise GridRLError(
                f"{column} is not one that a table has: {', '.join(_OTHER_HEADINGS)}. Rename it "
                "to one of those, or to note if it changes nothing."
            )


def _truth(entry: object) -> bool:
    text = str(entry).lower().removesuffix(".0")
    if text not in _TRUTH:
        raise GridRLError(f"{quote(entry)} is in the column {DONE}. Write true or false there.")
    return _TRUTH[text]


def _with_endings(entries: reading.RawRows, flags: list[bool]) -> reading.RawRows:
    """The same MDP with no flags: a row that is done leads to a terminal state."""
    outcomes = []
    for row, done in zip(entries, flags, strict=True):
        state = _spelled(row[STATE])
        next_state = _spelled(row[NEXT_STATE])
        pays = reading.number_in(str(row[REWARD])) != 0
        outcomes.append(Flagged(state, next_state, pays, done))
    terminal = terminal_states(outcomes) - {""}
    unnamed_end = end_text(row[STATE] for row in entries)

    kept = []
    for row, outcome in zip(entries, outcomes, strict=True):
        if outcome.state in terminal:
            continue
        if outcome.done and outcome.next_state not in terminal:
            row[NEXT_STATE] = unnamed_end
        kept.append(row)
    return kept


def _spelled(entry: object) -> str:
    """The text of the name that an entry spells, so that 1 and 1.0 are alike."""
    return text_of(name_in(text_of(entry)))


def end_text(states_with_rows: Iterable[Name]) -> str:
    """How a table writes an end with no name: None, or None* if a state is called None."""
    taken = set(map(text_of, states_with_rows))
    text = "None"
    while text in taken:
        text += "*"
    return text


def rows_in(table: object) -> reading.RawRows:
    """The table's entries, with the names that its texts spell. The numbers stay as text."""
    rows = entries_in(table)
    if isinstance(table, str):
        rows = _with_names(rows)
    unnamed_end = end_text(row[STATE] for row in rows)
    # pandas keeps None as a blank.
    endings = [unnamed_end] if isinstance(table, str) else [unnamed_end, ""]
    for row in rows:
        if len(row) > NEXT_STATE and row[NEXT_STATE] in endings:
            row[NEXT_STATE] = None
    return rows


def _with_names(rows: reading.RawRows) -> reading.RawRows:
    # Whether a comma is a decimal comma depends on all the numbers in the table.
    all_numbers = [entry for row in rows for entry in row[PROBABILITY:]]
    with_points = iter(reading.with_decimal_points(all_numbers))
    named_rows = []
    for row in rows:
        names = [name_in(text) for text in row[:PROBABILITY]]
        numbers = [next(with_points) for _ in row[PROBABILITY:]]
        named_rows.append([*names, *numbers])
    return named_rows


def written_rows(rows: Rows) -> list[tuple[Any, ...]]:
    """The rows, with their names as text."""
    named = rows.named()
    unnamed_end = end_text(row[STATE] for row in named)
    written = []
    for state, action, next_state, *numbers in named:
        next_text = unnamed_end if next_state is None else text_of(next_state)
        written.append((text_of(state), text_of(action), next_text, *numbers))
    return written


def text_of_rows(rows: Rows) -> str:
    """As CSV that reads back the same, with a third as 1/3."""
    lines: list[Sequence[str]] = [rows.headings]
    for row in written_rows(rows):
        names = row[:PROBABILITY]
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
