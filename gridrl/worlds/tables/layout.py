"""How an MDP is drawn: as a graph if a clean one is found, and otherwise as a list."""

from collections import Counter, defaultdict
from fractions import Fraction
from typing import TYPE_CHECKING

from gridrl.wording import number
from gridrl.worlds.base import Layout
from gridrl.worlds.tables.lettering import wrapped
from gridrl.worlds.tables.routing import Choice, Graph, graph_of
from gridrl.worlds.tables.rows import END

if TYPE_CHECKING:
    from gridrl.worlds.tables.world import MDP

MOST_STATES, MOST_EDGES, MOST_ROWS = 12, 48, 200  # in a graph
STATE_ROOM = 1.6  # in diameters: a state with its edges needs about as much as a grid's cell


class ListLayout(Layout):
    """A row for each state."""


class GraphLayout(Layout):
    """The graph numbers its states as the world's places, with any unnamed end after them."""

    def __init__(self, world: "MDP", graph: Graph) -> None:
        super().__init__(world, graph.size.real / STATE_ROOM, graph.size.imag / STATE_ROOM)
        self.graph = graph


def layout_of(world: "MDP") -> Layout:
    if len(world.states) <= MOST_STATES and world.model.n_outcomes <= MOST_ROWS:
        choices = _choices(world)
        edges = sum(len(choice.outcomes) for choice in choices)
        if edges <= MOST_EDGES and (graph := graph_of(choices, len(world.states))):
            return GraphLayout(world, graph)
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
