"""Long work reports its steps here, so that a caller can show progress or stop it by raising."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import TypeVar

from gridrl.errors import GridRLError

T = TypeVar("T")

# Called with the steps since the last report, and the share of the current task done, if known.
Watcher = Callable[[int, float | None], None]
# Called with a function that makes the result so far.
Taker = Callable[[Callable[[], object]], None]

QUIET_SECONDS = 2  # shorter work shows no progress
REDRAW_SECONDS = 0.2

_watchers: ContextVar[tuple[Watcher, ...]] = ContextVar("watchers", default=())
# Where the current part starts within the whole task, and its width, as shares of the task.
_portion: ContextVar[tuple[float, float]] = ContextVar("portion", default=(0, 1))
_taker: ContextVar[Taker | None] = ContextVar("taker", default=None)


def report(steps: int, share: float | None = None) -> None:
    start, width = _portion.get()
    share_of_task = None if share is None else start + width * share
    for watcher in _watchers.get():
        watcher(steps, share_of_task)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watchers.set((*_watchers.get(), watcher))
    try:
        yield
    finally:
        _watchers.reset(token)


def offer(result_so_far: Callable[[], object]) -> None:
    """A partial result takes time to make, so it is made only if the taker wants one."""
    taker = _taker.get()
    if taker:
        taker(result_so_far)


@contextmanager
def taking_offers(taker: Taker) -> Iterator[None]:
    token = _taker.set(taker)
    try:
        yield
    finally:
        _taker.reset(token)


def within_budget(budget: int, work: Callable[[], T]) -> T:
    """For work with no partial result: it is refused once it has reported too many steps."""
    spent = 0

    def spend(steps: int, share: float | None) -> None:
        nonlocal spent
        spent += steps
        if spent > budget:
            raise GridRLError(
                f"This takes more than the limit of {budget:,} steps. Ask for less work."
            )

    with watching(spend):
        return work()


@contextmanager
def part(index: int, count: int) -> Iterator[None]:
    """The work inside is part number `index` of a task with `count` equal parts."""
    token = _portion.set((index / count, 1 / count))
    try:
        yield
    finally:
        _portion.reset(token)


def _in_terminal_or_notebook() -> bool:
    in_terminal = sys.stderr and sys.stderr.isatty()
    return bool(in_terminal) or "ipykernel" in sys.modules


@contextmanager
def shown_when_long() -> Iterator[None]:
    """A line in a terminal or a notebook, for work that goes on and that nobody else watches."""
    if _watchers.get() or not _in_terminal_or_notebook():
        yield
        return
    due = monotonic() + QUIET_SECONDS
    is_shown = False

    def show(steps: int, share: float | None) -> None:
        nonlocal due, is_shown
        if share is not None and monotonic() > due:
            due = monotonic() + REDRAW_SECONDS
            is_shown = True
            print(f"\rgridrl: {share:4.0%} done", end="", file=sys.stderr, flush=True)

    try:
        with watching(show):
            yield
    finally:
        if is_shown:  # wipe the line
            print("\r" + " " * 20 + "\r", end="", file=sys.stderr, flush=True)
