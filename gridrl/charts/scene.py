"""One grid to draw: values, arrows and an overlay, for one frame or for many."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.grid_layout import INFINITE, LEVELS, MARK_BIT, grid_figure
from gridrl.charts.overlay import ALWAYS, Overlay
from gridrl.charts.terrain import Terrain
from gridrl.exact.chains import reachable
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.world import DIRECTIONS, Position, World

Span = tuple[float, float]


def value_span(world: World, *grids: Array) -> Span:
    """The range to colour. Terminal states, cliffs and cut-off cells would wash out the rest."""
    model = model_of(world)
    counted = model.has_choice & reachable(model)
    values = np.concatenate([model.from_grid(grid)[counted].ravel() for grid in grids])
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)


def shared_span(world: World, exact: Sequence[Array], learned: Sequence[Array]) -> Span:
    """One range for both. A wild estimate stretches it only so far, or all else would be blank."""
    (low, high), (lowest, highest) = value_span(world, *exact), value_span(world, *exact, *learned)
    reach = abs(low) + abs(high) or np.inf
    return max(lowest, low - reach), min(highest, high + reach)


def on_map(board: Board | None, world: World) -> Board:
    """That world, with the board's names for its cells. A run may end on a later map."""
    return board._replace(world=world) if board else Board.of(world)


class Scene(Overlay):
    def __init__(
        self, subject: World | Board, title: str = "", seen: set[Position] | None = None
    ) -> None:
        """With `seen`, every other cell is hidden."""
        super().__init__()
        self.board = Board.of(subject)
        self.world, self.model, self.title = self.board.world, model_of(self.board.world), title
        self.params: dict[str, Any] = {"bottom": 42 if self.world.wind and seen is None else 22}
        self._columns: dict[str, Array] = {}
        self._wedges: pd.DataFrame | None = None
        self._seen = seen
        self._later: Board | None = None

    def maps(self, frames: Sequence[World]) -> None:
        """The world of each frame: the scene's own, and then perhaps one with a later map."""
        if frames[-1] != self.world:
            self._later = on_map(self.board, frames[-1])
            self.params["later_from"] = frames.index(frames[-1])

    def _choosing(self, frame: int) -> Array:
        """The cells that have a choice of action in that frame."""
        model = self.model
        if self._later and frame >= self.params["later_from"]:
            model = model_of(self._later.world)
        return model.to_grid(model.has_choice)

    def values(self, frames: Sequence[Array], span: Span, title: str = "Value") -> None:
        """One grid of values for each frame. NaN is drawn as unknown."""
        for index, grid in enumerate(frames):
            self._columns[f"v{index}"] = grid.clip(-INFINITE, INFINITE).ravel()
        self.params["whole"] = all((np.isnan(g) | (g == g.round())).all() for g in frames)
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
        for index, grid in enumerate(frames):
            mask = grid @ bits + (MARK_BIT * marked[index] if len(marked) else 0)
            self._columns[f"m{index}"] = (mask * self._choosing(index)).astype(np.int16).ravel()

    def probabilities(self, frames: Sequence[Array]) -> None:
        """For each frame, a policy (rows, columns, actions), drawn as arrows of unequal size."""
        places = [float(LEVELS) ** list(DIRECTIONS).index(action) for action in self.world.actions]
        for index, grid in enumerate(frames):
            digits = (np.nan_to_num(grid) * (LEVELS - 1)).round()
            self._columns[f"p{index}"] = (digits @ places * self._choosing(index)).ravel()

    def wedges(self, table: pd.DataFrame, whole_cells: bool = False) -> None:
        """Action values. Columns: state, action, q and best, and perhaps first and last."""
        moves, endings = (
            self.world.moves,
            (self.model.next_states == self.model.terminal).all(axis=0),
        )
        table = table[(self.model.has_choice | ~endings)[table.state]]
        shapes = [palette.wedge(action, moves) for action in self.world.actions]
        parts = pd.DataFrame(
            [("square", 0.0, 0.27)] if whole_cells else shapes, columns=["shape", "dx", "dy"]
        ).astype({"shape": "category"})
        self.params["always_scaled"] = True
        row, column = np.divmod(self.model.cells[table.state], self.world.shape[1])
        self._wedges = parts.iloc[table.action].assign(
            x=column + 0.5,
            y=row + 0.5,
            q=table.q.clip(-INFINITE, INFINITE).to_numpy(),
            best=table.best.to_numpy(),
            size=0.26 if whole_cells else 0.2 if moves <= 4 else 0.15,
            colour=pd.Categorical(table.get("colour", [""] * len(table))),
            name=pd.Categorical.from_codes(
                table.state, pd.Index(map(self.board.name, self.model.positions))
            ),
            move=pd.Categorical.from_codes(
                table.action, pd.Index([""] if whole_cells else self.world.actions)
            ),
            **{key: np.asarray(table.get(key, ALWAYS[key]), float) for key in ALWAYS},
        )

    def figure(self, *, captions: Sequence[Caption] = (), opening: int = -1) -> Figure:
        """With a caption for each frame, the figure can be played. It opens on the last."""
        (rows, columns), frames = self.world.shape, len(captions)
        opening %= frames or 1
        filled, wedged = "v0" in self._columns, self._wedges is not None
        row, column = np.indices(self.world.shape, np.int16).reshape(2, -1)
        cells, terrains = {"row": row, "column": column}, []
        for prefix, board in (("", self.board), ("later_", self._later)):
            if board:
                terrain = Terrain(board, filled or wedged, bool(self.rows["marks"]), self._seen)
                terrains.append(terrain)
                cells[f"{prefix}name"] = terrain.tooltips.ravel()
                cells[f"{prefix}fill"] = np.where(
                    terrain.stands & filled, "", terrain.fills
                ).ravel()
        if self._later:
            terrains[0].limit(last=self.params["later_from"])
            terrains[1].limit(first=self.params["later_from"])
        data = self.tables(*terrains) | {"cells": pd.DataFrame(cells | self._columns)}
        if self._wedges is not None:
            data["wedges"] = self._wedges.reset_index(drop=True)
        settings = self.params | {"rows": rows, "columns": columns}
        return grid_figure(self.title, settings, data, captions, opening)
