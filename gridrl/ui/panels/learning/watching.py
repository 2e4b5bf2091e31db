"""Training: the switch between the views of a run, and what all the views have under them."""

import streamlit as st

from gridrl.algorithms.dyna import adp_prediction
from gridrl.declaring import in_effect, is_linear
from gridrl.settings.views import LearningView
from gridrl.ui import show
from gridrl.ui.controls import among
from gridrl.ui.panels import answer_box, notes, picking
from gridrl.ui.panels.learning import action_values, progress, representation, visits
from gridrl.ui.panels.learning.runs import DOWNLOAD_STEPS, RunRequest, share_settings

# The views of one run. Each may put controls of its own in `beside`, next to the switch.
_VIEWS = {
    "values": progress.panel,
    "q": action_values.panel,
    "visits": visits.panel,
    "model": representation.model,
    "features": representation.features,
    "fit": representation.fit,
}


def panel(request: RunRequest, view: LearningView) -> None:
    # The switch comes first, so that a view of another height cannot move the switch.
    # style.css then lifts the view's sentence above the switch.
    with st.container(key="training"):
        with st.container(horizontal=True, vertical_alignment="center"):
            name = among(view, LearningView.grid, _offered_views(request, view), "buttons")
            beside = st.container(horizontal=True, horizontal_alignment="right", gap="medium")
        if name == "two_epsilons":  # this view makes two runs of its own
            visits.two_epsilons(request, view, beside)
            share_settings(request, without="epsilon")
            notes.footnote(request.world)
            return
        request = request.trained()
        shown = _VIEWS[name](request, view, beside)
    share_settings(request, f"episodes cut short: {request.run().cut.sum():,}")
    notes.footnote(request.world)
    answer_box.box(view.scope, request.world, shown)
    _counted_model(request, view)


def _offered_views(request: RunRequest, view: LearningView) -> dict[str, str]:
    """The label of each view that applies to this learner."""
    learner = request.learner
    linear = is_linear(request.settings)
    learns_q = not (learner.predicts or learner.learns_policy)
    has_epsilon = "epsilon" in in_effect(learner, request.settings)
    applies = {
        "q": learns_q and not request.world.rules.is_bandit,  # there, Values draws Q
        "two_epsilons": has_epsilon and view.source != "given",
        "model": learner is adp_prediction,
        "features": linear,
        "fit": linear and learner.predicts,
    }
    return picking.options_that_apply(LearningView.grid, applies)


def _counted_model(request: RunRequest, view: LearningView) -> None:
    learns_model = request.learner is adp_prediction or "planning_steps" in request.settings
    if not (learns_model or view.source == "given"):
        return
    run = request.run()
    if run.steps.sum() > DOWNLOAD_STEPS:
        return
    if folded := show.folded("The counted T(s, a, s′) and R(s, a, s′)", f"{view.scope}.counted"):
        with folded:
            show.table(run.counted_model().rename(columns=str.capitalize))
