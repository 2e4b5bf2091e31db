"""Long work reports its steps here, so that a caller can show progress or stop it by raising."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Called with the steps since the last report, and the share of the current task done, if known.
Watcher = Callable[[int, float | None], None]

_watchers: ContextVar[tuple[Watcher, ...]] = ContextVar("watchers", default=())
_portion: ContextVar[tuple[float, float]] = ContextVar("portion", default=(0, 1))


def report(steps: int, share: float | None = None) -> None:
    start, width = _portion.get()
    for watcher in _watchers.get():
        watcher(steps, None if share is None else start + width * share)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watchers.set((*_watchers.get(), watcher))
    try:
        yield
    finally:
        _watchers.reset(token)


@contextmanager
def part(index: int, count: int) -> Iterator[None]:
    """Shares reported inside are of one part among `count` equal ones."""
    token = _portion.set((index / count, 1 / count))
    try:
        yield
    finally:
        _portion.reset(token)
