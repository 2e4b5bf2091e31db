"""One grid to draw: values, arrows and an overlay, for one frame or for many."""

from collections.abc import Iterable, Sequence
from math import atan2, prod
from typing import Any, cast

import numpy as np
import pandas as pd

from gridrl.charts import palette, template
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.grid import travel
from gridrl.charts.grid.overlay import GridOverlay, Point
from gridrl.charts.grid.spec import CANVAS_CELLS, COSTLY_BIT, LEVELS, MARK_BIT, VALUES, WEDGES
from gridrl.charts.grid.terrain import Terrain, legend_of
from gridrl.charts.layers import INFINITE, NUMBER_CELL
from gridrl.charts.mistakes import Mistakes, mistakes
from gridrl.charts.overlay import frames_shown
from gridrl.charts.palette import LegendEntry, Span
from gridrl.charts.scene import BaseScene
from gridrl.experiments.results import Result
from gridrl.mdp.model import Array, evenly
from gridrl.worlds.base import AnyWorld, Move
from gridrl.worlds.grid.cells import DIRECTIONS, Position
from gridrl.worlds.grid.world import World

CROWDED = 400  # with more cells, a policy is drawn as its route over the values


def _wedge(action: str, moves: int) -> tuple[str, float, float]:
    """An action's share of a cell, and where its number goes, in cells from the centre."""
    down, right = DIRECTIONS[action]
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    if moves > 4:
        ninth = [((2 * right + x) / 3, (2 * down + y) / 3) for x, y in corners]
        return palette.polygon(ninth), right / 3, down / 3
    points = [(0, -1), (1, -1), (1, 1), (0, 1)] if moves == 2 else [(0, 0), (1, -1), (1, 1)]
    return palette.polygon(list(points), atan2(down, right)), right * 0.275, down * 0.34


