"""How a page gets heavy work done: it asks for a job, draws what is ready, waits, and redraws."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from copy import copy
from functools import partial
from time import monotonic
from typing import Any, TypeVar

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.experiments.batches import Batch
from gridrl.parameters import Number
from gridrl.progress import watching, within_budget
from gridrl.ui.server import stale
from gridrl.ui.server.host import setting_from_environment, worker_count
from gridrl.ui.server.models import forget_models
from gridrl.ui.server.own_files import warn_of_edits
from gridrl.ui.server.pool import Job, Pool
from gridrl.ui.server.progress_bar import ProgressBar
from gridrl.ui.server.turns import Turns
from gridrl.ui.server.work import batch_job, cached_trials, call_job
from gridrl.ui.session.state import Session
from gridrl.wording import counted

T = TypeVar("T")

LIGHT_STEPS = 100_000  # this much work is done at once, with no queue
# A comparison goes this far, and then waits for Run. The usual one takes 15 million steps at most.
UNASKED_STEPS = 16_000_000
LARGE_STATES = 400  # with more states, no training counts as light
LARGE_PAIRS = 1600  # with more pairs of a state and an action, every page waits for a turn
PATIENCE = 0.5  # seconds; a job that takes less is drawn only once
LAST_WAIT = 1.0  # seconds; a job that is nearly done gets this long, to spare the early picture
_LIMIT = Number("GRIDRL_STEP_LIMIT", default=30_000_000, low=1000, high=1e15, whole=True)
TURNS = Turns()
_current = threading.local()


def step_limit() -> int:
    """The most work that one request may do. The host sets it in the environment."""
    return setting_from_environment(_LIMIT)


@st.cache_resource(show_spinner=False)
def shared_pool() -> Pool:
    return Pool(worker_count())


class Paused(Exception):
    """The tab has nothing to draw until Run is pressed."""


class Rerun:
    """One drawing of a page, which asks for jobs through `call`, `bounded` and `trials`."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._held = session.jobs
        self._pool = shared_pool()
        self._asked: dict[str, Job] = {}  # by key
        self._drawn_early: list[Job] = []  # the jobs of which the page shows a partial result
        self.bar = ProgressBar()

    def call(
        self,
        key: str,
        task: Callable[[], T],
        early: Callable[[], T] | None = None,
        light: bool = False,
    ) -> T:
        """The task's result or, until that is ready, the result of `early`.

        `early` is a short version of the task, whose result may turn out to be complete. With
        `light`, `early` is done at once, with no queue. So is the task, if there is no `early`.
        """
        job = self._job(key, name=key, new_job=partial(call_job, key, task, early, light))
        self._wait_to_draw(job, lambda: job.result is not None and not self._is_stopped(job))
        result = job.result
        is_complete = result is not None and result.complete
        if key in self._held.stopped and not is_complete:
            self._offer_run(key, "This was stopped.")
        if result is None:
            raise Paused
        return result.opened()

    def bounded(self, key: str, task: Callable[[], T]) -> T:
        """As `call`, for a task that has no budget of its own."""
        limit = step_limit()
        return self.call(f"{key} {limit}", partial(within_budget, limit, task))

    def trials(self, key: str, planned: Callable[[int], Batch], limit: int) -> Batch:
        """A batch as far as it has got. `planned` makes the batch, given its budget."""
        if key not in self._held.by_key and f"{key} {limit}" in self._pool.jobs:
            self._held.approved.add(key)  # another visitor has pressed Run
        budget = limit if key in self._held.approved else min(limit, UNASKED_STEPS)
        new_job = partial(_resumed_batch_job, planned, budget, limit)
        job = self._job(key, name=f"{key} {budget}", new_job=new_job)
        self._wait_to_draw(job, lambda: job.result.seeds_done > 0)

        batch = job.result
        has_spent_unasked_steps = batch.finished and batch.budget < limit
        is_paused = key in self._held.stopped or has_spent_unasked_steps
        if is_paused and batch.seeds_done < batch.seeds:
            self._offer_run(key, _what_is_left(batch, limit))
            if not batch.seeds_done:
                raise Paused
        return batch

    def take_turn(self, first_picture: bool = False) -> None:
        """Waits until the server has room to draw a heavy page."""
        has_forgotten_models = False

        def while_waiting(visitors_ahead: int) -> None:
            nonlocal has_forgotten_models
            if not has_forgotten_models:
                has_forgotten_models = True
                forget_models(self._session)
            self.bar.update(self.bar.share, visitors_ahead)

        TURNS.take(self, while_waiting, first_picture)

    def finish(self) -> None:
        """If the page was drawn with a partial result, waits for the rest and draws it again."""
        self._held.drop_replaced(self._asked)
        for job in self._drawn_early:
            self._wait(job, until=lambda: False, style=stale.HIDE_LEFTOVERS)
            _raise_failure(job)
        if self._drawn_early:
            self._held.drew_early = True
            st.rerun()

    def leave(self) -> None:
        """Lets go of the turn, the jobs and the models, however the rerun has ended."""
        TURNS.give_up(self)
        for job in self._asked.values():
            job.leave(self)
        forget_models(self._session)
        self.bar.clear()

    def _job(self, key: str, name: str, new_job: Callable[[Any], Job]) -> Job:
        """The job that the pool has under `name`, or else a new job.

        `new_job` is given the result that the session holds under `key`, or None.
        """
        held_job = self._held.by_key.get(key)
        if key in self._held.stopped:
            job = held_job or Job(new_job(None).result)  # what is known already, with no work
        elif shared_job := self._pool.join(name, self):
            job = shared_job
        else:
            held_result = held_job.result if held_job else None
            job = self._pool.start(name, self, new_job(held_result))
        self._held.by_key[key] = job
        self._asked[key] = job
        return job

    def _wait_to_draw(self, job: Job, is_drawable: Callable[[], bool]) -> None:
        """Waits until the job is done, or has a partial result that is worth drawing."""

        def is_time_to_draw() -> bool:
            return is_drawable() and monotonic() > job.began + PATIENCE

        if not job.future.done():
            self._wait(job, until=is_time_to_draw, style=stale.HIDE_OLD_RESULT)
            if _is_nearly_done(job):
                deadline = monotonic() + LAST_WAIT
                self._wait(job, until=lambda: monotonic() > deadline, style=stale.HIDE_OLD_RESULT)
            self.take_turn(first_picture=not job.future.done())
        if job.future.done():
            _raise_failure(job)
        else:
            self._drawn_early.append(job)

    def _wait(self, job: Job, until: Callable[[], bool], style: str) -> None:
        """Also ends when the job does. The `style` applies once the wait is noticeable."""
        TURNS.give_up(self)
        has_forgotten_models = False
        while not until():
            if wait([job.future], 0.1).done:
                return
            if not self.bar.is_due:
                continue
            if not has_forgotten_models:
                has_forgotten_models = True
                forget_models(self._session)
            self.bar.update(job.share, self._pool.ahead_of(job))
            self.bar.apply_style(style)
            if not self._is_stopped(job):
                self.bar.offer_stop(partial(self._held.stop, self._asked, self._pool))

    def _is_stopped(self, job: Job) -> bool:
        stopped_keys = list(self._held.stopped)  # a copy, as a newer rerun may change the set
        return any(self._asked.get(key) is job for key in stopped_keys)

    def _offer_run(self, key: str, text: str) -> None:
        approve = partial(self._held.approve, key)
        with st.container(key=f"offer-{key}", horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/hourglass_top: {text}")
            st.button("Run", f"jobs.run.{key}", type="primary", on_click=approve)


def _resumed_batch_job(
    planned: Callable[[int], Batch], budget: int, limit: int, held: Batch | None
) -> Job:
    """If the known trials finish the batch, it is shown whole. Otherwise it keeps to the budget."""
    batch = planned(limit)
    known_trials = cached_trials(batch)
    if held:
        known_trials = known_trials | held.results
    batch.resume(known_trials)
    if not batch.finished and budget < limit:
        batch = planned(budget)
        batch.resume(known_trials)
    return batch_job(batch)


def _what_is_left(batch: Batch, limit: int) -> str:
    verb = "is" if batch.seeds_done == 1 else "are"
    done = f"{batch.seeds_done} of {counted(batch.seeds, 'seed')} {verb} done."
    return f"{done} The rest is a long job, of up to {limit / 1e6:g} million steps."


def _is_nearly_done(job: Job) -> bool:
    """Judged by the job's pace so far."""
    if job.share == 0:
        return False
    spent = monotonic() - job.began
    remaining = spent * (1 - job.share) / job.share
    return remaining < LAST_WAIT


def _raise_failure(job: Job) -> None:
    error = job.future.exception()
    if isinstance(error, BrokenExecutor):
        raise GridRLError("The server ran out of room for this job. Make it smaller.")
    if error:
        # Visitors share the error itself, which would keep each of their pages in its traceback.
        raise copy(error) from error


@contextmanager
def rerun(session: Session) -> Iterator[Rerun]:
    """Goes around a page. Work that is done in the page's own thread shows its progress too."""
    warn_of_edits()
    this = Rerun(session)
    _current.rerun = this
    # Streamlit records what is drawn during a cached call, but not if it is drawn in this context.
    outside_cache = copy_context()

    def show_progress(steps: int, share: float | None) -> None:
        outside_cache.run(this.bar.update, share or 0)

    is_redraw = session.jobs.drew_early
    session.jobs.drew_early = False
    try:
        with watching(show_progress):
            if is_redraw or session.settings.world.model.allowed.size > LARGE_PAIRS:
                this.take_turn(first_picture=is_redraw)  # a redraw has queued once already
            yield this
            this.finish()
    finally:
        del _current.rerun
        this.leave()


def current() -> Rerun:
    return _current.rerun
