"""Which of a grid's edges a policy crosses, and how often."""

from collections import defaultdict

import numpy as np

from gridrl.exact.chains import Chain
from gridrl.mdp.model import Array
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.grid.model import GridModel

Crossing = tuple[Position, Position]


def traffic(model: GridModel, policy: Array) -> dict[Crossing, float]:
    """How often an episode under this policy goes from one cell to another.

    A trace of discount keeps the count finite where the policy loops.
    """
    crossings = defaultdict[Crossing, float](float)
    counts = Chain(model, policy).visits(1 - 1e-5)[:, None] * (policy @ model.probabilities)
    for s, outcome in zip(*np.nonzero(counts > 1e-3), strict=True):
        arrival = model.places[model.arrivals[outcome, s]]
        crossings[model.positions[s], arrival] += counts[s, outcome]
    return crossings
