"""Which state each entry of an answer belongs to: by its label, or by its position."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gridrl.checking.named_lines import named_entries
from gridrl.errors import GridRLError, quote
from gridrl.mdp.model import Array
from gridrl.reading import RawRows, column_names, columns_of, list_rows, number_in, table_rows
from gridrl.wording import counted
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.names import loosely
from gridrl.worlds.numbering import PlaceReader, action_of, whole_number

BLANKS = {"", "nan", "none", "wall", "end", "exit", "goal", "terminal", "--", *"#.-–—_?*xtgo■█"}
_ALIASES = {"col": "column", "cell": "state", "a": "action", "policy": "action"}
_ALIASES |= dict.fromkeys(("q", "v(s)", "utility"), "value")
_ALIASES |= dict.fromkeys(("index", "level0", "level1", "level2", "unnamed:0"), "")  # from pandas
_HEADER = "A header needs row and column, or state, and then value, action or each action's name."

Pairs = Iterable[tuple[Any, Any]]  # a label, and its entry or its entries by action


class _Nth(int):
    """An action that is given by its place in a list, as its name may be another number."""


def read_entries(answer: Any, world: AnyWorld, of: str) -> tuple[Array, bool]:
    """Entries as given, shaped like a result's `q`, and whether the actions are numbered."""
    if isinstance(answer, Mapping):
        return _labelled(answer.items(), world, of)
    if isinstance(answer, pd.Series):
        answer = answer.to_frame("action" if of == "policy" else "value")
    if isinstance(answer, pd.DataFrame) and answer.index.nlevels == 1:
        answer = answer.rename_axis(None)  # an index holds labels, whatever its name
    if not isinstance(answer, str | pd.DataFrame):
        array = np.array(answer, object)
        if not 1 <= array.ndim <= max(3, len(world.shape) + 1) or not array.size:
            raise GridRLError(f"{quote(answer)} is not an answer. Give an array, a dict or text.")
        if (
            array.ndim > 1
            or array.shape == world.shape
            or not all(isinstance(line, str) for line in array)
        ):
            return _shaped(array.reshape(-1, array.shape[-1]).tolist(), world, of)
        answer = "\n".join(line or "#" for line in array)
    rows = table_rows(answer)
    filled = [row for row in rows if any(map(str, row))]
    for start, row in enumerate(filled[:-1][:10]):
        if pairs := _under_header(row, filled[start + 1 :], world, of):
            return _labelled(pairs, world, of)
        if isinstance(answer, pd.DataFrame):
            raise GridRLError(_HEADER)
        if not _is_title(row, world):
            break
    if pairs := named_entries(str(answer), world, of):
        return _labelled(pairs, world, of)
    is_listed = "[" in answer or "{" in answer
    return _shaped(list_rows(answer) if is_listed else _grid_rows(rows, world, of), world, of)


def _labelled(pairs: Pairs, world: AnyWorld, of: str) -> tuple[Array, bool]:
    place_of, acting = PlaceReader(world), set(world.places.where(world.model.acts))
    found: dict[tuple[Any, Any], Any] = {}
    states = [_by_action(label, given, of, place_of.is_key(label)) for label, given in pairs]
    if of == "q" and all(_is_pair(label) and None in entries for label, entries in states):
        states = [(s, {a: entries[None]}) for (s, a), entries in states]  # not (row, column)
    for label, by_action in states:
        if (cell := place_of(label)) is None:
            continue
        for name, entry in by_action.items():
            action: Any = name
            if name is not None and not isinstance(name, _Nth):
                action = action_of(world, name, required=cell in acting)
            if cell in acting and (cell, action) in found:
                raise GridRLError(f"The answer gives {quote(label)} twice. Keep one of them.")
            found[cell, action] = entry
    given = {action for cell, action in found if cell in acting}
    single = of == "values" or (of == "policy" and given <= {None})
    numbered = not single and any(isinstance(action, int) for action in given)
    actions = [None] if single else range(len(world.actions)) if numbered else world.names.actions
    if not given <= set(actions):
        each = "one entry" if single else "an entry for each action, all by name or all by number"
        raise GridRLError(f"Give each state {each}.")
    ordered = (found.get((cell, a), "") for cell in world.places for a in actions)
    return np.fromiter(ordered, object).reshape(*world.shape, -1), numbered


