"""Check my answer: a pasted answer, marked against what the page has computed."""

from functools import partial
from typing import NamedTuple

import streamlit as st

from gridrl.charts import grids
from gridrl.charts.figure import Figure
from gridrl.checking.verdict import OF, Report, check, check_sweep
from gridrl.errors import GridRLError
from gridrl.experiments.requests import PlanRequest
from gridrl.ui import show
from gridrl.ui.content import Shown
from gridrl.ui.panels.typed_table import note_if_too_long
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, key_of
from gridrl.worlds.base import AnyWorld

LABEL = "Check my answer"
MAX_CHARACTERS = 1_000_000
_GRID_HINTS = {
    "values": "A row of numbers for each row of the map, a CSV, or a printed array. # is a wall.",
    "q": "A line for each cell, in reading order, with a number for each action: {actions}.",
    "policy": "A row for each row of the map, in arrows, ^ > v <, letters or words. # is a wall.",
}
SPARE = 60  # pixels above the marked grid


class AfterSweep(NamedTuple):
    """One sweep of a plan, to mark an answer against in place of the result on show."""

    request: PlanRequest
    sweep: int


def hint(world: AnyWorld, kind: str) -> str:
    """How to write an answer of this kind: "values", "q" or "policy"."""
    if world.places.form_a_map:
        return _GRID_HINTS[kind].format(actions=", ".join(world.names.actions))
    state = world.names.of(world.nonterminal[0])
    if kind != "q":
        return f"A line for each state, such as\n{state}: …"
    action = world.names.actions[world.model.actions[0][0]]
    return f"A line for each state and action, such as\n{state}, {action}: …"


def box(scope: str, world: AnyWorld, shown: Shown) -> None:
    """Marks an answer against the results on show. A view with no results has no box."""
    if not shown.answer_kinds:
        return
    if folded := show.folded(LABEL, f"{scope}.check"):
        with folded:
            _form(scope, world, shown)


def plan_box(request: PlanRequest, shown: Shown) -> None:
    """As `box`, but if the method sweeps, an answer can also be marked against any one sweep."""
    if folded := show.folded(LABEL, "iterate.check"):
        with folded:
            after = _sweep_control(request)
            _form("iterate", request.world, shown, after)


def _sweep_control(request: PlanRequest) -> AfterSweep | None:
    if request.method == "policy_iteration":
        return None
    sweep = st.number_input(
        "After sweep",
        min_value=0,
        max_value=request.settings["max_sweeps"],
        value=None,
        placeholder="None: the last frame",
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
        kind = st.radio(
            OF.label,
            shown.answer_kinds,
            format_func=OF.options.__getitem__,
            horizontal=True,
            key=f"{scope}.check.of",
            persist_state="session",
        )
        text = st.text_area(
            "Answer",
            placeholder=hint(world, kind),
            height=150,
            key=f"{scope}.check.answer",
            persist_state="session",
        )
        st.button("Check", key=f"{scope}.check.go")  # leaving the text box sends the text
        note_if_too_long(text, MAX_CHARACTERS)
        if not text.strip() or len(text) > MAX_CHARACTERS:
            return
        try:
            report = _report(text, kind, shown, after)
        except GridRLError as problem:
            show.error(problem)
            return
        _show_report(report)
    marked = _marked((shown.key, after, text, kind), Ready(report, 0))
    show.chart(marked, right, spare=SPARE)


def _report(text: str, kind: str, shown: Shown, after: AfterSweep | None) -> Report:
    """The task goes to a worker, so the task must not hold `shown`."""
    key = key_of(check, shown.key, after, text, kind)
    if after:
        request, sweep = after
        return jobs.current().bounded(key, partial(check_sweep, text, request, sweep, kind))
    return jobs.current().bounded(key, partial(check, text, shown.checked(kind), kind))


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
