"""A worker process, and the server's handle on it. A worker loads neither Streamlit nor pandas.

Pickled messages go through the worker's standard input and output. The server first sends its files
of learners. From then on it sends a task and then orders, and the worker sends progress and then an
outcome. An executor would do the same, but with two more processes that take 30 MB.
"""

import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from io import StringIO
from queue import Empty, SimpleQueue
from time import monotonic
from typing import IO, NamedTuple

from gridrl.errors import GridRLError
from gridrl.experiments.own_learners import FILES, OwnFile, add_learners
from gridrl.ui.server.tasks import Order, Progress, Supervisor, Task, perform_here
from gridrl.ui.server.tuning import tune_process

MESSAGE_SECONDS = 0.1
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_START = "from gridrl.ui.server.worker import serve; serve()"


class Ending(NamedTuple):
    """How a task ended."""

    result: object = None
    error: Exception | None = None


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


class Worker:
    """A worker, as the server sees it."""

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        environment = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)}
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,  # Ctrl+C is for the server, whose end then ends the worker
        )
        self._news: SimpleQueue[Progress | Ending] = SimpleQueue()
        threading.Thread(target=_listen, args=(self._process, self._news), daemon=True).start()
        self._tell(FILES)

    def perform(self, task: Task, supervisor: Supervisor) -> object:
        """A process that has died is replaced, and the task is tried once more."""
        with suppress(BrokenExecutor):
            return self._attempt(task, supervisor)
        return self._attempt(task, supervisor)

    def _attempt(self, task: Task, supervisor: Supervisor) -> object:
        self._tell(task)
        progress = Progress()
        while True:
            try:
                news = self._news.get(timeout=MESSAGE_SECONDS)
            except Empty:  # a silent task must get its orders too
                news = progress._replace(partial=None)
            if isinstance(news, Ending):
                break
            progress = news
            self._tell(supervisor(progress))
        if isinstance(news.error, BrokenExecutor):
            self._start()
        if news.error:
            raise news.error
        return news.result

    def _tell(self, message: list[OwnFile] | Task | Order) -> None:
        assert self._process.stdin
        with suppress(OSError):  # if the process has died, `_listen` says so
            _send(self._process.stdin, message)


def _listen(process: subprocess.Popen[bytes], news: SimpleQueue[Progress | Ending]) -> None:
    """Passes on the worker's messages, in a thread of the server."""
    assert process.stdout
    try:
        while True:
            news.put(pickle.load(process.stdout))
    except Exception:  # the process has died, perhaps in the middle of a message
        process.kill()
        process.wait()
        news.put(Ending(error=BrokenExecutor()))


class _Server:
    """The server, as a worker sees it."""

    def __init__(self) -> None:
        self.tasks: SimpleQueue[Task] = SimpleQueue()
        self._order = Order.GO_ON
        self._report_due = 0.0
        self._pipe = sys.stdout.buffer
        sys.stdout = sys.stderr  # a stray print must not get among the messages
        self._incoming = sys.stdin.buffer
        sys.stdin = StringIO()  # nor may a stray input() take one

    def add_its_learners(self) -> None:
        """A file that fails here leaves the worker to serve the other learners."""
        try:
            files = pickle.load(self._incoming)
        except EOFError:  # the server has ended already
            os._exit(0)
        for file in files:
            try:
                add_learners(file)
            except GridRLError as error:
                print(f"A worker could not load {error}", file=sys.stderr, flush=True)

    def listen(self) -> None:
        try:
            while True:
                message = pickle.load(self._incoming)
                if isinstance(message, Order):
                    self._order = message
                else:
                    self._order = Order.GO_ON  # any earlier order was about the last task
                    self.tasks.put(message)
        finally:  # the pipe closes when the server ends, however it ends
            os._exit(0)

    def supervise(self, progress: Progress) -> Order:
        if progress.partial:
            self._order = Order.GO_ON  # the last order has been carried out
        if progress.partial or monotonic() >= self._report_due:
            self._report_due = monotonic() + MESSAGE_SECONDS
            self.tell(progress)
        return self._order

    def tell(self, news: Progress | Ending) -> None:
        _send(self._pipe, news)


def serve() -> None:
    """A worker's whole life."""
    tune_process()
    if hasattr(os, "nice"):
        os.nice(10)  # pages come first
    server = _Server()
    server.add_its_learners()
    threading.Thread(target=server.listen, daemon=True).start()
    while True:
        try:
            _perform_next(server)
        except Exception as error:
            server.tell(Ending(error=error))


def _perform_next(server: _Server) -> None:
    """A function of its own, so that an idle worker holds neither its last task nor the result."""
    task = server.tasks.get()
    result = perform_here(task, server.supervise)
    server.tell(Ending(result))
