"""How an MDP is drawn: as a graph if one can be read, as a plot of numbers, or as a list."""

from collections import defaultdict
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from gridrl.wording import number
from gridrl.worlds.names import State
from gridrl.worlds.roles.layout import Layout, typical_start
from gridrl.worlds.tables.graph_parts import ActionNode, Graph
from gridrl.worlds.tables.lettering import extent, wrapped
from gridrl.worlds.tables.routing import graph_of
from gridrl.worlds.tables.rows import END

if TYPE_CHECKING:
    from gridrl.worlds.tables.world import MDP

# The limits of a graph
MOST_STATES = 12
MOST_EDGES = 48
MOST_ROWS = 200
# A figure's width and height in a window of 1366 by 650. Sizes are in px.
MAIN_ROOM = (700, 415)  # of a figure that has only controls or a curve beside it
HALF_PAGE = (490, 415)
HALF_HEIGHT = (1010, 180)
LEAST_TEXT = 11
WHOLE_CELL = 45  # the least diameter of a state at which all the labels have room
POLICY_CELL = 38  # in smaller states, not even a policy's own actions can be named
# The limits of a plot
MOST_ON_LINE = 201
LONGEST_SIDE = 50
MOST_PANELS = 40
MOST_PAIRS = 12_000  # of a state and an action

FEW_STATES = 12  # among more states than this, the eye cannot tell which one the agent is in
PLOT_SIDE = 5  # a plot takes the shape of its room, so it counts as a small square
STATE_ROOM = 1.6  # in diameters: a state with its edges needs about as much as a grid's cell
ACTION_LINE = 11  # the characters on one line of an action's name in a graph
STATE_LINE = 10  # and of a state's name

RewardChances = dict[float, float]  # the probability of each reward, for one next state


class TableLayout(Layout):
    """It copies what it needs from the world, so that it keeps no model alive."""

    def __init__(self, world: "MDP", width: float = PLOT_SIDE, height: float = PLOT_SIDE) -> None:
        self.width = width
        self.height = height
        self.prompt = world.prompt
        self.action_labels = {action: action for action in world.names.actions}
        self.locates_agent = len(world.states) <= FEW_STATES
        self.arrangement = world.file.written  # editing a table may move its states
        self._counts = {"States": len(world.states), "Actions": len(world.actions)}
        self._first_state = typical_start(world)

    @property
    def counts(self) -> dict[str, int]:
        return self._counts

    @property
    def first_state(self) -> State:
        return self._first_state


class ListLayout(TableLayout):
    """A row for each state."""


class LineLayout(TableLayout):
    """States along one number."""


class PanelLayout(TableLayout):
    """A name's first number goes up and its second across. Any further parts choose a panel."""


class ArmLayout(TableLayout):
    """The actions of the only state, side by side, each with the spread of its reward."""

    def __init__(self, world: "MDP") -> None:
        super().__init__(world)
        rows = world.rows
        self.means = world.model.rewards[:, 0]
        squares = (rows.reward - self.means[rows.action]) ** 2
        if rows.deviation is not None:
            squares += rows.deviation**2
        variances = np.bincount(rows.action, rows.probability * squares, len(self.means))
        self.deviations = np.sqrt(variances)


class GraphLayout(TableLayout):
    """The graph numbers its states as the world's places, with any unnamed end after them."""

    has_routes = True

    def __init__(self, world: "MDP", graph: Graph) -> None:
        super().__init__(world, graph.size.real / STATE_ROOM, graph.size.imag / STATE_ROOM)
        self.graph = graph
        labels = [wrapped(world.names.of(state), STATE_LINE) for state in world.states]
        # The least diameter, in px, of a state that holds any of the names.
        widest = max(extent(label).real for label in labels)
        tallest = max(extent(label).imag for label in labels)
        self.cell_for_names = LEAST_TEXT * max(widest, 2 * tallest)  # a value takes the lower half

    @property
    def is_wide(self) -> bool:
        """Only if two such graphs are larger one above the other than side by side."""
        return super().is_wide and self.cell_in(*HALF_HEIGHT) > self.cell_in(*HALF_PAGE)

    def cell_in(self, width: float, height: float) -> float:
        """A state's diameter when the graph fills so many pixels."""
        return min(width / self.graph.size.real, height / self.graph.size.imag)

    def is_whole_in(self, width: float, height: float) -> bool:
        """Whether every name and label has room in so many pixels."""
        return self.cell_in(width, height) >= max(WHOLE_CELL, self.cell_for_names)


