"""The outline that the Monte Carlo and TD pages share."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.settings.views import LearningView
from gridrl.ui import show
from gridrl.ui.panels.learning import algorithm, given_episodes, one_update, runs, watching
from gridrl.ui.panels.learning.runs import RunRequest
from gridrl.ui.session import state
from gridrl.ui.session.state import Session


def page(view: LearningView, sidebar_top: DeltaGenerator) -> None:
    session = state.session()
    with sidebar_top:
        runs.controls(session.settings, view)

    def with_run(panel: Callable[[RunRequest, LearningView], None]) -> None:
        # The table comes first, so that a result of another height cannot move the table.
        if view.source == "given" and not st.context.is_embedded:
            _episodes_table(session)
        panel(runs.run_request(session.settings, view.scope), view)

    show.tabs(
        view,
        {
            "training": lambda: with_run(watching.panel),
            "update": lambda: with_run(one_update.panel),
            "algorithm": lambda: algorithm.panel(runs.run_request(session.settings, view.scope)),
        },
    )


def _episodes_table(session: Session) -> None:
    if not session.settings.lesson:
        given_episodes.editor(session)
        return
    # A lesson has shown its episodes already, and its card leaves no room for them.
    if folded := show.folded("Your episodes", "given"):
        with folded:
            given_episodes.editor(session)
