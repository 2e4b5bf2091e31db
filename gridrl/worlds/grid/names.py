"""What a grid's cells are called. Books differ, so there are several schemes.

"row-column" counts from 0 at the top left. "xy-from-0" and "xy-from-1" count from the bottom left.
"letters" calls the cells of a corridor A, B, C and so on, between its left end and its right end.
"""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import TYPE_CHECKING

import numpy as np

from gridrl.lazy import lazy
from gridrl.worlds.grid.cells import ALIASES
from gridrl.worlds.names import State
from gridrl.worlds.roles.names import TERMINAL, Columns, Names

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World

LONGEST_LETTERED = len(ascii_uppercase) + 2  # the two ends need no letter


def taken_in(place: State) -> int:
    """The pick-ups that are taken at a place, as bits. This also numbers its copy of the map."""
    return place[2] if len(place) > 2 else 0


class GridNames(Names):
    noun = "cell"
    not_a_place = "is not a cell, or is off the map"

    def __init__(self, world: "World") -> None:
        super().__init__(world.actions)
        self.scheme = world.naming or _usual_scheme(world)
        self.symbols = "".join(world.cells)
        self._height, self._width = world.size
        self._n_pickups = len(world.pickups)
        self._first_number = 1 if self.scheme == "xy-from-1" else 0
        self.are_xy = self.scheme.startswith("xy")
        fits_letters = self._height == 1 and self._width <= LONGEST_LETTERED
        self.lettered = self.scheme == "letters" and fits_letters
        if self.lettered:
            self.key = "letter"
        elif self.are_xy:
            self.key = "(x, y)"
        else:
            self.key = "(row, column)"

    def row_label(self, row: int) -> str:
        if self.lettered:
            return ""
        if self.are_xy:
            from_bottom = self._height - 1 - row
            return str(from_bottom + self._first_number)
        return str(row)

    def column_label(self, column: int) -> str:
        if not self.lettered:
            return str(column + self._first_number)
        if column == self._width - 1:
            return "right end"
        if column == 0:
            return "left end"
        return ascii_uppercase[column - 1]

    def of(self, place: State) -> str:
        if place is None:
            return TERMINAL
        row = self.row_label(place[0])
        column = self.column_label(place[1])
        if self.lettered:
            cell = column
        elif self.are_xy:
            cell = f"({column}, {row})"
        else:
            cell = f"({row}, {column})"
        taken = taken_in(place)
        if not taken:
            return cell
        if self._n_pickups == 1:
            return f"{cell} taken"
        numbers = [str(k + 1) for k in range(self._n_pickups) if taken & (1 << k)]
        return f"{cell} taken {'+'.join(numbers)}"

    @property
    def note(self) -> str:
        return f"Cells are named by {self.key}."

    @lazy
    def aliases(self) -> Mapping[str, str]:
        return ALIASES

    def labels(self, states: Sequence[State]) -> list[str]:
        return list(map(self.of, states))

    def columns(self, states: Sequence[State], by_state: Columns) -> Columns:
        """The row and the column come first, and the cell's name comes last."""
        keys: Columns = [
            ("row", np.array([state[0] for state in states])),
            ("column", np.array([state[1] for state in states])),
        ]
        if self._n_pickups:
            keys.append(("taken", np.array([taken_in(state) for state in states])))
        return [*keys, *by_state, (self.noun, self.labels(states))]


def _usual_scheme(world: "World") -> str:
    """The scheme of a preset with the same map, so that cells are named as in that book."""
    from gridrl.worlds.presets import PRESETS  # which imports this file

    alike = [entry for entry in PRESETS.values() if getattr(entry.world, "map", None) == world.map]
    for entry in alike:
        if entry.world == world:
            return entry.naming
    return alike[0].naming if alike else "row-column"
