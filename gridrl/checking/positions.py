"""Placing entries that have no labels, in the order that the user can see."""

import re

import numpy as np

from gridrl.checking.entries import BLANKS, HEADER, Entries
from gridrl.errors import GridRLError
from gridrl.mdp.model import Array
from gridrl.reading import RawRows
from gridrl.wording import counted
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.names import loosely

STATES_NAMED = 5


def is_title(row: list[str], world: AnyWorld) -> bool:
    """Whether half of a row is words that no answer holds, so RRRG is not a title."""
    known = {*BLANKS, *world.names.aliases, *world.names.symbols.lower(), "s", "inf"}
    unknown_text = " ".join(entry for entry in row if loosely(entry) not in known)
    words = 0
    for word in re.findall(r"[^\W\d_]+", unknown_text):
        is_signs = set(word.lower()) <= known and not word.istitle()
        if word.lower() not in known and not is_signs:
            words += 1
    filled = [entry for entry in row if entry]
    return 2 * words >= len(filled)


def typed_rows(rows: RawRows, world: AnyWorld, of: str) -> RawRows:
    """Without a title or empty rows, and with a policy's unspaced signs set apart."""
    height, width = world.places.extent
    if len(rows) != height:
        first = next((index for index, row in enumerate(rows) if not is_title(row, world)), 0)
        _refuse_actions_in_title(rows[:first], world, of)
        rows = rows[first:]
    if len(rows) not in (height, height * width):
        rows = [row for row in rows if any(row)]
    if _begins_with_counts(rows, world):
        rows = rows[1:]

    is_unspaced = all(len(row) == 1 for row in rows) and len(rows) in (1, height) and width > 1
    if of == "policy" and is_unspaced:
        return [_signs(text, world) for (text,) in rows]
    return rows


def _refuse_actions_in_title(title: RawRows, world: AnyWorld, of: str) -> None:
    """Such a title may be a header with a mistake, which gives another order to the columns."""
    for row in title:
        named = [entry for entry in row if entry in world.names.actions]
        if of == "q" and len(row) > 1 and 2 * len(named) >= len(row):
            raise GridRLError(f"The header has {', '.join(named)}, but not every action. {HEADER}")


def _begins_with_counts(rows: RawRows, world: AnyWorld) -> bool:
    """Whether the first row is the header that pandas writes, above a whole table."""
    entries_per_place = sum(map(len, rows[1:])) / len(world.places)
    if entries_per_place not in (1, len(world.actions)):
        return False
    return rows[0] == [str(column) for column in range(len(rows[0]))]


def _signs(text: str, world: AnyWorld) -> list[str]:
    is_one_entry = text.lower() in world.names.aliases or text.lower() in BLANKS or "/" in text
    return [text] if is_one_entry else list(text)


def listings(world: AnyWorld) -> Array:
    """The sets of places that an answer may list, as (set, line, place on the line)."""
    places = world.places
    every_place = np.ones(len(places), bool)
    states = places.view(np.ones(world.model.n_states, bool)).ravel()
    with_a_choice = places.view(world.model.has_choice).ravel()
    return np.reshape([every_place, ~places.blocked, states, with_a_choice], (4, *places.extent))


def by_position(rows: RawRows, world: AnyWorld, of: str) -> Entries:
    """Entries in reading order. Walls, or all places with no choice, may be left out."""
    if not any(str(entry) for row in rows for entry in row):
        raise GridRLError(f"The answer is empty. Give an entry for each {world.names.noun}.")
    n_actions = len(world.actions)
    if of == "q":
        widths = [n_actions]
    elif of == "policy" and all(len(row) == n_actions for row in rows):
        widths = [1, n_actions]  # an action for each state, or else probabilities
    else:
        widths = [1]
    for width in widths:
        table = _line_by_line(rows, world, width)
        if table is None:
            table = _as_one_list(rows, world, width)
        if table is not None:
            return Entries(table.reshape(*world.shape, width), width > 1, by_position=True)
    raise _refusal(rows, world, of)


def _line_by_line(rows: RawRows, world: AnyWorld, width: int) -> Array | None:
    """Each row is a line of the world. A state has `width` entries."""
    height, _ = world.places.extent
    if len(rows) != height:
        return None
    by_line = listings(world).swapaxes(0, 1)
    lines = [_spread(row, sets, width) for row, sets in zip(rows, by_line, strict=True)]
    if any(line is None for line in lines):
        return None
    return np.array(lines)


def _as_one_list(rows: RawRows, world: AnyWorld, width: int) -> Array | None:
    """All on one line, or a state to a line, or in the book's shape."""
    lengths = {len(row) for row in rows}
    entries = [entry for row in rows for entry in row]
    book_line = world.places.book_shape[-1] * width
    is_in_book_shape = lengths == {book_line} and len(entries) == len(world.places) * width
    if len(rows) > 1 and lengths != {width} and not is_in_book_shape:
        return None
    sets = listings(world)
    return _spread(entries, sets.reshape(len(sets), -1), width)


def _spread(entries: list[object], sets: Array, width: int) -> Array | None:
    """The entries in the places of the first set that they fill, or None if they fill none."""
    for is_listed in sets:
        size = is_listed.sum() * width
        has_more = any(map(str, entries[size:]))  # a line may end in separators
        if len(entries) >= size and not has_more:
            table = np.full((len(is_listed), width), "", object)
            table[is_listed] = np.fromiter(entries[:size], object).reshape(-1, width)
            return table
    return None


def _refusal(rows: RawRows, world: AnyWorld, of: str) -> GridRLError:
    each = f"{len(world.actions)} numbers, one for each action" if of == "q" else "one entry"
    lengths = sorted({len(row) for row in rows})
    shape = f"{counted(len(rows), 'row')} of {' or '.join(map(str, lengths[:4]))}"
    if world.places.form_a_map:
        height, width = world.places.extent
        return GridRLError(
            f"The answer has {shape}, and the map has {counted(height, 'row')} of {width}. Give "
            f"each cell {each}, in reading order from the top left, with # for a blank. {HEADER}"
        )
    items = counted(sum(map(len, rows)), "item")
    if len(rows) > 1:
        items += f", in {shape}"
    states = world.names.list_of(world.nonterminal, STATES_NAMED)
    return GridRLError(
        f"The answer has {items}. Give {each} for each of {states}, in that order or on lines "
        "that name them."
    )
