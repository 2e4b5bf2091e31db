"""Writing an episode down by watching an algorithm, which need not know that it is watched.

An update names only its state, action and target. The recorder learns the rest from what it hands
to the algorithm: a state that knows its step, and a γ that notes what it multiplies.
"""

from collections.abc import Callable, Iterator
from math import isclose
from typing import Any

from gridrl.learning.replay import Replay, Skip, Update
from gridrl.worlds.model import Model
from gridrl.worlds.sampling import Move, Step


class RecordingOver(Exception):
    """Raised through the algorithm to stop it."""


class _Visit(int):
    """A state, with the step of the episode at which it was left."""

    step: int


class _Discount(float):
    recorder: "Recorder"

    def __mul__(self, other: Any) -> Any:
        if self.recorder.on:
            self.recorder.discounted.append(other)
        return float(self) * other

    __rmul__ = __mul__


class Recorder:
    def __init__(self, model: Model, max_events: int | None = None) -> None:
        self.model, self.max_events = model, max_events
        self.on = False
        self.discounted: list[float] = []  # what γ has multiplied since the last update
        self._notes: dict[str, Any] = {}
        self._later: Update | None = None  # the last real update

    def start(self, replay: Replay) -> None:
        self.replay, self.on = replay, True

    def gamma(self) -> float:
        gamma = _Discount(self.model.world.gamma)
        gamma.recorder = self
        return gamma

    def steps(self, episode: Iterator[Step]) -> Iterator[Step]:
        for t, (s, *rest) in enumerate(episode):
            visit = _Visit(s)
            visit.step = t
            yield visit, *rest

    def watched(self, name: str, values: Any, update: Callable[..., float]) -> Callable[..., float]:
        def recorded(s: int, a: int, target: float, *alpha: float | None) -> float:
            if not self.on:
                return update(s, a, target, *alpha)
            old = values[s][a]
            step_size = update(s, a, target, *alpha)
            action = None if name == "V" else self.model.world.actions[a]
            step = getattr(s, "step", len(self.replay.moves) - 1)
            numbers = old, target, target - old, step_size, values[s][a]
            self._updated(Update(self.model.positions[s], action, *numbers, name, step))
            return step_size

        return recorded

    def note(self, **fields: Any) -> None:
        """Fields of the next update, such as `weight`."""
        self._notes |= fields

    def plan(self, s: int, a: int, r: float, s_next: int) -> None:
        """The next update is planned, from this remembered step."""
        next_cell = None if s_next == self.model.terminal else self.model.positions[s_next]
        self.note(kind="planned", step=len(self.replay.moves) - 1, reward=r, next_cell=next_cell)

    def queue(self, waiting: list[tuple[tuple[int, int], float]]) -> None:
        cells, actions = self.model.positions, self.model.world.actions
        self.note(queue=tuple((cells[s], actions[a], priority) for (s, a), priority in waiting))

    def move(self, move: Move) -> None:
        self._add(move)
        self.replay.moves.append(move)

    def with_skips(self) -> Replay:
        """Marks the steps that Monte Carlo's backward pass went over, or stopped at."""
        replay, last = self.replay, len(self.replay.moves) - 1
        real = [update.step for update in replay if update.kind == "real"]
        if not replay.complete or not replay.events or real != sorted(set(real), reverse=True):
            return replay
        events, due = list(replay.events), last
        replay.events.clear()
        for event in events:
            if isinstance(event, Update) and event.kind == "real":
                replay.events += [Skip(step, "revisit") for step in range(due, event.step, -1)]
                due = event.step - 1
            replay.events.append(event)
        if due >= 0:
            replay.events.append(Skip(due, "stop"))
        return replay

    def _updated(self, update: Update) -> None:
        update = update._replace(G=update.target)._replace(**self._notes)
        if update.kind == "real":
            moves = self.replay.moves
            update = update._replace(
                horizon=len(moves) - update.step,
                reward=moves[update.step].reward,
                next_cell=moves[-1].next_cell,
            )
        if update.kind == "planned" and self.discounted and update.G is not None:
            reward = update.G - self.model.world.gamma * self.discounted[-1]
            if not isclose(reward, update.reward, abs_tol=1e-12 * (1 + abs(update.G))):
                update = update._replace(reward=reward, bonus=reward - update.reward)
        if update.kind == "preference":
            update = update._replace(G=None)
        elif update.kind == "trace":
            update = update._replace(G=None, step=len(self.replay.moves) - 1)
        else:
            update = self._later = update._replace(next_estimate=self._next_estimate(update))
        self._notes, self.discounted = {}, []
        self._add(update)
        self.replay.append(update)

    def _next_estimate(self, update: Update) -> float | None:
        """G is built by G ← r + γG, from the next estimate or from the G of a later step."""
        discounted, later = self.discounted, self._later
        if not discounted and later and later.step < update.step:  # a pass forwards
            same_end = later.step + later.horizon == update.step + update.horizon
            return later.next_estimate if same_end else None
        if not discounted or update.G is None:
            return None
        if not isclose(
            update.G, update.reward + self.model.world.gamma * discounted[-1], abs_tol=1e-12
        ):
            return None
        if len(discounted) >= update.horizon:
            return float(discounted[-update.horizon])
        return later.next_estimate if later else None

    def _add(self, event: Move | Update) -> None:
        if len(self.replay.events) == self.max_events:
            self.replay.complete = False
            raise RecordingOver
        self.replay.events.append(event)
