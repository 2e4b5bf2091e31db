"""What holds the estimates: a table, with the update that every algorithm shares.

Tables are plain lists, as NumPy is ten times slower at one number at a time. Each has one row more
than the world has states. That row is the terminal state's, and stays 0.
"""

from collections.abc import Callable

import numpy as np

from gridrl.errors import GridRLError
from gridrl.learning.schedules import Schedule
from gridrl.model import Array

Table = list[list[float]]
Update = Callable[..., float]
DIVERGED = 1e60


class Estimates:
    """Q(s, a) for every state and action. V(s) is held as a table with one action."""

    def __init__(self, initial: Array, alpha: float | str) -> None:
        self.initial, self.schedule = initial, Schedule.of(alpha)
        self.values: Table = [*initial.tolist(), [0.0] * initial.shape[1]]
        self.updated = [False] * len(initial)
        self.largest_change = 0.0  # in this episode
        self.scale = self.schedule.start  # α is scale × n^power, after n updates of the estimate
        self.power = -self.schedule.speed if self.schedule.kind == "count" else 0.0
        self.counts = [[0.0] * initial.shape[1] for _ in self.values]
        self.update = self._updater()

    def start_episode(self, episode: int, progress: float) -> None:
        self.largest_change = 0.0
        if self.schedule.kind in ("power", "rate"):
            self.scale = self.schedule.at(episode, progress)

    def next_step_size(self, s: int, a: int) -> float:
        """α for a new update of this estimate, which is counted."""
        self.counts[s][a] += 1.0
        return self.step_size(s, a)

    def step_size(self, s: int, a: int) -> float:
        """α as it stands. Planned and trace updates use it, and do not wear it down."""
        return self.scale * (self.counts[s][a] or 1.0) ** self.power

    def _updater(self) -> Update:
        Q, updated, next_step_size = self.values, self.updated, self.next_step_size
        constant = self.scale if self.schedule.kind == "constant" else None

        def update(s: int, a: int, target: float, alpha: float | None = constant) -> float:
            """Q(s, a) ← Q(s, a) + α [target − Q(s, a)]. Returns α."""
            if alpha is None:
                alpha = next_step_size(s, a)
            q = Q[s]
            change = alpha * (target - q[a])
            q[a] += change
            updated[s] = True
            if change > self.largest_change or -change > self.largest_change:
                self.saw_change(abs(change))
            return alpha

        return update

    def saw_change(self, size: float) -> None:
        self.largest_change = size
        if size > DIVERGED:
            raise GridRLError("The estimates grew without bound, so the run was stopped.")

    def array(self) -> Array:
        return np.array(self.values[:-1], float)
