"""A graph's dots, edges and labels, placed so that nothing runs through a label.

Each action tries many places for its dot, and a few curves from there to each next state. It takes
the shortest and straightest that keep away from the rest. Once all have a rough route, each in turn
settles on one that leaves room for its labels. If one cannot, the states move further apart.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridrl.mdp.model import Array
from gridrl.worlds.tables.arranging import arranged
from gridrl.worlds.tables.curves import (
    HEAD,
    RADIUS,
    along,
    arrowhead,
    beside,
    curves_to,
    gaps,
    unit,
)
from gridrl.worlds.tables.lettering import extent

# Lengths are in diameters of a state.
NAME_SIZE, LABEL_SIZE = 0.23, 0.2  # the text of an action, and of an edge
TAG, BADGE = 0.33 + 0.15j, 0.12 + 0.12j  # half the room kept for a Q on a dot, and for a start's S
SPACINGS = {2.6: 4, 3.0: 13, 3.5: 24, 4.0: 99, 4.6: 99}  # between states: the most edges at each
LARGEST = 15 + 10.5j  # a larger graph cannot be read on a projector
CLEAR = 0.06  # around a label
TRIES, COMPARED = 24, 3  # routes that an action tries, and clean ones that it compares
GOOD = 1.0  # a flaw that is not worth looking further for
PIXEL, BORDER, SOLID = 0.12, 3 + 3j, 40  # of the map of crowding; SOLID is a label's weight in it

_AROUND = np.exp(2j * np.pi * np.arange(20) / 20)
_WAY, _REACH, _TURN = (
    part.reshape(-1, 1)
    for part in np.meshgrid(_AROUND, [0.97, 1.25, 1.7], [0, 0.6, -0.6, 1.57, -1.57])
)
_BOWS = np.linspace(-0.48, 0.48, 25)[:, None]  # as shares of the distance between two states
_SWERVES = np.array([0, 0.4, -0.4, 0.9, -0.9])


class Choice(NamedTuple):
    """An action in a state. With no name, it has no dot."""

    state: int
    action: int
    name: str
    outcomes: tuple[tuple[int, str], ...]  # each next state, with its edge's label

    @property
    def texts(self) -> list[tuple[str, float]]:
        """Its name and then each edge's label, with their sizes."""
        return [(self.name, NAME_SIZE), *((text, LABEL_SIZE) for _, text in self.outcomes)]


class Route(NamedTuple):
    dot: complex
    curves: Array  # from the dot: back to its state, and then to each next state
    labels: Sequence[complex] = ()  # the centres of the action's name, and of each edge's label

    def points(self) -> Array:
        heads = [arrowhead(curve) for curve in self.curves[1:]]
        return np.concatenate([along(self.curves, 64).ravel(), *heads])


class Graph(NamedTuple):
    size: complex
    centres: Array
    badges: Array  # for each state, a free place on its rim
    routes: dict[Choice, Route]


