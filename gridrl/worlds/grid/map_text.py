"""Cutting a bare map into the texts of its cells, whatever separates them.

Throughout, `in_legend` holds the symbols that the user's legend explains. Such a symbol is a cell,
even if it is a space, a comma or a bracket.
"""

import re
from collections.abc import Callable, Collection
from functools import partial
from itertools import dropwhile

from gridrl.errors import GridRLError
from gridrl.reading import NUMBER, RawRows, is_ruled, nested, separator_of, split, unquoted
from gridrl.worlds.grid.cells import MAX_SIDE
from gridrl.worlds.grid.fields import check_size

FLOORS = frozenset("._Ff")  # the ways to write floor
USUAL = FLOORS | frozenset("#XxSsGgHhPpCc")  # the symbols that need no legend
LONGEST_LINE = 4000

Splitter = Callable[[str], list[str]]  # cuts a line into cells

# Any comments, perhaps a name and =, and then the opening bracket.
_LIST_START = re.compile(r"(?:\s*# .*\n)*\s*(?:\w{1,80} *= *)?(?P<bracket>[\[{])")
_SIZE_LINE = re.compile(r"\s*([0-9]{1,2})[ ,;x×\t]+([0-9]{1,2})\s*")  # such as 3 4, or 3x4
_SLASHED_ROWS = re.compile(r"[^\s\d/]+(/[^\s\d/]+)+")  # such as SFFF/FHFH
_WORD = re.compile(r"[^\W\d_]+")
_WIDE_GAP = re.compile(r"\S  +\S")


def cell_texts(text: str, in_legend: Collection[str]) -> RawRows:
    """The map's rows, each as a list of its cells' texts."""
    lines = text.lstrip("\r\n").splitlines()
    if _SLASHED_ROWS.fullmatch(text.strip()) and "/" not in in_legend:
        lines = text.strip().split("/")
    lines = _without_title(lines, in_legend)
    lines = _without_size_line(lines, in_legend)
    rows = _rows(lines, in_legend)
    if not any(cell.strip() for row in rows for cell in row):
        raise GridRLError("There is no map here. Write rows of cells, such as S..G")
    check_size(len(rows), max(map(len, rows)))
    return rows


def title_advice(rows: RawRows, in_legend: Collection[str]) -> str:
    """A sentence to add to a refusal, if the first row holds words."""
    if not _has_word("".join(rows[0]), in_legend):
        return ""
    return " If row 1 is a title, delete it or put a blank line under it."


# Cutting lines into cells


def _rows(lines: list[str], in_legend: Collection[str]) -> RawRows:
    text = "\n".join(lines)
    list_start = _LIST_START.match(text)
    if list_start and list_start["bracket"] not in in_legend:
        return _rows_of_list(text[list_start.start("bracket") :], in_legend)

    filled = _filled(lines)
    if _is_markdown_table(filled) and "|" not in in_legend:
        header, _ruled_line, *body = filled
        return [split(line, "|") for line in (header, *body)]

    splitter = _splitter(filled, in_legend)
    if splitter is _characters:
        return _rows_of_characters(lines, in_legend)
    return _split_lines(lines, splitter)


def _filled(lines: list[str]) -> list[str]:
    return [line for line in lines if line.strip()]


def _writes_floor(lines: list[str]) -> bool:
    """Whether the map has a symbol for floor. If not, its floor may be blank."""
    return not FLOORS.isdisjoint("".join(lines))


def _is_markdown_table(lines: list[str]) -> bool:
    if len(lines) < 2:
        return False
    second_line = lines[1].replace(" ", "")
    return "|" in second_line and is_ruled(second_line)


def _characters(line: str) -> list[str]:
    """The splitter for a map in which nothing separates the cells."""
    return list(line)


def _rows_of_characters(lines: list[str], in_legend: Collection[str]) -> RawRows:
    filled = _filled(lines)
    has_spaces = " " in in_legend or any(" " in line.strip() for line in filled)
    if _writes_floor(lines) and not has_spaces:
        return [_characters(line.strip()) for line in filled]
    # A space may be a cell, so only the indent that all lines share is taken off.
    indent = min((len(line) - len(line.lstrip()) for line in filled), default=0)
    return _split_lines([line[indent:] for line in lines], _characters)


def _split_lines(lines: list[str], splitter: Splitter) -> RawRows:
    """A line of tabs or spaces alone is a row if it is as wide as the map, and blank if not."""
    filled = _filled(lines)
    if not filled:
        return []
    width = len(splitter(filled[-1]))
    rows = []
    for line in lines:
        cells = splitter(line)
        if line.strip() or (cells and len(cells) == width):
            rows.append(cells)
    return rows


