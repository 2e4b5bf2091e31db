"""A grid world: its map and rules, checked once and immutable afterwards."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gridrl.errors import GridRLError
from gridrl.lazy import lazy
from gridrl.worlds.base import AnyWorld, Move
from gridrl.worlds.grid import describing, fields
from gridrl.worlds.grid.cells import DIRECTIONS, Cell, Position
from gridrl.worlds.grid.file import GridFile
from gridrl.worlds.grid.layout import GridLayout
from gridrl.worlds.grid.model import GridModel, model_of
from gridrl.worlds.grid.names import GridNames
from gridrl.worlds.grid.places import GridPlaces
from gridrl.worlds.grid.rules import RULES, GridRules
from gridrl.worlds.grid.timeline import ChangingTimeline
from gridrl.worlds.names import State
from gridrl.worlds.roles.editor import Editor
from gridrl.worlds.roles.file import FILE_VERSION, check_fields, check_version
from gridrl.worlds.roles.names import TERMINAL
from gridrl.worlds.roles.timeline import Timeline

if TYPE_CHECKING:
    import pandas as pd

_COMPASS = ("up", "right", "down", "left")
_KING = (*_COMPASS, "up-right", "down-right", "down-left", "up-left")
_ACTIONS = {
    2: ("left", "right"),
    4: _COMPASS,
    5: (*_COMPASS, "stay"),
    8: _KING,
    9: (*_KING, "stay"),
}
_DIRECTION_OF = {offset: name for name, offset in DIRECTIONS.items() if name != "stay"}


@dataclass(frozen=True, eq=False, repr=False)
class World(AnyWorld):
    """The fields are those of the world file; see docs/worlds.md."""

    map: tuple[str, ...]
    cells: Mapping[str, Cell] = field(default_factory=dict)
    step_reward: float = RULES["step_reward"].default
    gamma: float = RULES["gamma"].default
    reward_on: str = RULES["reward_on"].default
    noise: float = RULES["noise"].default
    slip: str = RULES["slip"].default
    moves: int = RULES["moves"].default
    wind: tuple[int, ...] | None = None
    gusts: bool = RULES["gusts"].default
    bump_reward: float | None = RULES["bump_reward"].default
    change: fields.Change | None = None
    # How a page names the cells. It is no part of the file, and equal worlds may differ in it.
    naming: str | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        rows = fields.checked_map(self.map)
        height = len(rows)
        width = len(rows[0])
        rules = {name: rule.check(getattr(self, name)) for name, rule in RULES.items()}
        cells = MappingProxyType(fields.checked_cells(self.cells, rows))
        wind = fields.checked_wind(self.wind, width)
        change = fields.checked_change(self.change, (height, width), cells)
        # A frozen dataclass refuses assignment, so the checked fields go straight into its dict.
        vars(self).update(rules, map=rows, cells=cells, wind=wind, change=change)

        drawn = "".join(rows)
        if change:
            drawn += "".join(change.map)
        if any(kind.once and symbol in drawn for symbol, kind in cells.items()):
            fields.check_pickups(len(self.pickups), height * width, bool(change))

    def replace(self, /, **changes: Any) -> Self:
        """A copy with some fields of the world file changed."""
        check_fields(changes, FILE_FIELDS)
        return dataclasses.replace(self, **changes)

    def after_change(self) -> "World":
        """The world once its map has changed."""
        if self.change is None:
            return self
        return self.replace(map=self.change.map, change=None)

    def describe(self) -> str:
        return describing.rules_sentence(self)

    def describe_briefly(self) -> str:
        return f"{super().describe_briefly()} {describing.first_move_sentence(self)}".strip()

    # The map

    @property
    def size(self) -> Position:
        """The map's rows and columns."""
        return len(self.map), len(self.map[0])

    def find(self, symbols: str) -> list[Position]:
        """The positions that hold any of these symbols, in reading order."""
        return [
            (row, column)
            for row, line in enumerate(self.map)
            for column, symbol in enumerate(line)
            if symbol in symbols
        ]

    def kind_at(self, place: Position) -> Cell:
        symbol = self.map[place[0]][place[1]]
        return self.cells.get(symbol, Cell())

    @lazy
    def pickups(self) -> list[Position]:
        """Once any is taken, a key is (row, column, taken). Bit k of `taken` is pick-up k."""
        return self.find("".join(symbol for symbol, kind in self.cells.items() if kind.once))

    @property
    def n_copies(self) -> int:
        """The places hold a copy of the map for each set of pick-ups that may be taken."""
        return 2 ** len(self.pickups)

    def copies(self, cells: Iterable[Position]) -> list[State]:
        """The keys of these cells in every copy of the map."""
        keys: list[State] = []
        for cell in cells:
            row, column = cell[:2]
            keys.append((row, column))
            for taken in range(1, self.n_copies):
                keys.append((row, column, taken))
        return keys

    # The MDP

    @property
    def model(self) -> GridModel:
        return model_of(self)

    @property
    def actions(self) -> tuple[str, ...]:
        return _ACTIONS[self.moves]

    @property
    def nonterminal(self) -> list[Position]:
        return self.model.positions

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.n_copies, *self.size) if self.pickups else self.size

    # The roles

    @property
    def places(self) -> GridPlaces:
        return GridPlaces(self)

    @lazy
    def names(self) -> GridNames:
        return GridNames(self)

    @lazy
    def layout(self) -> GridLayout:
        return GridLayout(self)

    @property
    def rules(self) -> GridRules:
        return GridRules(self, RULES)

    @property
    def editor(self) -> Editor:
        from gridrl.worlds.grid.editor import GridEditor  # which imports this file

        return GridEditor(self)

    @property
    def file(self) -> GridFile:
        return GridFile(self)

    @property
    def timeline(self) -> Timeline:
        if self.change is None:
            return Timeline(self)
        return ChangingTimeline(self, self.change.after_steps)

    # Steps, by name

    def move(self, state: Position, a: int, outcome: int) -> Move:
        model = self.model
        s = model.index[state]
        _, outcomes = model.table[s][a]
        reward, s_next = outcomes[outcome]
        next_state = None if s_next == model.terminal else model.positions[s_next]
        way = outcome if model.noisy else a  # without noise, each action has only outcome 0
        arrival = model.places[model.arrivals[way, s]]
        if next_state and next_state[:2] == arrival[:2]:
            arrival = next_state  # a pick-up leads to another copy of the map, which is no jump
        return Move(state, self.actions[a], model.directions[way], arrival, reward, next_state)

    def given_move(self, state: Position, action: str | None, reward: float, to: State) -> Move:
        arrival = to or state
        offset = (arrival[0] - state[0], arrival[1] - state[1])
        went = _DIRECTION_OF.get(offset, action)
        direction = went if went in DIRECTIONS else "stay"
        return Move(state, action or went or "", direction, arrival, reward, to)

    def table(self) -> "pd.DataFrame":
        """A row for each outcome, by number and then by name. The terminal state is the last."""
        import pandas as pd

        pair, next_state, probability, reward = self.model.listed()
        state, action = np.divmod(pair, len(self.actions))
        keys = {"state": state, "action": action, "next_state": next_state, "reward": reward}
        frame = pd.DataFrame(keys | {"probability": probability})
        frame = frame.groupby(list(keys)).sum().reset_index()
        names = pd.Index([*map(self.names.of, self.nonterminal), TERMINAL])
        return frame.assign(
            cell=pd.Categorical.from_codes(frame.state, names),
            move=pd.Categorical.from_codes(frame.action, pd.Index(self.actions)),
            next_cell=pd.Categorical.from_codes(frame.next_state, names),
        )

    # Saving and comparing

    @classmethod
    def from_dict(cls, content: object) -> "World":
        """The world that a world file's content describes."""
        if not isinstance(content, dict) or "map" not in content:
            raise GridRLError('The world file has no "map". Add one, such as "map": ["S.."].')
        given = dict(content)
        check_version(given.pop("version", FILE_VERSION))
        check_fields(given, FILE_FIELDS)
        return cls(**given)

    def to_dict(self) -> dict[str, Any]:
        content: dict[str, object] = {"version": FILE_VERSION}
        for name in FILE_FIELDS:
            content[name] = getattr(self, name)
        content["cells"] = {
            symbol: _without_none(kind._asdict()) for symbol, kind in self.cells.items()
        }
        if self.change:
            content["change"] = self.change._asdict()
        return _without_none(content)

    @lazy
    def fingerprint(self) -> str:
        return f"gridrl.World.from_dict({self.to_dict()!r})"

    def __repr__(self) -> str:
        return self.fingerprint

    def __reduce__(self) -> tuple[object, ...]:
        return World.from_dict, (self.to_dict(),), {"naming": self.naming}


FILE_FIELDS = [item.name for item in dataclasses.fields(World) if item.name != "naming"]


def _without_none(content: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in content.items() if value is not None}
