"""A grid's results, in the columns that `spec.py` reads."""

from math import atan2

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.grid.spec import COSTLY_BIT, LEVELS, MARK_BIT
from gridrl.charts.layers import INFINITE
from gridrl.charts.mistakes import Mistakes
from gridrl.charts.overlay import frames_shown
from gridrl.mdp.model import Array
from gridrl.worlds.grid.cells import DIRECTIONS
from gridrl.worlds.grid.world import World


def drawn_positions(world: World) -> tuple[Array, Array]:
    """Every place's row, and its column, among the copies of the map."""
    origins = np.array(world.layout.origins, np.int16)
    rows, columns = np.indices(world.size, np.int16)
    tops, lefts = origins.T
    return np.add.outer(tops, rows).ravel(), np.add.outer(lefts, columns).ravel()


# The browser reads one number for a cell far sooner than a number for each action.


def _directions(world: World) -> list[int]:
    """Each action's index among all the directions."""
    return [list(DIRECTIONS).index(action) for action in world.actions]


def _bits(world: World, arrows: Array) -> Array:
    """Each state's arrows as one number, with a bit for each direction."""
    return arrows @ [1 << direction for direction in _directions(world)]


def packed_arrows(world: World, arrows: Array, outlined: Array | None) -> Array:
    packed = _bits(world, arrows)
    if outlined is not None:
        packed += MARK_BIT * outlined
    return packed.astype(np.int16)


def packed_probabilities(world: World, policy: Array) -> Array:
    """A digit for each direction, in base LEVELS."""
    digits = (policy * (LEVELS - 1)).round()
    return digits @ [float(LEVELS) ** direction for direction in _directions(world)]


def packed_mistakes(world: World, mistakes: Mistakes) -> Array:
    """From the lowest bit up: the wrong arrows, the right arrows, and whether they are costly."""
    wrong = _bits(world, mistakes.wrong)
    right = _bits(world, mistakes.right)
    packed = wrong + MARK_BIT * right + COSTLY_BIT * mistakes.costly
    return packed.astype(np.int32)


def _wedge(action: str, moves: int) -> tuple[str, float, float]:
    """An action's part of a cell as a path, and how far right and down its number is, in cells."""
    down, right = DIRECTIONS[action]
    if moves > 4:
        corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
        ninth = [((2 * right + x) / 3, (2 * down + y) / 3) for x, y in corners]
        return palette.polygon(ninth), right / 3, down / 3
    points: list[tuple[float, float]]
    if moves == 2:
        points = [(0, -1), (1, -1), (1, 1), (0, 1)]  # half of the cell
    else:
        points = [(0, 0), (1, -1), (1, 1)]  # a triangle
    return palette.polygon(points, atan2(down, right)), right * 0.275, down * 0.34


def wedge_table(world: World, estimates: pd.DataFrame, of_states: bool) -> pd.DataFrame:
    """Each estimate on its action's part of a cell. A state's estimate fills the whole cell."""
    model = world.model
    always_ends = (model.next_states == model.terminal).all(axis=0)
    is_drawn = model.has_choice | ~always_ends
    estimates = estimates[is_drawn[estimates.state]]

    if of_states:
        actions = [""]
        wedges = [("square", 0.0, 0.27)]
        text_size = 0.26
    else:
        actions = list(world.actions)
        wedges = [_wedge(action, world.moves) for action in actions]
        text_size = 0.2 if world.moves <= 4 else 0.15
    by_action = pd.DataFrame(wedges, columns=["shape", "dx", "dy"]).astype({"shape": "category"})

    rows, columns = drawn_positions(world)
    places = model.cells[estimates.state]
    names = pd.Index(map(world.names.of, world.nonterminal))
    table = by_action.iloc[estimates.action].assign(
        x=columns[places].astype(float) + 0.5,
        y=rows[places].astype(float) + 0.5,
        q=estimates.q.clip(-INFINITE, INFINITE).to_numpy(),
        best=estimates.best.to_numpy(),
        size=text_size,
        colour=pd.Categorical(estimates.get("colour", [""] * len(estimates))),
        name=pd.Categorical.from_codes(estimates.state, names),
        move=pd.Categorical.from_codes(estimates.action, pd.Index(actions)),
        **frames_shown(estimates),
    )
    return table.reset_index(drop=True)
