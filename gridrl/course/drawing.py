"""A question's figure, as the plain values that `charts.grids.question` draws."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld, Move, State


class Tag(NamedTuple):
    """A number that is written on a state, or on one of its actions."""

    state: State
    action: str  # "" for the state itself
    text: str


class Drawing(NamedTuple):
    world: AnyWorld
    title: str = ""
    asked: Sequence[State] = ()  # outlined
    dotted: Sequence[State] = ()  # shaded
    wrong: Sequence[State] = ()
    path: Sequence[Move] = ()
    tables: Mapping[str, list[list[float]]] = {}  # by kind, such as "values", then by state
    decimals: int | None = None
    tags: Sequence[Tag] = ()
    blind: bool = False

    def with_table(self, kind: str, table: Array) -> "Drawing":
        return self._replace(tables={**self.tables, kind: table.tolist()})

    def telling(self, answer: str) -> "Drawing":
        """Puts the answer in the title, because some answers have no place on the map."""
        return self._replace(title=f"Answer: {answer}")
