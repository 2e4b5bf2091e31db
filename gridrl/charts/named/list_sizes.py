"""The room that a list's rows and columns need, so that no name is cut. Sizes are in px."""

from collections.abc import Iterable
from math import ceil
from textwrap import fill, wrap

from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.tables.lettering import extent

ROW = 32  # holds one line of text, or two small ones
LINE = 15  # of small text
LARGE_TEXT = 15
SMALL_TEXT = 13
CHIP_TEXT = 11
CHIP_LINE = 12
PADDING = 8  # on each side of a text
NUMBER_WIDTH = 48  # of a column of numbers, at least
NOTE_WIDTH = 60  # at least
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
    """Lines have about so many letters. They grow a little if that saves a line."""
    if len(text) <= letters:
        return text
    fewest_lines = ceil(len(text) / letters)
    while len(wrap(text, letters)) > fewest_lines:
        letters += 1
    return fill(text, letters)


def narrow_label(text: str, letters: int, least: int) -> str:
    """A text of more than `least` letters, such as a tie, takes two lines to spare the width."""
    half = ceil(len(text) / 2)
    return action_label(text, min(letters, max(least, half)))


def marked_starts(world: AnyWorld) -> Array:
    """By place. If an episode may start anywhere, no start is worth a mark."""
    is_start = world.model.start > 0
    if is_start.all() and world.model.n_states > 1:
        is_start[:] = False
    return world.places.view(is_start)


def row_height(world: AnyWorld) -> int:
    """All rows are as tall as the longest name needs, with room for an outline around it."""
    places = zip(world.places, marked_starts(world), strict=True)
    labels = [name_label(world.names.of(place), is_start) for place, is_start in places]
    return max(ROW, line_count(labels) * LINE + 6)
