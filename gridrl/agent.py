"""What every algorithm is given: its tables, a way to update them, and experience to learn from.

Stepping, ε-greedy choice, the schedules and the step cap are written once, here. This is the
inner loop of all learning, so it keeps to plain lists, tuples and local names.
"""

from bisect import bisect
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from math import floor, inf
from random import Random
from typing import Any, NamedTuple

from gridrl.errors import GridRLError
from gridrl.model import Model, thresholds
from gridrl.progress import report
from gridrl.recording import Recorder

Table = list[list[float]]
Step = tuple[Any, ...]  # (s, a, r, s_next), and a_next when looking ahead

FINAL_EPSILON = 0.05
REPORT_STEPS = 20_000
DIVERGED = 1e60


class Schedule(NamedTuple):
    """How α and ε decay when they are left out."""

    alpha_power: float  # α is the estimate's number of updates, to minus this power
    epsilon_power: float  # ε − FINAL_EPSILON follows the share of episodes left, to this power


# On-policy targets move as ε falls, so ε falls early and old targets are forgotten fast.
ON_POLICY = Schedule(0.6, 8)
OFF_POLICY = Schedule(0.8, 1)
SAMPLE_AVERAGE = Schedule(1, 8)


class Agent:
    """States and actions are numbers from 0. `s_next == agent.end` when an episode has ended."""

    def __init__(
        self,
        model: Model,
        settings: dict[str, Any],
        schedule: Schedule,
        pauses: Container[int],
        pause: Callable[["Agent"], None],
    ) -> None:
        """`pause` is called before each episode whose number is in `pauses`."""
        self._model, self._settings, self._schedule = model, settings, schedule
        self._pauses, self._pause = pauses, pause
        self._budget = settings["budget"] or inf
        self._cap = settings["max_steps"]
        self._unreported = 0
        self.gamma, self.end = model.world.gamma, model.end
        self.actions = range(model.world.moves)
        self.random = Random(settings["seed"]).random
        self.alpha: float | None = settings.get("alpha")  # None while it decays
        self.epsilon = 0.0
        self.recorder: Recorder | None = None

        self.returns: list[float] = []
        self.steps: list[int] = []
        self.changes: list[float] = []
        self.cut: list[bool] = []
        self.visits = [0] * model.end
        self.work = 0  # real steps and side updates
        self.largest_change = 0.0
        self.known = [False] * model.end  # True once updated

        self.Q, self.update = self.new_table("Q")

    def state_values(self) -> tuple[list[float], Callable[..., float]]:
        """For a prediction: V, and `update(s, target)`."""
        V = [self._settings["initial_value"]] * self.end + [0.0]
        self.Q = [[value] for value in V]  # the agent's table, with one nameless action
        update = self._updater("V", self.Q)

        def update_value(s: int, target: float, alpha: float | None = self.alpha) -> float:
            alpha = update(s, 0, target, alpha)
            V[s] = self.Q[s][0]
            return alpha

        return V, update_value

    def new_table(self, name: str) -> tuple[Table, Callable[..., float]]:
        """A table of action values, and the function that updates it."""
        row = [self._settings["initial_value"]] * len(self.actions)
        table = [row.copy() for _ in range(self.end)] + [[0.0] * len(row)]
        return table, self._updater(name, table)

    def _updater(self, name: str, Q: Table) -> Callable[..., float]:
        counts = [[0.0] * len(row) for row in Q]
        constant, decay, known = self.alpha, -self._schedule.alpha_power, self.known

        def update(s: int, a: int, target: float, alpha: float | None = constant) -> float:
            """Move Q(s, a) toward the target, and return the step size used."""
            if alpha is None:
                counts[s][a] = n = counts[s][a] + 1.0
                alpha = n**decay
            q = Q[s]
            old = q[a]
            change = alpha * (target - old)
            q[a] = old + change
            known[s] = True
            if change > self.largest_change or -change > self.largest_change:
                self._saw_change(abs(change))
            if self.recorder is not None:
                self.recorder.update(name, s, a, old, target, alpha, q[a])
            return alpha

        return update

    def side_update(self, kind: str, s: int, a: int, target: float, *alpha: float) -> None:
        """An update that no real step paid for, such as a planned one. It counts as work."""
        if self.recorder:
            self.recorder.note(kind=kind)
        self.update(s, a, target, *alpha)
        self._spend(1)

    def greedy(self, q: Sequence[float]) -> int:
        """The index of the greatest value. Ties are broken at random."""
        best = max(q)
        ties = [a for a, value in enumerate(q) if value == best]
        return ties[floor(self.random() * len(ties))]

    def draw(self, counts: Mapping[Any, int]) -> Any:
        """One of the keys, in proportion to its count."""
        left = self.random() * sum(counts.values())
        for key in counts:
            if (left := left - counts[key]) < 0:
                break
        return key

    def expected(self, q: Sequence[float]) -> float:
        """Σ π(a) q(a) under the ε-greedy policy."""
        return (1 - self.epsilon) * max(q) + self.epsilon * sum(q) / len(q)

    def episodes(
        self, policy: Table | None = None, *, look_ahead: bool = False, exploring: bool = False
    ) -> Iterator[Iterator[Step]]:
        """Episodes under a fixed policy, or else ε-greedy on Q, each an iterator of steps.

        With `look_ahead`, a step ends with the action that is really taken next.
        With `exploring`, an episode starts from a random state and action.
        """
        total, epsilon = self._settings["episodes"], self._settings.get("epsilon", 0.0)
        starts, random = range(self.end) if exploring else self._model.starts, self.random
        play = self._player(policy and [thresholds(row) for row in policy], look_ahead)
        self.epsilon = epsilon
        for number in range(total):
            if number in self._pauses:
                self._pause(self)
            if epsilon is None:
                left = (1 - number / max(total - 1, 1)) ** self._schedule.epsilon_power
                self.epsilon = FINAL_EPSILON + (1 - FINAL_EPSILON) * left
            self.largest_change = 0.0
            s = starts[floor(random() * len(starts))]
            episode = play(s, floor(random() * len(self.actions)) if exploring else None)
            yield episode
            for _ in episode:  # an algorithm that stops reading still lives the episode out
                pass
            self.changes.append(self.largest_change)
            self._spend(self.steps[-1])
            if self.work >= self._budget:
                return

    def _player(self, policy: Table | None, look_ahead: bool) -> Callable[..., Iterator[Step]]:
        outcomes, slips, end = self._model.outcomes, self._model.slips, self.end
        Q, visits, random, choices = self.Q, self.visits, self.random, float(len(self.actions))
        certain = bool(self._model.mix.diagonal().min() == 1)

        def play(s_next: int, given: int | None) -> Iterator[Step]:
            epsilon, recorder = self.epsilon, self.recorder
            s, a, r, t, earned = s_next, 0, 0.0, 0, 0.0
            while s_next != end:
                # Choosing is written in line, as a call here would cost a tenth of all learning.
                if policy is not None:
                    a_next = bisect(policy[s_next], random())
                elif random() < epsilon:
                    a_next = floor(random() * choices)
                else:
                    q = Q[s_next]
                    best = max(q)
                    if q.count(best) == 1:
                        a_next = q.index(best)
                    else:  # a tie: draw until one of the best comes up
                        while q[a_next := floor(random() * choices)] < best:
                            pass
                if not t:
                    a_next = a_next if given is None else given
                elif look_ahead:
                    yield s, a, r, s_next, a_next
                if t >= self._cap:
                    break
                s, a = s_next, a_next
                outcome = a if certain else bisect(slips[a], random())
                r, s_next = outcomes[s][outcome]
                t += 1
                earned += r
                visits[s] += 1
                if recorder is not None:
                    recorder.move(s, a, outcome)
                if not look_ahead:
                    yield s, a, r, s_next
            if look_ahead and s_next == end:
                yield s, a, r, s_next, 0
            self.returns.append(earned)
            self.steps.append(t)
            self.cut.append(s_next != end)

        return play

    def _spend(self, steps: int) -> None:
        self.work += steps
        self._unreported += steps
        if self._unreported >= REPORT_STEPS:
            self.report()
            if self.work >= self._budget:
                self._cap = 0  # cuts the episode at its next step

    def report(self) -> None:
        steps, self._unreported = self._unreported, 0
        report(steps, len(self.steps) / self._settings["episodes"])

    def _saw_change(self, size: float) -> None:
        self.largest_change = size
        if size > DIVERGED:
            raise GridRLError("The estimates grew without bound. Lower α, λ or γ.")
