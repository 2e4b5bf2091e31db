"""Colours and drawn shapes. Cells bring their own fill, so they read alike in light and dark."""

from collections.abc import Sequence
from itertools import chain, cycle
from math import cos, sin
from typing import NamedTuple

Span = tuple[float, float]  # the range of values that a scale colours

INK, PAPER, MUTED = "#17202e", "#ffffff", "#7d8798"
PALE_INK = "#eef0f5"  # the dark theme's text
TEXT = "currentColor"  # follows the page's theme without a rerun
ACCENT, MARKED, WIND = "#6a4fe0", "#d1124a", "#2f74c0"
FLOOR, UNKNOWN, WALL, GRID_LINE = "#f3f1ec", "#c9ced6", "#2b3342", "#98a1b0"
# Orange to blue is safe for colour blindness, and dark ink reads on all of it.
LOW, MIDDLE, HIGH, VISITED = "#ec9247", "#f9f7f3", "#62a3e4", "#a78ee8"
ROLES = {
    "goal": "#12805c",
    "pit": "#a32947",
    "cliff": "#6b4a3a",
    "teleport": "#6a4fb8",
    "mud": "#d9c49c",
    "target": "#17738f",
    "pick-up": "#f7cf4a",
}

# Actions on a heatmap: a scale for numbers, and one each for words. Dark ink reads on them.
FEWER, MORE = "#a07be0", "#2fb183"
ACTIONS = ["#b9a0ee", "#7fd6b0", "#f3d36b", "#f2a9d2", "#86d3e6", "#c3d47a", "#d2b08c", "#aab4c4"]

# What an update reads and writes. Dark ink reads on each.
REWARD, NEXT, UPDATED = "#ffd75e", "#7fe3c0", "#d3c4ff"
# Gold is the optimum's: its band, and the shade on its routes.
OPTIMUM, OPTIMAL_ROUTES = "#d99a00", "#fbe9b4"
# Lines and routes, with the algorithms that own each. None is red, which marks a mistake.
LINES = {
    "#8a55e6": ("Q-learning", "TD(0) prediction"),
    "#12a37a": ("SARSA", "Adaptive dynamic programming"),
    "#2a86d6": ("Monte Carlo control", "Monte Carlo prediction"),
    "#e06cb8": ("Expected SARSA", "Dyna-Q+", "TD(λ) prediction"),
    "#b0703c": ("Double Q-learning", "Prioritized sweeping", "n-step TD prediction"),
    "#7d8798": ("Off-policy Monte Carlo", "Actor-critic"),
    "#14a9c4": ("Dyna-Q", "Monte Carlo, exploring starts"),
    "#7fa31b": ("REINFORCE",),
    "#b83fb0": ("n-step SARSA",),
    "#5668e8": ("SARSA(λ)",),
}
DASHES = [[1, 0], [9, 4], [2, 3], [11, 3, 2, 3], [5, 6], [1, 6]]


class LegendEntry(NamedTuple):
    fill: str
    text: str
    icon: str = ""  # a path within ±1
    ink: str = INK


def line_colours(names: Sequence[str]) -> list[str]:
    """A name that begins with an algorithm gets its colour. If that is taken, it gets a spare."""
    owned: dict[int, str] = {}
    for index, name in enumerate(names):
        for colour, titles in LINES.items():
            is_owner = any(f"{name},".startswith(f"{title},") for title in titles)
            if is_owner and colour not in owned.values():
                owned[index] = colour
    spare = chain((colour for colour in LINES if colour not in owned.values()), cycle(LINES))
    return [owned.get(index) or next(spare) for index in range(len(names))]


def tint(colour: str, strength: float) -> str:
    """From white at 0 to the colour itself at 1."""
    parts = (round(255 + (part - 255) * strength) for part in bytes.fromhex(colour[1:]))
    return "#" + bytes(parts).hex()


def polygon(points: list[tuple[float, float]], angle: float = 0) -> str:
    c, s = cos(angle), sin(angle)
    return "M" + "L".join(f"{x * c - y * s:.2f},{x * s + y * c:.2f}" for x, y in points) + "Z"


_STAR = [
    ((1 - 0.56 * (i % 2)) * sin(i * 0.6283), -(1 - 0.56 * (i % 2)) * cos(i * 0.6283))
    for i in range(10)
]
ICONS = {
    "goal": polygon(_STAR),
    "target": polygon(_STAR),
    "pick-up": (  # a wedge of cheese, with holes
        "M-1.15,.85V-.1H1.15V.85ZM-1.1,-.22L.5,-.95Q1,-.7 1.13,-.22Z"
        "M-.8,.4a.22,.22 0 0 0 .44,0a.22,.22 0 0 0 -.44,0ZM.2,.35a.28,.28 0 0 0 .56,0"
        "a.28,.28 0 0 0 -.56,0Z"
    ),
    "pit": "M-.8,-.5L-.5,-.8L0,-.3L.5,-.8L.8,-.5L.3,0L.8,.5L.5,.8L0,.3L-.5,.8L-.8,.5L-.3,0Z",
    "cliff": "M-1,.7L-.5,-.5L-.15,.15L.3,-.8L1,.7Z",
    "teleport": "M0,-1L1,0L0,1L-1,0ZM0,-.5L-.5,0L0,.5L.5,0Z",
    "mud": (
        "M-1,-.2Q-.5,-.8 0,-.4T1,-.6V-.2Q.5,.4 0,0T-1,.2ZM-1,.5Q-.5,-.1 0,.3T1,.1V.5Q.5,1.1 "
        "0,.7T-1,.9Z"
    ),
    "agent": "M-1,0A1,1 0 0 0 1,0A1,1 0 0 0 -1,0Z",
    "wind": "M-.9,.1L0,-.7L.9,.1L.9,.6L0,-.2L-.9,.6Z",
    "tag": "M-.7,-.5H.7A.5,.5 0 0 1 .7,.5H-.7A.5,.5 0 0 1 -.7,-.5Z",
    "head": "M.3,0L-1,.8L-1,-.8Z",
}