def _by_action(label: Any, given: Any, of: str, is_state: bool) -> tuple[Any, Mapping[Any, Any]]:
    """A state's label, and its entries by action. An entry for the whole state is under None."""
    if isinstance(given, Mapping | pd.Series):
        return label, dict(given.items())
    if isinstance(given, list | tuple | set) or np.ndim(given):
        are_ties = of == "policy" and all(isinstance(name, str) for name in given)
        return label, {None: "/".join(given)} if are_ties else {
            _Nth(a): x for a, x in enumerate(given)
        }
    if isinstance(label, tuple) and len(label) > 1 and not (is_state or _is_pair(label)):
        return label[0] if len(label) == 2 else label[:-1], {label[-1]: given}
    return label, {None: given}


def _is_pair(label: Any) -> bool:
    return isinstance(label, tuple) and len(label) == 2 and None not in map(whole_number, label)


def _under_header(header: list[Any], rows: RawRows, world: AnyWorld, of: str) -> Pairs | None:
    """The labelled entries of a table, or None if this row is not its header."""
    names, index = _header_names(header, world)
    labels = (
        ["row", "column", *{"taken"} & set(names)]
        if "row" in names
        else ["state"]
        if "state" in names
        else index
    )
    others = [name for name in names if name and name not in index + labels]
    # pandas numbers the columns. A grid whose top row reads ,0,1 has no such header.
    are_numbers = labels and set(others) == set(map(str, range(len(others))))
    are_numbers = are_numbers and len(rows) + 1 != world.shape[0]
    if are_numbers and of != "q" and (len(rows), len(others)) == world.shape:
        grid = columns_of(names, rows, labels[:1] + others)
        return [((r, c), entry) for r, *row in grid for c, entry in zip(others, row, strict=True)]
    is_numeric = labels or all(number_in(str(e)) is not None or e in BLANKS for e in rows[0])
    has_each_action = set(world.names.actions) <= set(names)
    if labels and of == "q" and {"action", "value"} <= set(names) and not has_each_action:
        labels, others = [*labels, "action"], ["value"]
    elif labels and (one := "action" if of == "policy" else "value") in names:
        others = [one]
    elif of != "values" and has_each_action and is_numeric:
        others = list(world.names.actions)
    elif not (are_numbers and len(others) in (1, len(world.actions))):
        return None
    keys = [key[0] if len(key) == 1 else tuple(key) for key in columns_of(names, rows, labels)]
    if "taken" in labels:  # a key leaves it out where nothing is
        keys = [key[:2] + key[3:] if whole_number(key[2]) == 0 else key for key in keys]
    are_counted = {*map(whole_number, keys)} == {*range(len(keys))}
    are_named = {*map(loosely, keys)} <= PlaceReader(world).names.keys()
    if labels == index and (not index or (are_counted and not are_named)):
        keys = _counted_places(keys, world)
    if () in keys:
        raise GridRLError(
            f"The table has {counted(len(rows), 'row')}, not one a {world.names.noun}. {_HEADER}"
        )
    entries = columns_of(names, rows, others)
    is_one_action = of != "values" and tuple(others) == world.names.actions
    by_action = [
        dict(zip(others, row, strict=True)) if row[1:] or is_one_action else row[0]
        for row in entries
    ]
    return list(zip(keys, by_action, strict=True))


def _header_names(header: list[Any], world: AnyWorld) -> tuple[list[str], list[str]]:
    """A name for every column, and those of the unnamed first ones, which are pandas' index."""
    # Beside n or ^, these two letters are actions.
    letters = {} if {"n", "^"} & {*column_names(header, {})} else {"s": "state", "v": "value"}
    # An action may be called a, q or s, if the header has all the others too.
    actions = {
        column_names([alias], {})[0]: action for alias, action in world.names.aliases.items()
    }
    actions |= {f"q({alias})": action for alias, action in actions.items()}
    names = column_names(header, {**actions, **_ALIASES, **letters})
    if not world.places.form_a_map and set(world.names.actions) <= set(
        column_names(header[1:], actions)
    ):
        names[1:] = column_names(header[1:], _ALIASES | actions)
    index = [f"index {i}" for i in range(len(names[:3])) if not any(names[: i + 1])]
    return index + names[len(index) :], index


