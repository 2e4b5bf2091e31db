"""The geometry of a graph's parts. Lengths are in diameters of a state.

A point or a direction is a complex number, x + yi. Multiplying by exp(iθ) turns a direction by θ.
A curve is the four control points of a cubic Bézier.
A box is a centre and a *half*, which is half its width + half its height × i.
"""

from functools import cache

import numpy as np

from gridrl.mdp.model import Array

RADIUS = 0.5  # of a state
HALF_SQUARE = 0.46  # half the side of a terminal state, which is a square
HEAD = 0.17  # an arrowhead's length
FAR = 9  # the gap to a box, when there is no box

_ARROWHEAD = np.array([0.42j, 1, -0.42j])  # the corners of a head of length 1 that points right


def unit(direction: Array) -> Array:
    """The direction with a length of 1. A direction of no length stays 0."""
    return direction / (abs(direction) + 1e-12)


def curves_to(
    start: Array, heading: Array, centre: complex, swerve: Array, head: float, is_square: bool
) -> Array:
    """Curves that leave each start along its heading, and end at the state at `centre`.

    A curve stops short of the state's rim by `head`, to leave room for an arrowhead. `swerve` is an
    angle that moves the curve's end round the rim.
    """
    straight = unit(centre - start)
    turn = np.angle(heading / straight)
    outward = -straight * np.exp(1j * (swerve - 0.4 * turn))  # from the centre to the curve's end
    end = centre + outward * (_distance_to_rim(outward, is_square) + head)
    handle = abs(end - start) * (0.33 + 0.08 * abs(turn))  # a sharper turn swings wider
    control_points = start, start + heading * handle, end + outward * handle, end
    return np.stack(np.broadcast_arrays(*control_points), axis=-1)


def _distance_to_rim(direction: Array, is_square: bool) -> Array | float:
    if is_square:
        return HALF_SQUARE / np.maximum(abs(direction.real), abs(direction.imag))
    return RADIUS


@cache
def _bezier_weights(count: int) -> Array:
    t = np.linspace(0, 1, count)
    return np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], complex)


def along(curves: Array, count: int) -> Array:
    """`count` points on each curve, from its start to its end."""
    # This is a matrix product, but @ would wake the threads of NumPy's linear algebra.
    return np.einsum("...k,kn->...n", curves, _bezier_weights(count))


def arrowhead(curve: Array) -> Array:
    """The three corners of the arrowhead at the curve's end."""
    end = curve[3]
    heading = unit(end - curve[2])
    return end + heading * HEAD * _ARROWHEAD


def gaps(centres: Array, half: complex, others: Array, their_halves: Array | complex = 0j) -> Array:
    """From a box at each of these centres to the nearest other box. A gap below 0 is an overlap.

    With no `their_halves`, the others are points.
    """
    # Single precision is far quicker here, where placing a graph spends its time.
    reach = np.complex64(half) + np.asarray(their_halves, np.complex64)
    x_gaps = _distances(centres.real, others.real) - reach.real
    y_gaps = _distances(centres.imag, others.imag) - reach.imag
    return np.maximum(x_gaps, y_gaps).min(axis=1, initial=FAR).astype(float)


def _distances(these: Array, others: Array) -> Array:
    """Along one axis, as (this, other)."""
    return abs(these.astype(np.float32)[:, None] - others.astype(np.float32))


def beside(points: Array, directions: Array, half: complex, gap: float) -> Array:
    """The centres of boxes that lie in these directions from the points, and `gap` clear."""
    reach = abs(directions.real) * half.real + abs(directions.imag) * half.imag
    return points + directions * (reach + gap)
