"""What an agent remembers of the world's transitions, to plan with."""

from collections.abc import Callable, Iterator
from math import floor
from typing import Any

from gridrl.learning.budget import Budget
from gridrl.learning.recorder import Recorder
from gridrl.worlds.sampling import Step


class _Outcomes:
    """What followed one state and action."""

    def __init__(self) -> None:
        self.total = 0
        self.counts: list[list[Any]] = []  # [count, step] for each distinct step


class LearnedModel:
    def __init__(self, random: Callable[[], float], recorder: Recorder, budget: Budget) -> None:
        self.random, self.recorder, self.budget = random, recorder, budget
        self.outcomes: dict[tuple[int, int], _Outcomes] = {}
        self.tried: list[_Outcomes] = []

    def add(self, s: int, a: int, r: float, s_next: int) -> None:
        if (seen := self.outcomes.get((s, a))) is None:
            seen = self.outcomes[s, a] = _Outcomes()
            self.tried.append(seen)
        seen.total += 1
        step = int(s), a, r, s_next
        for entry in seen.counts:
            if entry[1] == step:
                entry[0] += 1
                return
        seen.counts.append([1, step])

    def sample(self, count: int) -> Iterator[Step]:
        """Steps from random pairs that were tried, with outcomes as often as they were seen."""
        tried, random, recorder = self.tried, self.random, self.recorder
        pairs, recording = float(len(tried)), recorder.on
        for _ in range(count):
            seen = tried[floor(random() * pairs)]
            left = random() * seen.total
            for times, step in seen.counts:  # noqa: B007
                left -= times
                if left < 0:
                    break
            if recording:
                recorder.plan(*step)
            yield step
        self.budget.spend(count)
