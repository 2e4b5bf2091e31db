"""Curves: means over the seeds as learning goes on, and every seed at the end."""

from functools import partial

import streamlit as st

from gridrl.charts import curves
from gridrl.experiments.comparing import AXIS
from gridrl.settings.views import CompareView
from gridrl.ui import show, snippets
from gridrl.ui.content import Content, shown_by
from gridrl.ui.controls import among
from gridrl.ui.panels import notes
from gridrl.ui.panels.compare.comparisons import CompareRequest
from gridrl.ui.panels.compare.summary import compare_summary
from gridrl.ui.panels.compare.verdict import verdict
from gridrl.worlds.base import AnyWorld

CONTROL_ROW = 50  # pixels of height
AFFECTED_BY_EXPLORING = ("return", "steps", "cumulative_reward", "best_action")  # measures


def _content(request: CompareRequest, measure: str, x: str) -> Content:
    result = request.comparison()
    sentence = f"{request.opening(result.seeds, result.complete)}, {verdict(result, measure)}"
    figures = curves.learning_curves(result, measure, x), curves.seed_dots(result, measure)
    code = request.snippet(
        request.call(),
        snippets.printed_table("curves", f"result.curves({measure!r}, {x!r})"),
        snippets.printed_table("every_seed", "result.runs"),
    )
    tables: show.CsvTables = {"Curves": partial(result.curves, measure, x), **request.tables()}
    return Content(sentence, figures, code, tables)


def _axes(world: AnyWorld) -> dict[str, str]:
    if world.rules.is_bandit:  # a pull is both an episode and a step
        return {"episodes": "Pulls", "updates": AXIS.options["updates"]}
    return dict(AXIS.options)


def panel(request: CompareRequest, view: CompareView) -> None:
    request = request.compared()
    summary = compare_summary(request)
    top = st.container()
    with st.container(horizontal=True, gap="small"):
        measure = among(
            view, CompareView.measure, summary.measures, "buttons", usual=summary.clearest
        )
        usual_axis = "steps" if view.total_steps else "episodes"
        x = among(view, CompareView.x, _axes(request.world), "buttons", usual=usual_axis)
    shown = shown_by(_content, request, measure, x)
    with top:
        request.headline(shown)
        for column, figure in zip(st.columns([5, 3]), shown.figures, strict=True):
            show.chart(figure, column, spare=CONTROL_ROW)
    if measure in AFFECTED_BY_EXPLORING and not summary.explore_alike:
        show.footnote("These agents explore in different ways, and the curves include that.")
    notes.settings_footnote(
        request.world, f"Bands and bars are 95% intervals of the mean · {summary.caption}"
    )
