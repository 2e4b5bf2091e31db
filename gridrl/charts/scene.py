"""Filling the grid layout: a world's terrain first, and then whatever is drawn over it."""

from collections.abc import Sequence
from math import atan2, degrees, hypot
from typing import Any

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.figure import Figure, with_params
from gridrl.charts.grid_layout import INFINITE, MARK_BIT, NUMBER_CELL, grid_layout
from gridrl.charts.player import with_scrubber
from gridrl.describing import kind_text, kinds_in_use, number, reward_of, role
from gridrl.model import Array, model_of
from gridrl.naming import Board
from gridrl.recording import Move
from gridrl.world import DIRECTIONS, START, Position, World

Span = tuple[float, float]
Point = tuple[float, float]  # (row, column) in cells, where whole numbers are centres

_ALWAYS = {"first": 0.0, "last": 1e9}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "lines": {"x2": 0.0, "y2": 0.0, "colour": palette.ACCENT, "width": 0.05, "opacity": 1.0},
    "marks": {
        "shape": "circle", "size": 0.3, "angle": 0.0, "fill": "transparent",
        "stroke": "transparent", "opacity": 1.0, "least": 0.0,
    },
    "labels": {"text": "", "size": 0.0, "colour": palette.INK, "dx": 0.0, "dy": 0.0, "least": 0.0},
}  # fmt: skip


def value_span(world: World, *grids: Array) -> Span:
    """The range to colour. Endings and cliffs are left out, or they would wash out the rest."""
    model = model_of(world)
    values = np.concatenate([model.from_grid(grid)[model.has_choice].ravel() for grid in grids])
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)


