"""Reading an answer, from an array or from text, into a table laid out like the map."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.experiments.answer_entries import (
    is_blank,
    is_number,
    is_word,
    read_action_numbers,
    read_actions,
    read_numbers,
)
from gridrl.experiments.answer_text import Rows, split_text
from gridrl.wording import counted
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.world import World


class Answer(NamedTuple):
    of: str  # "values", "q" or "policy"
    table: Array  # (rows, columns, 1 or actions): numbers with NaN for blanks, or chosen actions
    rounding: Array  # how far rounding may have moved each number; 0 if it was not rounded
    numbered: bool  # True if only their order says which action is which

    def in_order(self, order: Sequence[int]) -> "Answer":
        """The answer in the world's order of actions, given the index of each of its own."""
        if not self.numbered:
            return self
        own = np.argsort(order)
        return self._replace(table=self.table[..., own], rounding=self.rounding[..., own])

    def upside_down(self) -> "Answer":
        return self._replace(table=self.table[::-1], rounding=self.rounding[::-1])


def terminal_cells(world: World) -> Array:
    ending = [symbol for symbol, cell in world.cells.items() if cell.to == "end"]
    return np.array([[symbol in ending for symbol in row] for row in world.map])


def acting_cells(world: World) -> Array:
    """The cells in which the choice of action matters."""
    model = model_of(world)
    return model.to_grid(model.has_choice)


def read_answer(answer: Any, world: World, of: str) -> Answer:
    rows, typed = _rows(answer)
    if not any(map(any, rows)):
        raise GridRLError("The answer is empty. Give an entry for each cell.")
    headed = {"row", "column"} <= set(rows[0])
    if headed:
        entries = _by_heading(rows, world, of)
    elif of == "policy":
        entries = _policy_entries(rows, world, typed)
    else:
        entries = _laid_out(rows, world, len(world.actions) if of == "q" else 1)
    if of != "policy":
        return Answer(of, *read_numbers(entries, world, typed), of == "q" and not headed)
    if entries.shape[-1] > 1:
        chosen, numbered = _likely_actions(entries, world), not headed
    elif numbered := all(is_number(entry) or is_blank(entry, world) for entry in entries.flat):
        chosen = read_action_numbers(entries[..., 0], world)
    else:
        chosen = read_actions(entries[..., 0], world)
    return Answer(of, chosen, np.zeros(chosen.shape), numbered)


def _rows(answer: Any) -> tuple[Rows, bool]:
    """Rows of entries as text, and whether they were typed so."""
    if hasattr(answer, "to_csv") and "row" in answer:  # a data frame like those of the downloads
        answer = answer.to_csv(index=False)
    if isinstance(answer, str):
        return split_text(answer), True
    array = np.array(answer, object)
    if array.ndim not in (1, 2, 3) or not array.size:
        raise GridRLError(f"{quote(answer)} is not an answer. Give an array, or a grid as text.")
    if array.ndim == 1 and all(isinstance(line, str) for line in array):
        return split_text("\n".join(line or "#" for line in array)), True
    rows = [
        [str(int(entry) if isinstance(entry, bool | np.bool_) else entry).strip() for entry in row]
        for row in array.reshape(-1, array.shape[-1])
    ]
    return rows, False


def _by_heading(rows: Rows, world: World, of: str) -> Array:
    """A table with a line for each cell, as the app's downloads have."""
    heading, wanted = rows[0], ["value"] if of == "values" else list(world.actions)
    if of == "policy" and "action" in heading:
        wanted = ["action"]
    if not set(wanted) <= set(heading):
        raise GridRLError(f"This table needs the columns row, column, {', '.join(wanted)}.")
    cells = {(str(row), str(column)): (row, column) for row, column in np.ndindex(world.shape)}
    entries = np.full((*world.shape, len(wanted)), "", object)
    for number, row in enumerate(rows[1:], 2):
        line = dict(zip(heading, row, strict=False))
        cell = cells.pop((line.get("row", ""), line.get("column", "")), None)
        if cell is None:
            raise GridRLError(f"Line {number} repeats a cell, or names one that is off the map.")
        entries[cell] = [line.get(name, "") for name in wanted]
    return entries


def _policy_entries(rows: Rows, world: World, typed: bool) -> Array:
    """One entry a cell, or else a probability for each action."""
    unspaced = typed and all(len(row) == 1 for row in rows) and len(rows) in (1, world.shape[0])
    if unspaced and world.shape[1] > 1:
        rows = [row if is_word(row[0]) else list(row[0]) for row in rows]
    try:
        return _laid_out(rows, world, 1)
    except GridRLError:
        if len(rows[0]) != len(world.actions) or not is_number(rows[0][0]):
            raise
        return _laid_out(rows, world, len(world.actions))


def _likely_actions(entries: Array, world: World) -> Array:
    chances = np.nan_to_num(read_numbers(entries, world, typed=False)[0])
    shared_out = np.isclose(chances.sum(axis=-1), 1, atol=0.05) & (chances >= 0).all(axis=-1)
    if not (shared_out | np.isin(chances, (0, 1)).all(axis=-1)).all():
        raise GridRLError(
            "A policy with a number for each action needs probabilities that sum to 1 in each "
            "cell. If these are action values, check them as Q."
        )
    return chances > 0


def _laid_out(rows: Rows, world: World, width: int) -> Array:
    """(rows, columns, width) entries. Walls, or all cells with no choice, may be left out."""
    model, (height, columns) = model_of(world), world.shape
    stands = model.to_grid(np.ones(model.n_states, bool))
    listings = np.array([np.ones(world.shape, bool), ~model.walls, stands, acting_cells(world)])
    if len(rows) == height:
        lines = [_spread(row, listings[:, index], width) for index, row in enumerate(rows)]
        if all(line is not None for line in lines):
            return np.array(lines)
    lengths = sorted({len(row) for row in rows})
    if len(rows) == 1 or lengths == [width]:
        flat = [entry for row in rows for entry in row]
        entries = _spread(flat, listings.reshape(len(listings), -1), width)
        if entries is not None:
            return entries.reshape(height, columns, width)
    each = "one entry" if width == 1 else f"{width} numbers, one for each action"
    raise GridRLError(
        f"The answer has {counted(len(rows), 'row')} of {' or '.join(map(str, lengths[:4]))}, and "
        f"the map has {counted(height, 'row')} of {columns}. Give each cell {each}, in reading "
        "order from the top left. Write # for a blank."
    )


def _spread(entries: list[str], listings: Array, width: int) -> Array | None:
    """The entries in the cells of the first listing that they fill, or None if they fill none."""
    for listed in listings:
        size = listed.sum() * width
        if len(entries) >= size and not any(entries[size:]):  # a line may end in a separator
            spread = np.full((len(listed), width), "", object)
            spread[listed] = np.array(entries[:size], object).reshape(-1, width)
            return spread
    return None
