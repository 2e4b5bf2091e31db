"""Where a policy takes the agent on a grid, as SVG paths in cells."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from gridrl.charts.mistakes import ALMOST_ONE
from gridrl.exact.chains import Chain
from gridrl.mdp.model import Array
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.grid.model import GridModel
from gridrl.worlds.grid.world import World

Edge = tuple[Position, Position]

# A band is strokes laid over each other. Each is this many cells wide, and covers the edges that
# an episode crosses at least this often.
STROKES = {0.16: 0.06, 0.34: 0.2, 0.52: 0.45, 0.6: 0.75}


def flow(model: GridModel, policy: Array) -> dict[Edge, float]:
    """How often an episode goes from one cell to another, less how often it comes back."""
    crossings = defaultdict[Edge, float](float)
    counts = Chain(model, policy).visits(ALMOST_ONE)[:, None] * (policy @ model.probabilities)
    for s, outcome in zip(*np.nonzero(counts > 1e-3), strict=True):
        cell, arrival = model.positions[s], model.places[model.arrivals[outcome, s]]
        crossings[cell, arrival] += counts[s, outcome]
        crossings[arrival, cell] -= counts[s, outcome]
    return crossings


def band(world: World, policy: Array) -> dict[float, str]:
    """The path of each stroke, by its width."""
    crossings, spot = flow(world.model, policy).items(), world.layout.spot
    return {
        width: _path((spot(a), spot(b)) for (a, b), times in crossings if times >= least)
        for width, least in STROKES.items()
    }


def _path(edges: Iterable[Edge]) -> str:
    return "".join(f"M{start[1]},{start[0]}L{stop[1]},{stop[0]}" for start, stop in edges)


def on_routes(model: GridModel, policy: Array) -> Array:
    """The states of every route that the policy may choose, and those that it often slips into."""
    intended = policy @ (model.probabilities >= 0.5) > 0
    reached, frontier = {model.terminal}, set(model.starts)
    while frontier:
        reached |= frontier
        frontier = {int(t) for s in frontier for t in model.next_states[intended[s], s]} - reached
    often = {cell for (cell, _), times in flow(model, policy).items() if times >= 0.1}
    return np.array([s in reached or cell in often for s, cell in enumerate(model.positions)])
