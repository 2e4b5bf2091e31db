"""The outline that the Monte Carlo and TD pages share."""

import streamlit as st

from gridrl.ui import header, show
from gridrl.ui.controls import View
from gridrl.ui.panels import episodes, runs


def page(family: str) -> None:
    view = View(family)
    with st.sidebar:
        request = runs.controls(family)
    found = runs.summary(request)
    header.headline(found.sentence, lambda: runs.takeaway(request), found.caption)
    runs.advice(found, family)
    show.tabs(
        view,
        {
            "result": lambda: runs.result(request, found, view),
            "playback": lambda: runs.training(request, found),
            "episode": lambda: episodes.episode(request, found, view),
            "what_if": lambda: episodes.what_if(request, found, view),
            "exploration": lambda: runs.exploration(request, view),
            "algorithm": lambda: runs.algorithm(request),
        },
    )
