"""The plan that the sidebar asks for."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from gridrl.experiments.requests import METHODS, PlanRequest
from gridrl.settings.requests import plan_of
from gridrl.settings.views import PlanningView
from gridrl.ui import show, snippets
from gridrl.ui.controls import among, control
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, key_of
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.policies import policy_names

T = TypeVar("T")
LIGHT_VALUES = 400_000


def planned(
    request: PlanRequest, work: Callable[..., T], argument: Any, sweeps: int | None = None
) -> Ready[Callable[[], T]]:
    """What gives the result of `work`. Only a large plan waits in the queue."""
    task = partial(work, request, argument)
    sweeps = max(sweeps or 0, request.settings.get("max_sweeps", 1000))
    if request.world.model.n_states * sweeps <= LIGHT_VALUES:
        return Ready(task, 0)
    result = jobs.current().bounded(key_of(work, request, argument), task)
    return Ready(lambda: result, 0)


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
        policy = among(view, PlanningView.policy, policy_names(world))
        if policy == "random":
            control(view, PlanningView.seed)
    by_sweeps = view.method == "policy_iteration" and control(view, PlanningView.by_sweeps)
    if "in_place" in method.settings or racing or by_sweeps:
        control(view, PlanningView.in_place)
        for _ in show.folded("When to stop", "planning.more"):
            control(view, PlanningView.tolerance)
            control(view, PlanningView.max_sweeps)
    return plan_of(world, view)
