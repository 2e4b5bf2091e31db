"""Where a move goes in a grid, given the noise, the wind and the walls."""

from typing import TYPE_CHECKING

import numpy as np

from gridrl.mdp.model import Array
from gridrl.worlds.grid.cells import DIRECTIONS, WALL

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World

_DIRECTION_OF_STEP = {step: direction for direction, step in DIRECTIONS.items()}


def symbols_of(world: "World") -> Array:
    """The map as an array of single characters, (row, column)."""
    return np.array(world.map).view("U1").reshape(world.size)


def possible_directions(world: "World") -> list[str]:
    """The directions that a move can really take. The actions come first."""
    directions = list(world.actions)
    if world.moves == 2 and world.slip == "sideways" and world.noise:
        directions += ["up", "down"]
    return directions


def direction_probabilities(world: "World", directions: list[str]) -> Array:
    """(action, direction). An action goes its own way, unless noise sends it astray."""
    probabilities = np.eye(world.moves, len(directions)) * (1 - world.noise)
    if world.noise:
        for a, action in enumerate(world.actions):
            strays = _stray_directions(world, action)
            for stray in strays:
                probabilities[a, directions.index(stray)] += world.noise / len(strays)
    return probabilities


def _stray_directions(world: "World", action: str) -> list[str]:
    if world.slip == "any":
        return [other for other in world.actions if other != action]
    down, right = DIRECTIONS[action]
    return [_DIRECTION_OF_STEP[right, -down], _DIRECTION_OF_STEP[-right, down]]  # at right angles


def move_ends(world: "World", direction: str, gust: int) -> Array:
    """For each cell, the cell where this move ends. Cells are numbered in reading order.

    The wind is added to the move, the map's edge cuts the move short, and a wall cancels it.
    """
    height, width = world.size
    row, column = np.indices(world.size)
    down, right = DIRECTIONS[direction]
    wind = np.array(world.wind or [0] * width)
    push_up = np.where(wind != 0, wind + gust, 0)  # a calm column has no gusts
    to_row = np.clip(row + down - push_up, 0, height - 1)
    to_column = np.clip(column + right, 0, width - 1)

    # The move passes through each row that it enters, in the column where it ends.
    first_row = row + np.sign(to_row - row)
    top = np.minimum(first_row, to_row)
    bottom = np.maximum(first_row, to_row)
    walls_above = np.zeros((height + 1, width), int)  # [r, c] counts the walls above row r
    walls_above[1:] = np.cumsum(symbols_of(world) == WALL, axis=0)
    meets_wall = walls_above[bottom + 1, to_column] > walls_above[top, to_column]

    origin = row * width + column
    destination = to_row * width + to_column
    return np.where(meets_wall, origin, destination).ravel()
