"""Lines, marks and labels to draw over a grid."""

from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from math import atan2, degrees, dist
from typing import Any

from gridrl.charts import palette
from gridrl.charts.overlay import NUMBERED_PAIRS, Overlay
from gridrl.wording import number
from gridrl.worlds.base import Move, Transition
from gridrl.worlds.grid.cells import DIRECTIONS

# (row, column) in cells, where whole numbers are centres, and then any pick-ups that are taken
Point = tuple[float, ...]


def _ahead(move: Move) -> Point:
    """The cell that the move went toward."""
    down, right = DIRECTIONS[move.direction]
    return move.state[0] + down, move.state[1] + right, *move.state[2:]


class GridOverlay(Overlay):
    fields = Overlay.fields | {
        "bands": {"shape": "", "colour": "", "width": 0.0},
        "lines": {"x2": 0.0, "y2": 0.0, "colour": palette.ACCENT, "width": 0.05, "opacity": 1.0},
    }

    def _add(self, table: str, at: Point, fields: dict[str, Any]) -> None:
        self.add(table, complex(at[1] + 0.5, at[0] + 0.5), **{"taken": sum(at[2:])} | fields)

    def spread(self, origins: Sequence[Point]) -> None:
        """Moves all that has been drawn to its own copy of the map."""
        for row in chain(*self.rows.values()):
            top, left = origins[row["taken"]]
            shifts = {"x": left, "x2": left, "y": top, "y2": top}
            row.update({key: row[key] + shift for key, shift in shifts.items() if key in row})

    def mark(self, at: Point, **fields: Any) -> None:
        self._add("marks", at, fields)

    def label(self, at: Point, text: str, **fields: Any) -> None:
        self._add("labels", at, {"text": text} | fields)

    def outline(self, cell: Point, colour: str = palette.ACCENT, **fields: Any) -> None:
        self.mark(cell, shape="square", size=0.95, stroke=colour, **fields)

    def shade(self, cell: Point) -> None:
        self.mark(cell, shape="square", size=0.8, fill=palette.ACCENT, opacity=0.4)

    def agent(self, cell: Point) -> None:
        self.mark(cell, size=0.34, fill=palette.ACCENT, stroke=palette.PAPER)

    def pointer(
        self,
        start: Point,
        stop: Point,
        inset: tuple[float, float],
        width: float = 0.04,
        colour: str = palette.ACCENT,
        aside: float = 0.0,
        **fields: Any,
    ) -> None:
        """An arrow that leaves `inset` free at its two ends, and keeps `aside` to its right."""
        if not (length := dist(start[:2], stop[:2])):
            return
        down, right = (stop[0] - start[0]) / length, (stop[1] - start[1]) / length

        def along(distance: float) -> Point:
            row = start[0] + down * distance + right * aside
            return row, start[1] + right * distance - down * aside, *start[2:]

        size, tip = 0.14 + 2 * width, length - inset[1]
        row, column, *_ = along(tip - size / 2)
        shaft = {"x2": column + 0.5, "y2": row + 0.5, "width": width, "colour": colour}
        self._add("lines", along(inset[0]), shaft | fields)
        head, angle = palette.ICONS["head"], degrees(atan2(down, right))
        self.mark(along(tip), shape=head, angle=angle, size=size, fill=colour, **fields)

    def move(self, move: Move, **fields: Any) -> None:
        """A step of a path, and any jump after it. It keeps right, so that a way back shows too."""
        stops = [move.state, move.arrival, move.next_state or move.arrival]
        for start, stop in pairwise(stops):
            self.pointer(start, stop, (0.2, 0.25), aside=0.08, **fields)
        if move.state == move.arrival == move.next_state != _ahead(move):  # a bump
            self.pointer(move.state, _ahead(move), (0.1, 0.58), **fields)

    def step(self, move: Move, **fields: Any) -> None:
        """A step as a short arrow over a cell's edge, clear of the numbers on both sides."""
        if move.state != _ahead(move):
            self.pointer(move.state, _ahead(move), (0.33, 0.36), 0.03, aside=0.3, **fields)

    def reward_tag(self, move: Move, **fields: Any) -> None:
        down, right = DIRECTIONS[move.direction]
        at = move.state[0] + down / 2 - right * 0.36, move.state[1] + right / 2 + down * 0.42
        text = number(move.reward, 3, "+")
        fields["taken"] = sum(move.state[2:])
        self.mark(at, shape=palette.ICONS["tag"], size=0.42, fill=palette.REWARD, **fields)
        self.label(at, text, size=min(0.18, 0.75 / len(text)), least=40, **fields)

    def answer(self, cell: Point, action: str, text: str) -> None:
        """A number on its cell, or beside its action and clear of the cell's own number."""
        down, right = DIRECTIONS.get(action, (0, 0))
        at = cell[0] + (-0.3 if down > 0 else 0.3) * bool(action), *cell[1:]
        self.pointer(cell, (cell[0] + down, cell[1] + right), (0.33, 0.36), 0.05)
        self.mark(at, shape=palette.ICONS["tag"], size=0.66, fill=palette.ACCENT)
        self.label(at, text, size=min(0.3, 1.1 / len(text)), colour=palette.PAPER, least=24)

    def chances(
        self, cell: Point, chances: Mapping[Point, float], action: int | None = None
    ) -> None:
        """Arrows to where a cell can lead, as thick as they are likely."""
        for target, chance in chances.items():
            self.pointer(cell, target, (0.3, 0.3), 0.025 + 0.09 * chance)
            self.mark(target, size=0.5, fill=palette.PAPER, stroke=palette.ACCENT)
            self.label(target, number(chance, 2), size=0.22, least=36)
        self.outline(cell)

    def branches(self, cell: Point, transitions: Sequence[Transition], action: int) -> None:
        """As `chances`, but kept to the edges of cells, which have numbers in them."""
        for probability, arrival, _, next_state in transitions:
            if next_state is not None:
                self.outline(next_state, palette.ROLES["goal"])
            half, aside = dist(cell[:2], arrival[:2]) / 2, 0.33 * (arrival[1] == cell[1])
            width = 0.02 + 0.06 * probability
            self.pointer(cell, arrival, (half - 0.22, half - 0.08), width, aside=aside)
        self.outline(cell)

    def queue(self, pairs: Sequence[tuple[Point, str]], **fields: Any) -> None:
        """A dot beside the estimate of each waiting pair. The most urgent show their place."""
        for place, ((row, column, *taken), action) in enumerate(pairs, 1):
            down, right = DIRECTIONS[action]
            at = row + 0.34 * down + 0.26 * right, column + 0.34 * right - 0.3 * down, *taken
            numbered = place <= NUMBERED_PAIRS
            self.mark(at, size=0.3 if numbered else 0.12, fill=palette.MARKED, **fields)
            if numbered:
                self.label(at, str(place), size=0.2, colour=palette.PAPER, least=30, **fields)
