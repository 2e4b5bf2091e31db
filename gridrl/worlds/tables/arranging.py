"""Where a graph's states go: on a triangular lattice, with short edges that seldom cross.

Points are complex numbers, x + yi, with y downward. Only who leads to whom matters here, so no
state moves when a probability or a reward changes.
"""

from functools import cache, lru_cache
from random import Random

import numpy as np

from gridrl.mdp.model import Array

SITES = np.array([x + y % 2 / 2 + 0.866j * y for y in range(4) for x in range(5)])
ASPECT = 1.7  # of the room that a figure usually has
TRIES = 6


@cache
def _link_costs() -> Array:
    """(site, site). A link is best short, level and from left to right."""
    way = SITES - SITES[:, None]
    return abs(way) + 0.15 * abs(way.imag) + 0.2 * (way.real < 0)


@cache
def _obstacles() -> tuple[Array, Array]:
    """For the link between two sites: the sites that it runs over, and the links that it cuts."""
    start, way = SITES[:, None, None], (SITES - SITES[:, None] + 1e-9)[..., None]
    seen = (SITES - start) / way  # in a frame where the link runs from 0 to 1
    over = (abs(seen.imag * way) < 0.3) & (abs(seen.real - 0.5) < 0.49)
    side = np.sign(seen.imag.round(6))
    parted = side[..., None] * side[..., None, :] < 0
    return over, parted & parted.transpose(2, 3, 0, 1)


def _costs(sites: Array, links: Array) -> Array:
    """For each arrangement, given as a row with each state's site."""
    over, cuts = _obstacles()
    a, b, points = sites[:, links[:, 0]], sites[:, links[:, 1]], SITES[sites]
    link, (one, other) = a * len(SITES) + b, np.triu_indices(len(links), 1)
    blocked = over.reshape(-1, len(SITES))[link[..., None], sites[:, None]].sum(axis=(1, 2))
    crossings = cuts.ravel()[link[:, one] * len(SITES) ** 2 + link[:, other]].sum(axis=1)
    size = np.maximum(np.ptp(points.real, axis=1) / ASPECT, np.ptp(points.imag, axis=1))
    first_on_left = points[:, 0].real - points.real.min(axis=1)
    lengths = _link_costs()[a, b].sum(axis=1)
    return (
        lengths
        + 2.5 * blocked
        + 2 * crossings
        + max(len(links) - 2, 0) / 2 * size
        + first_on_left / 2
    )


def _improved(sites: Array, links: Array) -> tuple[float, list[int]]:
    """Moves one state, or swaps two, for as long as that helps."""
    state, site = np.indices((len(sites), len(SITES))).reshape(2, -1)
    cost = np.inf
    while True:
        moved = np.where(sites == site[:, None], sites[state, None], sites)
        moved[np.arange(len(moved)), state] = site
        costs = _costs(moved, links).round(6)
        if costs.min() >= cost:
            return cost, sites.tolist()
        cost, sites = costs.min(), moved[costs.argmin()]


@lru_cache(maxsize=64)
def arranged(count: int, links: tuple[tuple[int, int], ...]) -> Array:
    """Each state's centre, with neighbours 1 apart."""
    # A link and its way back are one line, which points the way that was written first.
    lines = {frozenset(link): link for link in reversed(links) if link[0] != link[1]}
    ends, random = np.array(list(lines.values()) or [(0, 0)]), Random(0)
    tries = TRIES * 3 if len(ends) < 9 else TRIES if len(ends) < 16 else 2
    starts = (np.array(random.sample(range(len(SITES)), count)) for _ in range(tries))
    points = SITES[min(_improved(start, ends) for start in starts)[1]]
    return points - complex(points.real.min(), points.imag.min())
