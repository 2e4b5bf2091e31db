"""Performing one task under supervision, which is the same in the server and in a worker."""

import pickle
import zlib
from collections.abc import Callable
from concurrent.futures import CancelledError
from enum import Enum, auto
from typing import Any, NamedTuple

from gridrl.progress import taking_offers, watching

Task = Callable[[], object]


class Compressed(NamedTuple):
    """A result as a session holds it. A large world's tables are mostly repeats, so they shrink."""

    data: bytes
    complete: bool
    work: int  # tells which of two partial results is the fuller

    @classmethod
    def result_of(cls, task: Task) -> "Compressed":
        result = task()
        return cls(
            data=zlib.compress(pickle.dumps(result), level=zlib.Z_BEST_SPEED),
            complete=getattr(result, "complete", False),
            work=getattr(result, "work", 0),
        )

    def opened(self) -> Any:
        return pickle.loads(zlib.decompress(self.data))


class Progress(NamedTuple):
    """What a running task reports to its supervisor."""

    steps: int = 0
    share: float = 0.0
    offers_partial: bool = False  # whether the task can give its result so far
    partial: Compressed | None = None  # only in answer to SEND_PARTIAL


class Order(Enum):
    """What the supervisor answers."""

    GO_ON = auto()
    SEND_PARTIAL = auto()  # and then go on
    STOP = auto()


Supervisor = Callable[[Progress], Order]


def perform_here(task: Task, supervisor: Supervisor) -> object:
    """Performs the task in this thread. An order to stop raises CancelledError."""
    progress = Progress()

    def on_report(steps: int, share: float | None) -> None:
        nonlocal progress
        progress = progress._replace(steps=progress.steps + steps, share=share or progress.share)
        if supervisor(progress) is Order.STOP:
            raise CancelledError

    def on_offer(result_so_far: Task) -> None:
        nonlocal progress
        progress = progress._replace(offers_partial=True)
        if supervisor(progress) is Order.SEND_PARTIAL:
            partial = Compressed.result_of(result_so_far)
            supervisor(progress._replace(partial=partial))

    with watching(on_report), taking_offers(on_offer):
        return task()
