"""The trials of a comparison or a study, handed out in chunks and gathered in order.

Trials are numbered seed by seed. A budget keeps the whole seeds that fit in it, in that order, so
the result does not depend on how many workers there are or on which of them finishes first.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import cast

from gridrl.errors import OverBudget
from gridrl.experiments.trials import Entry, Trial, Unfinished, run_trial
from gridrl.parameters import Number
from gridrl.progress import part, report, shown_when_long
from gridrl.worlds.base import AnyWorld, as_world

CHUNK_WORK = 150_000  # about a tenth of a second
TRIAL_OVERHEAD = 3000  # steps that take as long as setting a trial up
KEPT_SEEDS = 10  # a comparison keeps the final tables of this many seeds
WORTH_WORKERS = 1.2  # seconds of work left, beyond which starting workers pays
N_JOBS = Number("n_jobs", low=-4096, high=4096, whole=True, unset="as needed")

Task = tuple[Entry, bool]  # a seeded entry, and whether to keep its result
Results = dict[int, Trial | Unfinished]


@dataclass(frozen=True, eq=False)
class Chunk:
    """Some trials to run. It holds all that a worker process needs."""

    world: AnyWorld
    trials: dict[int, Task]  # by number
    budget: float

    def __call__(self) -> Results:
        results, left = {}, self.budget
        for number, (entry, keep_result) in self.trials.items():
            results[number] = run_trial(self.world, entry, left, keep_result)
            if (left := left - results[number].work) < 0:
                break
        return results


class Batch:
    def __init__(
        self,
        world: AnyWorld,
        entries: list[Entry],
        seeds: int,
        budget: int | None,
        kept_seeds: int = 0,
    ) -> None:
        self.world, self.entries = as_world(world), entries
        self.seeds, self.kept_seeds = seeds, kept_seeds
        self.budget, self.size = budget or inf, seeds * len(entries)
        self.results: Results = {}
        self.gathered = self.work = 0  # of the trials that are in, with none missing before them
        self._handed_out = 0

    @property
    def finished(self) -> bool:
        return self.gathered == self.size or self.work > self.budget

    @property
    def seeds_done(self) -> int:
        return self.gathered // len(self.entries)

    def share(self, running_trials: float = 0, running_work: int = 0) -> float:
        """How near it is to its last trial, or to the end of its budget.

        Trials that are under way count as `running_trials` whole ones, and as `running_work` steps.
        """
        of_trials = (min(len(self.results), self.size) + running_trials) / self.size
        of_budget = (self.work + running_work) / self.budget
        return max(of_trials, of_budget)

    def next_chunk(self) -> Chunk | None:
        """None if every trial has been handed out. The first seed's go one at a time."""
        trials: dict[int, Task] = {}
        room = 1
        if self._handed_out >= len(self.entries) and self.gathered:
            room = max(1, int(CHUNK_WORK / (self.work / self.gathered + TRIAL_OVERHEAD)))
        while not self.finished and self._handed_out < self.size and len(trials) < room:
            number, self._handed_out = self._handed_out, self._handed_out + 1
            offset, index = divmod(number, len(self.entries))
            if number not in self.results:
                entry = self.entries[index]
                seeded = entry.with_setting("seed", entry.settings["seed"] + offset)
                trials[number] = seeded, offset < self.kept_seeds
        return Chunk(self.world, trials, self.budget - self.work) if trials else None

    @property
    def on_first_seed(self) -> bool:
        return self._handed_out < len(self.entries) and not self.seeds_done

    def add(self, results: Mapping[int, Trial | Unfinished]) -> None:
        self.results |= results
        while not self.finished and self.gathered in self.results:
            result = self.results[self.gathered]
            if isinstance(result, Unfinished) and self.work + result.work <= self.budget:
                del self.results[self.gathered]  # it was stopped by a smaller budget than this
                break
            self.work += result.work
            self.gathered += self.work <= self.budget

    def by_seed(self) -> list[Results]:
        """Each entry's results, by how far their seed is from its first."""
        tables: list[Results] = [{} for _ in self.entries]
        for number, result in self.results.items():
            offset, index = divmod(number, len(self.entries))
            tables[index][offset] = result
        return tables

    def numbered(self, by_seed: list[Results]) -> Results:
        """The reverse of `by_seed`."""
        return {
            offset * len(self.entries) + index: result
            for index, table in enumerate(by_seed)
            for offset, result in table.items()
        }

    def resume(self, known: Mapping[int, Trial | Unfinished]) -> None:
        """Start from the trials of an earlier batch, whose budget may have been smaller."""
        self.add(known)
        # One that was stopped further on would be taken for done, so it is run again.
        self.results = {
            number: trial
            for number, trial in self.results.items()
            if isinstance(trial, Trial) or number <= self.gathered
        }

    def by_entry(self) -> list[list[Trial]]:
        """The trials of the whole seeds that are done."""
        if not self.seeds_done:
            raise OverBudget(
                f"One seed of these entries takes more than the limit of {self.budget:,} steps. "
                "Use fewer episodes, or a lower step cap."
            )
        count = len(self.entries)
        trials = [cast(Trial, self.results[number]) for number in range(self.seeds_done * count)]
        return [trials[index::count] for index in range(count)]

    def run(self, n_jobs: int | None = None) -> "Batch":
        """With no `n_jobs`, it starts here, and moves to all cores once that is worth it."""
        if N_JOBS.check(n_jobs) == 0:
            raise N_JOBS.refuse(n_jobs, "a number of workers, or −1 for all cores")
        began = perf_counter()
        with shown_when_long():
            while n_jobs in (None, 1) and (chunk := self.next_chunk()):
                self._gather(chunk)
                elapsed = perf_counter() - began
                affordable = min(self.size, self.gathered * self.budget / max(self.work, 1))
                seconds_left = (affordable - self.gathered) * elapsed / max(self.gathered, 1)
                if n_jobs is None and elapsed > 0.05 and seconds_left > WORTH_WORKERS:
                    break
            if not self.finished:
                self._run_on_workers(n_jobs)
        return self

    def _gather(self, results: Callable[[], Mapping[int, Trial | Unfinished]]) -> None:
        with part(self.gathered, self.size):
            self.add(results())
        report(0, self.gathered / self.size)

    def _run_on_workers(self, n_jobs: int | None) -> None:
        from joblib import Parallel, delayed, parallel

        backend, configured_jobs = parallel.get_active_backend()  # a parallel_config has its say
        workers = Parallel(
            n_jobs or configured_jobs or -1,
            # The budget needs results as they come, which "multiprocessing" cannot give.
            backend=None if backend.supports_return_generator else "loky",
            batch_size=1,
            return_as="generator_unordered",
        )
        for results in workers(delayed(chunk)() for chunk in iter(self.next_chunk, None)):
            self._gather(results.copy)
