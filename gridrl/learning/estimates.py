"""What holds the estimates: a table, with the update that every algorithm shares.

Tables are plain lists, as NumPy is ten times slower at one number at a time. Each has one entry
more than there are states. That is the terminal state's, and stays 0.
"""

from collections.abc import Callable

from gridrl.learning.schedules import Schedule
from gridrl.mdp.model import Array, as_array, as_lists

Table = list[list[float]]
UpdateRule = Callable[..., float]
Ahead = float | None  # the estimate that follows a target's rewards. Only a replay uses it.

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
    """Q(s, a) for each state and each action that it allows. V(s) is a table with one action."""

    def __init__(
        self, initial: Array, allowed: Array, alpha: float | str, largest: LargestChange
    ) -> None:
        self.initial, self.allowed = initial, allowed
        self.schedule, self.largest = Schedule.of(alpha), largest
        self.values: Table = [*as_lists(initial, allowed), [0.0] * initial.shape[1]]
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

        def update(
            s: int, a: int, target: float, ahead: Ahead = None, alpha: float | None = constant
        ) -> float:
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
        return as_array(self.values[:-1], self.allowed)
