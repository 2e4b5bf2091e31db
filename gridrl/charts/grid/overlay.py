"""Marks, labels and arrows at points of a grid."""

from collections.abc import Sequence
from math import atan2, degrees, dist

from gridrl.charts import palette
from gridrl.charts.marks import ALWAYS, During
from gridrl.charts.overlay import MARKS_AND_LABELS, Field, Overlay, Row

# (row, column) in cells, where whole numbers are centres. A third part, if there is one, has a bit
# for each pick-up that is taken. That number also says which copy of the map the point is on.
Point = tuple[float, ...]

_TABLES: dict[str, Row] = MARKS_AND_LABELS | {
    "bands": {"shape": "", "colour": "", "width": 0.0},
    "lines": {"x2": 0.0, "y2": 0.0, "colour": palette.ACCENT, "width": 0.05, "opacity": 1.0},
}


def text_width(text: str) -> float:
    """About how many pixels a label needs in the smallest type."""
    return 5.5 * len(text)


def copy_of(point: Point) -> int:
    """Which copy of the map the point is on."""
    return int(point[2]) if len(point) > 2 else 0


def shifted(point: Point, down: float, right: float) -> Point:
    """Another point on the same copy of the map."""
    row, column, *taken = point
    return row + down, column + right, *taken


class GridOverlay(Overlay):
    def __init__(self) -> None:
        super().__init__(_TABLES)

    def add_at(self, table: str, at: Point, during: During = ALWAYS, /, **fields: Field) -> None:
        centre = complex(at[1] + 0.5, at[0] + 0.5)
        self.add(table, centre, during, copy=copy_of(at), **fields)

    def mark(self, at: Point, during: During = ALWAYS, /, **fields: Field) -> None:
        self.add_at("marks", at, during, **fields)

    def label(self, at: Point, text: str, during: During = ALWAYS, /, **fields: Field) -> None:
        self.add_at("labels", at, during, text=text, **fields)

    def arrow(
        self,
        start: Point,
        stop: Point,
        during: During = ALWAYS,
        *,
        gaps: tuple[float, float],
        width: float = 0.04,
        aside: float = 0.0,
        colour: str = palette.ACCENT,
        opacity: float = 1.0,
    ) -> None:
        """The arrow leaves `gaps` free at its tail and its tip, and keeps `aside` to its right."""
        length = dist(start[:2], stop[:2])
        if length == 0:
            return
        down = (stop[0] - start[0]) / length
        right = (stop[1] - start[1]) / length

        def along(distance: float) -> Point:
            on_line = shifted(start, down * distance, right * distance)
            return shifted(on_line, right * aside, -down * aside)

        tail_gap, tip_gap = gaps
        head_size = 0.14 + 2 * width
        tip = length - tip_gap
        neck = along(tip - head_size / 2)
        shaft: Row = {"x2": neck[1] + 0.5, "y2": neck[0] + 0.5, "width": width, "colour": colour}
        self.add_at("lines", along(tail_gap), during, opacity=opacity, **shaft)
        self.mark(
            along(tip),
            during,
            shape=palette.ICONS["head"],
            angle=degrees(atan2(down, right)),
            size=head_size,
            fill=colour,
            opacity=opacity,
        )

    def spread(self, origins: Sequence[Point]) -> None:
        """Moves every row to its own copy of the map. `origins` has each copy's first cell."""
        for rows in self.rows.values():
            for row in rows:
                top, left = origins[int(row["copy"])]
                for name, shift in (("x", left), ("x2", left), ("y", top), ("y2", top)):
                    if name in row:
                        row[name] = float(row[name]) + shift
