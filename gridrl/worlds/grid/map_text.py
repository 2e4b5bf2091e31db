"""Cutting a bare map into the texts of its cells, whatever separates them."""

import re
from collections.abc import Callable, Collection
from functools import partial
from itertools import dropwhile

from gridrl.errors import GridRLError
from gridrl.reading import NUMBER, Rows, is_ruled, nested, separator_of, split, unquoted
from gridrl.worlds.grid.cells import MAX_SIDE
from gridrl.worlds.grid.fields import check_size

FLOORS = frozenset("._Ff")
USUAL = FLOORS | frozenset("#XxSsGgHhPpCc")
LONGEST_LINE = 4000

_LIST_START = re.compile(r"(?:\s*# .*\n)*\s*(?:\w{1,80} *= *)?([\[{])")
_SIZE_LINE = re.compile(r"\s*([0-9]{1,2})[ ,;x×\t]+([0-9]{1,2})\s*")


def cell_texts(text: str, named: Collection[str]) -> Rows:
    """The map's rows. `named` holds the symbols that a legend explains."""
    rows = _rows(_without_heading(text.lstrip("\r\n").splitlines(), named), named)
    if not any(cell.strip() for row in rows for cell in row):
        raise GridRLError("There is no map here. Write rows of cells, such as S..G")
    check_size(len(rows), max(map(len, rows)))
    return rows


def title_advice(rows: Rows, named: Collection[str]) -> str:
    """A sentence to add to a refusal, if the first row holds words."""
    if not _has_word("".join(rows[0]), named):
        return ""
    return " If row 1 is a title, delete it or put a blank line under it."


def _rows(lines: list[str], named: Collection[str]) -> Rows:
    text = "\n".join(lines)
    if (listed := _LIST_START.match(text)) and listed[1] not in named:
        return _from_list(text[listed.start(1) :], named)
    filled = [line for line in lines if line.strip()]
    second = "".join(filled[1:2]).replace(" ", "")
    if "|" in second and is_ruled(second) and "|" not in named:
        return [split(line, "|") for line in filled[:1] + filled[2:]]

    cut = _splitter(filled, named)
    if cut is list:
        has_spaces = " " in named or any(" " in line.strip() for line in filled)
        if FLOORS & set(text) and not has_spaces:
            return [list(line.strip()) for line in filled]
        indent = min((len(line) - len(line.lstrip()) for line in filled), default=0)
        lines, filled = [line[indent:] for line in lines], [line[indent:] for line in filled]
    # A line of tabs or spaces alone is a row if it is as wide as the map, and blank if not.
    width = len(cut(filled[-1])) if filled else 0
    return [cut(line) for line in lines if line.strip() or len(cut(line)) == width > 0]


def _splitter(lines: list[str], named: Collection[str]) -> Callable[[str], list[str]]:
    """What separates the cells: semicolons, tabs, commas, spaces, or nothing."""
    longest = max(map(len, lines), default=0)
    if len(lines) > 2 * MAX_SIDE or longest > LONGEST_LINE:
        check_size(len(lines), longest)
    words = [word for line in lines for word in line.split()]
    cells = [word for word in words if len(word) == 1 or _is_cell(word, named)]
    only_cells = len(cells) == len(words)
    separator = separator_of(lines, excluded={"|", *named})
    if not separator and only_cells and any("\t" in line for line in lines):
        separator = "\t"
    if separator:
        return partial(split, separator=separator)
    is_spaced = " " not in named and 2 * sum(" " in line.strip() for line in lines) >= len(lines)
    if is_spaced and 2 * len(cells) > len(words) and not _is_drawing(lines):
        return str.split
    one_column = only_cells and len(words) == len(lines) and len(set(map(len, words))) > 1
    return str.split if one_column else list


def _is_drawing(lines: list[str]) -> bool:
    """Whether the spaces may be floor, as in "#  S  #", and not what separates the cells."""
    text = "\n".join(lines)
    is_ragged = len({len(line.split()) for line in lines}) > 1
    if is_ragged and len(set(map(len, lines))) == 1:
        return True
    if FLOORS & set(text) or re.search(r"\d", text):
        return False
    return is_ragged or bool(re.search(r"\S  +\S", text))


def _from_list(source: str, named: Collection[str]) -> Rows:
    """Rows in brackets, as code writes them or NumPy prints them, with commas or without."""
    items = nested(source)
    if len(items) == 1:
        items = items[0]
    if all(isinstance(row, str) and row[-1] in "'\"" for row in items):
        lines = [unquoted(row) for row in items]
        return list(map(_splitter(lines, named), lines))
    for number, row in enumerate(items, 1):
        if not isinstance(row, list) or not all(isinstance(cell, str) for cell in row):
            raise GridRLError(
                f"Row {number} of the list is not a row of cells. Write every row as a list, or "
                "every row as quoted text, with no name or formula."
            )
    rows = [[unquoted(cell) for cell in row] for row in items]
    # A quoted blank is floor that was written on purpose, unlike a spreadsheet's empty cell.
    return [[cell if cell in named else cell.strip() or "_" for cell in row] for row in rows]


def _without_heading(lines: list[str], named: Collection[str]) -> list[str]:
    """Drop a title above a blank line, and a line that gives the map's own size."""
    gap = next((i for i, line in enumerate(lines[:MAX_SIDE]) if not line.strip(" \t,;")), 0)
    title, below = lines[:gap], lines[gap + 1 :]
    # A row of separators alone is a gap only where empty cells are not the floor.
    set_apart = title and (not lines[gap].strip(" ") or FLOORS & set("".join(below)))
    if set_apart and all(_is_title(line, below, named) for line in title):
        lines = list(dropwhile(lambda line: not line, below))

    if len(lines) > 1 and (size := _SIZE_LINE.fullmatch(lines[0])):
        rows = _rows(lines[1:], named)
        height, width = len(rows), max(map(len, rows), default=0)
        could_be_row = width == 2
        if not could_be_row and {height, width} == set(map(int, size.groups())):
            return lines[1:]
    return lines


def _is_title(line: str, below: list[str], named: Collection[str]) -> bool:
    """Whether a line is words, and cannot be a row with a note or with unknown symbols."""
    filled = [row for row in below if row.strip()]
    if not filled or not _has_word(line, named) or _LIST_START.match(line):
        return False
    if _LIST_START.match("\n".join(filled)):
        return True
    cut = _splitter(filled, named)
    width = len(cut(filled[-1].strip(" ")))
    cells = cut(line.strip(" "))
    if all(not cell or _is_cell(cell, named) for cell in cells[:width]):
        return False
    if cut is list:
        first_word = line.split()[0].rstrip(",:!")
        return len(first_word) != width or first_word.isalpha()
    is_padded = bool(FLOORS & set("".join(filled))) and not any(cells[1:])
    return len(cells) != width or is_padded


def _has_word(line: str, named: Collection[str]) -> bool:
    """A word has two different letters that mean nothing in a map, so WWWW is not one."""
    words = re.findall(r"[^\W\d_]+", line)
    return any(len(set(word) - USUAL - set(named)) > 1 for word in words if word not in named)


def _is_cell(text: str, named: Collection[str]) -> bool:
    return text in USUAL or text in named or bool(NUMBER.fullmatch(text))