class GridScene(BaseScene, GridOverlay):
    """Its arrays are by state of the world in their frame. A state's key is its place here."""

    world: World

    def __init__(self, world: AnyWorld, title: str, seen: set[Position] | None) -> None:
        super().__init__(world, title, seen)
        self.params["bottom"] = 42 if self.world.wind and seen is None else 22
        self._wedges: pd.DataFrame | None = None
        self._later: World | None = None
        self._taken: int | None = None  # the copy of the map that a walk has reached

    def worlds(self, frames: Sequence[AnyWorld]) -> None:
        """The world of each frame: the scene's own, and then perhaps one with a later map."""
        if frames[-1] != self.world:
            self._later = cast(World, frames[-1])
            self.params["later_from"] = frames.index(frames[-1])

    def _world_in(self, frame: int) -> World:
        return self._later if self._later and frame >= self.params["later_from"] else self.world

    def _bits(self, arrows: Array) -> Array:
        return arrows @ [1 << list(DIRECTIONS).index(action) for action in self.world.actions]

    def _add_column(self, prefix: str, frames: Iterable[Array], choices_only: bool = False) -> None:
        for frame, by_state in enumerate(frames):
            world = self._world_in(frame)
            shown = by_state * world.model.has_choice if choices_only else by_state
            column = world.view(shown).ravel()
            self._columns[f"{prefix}{frame}"] = np.nan_to_num(column) if choices_only else column

    def move(self, move: Move, **fields: Any) -> None:
        super().move(move, **fields)
        self._taken = sum(move.arrival[2:])

    def agent(self, cell: Point) -> None:
        super().agent(cell)
        self._taken = int(sum(cell[2:]))

    def _copies(self) -> Sequence[int]:
        """A walk is drawn on one copy of the map, and so is the bare world. Results need all."""
        is_marked = self.rows["labels"] or any(row["taken"] for row in self.rows["marks"])
        if self._columns or self._wedges is not None or (is_marked and self._taken is None):
            return range(len(self.world.layout.origins))
        return [self._taken or 0]

    def _spots(self) -> Array:
        """Every place's row and column in the drawing."""
        origins = np.array(self.world.layout.origins, np.int16).T[:, :, None]
        return (origins + np.indices(self.world.size, np.int16).reshape(2, 1, -1)).reshape(2, -1)

    def legend(self) -> list[LegendEntry]:
        return legend_of(self.world)

    def arrows(
        self, frames: Sequence[Array], marked: Sequence[Array] = (), colour: str = palette.MARKED
    ) -> None:
        """For each frame, the (state, action) pairs to draw, and the states to outline."""
        masks = (
            (self._bits(arrows) + (MARK_BIT * marked[index] if len(marked) else 0)).astype(np.int16)
            for index, arrows in enumerate(frames)
        )
        self._add_column("m", masks, choices_only=True)
        self.params["mark_colour"] = colour

    def probabilities(self, frames: Sequence[Array]) -> None:
        """For each frame, a policy, drawn as arrows of unequal size."""
        places = [float(LEVELS) ** list(DIRECTIONS).index(action) for action in self.world.actions]
        packed = ((policy * (LEVELS - 1)).round() @ places for policy in frames)
        self._add_column("p", packed, choices_only=True)

    def mistakes(self, frames: Sequence[Mistakes]) -> None:
        """Colours the wrong arrows, boldly where they are costly, with the right ones behind."""
        packed = (
            self._bits(wrong) + MARK_BIT * self._bits(right) + COSTLY_BIT * costly
            for wrong, right, costly in frames
        )
        self._add_column("w", (each.astype(np.int32) for each in packed), choices_only=True)

    def policy(
        self,
        policies: Sequence[Array],
        arrows: Sequence[Array],
        colour: str,
        optima: Sequence[Result] = (),
    ) -> None:
        self.arrows(arrows)
        for frame, policy in enumerate(policies):
            frames = {"first": frame, "last": frame + 1} if len(policies) > 1 else {}
            for width, path in travel.band(self._world_in(frame), policy).items():
                if path:
                    stroke = {"shape": path, "colour": colour, "width": width}
                    self._add("bands", (0, 0), stroke | frames)
        self.mistakes([
            mistakes(self._world_in(frame), policies[frame], arrows[frame], optimum)
            for frame, optimum in enumerate(optima)
        ])  # fmt: skip
        if len(self.world.places) > CROWDED:
            self.params["arrow_cell"] = NUMBER_CELL

    def optimal_routes(self, optimum: Result) -> None:
        """Shades them in place of the values, unless the grid is crowded."""
        if len(self.world.places) <= CROWDED:
            policy = evenly(optimum.by_state.arrows)
            self._columns["optimal"] = self.world.view(
                travel.on_routes(self.world.model, policy)
            ).ravel()
            self.params["numbers"] = False

    def estimates(
        self, table: pd.DataFrame, span: Span, title: str, of_states: bool = False
    ) -> None:
        """Columns: state, action, q and best, and perhaps colour, first and last."""
        model, moves = self.world.model, self.world.moves
        endings = (model.next_states == model.terminal).all(axis=0)
        table = table[(model.has_choice | ~endings)[table.state]]
        self._colour_scale(span, title)
        shapes = [_wedge(action, moves) for action in self.world.actions]
        parts = pd.DataFrame(
            [("square", 0.0, 0.27)] if of_states else shapes, columns=["shape", "dx", "dy"]
        ).astype({"shape": "category"})
        self.params["always_scaled"] = True
        row, column = self._spots()[:, model.cells[table.state]].astype(int)
        names = pd.Index(map(self.world.name, self.world.nonterminal))
        actions = pd.Index([""] if of_states else self.world.actions)
        self._wedges = parts.iloc[table.action].assign(
            x=column + 0.5,
            y=row + 0.5,
            q=table.q.clip(-INFINITE, INFINITE).to_numpy(),
            best=table.best.to_numpy(),
            size=0.26 if of_states else 0.2 if moves <= 4 else 0.15,
            colour=pd.Categorical(table.get("colour", [""] * len(table))),
            name=pd.Categorical.from_codes(table.state, names),
            move=pd.Categorical.from_codes(table.action, actions),
            **frames_shown(table),
        )

    def _title_copies(self) -> None:
        (rows, columns), below = self.world.size, self.params["bottom"]
        for taken in range(len(self.world.layout.origins)):
            words = self.world.name((0, 0, taken)).removeprefix(self.world.name((0, 0)))
            at, title = (rows - 0.5, columns / 2 - 0.5, taken), words.strip() or "nothing taken"
            self.label(at, title.capitalize(), size=-15, dy=below + 9, colour="")
        self.params["bottom"] = below + 20

    def figure(self, *, captions: Sequence[Caption] = (), opening: int = -1) -> Figure:
        filled, wedged = "v0" in self._columns, self._wedges is not None
        copies, valued, busy = self._copies(), filled or wedged, bool(self.rows["marks"])
        row, column = self._spots()[:, : len(copies) * prod(self.world.size)]
        rows, columns = int(row[-1]) + 1, int(column[-1]) + 1
        cells, terrains = {"row": row, "column": column}, []
        for prefix, world in (("", self.world), ("later_", self._later)):
            if world:
                maps = [Terrain(world, valued, busy, self._seen, taken) for taken in copies]
                terrains += maps
                cells[f"{prefix}name"] = np.ravel([each.tooltips for each in maps])
                fills = [np.where(each.stands & filled, "", each.fills) for each in maps]
                cells[f"{prefix}fill"] = np.ravel(fills)
        if len(copies) > 1:
            self._title_copies()
            for overlay in (self, *terrains):
                overlay.spread(self.world.layout.origins)
        if self._later:
            terrains[0].limit(last=self.params["later_from"])
            terrains[1].limit(first=self.params["later_from"])
        data = self.tables(*terrains) | {"cells": cells | self._columns}
        if self._wedges is not None:
            data["wedges"] = self._wedges.reset_index(drop=True)
        settings = self.params | {"rows": rows, "columns": columns}
        on_canvas = bool(captions) and rows * columns > CANVAS_CELLS
        kind = WEDGES if wedged else VALUES
        return template.filled(kind, self.title, settings, data, captions, opening, on_canvas)
