"""Check my answer: an answer in boxes or pasted, marked against what the page has computed."""

from functools import partial
from typing import NamedTuple

import streamlit as st

from gridrl.charts import grids
from gridrl.charts.figure import Figure
from gridrl.checking.boxes import Box, by_state
from gridrl.checking.forms import how_to_write
from gridrl.checking.verdict import OF, Report, check, check_sweep
from gridrl.errors import GridRLError
from gridrl.experiments.requests import PlanRequest
from gridrl.ui import show
from gridrl.ui.content import Shown
from gridrl.ui.panels import entry_boxes
from gridrl.ui.panels.typed_table import note_if_too_long
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, key_of
from gridrl.ui.session import state
from gridrl.worlds.base import AnyWorld

LABEL = "Check my answer"
MAX_CHARACTERS = 1_000_000
SPARE = 60  # pixels above the marked grid


class AfterSweep(NamedTuple):
    """One sweep of a plan, to mark an answer against in place of the result on show."""

    request: PlanRequest
    sweep: int


def box(scope: str, world: AnyWorld, shown: Shown) -> None:
    """Marks an answer against the results on show. A view with no results has no box."""
    if not shown.answer_kinds:
        return
    if folded := show.folded(LABEL, f"{scope}.check"):
        with folded, st.container(key="checking"):
            _form(scope, world, shown)


def plan_box(request: PlanRequest, shown: Shown, skips_sweeps: bool) -> None:
    """As `box`, but if the player skips sweeps, an answer can be marked against any one of them."""
    if folded := show.folded(LABEL, "iterate.check"):
        with folded, st.container(key="checking"):
            after = _sweep_control(request) if skips_sweeps else None
            _form("iterate", request.world, shown, after)


def _sweep_control(request: PlanRequest) -> AfterSweep | None:
    sweep = st.number_input(
        "After sweep",
        min_value=0,
        max_value=request.settings["max_sweeps"],
        value=None,
        placeholder="None: the frame on screen",
        key="iterate.check.sweep",
        width=280,
        persist_state="session",
    )
    if sweep is None:
        return None
    return AfterSweep(request, sweep)


def _form(scope: str, world: AnyWorld, shown: Shown, after: AfterSweep | None = None) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        frame = state.session().on_show.frame
        if after:
            st.markdown(f"Marked against **sweep {after.sweep:,}**.")
        elif frame:
            st.markdown(f"Marked against **{frame.name}**.")
        kind = st.radio(
            OF.label,
            shown.answer_kinds,
            format_func=OF.options.__getitem__,
            horizontal=True,
            key=f"{scope}.check.of",
            persist_state="session",
        )
        answer = _answer(scope, world, kind)
        if not answer:
            return
        try:
            report = _report(answer, kind, shown, after)
        except GridRLError as problem:
            show.error(problem)
            return
        _show_report(report)  # under Check, as many boxes put the top out of sight
    marked = _marked((shown.key, after, _as_key(answer), kind), Ready(report, 0))
    show.chart(marked, right, spare=SPARE)


def _answer(scope: str, world: AnyWorld, kind: str) -> str | dict[Box, str]:
    """The pasted text, or else the boxes once they are full or Check is pressed, or nothing."""
    text_key = f"{scope}.check.answer"
    checked_key = f"{scope}.check.checked"
    has_boxes = entry_boxes.fit(world, kind)
    boxes_slot = st.container()
    text = st.text_area(
        "Or paste the whole answer" if has_boxes else "Answer",
        placeholder=how_to_write(world, kind),
        height=90 if has_boxes else 150,
        key=text_key,
        persist_state="session",
    )
    is_pasted = bool(text.strip())
    entries: dict[Box, str] = {}
    if has_boxes:
        with boxes_slot:
            entries = entry_boxes.for_checking(f"{scope}.check", world, kind, is_pasted)
        if is_pasted:
            st.caption("Your pasted text is being checked. Clear it to use the boxes.")
    is_pressed = st.button("Check", key=f"{scope}.check.go")  # leaving a box sends its text
    note_if_too_long(text, MAX_CHARACTERS)
    if is_pasted:
        return text if len(text) <= MAX_CHARACTERS else ""

    if is_pressed:
        st.session_state[checked_key] = entries
    filled = {box: text for box, text in entries.items() if text.strip()}
    if filled == entries or st.session_state.get(checked_key) == entries:
        return filled
    return ""


def _report(
    given: str | dict[Box, str], kind: str, shown: Shown, after: AfterSweep | None
) -> Report:
    """The task goes to a worker, so the task must not hold `shown`."""
    key = key_of(check, shown.key, after, _as_key(given), kind)
    answer = given if isinstance(given, str) else by_state(given)
    if after:
        request, sweep = after
        return jobs.current().bounded(key, partial(check_sweep, answer, request, sweep, kind))
    return jobs.current().bounded(key, partial(check, answer, shown.checked(kind), kind))


def _as_key(answer: str | dict[Box, str]) -> object:
    return answer if isinstance(answer, str) else list(answer.items())


def _show_report(report: Report) -> None:
    text = show.plain(report.text)
    if report:  # the answer is right
        st.success(text)
    elif report.conclusive:
        st.warning(text)
    else:
        st.info(text)


@show.cached_figure
def _marked(cache_key: object, report: Ready[Report]) -> Figure:
    """A report cannot be part of a cache key, so `cache_key` holds what the report came from."""
    return grids.marked(report.result)
