"""Finding room for the labels of a route: the action's name, and the text on each edge."""

from typing import NamedTuple

import numpy as np

from gridrl.mdp.model import Array
from gridrl.worlds.tables.curves import RADIUS, along, beside, gaps, unit
from gridrl.worlds.tables.drawing import Drawing
from gridrl.worlds.tables.graph_parts import AROUND, CLEARANCE, TAG, ActionNode, Route
from gridrl.worlds.tables.lettering import extent

NAME = 0  # the index of the action's name among a route's labels, and of the stem among its curves
SPOTS_ALONG_EDGE = 17
SECOND_ROW = 0.09  # how much further from its edge a label may stand back

# A label costs more for each unit by which it is nearer than these gaps.
GAP_TO_OTHER_EDGE = 0.3
GAP_TO_BOX = 0.2
OTHER_EDGE_COST = 6


class Labelled(NamedTuple):
    route: Route  # with its labels
    worst_cost: float  # of any label's place
    boxes: Array  # the drawing's boxes, and then those of the route's dot and labels
    halves: Array


def labelled(drawing: Drawing, node: ActionNode, route: Route, sketched: Array) -> Labelled | None:
    """None if the route runs through something, or a label has no room.

    `sketched` holds points on the routes that have no final place yet.
    """
    own_points = route.points()
    if _runs_through_something(drawing, own_points):
        return None
    boxes = drawing.boxes
    halves = drawing.halves
    if node.name:
        if not _dot_has_room(drawing, route.dot):
            return None
        boxes = np.append(boxes, route.dot)
        halves = np.append(halves, TAG)

    labels = [route.dot] * len(route.curves)  # a label with no text stays on the dot
    worst_cost = 0.0
    for index, (text, size) in enumerate(node.texts):
        if not text:
            continue
        half = extent(text) * size / 2
        if index == NAME:
            spots, costs = _spots_around_dot(route.dot, half)
        else:
            spots, costs = _spots_beside_edge(_edge_points(node, route, index), half)

        to_boxes = gaps(spots, half, boxes, halves)
        to_lines = gaps(spots, half, drawing.lines)
        to_own_route = gaps(spots, half, own_points)
        is_free = (to_boxes >= CLEARANCE) & (to_own_route >= CLEARANCE)
        is_free &= to_lines >= 1.5 * CLEARANCE
        if not is_free.any():
            return None

        # A label that is near another edge could be read as the label of that edge.
        other_edges = np.append(sketched, _sibling_points(route, index))
        to_other_edges = np.minimum(to_lines, gaps(spots, half, other_edges))
        edge_nearness = (GAP_TO_OTHER_EDGE - to_other_edges).clip(0)
        box_nearness = (GAP_TO_BOX - to_boxes).clip(0)
        costs += OTHER_EDGE_COST * edge_nearness + box_nearness

        totals = np.where(is_free, costs + drawing.outside(spots) / 3, np.inf)
        best = totals.round(6).argmin()
        labels[index] = spots[best]
        worst_cost = max(worst_cost, costs[best])
        boxes = np.append(boxes, spots[best])
        halves = np.append(halves, half)
    return Labelled(route._replace(labels=labels), worst_cost, boxes, halves)


def _runs_through_something(drawing: Drawing, points: Array) -> bool:
    """Whether a route with these points touches a dot or a label, or enters a state."""
    if gaps(points, 0j, *drawing.text_boxes).min() < CLEARANCE:
        return True
    return abs(points[:, None] - drawing.centres).min() < RADIUS - 0.05


def _dot_has_room(drawing: Drawing, dot: complex) -> bool:
    centre = np.array([dot])
    to_boxes = gaps(centre, TAG, drawing.boxes, drawing.halves).item()
    to_lines = gaps(centre, TAG, drawing.lines).item()
    return min(to_boxes, to_lines) >= CLEARANCE / 2


def _spots_around_dot(dot: complex, half: complex) -> tuple[Array, Array]:
    """Where an action's name may go, and the cost of each spot. Straight above the dot is best."""
    gap = CLEARANCE + 0.001
    reach = half + TAG + complex(gap, gap)
    on_square = AROUND / np.maximum(abs(AROUND.real), abs(AROUND.imag))  # from −1 − i to 1 + i
    offsets = on_square.real * reach.real + 1j * on_square.imag * reach.imag
    sideways_cost = 3 * abs(offsets.real).clip(max=0.6) ** 2
    below_cost = 0.05 * on_square.imag
    remoteness = abs(on_square)  # 1 at the middle of a side, and more toward a corner
    return dot + offsets, sideways_cost + remoteness - 1 + below_cost


def _edge_points(node: ActionNode, route: Route, index: int) -> Array:
    """The points of an edge that a label may stand beside, with the edge's two ends."""
    points = along(route.curves[index], SPOTS_ALONG_EDGE + 2)
    if node.name:
        return points
    # With no dot, the stem is the first half of the edge. Each half gives half of the points.
    second_half = points[::2]
    stem = along(route.curves[0], len(second_half))
    first_half = np.flip(stem[1:])  # the stem runs backward, and starts where the second half does
    return np.append(first_half, second_half)


def _spots_beside_edge(points: Array, half: complex) -> tuple[Array, Array]:
    """Where an edge's label may go, and the cost of each spot. Close beside the middle is best.

    The spots are in four rows: on either side of the edge, and then on either side further back.
    """
    normals = 1j * unit(points[2:] - points[:-2])
    outward = np.append(normals, -normals)
    close = beside(np.tile(points[1:-1], 2), outward, half, CLEARANCE + 0.03)
    further_back = close + SECOND_ROW * outward
    off_middle = abs(np.linspace(-0.5, 0.5, SPOTS_ALONG_EDGE))
    row_costs = np.array([0, 0.02, 0.3, 0.32])
    costs = row_costs[:, None] + off_middle
    return np.append(close, further_back), costs.ravel()


def _sibling_points(route: Route, index: int) -> Array:
    """Points on the route's other edges. The action's name belongs to all edges, so it has none."""
    if index == NAME:
        return np.zeros(0, complex)
    siblings = np.delete(route.curves, [0, index], axis=0)
    return along(siblings, 24)
