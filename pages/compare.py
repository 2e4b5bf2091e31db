"""Compare: learners side by side over many seeds, beside the optimum."""

import streamlit as st

from gridrl.ui import header, shell, show
from gridrl.ui.controls import View
from gridrl.ui.panels import bench, comparisons, studies

shell.enter()
view = View("compare")

with st.sidebar:
    request = bench.controls(view)

if bench.cleared_to_run(request, request.entries, "comparison"):
    with bench.stoppable("comparison"):
        found = comparisons.summary(request, by_steps=view["measure"] == "steps")
    studying = view["tab"] == "study"
    header.headline(
        found.sentence,
        lambda: studies.takeaway(request, view) if studying else comparisons.takeaway(request),
        found.caption,
    )
    show.tabs(
        view,
        {
            "policies": lambda: comparisons.policies(request, found, view),
            "curves": lambda: comparisons.learning_curves(request, found, view),
            "seeds": lambda: comparisons.every_seed(request, found, view),
            "study": lambda: studies.panel(request, found, view),
        },
    )
