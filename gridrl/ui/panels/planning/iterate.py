"""Iterate: the values, sweep by sweep or round by round."""

from functools import partial
from math import isinf

import streamlit as st

from gridrl.algorithms import dynamic_programming
from gridrl.charts import curves, playback
from gridrl.experiments.planning import Plan
from gridrl.experiments.remarks import trapped_sentence
from gridrl.settings.requests import METHODS, PlanRequest
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.panels import answer_box, notes
from gridrl.ui.panels.planning import plans
from gridrl.ui.server.cache import cached
from gridrl.wording import counted, number


@cached
def _played(request: PlanRequest) -> tuple[str, show.Packed, show.Packed]:
    """Only this much is cached, as a plan's whole history can be large."""
    plan = request.plan()
    grid = playback.sweeps(plan)
    curve = curves.convergence(plan, playback.shown_iterations(plan))
    return _sentence(request, plan), show.pack(grid), show.pack(curve)


def _sentence(request: PlanRequest, plan: Plan) -> str:
    effort = counted(plan.iterations, "round" if plan.round_policies else "sweep")
    how = f"{'converged' if plan.converged else 'was stopped by the cap'} after **{effort}**"
    if isinf(error := plan.errors[-1]):
        how += ", and can never reach the exact values"
    elif error > 1e-12:
        how += f", within {number(error, 2)} of the exact values"
    method = METHODS[request.method].box.__name__.replace("_", " ").capitalize()
    exact, whose = request.exact(), "This" if request.method == "evaluation" else "The optimal"
    trapped = trapped_sentence(plan.world, exact.by_state.policy) if plan.world.gamma == 1 else ""
    value = f"{whose} policy's expected return from the start is **{number(exact.start_value)}**."
    return f"{method} {how}. {value} {trapped}"


def panel(request: PlanRequest) -> None:
    sentence, grid, curve = _played(request)
    show.headline(sentence, partial(plans.exports, request))
    widths = [5, 2] if request.world.layout.is_wide else [3, 2]
    left, right = st.container(key="played").columns(widths, gap="medium")
    show.chart(grid, left, played=True)
    show.chart(curve, right, played=True)
    components.player(grid.captions, grid.opening, request)
    notes.one_map_footnote(request.world, request.caption())
    answer_box.plan_box(request)
    for _ in show.folded("The algorithm", "planning.algorithm"):
        box = METHODS[request.method].box
        st.latex(dynamic_programming.EQUATIONS[box.__name__])
        show.source(box)
