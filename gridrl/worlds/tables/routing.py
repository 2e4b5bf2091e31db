"""Placing a graph's dots, edges and labels, so that nothing runs through a label.

1. The states get their places (`arranging.py`).
2. Each action sketches the shortest and straightest of its routes (`candidates.py`) that keeps away
   from the other sketches (`drawing.py`).
3. Each action in turn settles on a route that leaves room for its labels (`labelling.py`).

If an action finds no such route, the states move further apart and the actions start again.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from gridrl.mdp.model import Array
from gridrl.worlds.tables.arranging import arranged
from gridrl.worlds.tables.candidates import Candidates
from gridrl.worlds.tables.curves import RADIUS, along, gaps, unit
from gridrl.worlds.tables.drawing import Drawing
from gridrl.worlds.tables.graph_parts import AROUND, BADGE, ActionNode, Graph, Route
from gridrl.worlds.tables.labelling import labelled

# Lengths are in diameters of a state.
# The distances between neighbouring states to try, each with the most edges that it has room for.
SPACINGS = {2.6: 4, 3.0: 13, 3.5: 24, 4.0: 99, 4.6: 99}
MOST_SPACINGS_TRIED = 3
LARGEST = 15 + 10.5j  # a larger graph cannot be read on a projector
ROOM_AROUND_CENTRES = 2.5 + 2j  # the width and height to allow for what lies beyond the centres
STATE_WITH_BADGE = 0.66 + 0.66j  # half its box
MARGIN = 0.1 + 0.1j
GOOD_ENOUGH = 1.0  # labels that cost less than this end the search for a better route
MOST_COMPARED = 3  # routes of one action that have room for their labels


@lru_cache(maxsize=64)
def graph_of(nodes: tuple[ActionNode, ...], named_states: int, is_tight: bool) -> Graph | None:
    """None if no clean drawing is found. An end with no name is numbered after the named states.

    A tight graph starts from the least spacing, however many edges it has.
    """
    links = [(node.state, next_state) for node in nodes for next_state, _ in node.outcomes]
    last_reached = max(next_state for _, next_state in links)
    n_states = max(named_states, last_reached + 1)
    sites = arranged(n_states, tuple(dict.fromkeys(links)))
    acting_states = [node.state for node in nodes]
    is_terminal = ~np.isin(np.arange(n_states), acting_states)

    # An action with many edges has the fewest good routes, so it chooses first.
    queue = sorted(nodes, key=lambda node: len(node.outcomes), reverse=True)
    for spacing in _spacings(sites, 0 if is_tight else len(links)):
        drawing = Drawing(sites * spacing, is_square=is_terminal)
        routes = _routes(drawing, queue)
        if len(routes) < len(queue):
            stuck = queue.pop(len(routes))
            queue.insert(0, stuck)  # the action that found no room chooses first next time
            continue
        graph = _finished(drawing, routes)
        if graph is not None:
            return graph
    return None


def _spacings(sites: Array, n_edges: int) -> list[float]:
    """The spacings to try, from the tightest. None makes the graph too large."""
    room = LARGEST - ROOM_AROUND_CENTRES
    widest = room.real / max(sites.real.max(), 1)
    tallest = room.imag / max(sites.imag.max(), 1)
    roomy = [spacing for spacing, most_edges in SPACINGS.items() if n_edges <= most_edges]
    return [min(spacing, widest, tallest) for spacing in roomy[:MOST_SPACINGS_TRIED]]


def _routes(drawing: Drawing, nodes: Sequence[ActionNode]) -> dict[ActionNode, Route]:
    """The final routes of the nodes in order, up to the first node that finds no room."""
    candidates = {node: Candidates(node, drawing) for node in nodes}
    sketches = _sketches(drawing, candidates)
    routes = {}
    for node in nodes:
        drawing.rub_out(sketches.pop(node))
        waiting_curves = [curve for route in sketches.values() for curve in route.curves]
        sketched = along(np.reshape(waiting_curves, (-1, 4)), 20).ravel()
        route = _settle(drawing, node, candidates[node], sketched)
        if route is None:
            break
        routes[node] = route
    return routes


def _sketches(
    drawing: Drawing, candidates: dict[ActionNode, Candidates]
) -> dict[ActionNode, Route]:
    """A rough route for each node. In a second round, early nodes can avoid the later nodes."""
    sketches: dict[ActionNode, Route] = {}
    for _round in range(2):
        for node in candidates:
            if node in sketches:
                drawing.rub_out(sketches[node])
            sketches[node] = next(candidates[node].cheapest_first())
            drawing.sketch(sketches[node])
    return sketches


def _settle(
    drawing: Drawing, node: ActionNode, candidates: Candidates, sketched: Array
) -> Route | None:
    """Fixes the first route whose labels are well placed, or else the best of the first few."""
    found = []
    for route in candidates.cheapest_first():
        attempt = labelled(drawing, node, route, sketched)
        if attempt is None:
            continue
        found.append(attempt)
        if attempt.worst_cost < GOOD_ENOUGH or len(found) == MOST_COMPARED:
            break
    if not found:
        return None
    best = min(found, key=lambda attempt: attempt.worst_cost)
    drawing.fix(best.route, best.boxes, best.halves)
    return best.route


def _finished(drawing: Drawing, routes: dict[ActionNode, Route]) -> Graph | None:
    """The graph with its top left corner at 0. None if it is too large, or a badge has no room."""
    badges = []
    for centre in drawing.centres:
        badge = _badge(drawing, centre)
        if badge is None:
            return None
        badges.append(badge)
    top_left, bottom_right = _corners(drawing)
    size = bottom_right - top_left
    if size.real > LARGEST.real or size.imag > LARGEST.imag:
        return None
    moved_routes = {}
    for node, route in routes.items():
        labels = [label - top_left for label in route.labels]
        moved_routes[node] = Route(route.dot - top_left, route.curves - top_left, labels)
    return Graph(size, drawing.centres - top_left, np.array(badges) - top_left, moved_routes)


def _badge(drawing: Drawing, centre: complex) -> complex | None:
    """The spot on a state's rim with the most room. Of several with enough, the upper left."""
    spots = centre + AROUND * (RADIUS + 0.06)
    to_text = gaps(spots, BADGE, *drawing.text_boxes)
    to_lines = gaps(spots, BADGE, drawing.lines) + 0.04  # a line may graze the corner of its box
    room = np.minimum(to_text, to_lines)
    if room.max() < 0:
        return None
    useful_room = room.clip(max=0.12)
    from_upper_left = abs(AROUND - unit(np.array(-1 - 1j)))
    return spots[(useful_room - 0.01 * from_upper_left).argmax()]


def _corners(drawing: Drawing) -> tuple[complex, complex]:
    """The top left and the bottom right of all that is drawn, with a margin."""
    halves = drawing.halves.copy()
    halves[: drawing.n_state_boxes] = STATE_WITH_BADGE
    points = np.concatenate([drawing.lines, drawing.boxes - halves, drawing.boxes + halves])
    top_left = complex(points.real.min(), points.imag.min())
    bottom_right = complex(points.real.max(), points.imag.max())
    return top_left - MARGIN, bottom_right + MARGIN
