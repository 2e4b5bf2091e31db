"""What a grid is made of: its symbols, its kinds of cell, and its directions."""

from typing import NamedTuple

FLOOR = "."
WALL = "#"
START = "S"
MAX_SIDE = 64
MAX_PICKUPS = 3

Position = tuple[int, int]  # (row, column), counted from 0 at the top left

# How many rows down and columns to the right each direction goes.
DIRECTIONS: dict[str, Position] = {
    "up": (-1, 0),
    "right": (0, 1),
    "down": (1, 0),
    "left": (0, -1),
    "up-right": (-1, 1),
    "down-right": (1, 1),
    "down-left": (1, -1),
    "up-left": (-1, -1),
    "stay": (0, 0),
}
ARROWS = dict(zip(DIRECTIONS, "↑→↓←↗↘↙↖·", strict=True))

# Ways to write the directions, in the order above. Some ways cover only the first few directions.
_SPELLINGS = (
    tuple(DIRECTIONS),
    tuple(ARROWS.values()),
    ("u", "r", "d", "l"),
    ("^", ">", "v", "<"),
    ("n", "e", "s", "w", "ne", "se", "sw", "nw"),
    ("north", "east", "south", "west"),
)
ALIASES = {
    alias: direction
    for spelling in _SPELLINGS
    for alias, direction in zip(spelling, DIRECTIONS, strict=False)
}


class Cell(NamedTuple):
    """What a kind of cell pays, and where it sends the agent: "end", "start" or a position."""

    reward: float | None = None
    to: str | Position | None = None
    once: bool | None = None  # True for a pick-up, which is floor once taken
