"""The trials of a comparison or a study, handed out in chunks and gathered in order.

Trials are numbered seed by seed: every entry's first seed, then every entry's second, and so on.
A budget keeps the whole seeds that fit in it, in that order. So the result does not depend on how
many workers there are, or on which worker finishes first.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import NamedTuple

from gridrl.errors import OverBudget
from gridrl.experiments.trials import Entry, Trial, Unfinished, run_trial
from gridrl.parameters import Number
from gridrl.progress import part, report, shown_when_long
from gridrl.worlds.base import AnyWorld, as_world

CHUNK_WORK = 150_000  # the steps in a chunk, which take about a tenth of a second
TRIAL_OVERHEAD = 3000  # setting a trial up takes as long as this many steps
KEPT_SEEDS = 10  # a comparison keeps the final tables of this many seeds
SECONDS_TO_JUDGE_SPEED = 0.05
SECONDS_WORTH_WORKERS = 1.2  # with more work left than this, starting workers pays
ALL_CORES = -1  # as joblib's n_jobs
N_JOBS = Number("n_jobs", low=-4096, high=4096, whole=True, unset="as needed")

Results = dict[int, Trial | Unfinished]  # by the trial's number


class PlannedTrial(NamedTuple):
    entry: Entry  # with the trial's own seed among its settings
    keep_result: bool


@dataclass(frozen=True, eq=False)
class Chunk:
    """Some trials to run, with all that a worker process needs to run them."""

    world: AnyWorld
    trials: dict[int, PlannedTrial]  # by number
    budget: float

    def __call__(self) -> Results:
        """Run the trials in order, until the budget is spent."""
        results: Results = {}
        budget_left = self.budget
        for number, trial in self.trials.items():
            result = run_trial(self.world, trial.entry, budget_left, trial.keep_result)
            results[number] = result
            budget_left -= result.work
            if budget_left < 0:
                break
        return results


class Batch:
    """A trial for each seed of each entry. Call `run`, or use `next_chunk` and `add`.

    Results may come back in any order. A trial is *gathered* once its result and the results of
    all earlier trials are back, and their work together fits in the budget.
    """

    def __init__(
        self,
        world: AnyWorld,
        entries: list[Entry],
        seeds: int,
        budget: int | None,
        kept_seeds: int = 0,
    ) -> None:
        self.world = as_world(world)
        self.entries = entries
        self.seeds = seeds
        self.kept_seeds = kept_seeds  # the final tables of the first so many seeds are kept
        self.budget = budget or inf
        self.size = seeds * len(entries)  # the number of trials
        self.results: Results = {}
        self.gathered = 0
        self.work = 0  # of the gathered trials, and of the trial that broke the budget, if any
        self._handed_out = 0

    @property
    def finished(self) -> bool:
        return self.gathered == self.size or self.work > self.budget

    @property
    def seeds_done(self) -> int:
        return self.gathered // len(self.entries)

    @property
    def on_first_seed(self) -> bool:
        """Whether a trial of the first seed is still waiting to be handed out."""
        return self._handed_out < len(self.entries) and self.seeds_done == 0

    def share(self, running_trials: float = 0, running_work: int = 0) -> float:
        """How near the batch is to its last trial, or to the end of its budget.

        Trials that are under way count as `running_trials` whole trials, and `running_work` steps.
        """
        of_trials = (min(len(self.results), self.size) + running_trials) / self.size
        of_budget = (self.work + running_work) / self.budget
        return max(of_trials, of_budget)

    def next_chunk(self) -> Chunk | None:
        """The next trials to run, or None if no more are needed."""
        trials: dict[int, PlannedTrial] = {}
        chunk_size = self._chunk_size()
        while not self.finished and self._handed_out < self.size and len(trials) < chunk_size:
            number = self._handed_out
            self._handed_out += 1
            if number not in self.results:
                trials[number] = self._planned_trial(number)
        if not trials:
            return None
        return Chunk(self.world, trials, self.budget - self.work)

    def _chunk_size(self) -> int:
        """Trials go one at a time during the first seed, and until a trial's cost is known."""
        if self._handed_out < len(self.entries) or self.gathered == 0:
            return 1
        work_per_trial = self.work / self.gathered + TRIAL_OVERHEAD
        return max(1, int(CHUNK_WORK / work_per_trial))

    def _planned_trial(self, number: int) -> PlannedTrial:
        seed_offset, entry_index = divmod(number, len(self.entries))
        entry = self.entries[entry_index]
        seeded = entry.with_setting("seed", entry.settings["seed"] + seed_offset)
        return PlannedTrial(seeded, keep_result=seed_offset < self.kept_seeds)

    def add(self, results: Mapping[int, Trial | Unfinished]) -> None:
        """Take these results in, and gather as many trials as can now be gathered."""
        self.results |= results
        while not self.finished and self.gathered in self.results:
            result = self.results[self.gathered]
            fits = self.work + result.work <= self.budget
            if fits and isinstance(result, Unfinished):
                # A smaller budget than this batch's stopped the trial, so it must be run again.
                del self.results[self.gathered]
                break
            self.work += result.work
            if fits:
                self.gathered += 1

    def resume(self, known: Mapping[int, Trial | Unfinished]) -> None:
        """Start from the trials of an earlier batch, whose budget may have been smaller."""
        self.add(known)
        # A later trial that was stopped would be taken for done. Forget it, so that it runs again.
        self.results = {
            number: trial
            for number, trial in self.results.items()
            if isinstance(trial, Trial) or number <= self.gathered
        }

    def by_seed(self) -> list[Results]:
        """For each entry, its results, keyed by how far each seed is from the entry's first."""
        by_seed: list[Results] = [{} for _ in self.entries]
        for number, result in self.results.items():
            seed_offset, entry_index = divmod(number, len(self.entries))
            by_seed[entry_index][seed_offset] = result
        return by_seed

    def numbered(self, by_seed: list[Results]) -> Results:
        """The reverse of `by_seed`."""
        results: Results = {}
        for entry_index, entry_results in enumerate(by_seed):
            for seed_offset, result in entry_results.items():
                results[seed_offset * len(self.entries) + entry_index] = result
        return results

    def by_entry(self) -> list[list[Trial]]:
        """For each entry, its trials on the seeds that every entry has done."""
        if self.seeds_done == 0:
            raise OverBudget(
                f"One seed of these entries takes more than the limit of {self.budget:,} steps. "
                "Use fewer episodes, or a lower step cap."
            )
        n_entries = len(self.entries)
        by_entry: list[list[Trial]] = [[] for _ in self.entries]
        for number in range(self.seeds_done * n_entries):
            trial = self.results[number]
            assert isinstance(trial, Trial)  # an unfinished trial is never gathered
            by_entry[number % n_entries].append(trial)
        return by_entry

    def run(self, n_jobs: int | None = None) -> "Batch":
        """With no `n_jobs`, start in this process, and move to all cores once that is worth it."""
        if N_JOBS.check(n_jobs) == 0:
            raise N_JOBS.refuse(n_jobs, "a number of workers, or −1 for all cores")
        with shown_when_long():
            if n_jobs in (None, 1):
                self._run_here(may_hand_over=n_jobs is None)
            if not self.finished:
                self._run_on_workers(n_jobs)
        return self

    def _run_here(self, may_hand_over: bool) -> None:
        began = perf_counter()
        while chunk := self.next_chunk():
            with part(self.gathered, self.size):
                self.add(chunk())
            self._report_progress()
            if may_hand_over and self._is_worth_workers(perf_counter() - began):
                return

    def _is_worth_workers(self, seconds_so_far: float) -> bool:
        """Whether the rest would take long, at the speed of the trials so far."""
        if seconds_so_far <= SECONDS_TO_JUDGE_SPEED:
            return False
        trials_in_budget = self.gathered * self.budget / max(self.work, 1)
        trials_left = min(self.size, trials_in_budget) - self.gathered
        seconds_left = trials_left * seconds_so_far / max(self.gathered, 1)
        return seconds_left > SECONDS_WORTH_WORKERS

    def _run_on_workers(self, n_jobs: int | None) -> None:
        from joblib import Parallel, delayed, parallel

        # The caller may have chosen both with joblib.parallel_config.
        backend, configured_jobs = parallel.get_active_backend()
        workers = Parallel(
            n_jobs or configured_jobs or ALL_CORES,
            # The budget needs results as they come, which "multiprocessing" cannot give.
            backend=None if backend.supports_return_generator else "loky",
            batch_size=1,
            return_as="generator_unordered",
        )
        chunks = iter(self.next_chunk, None)  # calls next_chunk until it returns None
        for results in workers(delayed(chunk)() for chunk in chunks):
            self.add(results)
            self._report_progress()

    def _report_progress(self) -> None:
        report(0, self.gathered / self.size)
