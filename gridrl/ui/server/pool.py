"""The server's one queue of heavy jobs, and the workers that serve it.

First pictures go first. After that jobs finish in the order that they came, which halves a crowd's
median wait against sharing the cores equally. A very long job gives way to newer ones.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, wait
from contextlib import contextmanager
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

import numpy as np
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from gridrl.errors import GridRLError
from gridrl.parameters import Number
from gridrl.progress import watching
from gridrl.ui.server import worker

MAX_WORKERS = 8
SERVER_BYTES, WORKER_BYTES = 400e6, 120e6
TURN_WORK = 6_000_000  # steps, after which a job goes behind those that have had fewer
GRACE_SECONDS = 1.0  # a rerun asks for its job again within this
STALL_SECONDS = 1.0
MAX_UNDRAWN_BYTES = 8e6  # beyond this the workers wait, or results would pile up in memory
_WORKERS = Number("GRIDRL_WORKERS", high=64, whole=True)
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")

Task = Callable[[], Any]


class Job:
    """Work that is handed out a task at a time. The pool's lock guards it."""

    def __init__(self) -> None:
        self.waiters, self.left_at, self.running = 0, monotonic(), 0
        self.error: Exception | None = None
        self.task_share = 0.0  # of the task that reported last
        self.undrawn_bytes = 0  # of results that wait for the server to draw them
        self.over = threading.Event()

    @property
    def stale(self) -> bool:
        return not self.waiters and monotonic() > self.left_at + GRACE_SECONDS

    def next_task(self) -> Task | None:
        raise NotImplementedError

    def add(self, result: Any) -> bool:
        """Takes a task's result, and says whether the job is finished."""
        raise NotImplementedError

    def priority(self) -> int:
        """0 while its next task is for its first picture, and more as it does more work."""
        raise NotImplementedError


def setting_from_environment(declared: Number) -> Any:
    text = os.environ.get(declared.name)
    try:
        return declared.default if text is None else declared.check(float(text))
    except ValueError:
        raise declared.refuse(text, f"a whole number of at least {declared.low:g}") from None


def worker_count() -> int:
    """As many as the CPU quota and the memory allow. One core or less gets none."""
    if (chosen := setting_from_environment(_WORKERS)) is not None:
        return chosen
    limits = [path.read_text().strip() for path in map(Path, _MEMORY_LIMITS) if path.exists()]
    memory = min((int(limit) for limit in limits if limit.isdecimal()), default=inf)
    count = int(min(cpu_count(), MAX_WORKERS, (memory - SERVER_BYTES) / WORKER_BYTES))
    return count if count > 1 else 0


class Pool:
    def __init__(self, workers: int) -> None:
        self.workers, self.lock = workers, threading.Condition()
        self.jobs: dict[str, Job] = {}  # in the order that they came
        self._last_result = monotonic()
        for runner in (*(_Process() for _ in range(workers)), None):
            threading.Thread(target=self._serve, args=(runner,), daemon=True).start()

    @contextmanager
    def joined(self, key: str, new: Job) -> Iterator[Any]:
        """The job with this key, which lives while anyone is inside. Equal requests share one."""
        with self.lock:
            if key not in self.jobs or self.jobs[key].error or self.jobs[key].stale:
                self.jobs[key] = new
            job = self.jobs[key]
            job.waiters += 1
            self.lock.notify_all()
        try:
            yield job
        finally:
            with self.lock:
                job.waiters, job.left_at = job.waiters - 1, monotonic()

    def ahead_of(self, job: Job) -> int:
        """How many jobs will be served before this one."""
        with self.lock:
            queue = self._queue()
            return 0 if job.running or job not in queue else queue.index(job)

    def _queue(self) -> list[Job]:
        self.jobs = {key: job for key, job in self.jobs.items() if not job.stale}
        return sorted(
            (job for job in self.jobs.values() if not job.over.is_set()),
            key=lambda job: job.priority(),
        )

    def _take(self, in_server: bool) -> tuple[Job, Task]:
        """Beside workers, the server's own thread takes only first pictures that are stuck."""
        with self.lock:
            while True:
                stalled = (
                    monotonic() > self._last_result + STALL_SECONDS
                    and sum(j.running for j in self.jobs.values()) >= self.workers
                )
                queue = self._queue()
                undrawn = sum(job.undrawn_bytes for job in self.jobs.values() if job.waiters)
                for job in queue if undrawn < MAX_UNDRAWN_BYTES else ():
                    allowed = not (in_server and self.workers) or (stalled and job.priority() == 0)
                    if allowed and (task := job.next_task()):
                        if not any(other.running for other in self.jobs.values()):
                            self._last_result = monotonic()
                        job.running += 1
                        return job, task
                self.lock.wait(0.1 if self.jobs else None)

    def _serve(self, process: "_Process | None") -> None:
        while True:
            job, task = self._take(in_server=process is None)
            try:
                result, error = (process.perform if process else _perform_here)(job, task), None
            except Exception as problem:
                result, error = None, problem
            with self.lock:
                job.running -= 1
                job.error = job.error or error
                if job.error or job.add(result):
                    job.over.set()
                if process:
                    self._last_result = monotonic()
                self.lock.notify_all()
            del job, task, result


def _perform_here(job: Job, task: Task) -> Any:
    def check(steps: int, share: float | None) -> None:
        job.task_share = share or job.task_share
        if job.stale:
            raise worker.Stale

    with watching(check):
        return task()


class _Process:
    """One worker process, which is replaced if it dies."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)
        self.signals = np.memmap(Path(self._folder.name, "signals"), float, "w+", shape=2)
        self._start()

    def _start(self) -> None:
        one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
        self.executor = ProcessPoolExecutor(
            1,
            initializer=worker.start,
            initargs=(self.signals.filename, os.getpid()),
            env=one_thread,
        )
        self.executor.submit(int)  # so that it loads while the first visitor reads

    def perform(self, job: Job, task: Task) -> Any:
        for _ in range(2):
            self.signals[:] = 0, 0
            try:
                future = self.executor.submit(worker.perform, task)
                while not wait([future], 0.1).done:
                    self.signals[worker.STOP] = job.stale or job.over.is_set()
                    job.task_share = float(self.signals[worker.SHARE])
                return future.result()
            except BrokenExecutor:
                self._start()
        raise GridRLError("The server ran out of room for this job. Make it smaller.")
