"""What a grid is made of: its symbols, its kinds of cell, and its directions."""

from typing import NamedTuple

FLOOR, WALL, START = ".", "#", "S"
MAX_SIDE, MAX_PICKUPS = 64, 3

Position = tuple[int, int]

DIRECTIONS: dict[str, Position] = {
    "up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1),
    "up-right": (-1, 1), "down-right": (1, 1), "down-left": (1, -1), "up-left": (-1, -1),
    "stay": (0, 0),
}  # fmt: skip
ARROWS = dict(zip(DIRECTIONS, "↑→↓←↗↘↙↖·", strict=True))
_COMPASS = ("n", "e", "s", "w", "ne", "se", "sw", "nw"), ("north", "east", "south", "west")
ALIASES = {
    name: action
    for names in (DIRECTIONS, ARROWS.values(), "urdl", "^>v<", *_COMPASS)
    for name, action in zip(names, DIRECTIONS, strict=False)
}


class Cell(NamedTuple):
    """What a kind of cell pays, and where it sends the agent: "end", "start" or a position."""

    reward: float | None = None
    to: str | Position | None = None
    once: bool | None = None  # True for a pick-up, which is floor once taken