class _Sheet:
    """What has been drawn for good, and a map of how crowded each spot is."""

    def __init__(self, centres: Array, is_square: Array) -> None:
        self.centres, self.is_square = centres, is_square
        self.corner = complex(centres.real.max(), centres.imag.max())
        size = (self.corner + 2 * BORDER) / PIXEL
        y, x = np.indices((int(size.imag), int(size.real)))
        self._columns, self.spots = x.shape[1], (x + 1j * y).ravel() * PIXEL - BORDER
        distance = abs(self.spots[:, None] - centres) - 0.08 * is_square
        self.owner = np.where(distance.min(axis=1) < RADIUS + 0.2, distance.argmin(axis=1), -1)
        self.crowding = 1.5 * self.outside(self.spots)
        # Each state is two boxes in a cross, and a third that fills their corners.
        inner = np.where(is_square, 0.46 + 0.46j, 0.41 + 0.41j)
        self.boxes = np.tile(centres, 3)
        self.halves = np.append(np.repeat([0.5 + 0.29j, 0.29 + 0.5j], len(centres)), inner)
        self.states = len(self.boxes)
        self.lines = np.zeros(0, complex)

    def outside(self, points: Array) -> Array:
        """How far they lie beyond the states, which makes the whole drawing smaller."""
        return gaps(points, self.corner / 2 + 0.5 + 0.5j, np.array([self.corner / 2])).clip(0)

    def pixels(self, points: Array) -> Array:
        x, y = (points.real + BORDER.real) / PIXEL + 0.5, (points.imag + BORDER.imag) / PIXEL + 0.5
        return (y.astype(np.int32) * self._columns + x.astype(np.int32)).clip(
            0, len(self.spots) - 1
        )

    def crowd(self, points: Array, half: complex, weight: float) -> None:
        """Adds to the crowding in a box around each point."""
        x, y = (np.arange(-n, n + 1) for n in (round(half.real / PIXEL), round(half.imag / PIXEL)))
        pixels = self.pixels(points)[:, None] + (y[:, None] * self._columns + x).ravel()
        self.crowding[pixels.clip(0, len(self.spots) - 1)] += weight

    def sketch(self, route: Route, weight: int) -> None:
        """With a weight of −1, rubs it out."""
        points = along(route.curves, 40).ravel()
        self.crowd(points, 0.12 + 0.12j, 2.5 * weight)
        self.crowd(points[::2], 0.36 + 0.24j, 0.8 * weight)
        self.crowd(np.array([route.dot]), TAG + 0.12 + 0.2j, 5 * weight)


class _Options:
    """Every route that an action may take, as (dot, swerve) for each of its curves."""

    def __init__(self, choice: Choice, sheet: _Sheet) -> None:
        self.sheet, home = sheet, sheet.centres[choice.state]
        dots, heading = home + _WAY * _REACH, _WAY * np.exp(1j * _TURN)
        self._cost = 0.6 * abs(_REACH[:, 0] - 1.15)
        if not choice.name and (chord := sheet.centres[choice.outcomes[0][0]] - home):
            # An edge with no dot is one even arc, so its two curves meet halfway.
            dots, heading = home + chord * (0.5 + 1j * _BOWS), np.full(_BOWS.shape, unit(chord))
            self._cost = np.zeros(len(dots))
        stems = curves_to(dots, -heading, home, np.zeros(1), 0, False)
        self.dots, self._legs = dots[:, 0], [self._leg(stems, choice.state)]
        for to, _ in choice.outcomes:
            centre = sheet.centres[to]
            fan = np.angle((centre - dots) / heading) * 0.45 * (len(choice.outcomes) > 1)
            leaving = heading * np.exp(1j * fan)
            curves = curves_to(dots, leaving, centre, _SWERVES, HEAD, sheet.is_square[to])
            curves, pixels, length, cost = self._leg(curves, to)
            cost += fan**2 + 0.5 * _SWERVES**2 + 8 * (0.6 - length).clip(0)
            self._legs.append((curves, pixels, length, cost))
        self._tags = sheet.pixels(
            dots + np.array([0, TAG, -TAG, TAG.conjugate(), -TAG.conjugate()])
        )
        self._cost += 99 * (gaps(self.dots, TAG, sheet.boxes, sheet.halves) < CLEAR)

    def _leg(self, curves: Array, to: int) -> tuple[Array, Array, Array, Array]:
        pixels, sides = self.sheet.pixels(along(curves, 18)), np.diff(curves)
        length = (abs(sides).sum(axis=-1) + abs(sides.sum(axis=-1))) / 2
        bends = (np.angle(sides[..., 1:] * sides[..., :-1].conj()) ** 2).sum(axis=-1)
        owner = self.sheet.owner[pixels]
        return (
            curves,
            pixels,
            length,
            length + 0.6 * bends + 20 * ((owner >= 0) & (owner != to)).sum(-1),
        )

    def best(self) -> Iterator[Route]:
        crowding = self.sheet.crowding
        costs = [
            cost + length * crowding[pixels].mean(-1) for _, pixels, length, cost in self._legs
        ]
        total = self._cost + crowding[self._tags].mean(-1) + sum(cost.min(-1) for cost in costs)
        order = np.argsort(total.round(6), kind="stable")
        for dot in order[:TRIES]:
            legs = zip(self._legs, costs, strict=True)
            curves = [leg[0][dot, cost[dot].round(6).argmin()] for leg, cost in legs]
            yield Route(self.dots[dot], np.array(curves))


