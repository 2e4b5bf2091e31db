"""The outline that the Monte Carlo and TD pages share."""

import inspect
from collections.abc import Callable
from typing import Any

import streamlit as st

from gridrl.learning.estimates import Estimates
from gridrl.learning.exploration import EpsilonGreedy
from gridrl.ui import show
from gridrl.ui.panels.learning import given_episodes, one_update, runs, watching
from gridrl.ui.panels.learning.runs import RunRequest
from gridrl.ui.session import state
from gridrl.ui.session.views import LearningView


def page(view: LearningView, sidebar_top: Any) -> None:
    session = state.session()
    with sidebar_top:
        runs.controls(session.settings, view)

    def with_run(panel: Callable[[RunRequest, LearningView], None]) -> None:
        result = st.container()
        if view.source == "given" and not st.context.is_embedded:
            given_episodes.editor(session)
        with result:
            panel(runs.run_request(session.settings, view.scope), view)

    show.tabs(
        view,
        {
            "training": lambda: with_run(watching.panel),
            "update": lambda: with_run(one_update.panel),
            "algorithm": lambda: _algorithm(runs.run_request(session.settings, view.scope)),
        },
    )


def _algorithm(request: RunRequest) -> None:
    learner = request.learner.running(request.settings)
    section = (
        f" It is §{learner.section} of Sutton & Barto, 2nd edition." if learner.section else ""
    )
    show.headline(
        f"**{learner.title}.** {show.plain(learner.idea)}{section}",
        lambda: request.trained().takeaway(),
    )
    if equation := request.learner.latex(request.settings):
        st.latex(equation)
    show.source(learner.learn)
    for _ in show.folded(
        "The update and the exploration that algorithms share", "algorithm.shared"
    ):
        st.code(inspect.getsource(Estimates._updater) + "\n" + inspect.getsource(EpsilonGreedy))
