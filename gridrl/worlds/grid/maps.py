"""Reading a bare map as people type, paste or save it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from numbers import Real
from typing import Any

from gridrl.errors import GridRLError, quote
from gridrl.parameters import MAX_REWARD
from gridrl.reading import UNCLEAR_COMMA, Rows, cleaned, number_in
from gridrl.worlds.grid.cells import FLOOR, START, WALL, Cell
from gridrl.worlds.grid.fields import MAX_KINDS, check_rectangle
from gridrl.worlds.grid.map_text import FLOORS, USUAL, cell_texts, title_advice
from gridrl.worlds.grid.world import World

PLAIN = {"": FLOOR, ".": FLOOR, "_": FLOOR, "F": FLOOR, "#": WALL, "X": WALL, "S": START}
LETTERS = {"G": Cell(1, "end"), "P": Cell(-1, "end"), "H": Cell(0, "end"), "C": Cell(-100, "start")}
MEANINGS: dict[str, str | Cell] = {
    "floor": FLOOR,
    "wall": WALL,
    "start": START,
    "goal": LETTERS["G"],
    "pit": LETTERS["P"],
    "hole": LETTERS["H"],
    "cliff": LETTERS["C"],
}

_DOUBTS = {
    "*": "is a wall in some mazes and a hole in others. Write # for a wall, or H for a hole",
    " ": "could be floor or just spacing. Write . for floor",
}
_UNKNOWN = "has no meaning in a map. Write . for floor, # for a wall, S, G, H, P, C or a number"

Legend = Mapping[Any, str | float]
Meanings = Mapping[str, str | Cell]  # from a cell's text to a map symbol, or to a kind of cell


class UnclearMapError(GridRLError):
    """A map that needs a legend for its `symbols`. A legend may change its `others` too."""

    def __init__(self, cause: str, symbols: Sequence[str] = (), others: Sequence[str] = ()):
        super().__init__(cause)
        self.cause, self.symbols, self.others = cause, list(symbols), list(others)

    def __str__(self) -> str:
        blanks = ", ".join(f"{quote(symbol)}: ..." for symbol in self.symbols[:12])
        return (
            f"{self.cause} To read the map as it is, pass legend={{{blanks}}} with one of "
            f"{', '.join(map(repr, MEANINGS))}, 'terminal' (a number that ends with itself) or a "
            "reward for each."
        )


def parse_map(text: str, legend: Legend) -> World:
    grid, kinds = read_map(text, _checked_legend(legend), {})
    return World(tuple(map("".join, grid)), kinds)


def read_map(
    text: str, legend: Meanings, own_kinds: Mapping[str, Cell]
) -> tuple[Rows, dict[str, Cell]]:
    """A bare map's grid of symbols, and its kinds of cell added to those a world has already."""
    text = cleaned(text)
    rows = cell_texts(text, legend)
    meanings = {_key(cell): meaning for cell, meaning in legend.items()}
    floors = FLOORS | {key for key, meaning in meanings.items() if meaning == FLOOR}
    if "" not in legend and any(_key(cell) in floors for cell in chain(*rows)):
        rows = _without_margins(rows)
    try:
        check_rectangle([len(row) for row in rows])
    except GridRLError as error:
        raise GridRLError(f"{error}{title_advice(rows, legend)}") from None
    _ask_if_unclear(rows, legend, text)

    kinds = dict(own_kinds)
    symbols = {}
    for cell in dict.fromkeys(chain(*rows)):
        meaning = meanings.get(_key(cell)) or _usual_meaning(cell, own_kinds)
        if isinstance(meaning, Cell):
            if abs(meaning.reward or 0) > MAX_REWARD:
                problem = f"is too large a reward. Keep within ±{MAX_REWARD:,}"
                raise GridRLError(_located(cell, rows, problem))
            if len(kinds) == MAX_KINDS and meaning not in kinds.values():
                problem = f"is one kind of cell too many. Use at most {MAX_KINDS}"
                raise GridRLError(_located(cell, rows, problem))
            symbols[cell] = symbol_for(meaning, kinds)
            kinds[symbols[cell]] = meaning
        else:
            symbols[cell] = meaning
    return [[symbols[cell] for cell in row] for row in rows], kinds


def symbol_for(kind: Cell, kinds: Mapping[str, Cell]) -> str:
    """The symbol that this kind has already, or else a free one.

    G, P, H and C name roles, so a goal that costs 1 does not lend its letter to a pit.
    """
    unlettered = {s: other for s, other in kinds.items() if s.upper() not in LETTERS}
    for symbol, existing in (unlettered | LETTERS).items():
        if existing == kind and kinds.get(symbol, kind) == kind:
            return symbol
    # Letters that a bare map gives no meaning come first, and then the rest of Latin.
    spare = (*"ABDEIJKLMNOQRTUVWYZabdeijklmnoqrtuvwyz", *map(chr, range(0x100, 0x250)))
    return next(symbol for symbol in spare if symbol not in kinds)


def _key(cell: str) -> str | float:
    """1, +1 and 1.0 are one symbol."""
    number = number_in(cell)
    return cell if number is None else number


