"""A worker process, and the server's handle on it. It loads neither Streamlit nor pandas.

Orders go one way along a pipe, and progress the other. Each message bears its task's number, so
that a late one is never taken to be about the next task.
"""

import os
import threading
from concurrent.futures import BrokenExecutor, wait
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from queue import SimpleQueue
from time import monotonic
from types import SimpleNamespace
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from gridrl.ui.server.tasks import Order, Progress, Supervisor, Task, perform_here
from gridrl.ui.server.tuning import tune_process

MESSAGE_SECONDS = 0.1
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_server = SimpleNamespace(pipe=None, last_order=(0, Order.GO_ON))  # as a worker knows it


class Worker:
    def __init__(self) -> None:
        self._number = 0  # of the task
        self._news: SimpleQueue[tuple[int, Progress]] = SimpleQueue()
        self._start()

    def _start(self) -> None:
        self._pipe, far_end = Pipe()
        self._executor = ProcessPoolExecutor(
            1, initializer=_set_up, initargs=(far_end,), env=_ONE_THREAD
        )
        self._executor.submit(int)  # so that it loads while the first visitor reads
        threading.Thread(target=self._listen, args=(self._pipe,), daemon=True).start()

    def _listen(self, pipe: Connection) -> None:
        """In a thread of its own, as a process that dies in mid-message leaves a reader waiting."""
        with suppress(EOFError, OSError):
            while True:
                self._news.put(pipe.recv())

    def perform(self, task: Task, supervisor: Supervisor, retry: bool = True) -> Any:
        """A process that has died is replaced, and the task is tried once more."""
        self._number += 1
        try:
            future = self._executor.submit(_perform, task, self._number)
            progress = Progress()
            while not wait([future], MESSAGE_SECONDS).done:
                progress = self._latest(progress._replace(partial=None))
                self._pipe.send((self._number, supervisor(progress)))
            return future.result()
        except BrokenExecutor:
            self._start()
            if retry:
                return self.perform(task, supervisor, retry=False)
            raise

    def _latest(self, progress: Progress) -> Progress:
        """The present task's newest progress. A partial result is never passed over."""
        while progress.partial is None and not self._news.empty():
            number, news = self._news.get()
            if number == self._number:
                progress = news
        return progress


def _set_up(pipe: Connection) -> None:
    tune_process()
    if hasattr(os, "nice"):
        os.nice(10)  # pages come first
    _server.pipe = pipe

    def take_orders() -> None:
        with suppress(EOFError, OSError):  # the pipe closes when the server ends, however it ends
            while True:
                _server.last_order = pipe.recv()
        os._exit(0)

    threading.Thread(target=take_orders, daemon=True).start()


def _perform(task: Task, number: int) -> Any:
    due = monotonic()

    def ask_the_server(progress: Progress) -> Order:
        nonlocal due
        if progress.partial:
            _server.last_order = number, Order.GO_ON  # the last order has been carried out
        if progress.partial or monotonic() >= due:
            due = monotonic() + MESSAGE_SECONDS
            _server.pipe.send((number, progress))
        addressee, order = _server.last_order
        return order if addressee == number else Order.GO_ON

    return perform_here(task, ask_the_server)
