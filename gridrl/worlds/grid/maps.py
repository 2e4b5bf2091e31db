"""Reading a bare map as people type, paste or save it.

`map_text.py` cuts the text into cells, and `map_doubts.py` finds the cells that need a legend. This
file gives each cell its meaning and its symbol.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from numbers import Real
from typing import Any

from gridrl.errors import GridRLError, quote
from gridrl.parameters import MAX_REWARD
from gridrl.reading import RawRows, cleaned, number_in
from gridrl.worlds.grid.cells import FLOOR, START, WALL, Cell
from gridrl.worlds.grid.fields import MAX_KINDS, check_rectangle
from gridrl.worlds.grid.map_doubts import EMPTY, Key, doubts_in, key_of
from gridrl.worlds.grid.map_text import FLOORS, cell_texts, title_advice
from gridrl.worlds.grid.world import World

Meaning = str | Cell  # a symbol of the world's map, or a kind of cell that still needs a symbol
Meanings = Mapping[str, Meaning]  # by a cell's text
Legend = Mapping[Any, str | float]  # as a user gives it: a word of MEANINGS or a reward, by symbol

# What cells mean when there is no legend.
PLAIN = {EMPTY: FLOOR, ".": FLOOR, "_": FLOOR, "F": FLOOR, "#": WALL, "X": WALL, "S": START}
LETTERS = {"G": Cell(1, "end"), "P": Cell(-1, "end"), "H": Cell(0, "end"), "C": Cell(-100, "start")}
# The words that a legend may use.
MEANINGS: dict[str, Meaning] = {
    "floor": FLOOR,
    "wall": WALL,
    "start": START,
    "goal": LETTERS["G"],
    "pit": LETTERS["P"],
    "hole": LETTERS["H"],
    "cliff": LETTERS["C"],
}
# For new kinds of cell: the letters that mean nothing in a bare map, and then the rest of Latin.
_SPARE_SYMBOLS = (*"ABDEIJKLMNOQRTUVWYZabdeijklmnoqrtuvwyz", *map(chr, range(0x100, 0x250)))


class UnclearMapError(GridRLError):
    """A map that needs a legend for its `symbols`. A legend may change its `others` too."""

    def __init__(self, cause: str, symbols: Sequence[str] = (), others: Sequence[str] = ()):
        super().__init__(cause)
        self.cause = cause
        self.symbols = list(symbols)
        self.others = list(others)

    def __str__(self) -> str:
        blanks = ", ".join(f"{quote(symbol)}: ..." for symbol in self.symbols[:12])
        words = ", ".join(map(repr, MEANINGS))
        return (
            f"{self.cause} To read the map as it is, pass legend={{{blanks}}} with one of "
            f"{words}, 'terminal' (a number that ends with itself) or a reward for each."
        )


def parse_map(text: str, legend: Legend) -> World:
    grid, kinds = read_map(text, _checked_legend(legend), {})
    rows = tuple("".join(symbols) for symbols in grid)
    return World(rows, kinds)


def read_map(
    text: str, legend: Meanings, own_kinds: Mapping[str, Cell]
) -> tuple[RawRows, dict[str, Cell]]:
    """A bare map's grid of symbols, and its kinds of cell added to a world's `own_kinds`."""
    text = cleaned(text)
    rows = _rectangle_in(text, legend)
    _ask_if_unclear(rows, legend, text)

    meanings = {key_of(cell): meaning for cell, meaning in legend.items()}
    kinds = dict(own_kinds)
    symbols = {}
    for cell in dict.fromkeys(chain(*rows)):  # each text once, in reading order
        meaning = meanings.get(key_of(cell)) or _usual_meaning(cell, own_kinds)
        if isinstance(meaning, Cell):
            _check_kind(meaning, kinds, cell, rows)
            symbol = symbol_for(meaning, kinds)
            kinds[symbol] = meaning
        else:
            symbol = meaning
        symbols[cell] = symbol
    grid = [[symbols[cell] for cell in row] for row in rows]
    return grid, kinds


def symbol_for(kind: Cell, kinds: Mapping[str, Cell]) -> str:
    """The symbol that this kind of cell has among `kinds`, or else a free symbol.

    G, P, H and C name roles, so a goal that costs 1 does not lend its letter to a pit.
    """
    for symbol, existing in kinds.items():
        if existing == kind and symbol.upper() not in LETTERS:
            return symbol
    for letter, usual in LETTERS.items():
        is_taken = letter in kinds and kinds[letter] != kind
        if usual == kind and not is_taken:
            return letter
    return next(symbol for symbol in _SPARE_SYMBOLS if symbol not in kinds)


def _checked_legend(legend: object) -> Meanings:
    if not isinstance(legend, Mapping):
        raise GridRLError(f"The legend is {quote(legend)}. Give a dict, such as {{'%': 'wall'}}.")
    meanings: dict[str, Meaning] = {}
    for symbol, given in legend.items():
        cell = cleaned(str(symbol))
        meaning = _given_meaning(cell, given)
        if key_of(cell) in map(key_of, meanings):
            raise GridRLError(f"The legend gives {quote(symbol)} twice. Keep one of them.")
        if meaning is None:
            raise GridRLError(
                f"In the legend, {quote(symbol)} cannot mean {quote(given)}. Use "
                f"{', '.join(MEANINGS)}, a reward, or terminal if the symbol is a number."
            )
        meanings[cell] = meaning
    return meanings


def _given_meaning(cell: str, given: object) -> Meaning | None:
    """What a legend's word or reward makes of a cell, or None if the legend makes no sense."""
    if isinstance(given, Real):
        reward = number_in(str(given))
    elif not isinstance(given, str):
        return None
    elif given == "terminal":
        reward = number_in(cell)
    else:
        return MEANINGS.get(given)
    return None if reward is None else Cell(reward, "end")


