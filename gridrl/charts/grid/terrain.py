"""How a world itself looks: its fills, its icons, its axes and each cell's tooltip."""

from itertools import product

import numpy as np

from gridrl.charts import palette
from gridrl.charts.grid.overlay import GridOverlay
from gridrl.charts.grid.spec import ARROW_CELL
from gridrl.charts.layers import NUMBER_CELL
from gridrl.charts.palette import LegendEntry
from gridrl.wording import number
from gridrl.worlds.grid.cells import FLOOR, Position
from gridrl.worlds.grid.layout import Landmark
from gridrl.worlds.grid.world import World

MOST_KINDS = 6  # in a legend; tooltips name the rest
SMALL_CELLS = 16  # with more rows or columns, a badge in a corner is too small to see


def bare_floor(rows: int, columns: int) -> World:
    return World((FLOOR * columns,) * rows)


def _ink(role: str) -> str:
    return palette.INK if role in ("mud", "pick-up") else palette.PAPER


def legend_of(world: World) -> list[LegendEntry]:
    entries = [LegendEntry(palette.FLOOR, "The agent", palette.ICONS["agent"], palette.ACCENT)]
    kinds = dict.fromkeys((landmark.role, landmark.text) for landmark in world.layout.landmarks)
    for role, text in list(kinds)[:MOST_KINDS]:
        entries.append(LegendEntry(palette.ROLES[role], text, palette.ICONS[role], _ink(role)))
    if world.model.walls.any():
        entries.append(LegendEntry(palette.WALL, "Wall: a move into it stays put"))
    if world.wind:
        text = "Wind: pushes a move from here"
        entries.append(LegendEntry(palette.FLOOR, text, palette.ICONS["wind"], palette.WIND))
    return entries


class Terrain(GridOverlay):
    """One copy of the map: that in which these pick-ups are `taken`."""

    def __init__(
        self, world: World, valued: bool, busy: bool, seen: set[Position] | None, taken: int = 0
    ) -> None:
        """Where cells are `valued` or `busy`, icons make way. With `seen`, all else is hidden."""
        super().__init__()
        seen = seen and {place[:2] for place in seen}
        self._layout, self._valued, self._seen = world.layout, valued, seen
        self._gone = [cell for k, cell in enumerate(world.pickups) if taken >> k & 1]
        names = np.array(list(map(world.name, world.places)), object)
        has_value = world.view(np.ones(world.model.n_states, bool))
        walls, self.stands, self.tooltips = (
            each.reshape(-1, *world.size)[taken] for each in (world.blocked, has_value, names)
        )
        self.fills = np.where(walls, palette.WALL, palette.FLOOR).astype(object)
        self.tooltips[walls] += " · wall"

        for landmark in world.layout.landmarks:
            self._draw_landmark(landmark)
        roomy = max(world.size) <= SMALL_CELLS or world.size[0] == 1
        self._draw_starts(in_corner=(valued or busy) and roomy)
        self._draw_axes()
        if seen is None:
            self._draw_wind()
        else:
            hidden = np.ones(world.size, bool)
            hidden[tuple(zip(*seen, strict=True))] = False
            self.fills[hidden], self.tooltips[hidden] = palette.UNKNOWN, "unknown"
        self.limit(taken=taken)

    def _visible(self, cells: list[Position]) -> list[Position]:
        there = [cell for cell in cells if cell not in self._gone]
        return there if self._seen is None else [cell for cell in there if cell in self._seen]

    def _draw_landmark(self, landmark: Landmark) -> None:
        what, text, pays, cells, to = landmark
        reward, icon = number(pays, 3, "+"), palette.ICONS[what]
        # Among values, a reward is marked as one, so that it is not read as the cell's value.
        reward = f"r {reward}" if self._valued else reward
        ink, size = _ink(what), min(0.27, 1.7 / len(reward))
        for row, column in self._visible(cells):
            self.tooltips[row, column] += f" · {text}"
            if self._valued and self.stands[row, column] and to != "end":
                self.mark((row - 0.33, column + 0.33), shape=icon, size=0.22, fill=palette.INK)
                continue
            self.stands[row, column], self.fills[row, column] = False, palette.ROLES[what]
            self.mark((row - 0.16, column), shape=icon, size=0.38, fill=ink, least=ARROW_CELL)
            self.label((row + 0.27, column), reward, size=size, colour=ink, least=NUMBER_CELL - 6)
            shows_jumps = not self._valued and self._seen is None
            if shows_jumps and isinstance(to, tuple) and to != (row, column):
                self.pointer((row, column), to, (0.5, 0), 0.025, palette.ROLES[what], opacity=0.6)

    def _draw_starts(self, in_corner: bool) -> None:
        offset, size = (0.33, 0.26) if in_corner else (0, 0.7 if self._valued else 0.56)
        for row, column in self._visible(self._layout.starts):
            at = row - offset, column - offset
            self.mark(at, size=size, fill=palette.INK)
            self.label(at, "S", size=size * 0.7, colour=palette.PAPER, least=9 / size)
            self.tooltips[row, column] += " · start"

    def _draw_wind(self) -> None:
        rows = self._layout.shape[0]
        for column, push in enumerate(self._layout.wind or ()):
            if push:
                text = f"{'▲' if push > 0 else '▼'}{abs(push)}"
                self.label((rows - 0.5, column), text, dy=31, colour="", least=24)
            look = {"shape": palette.ICONS["wind"], "angle": 180 * (push < 0), "opacity": 0.4}
            for row, index in product(range(rows), range(min(abs(push), 3))):
                if not self._valued and self.fills[row, column] == palette.FLOOR:
                    self.mark((row + 0.12 - 0.16 * index, column), fill=palette.WIND, **look)

    def _draw_axes(self) -> None:
        """On small cells, only every fifth row and column keeps its label."""
        layout, (rows, columns) = self._layout, self._layout.shape
        if not layout.lettered:
            down, across = ("y", "x") if "xy" in layout.naming else ("row", "col")
            self.label((-0.5, -0.5), down, dx=-14, dy=-1, colour="")
            self.label((rows - 0.5, -0.5), across, dx=-8, dy=12, colour="")
        for row in range(rows):
            least = 18 if row % 5 else 30 * (row == 0)
            self.label((row, -0.5), layout.row_label(row), dx=-13, colour="", least=least)
        for column in range(columns):
            least, text = 20 if column % 5 else 14 * (column == 0), layout.column_label(column)
            self.label((rows - 0.5, column), text, dy=12, colour="", least=least)
