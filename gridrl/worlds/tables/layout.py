"""How an MDP is drawn: as a graph if a clean one is found, as a plot of numbers, or as a list."""

from collections import Counter, defaultdict
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from gridrl.wording import number
from gridrl.worlds.base import Layout
from gridrl.worlds.tables.lettering import wrapped
from gridrl.worlds.tables.routing import Choice, Graph, graph_of
from gridrl.worlds.tables.rows import END

if TYPE_CHECKING:
    from gridrl.worlds.tables.world import MDP

MOST_STATES, MOST_EDGES, MOST_ROWS = 12, 48, 200  # in a graph
MOST_ON_LINE, LONGEST_SIDE, MOST_PANELS = 201, 50, 40
MOST_PAIRS = 12_000  # of a state and an action, in a plot
STATE_ROOM = 1.6  # in diameters: a state with its edges needs about as much as a grid's cell


class ListLayout(Layout):
    """A row for each state."""


class ArmLayout(Layout):
    """The actions of the only state, side by side."""


class LineLayout(Layout):
    """States along one number."""


class PanelLayout(Layout):
    """A name's first number goes up and its second across. Any further parts choose a panel."""


class GraphLayout(Layout):
    """The graph numbers its states as the world's places, with any unnamed end after them."""

    has_routes = True

    def __init__(self, world: "MDP", graph: Graph) -> None:
        super().__init__(world, graph.size.real / STATE_ROOM, graph.size.imag / STATE_ROOM)
        self.graph = graph


def is_number(name: Any) -> bool:
    return isinstance(name, int | float) and not isinstance(name, bool)


def is_pair(name: Any) -> bool:
    """Whether it is a tuple that begins with two numbers."""
    return isinstance(name, tuple) and len(name) > 1 and all(map(is_number, name[:2]))


def _fill_panels(states: list[Any]) -> bool:
    if not all(map(is_pair, states)):
        return False
    rows, columns, panels = (
        len({state[part] for state in states}) for part in (0, 1, slice(2, None))
    )
    fits = min(rows, columns) > 1 and max(rows, columns) <= LONGEST_SIDE and panels <= MOST_PANELS
    return fits and 3 * len(states) >= rows * columns * panels


def layout_of(world: "MDP") -> Layout:
    """A plot takes the shape of its room, so it counts as a small square."""
    states = world.nonterminal
    if len(states) == 1 and 1 < len(world.actions) <= MOST_ON_LINE:
        return ArmLayout(world, 5, 5)
    if len(world.states) <= MOST_STATES and world.model.n_outcomes <= MOST_ROWS:
        choices = _choices(world)
        edges = sum(len(choice.outcomes) for choice in choices)
        if edges <= MOST_EDGES and (graph := graph_of(choices, len(world.states))):
            return GraphLayout(world, graph)
    if world.model.allowed.sum() <= MOST_PAIRS:
        if 1 < len(states) <= MOST_ON_LINE and all(map(is_number, states)):
            return LineLayout(world, 5, 5)
        if _fill_panels(states):
            return PanelLayout(world, 5, 5)
    return ListLayout(world, width=5, height=4)


def _choices(world: "MDP") -> tuple[Choice, ...]:
    """Rows with the same next state share an edge, whose label has a line for each reward."""
    pairs: dict[tuple[int, int], dict[int, Counter[float]]] = {}
    for s, a, to, p, reward in zip(
        *(part.tolist() for part in world.rows.columns[:5]), strict=True
    ):
        if p:
            edges = pairs.setdefault((s, a), defaultdict(Counter))
            edges[len(world.states) if to == END else to][reward] += p
    has_actions, choices = len(pairs) > len(world.nonterminal), []
    for (s, a), edges in pairs.items():
        outcomes = tuple((to, _label(chances)) for to, chances in edges.items())
        if has_actions:
            choices.append(Choice(s, a, wrapped(world.action_names[a], 11), outcomes))
        else:  # with no dot to branch at, each edge leaves the state by itself
            choices += [Choice(s, a, "", (outcome,)) for outcome in outcomes]
    return tuple(choices)


def _label(chances: Counter[float]) -> str:
    return "\n".join(_chance(p) + number(reward, 3, "+") for reward, p in chances.items())


def _chance(p: float) -> str:
    """Nothing for a certainty, and a third as 1/3."""
    fraction = Fraction(p).limit_denominator(12)
    if abs(p - 1) < 1e-6:
        return ""
    is_fraction = abs(fraction - p) < 1e-6 < abs(round(p, 3) - p)
    return f"{fraction if is_fraction else number(p, 3)}, "
