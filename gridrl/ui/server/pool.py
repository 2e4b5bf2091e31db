"""The server's one queue of tasks, and the workers that serve it.

First pictures go first. After that jobs finish in the order that they came, which halves a crowd's
median wait against sharing the cores equally. A very long job gives way to newer ones.
"""

import os
import threading
from bisect import insort
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from joblib import cpu_count

from gridrl.errors import GridRLError
from gridrl.parameters import Number
from gridrl.ui.server.tasks import Order, Progress, Task, perform_here
from gridrl.ui.server.worker import Worker

MAX_WORKERS, MAX_JOBS = 8, 1000
SERVER_BYTES, WORKER_BYTES = 400e6, 120e6
GRACE_SECONDS = 1.0  # a rerun asks for its job again within this
STALL_SECONDS = 1.0
FIRST_PICTURE = 0  # the rank that is served first
_WORKERS = Number("GRIDRL_WORKERS", high=64, whole=True)
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")

Work = Callable[["Pool", "Job"], Iterator[Any]]  # submits tasks, and yields ever fuller results


class Job:
    """A result that its work improves."""

    def __init__(self, result: Any, work: Work | None = None) -> None:
        self.result, self.work = result, work
        self.future: Future[None] = Future()
        self.share = 0.0
        self.running: dict[Future[Any], Progress] = {}  # of its tasks that are under way
        self.partial_wanted = False
        self.began = self.left_at = monotonic()
        self.waiters: set[object] = set()
        if work is None:
            self.future.set_result(None)

    def note(self, task: Future[Any], progress: Progress) -> None:
        self.running[task] = progress._replace(partial=None)
        self.share = max(self.share, self.share_with(list(self.running.values())))
        if progress.partial:
            # A run that follows Stop begins afresh, so for a while the old result is the fuller.
            if self.result is None or progress.partial.work > self.result.work:
                self.result = progress.partial
            self.partial_wanted = False

    def share_with(self, running: list[Progress]) -> float:
        """How much is done, given the tasks that are under way."""
        return max((progress.share for progress in running), default=0)

    @property
    def offers_partial(self) -> bool:
        return any(progress.offers_partial for progress in list(self.running.values()))

    def result_so_far(self) -> Any:
        """Asks the running task for what it has, and waits for that. The task goes on."""
        waiter = object()
        self.waiters.add(waiter)
        self.partial_wanted = True
        while self.partial_wanted and not self.future.done():
            wait([self.future], 0.05)
        self.leave(waiter)
        return self.result

    def follow(self, results: Iterator[Any]) -> None:
        for result in results:
            self.result = result

    @property
    def settled(self) -> bool:
        return self.future.done() and isinstance(self.future.exception(), GridRLError | None)

    def leave(self, waiter: object) -> None:
        self.left_at = monotonic()
        self.waiters.discard(waiter)


class _Queued(NamedTuple):
    rank: int
    job: Job
    task: Task
    future: Future[Any]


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
        self.workers, self._changed = workers, threading.Condition()
        self.jobs = WeakValueDictionary[str, Job]()  # each lasts while a session holds it
        self._threads = ThreadPoolExecutor(MAX_JOBS)
        self._queue: list[_Queued] = []
        self._running: dict[Worker | None, tuple[Job, float]] = {}  # and since when
        for worker in (*(Worker() for _ in range(workers)), None):
            threading.Thread(target=self._serve, args=(worker,), daemon=True).start()

    def join(self, name: str, waiter: object) -> Job | None:
        """Equal requests share a job. A refusal stands, but a crash or a job given up does not."""
        with self._changed:
            job = self.jobs.get(name)
            if job and (self._is_wanted(job) or job.settled):
                job.waiters.add(waiter)
                return job
        return None

    def start(self, name: str, waiter: object, job: Job) -> Job:
        with self._changed:
            if started := self.join(name, waiter):  # by another visitor, a moment ago
                return started
            self.jobs[name] = job
            job.waiters.add(waiter)
            return self.begin(job)

    def begin(self, job: Job) -> Job:
        """Unlike `start`, it does not offer the job to other visitors."""
        if job.work:
            job.future = self._threads.submit(job.follow, job.work(self, job))
        return job

    def submit(self, job: Job, task: Task, rank: int) -> Future[Any]:
        queued = _Queued(rank, job, task, Future())
        with self._changed:
            insort(self._queue, queued, key=lambda other: (other.rank, other.job.began))
            self._changed.notify_all()
        return queued.future

    def ahead_of(self, job: Job) -> int:
        """How many jobs will be served before this one."""
        with self._changed:
            running = [other for other, _ in self._running.values()]
            line = list(dict.fromkeys([*running, *(queued.job for queued in self._queue)]))
        return 0 if job in running or job not in line else line.index(job)

    def _is_wanted(self, job: Job) -> bool:
        with self._changed:
            awaited = bool(job.waiters) or monotonic() < job.left_at + GRACE_SECONDS
            return awaited and not job.future.done()

    def _may_take(self, worker: Worker | None) -> bool:
        """Beside workers, the server itself takes only first pictures, when long tasks hold all."""
        if worker or not self.workers:
            return True
        stalled = sum(monotonic() > since + STALL_SECONDS for _, since in self._running.values())
        return stalled == self.workers and self._queue[0].rank == FIRST_PICTURE

    def _serve(self, worker: Worker | None) -> None:
        while True:
            self._perform_next(worker)

    def _perform_next(self, worker: Worker | None) -> None:
        with self._changed:
            self._running.pop(worker, None)
            while not (self._queue and self._may_take(worker)):
                self._changed.wait(STALL_SECONDS / 4 if self._queue else None)
            _, job, task, future = self._queue.pop(0)
            self._running[worker] = job, monotonic()

        def supervisor(progress: Progress) -> Order:
            job.note(future, progress)
            if not self._is_wanted(job):
                return Order.STOP
            return Order.SEND_PARTIAL if job.partial_wanted else Order.GO_ON

        perform = worker.perform if worker else perform_here
        try:
            if not self._is_wanted(job):
                raise CancelledError
            result = perform(task, supervisor)
        except Exception as error:
            job.running.pop(future, None)
            if isinstance(error, GridRLError | CancelledError):
                error.__traceback__ = None  # a session holds the error, and its frames hold models
            future.set_exception(error)
        else:
            job.running.pop(future, None)
            future.set_result(result)
