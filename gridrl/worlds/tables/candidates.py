"""The routes that an action may take in a graph, and what each costs.

An action has many candidate places for its dot. From each dot there is one stem, and a few curves
to each next state, which swerve by different angles. A route costs 1 for each unit of its length.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridrl.mdp.model import Array
from gridrl.worlds.tables.curves import HEAD, along, curves_to, gaps, unit
from gridrl.worlds.tables.drawing import NO_STATE, Drawing
from gridrl.worlds.tables.graph_parts import AROUND, CLEARANCE, TAG, ActionNode, Route

MOST_TRIED = 24  # routes of one action
BEST_REACH = 1.15  # from a state's centre to a dot
SHORTEST_EDGE = 0.6
FAN = 0.45  # the share of its turn that an edge makes at once, where edges branch from a dot

REACH_COST = 0.6  # for each unit away from the best reach
BEND_COST = 0.6  # for each squared radian
SWERVE_COST = 0.5  # for each squared radian
SHORTNESS_COST = 8  # for each unit below the shortest edge
OVERRUN_COST = 20  # for each of a curve's points that lies on another state
COVERED_DOT_COST = 99

# A candidate dot has a direction and a distance from its state, and an angle by which the route
# turns on the way there. These three columns hold every combination.
_COMBINATIONS = np.meshgrid(AROUND, [0.97, 1.25, 1.7], [0, 0.6, -0.6, 1.57, -1.57])
_DIRECTION, _REACH, _TURN = (values.reshape(-1, 1) for values in _COMBINATIONS)
_BOWS = np.linspace(-0.48, 0.48, 25)[:, None]  # as shares of the distance between two states
_SWERVES = np.array([0, 0.4, -0.4, 0.9, -0.9])
_TAG_POINTS = np.array([0, TAG, -TAG, TAG.conjugate(), -TAG.conjugate()])  # centre and corners


class _Dots(NamedTuple):
    points: Array  # (dot, 1)
    headings: Array  # (dot, 1) the direction in which the route passes through the dot
    costs: Array  # (dot,)


class _Leg(NamedTuple):
    """The candidate curves for a stem or an edge. Each array begins with (dot, swerve)."""

    curves: Array
    pixels: Array  # of some points along each curve
    lengths: Array
    costs: Array  # without the crowding, which changes as other routes are drawn


class Candidates:
    """Every route that one action may take."""

    def __init__(self, node: ActionNode, drawing: Drawing) -> None:
        self._drawing = drawing
        dots = _dots(node, drawing)
        self._dots = dots.points[:, 0]
        self._tag_pixels = drawing.pixels(dots.points + _TAG_POINTS)
        is_covered = gaps(self._dots, TAG, drawing.boxes, drawing.halves) < CLEARANCE
        self._dot_costs = dots.costs + np.where(is_covered, COVERED_DOT_COST, 0)

        self._legs = [_stem(drawing, dots, node.state)]
        fan = FAN if len(node.outcomes) > 1 else 0.0
        for next_state, _ in node.outcomes:
            self._legs.append(_edge(drawing, dots, next_state, fan))

    def cheapest_first(self) -> Iterator[Route]:
        """A route through each of the cheapest dots, given how crowded the drawing is now."""
        crowding = self._drawing.crowding
        leg_costs = [leg.costs + leg.lengths * crowding[leg.pixels].mean(-1) for leg in self._legs]
        dot_costs = self._dot_costs + crowding[self._tag_pixels].mean(-1)
        totals = dot_costs + sum(costs.min(-1) for costs in leg_costs)
        # Costs are rounded, so that rounding errors do not decide between equal routes.
        order = np.argsort(totals.round(6), kind="stable")
        for dot in order[:MOST_TRIED]:
            curves = []
            for leg, costs in zip(self._legs, leg_costs, strict=True):
                swerve = costs[dot].round(6).argmin()
                curves.append(leg.curves[dot, swerve])
            yield Route(self._dots[dot], np.array(curves))


def _dots(node: ActionNode, drawing: Drawing) -> _Dots:
    home = drawing.centres[node.state]
    next_state, _ = node.outcomes[0]
    if not node.name and next_state != node.state:
        # An edge that shows no dot is one even arc, so its stem and its edge meet halfway.
        chord = drawing.centres[next_state] - home
        return _Dots(
            points=home + chord * (0.5 + 1j * _BOWS),
            headings=np.full(_BOWS.shape, unit(chord)),
            costs=np.zeros(len(_BOWS)),
        )
    return _Dots(
        points=home + _DIRECTION * _REACH,
        headings=_DIRECTION * np.exp(1j * _TURN),
        costs=REACH_COST * abs(_REACH[:, 0] - BEST_REACH),
    )


def _stem(drawing: Drawing, dots: _Dots, state: int) -> _Leg:
    home = drawing.centres[state]
    no_swerve = np.zeros(1)
    curves = curves_to(dots.points, -dots.headings, home, no_swerve, head=0, is_square=False)
    return _leg(drawing, curves, state)


def _edge(drawing: Drawing, dots: _Dots, next_state: int, fan: float) -> _Leg:
    centre = drawing.centres[next_state]
    kink = np.angle((centre - dots.points) / dots.headings) * fan  # the turn at the dot
    leaving = dots.headings * np.exp(1j * kink)
    curves = curves_to(dots.points, leaving, centre, _SWERVES, HEAD, drawing.is_square[next_state])
    leg = _leg(drawing, curves, next_state)
    shortness = (SHORTEST_EDGE - leg.lengths).clip(0)
    edge_costs = kink**2 + SWERVE_COST * _SWERVES**2 + SHORTNESS_COST * shortness
    return leg._replace(costs=leg.costs + edge_costs)


def _leg(drawing: Drawing, curves: Array, end_state: int) -> _Leg:
    """The curves with their costs, for length, for bends, and for running over other states."""
    # A curve is about as long as the mean of its chord and the path through its control points.
    sides = np.diff(curves)
    lengths = (abs(sides).sum(axis=-1) + abs(sides.sum(axis=-1))) / 2
    angles = np.angle(sides[..., 1:] * sides[..., :-1].conj())  # between one side and the next
    bends = (angles**2).sum(axis=-1)

    pixels = drawing.pixels(along(curves, 18))
    states_passed = drawing.state_at[pixels]
    overruns = ((states_passed != NO_STATE) & (states_passed != end_state)).sum(axis=-1)
    costs = lengths + BEND_COST * bends + OVERRUN_COST * overruns
    return _Leg(curves, pixels, lengths, costs)
