"""A grid world: its map and rules, checked once and immutable afterwards."""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from gridrl.errors import GridRLError, errors_at, quote
from gridrl.lazy import lazy
from gridrl.parameters import Choice, Flag, Number, Parameter

FILE_VERSION = 1
MAX_SIDE = 64
MAX_KINDS = 256
MAX_REWARD = 1_000_000
FLOOR, WALL, START = ".", "#", "S"

Position = tuple[int, int]

DIRECTIONS: dict[str, Position] = {
    "up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1),
    "up-right": (-1, 1), "down-right": (1, 1), "down-left": (1, -1), "up-left": (-1, -1),
    "stay": (0, 0),
}  # fmt: skip


def reward_parameter(name: str, label: str, help: str = "", unset: str = "") -> Number:
    default = None if unset else 0.0
    return Number(
        name,
        label=label,
        default=default,
        help=help,
        low=-MAX_REWARD,
        high=MAX_REWARD,
        step=0.01,
        unset=unset,
    )


RULES: dict[str, Parameter] = {
    rule.name: rule
    for rule in (
        reward_parameter("step_reward", "Step reward", "The reward of every cell that names none."),
        Number(
            "gamma",
            label="Discount",
            default=0.95,
            help="A reward k steps ahead counts γᵏ times as much.",
            symbol="γ",
        ),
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


class Cell(NamedTuple):
    """What a kind of cell pays, and where it sends the agent: "end", "start" or a position."""

    reward: float | None = None
    to: str | Position | None = None


class Change(NamedTuple):
    """The map that takes over at the first episode to start after so many steps."""

    after_steps: int
    map: tuple[str, ...]


AFTER_STEPS = Number(
    "after_steps",
    label="Change after",
    default=1000,
    help="The map changes at the first episode that starts after this many steps.",
    low=1,
    high=1e9,
    step=100,
    whole=True,
)


@dataclass(frozen=True, eq=False, repr=False)
class World:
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
    change: Change | None = None

    def __post_init__(self) -> None:
        rows = _checked_map(self.map)
        checked = {name: rule.check(getattr(self, name)) for name, rule in RULES.items()}
        checked["map"] = rows
        checked["cells"] = MappingProxyType(_checked_cells(self.cells, rows))
        checked["wind"] = _checked_wind(self.wind, len(rows[0]))
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        object.__setattr__(self, "change", _checked_change(self))

    @property
    def shape(self) -> Position:
        return len(self.map), len(self.map[0])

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

    def replace(self, /, **changes: Any) -> "World":
        """A copy with some fields of the world file changed."""
        _check_field_names(changes)
        return dataclasses.replace(self, **changes)

    def after_change(self) -> "World":
        """The world once its map has changed."""
        return self.replace(map=self.change.map, change=None) if self.change else self

    @classmethod
    def from_dict(cls, content: Any) -> "World":
        """The world that a world file's content describes."""
        if not isinstance(content, dict) or "map" not in content:
            raise GridRLError('The world file has no "map". Add one, such as "map": ["S.."].')
        fields = dict(content)
        version = fields.pop("version", FILE_VERSION)
        if version != FILE_VERSION:
            raise GridRLError(
                f"The world file has version {quote(version)}, and this gridrl reads version "
                f"{FILE_VERSION}. Upgrade gridrl to open it."
            )
        _check_field_names(fields)
        return cls(**fields)

    def to_dict(self) -> dict[str, Any]:
        """The world file's content, with every rule spelled out."""
        content = {name: getattr(self, name) for name in _FIELDS}
        content["cells"] = {
            symbol: {key: value for key, value in cell._asdict().items() if value is not None}
            for symbol, cell in self.cells.items()
        }
        content["change"] = self.change and self.change._asdict()
        return {"version": FILE_VERSION} | {k: v for k, v in content.items() if v is not None}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        try:
            Path(path).write_text(self.to_json(), encoding="utf-8")
        except (OSError, TypeError, ValueError) as error:
            raise GridRLError(f"Cannot write the file: {error}. Check its path.") from error

    @lazy
    def _source(self) -> str:
        return f"gridrl.World.from_dict({self.to_dict()!r})"

    def __repr__(self) -> str:
        return self._source

    def __eq__(self, other: object) -> bool:
        return isinstance(other, World) and self._source == other._source

    def __hash__(self) -> int:
        return hash(self._source)

    def __reduce__(self) -> tuple[Any, ...]:
        return World.from_dict, (self.to_dict(),)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from gridrl import charts

        return charts.world(self)._repr_mimebundle_(**options)


_FIELDS = [item.name for item in dataclasses.fields(World)]


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_SIDE or columns > MAX_SIDE:
        raise GridRLError(
            f"The map is {rows:,} high and {columns:,} wide. "
            f"Cut it to the limit of {MAX_SIDE}×{MAX_SIDE} cells."
        )


def check_rectangle(widths: list[int]) -> None:
    """Name the row whose length differs from most rows'."""
    check_size(len(widths), max(widths))
    usual = max(widths, key=lambda width: (widths.count(width), width))
    for number, width in enumerate(widths, 1):
        if width != usual:
            raise GridRLError(
                f"Row {number} has {width} cells where {usual} are expected, so it is "
                f"{'short' if width < usual else 'long'} from column {min(width, usual) + 1}. "
                "Make every row the same length."
            )


def _check_field_names(fields: Mapping[str, Any]) -> None:
    for name in fields:
        if name not in _FIELDS:
            raise GridRLError(f"A world has no field {quote(name)}. Use: {', '.join(_FIELDS)}.")


def _checked_map(rows: Any) -> tuple[str, ...]:
    is_text = isinstance(rows, list | tuple) and all(isinstance(row, str) for row in rows)
    if not is_text or not any(rows):
        raise GridRLError('The map must be a list of rows of text, such as ["S.", ".."].')
    check_rectangle([len(row) for row in rows])
    if not any(FLOOR in row or START in row for row in rows):
        raise GridRLError("The agent has nowhere to start. Add a start (S) or a floor cell (.).")
    return tuple(str(row) for row in rows)


def _checked_cells(kinds: Any, rows: tuple[str, ...]) -> dict[str, Cell]:
    if not isinstance(kinds, Mapping):
        raise GridRLError('"cells" must look like {"G": {"reward": 1, "to": "end"}}.')
    if len(kinds) > MAX_KINDS:
        raise GridRLError(f"The world has too many kinds of cell. Use at most {MAX_KINDS}.")
    for symbol in kinds:
        is_character = isinstance(symbol, str) and len(symbol) == 1 and symbol.isprintable()
        if not is_character or symbol in (FLOOR, WALL, START, " "):
            raise GridRLError(
                f'{quote(symbol)} cannot be a key of "cells". Use one printable character other '
                "than . # S and the space."
            )
    known = {FLOOR, WALL, START, *kinds}
    for number, row in enumerate(rows, 1):
        if unknown := set(row) - known:
            column = min(map(row.index, unknown))
            raise GridRLError(
                f"Row {number}, column {column + 1}: {quote(row[column])} has no meaning here. "
                f'Use one of {" ".join(sorted(known))}, or add it to a world file\'s "cells".'
            )
    return {symbol: _checked_cell(symbol, kinds[symbol], rows) for symbol in sorted(kinds)}


def _checked_cell(symbol: str, kind: Any, rows: tuple[str, ...]) -> Cell:
    if isinstance(kind, Mapping) and set(kind) <= set(Cell._fields):
        kind = Cell(**kind)
    if not isinstance(kind, Cell):
        raise GridRLError(f'Cell {symbol!r} is {quote(kind)}. Give it only "reward" and "to".')
    reward = reward_parameter(f"The reward of {symbol!r}", "", unset="none").check(kind.reward)
    to: Any = kind.to
    if isinstance(to, list | tuple) and len(to) == 2:
        row, column = to = tuple(
            Number(
                f"The {axis} that {symbol!r} leads to", default=0, high=size - 1, whole=True
            ).check(i)
            for axis, size, i in zip(("row", "column"), (len(rows), len(rows[0])), to, strict=True)
        )
        if rows[row][column] == WALL:
            raise GridRLError(
                f"The teleport {symbol!r} would lead into the wall at row {row + 1} from the top, "
                f"column {column + 1} from the left. Move one of them."
            )
    elif not isinstance(to, str | None) or to not in (None, "end", "start"):
        raise GridRLError(f'{symbol!r} leads to {quote(to)}. Use "end", "start" or [row, column].')
    elif to == "start" and symbol in (text := "".join(rows)) and START not in text:
        row, column = divmod(text.index(symbol), len(rows[0]))
        raise GridRLError(
            f"Row {row + 1}, column {column + 1}: {symbol!r} returns to the start, but the map has "
            "none. Add an S."
        )
    return Cell(reward, to)


def _checked_change(world: World) -> Change | None:
    change: Any = world.change
    if change is None:
        return None
    if isinstance(change, Mapping) and set(change) == set(Change._fields):
        change = Change(**change)
    if not isinstance(change, Change):
        raise GridRLError('"change" must look like {"after_steps": 1000, "map": ["S.."]}.')
    with errors_at("In the map after the change"):
        rows = _checked_map(change.map)
        if (len(rows), len(rows[0])) != world.shape:
            raise GridRLError(f"It must be {world.shape[0]}×{world.shape[1]}, as the first map is.")
        _checked_cells(world.cells, rows)
    return Change(AFTER_STEPS.check(change.after_steps), rows)


def _checked_wind(wind: Any, columns: int) -> tuple[int, ...] | None:
    if wind is None:
        return None
    wind = wind.tolist() if isinstance(wind, np.ndarray) else wind
    if not isinstance(wind, list | tuple) or len(wind) != columns:
        raise GridRLError(
            f"The wind is {quote(wind)}. Give {columns} numbers, one for each column."
        )
    push = Number("A column's wind", default=0, low=-MAX_SIDE, high=MAX_SIDE, whole=True)
    pushes = tuple(map(push.check, wind))
    return pushes if any(pushes) else None
