"""A graph while it is being placed: what has its final place, and how crowded each spot is."""

import numpy as np

from gridrl.mdp.model import Array
from gridrl.worlds.tables.curves import RADIUS, along, gaps
from gridrl.worlds.tables.graph_parts import TAG, Route

PIXEL = 0.12  # the side of a square in the map of crowding
BORDER = 3 + 3j  # how far that map reaches beyond the states' centres
NO_STATE = -1

# How much each thing adds to the crowding.
OUTSIDE_WEIGHT = 1.5  # for each unit beyond the states
ON_CURVE_WEIGHT = 2.5
NEAR_CURVE_WEIGHT = 0.8
DOT_WEIGHT = 5
LABEL_WEIGHT = 40

# Half the boxes that they add it in.
ON_CURVE = 0.12 + 0.12j
NEAR_CURVE = 0.36 + 0.24j  # where the curve's label may want to go
NEAR_DOT = TAG + 0.12 + 0.2j
LABEL_MARGIN = 0.1 + 0.1j


class Drawing:
    """Nothing may touch its `boxes` and `lines`. Its `crowding` only makes a route dearer.

    The boxes are those of the states, and then those of the dots and labels as they are placed.
    """

    def __init__(self, centres: Array, is_square: Array) -> None:
        self.centres = centres
        self.is_square = is_square
        self._far_corner = complex(centres.real.max(), centres.imag.max())

        self.boxes, self.halves = _state_boxes(centres, is_square)
        self.n_state_boxes = len(self.boxes)
        self.lines = np.zeros(0, complex)  # points on the routes that have their final place

        # The maps are flat arrays, with a pixel for each spot in reading order.
        size = (self._far_corner + 2 * BORDER) / PIXEL
        self._n_columns = int(size.real)
        y, x = np.indices((int(size.imag), self._n_columns))
        spots = (x + 1j * y).ravel() * PIXEL - BORDER
        self._last_pixel = len(spots) - 1
        self.state_at = _state_at(spots, centres, is_square)
        self.crowding = OUTSIDE_WEIGHT * self.outside(spots)

    @property
    def text_boxes(self) -> tuple[Array, Array]:
        """The centres and the halves of the dots and labels."""
        return self.boxes[self.n_state_boxes :], self.halves[self.n_state_boxes :]

    def outside(self, points: Array) -> Array:
        """How far each point lies beyond the states. Going there makes the graph print smaller."""
        middle = self._far_corner / 2
        half = middle + complex(RADIUS, RADIUS)
        return gaps(points, half, np.array([middle])).clip(0)

    def pixels(self, points: Array) -> Array:
        """Each point's nearest pixel, as an index into the maps."""
        column = ((points.real + BORDER.real) / PIXEL + 0.5).astype(np.int32)
        row = ((points.imag + BORDER.imag) / PIXEL + 0.5).astype(np.int32)
        return (row * self._n_columns + column).clip(0, self._last_pixel)

    def sketch(self, route: Route) -> None:
        """Adds a route to the crowding, so that other routes tend to keep away."""
        self._crowd_along(route, sign=1)

    def rub_out(self, route: Route) -> None:
        """Takes back a sketch."""
        self._crowd_along(route, sign=-1)

    def fix(self, route: Route, boxes: Array, halves: Array) -> None:
        """Gives a route its final place. The boxes are the drawing's, and then the route's own."""
        for new in range(len(self.boxes), len(boxes)):
            self._crowd(boxes[new : new + 1], halves[new] + LABEL_MARGIN, LABEL_WEIGHT)
        self.boxes = boxes
        self.halves = halves
        self.lines = np.append(self.lines, route.points())
        self.sketch(route)

    def _crowd_along(self, route: Route, sign: int) -> None:
        points = along(route.curves, 40).ravel()
        self._crowd(points, ON_CURVE, sign * ON_CURVE_WEIGHT)
        self._crowd(points[::2], NEAR_CURVE, sign * NEAR_CURVE_WEIGHT)
        self._crowd(np.array([route.dot]), NEAR_DOT, sign * DOT_WEIGHT)

    def _crowd(self, points: Array, half: complex, weight: float) -> None:
        """Adds to the crowding in a box around each point, once even where the boxes overlap."""
        reach_x = round(half.real / PIXEL)
        reach_y = round(half.imag / PIXEL)
        columns = np.arange(-reach_x, reach_x + 1)
        rows = np.arange(-reach_y, reach_y + 1)
        offsets = (rows[:, None] * self._n_columns + columns).ravel()
        pixels = self.pixels(points)[:, None] + offsets
        self.crowding[pixels.clip(0, self._last_pixel)] += weight


def _state_boxes(centres: Array, is_square: Array) -> tuple[Array, Array]:
    """Three boxes stand for a state: two in a cross, and a third that fills their corners."""
    wide = np.full(len(centres), 0.5 + 0.29j)
    tall = np.full(len(centres), 0.29 + 0.5j)
    corners = np.where(is_square, 0.46 + 0.46j, 0.41 + 0.41j)
    return np.tile(centres, 3), np.concatenate([wide, tall, corners])


def _state_at(spots: Array, centres: Array, is_square: Array) -> Array:
    """The state that each spot is on or close to, or NO_STATE."""
    room_for_corners = np.where(is_square, 0.08, 0)
    distances = abs(spots[:, None] - centres) - room_for_corners
    is_close = distances.min(axis=1) < RADIUS + 0.2
    return np.where(is_close, distances.argmin(axis=1), NO_STATE)
