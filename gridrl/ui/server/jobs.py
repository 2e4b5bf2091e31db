"""One rerun's dealings with heavy work: asking for it, drawing what is ready, and waiting."""

import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from copy import copy
from time import monotonic
from typing import Any, TypeVar

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.experiments.batches import Batch
from gridrl.experiments.trials import Trial, run_trial
from gridrl.parameters import Number
from gridrl.progress import watching
from gridrl.ui.server.cache import key_of, peek, remembered, store
from gridrl.ui.server.pool import TURN_WORK, Job, Pool, Task, setting_from_environment, worker_count
from gridrl.ui.server.turns import Turns
from gridrl.ui.session.state import Session
from gridrl.wording import counted
from gridrl.worlds.base import AnyWorld

T = TypeVar("T")

LIGHT_STEPS = 100_000  # this much is done at once, with no queue
UNASKED_STEPS = 6_000_000  # a comparison goes this far, and then waits for Run
LARGE_STATES = 400
PATIENCE = 0.5  # seconds; a job that takes less is drawn only once
_LIMIT = Number("GRIDRL_STEP_LIMIT", default=30_000_000, low=1000, high=1e15, whole=True)
_current = threading.local()


def is_light(episodes: int, world: AnyWorld) -> bool:
    """Whether a run has a fair chance of ending within the light steps."""
    return 20 * episodes <= LIGHT_STEPS and world.model.n_states <= LARGE_STATES


def step_limit() -> int:
    """The most work that one request may do. The host sets it in the environment."""
    return setting_from_environment(_LIMIT)


@st.cache_resource(show_spinner=False)
def shared() -> tuple[Pool, Turns]:
    return Pool(worker_count()), Turns()


class _Calls(Job):
    """One result, and perhaps a quick partial one before it."""

    def __init__(self, tasks: list[Task]) -> None:
        super().__init__()
        self.tasks, self.handed_out, self.done = tasks, 0, 0
        self.result: Any = None  # the latest

    def next_task(self) -> Task | None:
        if self.handed_out > self.done:
            return None
        self.handed_out += 1
        return self.tasks[self.handed_out - 1]

    def add(self, result: Any) -> bool:
        self.result, self.done = result, self.done + 1
        self.undrawn_bytes = len(pickle.dumps(result))
        return self.done == len(self.tasks) or getattr(result, "complete", False)

    def priority(self) -> int:
        return int(self.handed_out >= len(self.tasks) - 1)


class _Trials(Job):
    def __init__(self, batch: Batch) -> None:
        super().__init__()
        self.batch = batch

    def next_task(self) -> Task | None:
        return self.batch.next_chunk()

    def add(self, result: Any) -> bool:
        self.batch.add(result)
        return self.batch.finished

    def priority(self) -> int:
        return 0 if self.batch.on_first_seed else 1 + self.batch.work // TURN_WORK


class Paused(Exception):
    """The tab has nothing to draw until Run is pressed."""


