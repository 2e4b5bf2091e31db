"""Checking the fields of a world file.

A `check_` function only refuses what is wrong. A `checked_` function also returns the field, in the
form that a world keeps.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gridrl.errors import GridRLError, errors_at, quote
from gridrl.parameters import Count, Flag, Number, reward_parameter
from gridrl.worlds.grid.cells import FLOOR, MAX_PICKUPS, MAX_SIDE, START, WALL, Cell, Position

MAX_KINDS = 256  # of cell


class Change(NamedTuple):
    """The map that takes over at the first episode to start after so many steps."""

    after_steps: int
    map: tuple[str, ...]


AFTER_STEPS = Count(
    "after_steps",
    label="Change after",
    default=1000,
    help="The map changes at the first episode that starts after this many steps.",
    step=100,
)


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_SIDE or columns > MAX_SIDE:
        raise GridRLError(
            f"The map is {rows:,} high and {columns:,} wide. "
            f"Cut it to the limit of {MAX_SIDE}×{MAX_SIDE} cells."
        )


def check_rectangle(widths: list[int]) -> None:
    """Refuses the first row whose width differs from the most common width."""
    check_size(len(widths), max(widths))
    usual = max(widths, key=lambda width: (widths.count(width), width))  # in a tie, the wider
    for number, width in enumerate(widths, 1):
        if width != usual:
            fault = "short" if width < usual else "long"
            raise GridRLError(
                f"Row {number} has {width} cells where {usual} are expected, so it is "
                f"{fault} from column {min(width, usual) + 1}. Make every row the same length."
            )


def checked_map(rows: object) -> tuple[str, ...]:
    if (
        not isinstance(rows, list | tuple)
        or not all(isinstance(row, str) for row in rows)
        or not any(rows)
    ):
        raise GridRLError('The map must be a list of rows of text, such as ["S.", ".."].')
    check_rectangle([len(row) for row in rows])
    if not any(FLOOR in row or START in row for row in rows):
        raise GridRLError("The agent has nowhere to start. Add a start (S) or a floor cell (.).")
    return tuple(str(row) for row in rows)


def checked_cells(kinds: object, rows: tuple[str, ...]) -> dict[str, Cell]:
    """The kinds of cell by symbol. They must explain every symbol in the map's rows."""
    if not isinstance(kinds, Mapping):
        raise GridRLError('"cells" must look like {"G": {"reward": 1, "to": "end"}}.')
    if len(kinds) > MAX_KINDS:
        raise GridRLError(f"The world has too many kinds of cell. Use at most {MAX_KINDS}.")
    for symbol in kinds:
        _check_symbol(symbol)
    _check_all_known(rows, {FLOOR, WALL, START, *kinds})
    return {symbol: _checked_cell(symbol, kinds[symbol], rows) for symbol in sorted(kinds)}


def _check_symbol(symbol: object) -> None:
    is_character = isinstance(symbol, str) and len(symbol) == 1 and symbol.isprintable()
    if not is_character or symbol in (FLOOR, WALL, START, " "):
        raise GridRLError(
            f'{quote(symbol)} cannot be a key of "cells". Use one printable character other '
            "than . # S and the space."
        )


def _check_all_known(rows: tuple[str, ...], known: set[str]) -> None:
    for number, row in enumerate(rows, 1):
        unknown = set(row) - known
        if unknown:
            column = min(row.index(symbol) for symbol in unknown)
            raise GridRLError(
                f"Row {number}, column {column + 1}: {quote(row[column])} has no meaning here. "
                f'Use one of {" ".join(sorted(known))}, or add it to a world file\'s "cells".'
            )


def _checked_cell(symbol: str, kind: object, rows: tuple[str, ...]) -> Cell:
    if isinstance(kind, Mapping) and set(kind) <= set(Cell._fields):
        kind = Cell(**kind)
    if not isinstance(kind, Cell):
        raise GridRLError(
            f'Cell {symbol!r} is {quote(kind)}. Give it only "reward", "to" and "once".'
        )
    reward = reward_parameter(f"The reward of {symbol!r}", "", unset="none").check(kind.reward)
    to = _checked_destination(symbol, kind.to, rows)
    is_pickup = kind.once is not None and Flag(f'"once" of {symbol!r}').check(kind.once)
    if not is_pickup:
        return Cell(reward, to)
    if to is not None:
        raise GridRLError(
            f'{symbol!r} is a pick-up, so it leads nowhere. Leave out "to" or "once".'
        )
    return Cell(reward, once=True)