def _spots(choice: Choice, route: Route, index: int, half: complex) -> tuple[Array, Array]:
    """Where a label may go, and how poor each place is. Label 0 is the action's name."""
    if index == 0:
        room = half + TAG + (CLEAR + 0.001) * (1 + 1j)
        edge = _AROUND / np.maximum(abs(_AROUND.real), abs(_AROUND.imag))
        offsets = edge.real * room.real + 1j * edge.imag * room.imag
        return route.dot + offsets, 3 * abs(offsets.real).clip(max=0.6) ** 2 + abs(
            edge
        ) - 1 + 0.05 * edge.imag
    points = along(route.curves[index], 19)
    if not choice.name:
        points = np.append(along(route.curves[0], 10)[:0:-1], points[::2])
    normals = 1j * unit(points[2:] - points[:-2])
    spots = beside(np.tile(points[1:-1], 2), np.append(normals, -normals), half, CLEAR + 0.03)
    spots = np.append(spots, spots + 0.09 * np.append(normals, -normals))
    off_centre = np.tile(abs(np.linspace(-0.5, 0.5, 17)), 4)
    return spots, off_centre + np.repeat([0, 0.02, 0.3, 0.32], 17)


class _Labelled(NamedTuple):
    flaw: float  # how poor its worst label's place is
    route: Route
    boxes: Array  # the sheet's, and then its own
    halves: Array


def _labelled(sheet: _Sheet, choice: Choice, route: Route, sketched: Array) -> _Labelled | None:
    """None if the route runs through something, or a label has no room."""
    own, boxes, halves = route.points(), sheet.boxes, sheet.halves
    if gaps(own, 0j, boxes[sheet.states :], halves[sheet.states :]).min() < CLEAR:
        return None
    if abs(own[:, None] - sheet.centres).min() < RADIUS - 0.05:
        return None
    if choice.name:
        dot = np.array([route.dot])
        if min(gaps(dot, TAG, boxes, halves), gaps(dot, TAG, sheet.lines)) < CLEAR / 2:
            return None
        boxes, halves = np.append(boxes, dot), np.append(halves, TAG)
    labels, flaw = [route.dot] * len(route.curves), 0.0
    for index, (text, size) in enumerate(choice.texts):
        if not text:
            continue
        half = extent(text) * size / 2
        spots, cost = _spots(choice, route, index, half)
        from_boxes, from_lines = gaps(spots, half, boxes, halves), gaps(spots, half, sheet.lines)
        free = (np.minimum(from_boxes, gaps(spots, half, own)) >= CLEAR) & (
            from_lines >= 1.5 * CLEAR
        )
        if not free.any():
            return None
        # A label that is as near to another edge could be read as that one's.
        siblings = np.delete(route.curves, [0, index], axis=0) if index else np.zeros((0, 4))
        rivals = np.append(sketched, along(siblings, 24))
        nearest = np.minimum(from_lines, gaps(spots, half, rivals))
        cost += 6 * (0.3 - nearest).clip(0) + (0.2 - from_boxes).clip(0)
        best = np.where(free, cost + sheet.outside(spots) / 3, np.inf).round(6).argmin()
        labels[index], flaw = spots[best], max(flaw, cost[best])
        boxes, halves = np.append(boxes, spots[best]), np.append(halves, half)
    return _Labelled(flaw, route._replace(labels=labels), boxes, halves)


