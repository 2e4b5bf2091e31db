"""Keeping one visitor's long job from becoming everybody's wait."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from functools import wraps
from threading import Semaphore
from time import monotonic
from typing import ParamSpec, TypeVar

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.parameters import Number
from gridrl.progress import watching
from gridrl.ui.server.cache import cached

DEFAULT_STEP_LIMIT = 30_000_000
_LIMIT = Number("GRIDRL_STEP_LIMIT", "", DEFAULT_STEP_LIMIT, low=1000, high=1e15, whole=True)
_large_plans = Semaphore(2)

P = ParamSpec("P")
T = TypeVar("T")


def planning(work: Callable[P, T]) -> Callable[P, T]:
    """Cached. Every sweep of a large world takes tens of megabytes, so a crowd takes turns."""

    @wraps(work)
    def in_turn(*args: P.args, **kwargs: P.kwargs) -> T:
        with _large_plans:
            return work(*args, **kwargs)

    return cached(in_turn)


def step_limit() -> int:
    """The most work that one request may do. The host sets it in the environment."""
    text = os.environ.get(_LIMIT.name, str(_LIMIT.default))
    try:
        return _LIMIT.check(float(text))
    except ValueError:
        raise _LIMIT.refuse(text, "a whole number of at least 1000") from None


def refuse_beyond_limit(least_steps: int, mend: str) -> None:
    if least_steps > step_limit():
        raise GridRLError(
            f"This takes at least {least_steps:,} steps, and this server allows {step_limit():,} "
            f"for one request. {mend}"
        )


@contextmanager
def progress_shown() -> Iterator[None]:
    """A bar for slow work. Each update is also where Streamlit stops a job that has gone stale."""
    slot = st.container(key="progress").empty()
    # Drawn from this context, the bar is not recorded as part of whichever cached call is running.
    outside_cache = copy_context()
    due, total, done = monotonic() + 0.25, 0, 0.0

    def update(steps: int, share: float | None) -> None:
        nonlocal due, total, done
        total, done = total + steps, done if share is None else share
        if monotonic() > due:
            due = monotonic() + 0.1
            outside_cache.run(slot.progress, min(done, 1.0), f"Working: {total:,} steps so far")

    try:
        with watching(update):
            yield
    except GridRLError:
        slot.empty()
        raise
    if total:
        slot.empty()
