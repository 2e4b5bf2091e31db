"""Names for cells, in the style of the book that a world comes from."""

from string import ascii_uppercase
from typing import NamedTuple

from gridrl.worlds.presets import PRESETS
from gridrl.worlds.world import Position, World


class Board(NamedTuple):
    """A world with a way to name its cells."""

    world: World
    naming: str = "row-column"

    @classmethod
    def of(cls, subject: "World | Board") -> "Board":
        """A bare world is named as the preset with its map is, if there is one."""
        if isinstance(subject, Board):
            return subject
        alike = [entry for entry in PRESETS.values() if entry.world.map == subject.map]
        alike.sort(key=lambda entry: entry.world != subject)
        return cls(subject, alike[0].naming) if alike else cls(subject)

    @property
    def lettered(self) -> bool:
        rows, columns = self.world.shape
        return self.naming == "letters" and rows == 1 and columns <= len(ascii_uppercase) + 2

    @property
    def key(self) -> str:
        """How to read a name."""
        return "letter" if self.lettered else "(x, y)" if "xy" in self.naming else "(row, column)"

    def row_label(self, row: int) -> str:
        if self.naming.startswith("xy"):
            return str(self.world.shape[0] - 1 - row + int(self.naming[-1]))
        return "" if self.lettered else str(row)

    def column_label(self, column: int) -> str:
        if self.lettered:
            last = self.world.shape[1] - 1
            return {0: "left end", last: "right end"}.get(column) or ascii_uppercase[column - 1]
        return str(column + (self.naming == "xy-from-1"))

    def name(self, cell: Position) -> str:
        row, column = self.row_label(cell[0]), self.column_label(cell[1])
        if self.lettered:
            return column
        return f"({column}, {row})" if self.naming.startswith("xy") else f"({row}, {column})"