def layout_of(world: "MDP") -> Layout:
    states = world.nonterminal
    if world.rules.is_bandit and 1 < len(world.actions) <= MOST_ON_LINE:
        return ArmLayout(world)
    if layout := _graph_layout(world):
        return layout
    if world.model.allowed.sum() <= MOST_PAIRS:
        if 1 < len(states) <= MOST_ON_LINE and all(map(is_number, states)):
            return LineLayout(world)
        if _fill_panels(states):
            return PanelLayout(world)
    return ListLayout(world, width=5, height=4)


def is_number(name: object) -> bool:
    return isinstance(name, int | float) and not isinstance(name, bool)


def is_pair(name: object) -> bool:
    """Whether the name is a tuple that begins with two numbers."""
    return isinstance(name, tuple) and len(name) > 1 and all(map(is_number, name[:2]))


def _fill_panels(states: list[State]) -> bool:
    """Whether the states fit in panels of rows and columns, and fill at least a third of them."""
    if not all(map(is_pair, states)):
        return False
    rows = len({state[0] for state in states})
    columns = len({state[1] for state in states})
    panels = len({state[2:] for state in states})
    fits = 1 < rows <= LONGEST_SIDE and 1 < columns <= LONGEST_SIDE and panels <= MOST_PANELS
    return fits and 3 * len(states) >= rows * columns * panels


def _graph_layout(world: "MDP") -> GraphLayout | None:
    """A graph must be whole as a page's main figure, and show at least a policy in half a page."""
    if len(world.states) > MOST_STATES or world.model.n_outcomes > MOST_ROWS:
        return None
    choices = _choices(world)
    if sum(len(choice.outcomes) for choice in choices) > MOST_EDGES:
        return None

    readable = []
    for is_tight in (False, True):
        graph = graph_of(choices, len(world.states), is_tight)
        if graph is None:
            continue
        layout = GraphLayout(world, graph)
        if layout.is_whole_in(*HALF_PAGE):
            return layout
        if layout.is_whole_in(*MAIN_ROOM) and layout.cell_in(*HALF_PAGE) >= POLICY_CELL:
            readable.append(layout)
    return max(readable, key=lambda layout: layout.cell_in(*HALF_PAGE), default=None)


def _choices(world: "MDP") -> tuple[ActionNode, ...]:
    edges_by_pair = _edges_by_pair(world)
    has_actions = len(edges_by_pair) > len(world.nonterminal)
    choices = []
    for (s, a), edges in edges_by_pair.items():
        outcomes = tuple((to, _label(edge)) for to, edge in edges.items())
        if has_actions:
            name = wrapped(world.names.actions[a], ACTION_LINE)
            choices.append(ActionNode(s, a, name, outcomes))
        else:  # with no dot to branch at, each edge leaves the state by itself
            for outcome in outcomes:
                choices.append(ActionNode(s, a, "", (outcome,)))
    return tuple(choices)


def _edges_by_pair(world: "MDP") -> dict[tuple[int, int], dict[int, RewardChances]]:
    """For each state and action, an edge to each next state. Several rows may share an edge."""
    rows = world.rows
    columns = (rows.state, rows.action, rows.next_state, rows.probability, rows.reward)
    edges_by_pair: dict[tuple[int, int], dict[int, RewardChances]] = defaultdict(dict)
    for s, a, to, probability, reward in zip(*map(np.ndarray.tolist, columns), strict=True):
        if not probability:
            continue
        if to == END:
            to = len(world.states)
        edge = edges_by_pair[s, a].setdefault(to, {})
        edge[reward] = edge.get(reward, 0) + probability
    return edges_by_pair


def _label(edge: RewardChances) -> str:
    """A line for each reward, after its probability unless that is 1."""
    lines = []
    for reward, probability in edge.items():
        line = number(reward, 3, "+")
        if abs(probability - 1) >= 1e-6:
            line = f"{_probability_text(probability)}, {line}"
        lines.append(line)
    return "\n".join(lines)


def _probability_text(p: float) -> str:
    """A third is written 1/3, but a quarter 0.25."""
    fraction = Fraction(p).limit_denominator(12)
    is_simple_fraction = abs(fraction - p) < 1e-6
    needs_more_decimals = abs(round(p, 3) - p) > 1e-6
    if is_simple_fraction and needs_more_decimals:
        return str(fraction)
    return number(p, 3)