def _checked_legend(legend: Legend) -> Meanings:
    if not isinstance(legend, Mapping):
        raise GridRLError(f"The legend is {quote(legend)}. Give a dict, such as {{'%': 'wall'}}.")
    meanings: dict[str, str | Cell] = {}
    for symbol, meaning in legend.items():
        cell = cleaned(str(symbol))
        reward = number_in(str(meaning)) if isinstance(meaning, Real) else None
        word = meaning if isinstance(meaning, str) else ""
        if word == "terminal":
            reward = number_in(cell)
        if _key(cell) in map(_key, meanings):
            raise GridRLError(f"The legend gives {quote(symbol)} twice. Keep one of them.")
        if word not in MEANINGS and reward is None:
            raise GridRLError(
                f"In the legend, {quote(symbol)} cannot mean {quote(meaning)}. Use "
                f"{', '.join(MEANINGS)}, a reward, or terminal if the symbol is a number."
            )
        meanings[cell] = MEANINGS.get(word, Cell(reward, "end"))
    return meanings


def _usual_meaning(cell: str, own_kinds: Mapping[str, Cell]) -> str | Cell:
    letter = cell.upper()
    if letter in PLAIN or letter in own_kinds:
        return PLAIN.get(letter, letter)
    return LETTERS.get(letter, Cell(number_in(cell), "end"))


def _without_margins(rows: Rows) -> Rows:
    """Where a map writes its floor out, empty rows and columns at its edge are no part of it."""
    used = [(r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if cell]
    top, left = map(min, zip(*used, strict=True))
    bottom, right = map(max, zip(*used, strict=True))
    return [row[left : right + 1] for row in rows[top : bottom + 1]]


def _ask_if_unclear(rows: Rows, legend: Meanings, text: str) -> None:
    explained = set(map(_key, legend))
    doubts = {key: doubt for key, doubt in _doubts(rows, text).items() if key not in explained}
    if not doubts:
        return
    spelling: dict[str | float, str] = {}
    for cell in chain(*rows):
        spelling.setdefault(_key(cell), cell)
    first, doubt = next(iter(doubts.items()))
    raise UnclearMapError(
        _located(spelling[first], rows, doubt) + title_advice(rows, legend),
        [cell for key, cell in spelling.items() if key in doubts],
        [cell for key, cell in spelling.items() if key not in doubts and key not in explained],
    )


def _doubts(rows: Rows, text: str) -> dict[str | float, str]:
    """Each symbol that could mean two things, with the reason. The most telling comes first."""
    counts = Counter(map(_key, chain(*rows)))
    numbers = [key for key in counts if isinstance(key, float)]
    if len(numbers) == len(counts):
        doubt = "is in a grid of numbers alone, which does not say what is wall, floor or terminal"
        return dict.fromkeys(numbers, doubt)

    top, bottom = rows[0], rows[-1]
    left, right = [row[0] for row in rows], [row[-1] for row in rows]
    labels: list[str | float] = [*_labels(top), *_labels(bottom), *_labels(left)]
    doubts = dict.fromkeys(labels, "could be a row or column label. Delete the labels")

    for key in counts:
        if isinstance(key, str) and UNCLEAR_COMMA.fullmatch(key):
            doubts[key] = "could have a decimal comma or a thousands comma. Write it without one"
        elif isinstance(key, str) and key and key not in USUAL:
            doubts[key] = _DOUBTS.get(key, _UNKNOWN)

    for row in rows:
        joined = "".join(row)
        if set(map(len, row)) == {1} and joined in text:  # nothing separates these cells
            for digit in "".join(re.findall("[0-9]{2,}", joined)):
                doubts[float(digit)] = "could be part of one number or several. Separate the cells"

    # Matrices use 0, 1 or a step cost for floor and walls. Beside written floor, only 0 and 1 can.
    has_floor = bool(FLOORS & counts.keys())
    unclear = [n for n in numbers if counts[n] > 1 and (n in (0, 1) or not has_floor)]
    if 0 in counts and not has_floor and "" not in counts:
        unclear.append(0)
    if 0 in unclear and 1 in counts and not counts.keys() & set("#Xx"):
        unclear.append(1)
    for number in unclear:
        doubts.setdefault(number, "could be floor, a wall, or a terminal state's reward")

    if not all(map(any, (top, bottom, left, right))):
        doubts[""] = (
            "is empty, and so is a whole row or column at the map's edge, which could be floor or "
            "a margin. Delete that edge, or write . for floor"
        )
    elif "" in counts and unclear and not has_floor:
        doubts[""] = "is empty, which among numbers could be floor or a wall"
    return doubts


def _labels(edge: list[str]) -> list[float]:
    """The numbers along an edge, if they count up from 0 or 1, or down to it, past a corner."""
    for cells in (edge, edge[1:], edge[:-1]):
        numbers = [number for number in map(number_in, cells) if number is not None]
        has_corner = len(cells) < len(edge)
        if len(numbers) == len(cells) >= (3 if has_corner and all(edge) else 2):
            steps = {after - before for before, after in pairwise(numbers)}
            if min(numbers) in (0, 1) and steps in ({1}, {-1}):
                return numbers
    return []


def _located(cell: str, rows: Rows, problem: str) -> str:
    row = next(number for number, cells in enumerate(rows) if cell in cells)
    return f"Row {row + 1}, column {rows[row].index(cell) + 1}: {quote(cell)} {problem}."