def _splitter(lines: list[str], in_legend: Collection[str]) -> Splitter:
    """Finds what separates the cells: semicolons, tabs, commas, spaces, or nothing."""
    longest = max(map(len, lines), default=0)
    if len(lines) > 2 * MAX_SIDE or longest > LONGEST_LINE:
        check_size(len(lines), longest)

    words = [word for line in lines for word in line.split()]
    cell_count = sum(len(word) == 1 or _is_cell(word, in_legend) for word in words)
    all_are_cells = cell_count == len(words)
    most_are_cells = 2 * cell_count > len(words)

    separator = separator_of(lines, excluded={"|", *in_legend})
    if separator:
        return partial(split, separator=separator)
    if all_are_cells and any("\t" in line for line in lines):
        return partial(split, separator="\t")

    spaced_lines = sum(" " in line.strip() for line in lines)
    is_spaced = " " not in in_legend and 2 * spaced_lines >= len(lines)
    if is_spaced and most_are_cells and not _spaces_may_be_floor(lines):
        return str.split

    # Cells of unequal length, one to a line, are a single column, such as S above -10.
    lengths = {len(word) for word in words}
    if all_are_cells and len(words) == len(lines) and len(lengths) > 1:
        return str.split
    return _characters


def _spaces_may_be_floor(lines: list[str]) -> bool:
    """As in "#  S  #", where the spaces do not separate the cells."""
    word_counts = {len(line.split()) for line in lines}
    lengths = {len(line) for line in lines}
    is_ragged = len(word_counts) > 1
    if is_ragged and len(lengths) == 1:
        return True
    text = "\n".join(lines)
    if _writes_floor(lines) or re.search(r"\d", text):
        return False
    return is_ragged or bool(_WIDE_GAP.search(text))


def _rows_of_list(source: str, in_legend: Collection[str]) -> RawRows:
    """Rows in brackets, as code writes them or NumPy prints them, with commas or without."""
    items = nested(source)
    if len(items) == 1:  # the outer brackets
        items = items[0]
    if all(_is_quoted(item) for item in items):
        lines = [unquoted(item) for item in items]
        splitter = _splitter(lines, in_legend)
        return [splitter(line) for line in lines]

    rows = []
    for number, item in enumerate(items, 1):
        if not isinstance(item, list) or not all(isinstance(token, str) for token in item):
            raise GridRLError(
                f"Row {number} of the list is not a row of cells. Write every row as a list, or "
                "every row as quoted text, with no name or formula."
            )
        rows.append([_cell_of_list(token, in_legend) for token in item])
    return rows


def _is_quoted(item: object) -> bool:
    return isinstance(item, str) and item.endswith(("'", '"'))


def _cell_of_list(token: str, in_legend: Collection[str]) -> str:
    cell = unquoted(token)
    if cell in in_legend:
        return cell
    # A quoted blank is floor that was written on purpose, unlike a spreadsheet's empty cell.
    return cell.strip() or "_"


def _is_cell(text: str, in_legend: Collection[str]) -> bool:
    return text in USUAL or text in in_legend or bool(NUMBER.fullmatch(text))


# Lines above the map


def _without_title(lines: list[str], in_legend: Collection[str]) -> list[str]:
    """A title is lines of words above a gap, which is a line that is blank or only separators."""
    gaps = [index for index, line in enumerate(lines[:MAX_SIDE]) if not line.strip(" \t,;")]
    if not gaps or gaps[0] == 0:
        return lines
    gap = gaps[0]
    title = lines[:gap]
    below = lines[gap + 1 :]
    has_separators = bool(lines[gap].strip(" "))
    if has_separators and not _writes_floor(below):
        return lines  # empty cells are this map's floor, so the gap is a row of floor
    if all(_is_title(line, below, in_legend) for line in title):
        return list(dropwhile(lambda line: line == "", below))
    return lines


def _without_size_line(lines: list[str], in_legend: Collection[str]) -> list[str]:
    """Drops a first line that gives the map's own height and width, in either order."""
    if len(lines) < 2:
        return lines
    size_line = _SIZE_LINE.fullmatch(lines[0])
    if not size_line:
        return lines
    rows = _rows(lines[1:], in_legend)
    width = max(map(len, rows), default=0)
    if width == 2:  # the two numbers could be a row
        return lines
    stated_sides = {int(side) for side in size_line.groups()}
    return lines[1:] if stated_sides == {len(rows), width} else lines


def _is_title(line: str, below: list[str], in_legend: Collection[str]) -> bool:
    """Whether a line is words, and cannot be a row with a note or with unknown symbols."""
    filled = _filled(below)
    if not filled or not _has_word(line, in_legend) or _LIST_START.match(line):
        return False
    if _LIST_START.match("\n".join(filled)):
        return True

    splitter = _splitter(filled, in_legend)
    width = len(splitter(filled[-1].strip(" ")))
    cells = splitter(line.strip(" "))
    if all(cell == "" or _is_cell(cell, in_legend) for cell in cells[:width]):
        return False  # a row, with a note after it
    if splitter is _characters:
        first_word = line.split()[0].rstrip(",:!")
        return len(first_word) != width or first_word.isalpha()
    # A spreadsheet pads a title with empty cells, up to the map's width.
    is_padded = _writes_floor(filled) and not any(cells[1:])
    return len(cells) != width or is_padded


def _has_word(line: str, in_legend: Collection[str]) -> bool:
    """A word has two different letters that mean nothing in a map, so WWWW is not a word."""
    for word in _WORD.findall(line):
        unknown_letters = set(word) - USUAL - set(in_legend)
        if word not in in_legend and len(unknown_letters) > 1:
            return True
    return False
