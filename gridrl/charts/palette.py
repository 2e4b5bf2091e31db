"""Colours and drawn shapes. Cells bring their own fill, so they read alike in light and dark."""

from collections.abc import Sequence
from itertools import chain, cycle
from math import cos, sin
from typing import NamedTuple

Span = tuple[float, float]  # the range of values that a scale colours

INK = "#17202e"
PAPER = "#ffffff"
MUTED = "#7d8798"
PALE_INK = "#eef0f5"  # the dark theme's text
TEXT = "currentColor"  # follows the page's theme without a rerun
ACCENT = "#6a4fe0"
MARKED = "#d1124a"  # a mistake
PALE_MARKED = "#ffdfe7"  # a mistake that costs little, on a coloured cell
WIND = "#2f74c0"

FLOOR = "#f3f1ec"
UNKNOWN = "#c9ced6"
WALL = "#2b3342"
GRID_LINE = "#98a1b0"

# A plot is mostly bare board, so the page shows through it. On white, BOARD looks like FLOOR.
BOARD = "#b4a888"
BOARD_OPACITY = 0.16

# The scale of values. Orange to blue is safe for colour blindness, and dark ink reads on all of it.
LOW = "#ec9247"
MIDDLE = "#f9f7f3"
HIGH = "#62a3e4"
VISITED = "#a78ee8"  # the top of the scale of visits

ROLES = {
    "goal": "#12805c",
    "pit": "#a32947",
    "cliff": "#6b4a3a",
    "teleport": "#6a4fb8",
    "mud": "#d9c49c",
    "target": "#17738f",
    "pick-up": "#f7cf4a",
}

# Actions on a heatmap. Numbers lie on a scale from FEWER to MORE, and each word gets one of
# ACTIONS. Dark ink reads on all of these colours.
FEWER = "#a07be0"
MORE = "#2fb183"
ACTIONS = ["#b9a0ee", "#7fd6b0", "#f3d36b", "#f2a9d2", "#86d3e6", "#c3d47a", "#d2b08c", "#aab4c4"]

# What an update reads and writes. Dark ink reads on each.
REWARD = "#ffd75e"
NEXT = "#7fe3c0"
UPDATED = "#d3c4ff"

# Gold stands for the optimum.
OPTIMUM = "#d99a00"  # the band where the optimal policy travels
OPTIMAL_ROUTES = "#fbe9b4"  # the states on its routes

# The colours of lines and routes, with the algorithms that own each. Red is kept for mistakes.
LINES = {
    "#8a55e6": ("Q-learning", "TD(0) prediction", "ε-greedy"),
    "#12a37a": ("SARSA", "Adaptive dynamic programming"),
    "#2a86d6": ("Monte Carlo control", "Monte Carlo prediction"),
    "#e06cb8": ("Expected SARSA", "Dyna-Q+", "TD(λ) prediction"),
    "#b0703c": ("Double Q-learning", "Prioritized sweeping", "n-step TD prediction"),
    "#7d8798": ("Off-policy Monte Carlo", "Actor-critic"),
    "#14a9c4": ("Dyna-Q", "Monte Carlo, exploring starts"),
    "#7fa31b": ("REINFORCE", "Gradient"),
    "#b83fb0": ("n-step SARSA",),
    "#5668e8": ("SARSA(λ)",),
}
DASHES = [[1, 0], [9, 4], [2, 3], [11, 3, 2, 3], [5, 6], [1, 6]]


class LegendEntry(NamedTuple):
    fill: str
    text: str
    icon: str = ""  # an SVG path within ±1
    ink: str = INK


def line_colours(names: Sequence[str]) -> list[str]:
    """A name that begins with an algorithm gets that algorithm's colour, unless it is taken.

    The other names get the unused colours, and after those all the colours in turn.
    """
    owned: dict[int, str] = {}  # by the index of the name
    for index, name in enumerate(names):
        for colour, algorithms in LINES.items():
            if _is_one_of(name, algorithms) and colour not in owned.values():
                owned[index] = colour
    unused = [colour for colour in LINES if colour not in owned.values()]
    spare = chain(unused, cycle(LINES))
    return [owned.get(index) or next(spare) for index in range(len(names))]


def _is_one_of(name: str, algorithms: Sequence[str]) -> bool:
    """A name is an algorithm's title, and perhaps a comma and some settings."""
    return any(name == title or name.startswith(f"{title},") for title in algorithms)


def tint(colour: str, strength: float) -> str:
    """A colour between the pale MIDDLE, at a strength of 0, and the given colour, at 1."""
    pale = bytes.fromhex(MIDDLE.removeprefix("#"))
    full = bytes.fromhex(colour.removeprefix("#"))
    channels = [round(low + strength * (high - low)) for low, high in zip(pale, full, strict=True)]
    return "#" + bytes(channels).hex()


def polygon(points: list[tuple[float, float]], angle: float = 0) -> str:
    """An SVG path through the points, turned clockwise by `angle` radians."""
    cosine = cos(angle)
    sine = sin(angle)
    turned = [(x * cosine - y * sine, x * sine + y * cosine) for x, y in points]
    return "M" + "L".join(f"{x:.2f},{y:.2f}" for x, y in turned) + "Z"


def _star() -> str:
    """Five tips, the first at the top, with a notch between each two."""
    corners = []
    for index in range(10):
        radius = 1 if index % 2 == 0 else 0.44
        angle = index * 0.6283  # a tenth of a turn each
        corners.append((radius * sin(angle), -radius * cos(angle)))
    return polygon(corners)


# SVG paths within about ±1.
ICONS = {
    "goal": _star(),
    "target": _star(),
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