class Scene:
    def __init__(
        self, subject: World | Board, title: str = "", seen: set[Position] | None = None
    ) -> None:
        """With `seen`, every other cell is hidden."""
        self.board = Board.of(subject)
        self.world, self.model, self.title = self.board.world, model_of(self.board.world), title
        self.params: dict[str, Any] = {"bottom": 42 if self.world.wind and seen is None else 22}
        self._rows: dict[str, list[dict[str, Any]]] = {name: [] for name in _DEFAULTS}
        self._columns: dict[str, Array] = {}
        self._wedges: pd.DataFrame | None = None
        self._captions: list[Sequence[str]] = []
        self._seen = seen
        self._fill = np.where(self.model.walls, palette.WALL, palette.FLOOR).astype(object)
        self._valued = self.model.to_grid(np.ones(self.model.end, bool))
        self._names = np.array(
            [self.board.name(cell) for cell in np.ndindex(self.world.shape)], object
        )  # type: ignore[arg-type]

    def add(self, layer: str, at: Point, **fields: Any) -> None:
        self._rows[layer].append({"x": at[1] + 0.5, "y": at[0] + 0.5} | fields)

    def values(self, frames: Sequence[Array], span: Span, title: str = "Value") -> None:
        """One grid of values for each frame. NaN is drawn as unknown."""
        for index, grid in enumerate(frames):
            self._columns[f"v{index}"] = grid.clip(-INFINITE, INFINITE).ravel()
        last = self.model.from_grid(frames[-1])
        self.params["whole"] = len(frames) == 1 and bool((last == last.round())[last == last].all())
        self.colour_scale(span, title)

    def colour_scale(self, span: Span, title: str) -> None:
        low, high = span
        if low < 0 < high:  # one side may be stretched, but only so far
            domain = [min(low, -high / 3), 0, max(high, -low / 3)]
        else:  # one sign: start a little way into that side's colour
            room = max(abs(low), abs(high)) if high - low < 1e-9 * abs(high) else high - low
            room = room or 1.0
            near = max(0, low - room / 4) if low >= 0 else min(0, high + room / 4)
            # The other colour is kept out of reach, so that orange always means a loss.
            domain = (
                [-1e30, near, max(high, near + room)]
                if low >= 0
                else [min(low, near - room), near, 1e30]
            )
        self.params |= {"domain": domain, "span_low": low, "span_high": high, "scale_title": title}

    def changes(self, frames: Sequence[Array]) -> None:
        for index, grid in enumerate(frames):
            self._columns[f"d{index}"] = grid.clip(-INFINITE, INFINITE).ravel()

    def arrows(self, frames: Sequence[Array], marked: Sequence[Array] = ()) -> None:
        """For each frame, (rows, columns, actions) to draw, and (rows, columns) to outline."""
        bits = [1 << list(DIRECTIONS).index(action) for action in self.world.actions]
        chooses = self.model.to_grid(self.model.has_choice)
        for index, grid in enumerate(frames):
            mask = grid @ bits + (MARK_BIT * marked[index] if len(marked) else 0)
            self._columns[f"m{index}"] = (mask * chooses).astype(np.int16).ravel()

    def wedges(self, table: pd.DataFrame, whole_cells: bool = False) -> None:
        """Action values. Columns: state, action, q and best, and perhaps first and last."""
        moves, endings = self.world.moves, (self.model.lands == self.model.end).all(axis=0)
        table = table[(self.model.has_choice | ~endings)[table.state]]
        shapes = [palette.wedge(action, moves) for action in self.world.actions]
        parts = pd.DataFrame(
            [("square", 0.0, 0.27)] if whole_cells else shapes, columns=["shape", "dx", "dy"]
        ).astype({"shape": "category"})
        row, column = np.divmod(self.model.cells[table.state], self.world.shape[1])
        self._wedges = parts.iloc[table.action].assign(
            x=column + 0.5,
            y=row + 0.5,
            q=table.q.clip(-INFINITE, INFINITE).to_numpy(),
            best=table.best.to_numpy(),
            size=0.26 if whole_cells else 0.145 if moves <= 4 else 0.11,
            **{key: np.asarray(table.get(key, _ALWAYS[key]), float) for key in _ALWAYS},
        )

    def captions(self, frames: Sequence[Sequence[str]]) -> None:
        """One or two lines for each frame. With these, the figure gets a player."""
        self._captions = list(frames)

    def outline(self, cell: Position, colour: str = palette.ACCENT, **when: float) -> None:
        self.add("marks", cell, shape="square", size=0.95, stroke=colour, **when)

    def agent(self, cell: Position, **when: float) -> None:
        self.add("marks", cell, size=0.34, fill=palette.ACCENT, stroke=palette.PAPER, **when)

    def pointer(self, start: Point, stop: Point, width: float = 0.04, **fields: Any) -> None:
        """An arrow between two points."""
        down, right = stop[0] - start[0], stop[1] - start[1]
        size, length = 0.14 + 2 * width, hypot(down, right)
        neck = (stop[0] - down / length * size / 2, stop[1] - right / length * size / 2)
        colour = fields.pop("colour", palette.ACCENT)
        end = {"x2": neck[1] + 0.5, "y2": neck[0] + 0.5}
        self.add("lines", start, **end, width=width, colour=colour, **fields)
        head = {"shape": palette.ICONS["head"], "angle": degrees(atan2(down, right))}
        self.add("marks", stop, **head, size=size, fill=colour, **fields)

    def move(self, move: Move, **fields: Any) -> None:
        """A step of a path. It keeps to the right of its line, so that a way back shows too."""
        hops = [(move.cell, move.arrival)]
        if move.next_cell not in (None, move.arrival):
            hops = [hop for hop in (*hops, (move.arrival, move.next_cell)) if hop[0] != hop[1]]  # type: ignore[misc]
        for (row, column), (to_row, to_column) in hops:
            down, right = to_row - row, to_column - column
            if length := hypot(down, right):
                down, right = down / length, right / length
                row, column = row + 0.08 * right, column - 0.08 * down  # type: ignore[assignment]
                stop = row + down * (length - 0.25), column + right * (length - 0.25)
                self.pointer((row + 0.2 * down, column + 0.2 * right), stop, **fields)
            elif move.next_cell:  # a bump: a stub toward what was hit
                down, right = DIRECTIONS[move.direction]
                stop = (row + 0.42 * down, column + 0.42 * right + 0.01)
                self.pointer((row + 0.1 * down, column + 0.1 * right), stop, **fields)

    def figure(self, tallest: int = 400, brush: bool = False) -> Figure:
        valued = "v0" in self._columns or self._wedges is not None
        overlays, self._rows = self._rows, {name: [] for name in _DEFAULTS}
        self._terrain(valued)
        self._axes()
        data = {
            name: pd.DataFrame(
                {key: [row.get(key, default) for row in self._rows[name] + overlays[name]] or np.array([default])[:0]
                 for key, default in ({"x": 0.0, "y": 0.0} | defaults | _ALWAYS).items()}
            )
            for name, defaults in _DEFAULTS.items()
        }  # fmt: skip
        if "v0" in self._columns:
            self._fill[self._valued] = ""
        row, column = np.indices(self.world.shape, np.int16).reshape(2, -1)
        cells = {"row": row, "column": column, "name": self._names}
        data["cells"] = pd.DataFrame(cells | {"fill": self._fill.ravel()} | self._columns)
        if self._wedges is not None:
            data["wedges"] = self._wedges.reset_index(drop=True)
        rows, columns = self.world.shape
        frames = len(self._captions)
        spec = with_params(
            grid_layout(self._wedges is not None, brush, frames > 0),
            **self.params, rows=rows, columns=columns, tallest=tallest, heading=self.title,
            top=28 if self.title else 3, last_frame=frames - 1,
        )  # fmt: skip
        if frames:
            spec = with_scrubber(spec, frames)
            data["captions"] = pd.DataFrame(
                [
                    (f, n, text)
                    for f, lines in enumerate(self._captions)
                    for n, text in enumerate(lines)
                ],
                columns=["frame", "line", "text"],
            ).astype({"frame": float, "line": float})
        # A large player is only fast enough on a canvas. All else stays SVG, which can be saved.
        renderer = "canvas" if frames and rows * columns > 300 else "svg"
        spec["usermeta"] = {"embedOptions": {"padding": 0, "renderer": renderer}}
        return Figure(self.title or "Grid", spec, data)

    def _terrain(self, valued: bool) -> None:
        world, names = self.world, self._names.reshape(self.world.shape)
        names[self.model.walls] += " · wall"

        def visible(symbol: str) -> list[Position]:
            return [c for c in world.find(symbol) if self._seen is None or c in self._seen]

        for symbol, kind in kinds_in_use(world).items():
            what, text = role(world, kind), kind_text(self.board, kind)
            reward = number(reward_of(world, kind), 3, "+")
            for cell in visible(symbol):
                names[cell] += f" · {text}"
                if valued and self._valued[cell] and kind.to != "end":
                    corner = (cell[0] - 0.33, cell[1] + 0.33)
                    self.add(
                        "marks", corner, shape=palette.ICONS[what], size=0.22, fill=palette.INK
                    )
                    continue
                self._valued[cell], self._fill[cell] = False, palette.ROLES[what]
                ink = palette.INK if what == "mud" else palette.PAPER
                self.add(
                    "marks",
                    (cell[0] - 0.16, cell[1]),
                    shape=palette.ICONS[what],
                    size=0.38,
                    fill=ink,
                    least=11.0,
                )
                size = min(0.29, 1.5 / len(reward))
                self.add(
                    "labels",
                    (cell[0] + 0.27, cell[1]),
                    text=reward,
                    size=size,
                    colour=ink,
                    least=NUMBER_CELL - 6.0,
                )
                if (
                    isinstance(kind.to, tuple)
                    and kind.to != cell
                    and not valued
                    and self._seen is None
                ):
                    down, right = np.sign(np.subtract(kind.to, cell)).tolist()
                    start = (cell[0] + 0.5 * down, cell[1] + 0.5 * right)
                    self.pointer(start, kind.to, 0.025, colour=palette.ROLES[what], opacity=0.6)
        for row, column in visible(START):
            at, size = ((row - 0.33, column - 0.33), 0.26) if valued else ((row, column), 0.56)
            self.add("marks", at, size=size, fill=palette.INK)
            self.add("labels", at, text="S", size=size * 0.7, colour=palette.PAPER, least=9 / size)
            names[row, column] += " · start"
        if self._seen is None:
            self._wind(valued)
            return
        hidden = np.ones(world.shape, bool)
        hidden[tuple(zip(*self._seen, strict=True))] = False
        self._fill[hidden], names[hidden] = palette.UNKNOWN, "unknown"

    def _wind(self, valued: bool) -> None:
        rows = self.world.shape[0]
        for column, push in enumerate(self.world.wind or ()):
            if not push:
                continue
            below, text = (rows - 0.5, column), f"{'▲' if push > 0 else '▼'}{abs(push)}"
            self.add("labels", below, text=text, dy=31.0, colour=palette.TEXT, least=24.0)
            chevron = {
                "shape": palette.ICONS["wind"],
                "fill": palette.WIND,
                "angle": 180.0 * (push < 0),
            }
            for row in range(0 if valued else rows):
                for index in range(min(abs(push), 3) * (self._fill[row, column] == palette.FLOOR)):
                    self.add("marks", (row + 0.12 - 0.16 * index, column), **chevron, opacity=0.4)

    def _axes(self) -> None:
        rows, columns = self.world.shape
        style = {"colour": palette.MUTED}
        for row in range(rows):
            least = 0.0 if row % 5 == 0 else 18.0
            self.add(
                "labels",
                (row, -0.5),
                text=self.board.row_label(row),
                dx=-13.0,
                least=least,
                **style,
            )
        for column in range(columns):
            least, text = 0.0 if column % 5 == 0 else 20.0, self.board.column_label(column)
            self.add("labels", (rows - 0.5, column), text=text, dy=12.0, least=least, **style)
