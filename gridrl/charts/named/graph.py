"""A scene on a graph: circles for states, dots for actions, and an edge for each outcome.

A position is x + yi, in diameters of a state.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridrl.charts import palette
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.marks import ALWAYS, Dot, During, Outcome, Tag
from gridrl.charts.mistakes import RIGHT, UNJUDGED
from gridrl.charts.named.graph_spec import GRAPH, VALUE_DROP
from gridrl.charts.named.listable import ListableScene
from gridrl.charts.overlay import MARKS_AND_LABELS, ColumnTable, Overlay, Row
from gridrl.charts.palette import LegendEntry
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, Move, State
from gridrl.worlds.presets import preset
from gridrl.worlds.tables.curves import arrowhead
from gridrl.worlds.tables.graph_parts import LABEL_SIZE, NAME_SIZE, TAG, ActionNode, Graph, Route
from gridrl.worlds.tables.layout import LEAST_TEXT, STATE_LINE, GraphLayout
from gridrl.worlds.tables.lettering import extent, wrapped

STEM = 0  # the index of a route's curve from the state to the action's dot
BOOK_GRAPHS = ("racing-car", "student", "recycling-robot")

_TABLES: dict[str, Row] = MARKS_AND_LABELS | {
    "bands": {"shape": "", "colour": palette.ACCENT, "width": 0.16, "opacity": 1.0}
}
_EDGE_COLUMNS = ("path", "head", "label", "x", "y")
_ACTION_COLUMNS = ("state", "action", "label", "outcomes", "x", "y", "label_x", "label_y", "target")


class Edge(NamedTuple):
    """One of an action's curves: its stem, or the curve from its dot to a next state."""

    choice: ActionNode
    curve: int  # the index among the route's curves and labels


def is_from_a_book(world: AnyWorld) -> bool:
    """Such a graph is known by its shape, so it is drawn whole and to scale in any room."""
    return any(list(world.places) == list(preset(name).places) for name in BOOK_GRAPHS)


def _curve_path(points: Array) -> str:
    """A cubic Bézier curve, as SVG."""
    start, leaving, arriving, stop = (f"{z.real:.3f},{z.imag:.3f}" for z in points.tolist())
    return f"M{start}C{leaving} {arriving} {stop}"


def _polygon_path(corners: Sequence[complex]) -> str:
    return palette.polygon([(z.real, z.imag) for z in corners])


def _box_path(centre: complex, half: complex) -> str:
    """`half` leads from the centre to a corner."""
    corners = (half, -half.conjugate(), -half, half.conjugate())
    return _polygon_path([centre + corner for corner in corners])


def _as_columns(rows: Sequence[Row], names: Sequence[str]) -> ColumnTable:
    columns: ColumnTable = {}
    for name in names:
        columns[name] = np.array([row[name] for row in rows])
    return columns


def _with_unnamed_end(states: ColumnTable) -> ColumnTable:
    """With one more row, for the end that has no name. Its other entries are blank."""
    longer: ColumnTable = {}
    for name, column in states.items():
        entries = np.asarray(column)
        blank = "" if entries.dtype == object else entries.dtype.type(0)
        longer[name] = np.append(entries, True if name == "terminal" else blank)
    return longer


def _name_sizes(extents: Array, has_number: Array, is_terminal: Array) -> Array:
    """The size of text at which each name fits in its state."""
    # A name above a number has a shorter chord of the circle, and so has a name of three lines.
    width = np.where(has_number, 0.76, 0.86)
    height = np.where(has_number, 0.34, 0.5)
    width[(extents.imag > 2) & ~is_terminal] -= 0.1
    return np.minimum(width / extents.real, height / extents.imag).clip(max=0.28)


