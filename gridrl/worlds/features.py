"""What a learner sees of a cell: a vector of features x(s), in place of the cell itself."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from scipy import sparse

from gridrl.errors import GridRLError
from gridrl.parameters import Choice
from gridrl.worlds.model import Array, Model
from gridrl.worlds.world import DIRECTIONS, MAX_SIDE

TABLE = "table"
FOURIER_ORDER = 3
TILINGS = 4
MAX_FEATURES = 4096
_AROUND = ("up", "right", "down", "left")


@dataclass(frozen=True)
class Features(Choice):
    """A name, or an array of (rows, columns, features)."""

    def check(self, value: Any) -> Any:
        if not isinstance(value, list | tuple | np.ndarray):
            return super().check(value)
        try:
            array = np.array(value, float)
        except (TypeError, ValueError, OverflowError):
            array = np.zeros(0)
        if array.ndim != 3 or not 1 <= array.shape[2] <= MAX_FEATURES:
            raise self.refuse(
                value, f"a name, or numbers of shape (rows, columns, 1 to {MAX_FEATURES:,})"
            )
        return array

    def describe(self, value: Any) -> str:
        if not isinstance(value, str):
            return f"{value.shape[2]} own features"
        return {TABLE: "a table", "fourier": "Fourier features"}.get(
            value, f"{value.removesuffix('s')} features"
        )


FEATURES = Features(
    "features",
    label="Features",
    default=TABLE,
    help=(
        "What the estimates are made of. With anything but the table, one update moves many cells."
    ),
    options={
        TABLE: "Table",
        "blocks": "Blocks",
        "plane": "Plane: 1, row, column",
        "fourier": "Fourier terms",
        "tiles": "Tiles",
        "view": "View of the walls",
    },
)


def is_table(features: Any) -> bool:
    return isinstance(features, str) and features == TABLE


def feature_matrix(model: Model, features: Any) -> sparse.csr_array:
    """(state, feature). The longest row has length 1, so that α means what it does in a table."""
    if isinstance(features, str):
        matrix = sparse.csr_array(_NAMED[features](model))
    elif (
        features.shape[:2] != model.world.shape or not np.isfinite(model.from_grid(features)).all()
    ):
        raise GridRLError(
            f"The features must have shape {(*model.world.shape, features.shape[2])}, and be "
            "finite in every state."
        )
    else:
        matrix = sparse.csr_array(model.from_grid(features))
    matrix.eliminate_zeros()
    return matrix / (np.sqrt(matrix.multiply(matrix).sum(axis=1).max()) or 1.0)


def _coordinates(model: Model) -> tuple[Array, Array]:
    return np.divmod(model.cells, model.world.shape[1])


def _one_hot(labels: Array) -> sparse.csr_array:
    _, column = np.unique(labels, return_inverse=True)
    return sparse.csr_array((np.ones(len(labels)), (np.arange(len(labels)), column)))


def _tiling(model: Model, across: int, shifts: tuple[float, float] = (0, 0)) -> sparse.csr_array:
    """Squares, about `across` to the grid's longer side. The shifts are shares of a square."""
    size = max(2, ceil(max(model.world.shape) / across))
    row, column = (
        (index + int(shift * size)) // size
        for index, shift in zip(_coordinates(model), shifts, strict=True)
    )
    return _one_hot(row * (MAX_SIDE + 1) + column)


def _tiles(model: Model) -> sparse.csr_array:
    # Shifting the two axes by different steps keeps the tilings from lining up on a diagonal.
    shifts = [(k / TILINGS, 3 * k % TILINGS / TILINGS) for k in range(TILINGS)]
    return sparse.hstack([_tiling(model, 4, shift) for shift in shifts], format="csr")


def _plane(model: Model) -> Array:
    """Centred and of equal spread, so that all three weights learn at one pace."""
    axes = [(index - index.mean()) / index.std() for index in _coordinates(model) if index.std()]
    return np.column_stack([np.ones(model.n_states), *axes])


def _fourier(model: Model) -> Array:
    waves = [
        np.cos(np.pi * np.outer((index + 0.5) / size, range(min(FOURIER_ORDER + 1, size))))
        for index, size in zip(_coordinates(model), model.world.shape, strict=True)
    ]
    terms = (waves[0][:, :, None] * waves[1][:, None, :]).reshape(model.n_states, -1)
    return terms.round(12)


def _view(model: Model) -> sparse.csr_array:
    """One feature for each pattern of walls and edges on a cell's four sides."""
    blocked, (row, column) = np.pad(model.walls, 1, constant_values=True), _coordinates(model)
    sides = [
        blocked[row + 1 + down, column + 1 + right]
        for down, right in map(DIRECTIONS.__getitem__, _AROUND)
    ]
    return _one_hot(np.array([1, 2, 4, 8]) @ sides)


_NAMED: dict[str, Callable[[Model], Any]] = {
    TABLE: lambda model: _one_hot(model.cells),
    "blocks": lambda model: _tiling(model, 5),
    "plane": _plane,
    "fourier": _fourier,
    "tiles": _tiles,
    "view": _view,
}
