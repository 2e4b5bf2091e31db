"""Making the job for a call or for a batch, from whatever the cache already has."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from copy import copy
from functools import partial

from gridrl.experiments.batches import Batch, Results
from gridrl.experiments.trials import run_trial
from gridrl.ui.server.cache import key_of, peek, remembered, store
from gridrl.ui.server.pool import FIRST_PICTURE, FULL_RESULT, Job, Pool
from gridrl.ui.server.tasks import Compressed, Progress, Task

RANK_STEPS = 6_000_000  # after every so many steps, a job goes behind the jobs that have had fewer


def call_job(key: str, task: Task, early: Task | None, light: bool, held: Compressed | None) -> Job:
    """See `Rerun.call`. `held` is the early or the stopped result, if the session has either."""
    first_task = partial(Compressed.result_of, early or task)
    full_task = partial(Compressed.result_of, task)
    if cached_result := peek(key):
        return Job(cached_result)
    if light and not held:
        first_key = f"{key} early" if early else key
        held = remembered(first_key, first_task)
    if held and (held.complete or not early):
        return Job(held)

    def work(pool: Pool, job: Job) -> Iterator[Compressed]:
        result = held or pool.submit(job, first_task, FIRST_PICTURE).result()
        if early and not result.complete:
            job.share = 0  # the bar starts again for the full task
            yield result
            result = pool.submit(job, full_task, FULL_RESULT).result()
        store(key, result)
        yield result

    return Job(held, work)


def stopped_job(job: Job) -> Job:
    """One visitor's copy of what a job has done. Other visitors may go on with the job itself."""

    def fetch_result_so_far(pool: Pool, own_job: Job) -> Iterator[object]:
        yield job.result_so_far()

    work = fetch_result_so_far if job.offers_partial else None
    own_job = Job(job.result, work)
    own_job.share = job.share
    return own_job


class BatchJob(Job):
    def share_with(self, running: list[Progress]) -> float:
        running_trials = sum(progress.share for progress in running)
        # Trials that run side by side may each spend the whole budget, so only the longest counts.
        running_steps = max((progress.steps for progress in running), default=0)
        return self.result.share(running_trials, running_steps)


def batch_job(batch: Batch) -> Job:
    """The job's results are copies of the batch, which stay as they are while a page draws."""

    def work(pool: Pool, job: Job) -> Iterator[Batch]:
        submitted: set[Future[Results]] = set()
        most_submitted = pool.workers + 2  # so that no worker waits for its next chunk
        try:
            while not batch.finished:
                rank = _rank_of_next_chunk(batch)
                chunk = batch.next_chunk() if len(submitted) < most_submitted else None
                if chunk:
                    submitted.add(pool.submit(job, chunk, rank))
                    continue
                done, submitted = wait(submitted, return_when=FIRST_COMPLETED)
                for future in done:
                    batch.add(future.result())
                job.share = max(job.share, batch.share())
                yield copy(batch)
        finally:
            _store_trials(batch)

    job = BatchJob(copy(batch), None if batch.finished else work)
    job.share = batch.share()
    return job


def _rank_of_next_chunk(batch: Batch) -> int:
    if batch.on_first_seed:
        return FIRST_PICTURE
    return FULL_RESULT + batch.work // RANK_STEPS


def cached_trials(batch: Batch) -> Results:
    by_entry = [peek(key) or {} for key in _trial_keys(batch)]
    return batch.numbered(by_entry)


def _store_trials(batch: Batch) -> None:
    for key, trials in zip(_trial_keys(batch), batch.by_seed(), strict=True):
        earlier_trials = peek(key) or {}
        store(key, earlier_trials | trials)


def _trial_keys(batch: Batch) -> list[str]:
    """Trials are cached by entry, so that another entry or more seeds add only the new runs."""
    return [
        key_of(run_trial, batch.world, entry.algorithm, entry.settings, batch.kept_seeds)
        for entry in batch.entries
    ]
