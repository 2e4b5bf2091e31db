"""The parts of an MDP's graph. See `curves.py` for points, curves, boxes and the unit of length.

An action is a dot, which a stem joins to its state. From the dot, an edge goes to each next state.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridrl.mdp.model import Array
from gridrl.worlds.tables.curves import along, arrowhead

NAME_SIZE = 0.23  # of the text of an action's name
LABEL_SIZE = 0.2  # of the text on an edge
TAG = 0.33 + 0.15j  # half the box that is kept free on a dot, to show the action's value
BADGE = 0.12 + 0.12j  # half the box that is kept free on a state's rim, for the S of a start
CLEARANCE = 0.06  # around a label
AROUND = np.exp(2j * np.pi * np.arange(20) / 20)  # the directions to try around a point


class ActionNode(NamedTuple):
    """An action in a state. An action with no name is drawn as one edge, without a dot."""

    state: int
    action: int
    name: str
    outcomes: tuple[tuple[int, str], ...]  # each next state, with its edge's label

    @property
    def texts(self) -> list[tuple[str, float]]:
        """The action's name and then each edge's label, with their sizes."""
        labels = [(label, LABEL_SIZE) for _, label in self.outcomes]
        return [(self.name, NAME_SIZE), *labels]


class Route(NamedTuple):
    """Where an action node is drawn."""

    dot: complex
    curves: Array  # all start at the dot: first the stem, and then the edge to each next state
    labels: Sequence[complex] = ()  # the centres of the action's name, and of each edge's label

    def points(self) -> Array:
        """Points close together on its curves, and the corners of its arrowheads."""
        heads = [arrowhead(edge) for edge in self.curves[1:]]
        return np.concatenate([along(self.curves, 64).ravel(), *heads])


class Graph(NamedTuple):
    size: complex  # width + height × i
    centres: Array  # of the states
    badges: Array  # for each state, a free place on its rim
    routes: dict[ActionNode, Route]
