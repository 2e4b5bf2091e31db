"""The plan that the sidebar asks for."""

from typing import Any

import streamlit as st

from gridrl.settings.requests import METHODS, PlanRequest
from gridrl.settings.views import PlanningView
from gridrl.ui import show, snippets
from gridrl.ui.controls import among, control
from gridrl.ui.server import jobs
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.policies import policy_names

LIGHT_VALUES = 400_000


def call(request: PlanRequest, **changes: Any) -> str:
    """The Python for `request.plan`."""
    return snippets.call(
        METHODS[request.method].run.__name__, "world", **request.settings | changes
    )


def exact_call(request: PlanRequest) -> str:
    """The Python for `request.exact`."""
    if request.method != "evaluation":
        return snippets.call("solve", "world")
    policy, seed = request.settings["policy"], request.settings["seed"]
    return snippets.call("evaluate", "world", repr(policy), seed=seed)


def controls(world: AnyWorld, view: PlanningView) -> PlanRequest:
    if world.changes_at:
        control(view, PlanningView.phase, "buttons")
    method = METHODS[control(view, PlanningView.method)]
    st.caption((method.box.__doc__ or "").partition("\n")[0].replace(" pi[a, s],", ""))
    racing = (view.tab, view.experiment) == ("experiments", "race")  # that runs both iterations
    if "policy" in method.settings or racing:
        policy = among(view, PlanningView.policy, policy_names(world.actions))
        if policy == "random":
            control(view, PlanningView.seed)
    if "in_place" in method.settings or racing:
        control(view, PlanningView.in_place)
        for _ in show.folded("When to stop", "planning.more"):
            control(view, PlanningView.tolerance)
            control(view, PlanningView.max_sweeps)
    if world.model.n_states * view.max_sweeps > LIGHT_VALUES:
        jobs.current().take_turn()
    return PlanRequest.of(world, view)
