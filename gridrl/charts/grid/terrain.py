"""How a world itself looks: its fills, its icons, its axes and each cell's tooltip."""

import numpy as np

from gridrl.charts import palette
from gridrl.charts.grid.overlay import GridOverlay, Point, text_width
from gridrl.charts.grid.spec import ARROW_CELL
from gridrl.charts.palette import LegendEntry
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.grid.cells import FLOOR, Position
from gridrl.worlds.grid.layout import Landmark
from gridrl.worlds.grid.world import World

MOST_KINDS = 6  # of cell in a legend; tooltips name the rest
LARGE_CELLS = 5  # with no more rows or columns, a badge can grow with its cell
SMALL_CELLS = 16  # with more rows or columns, a badge in a corner is too small to see
CORNER = 0.33  # from a cell's centre to a badge in its corner
MOST_GUSTS = 3  # wind icons in a cell
REWARD_CELL = 26  # px, the smallest cell that has a reward under its icon
WORDED_CELL = 56  # px, the smallest cell whose column is labelled in words, such as "right end"


def bare_floor(rows: int, columns: int) -> World:
    return World((FLOOR * columns,) * rows)


def _ink(role: str) -> str:
    """The colour that can be read on a kind of cell."""
    return palette.INK if role in ("mud", "pick-up") else palette.PAPER


def legend_of(world: World) -> list[LegendEntry]:
    entries = [LegendEntry(palette.FLOOR, "The agent", palette.ICONS["agent"], palette.ACCENT)]
    kinds = dict.fromkeys((landmark.role, landmark.text) for landmark in world.layout.landmarks)
    for role, text in list(kinds)[:MOST_KINDS]:
        entries.append(LegendEntry(palette.ROLES[role], text, palette.ICONS[role], _ink(role)))
    if world.model.walls.any():
        entries.append(LegendEntry(palette.WALL, "Wall: it blocks a move"))
    if world.wind:
        text = "Wind: pushes a move from here"
        entries.append(LegendEntry(palette.FLOOR, text, palette.ICONS["wind"], palette.WIND))
    return entries


def _smallest_labelled_cell(index: int, first: int, usual: int) -> int:
    """In pixels, for a row's or a column's label. Every fifth label shows on a cell of any size."""
    if index == 0:
        return first
    if index % 5 == 0:
        return 0
    return usual


