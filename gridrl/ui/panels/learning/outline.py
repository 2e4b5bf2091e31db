"""The outline that the Monte Carlo and TD pages share."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gridrl.settings.views import LearningView
from gridrl.ui import show
from gridrl.ui.panels.learning import algorithm, given_episodes, one_update, runs, watching
from gridrl.ui.panels.learning.runs import RunRequest
from gridrl.ui.session import state


def page(view: LearningView, sidebar_top: Any) -> None:
    session = state.session()
    with sidebar_top:
        runs.controls(session.settings, view)

    def with_run(panel: Callable[[RunRequest, LearningView], None]) -> None:
        # The table comes first, so that a result of another height cannot move it.
        if view.source == "given" and not st.context.is_embedded:
            # A lesson has shown its episodes already, and its card leaves no room for them.
            for _ in show.folded("Your episodes", "given") if session.settings.lesson else [None]:
                given_episodes.editor(session)
        panel(runs.run_request(session.settings, view.scope), view)

    show.tabs(
        view,
        {
            "training": lambda: with_run(watching.panel),
            "update": lambda: with_run(one_update.panel),
            "algorithm": lambda: algorithm.panel(runs.run_request(session.settings, view.scope)),
        },
    )
