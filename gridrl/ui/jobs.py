"""Keeping one visitor's long job from becoming everybody's wait."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import copy_context
from threading import Semaphore
from time import monotonic

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.parameters import Number
from gridrl.progress import watching
from gridrl.worlds.model import model_of
from gridrl.worlds.world import World

DEFAULT_STEP_LIMIT = 30_000_000
_LIMIT = Number("GRIDRL_STEP_LIMIT", "", DEFAULT_STEP_LIMIT, low=1000, high=1e15, whole=True)
LARGE_STATES = 400
_large_plans = Semaphore(2)

# A light rerun needs the interpreter many times, and waits this long each time for a heavy one.
sys.setswitchinterval(0.001)


def turn_to_plan(world: World) -> AbstractContextManager[object]:
    """Every sweep of a large world takes tens of megabytes, so a crowd takes turns at that."""
    return _large_plans if model_of(world).n_states > LARGE_STATES else nullcontext()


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
