"""Curves: means over the seeds as learning goes on, and every seed at the end."""

import streamlit as st

from gridrl.charts import curves
from gridrl.experiments.comparing import AXIS
from gridrl.settings.views import CompareView
from gridrl.ui import show
from gridrl.ui.controls import among
from gridrl.ui.panels import notes
from gridrl.ui.panels.compare.comparisons import (
    CompareRequest,
    compare_summary,
    fairness_note,
    measure_control,
)
from gridrl.ui.panels.compare.verdict import verdict
from gridrl.ui.server.cache import cached

CONTROL_ROW = 50


@cached
def _drawn(request: CompareRequest, measure: str, x: str) -> tuple[str, show.Packed, show.Packed]:
    result = request.comparison()
    lines, dots = curves.learning_curves(result, measure, x), curves.seed_dots(result, measure)
    return verdict(result, measure), show.pack(lines), show.pack(dots)


def panel(request: CompareRequest, view: CompareView) -> None:
    request = request.compared()
    found, top = compare_summary(request), st.container()
    with st.container(horizontal=True, gap="small"):
        measure, usual = measure_control(found, view), "steps" if view.total_steps else "episodes"
        x = among(view, CompareView.x, AXIS.options, "buttons", usual=usual)
    sentence, lines, dots = _drawn(request, measure, x)
    with top:
        show.headline(f"{found.opening}, {sentence}", request.exports)
        for column, figure in zip(st.columns([5, 3]), (lines, dots), strict=True):
            show.chart(figure, column, spare=CONTROL_ROW)
    fairness_note(found, measure)
    notes.settings_footnote(
        request.world, f"Bands and bars are 95% intervals of the mean · {found.caption}"
    )
