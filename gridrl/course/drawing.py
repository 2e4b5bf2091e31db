"""A question's figure, as the plain values that `charts.grids.question` draws."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld, Move, State


class Drawing(NamedTuple):
    world: AnyWorld
    title: str = ""
    asked: Sequence[State] = ()  # outlined
    dotted: Sequence[State] = ()  # shaded
    wrong: Sequence[State] = ()
    path: Sequence[Move] = ()
    tables: Mapping[str, list[list[float]]] = {}  # "values", "q" or "policy", by state
    decimals: int | None = None
    tag: tuple[State, str, str] | None = None  # a state, an action or "", and the number there
    blind: bool = False

    def with_table(self, kind: str, table: Array) -> "Drawing":
        return self._replace(tables={**self.tables, kind: table.tolist()})

    def telling(self, answer: str) -> "Drawing":
        """The title tells the answer, as not every answer has a place on the map."""
        return self._replace(title=f"Answer: {answer}")
