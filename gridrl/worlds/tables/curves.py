"""The shapes of a graph's parts. Points are complex numbers, and a state's diameter is 1.

A curve is the four points of a cubic Bézier. A box is its centre and half of its width + height × i.
"""

from functools import cache

import numpy as np

from gridrl.mdp.model import Array

RADIUS, HALF_SQUARE = 0.5, 0.46  # of a state, and of a terminal one
HEAD = 0.17  # an arrowhead's length


def unit(way: Array) -> Array:
    return way / (abs(way) + 1e-12)


def curves_to(
    start: Array, heading: Array, centre: complex, swerve: Array, head: float, is_square: bool
) -> Array:
    """From points, along their headings, to a state's rim less the room for an arrowhead."""
    chord = unit(centre - start)
    turn = np.angle(heading / chord)
    outward = -chord * np.exp(1j * (swerve - 0.4 * turn))
    rim = HALF_SQUARE / np.maximum(abs(outward.real), abs(outward.imag)) if is_square else RADIUS
    end = centre + outward * (rim + head)
    handle = abs(end - start) * (0.33 + 0.08 * abs(turn))
    points = start, start + heading * handle, end + outward * handle, end
    return np.stack(np.broadcast_arrays(*points), axis=-1)


@cache
def _weights(count: int) -> Array:
    t = np.linspace(0, 1, count)
    return np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], complex)


def along(curves: Array, count: int) -> Array:
    """So many points on each curve."""
    return np.einsum("...k,kn->...n", curves, _weights(count))  # not @, which wakes threads


def arrowhead(curve: Array) -> Array:
    """Its three corners."""
    return curve[3] + unit(curve[3] - curve[2]) * HEAD * np.array([0.42j, 1, -0.42j])


def gaps(centres: Array, half: complex, others: Array, their_halves: Array | complex = 0j) -> Array:
    """From a box at each of these centres to the nearest of other boxes, or of points."""
    # Single precision is far quicker here, where placing a graph spends its time.
    reach = np.complex64(half) + np.asarray(their_halves, np.complex64)
    x, y = (
        abs(part(centres).astype("f")[:, None] - part(others).astype("f")) - part(reach)
        for part in (np.real, np.imag)
    )
    return np.maximum(x, y).min(axis=1, initial=9).astype(float)


def beside(points: Array, ways: Array, half: complex, gap: float) -> Array:
    """The centres of boxes that lie in these directions from the points, and just clear them."""
    return points + ways * (abs(ways.real) * half.real + abs(ways.imag) * half.imag + gap)
