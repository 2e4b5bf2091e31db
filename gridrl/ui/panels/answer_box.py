"""Check my answer: a pasted answer, marked against what the page has computed."""

from functools import partial

import streamlit as st

from gridrl.charts import grids
from gridrl.charts.figure import Figure
from gridrl.checking.verdict import OF, Report, check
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
SPARE = 60  # px above the marked grid


def hint(world: AnyWorld, of: str) -> str:
    """How to write an answer."""
    if len(world.shape) > 1:
        return _GRID_HINTS[of].format(actions=", ".join(world.action_names))
    state, action = world.name(world.nonterminal[0]), world.action_names[world.model.actions[0][0]]
    lines = {"values": f"{state}: …", "q": f"{state}, {action}: …", "policy": f"{state}: …"}
    return f"A line for each state{' and action' * (of == 'q')}, such as\n{lines[of]}"


def box(scope: str, world: AnyWorld, shown: Shown) -> None:
    """Against the results that the view shows, if it shows any."""
    for _ in show.folded(LABEL, f"{scope}.check") if shown.answer_kinds else ():
        _form(scope, world, shown)


def plan_box(request: PlanRequest, shown: Shown) -> None:
    """A method that sweeps can also be held to any one sweep."""
    for _ in show.folded(LABEL, "iterate.check"):
        sweep = None
        if request.method != "policy_iteration":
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
        _form("iterate", request.world, shown, None if sweep is None else (request, sweep))


def _report(text: str, of: str, shown: Shown, after: tuple[PlanRequest, int] | None) -> Report:
    """The task goes to a worker, so it must not hold `shown`."""
    key = key_of(check, shown.key, after, text, of)
    if after:
        request, sweep = after
        return jobs.current().bounded(key, lambda: check(text, request.after(sweep), of))
    return jobs.current().bounded(key, partial(check, text, shown.checked(of), of))


def _form(
    scope: str, world: AnyWorld, shown: Shown, after: tuple[PlanRequest, int] | None = None
) -> None:
    """With `after`, it is against that sweep of that plan."""
    left, right = st.columns(2, gap="medium")
    with left:
        of = st.radio(
            OF.label,
            shown.answer_kinds,
            format_func=OF.options.__getitem__,
            horizontal=True,
            key=f"{scope}.check.of",
            persist_state="session",
        )
        text = st.text_area(
            "Answer",
            placeholder=hint(world, of),
            height=150,
            key=f"{scope}.check.answer",
            persist_state="session",
        )
        st.button("Check", key=f"{scope}.check.go")  # leaving the text is what sends it
        note_if_too_long(text, MAX_CHARACTERS)
        if not text.strip() or len(text) > MAX_CHARACTERS:
            return
        try:
            report = _report(text, of, shown, after)
        except GridRLError as problem:
            show.error(problem)
            return
        tone = st.success if report else st.warning if report.conclusive else st.info
        tone(show.plain(report.text))
    show.chart(_marked((shown.key, after, text, of), Ready(report, 0)), right, spare=SPARE)


@show.cached_figure
def _marked(source: object, report: Ready[Report]) -> Figure:
    return grids.marked(report.result)
