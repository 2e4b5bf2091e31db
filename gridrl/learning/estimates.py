"""What holds the estimates: a table, with the update that every algorithm shares.

Tables are plain lists, as NumPy is ten times slower at one number at a time. Each has one row more
than the world has states. That row is the terminal state's, and stays 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridrl.errors import GridRLError
from gridrl.learning.schedules import Schedule
from gridrl.parameters import Number
from gridrl.worlds.model import Array, Model

Table = list[list[float]]
UpdateRule = Callable[..., float]


DIVERGED = 1e60


class LargestChange:
    """The largest single update of this episode, in any table. Past a limit, it stops the run."""

    def __init__(self, stop: Callable[[], None]) -> None:
        self.size, self.limit, self.stop = 0.0, DIVERGED, stop

    def saw(self, size: float) -> None:
        self.size = size
        if size > self.limit:
            self.stop()


class Estimates:
    """Q(s, a) for every state and action. V(s) is held as a table with one action."""

    def __init__(self, initial: Array, alpha: float | str, largest: LargestChange) -> None:
        self.initial, self.schedule, self.largest = initial, Schedule.of(alpha), largest
        self.values: Table = [*initial.tolist(), [0.0] * initial.shape[1]]
        self.updated = [False] * len(initial)
        # α is scale × n^power, at an estimate's n-th real update.
        self.scale = self.schedule.start
        self.power = -self.schedule.speed if self.schedule.kind == "count" else 0.0
        self.counts = [[0.0] * initial.shape[1] for _ in self.values]
        self.update = self._updater()

    def start_episode(self, episode: int, progress: float) -> None:
        self.scale = self.schedule.at(episode, progress)

    def next_step_size(self, s: int, a: int) -> float:
        """α for a real update of this estimate, which is counted."""
        counts = self.counts[s]
        counts[a] = n = counts[a] + 1.0
        return self.scale * n**self.power

    def step_size(self, s: int, a: int) -> float:
        """α as it stands. Planned updates use it, and do not wear it down."""
        return self.scale * (self.counts[s][a] or 1.0) ** self.power if self.power else self.scale

    def _updater(self) -> UpdateRule:
        Q, updated, largest = self.values, self.updated, self.largest
        counts, power = self.counts, self.power
        constant = self.scale if self.schedule.kind == "constant" else None

        def update(s: int, a: int, target: float, alpha: float | None = constant) -> float:
            """Q(s, a) ← Q(s, a) + α [target − Q(s, a)]. Returns α."""
            if alpha is None:  # next_step_size, written out: the call would cost a tenth of a step
                counted = counts[s]
                counted[a] = n = counted[a] + 1.0
                alpha = self.scale * n**power
            q = Q[s]
            old = q[a]
            change = alpha * (target - old)
            q[a] = old + change
            updated[s] = True
            size = change if change > 0.0 else -change
            if size > largest.size:
                largest.size = size
                if size > largest.limit:
                    largest.stop()
            return alpha

        return update

    def array(self) -> Array:
        return np.array(self.values[:-1], float)


@dataclass(frozen=True)
class InitialValue(Number):
    """One number, or a table laid out like a result's `values` or `q`."""

    def check(self, value: Any) -> Any:
        if not isinstance(value, list | tuple | np.ndarray):
            return super().check(value)
        try:
            table = np.nan_to_num(np.array(value, float), posinf=np.inf, neginf=-np.inf)
        except (TypeError, ValueError, OverflowError):
            raise self.refuse(value, "a number, or a table of numbers") from None
        super().check(float(abs(table).max(initial=0)))
        return table.tolist()

    def describe(self, value: Any) -> str:
        return "from a starting table" if isinstance(value, list) else super().describe(value)


def initial_table(model: Model, value: Any, width: int) -> Array:
    """(state, action). A table of V gives all of a state's actions its value."""
    table, shape = np.array(value, float), model.world.shape
    if not table.ndim:
        return np.full((model.n_states, width), table)
    if table.shape not in (shape, (*shape, width)):
        shapes = f"{shape} for V" + f", or {(*shape, width)} for Q" * (width > 1)
        raise GridRLError(f"The starting table has shape {table.shape}. It must be {shapes}.")
    return np.broadcast_to(
        model.from_grid(table).reshape(model.n_states, -1), (model.n_states, width)
    ).copy()