def _counted_places(keys: list[Any], world: AnyWorld) -> list[Any]:
    """The places of rows that are only counted. They may leave some out, as an array's may."""
    for listed in _listings(world):
        if listed.sum() == len(keys):
            places = np.flatnonzero(listed).tolist()
            return places if () in keys else [places[int(float(key))] for key in keys]
    return keys


def _is_title(row: list[str], world: AnyWorld) -> bool:
    """Whether half of a row is words that no answer holds, so RRRG is not a title."""
    known = {*BLANKS, *world.names.aliases, *f"s{world.names.symbols}".lower(), "inf"}
    said = " ".join(entry for entry in row if loosely(entry) not in known)
    words = [word for word in re.findall(r"[^\W\d_]+", said) if word.lower() not in known]
    words = [word for word in words if word.istitle() or not set(word.lower()) <= known]
    return 2 * len(words) >= sum(map(bool, row))


def _grid_rows(rows: RawRows, world: AnyWorld, of: str) -> RawRows:
    """Typed rows without a title or empty rows, and with a policy's unspaced signs set apart."""
    height, columns = world.places.extent
    start = next((i for i, row in enumerate(rows) if not _is_title(row, world)), 0)
    rows = rows if len(rows) == height else rows[start:]
    if len(rows) not in (height, height * columns):
        rows = [row for row in rows if any(row)]
    is_whole = sum(map(len, rows[1:])) / (height * columns) in (1, len(world.actions))
    if is_whole and rows[0] == [str(i) for i in range(len(rows[0]))]:
        rows = rows[1:]  # the header that pandas writes
    unspaced = all(len(row) == 1 for row in rows) and len(rows) in (1, height) and columns > 1
    if of == "policy" and unspaced:
        words = world.names.aliases.keys() | BLANKS
        return [[text] if text.lower() in words or "/" in text else list(text) for (text,) in rows]
    return rows


def _shaped(rows: RawRows, world: AnyWorld, of: str) -> tuple[Array, bool]:
    """Entries in reading order. Walls, or all cells with no choice, may be left out."""
    if not any(str(entry) for row in rows for entry in row):
        raise GridRLError(f"The answer is empty. Give an entry for each {world.names.noun}.")
    (height, columns), listings, n = world.places.extent, _listings(world), len(world.actions)
    lengths, flat = sorted({len(row) for row in rows}), [entry for row in rows for entry in row]
    for width in {"values": [1], "q": [n], "policy": [1, n] if lengths == [n] else [1]}[of]:
        if len(rows) == height:
            lines = [_spread(row, listings[:, index], width) for index, row in enumerate(rows)]
            if all(line is not None for line in lines):
                return np.array(lines).reshape(*world.shape, width), width > 1
        entries = _spread(flat, listings.reshape(len(listings), -1), width)
        if entries is not None and (len(rows) == 1 or lengths == [width]):
            return entries.reshape(*world.shape, width), width > 1
    each = f"{n} numbers, one for each action" if of == "q" else "one entry"
    if not world.places.form_a_map:
        raise GridRLError(
            f"The answer has {counted(len(flat), 'item')}. Give {each} for each of "
            f"{world.names.list_of(world.nonterminal)}, in that order or on lines that name them."
        )
    raise GridRLError(
        f"The answer has {counted(len(rows), 'row')} of {' or '.join(map(str, lengths[:4]))}, and "
        f"the map has {counted(height, 'row')} of {columns}. Give each cell {each}, in reading "
        f"order from the top left, with # for a blank. {_HEADER}"
    )


def _listings(world: AnyWorld) -> Array:
    """The sets of places that an answer may list."""
    states = world.places.view(world.places.slots >= 0).ravel()
    with_a_choice = world.places.view(world.model.has_choice).ravel()
    listings = np.ones_like(states), ~world.places.blocked, states, with_a_choice
    return np.reshape(listings, (len(listings), *world.places.extent))


def _spread(entries: list[Any], listings: Array, width: int) -> Array | None:
    """The entries in the cells of the first listing that they fill, or None if they fill none."""
    for listed in listings:
        size = listed.sum() * width
        if len(entries) >= size and not any(map(str, entries[size:])):  # it may end in separators
            spread = np.full((len(listed), width), "", object)
            spread[listed] = np.fromiter(entries[:size], object).reshape(-1, width)
            return spread
    return None
