"""How long a run goes on: its episodes, and the work that it may do."""

from collections.abc import Iterator
from math import inf

from gridrl.progress import report
from gridrl.worlds.sampling import Sampler

REPORT_STEPS = 20_000


class Budget:
    """Work is counted in real steps, planned updates and trace updates."""

    def __init__(self, experience: Sampler, episodes: int, limit: int | None) -> None:
        self.experience, self.total, self.limit = experience, episodes, limit or inf
        self.work = 0
        self.complete = False  # True once every episode has run within the limit
        self._reported, self._report_at = 0, REPORT_STEPS

    def episodes(self) -> Iterator[int]:
        steps = self.experience.steps
        for number in range(self.total):
            if self.work >= self.limit:
                return
            yield number
            self.work += steps[-1]
            if self.work >= self._report_at:
                self.report()
        self.complete = self.experience.cap > 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.work >= self._report_at:
            self.report()
            if self.work >= self.limit:
                self.experience.cap = 0  # truncates the episode at its next step

    def report(self) -> None:
        work, self._reported = self.work - self._reported, self.work
        self._report_at = self.work + REPORT_STEPS
        report(work, len(self.experience.steps) / self.total)
