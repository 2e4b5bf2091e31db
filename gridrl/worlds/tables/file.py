"""An MDP is written down as its table."""

from typing import TYPE_CHECKING

from gridrl.worlds.names import State
from gridrl.worlds.roles.file import WorldFile
from gridrl.worlds.tables.text import text_of_rows

if TYPE_CHECKING:
    from gridrl.worlds.tables.world import MDP


class TableFile(WorldFile):
    def __init__(self, world: "MDP") -> None:
        self._world = world

    @property
    def written(self) -> str:
        return self._world.rows.digest

    @property
    def row_count(self) -> int:
        return len(self._world.rows)

    def as_text(self, most_rows: int) -> str:
        if self._world.model.n_outcomes > most_rows:
            return ""
        return text_of_rows(self._world.rows)

    def sketch(self, agent: State) -> str:
        return f"{self._world.names.stored(agent)}\n"
