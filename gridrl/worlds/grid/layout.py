"""Where a grid's states are drawn, and what its cells are called."""

from itertools import product
from string import ascii_uppercase
from typing import TYPE_CHECKING, NamedTuple

from gridrl.worlds.base import Layout
from gridrl.worlds.grid.cells import ARROWS, DIRECTIONS, START, WALL, Position
from gridrl.worlds.grid.describing import kind_text, kinds_in_use, reward_of, role

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World


class Landmark(NamedTuple):
    """A kind of cell, as it is drawn."""

    role: str
    text: str
    reward: float
    cells: list[Position]
    to: str | Position | None


class GridLayout(Layout):
    """A state is drawn at its (row, column), and an action as an arrow in its direction."""

    world: "World"

    def __init__(self, world: "World") -> None:
        super().__init__(world, *reversed(world.size))
        self.shape, self.wind = world.size, world.wind
        self.naming = world.naming or _usual_naming(world)

    @property
    def action_labels(self) -> dict[str, str]:
        """Words, or arrows where eight or nine words would not fit."""
        actions = self.world.actions
        return {a: a.capitalize() if len(actions) <= 5 else ARROWS[a] for a in actions}

    def button(self, action: str) -> tuple[str, int, int]:
        return ARROWS[action], *DIRECTIONS[action]

    def between(self, one: Position, other: Position) -> list[Position]:
        """The cells that a drag from one corner to the other covers."""
        ends = zip(one, other, self.shape, strict=True)
        rows, columns = (range(min(a, b), min(max(a, b) + 1, size)) for a, b, size in ends)
        return list(product(rows, columns))

    @property
    def counts(self) -> dict[str, int]:
        world = self.world
        endings = "".join(symbol for symbol, kind in world.cells.items() if kind.to == "end")
        return {
            "States": world.model.n_states,
            "Actions": world.moves,
            "Terminal states": len(world.find(endings)),
            "Walls": len(world.find(WALL)),
        }

    @property
    def starts(self) -> list[Position]:
        return self.world.find(START)

    @property
    def landmarks(self) -> list[Landmark]:
        world, found = self.world, []
        for symbol, kind in kinds_in_use(world).items():
            text, reward = kind_text(world, symbol), reward_of(world, kind)
            found.append(Landmark(role(world, symbol), text, reward, world.find(symbol), kind.to))
        return found

    @property
    def lettered(self) -> bool:
        rows, columns = self.shape
        return self.naming == "letters" and rows == 1 and columns <= len(ascii_uppercase) + 2

    def row_label(self, row: int) -> str:
        if self.naming.startswith("xy"):
            return str(self.shape[0] - 1 - row + int(self.naming[-1]))
        return "" if self.lettered else str(row)

    def column_label(self, column: int) -> str:
        if self.lettered:
            last = self.shape[1] - 1
            return {0: "left end", last: "right end"}.get(column) or ascii_uppercase[column - 1]
        return str(column + (self.naming == "xy-from-1"))

    def name(self, cell: Position) -> str:
        row, column = self.row_label(cell[0]), self.column_label(cell[1])
        if self.lettered:
            return column
        return f"({column}, {row})" if self.naming.startswith("xy") else f"({row}, {column})"


def _usual_naming(world: "World") -> str:
    """That of the preset with the same map, so that cells are named as in its book."""
    from gridrl.worlds.presets import PRESETS  # which are worlds themselves

    alike = [entry for entry in PRESETS.values() if getattr(entry.world, "map", None) == world.map]
    return min(alike, key=lambda entry: entry.world != world).naming if alike else "row-column"
