"""The plan that the sidebar asks for."""

import streamlit as st

from gridrl.experiments.results import Result
from gridrl.settings.requests import METHODS, PlanRequest
from gridrl.settings.views import PlanningView
from gridrl.ui import sharing, show, snippets
from gridrl.ui.controls import among, control
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import cached
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.policies import policy_names

LIGHT_VALUES = 400_000


def exports(request: PlanRequest) -> show.Exports:
    call = snippets.call(METHODS[request.method].run.__name__, "world", **request.settings)
    lines = [f"plan = {call}", "print(plan.iterations)"]
    if request.method == "evaluation":
        lines.append("exact = gridrl.evaluate(world, plan.policy)")
        lines += ["print(exact.start_value)", snippets.printed("exact")]
    else:
        lines += ["print(gridrl.solve(world).start_value)", snippets.printed("plan")]
    code = snippets.snippet(request.world, *lines)
    return show.Exports(code, sharing.result_tables(_shown(request)))


@cached
def _shown(request: PlanRequest) -> Result:
    return request.exact() if request.method == "evaluation" else request.plan().alone()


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
