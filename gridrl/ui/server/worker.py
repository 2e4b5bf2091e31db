"""A worker process, and the server's handle on it. It loads neither Streamlit nor pandas."""

import os
import pickle
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, wait
from contextlib import suppress
from multiprocessing import Pipe
from types import SimpleNamespace
from typing import Any, NamedTuple

from joblib.externals.loky import ProcessPoolExecutor

from gridrl.progress import watching
from gridrl.ui.server.tuning import tune_process

Task = Callable[[], Any]
GoOn = Callable[[float | None], bool]  # is told the share done, and says whether to go on
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_running = SimpleNamespace(share=None, unwanted=None)  # in a worker, of its task


class Compressed(NamedTuple):
    """A result as a session holds it. A large world's tables are mostly repeats."""

    data: bytes
    complete: bool

    @classmethod
    def result_of(cls, task: Task) -> "Compressed":
        result = task()
        return cls(zlib.compress(pickle.dumps(result), 1), getattr(result, "complete", False))

    def opened(self) -> Any:
        return pickle.loads(zlib.decompress(self.data))


def perform_here(task: Task, go_on: GoOn) -> Any:
    def check(steps: int, share: float | None) -> None:
        if not go_on(share):
            raise CancelledError

    with watching(check):
        return task()


class Worker:
    def __init__(self) -> None:
        self._number = 0  # of the task, so that a late order to stop cannot hit the next one
        self._start()

    def _start(self) -> None:
        self._pipe, far_end = Pipe()
        self._executor = ProcessPoolExecutor(
            1, initializer=_set_up, initargs=(far_end,), env=_ONE_THREAD
        )
        self._executor.submit(int)  # so that it loads while the first visitor reads

    def perform(self, task: Task, go_on: GoOn, retry: bool = True) -> Any:
        """A process that has died is replaced, and the task is tried once more."""
        self._number += 1
        try:
            future = self._executor.submit(_perform, task, self._number)
            while not wait([future], 0.1).done:
                share = None
                while self._pipe.poll():
                    share = self._pipe.recv()
                self._pipe.send(None if go_on(share) else self._number)
            return future.result()
        except BrokenExecutor:
            self._start()
            if retry:
                return self.perform(task, go_on, retry=False)
            raise


def _set_up(pipe: Any) -> None:
    tune_process()
    if hasattr(os, "nice"):
        os.nice(10)  # pages come first

    def answer_the_server() -> None:
        with suppress(EOFError, OSError):  # the pipe closes when the server ends, however it ends
            while True:
                _running.unwanted = pipe.recv()
                pipe.send(_running.share)
        os._exit(0)

    threading.Thread(target=answer_the_server, daemon=True).start()


def _perform(task: Task, number: int) -> Any:
    def go_on(share: float | None) -> bool:
        _running.share = share or _running.share
        return _running.unwanted != number

    _running.share = None
    return perform_here(task, go_on)
