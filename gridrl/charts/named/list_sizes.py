"""The room that a list's rows and columns need, so that no name is cut. Sizes are in px."""

from collections.abc import Iterable
from math import ceil
from textwrap import fill

from gridrl.worlds.base import AnyWorld
from gridrl.worlds.tables.lettering import extent

ROW = 32  # holds one line of text, or two small ones
LINE = 15  # of small text
LARGE_TEXT = 15
SMALL_TEXT = 13
CHIP_TEXT = 11
PADDING = 8  # on each side of a text
VALUE_WIDTH = 64
NOTE_WIDTH = 76  # at least
FOOT = 18  # under the rows, where they are counted
NAME_LETTERS = 26  # in a line
ACTION_LETTERS = 24  # likewise
CROWDED_ACTION_LETTERS = 18  # in a list of more than two parts

_NARROWING = 0.92  # `extent` allows for a bolder font than a list has


def ems(texts: Iterable[str]) -> float:
    """The width of the widest text, as a multiple of the font's size."""
    return _NARROWING * max((extent(text).real for text in texts), default=0)


def column_width(texts: Iterable[str], size: int) -> int:
    return ceil(ems(texts) * size) + 2 * PADDING


def line_count(texts: Iterable[str]) -> int:
    return max(text.count("\n") + 1 for text in texts)


def name_label(name: str, is_start: bool) -> str:
    if is_start:
        name += " (start)"
    if len(name) <= NAME_LETTERS:
        return name
    return fill(name, NAME_LETTERS)


def action_label(text: str, letters: int = ACTION_LETTERS) -> str:
    if len(text) <= letters:
        return text
    return fill(text, letters)


def row_height(world: AnyWorld) -> int:
    """All rows are as tall as the longest name needs, with room for an outline around it."""
    starts = {world.nonterminal[s] for s in world.model.starts}
    labels = [name_label(world.names.of(place), place in starts) for place in world.places]
    return max(ROW, line_count(labels) * LINE + 6)
