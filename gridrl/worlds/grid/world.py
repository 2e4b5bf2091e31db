"""A grid world: its map and rules, checked once and immutable afterwards."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np

from gridrl.errors import GridRLError
from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.parameters import Choice, Flag, Number, Parameter, reward_parameter
from gridrl.worlds.base import (
    FILE_VERSION,
    GAMMA,
    TERMINAL,
    AnyWorld,
    Columns,
    Control,
    Move,
    Timeline,
    check_fields,
)
from gridrl.worlds.grid import describing, features, fields
from gridrl.worlds.grid.cells import ALIASES, ARROWS, DIRECTIONS, FLOOR, START, Cell, Position
from gridrl.worlds.grid.layout import GridLayout
from gridrl.worlds.grid.model import GridModel, model_of, phases_of

RULES: dict[str, Parameter] = {
    rule.name: rule
    for rule in (
        reward_parameter("step_reward", "Step reward", "The reward of every cell that names none."),
        GAMMA,
        Choice(
            "reward_on",
            label="Reward timing",
            default="enter",
            help="Whether a cell's reward and jump come on arrival, or on its next action.",
            options={"enter": "On entering", "leave": "On leaving"},
        ),
        Number(
            "noise", label="Noise", default=0.0, help="The probability that a move goes astray."
        ),
        Choice(
            "slip",
            label="Slip",
            default="sideways",
            help="Where a stray move goes: to a right angle, or to any other move.",
            options={"sideways": "Sideways", "any": "Any other way"},
        ),
        Choice(
            "moves",
            label="Moves",
            default=4,
            help="The actions that the agent can choose from.",
            options={
                2: "2: left, right",
                4: "4: compass",
                5: "5: compass, stay",
                8: "8: king's",
                9: "9: king's, stay",
            },
        ),
        Flag(
            "gusts",
            label="Gusts",
            default=False,
            help="The wind's push varies by −1, 0 or +1, a third each.",
        ),
        reward_parameter(
            "bump_reward", "Bump reward", "Replaces the reward of a move that goes nowhere.", "none"
        ),
    )
}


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

    rules: ClassVar = RULES
    main_rules: ClassVar = ("gamma", "step_reward", "noise")
    feature_sets: ClassVar = features.LABELS
    group: ClassVar = "Grids"
    prompt: ClassVar = "Press the arrow keys."
    noun: ClassVar = "cell"
    aliases: ClassVar[Any] = ALIASES

    def __post_init__(self) -> None:
        rows = fields.checked_map(self.map)
        checked = {name: rule.check(getattr(self, name)) for name, rule in RULES.items()}
        cells = MappingProxyType(fields.checked_cells(self.cells, rows))
        wind = fields.checked_wind(self.wind, len(rows[0]))
        change = fields.checked_change(self.change, (len(rows), len(rows[0])), cells)
        vars(self).update(checked, map=rows, cells=cells, wind=wind, change=change)  # it is frozen
        once = {symbol for symbol, kind in cells.items() if kind.once}
        if once & set("".join(rows + (change.map if change else ()))):
            fields.check_pickups(len(self.pickups), len(rows) * len(rows[0]), bool(change))

    @property
    def size(self) -> Position:
        """The map's rows and columns."""
        return len(self.map), len(self.map[0])

    @lazy
    def pickups(self) -> list[Position]:
        """A place's key adds which are taken, if any are: bit k stands for the k-th of these."""
        return self.find("".join(symbol for symbol, kind in self.cells.items() if kind.once))

    @property
    def shape(self) -> tuple[int, ...]:
        """With pick-ups, there is a copy of the map for each set of them that may be taken."""
        return (1 << len(self.pickups), *self.size) if self.pickups else self.size

    def copies(self, cells: Iterable[Position]) -> list[Any]:
        """These cells, whatever has been taken."""
        return [
            key
            for cell in cells
            for key in (
                cell[:2],
                *((*cell[:2], taken) for taken in range(1, 1 << len(self.pickups))),
            )
        ]

    @property
    def actions(self) -> tuple[str, ...]:
        if self.moves == 5:
            return (*tuple(DIRECTIONS)[:4], "stay")
        return ("left", "right") if self.moves == 2 else tuple(DIRECTIONS)[: self.moves]

    def find(self, symbols: str) -> list[Position]:
        """The positions that hold any of these symbols, in reading order."""
        return [
            (row, column)
            for row, line in enumerate(self.map)
            for column, symbol in enumerate(line)
            if symbol in symbols
        ]

    def replace(self, /, **changes: Any) -> Self:
        """A copy with some fields of the world file changed."""
        check_fields(changes, _FIELDS)
        return dataclasses.replace(self, **changes)

    def after_change(self) -> "World":
        """The world once its map has changed."""
        return self.replace(map=self.change.map, change=None) if self.change else self

    def named(self, naming: str) -> Self:
        other = object.__new__(type(self))  # its fields are checked already
        vars(other).update({name: getattr(self, name) for name in _FIELDS}, naming=naming)
        return other

    def more_controls(self) -> list[Control]:
        from gridrl.worlds.grid.editing import controls  # which makes worlds

        return [*controls(self), self.control("slip"), self.control("reward_on")]

    def lost_in(self, edited: AnyWorld) -> str:
        if not isinstance(edited, World) or edited.size == self.size:
            return ""
        before, after = map(describing.kinds_in_either_map, (self, edited))
        is_lost = any(isinstance(before[kind].to, tuple) for kind in before.keys() - after.keys())
        return "A teleport no longer fits, and was removed." * is_lost

    def with_rewards(self, changed: Callable[[str, float], float]) -> Self:
        def new(name: str, reward: float | None) -> float | None:
            return reward and changed(name, reward)

        return self.replace(
            step_reward=new("step", self.step_reward),
            bump_reward=new("bump", self.bump_reward),
            cells={s: kind._replace(reward=new(s, kind.reward)) for s, kind in self.cells.items()},
        )

    def with_reward(self, label: str, reward: float) -> Self:
        kind = self.cells[Choice("The cell", options=dict.fromkeys(self.cells, "")).check(label)]
        return self.replace(cells={**self.cells, label: kind._replace(reward=reward)})

    def with_start(self, place: Any) -> "World":
        from gridrl.worlds.grid.editing import paint  # which makes worlds

        if not isinstance(place, list | tuple) or tuple(place) not in self.find(FLOOR + START):
            raise GridRLError("A start is the [row, column] of a floor cell.")
        return paint(self, [(place[0], place[1])], START)

    def painted_policy(self, painted: Any) -> list[str]:
        """Rows of arrows, which are kept with spaces between them."""
        rows, columns = len(self.places) // self.size[1], self.size[1]
        arrows = [ARROWS[action] for action in self.actions]
        lines = painted.split() if isinstance(painted, str) else []
        return [
            "".join(a if a in arrows else arrows[0] for a in line[:columns].ljust(columns))
            for line in (lines + [""] * rows)[:rows]
        ]

    def paint_policy(self, painted: Any, places: Iterable[Any], action: str) -> str:
        grid = list(map(list, self.painted_policy(painted)))
        for row, column, *taken in places:
            grid[row + sum(taken) * self.size[0]][column] = ARROWS[action]
        return " ".join(map("".join, grid))

    @property
    def model(self) -> GridModel:
        return model_of(self)

    @property
    def places(self) -> list[Position]:
        return self.model.places

    @property
    def nonterminal(self) -> list[Position]:
        return self.model.positions

    @property
    def index(self) -> Mapping[Position, int]:
        return self.model.index

    @property
    def slots(self) -> Array:
        return self.model.cells

    @property
    def blocked(self) -> Array:
        return self.model.walls.ravel()

    @lazy
    def layout(self) -> GridLayout:
        return GridLayout(self)

    def name(self, place: Any) -> str:
        return (
            TERMINAL
            if place is None
            else self.layout.name(place[:2]) + self._taken_text(*place[2:])
        )

    def _taken_text(self, taken: int = 0) -> str:
        if not taken or len(self.pickups) == 1:
            return " taken" * bool(taken)
        return " taken " + "+".join(str(k + 1) for k in range(len(self.pickups)) if taken >> k & 1)

    @property
    def labels(self) -> list[str]:
        return list(map(self.name, self.nonterminal))

    @property
    def naming_key(self) -> str:
        if self.layout.lettered:
            return "letter"
        return "(x, y)" if "xy" in self.layout.naming else "(row, column)"

    @property
    def symbols(self) -> str:
        return "".join(self.cells)

    def state_columns(self, columns: Columns) -> Columns:
        *taken, row, column = np.unravel_index(self.slots, self.shape)
        keys = [("row", row), ("column", column), *(("taken", each) for each in taken)]
        return [*keys, *columns, *super().state_columns([])]

    def table(self) -> Any:
        """By number, and then by name. The end is the last state."""
        import pandas as pd

        pair, next_state, probability, reward = self.model.listed()
        state, action = np.divmod(pair, len(self.actions))
        keys = {"state": state, "action": action, "next_state": next_state, "reward": reward}
        frame = pd.DataFrame(keys | {"probability": probability})
        frame = frame.groupby([*keys]).sum().reset_index()
        names = pd.Index([*map(self.name, self.nonterminal), TERMINAL])
        return frame.assign(
            cell=pd.Categorical.from_codes(frame.state, names),
            move=pd.Categorical.from_codes(frame.action, pd.Index(self.actions)),
            next_cell=pd.Categorical.from_codes(frame.next_state, names),
        )

    @property
    def timeline(self) -> Timeline:
        if not self.change:
            return super().timeline
        return Timeline([self, self.after_change()], *phases_of(self))

    @property
    def changes_at(self) -> int | None:
        return self.change.after_steps if self.change else None

    def unchanging(self) -> Self:
        return self.replace(change=None) if self.change else self

    @property
    def goals(self) -> list[Position]:
        symbols = [s for s in self.cells if describing.role(self, s) == "goal"]
        return self.copies(self.find("".join(symbols)))

    def ends_in(self, place: Position) -> bool:
        return self.kind_at(place).to == "end"

    def kind_at(self, place: Position) -> Cell:
        return self.cells.get(self.map[place[0]][place[1]], Cell())

    def touched(self, reached: Array) -> set[Position]:
        model = self.model
        arrivals = np.unique(model.arrivals[model.probabilities.any(axis=0)][:, reached])
        cells = {self.places[cell] for cell in arrivals}
        cells |= {to for cell in cells if isinstance(to := self.kind_at(cell).to, tuple)}
        return set(self.copies(cells))

    def move(self, state: Position, a: int, outcome: int) -> Move:
        model = self.model
        s, way = model.index[state], outcome if model.noisy else a
        reward, s_next = model.table[s][a][1][outcome]
        arrival, to = model.places[model.arrivals[way, s]], self.state_at(s_next)
        if to and to[:2] == arrival[:2]:  # a pick-up changes the copy, which is no jump
            arrival = to
        return Move(state, self.actions[a], model.directions[way], arrival, reward, to)

    def given_move(self, state: Position, action: str | None, reward: float, to: Any) -> Move:
        arrival = to or state
        offset = arrival[0] - state[0], arrival[1] - state[1]
        went = next((name for name, way in DIRECTIONS.items() if way == offset != (0, 0)), action)
        direction = went if went in DIRECTIONS else "stay"
        return Move(state, action or went or "", direction, arrival, reward, to)

    def features(self, name: str, slots: Array) -> Any:
        return features.named(self, name, slots)

    def as_text(self, most_rows: int) -> str:
        kinds = (
            f"{symbol} is {describing.kind_text(self, symbol)}"
            for symbol in describing.kinds_in_use(self)
        )
        return "\n".join([*self.map, *kinds]) if len(self.map) <= most_rows else ""

    def sketch(self, agent: Position | None) -> str:
        rows = [list(row) for row in self.map]
        if agent:
            rows[agent[0]][agent[1]] = "@"
        return "".join("".join(symbols) + "\n" for symbols in rows)

    describe = describing.rules_sentence
    misread_rules = describing.misread_rules

    @classmethod
    def from_dict(cls, content: Any) -> "World":
        """The world that a world file's content describes."""
        if not isinstance(content, dict) or "map" not in content:
            raise GridRLError('The world file has no "map". Add one, such as "map": ["S.."].')
        given = dict(content)
        check_fields(given, _FIELDS, given.pop("version", FILE_VERSION))
        return cls(**given)

    def to_dict(self) -> dict[str, Any]:
        content = {name: getattr(self, name) for name in _FIELDS}
        content["cells"] = {
            symbol: {key: value for key, value in cell._asdict().items() if value is not None}
            for symbol, cell in self.cells.items()
        }
        content["change"] = self.change and self.change._asdict()
        return {"version": FILE_VERSION} | {k: v for k, v in content.items() if v is not None}

    @property
    def written(self) -> object:
        return self.map, self.change and self.change.map

    @lazy
    def fingerprint(self) -> str:
        return f"gridrl.World.from_dict({self.to_dict()!r})"

    def __repr__(self) -> str:
        return self.fingerprint

    def __reduce__(self) -> tuple[Any, ...]:
        return World.from_dict, (self.to_dict(),), {"naming": self.naming}


_FIELDS = [item.name for item in dataclasses.fields(World) if not item.kw_only]
