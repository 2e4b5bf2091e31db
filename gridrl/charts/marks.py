"""The values in which a scene tells its layout what to draw on a state or an action."""

from typing import NamedTuple

from gridrl.charts import palette
from gridrl.worlds.base import State

CLEAR = "transparent"
NEVER = 1e9  # a frame that no figure reaches


class During(NamedTuple):
    """The frames in which something is drawn: from `first` to just before `last`."""

    first: float = 0.0
    last: float = NEVER

    @property
    def is_one_frame(self) -> bool:
        return self.last == self.first + 1


ALWAYS = During()


class Dot(NamedTuple):
    size: float  # in cells
    shape: str = "circle"
    fill: str = CLEAR
    stroke: str = CLEAR
    name: str = ""  # for a layout that writes words in place of dots


class Tag(NamedTuple):
    """A short text on a patch of colour."""

    text: str
    fill: str
    ink: str = palette.PAPER


class Outcome(NamedTuple):
    probability: float
    arrival: State  # where the move ends, before any jump
    next_state: State
