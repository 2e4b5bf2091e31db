"""One episode as the algorithm lived it: each move and each update, written down as it happens."""

from typing import Any, NamedTuple

from gridrl.model import Array, Model
from gridrl.world import Position


class Move(NamedTuple):
    cell: Position
    action: str
    direction: str  # the way really taken, before the wind
    arrival: Position  # where the move ends, before any jump
    reward: float
    next_cell: Position | None  # None when the episode ends


class Update(NamedTuple):
    cell: Position
    action: str | None  # None when a state's value is updated
    old: float
    target: float
    step_size: float
    new: float
    table: str  # "Q", "V", or one that the algorithm added
    step: int  # the move that it learns from, counted from 0
    kind: str = "real"  # or "planned" or "trace"
    G: float | None = None  # Monte Carlo's return
    weight: float | None = None  # the importance weight
    trace: float | None = None

    @property
    def error(self) -> float:
        return self.target - self.old


class Skip(NamedTuple):
    """A step that Monte Carlo passed over."""

    step: int
    reason: str
    G: float | None = None


class Replay(list[Update]):
    """An episode's updates in order. `events` has the moves and skips among them too."""

    def __init__(self, before: Array, known: Array) -> None:
        self.before = before  # the table at the episode's start, (state, action) or (state, 1)
        self.known = known  # the states updated by then
        self.events: list[Move | Update | Skip] = []
        self.moves: list[Move] = []
        self.complete = True  # False if the limit on events cut the recording short


class RecordingOver(Exception):
    """Raised through the algorithm to stop it."""


def describe_move(model: Model, s: int, a: int, outcome: int) -> Move:
    reward, s_next = model.outcomes[s][outcome]
    return Move(
        model.positions[s],
        model.world.actions[a],
        model.directions[outcome],
        model.position(model.arrives[outcome, s]),
        reward,
        None if s_next == model.end else model.positions[s_next],
    )


class Recorder:
    def __init__(self, model: Model, replay: Replay, max_events: int | None) -> None:
        self._model, self._replay, self._max_events = model, replay, max_events
        self._notes: dict[str, Any] = {}

    def note(self, **notes: Any) -> None:
        """Fields of the next update, such as `G` or `weight`."""
        self._notes |= notes

    def skip(self, step: int, reason: str, G: float | None = None) -> None:
        self._notes = {}
        self._add(Skip(step, reason, G))

    def move(self, s: int, a: int, outcome: int) -> None:
        move = describe_move(self._model, s, a, outcome)
        self._add(move)
        self._replay.moves.append(move)

    def update(self, table: str, s: int, a: int, *numbers: float) -> None:
        action = None if table == "V" else self._model.world.actions[a]
        notes: dict[str, Any] = {"table": table, "step": len(self._replay.moves) - 1} | self._notes
        old, target, step_size, new = numbers
        update = Update(self._model.positions[s], action, old, target, step_size, new, **notes)
        self._notes = {}
        self._add(update)
        self._replay.append(update)

    def _add(self, event: Move | Update | Skip) -> None:
        if len(self._replay.events) == self._max_events:
            self._replay.complete = False
            raise RecordingOver
        self._replay.events.append(event)
