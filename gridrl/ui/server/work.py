"""Making the job for a call or for a batch, from whatever the cache has of it."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from copy import copy
from functools import partial

from gridrl.experiments.batches import Batch, Results
from gridrl.experiments.trials import Trial, run_trial
from gridrl.ui.server.cache import key_of, peek, remembered, store
from gridrl.ui.server.pool import FIRST_PICTURE, Job, Pool
from gridrl.ui.server.tasks import Compressed, Progress, Task
from gridrl.worlds.base import AnyWorld

RANK_STEPS = 6_000_000  # after each so many, a job goes behind those that have had fewer


def call_job(key: str, task: Task, early: Task | None, light: bool, held: Compressed | None) -> Job:
    """`held` is the early or the stopped result, if the session has one."""
    first = partial(Compressed.result_of, early or task)
    if whole := peek(key):
        return Job(whole)
    if light and not held:
        held = remembered(f"{key} early" if early else key, first)
    if held and (held.complete or not early):
        return Job(held)

    def work(pool: Pool, job: Job) -> Iterator[Compressed]:
        result = held or pool.submit(job, first, FIRST_PICTURE).result()
        if early and not result.complete:
            job.share = 0
            yield result
            result = pool.submit(job, partial(Compressed.result_of, task), 1).result()
        store(key, result)
        yield result

    return Job(held, work)


def stopped_job(job: Job) -> Job:
    """One visitor's copy of what a job has done. Others may go on with the job itself."""

    def work(pool: Pool, own: Job) -> Iterator[Compressed]:
        yield job.result_so_far()

    own = Job(job.result, work if job.offers_partial else None)
    own.share = job.share
    return own


class BatchJob(Job):
    def share_with(self, running: list[Progress]) -> float:
        # Trials side by side may each spend all of the budget, so only one's steps count.
        steps = max((progress.steps for progress in running), default=0)
        return self.result.share(sum(progress.share for progress in running), steps)


def batch_job(batch: Batch) -> Job:
    def work(pool: Pool, job: Job) -> Iterator[Batch]:
        futures: set[Future[Results]] = set()
        try:
            while not batch.finished:
                rank = FIRST_PICTURE if batch.on_first_seed else 1 + batch.work // RANK_STEPS
                if len(futures) <= pool.workers + 1 and (chunk := batch.next_chunk()):
                    futures.add(pool.submit(job, chunk, rank))
                    continue
                done, futures = wait(futures, return_when=FIRST_COMPLETED)
                for future in done:
                    batch.add(future.result())
                job.share = max(job.share, batch.share())
                yield copy(batch)
        finally:
            for key, trials in zip(_trial_keys(batch), batch.by_seed(), strict=True):
                store(key, (peek(key) or {}) | trials)

    job = BatchJob(copy(batch), None if batch.finished else work)
    job.share = batch.share()
    return job


def worlds_in(job: Job) -> list[AnyWorld]:
    """Those that its result holds. A compressed result holds none."""
    if not isinstance(batch := job.result, Batch):
        return []
    trials = [trial for trial in list(batch.results.values()) if isinstance(trial, Trial)]
    return [batch.world, *(trial.result.world for trial in trials if trial.result)]


def _trial_keys(batch: Batch) -> list[str]:
    """Trials are cached by entry, so that another entry or more seeds add only the new runs."""
    return [
        key_of(run_trial, batch.world, entry.algorithm, entry.settings, batch.kept_seeds)
        for entry in batch.entries
    ]


def cached_trials(batch: Batch) -> Results:
    return batch.numbered([peek(key) or {} for key in _trial_keys(batch)])
