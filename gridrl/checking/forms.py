"""Finding an answer's form. Labels always decide, and only an answer with none goes by position."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from gridrl.checking.entries import HEADER, Entries
from gridrl.checking.headers import entries_under_header
from gridrl.checking.labels import by_label
from gridrl.checking.named_lines import named_entries
from gridrl.checking.positions import by_position, is_title, typed_rows
from gridrl.errors import GridRLError, quote
from gridrl.mdp.model import Array
from gridrl.reading import list_rows, table_rows
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.numbering import written_name

TITLE_ROWS = 10  # a header is looked for in so many rows
_GRID_HINTS = {
    "values": (
        "Type a row of numbers for each row of the map, with # for a wall. "
        "A CSV or a printed array works too."
    ),
    "q": "A line for each cell, in reading order, with a number for each action: {actions}.",
    "policy": (
        "Type a row of actions for each row of the map, with # for a wall. "
        "Use arrows, ^ > v <, letters or words."
    ),
}


def how_to_write(world: AnyWorld, kind: str) -> str:
    """How to write an answer of this kind: "values", "q" or "policy"."""
    if world.places.form_a_map:
        return _GRID_HINTS[kind].format(actions=", ".join(world.names.actions))
    state = written_name(world.names.of(world.nonterminal[0]))
    if kind != "q":
        return f"A line for each state, such as\n{state}: …"
    action = written_name(world.names.actions[world.model.actions[0][0]])
    return f"A line for each state and action, such as\n{state}, {action}: …"


def read_entries(answer: object, world: AnyWorld, of: str) -> Entries:
    if isinstance(answer, str):
        return _entries_of_text(answer, world, of)
    if isinstance(answer, Mapping):
        return by_label(answer.items(), world, of)
    if isinstance(answer, pd.Series):
        answer = answer.to_frame("action" if of == "policy" else "value")
    if isinstance(answer, pd.DataFrame):
        return _entries_of_frame(answer, world, of)
    return _entries_of_array(answer, world, of)


def _entries_of_frame(frame: pd.DataFrame, world: AnyWorld, of: str) -> Entries:
    if frame.index.nlevels == 1:
        frame = frame.rename_axis(None)  # an index holds labels, whatever its name
    header, *rows = table_rows(frame)
    entries = entries_under_header(header, rows, world, of) if rows else None
    if entries is None:
        raise GridRLError(HEADER)
    return entries


def _entries_of_array(answer: object, world: AnyWorld, of: str) -> Entries:
    array = np.array(answer, object)
    most_axes = max(3, len(world.places.book_shape) + 1)
    if not 1 <= array.ndim <= most_axes or array.size == 0:
        raise GridRLError(f"{quote(answer)} is not an answer. Give an array, a dict or text.")
    is_text = array.ndim == 1 and all(isinstance(line, str) for line in array)
    if is_text and world.places.form_a_map and array.shape != world.shape:
        return _entries_of_text("\n".join(line or "#" for line in array), world, of)
    if _is_indexed_by_state(array, world):
        key_shape = array.shape[: len(world.places.book_shape)]
        return by_label([(key, array[key]) for key in np.ndindex(key_shape)], world, of)
    if of != "values":
        _refuse_transposed(array, world)
    return by_position(array.reshape(-1, array.shape[-1]).tolist(), world, of)


def _refuse_transposed(array: Array, world: AnyWorld) -> None:
    """On a map with as many rows as actions, it would otherwise be read row by row."""
    n_actions = len(world.actions)
    n_places = len(world.places)
    if array.shape == (n_actions, n_places) and n_actions not in (1, n_places):
        raise GridRLError(
            f"The array has the shape {array.shape}, which looks like a row for each action. "
            f"Give it a row for each {world.names.noun}, with the shape ({n_places}, {n_actions})."
        )


def _is_indexed_by_state(array: Array, world: AnyWorld) -> bool:
    """As V[total, card, ace] is for Gymnasium's blackjack, with room for states that we lack."""
    n_parts = len(world.places.book_shape)
    first_key = (0,) * n_parts
    if array.ndim < n_parts or not world.rules.leaves_out(first_key):
        return False
    largest_key = np.max(world.nonterminal, axis=0)
    return bool((array.shape[:n_parts] > largest_key).all())


def _entries_of_text(text: str, world: AnyWorld, of: str) -> Entries:
    rows = table_rows(text)
    filled = [row for row in rows if any(row)]
    for index, row in enumerate(filled[:-1][:TITLE_ROWS]):
        if ":" in row[0] and named_entries(" ".join(row), world, of):
            break  # a line that names a state, whose other words may be a header's too
        if entries := entries_under_header(row, filled[index + 1 :], world, of):
            return entries
        if not is_title(row, world):
            break
    if labelled := named_entries(text, world, of):
        return by_label(labelled, world, of)
    if "[" in text or "{" in text:
        return by_position(list_rows(text), world, of)
    return by_position(typed_rows(rows, world, of), world, of)
