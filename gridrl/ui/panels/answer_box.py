"""Check my answer: a pasted answer, marked against what the page has computed."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from gridrl.charts import grids
from gridrl.checking.verdict import OF, check
from gridrl.errors import GridRLError
from gridrl.experiments.results import Result
from gridrl.settings.requests import PlanRequest
from gridrl.ui import show
from gridrl.ui.content import Shown
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import key_of, peek, remembered
from gridrl.worlds.base import AnyWorld

LABEL = "Check my answer"
MAX_CHARACTERS = 1_000_000
HINTS = {
    "values": "A row of numbers for each row of the map, a CSV, or a printed array. # is a wall.",
    "q": "A line for each cell, in reading order, with a number for each action: {actions}.",
    "policy": "A row for each row of the map, in arrows, ^ > v <, letters or words. # is a wall.",
}
SPARE = 60  # px above the marked grid


def box(scope: str, world: AnyWorld, shown: Shown) -> None:
    """Against the results that the view shows, if it shows any."""
    for _ in show.folded(LABEL, f"{scope}.check") if shown.answer_kinds else ():
        _form(scope, world, shown.answer_kinds, shown.key, shown.checked)


def plan_box(request: PlanRequest, shown: Shown) -> None:
    """A method that sweeps can also be held to any one sweep."""
    for _ in show.folded(LABEL, "iterate.check"):
        sweep = None
        if "max_sweeps" in request.settings:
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
        result = shown.checked if sweep is None else partial(_after, request, sweep)
        _form("iterate", request.world, shown.answer_kinds, (shown.key, sweep), result)


def _after(request: PlanRequest, sweep: int, of: str) -> Result:
    return request.after(sweep)


def _form(
    scope: str, world: AnyWorld, kinds: list[str], source: object, result: Callable[[str], Result]
) -> None:
    """`source` is whatever decides the result, which is only computed for a new answer."""
    left, right = st.columns(2, gap="medium")
    with left:
        of = st.radio(
            OF.label,
            kinds,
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

        def mark() -> tuple[str, str, show.Packed]:
            report = check(text, result(of), of)
            tone = "success" if report else "warning" if report.conclusive else "info"
            return tone, report.text, show.pack(grids.marked(report))

        key = key_of(check, scope, source, text, of)
        if peek(key) is None:
            jobs.current().take_turn()
        try:
            tone, words, figure = remembered(key, mark)
        except GridRLError as problem:
            show.error(problem)
            return
        getattr(st, tone)(show.plain(words))
    show.chart(figure, right, spare=SPARE)