def _usual_meaning(cell: str, own_kinds: Mapping[str, Cell]) -> Meaning:
    """What a cell means if the legend leaves it out. A number is a terminal state's reward."""
    letter = cell.upper()
    if letter in PLAIN:
        return PLAIN[letter]
    if letter in own_kinds:
        return letter
    if letter in LETTERS:
        return LETTERS[letter]
    return Cell(number_in(cell), "end")


def _check_kind(kind: Cell, kinds: Mapping[str, Cell], cell: str, rows: RawRows) -> None:
    """Refuses a cell's kind, if it cannot be added to `kinds`."""
    if kind.reward is not None and abs(kind.reward) > MAX_REWARD:
        problem = f"is too large a reward. Keep within ±{MAX_REWARD:,}"
        raise GridRLError(_located(cell, rows, problem))
    if len(kinds) == MAX_KINDS and kind not in kinds.values():
        problem = f"is one kind of cell too many. Use at most {MAX_KINDS}"
        raise GridRLError(_located(cell, rows, problem))


def _rectangle_in(text: str, legend: Meanings) -> RawRows:
    """The texts of the map's cells, in rows of equal length."""
    rows = cell_texts(text, legend)
    # Where a map writes its floor out, empty rows and columns at its edge are no part of the map.
    if EMPTY not in legend and _writes_floor(rows, legend):
        rows = _without_margins(rows)
    try:
        check_rectangle([len(row) for row in rows])
    except GridRLError as error:
        raise GridRLError(f"{error}{title_advice(rows, legend)}") from None
    return rows


def _writes_floor(rows: RawRows, legend: Meanings) -> bool:
    floors = FLOORS | {key_of(cell) for cell, meaning in legend.items() if meaning == FLOOR}
    return any(key_of(cell) in floors for cell in chain(*rows))


def _without_margins(rows: RawRows) -> RawRows:
    used_rows = [index for index, row in enumerate(rows) if any(row)]
    used_columns = [index for row in rows for index, cell in enumerate(row) if cell]
    kept_rows = slice(min(used_rows), max(used_rows) + 1)
    kept_columns = slice(min(used_columns), max(used_columns) + 1)
    return [row[kept_columns] for row in rows[kept_rows]]


def _ask_if_unclear(rows: RawRows, legend: Meanings, text: str) -> None:
    explained = {key_of(cell) for cell in legend}
    doubts = {key: doubt for key, doubt in doubts_in(rows, text).items() if key not in explained}
    if not doubts:
        return
    spellings: dict[Key, str] = {}  # how each key is first written
    for cell in chain(*rows):
        spellings.setdefault(key_of(cell), cell)
    unclear = [cell for key, cell in spellings.items() if key in doubts]
    others = [cell for key, cell in spellings.items() if key not in doubts and key not in explained]
    first = next(iter(doubts))
    cause = _located(spellings[first], rows, doubts[first]) + title_advice(rows, legend)
    raise UnclearMapError(cause, unclear, others)


def _located(cell: str, rows: RawRows, problem: str) -> str:
    """A sentence that says where this cell first appears, and what is wrong with it."""
    row = next(index for index, cells in enumerate(rows) if cell in cells)
    column = rows[row].index(cell)
    return f"Row {row + 1}, column {column + 1}: {quote(cell)} {problem}."
