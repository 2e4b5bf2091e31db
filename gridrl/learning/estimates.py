"""What holds the estimates: a table, with the update that every algorithm shares.

Tables are plain lists, as NumPy is ten times slower at one number at a time. A table has an entry
for each state, and then an entry for the terminal state, which stays 0.
"""

from collections.abc import Callable

from gridrl.learning.schedules import Schedule
from gridrl.mdp.model import Array, as_array, as_lists

Table = list[list[float]]
Pair = tuple[int, int]  # a state and an action
UpdateRule = Callable[..., float]
Ahead = float | None  # the estimate that follows a target's rewards. Only a replay uses it.

DIVERGED = 1e60


class LargestChange:
    """The largest single update of this episode, in any table. Past a limit, it stops the run."""

    def __init__(self, stop: Callable[[], None]) -> None:
        self.size = 0.0
        self.limit = DIVERGED
        self.stop = stop

    def record(self, size: float) -> None:
        self.size = size
        if size > self.limit:
            self.stop()


class Estimates:
    """Q(s, a) for each state and each action that it allows. V(s) is a table with one action."""

    def __init__(
        self, initial: Array, allowed: Array, alpha: float | str, largest: LargestChange
    ) -> None:
        n_states, n_actions = initial.shape
        self.initial = initial
        self.allowed = allowed
        self.largest = largest
        terminal_values = [0.0] * n_actions
        self.values: Table = [*as_lists(initial, allowed), terminal_values]
        self.updated = [False] * n_states
        # α is scale × n^power, at an estimate's n-th real update.
        self.schedule = Schedule.of(alpha)
        self.scale = self.schedule.start
        self.power = -self.schedule.speed if self.schedule.kind == "count" else 0.0
        self.counts = [[0.0] * n_actions for _ in self.values]
        self.update = self._updater()

    def start_episode(self, episode: int, progress: float) -> None:
        self.scale = self.schedule.at(episode, progress)

    def next_step_size(self, s: int, a: int) -> float:
        """Counts one more real update of this estimate, and gives that update's α."""
        n = self.counts[s][a] + 1.0
        self.counts[s][a] = n
        return self.scale * n**self.power

    def step_size(self, s: int, a: int) -> float:
        """α as it stands, for a planned update. Planned updates are not counted."""
        if not self.power:
            return self.scale
        n = self.counts[s][a] or 1.0
        return self.scale * n**self.power

    def _updater(self) -> UpdateRule:
        # `update` runs at every step, and local names are quicker to read than attributes.
        Q = self.values
        updated = self.updated
        largest = self.largest
        counts = self.counts
        power = self.power
        constant = self.scale if self.schedule.kind == "constant" else None

        def update(
            s: int, a: int, target: float, ahead: Ahead = None, alpha: float | None = constant
        ) -> float:
            """Q(s, a) ← Q(s, a) + α [target − Q(s, a)]. Returns α."""
            if alpha is None:  # next_step_size, written out: the call would cost a tenth of a step
                counted = counts[s]
                n = counted[a] + 1.0
                counted[a] = n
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