class GraphScene(ListableScene):
    agent_size = 0.32

    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        super().__init__(world, title, seen)
        self._graph: Graph = GraphLayout.of(world).graph
        self._overlay = Overlay(_TABLES)
        self._labels_edges = seen is None  # a blindfold hides the probabilities
        self._place_index[None] = len(world.places)  # the end with no name
        self._travelled: set[Edge] = set()
        self._tagged: list[int] = []  # the places that have a tag where a value would go

    def legend(self) -> list[LegendEntry]:
        dot = palette.ICONS["agent"]
        entries = [LegendEntry(palette.FLOOR, "The agent", dot, palette.ACCENT)]
        if self.world.model.has_choice.any():
            entries.append(LegendEntry(palette.FLOOR, "An action", dot))
        edge = "An outcome: its probability (if below 1) and its reward"
        entries.append(LegendEntry(palette.FLOOR, edge, palette.ICONS["head"]))
        if self.world.model.can_end:
            entries.append(LegendEntry(palette.WALL, "A terminal state"))
        return entries

    # Where things are

    def _centre(self, state: State) -> complex:
        return self._graph.centres[self._place_index[state]]

    def _routes(self, state: State, action: str) -> dict[ActionNode, Route]:
        """The routes of one action, or of all the state's actions if the action is ""."""
        place = self._place_index[state]
        routes = {}
        for choice, route in self._graph.routes.items():
            if choice.state == place and action in ("", self.world.names.actions[choice.action]):
                routes[choice] = route
        return routes

    def _edges_to(self, state: State, action: str, to: State) -> list[Edge]:
        """There may be none, as a move that a question gives need not be possible."""
        edges = []
        for choice in self._routes(state, action):
            for curve, (target, _) in enumerate(choice.outcomes, STEM + 1):
                if target == self._place_index[to]:
                    edges.append(Edge(choice, curve))
        return edges

    # Marks

    def _draw_box(self, state: State, colour: str, during: During, filled: bool) -> None:
        centre = self._centre(state)
        if filled:
            self._overlay.add("marks", centre, during, size=1, fill=colour, opacity=0.3)
        else:
            shape = "circle" if state in self.world.places.state_index else "square"
            self._overlay.add("marks", centre, during, shape=shape, size=1.04, stroke=colour)

    def _draw_dot(self, state: State, dot: Dot, during: During) -> None:
        """On the state's rim."""
        at = self._graph.badges[self._place_index[state]]
        self._overlay.add(
            "marks", at, during, shape=dot.shape, size=dot.size, fill=dot.fill, stroke=dot.stroke
        )

    def _draw_tag(self, state: State, action: str, tag: Tag, during: During) -> None:
        """On the action's dot if it has one, and otherwise under the state's name."""
        dots = [route.dot for choice, route in self._routes(state, action).items() if choice.name]
        if action and dots:
            at = dots[0]
        else:
            at = self._centre(state) + (VALUE_DROP + 0.03) * 1j
            self._tagged.append(self._place_index[state])
        size = min(0.22, 0.58 / extent(tag.text).real)
        self._overlay.add("marks", at, during, shape=palette.ICONS["tag"], size=0.56, fill=tag.fill)
        self._overlay.add("labels", at, during, text=tag.text, size=size, colour=tag.ink)

    def _draw_reward(self, move: Move, tag: Tag, during: During) -> None:
        """Over the label of the move's edge."""
        edges = self._edges_to(move.state, move.action, move.arrival)
        if not edges:
            return
        choice, curve = edges[0]
        at = self._graph.routes[choice].labels[curve]
        covered, _ = choice.texts[curve]
        half = extent(covered) * LABEL_SIZE / 2 + 0.04 + 0.03j
        # A mark of size 2 has the scale of its path.
        self._overlay.add("marks", at, during, shape=_box_path(0, half), size=2, fill=tag.fill)
        self._overlay.add("labels", at, during, text=tag.text, size=LABEL_SIZE, colour=tag.ink)

    def _draw_waiting(self, state: State, action: str, tag: Tag, during: During) -> None:
        """At the top right of the action's estimate."""
        if tag.text:
            route, *_ = self._routes(state, action).values()
            at = route.dot + TAG.conjugate()
            self._overlay.add("marks", at, during, size=0.24, fill=tag.fill)
            self._overlay.add("labels", at, during, text=tag.text, size=0.17, colour=tag.ink)

    def _draw_move(self, move: Move, opacity: float, during: During, among_numbers: bool) -> None:
        for edge in self._edges_to(move.state, move.action, move.arrival):
            self._draw_band(edge, during, opacity=opacity)

    def _draw_outcomes(
        self, state: State, action: str, outcomes: Sequence[Outcome], among_numbers: bool
    ) -> None:
        """Bands that are as wide as they are likely."""
        if not action:  # These may be counted chances, which the true ones would contradict.
            self._labels_edges = False
        for probability, arrival, next_state in outcomes:
            if action:  # a policy's chances do not say which action led there
                for edge in self._edges_to(state, action, arrival):
                    self._draw_band(edge, ALWAYS, width=0.08 + 0.14 * probability)
            if not among_numbers:
                self._draw_tag(arrival, "", Tag(number(probability, 2), palette.ACCENT), ALWAYS)
            elif next_state is not None:
                self.outline(next_state, palette.ROLES["goal"])

    def _draw_band(self, edge: Edge, during: During, **look: float) -> None:
        """Along the edge, and along the stem that leads to the edge."""
        curves = self._graph.routes[edge.choice].curves
        path = _curve_path(curves[STEM]) + _curve_path(curves[edge.curve])
        self._overlay.add("bands", 0, during, shape=path, **look)
        self._travelled |= {Edge(edge.choice, STEM), edge}

    # The figure

    def figure(self, *, captions: Sequence[Caption] = (), opening: int = -1) -> Figure:
        self._draw_starts()
        states = self._state_table()
        data = self._overlay.tables() | {
            "states": self._placed_states(states),
            "actions": self._action_table(states),
            "edges": self._edge_table(states),
            "estimates": self._placed_estimates(),
        }
        self.params["rows"] = self._graph.size.imag
        self.params["columns"] = self._graph.size.real
        if not is_from_a_book(self.world):
            self.params["least_text"] = LEAST_TEXT
        return self._listable(self._filled(GRAPH, data, captions, opening))

    def _draw_starts(self) -> None:
        if self._agent is not None:  # the agent takes the place of its state's S
            self._is_start[self._place_index[self._agent]] = False
        size = 0.25 if is_from_a_book(self.world) else 0.32  # for an enlarged S
        for place in np.flatnonzero(self._is_start & self._visible):
            at = self._graph.badges[place]
            self._overlay.add("marks", at, size=size, fill=palette.INK, stroke=palette.PAPER)
            self._overlay.add(
                "labels", at + 0.01j, text="S", size=0.17, colour=palette.PAPER, least=36
            )

    def _placed_states(self, states: ColumnTable) -> ColumnTable:
        """With each state's centre, and how its name is written."""
        centres = self._graph.centres
        if len(centres) > len(self._names):
            states = _with_unnamed_end(states)
        is_terminal = np.asarray(states["terminal"])
        has_number = np.zeros(len(centres), bool)
        if self._shows_values or self._shows_state_estimates:
            has_number = ~is_terminal
        has_number[self._tagged] = True
        labels = [wrapped(name or "end", STATE_LINE) for name in np.asarray(states["state"])]
        extents = np.array([extent(label) for label in labels])
        return states | {
            "label": np.array(labels),
            "size": _name_sizes(extents, has_number, is_terminal),
            "name_width": extents.real,
            "name_height": extents.imag,
            "raised": np.where(has_number, 0.17, 0.0),
            "x": centres.real,
            "y": centres.imag,
        }

    def _placed_estimates(self) -> ColumnTable:
        """An estimate is drawn on its action's dot, or on its state."""
        estimates = self._estimates
        places = self.world.places.slots[estimates.state]
        if self._shows_state_estimates:
            at = self._graph.centres[places]
        else:
            routes = self._graph.routes.items()
            dots = {(choice.state, choice.action): route.dot for choice, route in routes}
            pairs = zip(places, estimates.action, strict=True)
            at = np.array([dots[pair] for pair in pairs], complex)
        return self._estimate_table(estimates) | {"x": at.real, "y": at.imag}

    def _shows_dot(self, choice: ActionNode) -> bool:
        return bool(choice.name and self._visible[choice.state])

    def _shows_edge(self, edge: Edge) -> bool:
        """A blindfold leaves the edges that were travelled, and the stems of the dots in sight."""
        if self._seen is None or edge in self._travelled:
            return True
        return edge.curve == STEM and self._shows_dot(edge.choice)

    def _edge_table(self, states: ColumnTable) -> ColumnTable:
        edges = []
        for choice, route in self._graph.routes.items():
            edges += [Edge(choice, curve) for curve in range(len(route.curves))]
        edges = [edge for edge in edges if self._shows_edge(edge)]
        table = _as_columns([self._edge_row(edge) for edge in edges], _EDGE_COLUMNS)
        return table | self._policy_columns([edge.choice for edge in edges], states)

    def _edge_row(self, edge: Edge) -> Row:
        route = self._graph.routes[edge.choice]
        points = route.curves[edge.curve]
        at = route.labels[edge.curve]
        row: Row = {
            "path": _curve_path(points),
            "head": "",
            "label": "",
            "x": at.real,
            "y": at.imag,
        }
        if edge.curve != STEM:
            row["head"] = _polygon_path(arrowhead(points).tolist())
            if self._labels_edges:
                row["label"], _ = edge.choice.texts[edge.curve]
        return row

    def _action_table(self, states: ColumnTable) -> ColumnTable:
        choices = [choice for choice in self._graph.routes if self._shows_dot(choice)]
        table = _as_columns([self._action_row(choice) for choice in choices], _ACTION_COLUMNS)
        return table | self._policy_columns(choices, states)

    def _action_row(self, choice: ActionNode) -> Row:
        route = self._graph.routes[choice]
        name_at = route.labels[STEM]
        name_half = extent(choice.name) * NAME_SIZE / 2
        names = [*self._names, "the end"]
        outcomes = "; ".join(f"to {names[to]}: {text}" for to, text in choice.outcomes)
        return {
            "state": names[choice.state],
            "action": self.world.names.actions[choice.action],
            "label": choice.name,
            "outcomes": outcomes.replace("\n", " or ") if self._seen is None else "unknown",
            "x": route.dot.real,
            "y": route.dot.imag,
            "label_x": name_at.real,
            "label_y": name_at.imag,
            "target": _box_path(route.dot, TAG) + _box_path(name_at, name_half),  # for a click
        }

    def _policy_columns(self, choices: Sequence[ActionNode], states: ColumnTable) -> ColumnTable:
        """For each choice and frame: its weight `a`, its judgement `w`, its state's visits `t`."""
        places = np.array([choice.state for choice in choices], int)
        s = np.searchsorted(self.world.places.slots, places)
        a = np.array([choice.action for choice in choices], int)
        columns: ColumnTable = {}
        if self._has_policy:
            has_choice = self.world.model.has_choice[s]
            for frame, weights in enumerate(self._weights):
                columns[f"a{frame}"] = np.where(has_choice, weights[s, a], 1.0)
        for frame, mistakes in enumerate(self._mistakes):
            judgements = mistakes.judgements[s, a]
            # A right action that the policy mostly takes needs no hint.
            is_taken = self._weights[frame][s, a] >= 0.5
            judgements[(judgements == RIGHT) & is_taken] = UNJUDGED
            columns[f"w{frame}"] = judgements
        for frame in range(len(self._travelling)):
            columns[f"t{frame}"] = states[f"t{frame}"][places]
        return columns
