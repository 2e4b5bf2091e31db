"""A scene on a grid. A state's key is also its position: (row, column), and any pick-ups taken."""

from collections.abc import Sequence
from math import dist, prod

import numpy as np
import pandas as pd

from gridrl.charts import palette, template
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.grid import tables, travel
from gridrl.charts.grid.overlay import GridOverlay, Point, copy_of, shifted, text_width
from gridrl.charts.grid.spec import CANVAS_CELLS, VALUES, WEDGES
from gridrl.charts.grid.terrain import Terrain, legend_of
from gridrl.charts.layers import NUMBER_CELL
from gridrl.charts.marks import ALWAYS, Dot, During, Outcome, Tag
from gridrl.charts.overlay import ColumnTable
from gridrl.charts.palette import LegendEntry
from gridrl.charts.scene import Scene
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, Move
from gridrl.worlds.grid.cells import DIRECTIONS, Position
from gridrl.worlds.grid.layout import Landmark
from gridrl.worlds.grid.world import World

CROWDED = 400  # with more cells, a policy is drawn as its route over the values
SMALL = 30  # with more cells, a grid that stands beside others draws less
MOST_WITH_AXES = 2  # copies of the map. More copies have only their titles between them.
AXIS_HEIGHT = 22  # px, for the labels of the columns
LINE_HEIGHT = 20  # px, for a further line under a map: the wind, or the title of a copy
OVER_EDGE = (0.33, 0.36)  # the gaps of an arrow that only crosses the edge between two cells


def _ahead(move: Move) -> Point:
    """The cell that the move went toward."""
    down, right = DIRECTIONS[move.direction]
    return shifted(move.state, down, right)


class _BareTerrain(Terrain):
    """A map with no written rewards, for use beside a map that has them."""

    def _draw_landmark(self, landmark: Landmark) -> None:
        super()._draw_landmark(landmark)
        reward = number(landmark.reward, 3, "+")
        written = (reward, f"r {reward}")
        labels = self.rows["labels"]
        self.rows["labels"] = [row for row in labels if row["text"] not in written]