def _settled(sheet: _Sheet, choice: Choice, options: _Options, sketched: Array) -> Route | None:
    """Draws for good the first route whose labels are well placed, or else the least flawed."""
    found = []
    for route in options.best():
        if labelled := _labelled(sheet, choice, route, sketched):
            found.append(labelled)
            if labelled.flaw < GOOD or len(found) == COMPARED:
                break
    if not found:
        return None
    _, route, boxes, halves = min(found, key=lambda labelled: labelled.flaw)
    for new in range(len(sheet.boxes), len(boxes)):
        sheet.crowd(boxes[[new]], halves[new] + 0.1 + 0.1j, SOLID)
    sheet.boxes, sheet.halves, sheet.lines = boxes, halves, np.append(sheet.lines, route.points())
    sheet.sketch(route, 1)
    return route


def _routes(sheet: _Sheet, choices: Sequence[Choice]) -> dict[Choice, Route]:
    """As many as can be settled, in order."""
    options = {choice: _Options(choice, sheet) for choice in choices}
    rough: dict[Choice, Route] = {}
    for choice in [*choices, *choices]:
        if choice in rough:
            sheet.sketch(rough[choice], -1)
        rough[choice] = next(options[choice].best())
        sheet.sketch(rough[choice], 1)
    routes = {}
    for choice in choices:
        sheet.sketch(rough.pop(choice), -1)
        waiting = [curve for route in rough.values() for curve in route.curves]
        sketched = along(np.reshape(waiting, (-1, 4)), 20).ravel()
        if not (route := _settled(sheet, choice, options[choice], sketched)):
            break
        routes[choice] = route
    return routes


def _finished(sheet: _Sheet, routes: dict[Choice, Route]) -> Graph | None:
    """With a badge for each state, and its top left corner at 0."""
    badges, labels = [], (sheet.boxes[sheet.states :], sheet.halves[sheet.states :])
    for centre in sheet.centres:
        spots = centre + _AROUND * (RADIUS + 0.06)
        room = np.minimum(gaps(spots, BADGE, *labels), gaps(spots, BADGE, sheet.lines) + 0.04)
        if room.max() < 0:
            return None
        upper_left = abs(_AROUND - unit(np.array(-1 - 1j)))
        badges.append(spots[(room.clip(max=0.12) - 0.01 * upper_left).argmax()])
    halves = np.append(np.full(sheet.states, 0.66 + 0.66j), labels[1])
    points = np.concatenate([sheet.lines, sheet.boxes - halves, sheet.boxes + halves])
    low = complex(points.real.min(), points.imag.min()) - 0.1 - 0.1j
    size = complex(points.real.max(), points.imag.max()) + 0.1 + 0.1j - low
    if size.real > LARGEST.real or size.imag > LARGEST.imag:
        return None
    moved = {
        choice: Route(dot - low, curves - low, [label - low for label in placed])
        for choice, (dot, curves, placed) in routes.items()
    }
    return Graph(size, sheet.centres - low, np.array(badges) - low, moved)


@lru_cache(maxsize=64)
def graph_of(choices: tuple[Choice, ...], named_states: int) -> Graph | None:
    """None if no clean drawing is found."""
    links = tuple((choice.state, to) for choice in choices for to, _ in choice.outcomes)
    count = max(named_states, 1 + max(to for _, to in links))
    sites = arranged(count, tuple(dict.fromkeys(links)))
    is_square = ~np.isin(np.arange(count), [choice.state for choice in choices])
    # An action with many edges has the fewest good routes, so it chooses first.
    ordered = sorted(choices, key=lambda choice: -len(choice.outcomes))
    widest = (
        (LARGEST.real - 2.5) / max(sites.real.max(), 1),
        (LARGEST.imag - 2) / max(sites.imag.max(), 1),
    )
    spacings = [min(spacing, *widest) for spacing, most in SPACINGS.items() if len(links) <= most]
    for spacing in spacings[:3]:
        sheet = _Sheet(sites * spacing, is_square)
        routes = _routes(sheet, ordered)
        if len(routes) < len(ordered):  # the one that found no room chooses first next time
            ordered.insert(0, ordered.pop(len(routes)))
        elif graph := _finished(sheet, routes):
            return graph
    return None
