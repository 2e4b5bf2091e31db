"""Cutting a bare map into the texts of its cells, whatever separates them."""

import ast
import csv
import re
from collections.abc import Callable
from functools import partial

from gridrl.editing import LETTERS
from gridrl.errors import GridRLError
from gridrl.world import FLOOR, MAX_SIDE, START, WALL, check_size

PLAIN = {"": FLOOR, ".": FLOOR, "_": FLOOR, "F": FLOOR, "#": WALL, "X": WALL, "S": START}
NUMBER = re.compile(r"[+-]?(\d+([.,]\d+|\.)?|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
LONGEST_LINE = 4000
_LIST_START = re.compile(r"^[ \t]*(?:\w{1,80}[ \t]*=[ \t]*)?(?=\[)", re.MULTILINE)
_CELL_WORDS = {"start", "goal", "wall", "pit", "hole", "floor", "exit"}

Rows = list[list[str]]
Splitter = Callable[[str], list[str]]


def cell_texts(text: str) -> Rows:
    lines = [line.strip(" ") for line in text.splitlines() if "```" not in line[:8]]
    listed = _LIST_START.search(text := "\n".join(lines))
    if listed and not any(_is_row(_letters(line)) for line in text[: listed.start()].split("\n")):
        rows = _from_list(text[listed.end() :])
    else:
        rows = _from_lines(lines)
    if not any(rows):
        raise GridRLError("There is no map here. Write rows of cells, such as S..G")
    check_size(len(rows), max(map(len, rows)))
    return rows


def _from_list(source: str) -> Rows:
    if source.count(",") > 2 * (MAX_SIDE + 1) ** 2 or len(source) > MAX_SIDE * LONGEST_LINE:
        raise GridRLError(f"The list is too long. Cut it to the limit of {MAX_SIDE}×{MAX_SIDE}.")
    mend = "Use only quoted text and numbers, with commas between them."
    try:
        listed = ast.literal_eval(source.strip())
    except SyntaxError as error:
        where = f"Line {error.lineno or 1}, column {error.offset or 1}"
        raise GridRLError(f"{where} of the list: {error.msg}. {mend}") from None
    except (ValueError, TypeError, OverflowError, MemoryError, RecursionError):
        raise GridRLError(f"The list holds a name or a formula. {mend}") from None
    if isinstance(listed, tuple) and len(listed) == 1:  # a comma after the closing bracket
        listed = listed[0]
    # Python joins neighbouring strings, so a forgotten comma shows as a row of the wrong length.
    if all(isinstance(row, str) for row in listed):
        split = _best_splitter([row for row in listed if row.strip()], spaces_count=True)
        return [split(row) for row in listed]
    for number, row in enumerate(listed, 1):
        if not isinstance(row, list | tuple):
            raise GridRLError(f"Row {number} is not a list. Write every row as a list, or as text.")
    try:
        return [[str(cell).strip() for cell in row] for row in listed]
    except ValueError:
        raise GridRLError("A number in the list is too long. Use a smaller reward.") from None


def _from_lines(lines: list[str]) -> Rows:
    filled = [line for line in lines if line.strip()]
    split = _best_splitter(filled)
    width = len(split(filled[-1])) if filled else 0
    top = 0
    for index in [index for index, line in enumerate(lines) if line.strip()][:-1]:
        if not _is_title(lines[index], split, width, set_apart=not lines[index + 1].strip()):
            break
        top = index + 1
    # A line of tabs alone is a row of floor if it is as wide as the map, and blank if not.
    rows = [
        split(line) for line in lines[top:] if line.strip() or line.count("\t") + 1 == width > 1
    ]
    return _without_margins([row for row in rows if row], top > 0, split is _DELIMITED["\t"])


def _without_margins(rows: Rows, titled: bool, tabbed: bool) -> Rows:
    """An empty cell is floor. But where a map writes its floor out, an empty edge is a margin."""
    used = [(r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if cell]
    if not used:
        return rows
    top, left = map(min, zip(*used, strict=True))
    bottom, right = map(max, zip(*used, strict=True))
    if any(PLAIN.get(rows[r][c].upper()) == FLOOR for r, c in used):
        return [row[left : right + 1] for row in rows[top : bottom + 1]]
    if titled and top:
        raise GridRLError("Row 1 is empty: a gap under the title, or floor? Write . for floor.")
    if tabbed and left:
        raise GridRLError(
            "Row 1, column 1: every row starts with a tab, which could be indentation or a column "
            "of floor. Write . for floor."
        )
    return rows


def _best_splitter(lines: list[str], spaces_count: bool = False) -> Splitter:
    """The way of splitting under which most rows, and then most of the cells, make sense."""
    longest = max(map(len, lines), default=0)
    if len(lines) > 2 * MAX_SIDE or longest > LONGEST_LINE:
        check_size(len(lines), longest)
    splitters = [split for mark, split in _DELIMITED.items() if mark in "".join(lines)]
    # Inside quotes, a space at the edge or a second space is no accident: it may stand for floor.
    if spaces_count and any(re.search(r"^ | $|  ", line) for line in lines) and not splitters:
        return list

    def sense(split: Splitter) -> tuple[int, float]:
        rows = list(map(split, lines))
        return sum(map(_is_row, rows)), _sensible([cell for row in rows for cell in row])

    return max([*splitters, str.split, _letters], key=sense)


def _delimited(separator: str, line: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]
    return [cell.strip() for cell in cells]


_DELIMITED: dict[str, Splitter] = {mark: partial(_delimited, mark) for mark in ";\t,"}


def _letters(line: str) -> list[str]:
    """A character a cell. Digits that touch could be one number or several, so they are spaced."""
    return [" ".join(run) for run in re.findall(r"\d+|.", line.strip())]


def _is_cell(text: str) -> bool:
    return text.upper() in PLAIN or text.upper() in LETTERS or bool(NUMBER.fullmatch(text))


def _sensible(cells: list[str]) -> float:
    return sum(map(_is_cell, cells)) / len(cells) if cells else 0


def _is_row(cells: list[str]) -> bool:
    return _sensible(cells) == 1


def _is_title(line: str, split: Splitter, width: int, set_apart: bool) -> bool:
    """Whether a line is words, and too unlike a row to be one with a slip in it."""
    cells = split(line)
    written = [cell for cell in cells if cell]
    if not re.search(r"[^\W\d_]" + ("" if set_apart else "{3}"), line):
        return False
    if max(_sensible(written), _sensible(re.findall(r"[^\s,;]", line))) > 0.6:
        return False
    if len(cells) != width:
        return True
    if not cells[0] or cells[0].lower() in _CELL_WORDS or _sensible(written) >= 0.5:
        return False
    return set_apart or " " in line or not _sensible(written)
