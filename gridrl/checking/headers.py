"""Reading an answer that is a table with a header, such as a data frame or a CSV."""

from typing import Any, NamedTuple

import numpy as np

from gridrl.checking.entries import BLANKS, HEADER, Entries
from gridrl.checking.labels import Labelled, by_label
from gridrl.checking.positions import listings
from gridrl.errors import GridRLError, quote
from gridrl.reading import RawRows, column_names, columns_of, number_in
from gridrl.wording import counted
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.names import loosely
from gridrl.worlds.numbering import PlaceReader, known_as, whole_number

_ALIASES = {"col": "column", "cell": "state", "a": "action", "policy": "action"}
_ALIASES |= dict.fromkeys(("q", "v(s)", "utility"), "value")
_ALIASES |= dict.fromkeys(("index", "level0", "level1", "level2", "unnamed:0"), "")  # from pandas
MOST_INDEX_COLUMNS = 3
_NO_LABELS = ("value", "action", "best", "learned", "note", "notes", "comment")


class _Header(NamedTuple):
    names: list[str]  # of every column
    unnamed: list[str]  # the first columns, if they have no names of their own
    labels: list[str]  # the columns that say which state a row is
    others: list[str]


def entries_under_header(
    first_row: list[Any], rows: RawRows, world: AnyWorld, of: str
) -> Entries | None:
    """None if the first row is not a header."""
    header = _read_header(first_row, world)
    is_counted = _has_counted_columns(header, rows, world)
    if is_counted and of != "q" and (len(rows), len(header.others)) == world.places.book_shape:
        return _by_row_and_column(header, rows, world, of)

    actions = world.names.actions
    has_each_action = set(actions) <= set(header.names)
    single = "action" if of == "policy" else "value"
    is_long = {"action", "value"} <= set(header.names) and not has_each_action
    names_actions = has_each_action and (of == "q" or (of == "policy" and single in actions))
    if header.labels and of == "q" and is_long:
        header = header._replace(labels=[*header.labels, "action"])
        wanted = ["value"]
    elif header.labels and single in header.names and not names_actions:
        wanted = [single]
    elif (
        of != "values"
        and has_each_action
        and (header.labels or _is_unlabelled(rows[0], header, world))
    ):
        wanted = list(actions)
    elif is_counted and len(header.others) in (1, len(world.actions)):
        wanted = header.others
    else:
        return None

    if header.labels == header.unnamed:
        header = _with_own_labels(header, wanted, rows, world)
    keys = _keys(header, rows, world)
    by_position = header.labels == header.unnamed and _are_only_counted(keys, header, world)
    if by_position:
        keys = _counted_places(keys, world)
    if () in keys:
        raise GridRLError(
            f"Under its header of actions, the table has {counted(len(rows), 'row')}, but it "
            f"needs one for each {world.names.noun}. If the first line is not a header, put a "
            f"colon after each line's state. {HEADER}"
        )
    is_by_action = of != "values" and tuple(wanted) == actions
    labelled: list[Labelled] = []
    for key, row in zip(keys, columns_of(header.names, rows, wanted), strict=True):
        entries = dict(zip(wanted, row, strict=True))
        if is_by_action:
            labelled.append((key, entries))
        elif len(wanted) == 1:
            labelled.append((key, row[0]))
        else:  # pandas has counted the columns, so they are positions and not names
            labelled.append((key, np.array([entries[str(a)] for a in range(len(row))], object)))
    return by_label(labelled, world, of)._replace(by_position=by_position)


def _read_header(row: list[Any], world: AnyWorld) -> _Header:
    names = _column_names(row, world)
    index: list[str] = []
    for name in names[:MOST_INDEX_COLUMNS]:
        if name:
            break
        index.append(f"index {len(index)}")
    names = index + names[len(index) :]

    if "row" in names and "taken" in names:
        labels = ["row", "column", "taken"]
    elif "row" in names and world.places.form_a_map:
        labels = ["row", "column"]
    elif "state" in names and not (index and "state" in world.names.actions):
        labels = ["state"]
    else:
        labels = index
    others = [name for name in names if name and name not in index + labels]
    return _Header(names, index, labels, others)


