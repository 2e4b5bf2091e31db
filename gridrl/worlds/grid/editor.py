"""How a grid takes the edits that any world can. `editing.py` has the edits that only a map can."""

from collections.abc import Iterable

from gridrl.errors import GridRLError
from gridrl.parameters import Choice
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.grid.cells import ARROWS, FLOOR, START
from gridrl.worlds.grid.describing import kinds_in_either_map
from gridrl.worlds.grid.editing import paint, with_cell_reward
from gridrl.worlds.grid.names import taken_in
from gridrl.worlds.grid.world import FILE_FIELDS, World
from gridrl.worlds.names import State
from gridrl.worlds.roles.editor import Editor, Painted, RewardChange


class GridEditor(Editor):
    menu = "Grids"

    def __init__(self, world: World) -> None:
        self._world = world

    def with_rewards(self, changed: RewardChange) -> World:
        def new(label: str, reward: float | None) -> float | None:
            if not reward:
                return reward  # a reward that is 0 or unset stays so
            return changed(label, reward)

        world = self._world
        step_reward = new("step", world.step_reward)
        bump_reward = new("bump", world.bump_reward)
        cells = {
            symbol: kind._replace(reward=new(symbol, kind.reward))
            for symbol, kind in world.cells.items()
        }
        return world.replace(step_reward=step_reward, bump_reward=bump_reward, cells=cells)

    def with_reward(self, label: str, reward: float) -> World:
        symbol = Choice("The cell", options=dict.fromkeys(self._world.cells, "")).check(label)
        return with_cell_reward(self._world, symbol, reward)

    def with_start(self, place: State) -> World:
        floor = self._world.find(FLOOR + START)
        if not isinstance(place, list | tuple) or tuple(place) not in floor:
            raise GridRLError("A start is the [row, column] of a floor cell.")
        return paint(self._world, [(place[0], place[1])], START)

    def with_naming(self, scheme: str) -> World:
        # The fields are checked already. Going round the constructor saves checking them again.
        fields = {name: getattr(self._world, name) for name in FILE_FIELDS}
        named = object.__new__(type(self._world))
        vars(named).update(fields, naming=scheme)
        return named

    def lost_in(self, edited: AnyWorld) -> str:
        if not isinstance(edited, World) or edited.size == self._world.size:
            return ""
        kept = kinds_in_either_map(edited)
        for symbol, kind in kinds_in_either_map(self._world).items():
            if isinstance(kind.to, tuple) and symbol not in kept:
                return "A teleport no longer fits, and was removed."
        return ""

    def fitted_policy(self, painted: Painted) -> list[str]:
        """Rows of arrows, with one copy of the map under another."""
        height, width = self._world.places.extent
        actions = self._world.names.actions
        # A course file may write an arrow as ^ > v or <.
        arrow_of = {
            sign: ARROWS[action]
            for sign, action in self._world.names.aliases.items()
            if action in actions
        }
        lines = painted.split() if isinstance(painted, str) else []
        rows = []
        for row in range(height):
            line = lines[row] if row < len(lines) else ""
            signs = line[:width].ljust(width)
            rows.append("".join(arrow_of.get(sign, ARROWS[actions[0]]) for sign in signs))
        return rows

    def paint_policy(self, painted: Painted, places: Iterable[State], action: str) -> str:
        """The settings keep the rows in one string, with spaces between them."""
        rows = [list(row) for row in self.fitted_policy(painted)]
        map_height, _ = self._world.size
        for place in places:
            row, column = place[:2]
            rows[taken_in(place) * map_height + row][column] = ARROWS[action]
        return " ".join("".join(row) for row in rows)