class GridScene(Scene):
    world: World
    _later_world: World | None
    agent_size = 0.34
    outlines_agent = False

    def __init__(self, world: AnyWorld, title: str, seen: set[Position] | None) -> None:
        super().__init__(world, title, seen)
        self._overlay = GridOverlay()
        self._walked_to: Position | None = None
        self._keeps_labels = True
        self._fades_off_route = False

    def legend(self) -> list[LegendEntry]:
        return legend_of(self.world)

    def thin_out(self, keeps_labels: bool) -> None:
        """For one of several grids. Unless it is small, the arrows off its policy's route fade.

        `keeps_labels` says whether it still has axes and written rewards.
        """
        if len(self.world.places) <= SMALL:
            return
        self._fades_off_route = True
        self._keeps_labels = keeps_labels

    def _is_crowded(self) -> bool:
        return len(self.world.places) > CROWDED

    def _can_show_routes(self) -> bool:
        return not self._is_crowded()

    # Marks

    def _draw_box(self, state: Point, colour: str, during: During, filled: bool) -> None:
        if filled:
            self._overlay.mark(state, during, shape="square", size=0.8, fill=colour, opacity=0.4)
        else:
            self._overlay.mark(state, during, shape="square", size=0.95, stroke=colour)

    def _draw_dot(self, state: Point, dot: Dot, during: During) -> None:
        self._overlay.mark(
            state, during, shape=dot.shape, size=dot.size, fill=dot.fill, stroke=dot.stroke
        )

    def _draw_tag(self, state: Point, action: str, tag: Tag, during: During) -> None:
        """An action's tag keeps clear of the cell's own number, and of the action's arrow."""
        at = state
        if action:
            down, right = DIRECTIONS[action]
            at = shifted(state, -0.3 if down > 0 else 0.3, 0)
            neighbour = shifted(state, down, right)
            self._overlay.arrow(state, neighbour, during, gaps=OVER_EDGE, width=0.05)
        size = min(0.3, 1.1 / len(tag.text))
        self._overlay.mark(at, during, shape=palette.ICONS["tag"], size=0.66, fill=tag.fill)
        least = max(24, text_width(tag.text) / 0.8)  # the tag is this share of a cell wide
        self._overlay.label(at, tag.text, during, size=size, colour=tag.ink, least=least)

    def _draw_reward(self, move: Move, tag: Tag, during: During) -> None:
        """On the edge that the move crossed, on the other side from the arrow of the move."""
        down, right = DIRECTIONS[move.direction]
        edge = shifted(move.state, down / 2, right / 2)
        at = shifted(edge, -right * 0.36, down * 0.42)
        size = min(0.18, 0.75 / len(tag.text))
        self._overlay.mark(at, during, shape=palette.ICONS["tag"], size=0.42, fill=tag.fill)
        least = max(40, text_width(tag.text) / 0.65)  # dark text may overhang its tag a little
        self._overlay.label(at, tag.text, during, size=size, colour=tag.ink, least=least)

    def _draw_waiting(self, state: Point, action: str, tag: Tag, during: During) -> None:
        """A dot beside the action's estimate."""
        down, right = DIRECTIONS[action]
        estimate = shifted(state, 0.34 * down, 0.34 * right)
        at = shifted(estimate, 0.26 * right, -0.3 * down)
        if tag.text:
            self._overlay.mark(at, during, size=0.3, fill=tag.fill)
            self._overlay.label(at, tag.text, during, size=0.2, colour=tag.ink, least=36)
        else:
            self._overlay.mark(at, during, size=0.12, fill=tag.fill)

    def _draw_move(self, move: Move, opacity: float, during: During, among_numbers: bool) -> None:
        """An arrow keeps to its right, so that a way back shows too."""
        arrow = self._overlay.arrow
        start = move.state
        ahead = _ahead(move)
        if among_numbers:
            arrow(start, ahead, during, gaps=OVER_EDGE, width=0.03, aside=0.3, opacity=opacity)
            return

        gaps = (0.2, 0.25)
        arrow(start, move.arrival, during, gaps=gaps, aside=0.08, opacity=opacity)
        if move.next_state is not None:  # a jump, unless the two cells are the same
            arrow(move.arrival, move.next_state, during, gaps=gaps, aside=0.08, opacity=opacity)
        stayed = start == move.arrival == move.next_state
        if stayed:  # a short arrow shows the bump
            arrow(start, ahead, during, gaps=(0.1, 0.58), opacity=opacity)
        self._walked_to = move.arrival

    def _draw_outcomes(
        self, state: Point, action: str, outcomes: Sequence[Outcome], among_numbers: bool
    ) -> None:
        """Arrows that are as thick as they are likely."""
        for outcome in outcomes:
            if among_numbers:
                self._draw_short_outcome(state, outcome)
            else:
                self._draw_labelled_outcome(state, outcome)

    def _draw_labelled_outcome(self, state: Point, outcome: Outcome) -> None:
        probability, arrival, _ = outcome
        self._overlay.arrow(state, arrival, gaps=(0.3, 0.3), width=0.025 + 0.09 * probability)
        self._overlay.mark(arrival, size=0.5, fill=palette.PAPER, stroke=palette.ACCENT)
        self._overlay.label(arrival, number(probability, 2), size=0.22, least=42)

    def _draw_short_outcome(self, state: Point, outcome: Outcome) -> None:
        """An arrow halfway to the arrival, and an outline around the next state."""
        probability, arrival, next_state = outcome
        if next_state is not None:
            self.outline(next_state, palette.ROLES["goal"])
        halfway = dist(state[:2], arrival[:2]) / 2
        is_vertical = arrival[1] == state[1]
        self._overlay.arrow(
            state,
            arrival,
            gaps=(halfway - 0.22, halfway - 0.08),
            width=0.02 + 0.06 * probability,
            aside=0.33 if is_vertical else 0.0,
        )

    # The figure

    def figure(self, *, captions: Sequence[Caption] = (), opening: int = -1) -> Figure:
        has_estimates = len(self._estimates) > 0
        results = self._result_columns()
        copies = self._copies(has_results=bool(results) or has_estimates)
        rows, columns = tables.drawn_positions(self.world)
        cell_count = len(copies) * prod(self.world.size)
        rows = rows[:cell_count]
        columns = columns[:cell_count]

        self.params["bottom"] = AXIS_HEIGHT if len(copies) <= MOST_WITH_AXES else 0
        if self.world.wind and self._seen is None:
            self.params["bottom"] += LINE_HEIGHT

        terrains = self._terrains(self.world, copies)
        cells: ColumnTable = {"row": rows, "column": columns}
        cells |= self._terrain_columns(terrains)
        if self._later_world:
            later_terrains = self._terrains(self._later_world, copies)
            cells |= self._terrain_columns(later_terrains, prefix="later_")
            terrains += later_terrains
            terrains[0].set_all(last=self._later_from)
            terrains[1].set_all(first=self._later_from)
            self.params["later_from"] = self._later_from

        self._draw_travel()
        if len(copies) > 1:
            self._title_copies()
            for overlay in (self._overlay, *terrains):
                overlay.spread(self.world.layout.origins)

        data: dict[str, ColumnTable | pd.DataFrame] = dict(self._overlay.tables(*terrains))
        data["cells"] = cells | results
        kind = VALUES
        if has_estimates:
            kind = WEDGES
            of_states = self._estimates_are_of_states
            data["wedges"] = tables.wedge_table(self.world, self._estimates, of_states)
            self.params["always_scaled"] = True

        height = int(rows[-1]) + 1
        width = int(columns[-1]) + 1
        settings = self.params | {"rows": height, "columns": width}
        on_canvas = bool(captions) and height * width > CANVAS_CELLS
        return template.filled(kind, self.title, settings, data, captions, opening, on_canvas)

    def _result_columns(self) -> ColumnTable:
        """Each column is named by a letter and its frame."""
        world = self.world
        columns: ColumnTable = {}
        for frame, values in enumerate(self._values):
            columns[f"v{frame}"] = self._by_cell(values, frame)
        for frame, changes in enumerate(self._changes):
            columns[f"d{frame}"] = self._by_cell(changes, frame)
        for frame, arrows in enumerate(self._arrows):
            outlined = self._outlined[frame] if len(self._outlined) else None
            packed = tables.packed_arrows(world, arrows, outlined)
            columns[f"m{frame}"] = self._where_choosing(packed, frame)
        for frame, policy in enumerate(self._probabilities):
            packed = tables.packed_probabilities(world, policy)
            columns[f"p{frame}"] = self._where_choosing(packed, frame)
        for frame, mistakes in enumerate(self._mistakes):
            packed = tables.packed_mistakes(world, mistakes)
            columns[f"w{frame}"] = self._where_choosing(packed, frame)
        if self._optimal_policy is not None:
            on_routes = travel.on_routes(world.model, self._optimal_policy)
            columns["optimal"] = world.places.view(on_routes).ravel()
        if self._fades_off_route and len(self._travelling):
            is_travelled = travel.is_travelled(world.model, self._travelling[-1])
            columns["off_route"] = world.places.view(~is_travelled).ravel()
        return columns

    def _by_cell(self, by_state: Array, frame: int) -> Array:
        world = self._world_in(frame)
        return world.places.view(by_state).ravel()

    def _where_choosing(self, by_state: Array, frame: int) -> Array:
        """By cell, with 0 in the cells where the agent has no choice."""
        world = self._world_in(frame)
        shown = np.where(world.model.has_choice, by_state, 0)
        return np.nan_to_num(self._by_cell(shown, frame))

    def _copies(self, has_results: bool) -> Sequence[int]:
        """The copies of the map to draw. A walk needs only one, and so does the bare world."""
        every_copy = range(len(self.world.layout.origins))
        if has_results:
            return every_copy
        walker = self._agent or self._walked_to
        if walker:
            return [copy_of(walker)]
        drawn = self._overlay.rows
        if drawn["labels"] or any(mark["copy"] != 0 for mark in drawn["marks"]):
            return every_copy
        return [0]

    def _terrains(self, world: World, copies: Sequence[int]) -> list[Terrain]:
        has_values = len(self._values) > 0 or len(self._estimates) > 0
        has_marks = bool(self._overlay.rows["marks"]) or len(self._arrows) > 0
        kind = Terrain if self._keeps_labels else _BareTerrain
        terrains = []
        for taken in copies:
            terrain = kind(world, taken, self._seen, has_values, has_marks)
            if self._keeps_labels and len(copies) <= MOST_WITH_AXES:
                terrain.draw_axes()
            if self._seen is None:
                terrain.draw_wind(drop=self.params["bottom"] - LINE_HEIGHT + 9)
            terrain.set_all(copy=taken)
            terrains.append(terrain)
        return terrains

    def _terrain_columns(self, terrains: Sequence[Terrain], prefix: str = "") -> ColumnTable:
        """Each cell's tooltip and fill. A cell with no fill takes the colour of its value."""
        tooltips = np.ravel([terrain.tooltips for terrain in terrains])
        fills = np.ravel([terrain.fills for terrain in terrains])
        if len(self._values):
            fills[np.ravel([terrain.shows_value for terrain in terrains])] = ""
        return {f"{prefix}name": tooltips, f"{prefix}fill": fills}

    def _draw_travel(self) -> None:
        policies = self._travelling
        colour = self._travel_colour
        for frame, policy in enumerate(policies):
            world = self._world_in(frame)
            assert isinstance(world, World)
            during = During(frame, frame + 1) if len(policies) > 1 else ALWAYS
            for width, path in travel.band(world, policy).items():
                if path:
                    self._overlay.add_at(
                        "bands", (0, 0), during, shape=path, colour=colour, width=width
                    )
        if len(policies) and self._is_crowded():
            self.params["arrow_cell"] = NUMBER_CELL

    def _title_copies(self) -> None:
        """Says under each copy of the map which pick-ups are taken there."""
        world = self.world
        rows, columns = world.size
        drop = self.params["bottom"] + 9
        size = 15 if world.n_copies <= MOST_WITH_AXES else 12  # px
        for taken in range(len(world.layout.origins)):
            # A place's name is its cell's name, followed by the words for what is taken.
            words = world.names.of((0, 0, taken)).removeprefix(world.names.of((0, 0))).strip()
            title = (words or "nothing taken").capitalize()
            at = (rows - 0.5, columns / 2 - 0.5, taken)
            self._overlay.label(at, title, size=-size, dy=drop, colour="")
        self.params["bottom"] += LINE_HEIGHT
