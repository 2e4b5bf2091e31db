"""How long a run goes on: its episodes, and the work that it may do."""

from array import array
from collections.abc import Iterator
from math import inf

from gridrl.mdp.sampling import Sampler
from gridrl.progress import report

REPORT_STEPS = 20_000


class Budget:
    """Work is the updates (real steps, planned updates and trace updates) and their overhead."""

    def __init__(
        self, experience: Sampler, episodes: int, limit: int | None, total_steps: int | None = None
    ) -> None:
        self.experience, self.total, self.limit = experience, episodes, limit or inf
        self.total_steps, self.steps = total_steps, 0
        self.work = 0
        self.overhead = 0  # the part of the work that is not updates
        self.work_by = array("q")  # the end of each episode, less the overhead
        self.progress = 0.0  # from 0 in the first episode to 1 in the last
        self.complete = False  # True once the whole run has been made within the limit
        self.step_work = 1  # what a real step counts as; it is more with features
        self.diverged = False
        self._reported, self._report_at = 0, REPORT_STEPS

    def episodes(self) -> Iterator[int]:
        experience, last = self.experience, self.total - 1 or 1
        for number in range(self.total):
            if self.steps == self.total_steps or self.diverged:
                break
            if self.work >= self.limit:
                return
            self.progress = number / last
            if self.total_steps:
                self.progress = max(self.progress, self.steps / self.total_steps)
                experience.cap = min(experience.cap, self.total_steps - self.steps)
            yield number
            steps = experience.steps[-1]
            self.steps += steps
            self.work += steps * self.step_work
            self.overhead += steps * (self.step_work - 1)
            self.work_by.append(self.work - self.overhead)
            if self.work >= self._report_at:
                self.report()
        self.complete = experience.cap > 0 or self.diverged

    def stop_diverged(self) -> None:
        self.diverged, self.experience.cap = True, 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.work >= self._report_at:
            self.report()
            if self.work >= self.limit:
                self.experience.cap = 0  # truncates the episode at its next step

    def spend_overhead(self, work: int) -> None:
        self.overhead += work
        self.spend(work)

    def report(self) -> None:
        work, self._reported = self.work - self._reported, self.work
        self._report_at = self.work + REPORT_STEPS
        report(work, self.progress)
