"""The plan that the sidebar asks for."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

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

Argument = TypeVar("Argument")
T = TypeVar("T")
LIGHT_VALUES = 400_000  # states × sweeps, up to which a plan is too quick to queue
UNCAPPED_SWEEPS = 1000  # what a plan counts as if it has no cap, because it uses linear solves


def planned(
    request: PlanRequest,
    work: Callable[[PlanRequest, Argument], T],
    argument: Argument,
    sweeps: int | None = None,
) -> Ready[Callable[[], T]]:
    """The `result` of what this returns is a function, which gives `work(request, argument)`.

    A small plan is made only when that function is called. A large plan waits in the queue now.
    `sweeps` is how many sweeps the work makes, if that may be more than the request's cap.
    """
    task = partial(work, request, argument)
    most_sweeps = max(sweeps or 0, request.settings.get("max_sweeps", UNCAPPED_SWEEPS))
    if request.world.model.n_states * most_sweeps <= LIGHT_VALUES:
        return Ready(task, extent=0)
    result = jobs.current().bounded(key_of(work, request, argument), task)
    return Ready(lambda: result, extent=0)


def plan_code(request: PlanRequest, **changes: float) -> str:
    """The Python for `request.plan`."""
    function = METHODS[request.method].run.__name__
    settings = request.settings | changes
    return snippets.call(function, "world", **settings)


def exact_code(request: PlanRequest) -> str:
    """The Python for `request.exact`."""
    if request.method != "evaluation":
        return snippets.call("solve", "world")
    policy = request.settings["policy"]
    return snippets.call("evaluate", "world", repr(policy), seed=request.settings["seed"])


def controls(world: AnyWorld, view: PlanningView) -> PlanRequest:
    if world.timeline.changes_at:
        control(view, PlanningView.phase, "buttons")
    method = METHODS[control(view, PlanningView.method)]
    summary = (method.box.__doc__ or "").partition("\n")[0]
    st.caption(summary.replace(" pi[a, s],", ""))  # only a reader of the code needs the array
    # A race runs both value iteration and policy iteration, so it needs the settings of both.
    is_racing = view.tab == "experiments" and view.experiment == "race"
    if "policy" in method.settings or is_racing:
        policy = among(view, PlanningView.policy, policy_names(world))
        if policy == "random":
            control(view, PlanningView.seed)
    evaluates_by_sweeps = False
    if view.method == "policy_iteration":
        evaluates_by_sweeps = control(view, PlanningView.by_sweeps)
    if "in_place" in method.settings or is_racing or evaluates_by_sweeps:
        _sweep_controls(view)
    return plan_of(world, view)


def _sweep_controls(view: PlanningView) -> None:
    control(view, PlanningView.in_place)
    if folded := show.folded("When to stop", "planning.more"):
        with folded:
            control(view, PlanningView.tolerance)
            control(view, PlanningView.max_sweeps)
