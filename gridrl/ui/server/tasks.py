"""Performing one task under supervision, which is the same in the server and in a worker."""

import pickle
import zlib
from collections.abc import Callable
from concurrent.futures import CancelledError
from enum import Enum, auto
from typing import Any, NamedTuple

from gridrl.progress import taking_offers, watching

Task = Callable[[], Any]


class Compressed(NamedTuple):
    """A result as a session holds it. A large world's tables are mostly repeats."""

    data: bytes
    complete: bool
    work: int  # tells which of two partial results is the fuller

    @classmethod
    def result_of(cls, task: Task) -> "Compressed":
        result = task()
        data = zlib.compress(pickle.dumps(result), 1)
        return cls(data, getattr(result, "complete", False), getattr(result, "work", 0))

    def opened(self) -> Any:
        return pickle.loads(zlib.decompress(self.data))


class Progress(NamedTuple):
    steps: int = 0
    share: float = 0.0
    offers_partial: bool = False  # whether the task can give its result so far
    partial: Compressed | None = None  # only in answer to SEND_PARTIAL


class Order(Enum):
    GO_ON = auto()
    SEND_PARTIAL = auto()  # and then go on
    STOP = auto()


Supervisor = Callable[[Progress], Order]


def perform_here(task: Task, supervisor: Supervisor) -> Any:
    progress = Progress()

    def reported(steps: int, share: float | None) -> None:
        nonlocal progress
        progress = progress._replace(steps=progress.steps + steps, share=share or progress.share)
        if supervisor(progress) is Order.STOP:
            raise CancelledError

    def offered(result_so_far: Task) -> None:
        nonlocal progress
        progress = progress._replace(offers_partial=True)
        if supervisor(progress) is Order.SEND_PARTIAL:
            supervisor(progress._replace(partial=Compressed.result_of(result_so_far)))

    with watching(reported), taking_offers(offered):
        return task()
