"""Check my answer: a pasted answer, marked against what the page has computed."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from gridrl.charts import grids
from gridrl.charts.figure import Figure
from gridrl.checking.verdict import OF, Report, check
from gridrl.errors import GridRLError
from gridrl.experiments.results import Result
from gridrl.settings.requests import PlanRequest
from gridrl.ui import show
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, key_of
from gridrl.worlds.base import AnyWorld

LABEL = "Check my answer"
MAX_CHARACTERS = 1_000_000
HINTS = {
    "values": "A row of numbers for each row of the map, a CSV, or a printed array. # is a wall.",
    "q": "A line for each cell, in reading order, with a number for each action: {actions}.",
    "policy": "A row for each row of the map, in arrows, ^ > v <, letters or words. # is a wall.",
}
SPARE = 60  # px above the marked grid


def box(scope: str, world: AnyWorld, source: object, result: Callable[[], Result]) -> None:
    """`source` is whatever decides the result, which a worker computes: it must not need `ui`."""
    for _ in show.folded(LABEL, f"{scope}.check"):
        _form(scope, world, source, result)


def plan_box(request: PlanRequest) -> None:
    """Against the exact answer or, for a method that sweeps, against one sweep."""
    for _ in show.folded(LABEL, "iterate.check"):
        sweep = None
        if "max_sweeps" in request.settings:
            sweep = st.number_input(
                "After sweep",
                min_value=0,
                max_value=request.settings["max_sweeps"],
                value=None,
                placeholder="None: the exact answer",
                key="iterate.check.sweep",
                width=280,
                persist_state="session",
            )
        _form("iterate", request.world, (request, sweep), partial(request.after, sweep))


def _form(scope: str, world: AnyWorld, source: object, result: Callable[[], Result]) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        of = st.radio(
            OF.label,
            list(OF.options),
            format_func=OF.options.__getitem__,
            horizontal=True,
            key=f"{scope}.check.of",
            persist_state="session",
        )
        text = st.text_area(
            "Answer",
            placeholder=HINTS[of].format(actions=", ".join(world.actions)),
            height=150,
            max_chars=MAX_CHARACTERS,
            key=f"{scope}.check.answer",
            persist_state="session",
        )
        st.button("Check", key=f"{scope}.check.go")  # leaving the text is what sends it
        if not text.strip():
            return
        key = key_of(check, scope, source, text, of)
        try:
            report = jobs.current().bounded(key, lambda: check(text, result(), of))
        except GridRLError as problem:
            show.error(problem)
            return
        tone = st.success if report else st.warning if report.conclusive else st.info
        tone(show.plain(report.text))
    show.chart(_marked(key, Ready(report, 0)), right, spare=SPARE)


@show.cached_figure
def _marked(key: str, report: Ready[Report]) -> Figure:
    return grids.marked(report.result)
