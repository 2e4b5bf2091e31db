"""The features that a grid offers."""

from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from gridrl.declaring import TABLE
from gridrl.errors import GridRLError
from gridrl.mdp.model import Array
from gridrl.worlds.grid.cells import DIRECTIONS, MAX_SIDE

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World

Coordinates = tuple[Any, ...]  # each state's row, and its column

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


def named(world: "World", name: str, cells: Array) -> Any:
    make = {"blocks": _tiling, "plane": _plane, "fourier": _fourier, "tiles": _tiles, "view": _view}
    return make[name](world, np.unravel_index(cells, world.shape)[-2:])


def _one_hot(labels: Array) -> sparse.csr_array:
    _, column = np.unique(labels, return_inverse=True)
    return sparse.csr_array((np.ones(len(labels)), (np.arange(len(labels)), column)))


def _tiling(
    world: "World", at: Coordinates, across: int = 5, shifts: tuple[float, float] = (0, 0)
) -> sparse.csr_array:
    """Squares, about `across` to the grid's longer side. The shifts are shares of a square."""
    size = max(2, ceil(max(world.size) / across))
    row = (at[0] + int(shifts[0] * size)) // size
    column = (at[1] + int(shifts[1] * size)) // size
    return _one_hot(row * (MAX_SIDE + 1) + column)


def _tiles(world: "World", at: Coordinates) -> sparse.csr_array:
    # Shifting the two axes by different steps keeps the tilings from lining up on a diagonal.
    shifts = [(k / TILINGS, 3 * k % TILINGS / TILINGS) for k in range(TILINGS)]
    return sparse.hstack([_tiling(world, at, 4, shift) for shift in shifts], format="csr")


def _plane(world: "World", at: Coordinates) -> Array:
    """Centred and of equal spread, so that all three weights learn at one pace."""
    axes = [(index - index.mean()) / index.std() for index in at if index.std()]
    return np.column_stack([np.ones(len(at[0])), *axes])


def _fourier(world: "World", at: Coordinates) -> Array:
    waves = [
        np.cos(np.pi * np.outer((index + 0.5) / size, range(min(FOURIER_ORDER + 1, size))))
        for index, size in zip(at, world.size, strict=True)
    ]
    terms = (waves[0][:, :, None] * waves[1][:, None, :]).reshape(len(at[0]), -1)
    return terms.round(12)


def _view(world: "World", at: Coordinates) -> sparse.csr_array:
    """One feature for each pattern of walls and edges on a cell's four sides."""
    if world.change:
        raise GridRLError(
            "Features stay fixed during a run, so the view cannot follow walls that move. "
            "Use other features, or a world that does not change."
        )
    blocked, (row, column) = (
        np.pad(world.model.walls.reshape(-1, *world.size)[0], 1, constant_values=True),
        at,
    )
    around = [DIRECTIONS[side] for side in ("up", "right", "down", "left")]
    sides = [blocked[row + 1 + down, column + 1 + right] for down, right in around]
    return _one_hot(np.array([1, 2, 4, 8]) @ sides)