class Rerun:
    def __init__(self, session: Session, leaving: ExitStack) -> None:
        self.session, self._leaving = session, leaving
        self.pool, self._turns = shared()
        self._unfinished: list[tuple[Job, Callable[[], float], Callable[[], None]]] = []
        self._keys: list[str] = []
        self._box = st.container(
            key="progress", horizontal=True, wrap=False, vertical_alignment="center"
        )
        self._bar, self._button = self._box.empty(), self._box.empty()
        self._due, self._bar_shown, self._stop_shown = monotonic() + 0.3, False, False
        leaving.callback(self._turns.give_up, self)

    def progress(self, share: float, text: str) -> None:
        """Each update is also where Streamlit stops a rerun that has gone stale."""
        if monotonic() > self._due:
            self._due, self._bar_shown = monotonic() + 0.3, True
            self._bar.progress(min(share, 1.0), text)

    def take_turn(self, first_picture: bool = False) -> None:
        self._turns.take(self, lambda ahead: self.progress(0, _place(ahead)), first_picture)

    def call(
        self,
        key: str,
        task: Callable[[], T],
        early: Callable[[], T] | None = None,
        light: bool = False,
    ) -> T:
        """The task's result, or for now that of `early`, a light version that may be complete.

        With `light`, the first of the two is tried at once, with no queue.
        """
        if (found := peek(key)) is not None:
            return found
        tasks: list[Task] = [early, task] if early else [task]
        partial_result = peek(f"{key} early")
        if light and partial_result is None:
            partial_result = remembered(f"{key} early" if early else key, tasks[0])
        if partial_result is not None and (not early or getattr(partial_result, "complete", False)):
            return partial_result
        if key in self.session.stopped and partial_result is not None:
            self._offer_run(key, "This run was stopped.")
            return partial_result
        if key in self.session.stopped:
            self._offer_run(key, "This was stopped.")
            raise Paused
        job = self._join(key, _Calls(tasks if partial_result is None else [task]))
        result, over = None, False
        while result is None:
            self._wait(
                job, lambda: job.task_share, lambda: (job.result or partial_result) is not None
            )
            with self.pool.lock:
                result = partial_result if job.result is None else job.result
                over = job.over.is_set()
        self.take_turn(first_picture=not over)
        store(key if over else f"{key} early", result)
        with self.pool.lock:
            if job.result is result:
                job.undrawn_bytes, job.result = 0, result if over else None
        if not over:
            self._unfinished.append((job, lambda: job.task_share, lambda: store(key, job.result)))
        return result

    def trials(self, key: str, planned: Callable[[int], Batch], limit: int) -> Batch:
        """A batch as far as it has got. `planned` makes it, given its budget."""
        batch = _with_cached_trials(planned(limit))
        if not batch.finished and key not in self.session.approved and limit > UNASKED_STEPS:
            batch = _with_cached_trials(planned(UNASKED_STEPS))
        if not batch.finished and key not in self.session.stopped:
            batch = self._queued(key, batch)
        if key in self.session.stopped or (batch.finished and batch.budget < limit):
            if batch.seeds_done < batch.seeds:
                done = (
                    f"{batch.seeds_done} of {counted(batch.seeds, 'seed')} "
                    f"{'is' if batch.seeds_done == 1 else 'are'} done."
                )
                self._offer_run(
                    key, f"{done} The rest is a long job, of up to {limit / 1e6:g} million steps."
                )
            if not batch.seeds_done:
                raise Paused
        return batch

    def _queued(self, key: str, batch: Batch) -> Batch:
        job = self._join(key, _Trials(batch), f"{key} {batch.budget}")
        batch = job.batch

        def share() -> float:
            return max(batch.gathered / batch.size, batch.work / batch.budget)

        self._leaving.callback(_cache_trials, batch)  # so that Stop loses nothing
        self._wait(job, share, lambda: batch.seeds_done > 0)
        self.take_turn(first_picture=not job.over.is_set())
        with self.pool.lock:
            if not job.over.is_set():
                self._unfinished.append((job, share, lambda: None))
            return copy(batch)

    def _join(self, key: str, job: Job, shared_as: str | None = None) -> Any:
        self._keys.append(key)
        return self._leaving.enter_context(self.pool.joined(shared_as or key, job))

    def _wait(self, job: Job, share: Callable[[], float], drawable: Callable[[], bool]) -> None:
        self._turns.give_up(self)
        patient_until = monotonic() + PATIENCE
        while not job.over.wait(0.1):
            if drawable() and monotonic() > patient_until:
                break
            if monotonic() > self._due:
                ahead = self.pool.ahead_of(job)
                self.progress(share(), _place(ahead) if ahead else "Working…")
                self._offer_stop()
        if job.error:
            raise job.error

    def _offer_stop(self) -> None:
        if not self._stop_shown:
            self._stop_shown = True
            self._button.button(
                "Stop", key="jobs.stop", on_click=self.session.stopped.update, args=(self._keys,)
            )

    def _offer_run(self, key: str, text: str) -> None:
        def run() -> None:
            self.session.approved.add(key)
            self.session.stopped.discard(key)

        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/hourglass_top: {text}")
            st.button("Run", key=f"jobs.run.{key}", type="primary", on_click=run)

    def finish(self) -> None:
        """After a page with a partial result is drawn, wait for the rest and draw it again."""
        self._turns.give_up(self)
        for job, share, keep in self._unfinished:
            self._wait(job, share, lambda: False)
            self.take_turn()
            keep()
            job.undrawn_bytes = 0
            self._turns.give_up(self)
        if self._unfinished:
            self.session.drew_early = True
            st.rerun()

    def clear(self) -> None:
        if self._bar_shown:
            self._bar.empty()
            self._button.empty()


def _place(ahead: int) -> str:
    return f"In the queue, with {counted(ahead, 'job')} ahead"


def _trial_keys(batch: Batch) -> list[str]:
    """Trials are cached by entry, so that another entry or more seeds add only the new runs."""
    return [
        key_of(run_trial, batch.world, e.algorithm, e.settings, batch.kept_seeds)
        for e in batch.entries
    ]


def _with_cached_trials(batch: Batch) -> Batch:
    known = {}
    for index, key in enumerate(_trial_keys(batch)):
        for offset, trial in (peek(key) or {}).items():
            known[offset * len(batch.entries) + index] = trial
    batch.add(known)
    # One that was stopped further on would be taken for done. It is simply run again.
    batch.results = {
        n: t for n, t in batch.results.items() if isinstance(t, Trial) or n <= batch.gathered
    }
    return batch


def _cache_trials(batch: Batch) -> None:
    results, count = dict(batch.results), len(batch.entries)
    for index, key in enumerate(_trial_keys(batch)):
        mine = {
            number // count: trial for number, trial in results.items() if number % count == index
        }
        store(key, (peek(key) or {}) | mine)


@contextmanager
def rerun(session: Session) -> Iterator[Rerun]:
    """Around a page. Work in this thread shows its progress too."""
    with ExitStack() as leaving:
        _current.rerun = this = Rerun(session, leaving)
        leaving.callback(delattr, _current, "rerun")
        # Drawn from this context, the bar is not recorded as part of a cached call.
        outside_cache = copy_context()
        leaving.enter_context(
            watching(lambda steps, share: outside_cache.run(this.progress, share or 0, "Working…"))
        )
        drew_early, session.drew_early = session.drew_early, False
        if drew_early or session.settings.world.model.n_states > LARGE_STATES:
            this.take_turn(first_picture=drew_early)  # a redraw has queued once already
        try:
            yield this
            this.finish()
        except GridRLError:
            this.clear()
            raise
        this.clear()


def current() -> Rerun:
    return _current.rerun
