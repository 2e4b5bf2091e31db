"""Where a graph's states go: on a triangular lattice, with short links that seldom cross.

Points are complex numbers, x + yi, with y downward. A link joins a state to a state that it can
lead to. Only the links matter here, so no state moves when a probability or a reward changes.

An arrangement is an array with each state's site, as an index into SITES. The search starts from a
few random arrangements, improves each by hill climbing, and keeps the cheapest.
"""

from functools import cache, lru_cache
from random import Random

import numpy as np

from gridrl.mdp.model import Array

ROW_HEIGHT = 0.866  # √3 / 2. Odd rows are shifted by a half, so neighbouring sites are 1 apart.
SITES = np.array([complex(x + (y % 2) / 2, ROW_HEIGHT * y) for y in range(4) for x in range(5)])
ASPECT = 1.7  # width / height of the room that a figure usually has

# Costs, where a link costs 1 for each unit of its length.
SLOPE_COST = 0.15  # for each unit that a link rises or falls
LEFTWARD_COST = 0.2
OVERRUN_COST = 2.5  # for a link that runs over a state
CROSSING_COST = 2
FIRST_STATE_COST = 0.5  # for each unit between the first state and the left edge


@lru_cache(maxsize=64)
def arranged(n_states: int, links: tuple[tuple[int, int], ...]) -> Array:
    """Each state's centre, with neighbours 1 apart and the top left corner at 0."""
    drawn_links = _drawn_links(links)
    random = Random(0)
    found = []
    for _ in range(_tries(len(drawn_links))):
        start = np.array(random.sample(range(len(SITES)), n_states))
        found.append(_improved(start, drawn_links))
    _, best = min(found)
    points = SITES[best]
    return points - complex(points.real.min(), points.imag.min())


def _drawn_links(links: tuple[tuple[int, int], ...]) -> Array:
    """(link, 2), without loops. A link and its way back count once, as the first was written."""
    by_ends = {}
    for source, target in reversed(links):  # so that the earlier link overwrites the later
        if source != target:
            by_ends[frozenset((source, target))] = (source, target)
    if not by_ends:
        return np.array([(0, 0)])  # a link of no length keeps the arrays from being empty
    return np.array(list(by_ends.values()))


def _tries(n_links: int) -> int:
    """A try takes longer with more links, so a larger graph gets fewer tries."""
    if n_links < 9:
        return 18
    if n_links < 16:
        return 6
    return 2


def _improved(arrangement: Array, links: Array) -> tuple[float, list[int]]:
    """Moves one state, or swaps two, for as long as that helps. Returns the cost and the sites."""
    # There is a candidate for each state and each site that the state could move to.
    mover, new_site = np.indices((len(arrangement), len(SITES))).reshape(2, -1)
    cost = np.inf
    while True:
        is_displaced = arrangement == new_site[:, None]
        old_site = arrangement[mover, None]
        candidates = np.where(is_displaced, old_site, arrangement)
        candidates[np.arange(len(candidates)), mover] = new_site
        costs = _costs(candidates, links).round(6)
        best = costs.argmin()
        if costs[best] >= cost:
            return cost, arrangement.tolist()
        cost = costs[best]
        arrangement = candidates[best]


def _costs(arrangements: Array, links: Array) -> Array:
    """The cost of each arrangement, from (arrangement, state)."""
    n_sites = len(SITES)
    sources = arrangements[:, links[:, 0]]  # (arrangement, link)
    targets = arrangements[:, links[:, 1]]
    link_costs = _link_costs()[sources, targets].sum(axis=1)

    # A pair of sites gets one number, because looking up by fewer indices is quicker.
    pairs = sources * n_sites + targets
    runs_over = _runs_over().reshape(-1, n_sites)
    overruns = runs_over[pairs[..., None], arrangements[:, None]].sum(axis=(1, 2))
    first, second = np.triu_indices(len(links), 1)  # every two links
    crossings = _crosses().ravel()[pairs[:, first] * n_sites**2 + pairs[:, second]].sum(axis=1)

    points = SITES[arrangements]
    width = np.ptp(points.real, axis=1)
    height = np.ptp(points.imag, axis=1)
    size = np.maximum(width / ASPECT, height)
    size_cost = max(len(links) - 2, 0) / 2  # it grows with the links, as the other costs do
    first_state_indent = points[:, 0].real - points.real.min(axis=1)
    return (
        link_costs
        + OVERRUN_COST * overruns
        + CROSSING_COST * crossings
        + size_cost * size
        + FIRST_STATE_COST * first_state_indent
    )


@cache
def _link_costs() -> Array:
    """(source, target). A link is best short, level and from left to right."""
    step = SITES - SITES[:, None]
    leftward_cost = np.where(step.real < 0, LEFTWARD_COST, 0)
    return abs(step) + SLOPE_COST * abs(step.imag) + leftward_cost


def _seen_from_links() -> tuple[Array, Array]:
    """Each link's step, and each site in a frame where that link runs from 0 to 1.

    The sites are (source, target, site). The real part is along the link, and the imaginary across.
    """
    source = SITES[:, None, None]
    step = (SITES - SITES[:, None] + 1e-9)[..., None]  # never 0, so that it can divide
    return step, (SITES - source) / step


@cache
def _runs_over() -> Array:
    """(source, target, site): whether the link runs over the site."""
    step, seen = _seen_from_links()
    is_near_line = abs(seen.imag * step) < 0.3
    is_between_ends = abs(seen.real - 0.5) < 0.49
    return is_near_line & is_between_ends


@cache
def _crosses() -> Array:
    """(source, target, source, target): whether two links cross.

    They cross if each link has the other's ends on opposite sides of it.
    """
    _, seen = _seen_from_links()
    side = np.sign(seen.imag.round(6))
    separates = side[..., None] * side[..., None, :] < 0
    return separates & separates.transpose(2, 3, 0, 1)