class Terrain(GridOverlay):
    """One copy of the map. `fills`, `tooltips` and `shows_value` are by (row, column)."""

    def __init__(
        self,
        world: World,
        taken: int,
        seen: set[Position] | None,
        has_values: bool,
        has_marks: bool,
    ) -> None:
        """`taken` has a bit for each pick-up that is gone. With `seen`, other cells are hidden.

        Icons make way for the values and the marks that will be drawn over the terrain.
        """
        super().__init__()
        self._layout = world.layout
        self._has_values = has_values
        self._numbers_pickups = len(world.pickups) > 1  # the names give a lone pick-up no number
        self._seen = None if seen is None else {place[:2] for place in seen}
        self._gone = [cell for bit, cell in enumerate(world.pickups) if taken & (1 << bit)]

        def on_this_copy(by_place: Array) -> Array:
            return by_place.reshape(-1, *world.size)[taken]

        walls = on_this_copy(world.places.blocked)
        self.fills = np.where(walls, palette.WALL, palette.FLOOR).astype(object)
        self.shows_value = on_this_copy(world.places.view(np.ones(world.model.n_states, bool)))
        self.tooltips = on_this_copy(np.array(list(map(world.names.of, world.places)), object))
        self.tooltips[walls] += " · wall"

        for landmark in world.layout.landmarks:
            self._draw_landmark(landmark)
        rows, columns = world.size
        has_large_cells = max(rows, columns) <= SMALL_CELLS or rows == 1
        if self._numbers_pickups:
            self._number_pickups(world.pickups)
        self._draw_starts(in_corner=has_large_cells and (has_values or has_marks))
        if self._seen is not None:
            self._hide_all_but(self._seen)

    def _visible(self, cells: list[Position]) -> list[Position]:
        present = [cell for cell in cells if cell not in self._gone]
        if self._seen is None:
            return present
        return [cell for cell in present if cell in self._seen]

    def _hide_all_but(self, seen: set[Position]) -> None:
        hidden = np.ones(self.fills.shape, bool)
        for cell in seen:
            hidden[cell] = False
        self.fills[hidden] = palette.UNKNOWN
        self.tooltips[hidden] = "unknown"

    def _draw_landmark(self, landmark: Landmark) -> None:
        icon = palette.ICONS[landmark.role]
        colour = palette.ROLES[landmark.role]
        ink = _ink(landmark.role)
        reward = number(landmark.reward, 3, "+")
        if self._has_values:  # so that the reward is not read as the cell's value
            reward = f"r {reward}"
        size = min(0.27, 1.7 / len(reward))
        least = max(REWARD_CELL, text_width(reward))
        is_numbered = landmark.role == "pick-up" and self._numbers_pickups
        aside = 0.15 if is_numbered else 0  # the icon makes way for the number
        shows_jumps = not self._has_values and self._seen is None

        for cell in self._visible(landmark.cells):
            row, column = cell
            self.tooltips[cell] += f" · {landmark.text}"
            if self._has_values and self.shows_value[cell] and landmark.to != "end":
                self.mark((row - CORNER, column + CORNER), shape=icon, size=0.22, fill=palette.INK)
                continue
            self.shows_value[cell] = False
            self.fills[cell] = colour
            at = (row - 0.16, column - aside)
            self.mark(at, shape=icon, size=0.38, fill=ink, least=ARROW_CELL)
            self.label((row + 0.27, column), reward, size=size, colour=ink, least=least)
            if shows_jumps and isinstance(landmark.to, tuple):
                self.arrow(
                    cell, landmark.to, gaps=(0.5, 0), width=0.025, colour=colour, opacity=0.6
                )

    def _number_pickups(self, pickups: list[Position]) -> None:
        """As in the name "(0, 1) taken 1+3", on a cell of any size."""
        # A negative size is in pixels. Any other is in cells.
        size = 0.2 if max(self._layout.shape) <= LARGE_CELLS and not self._has_values else -12
        for cell in self._visible(pickups):
            text = str(pickups.index(cell) + 1)
            row, column = cell
            self.tooltips[cell] += f" · pick-up {text}"
            # Among values, the pick-up's icon has the corner, and its number stands beside it.
            if self.shows_value[cell]:
                at = (row - CORNER, column + 0.1)
            else:
                at = (row - 0.18, column + 0.3)
            self.label(at, text, size=size, colour=palette.INK)

    def _draw_starts(self, in_corner: bool) -> None:
        offset = CORNER if in_corner else 0
        if in_corner:
            size = 0.26
        elif self._has_values:
            size = 0.7
        else:
            size = 0.56
        for row, column in self._visible(self._layout.starts):
            at = (row - offset, column - offset)
            self.mark(at, size=size, fill=palette.INK)
            self.label(at, "S", size=size * 0.7, colour=palette.PAPER, least=12 / size)
            self.tooltips[row, column] += " · start"

    def draw_wind(self, drop: float) -> None:
        """Each column's push is written `drop` pixels under the map."""
        rows, _ = self._layout.shape
        for column, push in enumerate(self._layout.wind or ()):
            if push == 0:
                continue
            sign = "▲" if push > 0 else "▼"
            self._label_outside((rows - 0.5, column), f"{sign}{abs(push)}", dy=drop, least=24)
            if self._has_values:
                continue
            for row in range(rows):
                if self.fills[row, column] == palette.FLOOR:
                    self._draw_gusts(row, column, push)

    def _draw_gusts(self, row: int, column: int, push: int) -> None:
        angle = 0 if push > 0 else 180
        for gust in range(min(abs(push), MOST_GUSTS)):
            at = (row + 0.12 - 0.16 * gust, column)
            self.mark(at, shape=palette.ICONS["wind"], angle=angle, fill=palette.WIND, opacity=0.4)

    def draw_axes(self) -> None:
        layout = self._layout
        rows, columns = layout.shape
        edge = -0.5  # the map's top, and its left
        bottom = rows - 0.5
        if not layout.names.lettered:
            is_xy = layout.names.are_xy
            self._label_outside((edge, edge), "y" if is_xy else "row", dx=-14, dy=3)
            self._label_outside((bottom, edge), "x" if is_xy else "col", dx=-8, dy=12)
        for row in range(rows):
            least = _smallest_labelled_cell(row, first=30, usual=18)
            self._label_outside((row, edge), layout.names.row_label(row), dx=-13, least=least)
        for column in range(columns):
            text = layout.names.column_label(column)
            least = _smallest_labelled_cell(column, first=14, usual=20)
            if " " in text:
                least = WORDED_CELL
            self._label_outside((bottom, column), text, dy=12, least=least)

    def _label_outside(self, at: Point, text: str, **fields: float) -> None:
        """A label with no colour of its own takes the colour of the page's text."""
        self.label(at, text, colour="", **fields)
