"""A grid is written down as its map."""

from typing import TYPE_CHECKING

from gridrl.worlds.grid.cells import Position
from gridrl.worlds.grid.describing import kind_text, kinds_in_use
from gridrl.worlds.roles.file import WorldFile

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World


class GridFile(WorldFile):
    def __init__(self, world: "World") -> None:
        self._world = world

    @property
    def written(self) -> object:
        world = self._world
        later_map = world.change.map if world.change else None
        return world.map, later_map

    @property
    def row_count(self) -> int:
        return 0

    def as_text(self, most_rows: int) -> str:
        world = self._world
        if len(world.map) > most_rows:
            return ""
        legend = [f"{symbol} is {kind_text(world, symbol)}" for symbol in kinds_in_use(world)]
        return "\n".join([*world.map, *legend])

    def sketch(self, agent: Position | None) -> str:
        rows = [list(row) for row in self._world.map]
        if agent:
            rows[agent[0]][agent[1]] = "@"
        return "".join("".join(symbols) + "\n" for symbols in rows)
