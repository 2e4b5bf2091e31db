"""Where a grid's states are drawn, and what its cells are called."""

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
    """A state is drawn at its (row, column), and an action as an arrow in its direction.

    With pick-ups there is a copy of the map for each set that is taken, with gaps between them.
    """

    world: "World"
    has_routes = True

    def __init__(self, world: "World") -> None:
        (rows, columns), copies = world.size, 1 << len(world.pickups)
        across = 4 if copies == 8 and columns < 2 * rows else 2
        # The cell at which each copy begins. Below it there is room for its title.
        self.origins = [
            (taken // across * (rows + 2 + rows // 3), taken % across * (columns + 1))
            for taken in range(copies)
        ]
        super().__init__(world, self.origins[-1][1] + columns, self.origins[-1][0] + rows)
        self.shape, self.wind = world.size, world.wind
        self.naming = world.naming or _usual_naming(world)

    @property
    def action_labels(self) -> dict[str, str]:
        """Words, or arrows where eight or nine words would not fit."""
        actions = self.world.actions
        return {a: a.capitalize() if len(actions) <= 5 else ARROWS[a] for a in actions}

    def button(self, action: str) -> tuple[str, int, int]:
        return ARROWS[action], *DIRECTIONS[action]

    def spot(self, place: tuple[int, ...]) -> Position:
        """Where a place is drawn among the copies."""
        top, left = self.origins[sum(place[2:])]
        return top + place[0], left + place[1]

    def between(self, one: Position, other: Position) -> list[Position]:
        """The cells that a drag from one corner to the other covers."""
        (top, bottom), (left, right) = map(sorted, zip(one, other, strict=True))
        spots = ((place, *self.spot(place)) for place in self.world.places)
        return [place for place, y, x in spots if top <= y <= bottom and left <= x <= right]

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
