"""Where a grid's states are drawn."""

from typing import TYPE_CHECKING, NamedTuple

from gridrl.worlds.grid.cells import ARROWS, DIRECTIONS, START, WALL, Position
from gridrl.worlds.grid.describing import kind_text, kinds_in_use, reward_of, role
from gridrl.worlds.grid.names import taken_in
from gridrl.worlds.names import State
from gridrl.worlds.roles.layout import Layout, typical_start

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World

MOST_WORDS = 5  # more actions than this are labelled by arrows, as their words would not fit


class Landmark(NamedTuple):
    """A kind of cell, as it is drawn."""

    role: str
    text: str
    reward: float
    cells: list[Position]
    to: str | Position | None


class GridLayout(Layout):
    """A state is drawn at its (row, column), and an action as an arrow in its direction.

    With pick-ups there is a copy of the map for each set that is taken, with gaps between them.
    """

    prompt = "Press the arrow keys."
    has_routes = True
    has_legend = True
    arrangement = "grid"  # painting or resizing a grid leaves its cells in place

    def __init__(self, world: "World") -> None:
        self._world = world
        self.names = world.names
        self.wind = world.wind
        self.shape = world.size
        self.drag_area = world.size
        self.origins = _origins(world)
        rows, columns = world.size
        last_top, last_left = self.origins[-1]
        self.width = last_left + columns
        self.height = last_top + rows
        if len(world.actions) <= MOST_WORDS:
            self.action_labels = {action: action.capitalize() for action in world.actions}
        else:
            self.action_labels = {action: ARROWS[action] for action in world.actions}

    @property
    def counts(self) -> dict[str, int]:
        world = self._world
        endings = "".join(symbol for symbol, kind in world.cells.items() if kind.to == "end")
        return {
            "States": world.model.n_states,
            "Actions": world.moves,
            "Terminal states": len(world.find(endings)),
            "Walls": len(world.find(WALL)),
        }

    @property
    def first_state(self) -> State:
        return typical_start(self._world)

    def button(self, action: str) -> tuple[str, int, int]:
        down, right = DIRECTIONS[action]
        return ARROWS[action], down, right

    def spot(self, place: State) -> Position:
        """Where a place is drawn among the copies."""
        top, left = self.origins[taken_in(place)]
        return top + place[0], left + place[1]

    def between(self, one: Position, other: Position) -> list[State]:
        rows, columns = zip(one, other, strict=True)
        top, bottom = sorted(rows)
        left, right = sorted(columns)
        covered = []
        for place in self._world.places:
            row, column = self.spot(place)
            if top <= row <= bottom and left <= column <= right:
                covered.append(place)
        return covered

    @property
    def starts(self) -> list[Position]:
        return self._world.find(START)

    @property
    def landmarks(self) -> list[Landmark]:
        world = self._world
        return [
            Landmark(
                role=role(world, symbol),
                text=kind_text(world, symbol),
                reward=reward_of(world, kind),
                cells=world.find(symbol),
                to=kind.to,
            )
            for symbol, kind in kinds_in_use(world).items()
        ]


def _origins(world: "World") -> list[Position]:
    """Where each copy of the map has its top left cell."""
    rows, columns = world.size
    copies_across = 4 if world.n_copies == 8 and columns < 2 * rows else 2
    room_for_title = 1 + rows // 4  # below each copy
    if world.wind:
        room_for_title += 1
    origins = []
    for copy in range(world.n_copies):
        down, across = divmod(copy, copies_across)
        origins.append((down * (rows + room_for_title), across * (columns + 1)))
    return origins
