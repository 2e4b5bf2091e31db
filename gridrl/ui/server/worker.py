"""What runs inside a worker process. It loads neither Streamlit nor pandas."""

import os
import threading
from collections.abc import Callable
from time import sleep
from typing import Any

import numpy as np

from gridrl.progress import watching
from gridrl.ui.server.tuning import tune_process

STOP, SHARE = 0, 1  # the places in the signals that a worker and the server share
_signals: Any = None


class Stale(Exception):
    """Raised through a task that nobody is waiting for."""


def start(signals: Any, server: int) -> None:
    global _signals
    _signals = np.memmap(signals, float, "r+")
    tune_process()
    if hasattr(os, "nice"):
        os.nice(10)  # pages come first

    def end_with_the_server() -> None:
        while os.getppid() == server:
            sleep(0.5)
        os._exit(0)

    threading.Thread(target=end_with_the_server, daemon=True).start()


def perform(task: Callable[[], Any]) -> Any:
    def check(steps: int, share: float | None) -> None:
        _signals[SHARE] = share or _signals[SHARE]
        if _signals[STOP]:
            raise Stale

    with watching(check):
        return task()
