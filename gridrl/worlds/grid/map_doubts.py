"""Finding the cells of a bare map that could mean two things, so that no meaning is guessed."""

import re
from collections import Counter
from itertools import chain, pairwise

from gridrl.reading import UNCLEAR_COMMA, RawRows, number_in
from gridrl.worlds.grid.map_text import FLOORS, USUAL

Key = str | float  # a cell's number if it is a number, and otherwise its text
EMPTY = ""

# Each doubt ends a sentence that begins with the cell's text.
_ONLY_NUMBERS = (
    "is in a grid of numbers alone, which does not say what is wall, floor or terminal. If this is "
    "an MDP's table, give it a header: state, action, next state, probability, reward"
)
_LABEL = "could be a row or column label. Delete the labels"
_COMMA = "could have a decimal comma or a thousands comma. Write it without one"
_UNKNOWN = "has no meaning in a map. Write . for floor, # for a wall, S, G, H, P, C or a number"
_BY_SYMBOL = {
    "*": "is a wall in some mazes and a hole in others. Write # for a wall, or H for a hole",
    " ": "could be floor or just spacing. Write . for floor",
}
_JOINED_DIGIT = "could be part of one number or several. Separate the cells"
_NUMBER = "could be floor, a wall, or a terminal state's reward"
_EMPTY_EDGE = (
    "is empty, and so is a whole row or column at the map's edge, which could be floor or "
    "a margin. Delete that edge, or write . for floor"
)
_EMPTY_AMONG_NUMBERS = "is empty, which among numbers could be floor or a wall"


def key_of(cell: str) -> Key:
    """1, +1 and 1.0 are the same symbol, so they have the same key."""
    number = number_in(cell)
    return cell if number is None else number


def doubts_in(rows: RawRows, text: str) -> dict[Key, str]:
    """Each symbol that could mean two things, with the reason. The most telling comes first."""
    counts = Counter(key_of(cell) for cell in chain(*rows))
    if all(isinstance(key, float) for key in counts):
        return dict.fromkeys(counts, _ONLY_NUMBERS)

    top = rows[0]
    bottom = rows[-1]
    left = [row[0] for row in rows]
    right = [row[-1] for row in rows]
    doubts: dict[Key, str] = {}
    for label in _labels(top) + _labels(bottom) + _labels(left):
        doubts[label] = _LABEL

    for key in counts:
        if not isinstance(key, str) or key == EMPTY or key in USUAL:
            continue
        if UNCLEAR_COMMA.fullmatch(key):
            doubts[key] = _COMMA
        else:
            doubts[key] = _BY_SYMBOL.get(key, _UNKNOWN)

    for digit in _joined_digits(rows, text):
        doubts[digit] = _JOINED_DIGIT

    writes_floor = not FLOORS.isdisjoint(counts)
    unclear_numbers = _unclear_numbers(counts, writes_floor)
    for number in unclear_numbers:
        doubts.setdefault(number, _NUMBER)

    has_empty_edge = any(not any(edge) for edge in (top, bottom, left, right))
    if has_empty_edge:
        doubts[EMPTY] = _EMPTY_EDGE
    elif EMPTY in counts and unclear_numbers and not writes_floor:
        doubts[EMPTY] = _EMPTY_AMONG_NUMBERS
    return doubts


def _labels(edge: list[str]) -> list[float]:
    """The numbers along an edge, if they look like labels. A corner cell may be left out."""
    # Beside a corner that is filled in, two numbers in a row may well be rewards.
    fewest_beside_corner = 3 if all(edge) else 2
    return (
        _counting_numbers(edge, fewest=2)
        or _counting_numbers(edge[1:], fewest_beside_corner)
        or _counting_numbers(edge[:-1], fewest_beside_corner)
    )


def _counting_numbers(cells: list[str], fewest: int) -> list[float]:
    """The cells' numbers, if they count up from 0 or 1, or down to 0 or 1. Otherwise nothing."""
    numbers = [number for number in map(number_in, cells) if number is not None]
    if len(numbers) < len(cells) or len(numbers) < fewest:
        return []
    steps = {after - before for before, after in pairwise(numbers)}
    is_counting = min(numbers) in (0, 1) and steps in ({1}, {-1})
    return numbers if is_counting else []


def _joined_digits(rows: RawRows, text: str) -> list[float]:
    """Digits that stand side by side, in rows where nothing separates the cells."""
    digits = []
    for row in rows:
        joined = "".join(row)
        if all(len(cell) == 1 for cell in row) and joined in text:
            for run in re.findall("[0-9]{2,}", joined):
                digits += [float(digit) for digit in run]
    return digits


def _unclear_numbers(counts: Counter[Key], writes_floor: bool) -> list[float]:
    """The numbers that may stand for floor or walls, as 0, 1 or a step cost do in a matrix."""
    repeated = [key for key, count in counts.items() if isinstance(key, float) and count > 1]
    if writes_floor:  # then a step cost is not the floor
        unclear = [number for number in repeated if number in (0, 1)]
    else:
        unclear = repeated
        if 0 in counts and EMPTY not in counts:  # even a single 0 may be the floor
            unclear.append(0)
    writes_walls = any(wall in counts for wall in "#Xx")
    if 0 in unclear and 1 in counts and not writes_walls:  # if 0 is floor, 1 may be a wall
        unclear.append(1)
    return unclear
