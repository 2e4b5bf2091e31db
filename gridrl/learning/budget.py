"""How long a run goes on: its episodes, and the work that it may do."""

from array import array
from collections.abc import Iterator
from math import inf

from gridrl.mdp.sampling import Sampler
from gridrl.progress import report

REPORT_STEPS = 20_000  # the work between two reports of progress


class Budget:
    """Work is the updates (real steps, planned updates and trace updates) and their overhead."""

    def __init__(
        self, experience: Sampler, episodes: int, limit: int | None, total_steps: int | None = None
    ) -> None:
        """`limit` bounds the work, and `total_steps` bounds the real steps."""
        self.experience = experience
        self.total_episodes = episodes
        self.total_steps = total_steps
        self.limit = limit or inf
        self.steps = 0
        self.work = 0
        self.overhead = 0  # the part of the work that is not updates
        self.work_by = array("q")  # the work by the end of each episode, less the overhead
        self.step_work = 1  # the work of one real step, which is more with features
        self.progress = 0.0  # from 0 in the first episode to 1 in the last
        self.complete = False  # True once the whole run has been made within the limit
        self.diverged = False
        self._reported = 0
        self._report_at = REPORT_STEPS

    def episodes(self) -> Iterator[int]:
        """Each episode's number. The caller runs the episode, and its steps are then counted."""
        experience = self.experience
        last_episode = max(self.total_episodes - 1, 1)
        for number in range(self.total_episodes):
            if self.steps == self.total_steps or self.diverged:
                break
            if self.work >= self.limit:
                return
            self.progress = number / last_episode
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
        was_cut_short = experience.cap <= 0
        self.complete = self.diverged or not was_cut_short

    def stop_diverged(self) -> None:
        self.diverged = True
        self._cut_episode_short()

    def _cut_episode_short(self) -> None:
        self.experience.cap = 0  # truncates the episode at its next step

    def spend(self, work: int) -> None:
        self.work += work
        if self.work >= self._report_at:
            self.report()
            if self.work >= self.limit:
                self._cut_episode_short()

    def spend_overhead(self, work: int) -> None:
        self.overhead += work
        self.spend(work)

    def report(self) -> None:
        unreported = self.work - self._reported
        self._reported = self.work
        self._report_at = self.work + REPORT_STEPS
        report(unreported, self.progress)
