"""The features that a grid offers for linear function approximation (Sutton & Barto, §9.5).

Each set of features is a matrix, (state, feature), made from the states' rows and columns.
"""

from math import ceil
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from gridrl.declaring import TABLE
from gridrl.errors import GridRLError
from gridrl.mdp.model import Array
from gridrl.worlds.grid.cells import DIRECTIONS, MAX_SIDE

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World

LABELS = {
    TABLE: "Table",
    "blocks": "Blocks",
    "plane": "Plane: 1, row, column",
    "fourier": "Fourier terms",
    "tiles": "Tiles",
    "view": "View of the walls",
}
FOURIER_ORDER = 3
TILINGS = 4
BLOCKS_ACROSS = 5  # about so many fit along the grid's longer side
TILES_ACROSS = 4


def named(world: "World", name: str, cells: Array) -> Array | sparse.csr_array:
    """The features of this name, for these cells, which are given by index in reading order."""
    makers = {
        "blocks": _blocks,
        "plane": _plane,
        "fourier": _fourier,
        "tiles": _tiles,
        "view": _view,
    }
    *_, rows, columns = np.unravel_index(cells, world.shape)  # features ignore the pick-ups taken
    return makers[name](world, rows, columns)


def _one_hot(groups: Array) -> sparse.csr_array:
    """A feature for each group, which is 1 in the states of that group and 0 elsewhere."""
    _, features = np.unique(groups, return_inverse=True)
    states = np.arange(len(groups))
    return sparse.csr_array((np.ones(len(groups)), (states, features)))


def _square_side(world: "World", across: int) -> int:
    return max(2, ceil(max(world.size) / across))


def _squares(rows: Array, columns: Array, side: int) -> sparse.csr_array:
    """A feature for each square of side × side cells."""
    square_rows = rows // side
    square_columns = columns // side
    return _one_hot(square_rows * (MAX_SIDE + 1) + square_columns)


def _blocks(world: "World", rows: Array, columns: Array) -> sparse.csr_array:
    """State aggregation: the cells of a block share one weight."""
    return _squares(rows, columns, _square_side(world, BLOCKS_ACROSS))


def _tiles(world: "World", rows: Array, columns: Array) -> sparse.csr_array:
    """Tile coding: several tilings of squares, each shifted by a share of a square."""
    side = _square_side(world, TILES_ACROSS)
    tilings = []
    for k in range(TILINGS):
        # Shifting the two axes by different steps keeps the tilings from lining up on a diagonal.
        down = k * side // TILINGS
        right = (3 * k % TILINGS) * side // TILINGS
        tilings.append(_squares(rows + down, columns + right, side))
    return sparse.hstack(tilings, format="csr")


def _plane(world: "World", rows: Array, columns: Array) -> Array:
    """Rows and columns are centred and of equal spread, so all three weights learn at one pace."""
    features = [np.ones(len(rows))]
    for coordinate in (rows, columns):
        spread = coordinate.std()
        if spread > 0:
            features.append((coordinate - coordinate.mean()) / spread)
    return np.column_stack(features)


def _fourier(world: "World", rows: Array, columns: Array) -> Array:
    """The product of each wave down the grid with each wave across it."""
    height, width = world.size
    down = _waves(rows, height)
    across = _waves(columns, width)
    products = down[:, :, None] * across[:, None, :]
    return products.reshape(len(rows), -1).round(12)


def _waves(coordinate: Array, length: int) -> Array:
    """Cosines along one side of the grid, as (state, frequency)."""
    frequencies = range(min(FOURIER_ORDER + 1, length))
    share_of_side = (coordinate + 0.5) / length
    return np.cos(np.pi * np.outer(share_of_side, frequencies))


def _view(world: "World", rows: Array, columns: Array) -> sparse.csr_array:
    """One feature for each pattern of walls and edges on a cell's four sides."""
    if world.change:
        raise GridRLError(
            "Features stay fixed during a run, so the view cannot follow walls that move. "
            "Use other features, or a world that does not change."
        )
    walls = world.model.walls.reshape(-1, *world.size)[0]  # alike in every copy of the map
    walled_in = np.pad(walls, 1, constant_values=True)  # this moves every cell down and right by 1
    patterns = np.zeros(len(rows), int)
    for bit, side in enumerate(("up", "right", "down", "left")):
        down, right = DIRECTIONS[side]
        is_blocked = walled_in[rows + 1 + down, columns + 1 + right]
        patterns[is_blocked] += 2**bit
    return _one_hot(patterns)
