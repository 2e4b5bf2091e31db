"""The server's one queue of tasks, and the workers that serve it.

A job is all the work behind one result, and submits that work as tasks. Tasks for a job's first
picture go first. After that, jobs finish in the order that they came, which halves a crowd's median
wait against sharing the cores equally. A very long job gives way to newer jobs.
"""

import threading
from bisect import insort
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from time import monotonic
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from gridrl.errors import GridRLError
from gridrl.ui.server.tasks import Order, Progress, Task, perform_here
from gridrl.ui.server.worker import Worker

T = TypeVar("T")

MAX_JOBS = 1000
GRACE_SECONDS = 1.0  # a job outlasts its last waiter by this, in which a rerun asks for it again
STALL_SECONDS = 1.0  # a task that has run for longer holds its worker up
# A task's rank. The lowest is served first.
FIRST_PICTURE = 0
FULL_RESULT = 1

Work = Callable[["Pool", "Job"], Iterator[object]]  # submits tasks, and yields ever fuller results


class Job:
    """A result, and the work that makes the result fuller. With no work, the job is done."""

    def __init__(self, result: Any, work: Work | None = None) -> None:
        self.result = result  # a Batch, a Compressed, or None while there is nothing to draw
        self.work = work
        self.future: Future[None] = Future()  # done when the work has ended
        self.share = 0.0  # of the work that is done
        self.running: dict[Future, Progress] = {}  # of the tasks that are under way
        self.partial_wanted = False
        self.waiters: set[object] = set()  # the work goes on only while somebody waits
        self.began = monotonic()
        self.left_at = self.began  # when a waiter last left
        if work is None:
            self.future.set_result(None)

    def follow(self, results: Iterator[object]) -> None:
        """Does the work, and keeps its latest result. This runs in the job's own thread."""
        for result in results:
            self.result = result

    def note(self, task: Future, progress: Progress) -> None:
        """Takes in what a running task reports."""
        self.running[task] = progress._replace(partial=None)
        share = self.share_with(list(self.running.values()))
        self.share = max(self.share, share)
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
        running = list(self.running.values())  # a copy, as other threads change the tasks
        return any(progress.offers_partial for progress in running)

    def result_so_far(self) -> object:
        """Asks the running task for its partial result, and waits for that. The task goes on."""
        waiter = object()
        self.waiters.add(waiter)
        self.partial_wanted = True
        while self.partial_wanted and not self.future.done():
            wait([self.future], timeout=0.05)
        self.leave(waiter)
        return self.result

    @property
    def settled(self) -> bool:
        """Whether the job has finished or been refused, so that a second try would end the same."""
        if not self.future.done():
            return False
        error = self.future.exception()
        return error is None or isinstance(error, GridRLError)

    def leave(self, waiter: object) -> None:
        self.left_at = monotonic()
        self.waiters.discard(waiter)


class _Queued(NamedTuple):
    rank: int
    job: Job
    task: Task
    future: Future


class _Running(NamedTuple):
    job: Job
    since: float


class Pool:
    """Each worker has a thread that feeds it tasks. The worker None is the server itself."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self.jobs = WeakValueDictionary[str, Job]()  # by name; each lasts while a session holds it
        self._changed = threading.Condition()
        self._job_threads = ThreadPoolExecutor(MAX_JOBS)
        self._queue: list[_Queued] = []
        self._running: dict[Worker | None, _Running] = {}
        processes = [Worker() for _ in range(workers)]
        for worker in [*processes, None]:
            threading.Thread(target=self._serve, args=(worker,), daemon=True).start()

    def join(self, name: str, waiter: object) -> Job | None:
        """The job of this name, which equal requests share.

        A job that was refused is shared too, but not a job that crashed or was given up.
        """
        with self._changed:
            job = self.jobs.get(name)
            if job and (self._is_wanted(job) or job.settled):
                job.waiters.add(waiter)
                return job
        return None

    def start(self, name: str, waiter: object, job: Job) -> Job:
        """Begins the job, and offers it to other visitors under this name."""
        with self._changed:
            if started := self.join(name, waiter):  # by another visitor, a moment ago
                return started
            self.jobs[name] = job
            job.waiters.add(waiter)
            return self.begin(job)

    def begin(self, job: Job) -> Job:
        """Unlike `start`, this does not offer the job to other visitors."""
        if job.work:
            results = job.work(self, job)
            job.future = self._job_threads.submit(job.follow, results)
        return job

    def submit(self, job: Job, task: Callable[[], T], rank: int) -> Future[T]:
        queued = _Queued(rank, job, task, Future())
        with self._changed:
            insort(self._queue, queued, key=lambda other: (other.rank, other.job.began))
            self._changed.notify_all()
        return queued.future

    def ahead_of(self, job: Job) -> int:
        """How many other jobs will be served before this job."""
        with self._changed:
            being_served = [running.job for running in self._running.values()]
            waiting = [queued.job for queued in self._queue]
        if job in being_served or job not in waiting:
            return 0
        earlier = waiting[: waiting.index(job)]
        return len({*being_served, *earlier})

    def _is_wanted(self, job: Job) -> bool:
        with self._changed:
            is_awaited = bool(job.waiters) or monotonic() < job.left_at + GRACE_SECONDS
            return is_awaited and not job.future.done()

    def _serve(self, worker: Worker | None) -> None:
        while True:
            # No variable holds the task, or an idle thread would keep its last job alive.
            self._perform(worker, self._take_next(worker))

    def _take_next(self, worker: Worker | None) -> _Queued:
        """Waits until there is a task for this worker."""
        with self._changed:
            self._running.pop(worker, None)
            while not (self._queue and self._may_take(worker)):
                # Nobody announces that the workers have stalled, so the server looks now and then.
                timeout = STALL_SECONDS / 4 if self._queue else None
                self._changed.wait(timeout)
            queued = self._queue.pop(0)
            self._running[worker] = _Running(queued.job, since=monotonic())
            return queued

    def _may_take(self, worker: Worker | None) -> bool:
        """If every worker is busy with a long task, the server makes first pictures itself."""
        if worker or not self.workers:
            return True
        now = monotonic()
        stalled = sum(now > running.since + STALL_SECONDS for running in self._running.values())
        return stalled == self.workers and self._queue[0].rank == FIRST_PICTURE

    def _perform(self, worker: Worker | None, queued: _Queued) -> None:
        job = queued.job
        future = queued.future

        def supervisor(progress: Progress) -> Order:
            job.note(future, progress)
            if not self._is_wanted(job):
                return Order.STOP
            if job.partial_wanted:
                return Order.SEND_PARTIAL
            return Order.GO_ON

        perform = worker.perform if worker else perform_here
        try:
            if not self._is_wanted(job):
                raise CancelledError
            result = perform(queued.task, supervisor)
        except Exception as error:
            job.running.pop(future, None)
            if isinstance(error, GridRLError | CancelledError):
                error.__traceback__ = None  # a session holds the error, and its frames hold models
            future.set_exception(error)
        else:
            job.running.pop(future, None)
            future.set_result(result)