def _checked_destination(symbol: str, to: object, rows: tuple[str, ...]) -> str | Position | None:
    if to is None:
        return None
    if isinstance(to, list | tuple) and len(to) == 2:
        return _checked_teleport(symbol, to[0], to[1], rows)
    if not isinstance(to, str) or to not in ("end", "start"):
        raise GridRLError(f'{symbol!r} leads to {quote(to)}. Use "end", "start" or [row, column].')
    if to == "start":
        _check_has_start(symbol, rows)
    return to


def _checked_teleport(
    symbol: str, to_row: object, to_column: object, rows: tuple[str, ...]
) -> Position:
    row = _checked_index(f"The row that {symbol!r} leads to", to_row, len(rows))
    column = _checked_index(f"The column that {symbol!r} leads to", to_column, len(rows[0]))
    if rows[row][column] == WALL:
        raise GridRLError(
            f"The teleport {symbol!r} would lead into the wall at row {row + 1} from the top, "
            f"column {column + 1} from the left. Move one of them."
        )
    return row, column


def _checked_index(name: str, index: object, size: int) -> int:
    return Number(name, default=0, high=size - 1, whole=True).check(index)


def _check_has_start(symbol: str, rows: tuple[str, ...]) -> None:
    """A map that uses this symbol, which returns the agent to the start, needs a start."""
    symbols = "".join(rows)
    if symbol in symbols and START not in symbols:
        row, column = divmod(symbols.index(symbol), len(rows[0]))
        raise GridRLError(
            f"Row {row + 1}, column {column + 1}: {symbol!r} returns to the start, but the map has "
            "none. Add an S."
        )


def check_pickups(count: int, cells: int, changes: bool) -> None:
    """For a map with `count` pick-ups among so many `cells`. Each pick-up doubles the states."""
    if count > MAX_PICKUPS:
        raise GridRLError(f"The map has {count:,} pick-ups. Use at most {MAX_PICKUPS}.")
    doubled_cells = cells * 2**count
    if doubled_cells > MAX_SIDE**2:
        raise GridRLError(
            f"Each pick-up doubles the cells, which makes {doubled_cells:,}. The limit is "
            f"{MAX_SIDE**2:,}, so use fewer or a smaller map."
        )
    if changes:
        raise GridRLError("A map that changes cannot have pick-ups. Remove one or the other.")


def checked_change(change: object, shape: Position, kinds: Mapping[str, Cell]) -> Change | None:
    if change is None:
        return None
    if isinstance(change, Mapping) and set(change) == set(Change._fields):
        change = Change(**change)
    if not isinstance(change, Change):
        raise GridRLError('"change" must look like {"after_steps": 1000, "map": ["S.."]}.')
    with errors_at("In the map after the change"):
        rows = checked_map(change.map)
        if (len(rows), len(rows[0])) != shape:
            raise GridRLError(f"It must be {shape[0]}×{shape[1]}, as the first map is.")
        checked_cells(kinds, rows)
    return Change(AFTER_STEPS.check(change.after_steps), rows)


def checked_wind(wind: object, columns: int) -> tuple[int, ...] | None:
    """How far the wind pushes upward in each column, or None if there is no wind in any."""
    if wind is None:
        return None
    if isinstance(wind, np.ndarray):
        wind = wind.tolist()
    if not isinstance(wind, list | tuple) or len(wind) != columns:
        raise GridRLError(
            f"The wind is {quote(wind)}. Give {columns} numbers, one for each column."
        )
    push = Number("A column's wind", default=0, low=-MAX_SIDE, high=MAX_SIDE, whole=True)
    pushes = tuple(map(push.check, wind))
    return pushes if any(pushes) else None