def _column_names(row: list[Any], world: AnyWorld) -> list[str]:
    actions = {}
    for alias, action in world.names.aliases.items():
        [heading] = column_names([alias], {})
        actions[heading] = action
        actions[f"q({heading})"] = action
    row = [
        loosely(heading) if loosely(heading) in world.names.aliases else heading for heading in row
    ]

    # Beside n or ^, the letters s and v are actions.
    has_compass = not {"n", "^"}.isdisjoint(column_names(row, {}))
    letters = {} if has_compass else {"s": "state", "v": "value"}
    names = column_names(row, actions | _ALIASES | letters)
    if world.places.form_a_map:
        return names
    # An action may be called a, q or s, if the header has all the other actions too.
    as_actions = column_names(row, _ALIASES | actions)
    if set(world.names.actions) <= set(as_actions[1:]):
        first = "" if names[0] in as_actions[1:] else names[0]  # an action may be called state
        return [first, *as_actions[1:]]
    if sorted(world.names.actions) == sorted(as_actions):
        return as_actions
    return names


def _has_counted_columns(header: _Header, rows: RawRows, world: AnyWorld) -> bool:
    """Whether pandas has numbered the columns. A map's top row may read ",0,1" too."""
    counts = {str(column) for column in range(len(header.others))}
    is_top_row = world.places.form_a_map and len(rows) + 1 == world.shape[0]
    return bool(header.labels) and set(header.others) == counts and not is_top_row


def _is_unlabelled(row: list[Any], header: _Header, world: AnyWorld) -> bool:
    """A longer row begins with its state, which the header has no word for."""
    others = set(header.others) - set(world.names.actions)
    if any(number_in(name) is not None for name in others):
        return False  # the header is itself a row of numbers
    is_numbers = all(number_in(str(entry)) is not None or entry in BLANKS for entry in row)
    return is_numbers and not any(map(str, row[len(header.names) :]))


def _with_own_labels(header: _Header, wanted: list[str], rows: RawRows, world: AnyWorld) -> _Header:
    """Beside a mere count of the rows, any other column may be what names the states."""
    known = {*wanted, *world.names.actions, *_NO_LABELS}
    unknown = [name for name in header.others if name not in known]
    counts = [whole_number(key) for key in _keys(header, rows, world)]
    has_named_rows = bool(header.unnamed) and None in counts
    if not unknown or has_named_rows:
        return header
    labelled = header._replace(labels=unknown)
    place_of = PlaceReader(world)
    keys = _keys(labelled, rows, world)
    are_states = all(known_as(key, place_of.names) or place_of.is_left_out(key) for key in keys)
    if are_states and not world.places.form_a_map:  # on a map, two numbers may be x and y
        return labelled
    raise GridRLError(
        f"The column {quote(unknown[0])} may name each row's {world.names.noun}, but it cannot be "
        f"read that way. If it holds something else, delete it. {HEADER}"
    )


def _by_row_and_column(header: _Header, rows: RawRows, world: AnyWorld, of: str) -> Entries:
    labelled = []
    for row, *entries in columns_of(header.names, rows, header.labels[:1] + header.others):
        for column, entry in zip(header.others, entries, strict=True):
            labelled.append(((row, column), entry))
    return by_label(labelled, world, of)


def _keys(header: _Header, rows: RawRows, world: AnyWorld) -> list[Any]:
    """Each row's label. With no columns of labels, that is an empty tuple."""
    keys = []
    for parts in columns_of(header.names, rows, header.labels):
        if "taken" in header.labels and whole_number(parts[2]) == 0:
            del parts[2]  # a cell's key has no third part until a pick-up is taken
        keys.append(parts[0] if len(parts) == 1 else tuple(parts))
    return keys


def _are_only_counted(keys: list[Any], header: _Header, world: AnyWorld) -> bool:
    """Whether the rows have no labels, or only pandas' count, which is not the states' names."""
    if not header.unnamed:
        return True
    are_counts = set(map(whole_number, keys)) == set(range(len(keys)))
    texts = set(map(loosely, keys))
    are_names = texts <= PlaceReader(world).names.keys()
    leaves_states_out = not set(map(loosely, world.nonterminal)) <= texts
    if are_counts and are_names and leaves_states_out and len(keys) == world.model.n_states:
        raise GridRLError(
            f"The rows are numbered 0 to {len(keys) - 1}, which could be state names or just row "
            "numbers. Give each row its state, or give the numbers as an array."
        )
    return are_counts and not are_names


def _counted_places(keys: list[Any], world: AnyWorld) -> list[Any]:
    """The places of rows that are only counted. They may leave some out, as an array's may."""
    for is_listed in listings(world):
        if is_listed.sum() == len(keys):
            places = [world.places[slot] for slot in np.flatnonzero(is_listed).tolist()]
            if () in keys:
                return places
            return [places[int(float(key))] for key in keys]
    return keys
