"""One rerun's dealings with heavy work: asking for it, drawing what is ready, and waiting."""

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
from gridrl.ui.server.pool import Job, Pool, setting_from_environment, worker_count
from gridrl.ui.server.turns import Turns
from gridrl.ui.server.work import batch_job, cached_trials, call_job, stopped_job, worlds_in
from gridrl.ui.session.state import Session
from gridrl.wording import counted

T = TypeVar("T")

LIGHT_STEPS = 100_000  # this much is done at once, with no queue
UNASKED_STEPS = 15_000_000  # a comparison goes this far, and then waits for Run
LARGE_STATES, LARGE_PAIRS = 400, 1600
PATIENCE = 0.5  # seconds; a job that takes less is drawn only once
LAST_WAIT = 1.0  # seconds; a job that is nearly done gets this long to spare the early picture
BAR_INTERVAL = 1.0  # seconds; the browser goes over the whole page for each update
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
    def __init__(self, session: Session) -> None:
        self.session, self.pool = session, shared_pool()
        self._asked: dict[str, Job] = {}
        self._drawn_early: list[Job] = []
        box = st.container(key="progress", horizontal=True, wrap=False, vertical_alignment="center")
        self._bar, self._button = box.empty(), box.empty()
        self._style = box.empty()
        self._share_shown = 0.0
        self._bar_due = 0.0
        self._style_shown = ""
        self._resting = False
        self._due, self._bar_shown, self._stop_shown = monotonic() + 0.3, False, False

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
        job = self._job(key, key, partial(call_job, key, task, early, light))
        result = self._result(job, lambda: job.result is not None and not self._is_stopped(job))
        if key in self.session.stopped and not (result and result.complete):
            self._offer_run(key, "This was stopped.")
        if result is None:
            raise Paused
        return result.opened()

    def bounded(self, key: str, task: Callable[[], T]) -> T:
        """As `call`, for a task that has no budget of its own."""
        return self.call(f"{key} {step_limit()}", partial(within_budget, step_limit(), task))

    def trials(self, key: str, planned: Callable[[int], Batch], limit: int) -> Batch:
        """A batch as far as it has got. `planned` makes it, given its budget."""
        if key not in self.session.jobs and f"{key} {limit}" in self.pool.jobs:
            self.session.approved.add(key)  # another visitor has pressed Run
        budget = limit if key in self.session.approved else min(limit, UNASKED_STEPS)

        def new_job(held: Batch | None) -> Job:
            batch = planned(limit)
            known = cached_trials(batch) | (held.results if held else {})
            batch.resume(known)
            if not batch.finished and budget < limit:
                batch = planned(budget)
                batch.resume(known)
            return batch_job(batch)

        job = self._job(key, f"{key} {budget}", new_job)
        batch = self._result(job, lambda: job.result.seeds_done > 0)
        paused = key in self.session.stopped or (batch.finished and batch.budget < limit)
        if paused and batch.seeds_done < batch.seeds:
            verb = "is" if batch.seeds_done == 1 else "are"
            done = f"{batch.seeds_done} of {counted(batch.seeds, 'seed')} {verb} done."
            rest = f"The rest is a long job, of up to {limit / 1e6:g} million steps."
            self._offer_run(key, f"{done} {rest}")
            if not batch.seeds_done:
                raise Paused
        return batch

    def _job(self, key: str, name: str, new_job: Callable[[Any], Job]) -> Job:
        """The job that the pool has under `name`, or a new one from the result that is held."""
        job = held = self.session.jobs.get(key)
        if key in self.session.stopped:
            job = held or Job(new_job(None).result)
        elif not (job := self.pool.join(name, self)):
            job = self.pool.start(name, self, new_job(held and held.result))
        self.session.jobs[key] = self._asked[key] = job
        return job

    def _result(self, job: Job, drawable: Callable[[], bool]) -> Any:
        if not job.future.done():

            def is_time_to_draw() -> bool:
                return drawable() and monotonic() > job.began + PATIENCE

            self._wait(job, is_time_to_draw, stale.HIDE_OLD_RESULT)
            if _is_nearly_done(job):
                deadline = monotonic() + LAST_WAIT
                self._wait(job, lambda: monotonic() > deadline, stale.HIDE_OLD_RESULT)
            self.take_turn(first_picture=not job.future.done())
        if job.future.done():
            _raise_failure(job)
        else:
            self._drawn_early.append(job)
        return job.result

    def _wait(self, job: Job, enough: Callable[[], bool], style: str) -> None:
        """The `style` applies once the wait is long enough to be noticed."""
        TURNS.give_up(self)
        self._resting = False
        while not enough() and not wait([job.future], 0.1).done:
            if monotonic() > self._due:
                self._rest()
                self.progress(job.share, self.pool.ahead_of(job))
                if style != self._style_shown:
                    self._style_shown = style
                    self._style.markdown(stale.html_of(style), unsafe_allow_html=True)
                if not self._stop_shown and not self._is_stopped(job):
                    self._stop_shown = True
                    self._button.button("Stop", key="jobs.stop", on_click=self._stop)

    def _is_stopped(self, job: Job) -> bool:
        return any(self._asked.get(key) is job for key in list(self.session.stopped))

    def _stop(self) -> None:
        """The session keeps each result as it stands, although others may go on with the job."""
        session = self.session
        for key in session.stopped - set(self._asked):
            session.stopped.discard(key)
            session.jobs.pop(key, None)
        for key, job in self._asked.items():
            if key not in session.stopped and not job.future.done():
                session.stopped.add(key)
                session.jobs[key] = self.pool.begin(stopped_job(job))

    def _offer_run(self, key: str, text: str) -> None:
        def run() -> None:
            self.session.approved.add(key)
            self.session.stopped.discard(key)

        with st.container(key=f"offer-{key}", horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/hourglass_top: {text}")
            st.button("Run", f"jobs.run.{key}", type="primary", on_click=run)

    def progress(self, share: float, ahead: int = 0) -> None:
        """Streamlit stops a stale rerun when it draws, or when it reads the session's state."""
        now = monotonic()
        if now <= self._due:
            return
        self._due = now + 0.3
        if now < self._bar_due:
            st.session_state.get("jobs.stop")  # only so that a stale rerun stops here
            return
        self._bar_due = now + BAR_INTERVAL
        self._bar_shown = True
        text = f"In the queue, with {counted(ahead, 'job')} ahead" if ahead else "Working…"
        self._share_shown = min(share, 1.0)
        self._bar.progress(self._share_shown, text)

    def take_turn(self, first_picture: bool = False) -> None:
        def waiting(ahead: int) -> None:
            self._rest()
            self.progress(self._share_shown, ahead)

        self._resting = False
        TURNS.take(self, waiting, first_picture)

    def finish(self) -> None:
        """After a page with a partial result is drawn, wait for the rest and draw it again."""
        shown = {key.partition("-")[2] for key in self._asked}  # a key ends in its function's name
        # What Stop kept is in no cache, so it stays until the next Stop.
        for key in set(self.session.jobs) - set(self._asked) - self.session.stopped:
            if key.partition("-")[2] in shown:  # one of its kind has replaced it
                self.session.jobs.pop(key, None)
        for job in self._drawn_early:
            self._wait(job, lambda: False, stale.HIDE_LEFTOVERS)
            _raise_failure(job)
        if self._drawn_early:
            self.session.drew_early = True
            st.rerun()

    def leave(self) -> None:
        TURNS.give_up(self)
        for job in self._asked.values():
            job.leave(self)
        self._forget_models()
        if self._bar_shown:
            self._bar.empty()
            self._button.empty()
        if self._style_shown:
            self._style.empty()

    def _rest(self) -> None:
        """Called during a wait that has turned out to be long."""
        if not self._resting:
            self._resting = True
            self._forget_models()

    def _forget_models(self) -> None:
        """A model can take megabytes, so only a page that is being drawn keeps its own."""
        self.session.settings.world.forget_model()
        self.session.history.original.forget_model()
        for job in list(self.session.jobs.values()):
            for world in worlds_in(job):
                world.forget_model()


def _is_nearly_done(job: Job) -> bool:
    """Judged by its pace so far."""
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
        raise copy(error) from error  # the shared one would keep each page in its traceback


@contextmanager
def rerun(session: Session) -> Iterator[Rerun]:
    """Around a page. Work in this thread shows its progress too."""
    _current.rerun = this = Rerun(session)
    outside_cache = copy_context()  # drawn from here, the bar is not recorded in a cached call
    drew_early, session.drew_early = session.drew_early, False
    try:
        with watching(lambda _, share: outside_cache.run(this.progress, share or 0)):
            if drew_early or session.settings.world.model.allowed.size > LARGE_PAIRS:
                this.take_turn(first_picture=drew_early)  # a redraw has queued once already
            yield this
            this.finish()
    finally:
        del _current.rerun
        this.leave()


def current() -> Rerun:
    return _current.rerun
