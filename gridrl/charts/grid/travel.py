"""Where a policy takes the agent on a grid, as SVG paths in cells."""

from collections import defaultdict

import numpy as np

from gridrl.charts.mistakes import ALMOST_ONE
from gridrl.exact.chains import Chain
from gridrl.mdp.model import Array
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.grid.model import GridModel
from gridrl.worlds.grid.world import World

Crossing = tuple[Position, Position]

# A band is strokes laid over each other. A key is a stroke's width in cells. The stroke covers the
# edges that an episode crosses at least as often as the value.
STROKES = {0.16: 0.06, 0.34: 0.2, 0.52: 0.45, 0.6: 0.75}
NEGLIGIBLE = 1e-3  # crossings in an episode
OFTEN = 0.1  # crossings in an episode


def flow(model: GridModel, policy: Array) -> dict[Crossing, float]:
    """How often an episode goes from one cell to another, less how often it comes back."""
    visits = Chain(model, policy).visits(ALMOST_ONE)
    counts = visits[:, None] * (policy @ model.probabilities)  # by (state, outcome)
    crossings = defaultdict[Crossing, float](float)
    for s, outcome in zip(*np.nonzero(counts > NEGLIGIBLE), strict=True):
        cell = model.positions[s]
        arrival = model.places[model.arrivals[outcome, s]]
        crossings[cell, arrival] += counts[s, outcome]
        crossings[arrival, cell] -= counts[s, outcome]
    return crossings


def band(world: World, policy: Array) -> dict[float, str]:
    """The path of each stroke, by the stroke's width."""
    crossings = flow(world.model, policy)
    paths = {}
    for width, fewest in STROKES.items():
        edges = [edge for edge, times in crossings.items() if times >= fewest]
        paths[width] = "".join(_segment(world, edge) for edge in edges)
    return paths


def is_travelled(model: GridModel, policy: Array) -> Array:
    """The states that episodes from some start pass about as often as the faintest stroke needs."""
    visits = Chain(model, policy).visits(ALMOST_ONE)
    return visits * len(model.starts) >= min(STROKES.values())


def _segment(world: World, edge: Crossing) -> str:
    start, stop = edge
    start_y, start_x = world.layout.spot(start)
    stop_y, stop_x = world.layout.spot(stop)
    return f"M{start_x},{start_y}L{stop_x},{stop_y}"


def on_routes(model: GridModel, policy: Array) -> Array:
    """The states of every route that the policy may choose, and those that it often slips into."""
    reached = _reached_without_slipping(model, policy)
    often_left = {cell for (cell, _), times in flow(model, policy).items() if times >= OFTEN}
    return np.array([s in reached or cell in often_left for s, cell in enumerate(model.positions)])


def _reached_without_slipping(model: GridModel, policy: Array) -> set[int]:
    is_main_outcome = model.probabilities >= 0.5  # by (action, outcome)
    is_intended = policy @ is_main_outcome > 0  # by (state, outcome)
    reached = {model.terminal}
    frontier = set(model.starts)
    while frontier:
        reached |= frontier
        next_states: set[int] = set()
        for s in frontier:
            next_states.update(model.next_states[is_intended[s], s].tolist())
        frontier = next_states - reached
    return reached
