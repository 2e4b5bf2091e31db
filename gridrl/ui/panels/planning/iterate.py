"""Iterate: the values, sweep by sweep or round by round."""

from collections.abc import Callable
from functools import partial
from math import isinf

import numpy as np
import streamlit as st

from gridrl.algorithms import dynamic_programming
from gridrl.charts import curves, playback
from gridrl.checking.marking import agrees, best_actions
from gridrl.checking.verdict import OF
from gridrl.experiments.planning import Plan
from gridrl.experiments.remarks import trapped_sentence
from gridrl.experiments.requests import METHODS, PlanRequest
from gridrl.experiments.results import Result
from gridrl.experiments.tables import policy_frame, result_tables
from gridrl.mdp.model import evenly
from gridrl.settings.requests import plan_caption
from gridrl.ui import show, snippets
from gridrl.ui.browser import components
from gridrl.ui.content import Content, shown_by
from gridrl.ui.panels import answer_box, notes
from gridrl.ui.panels.planning import plans
from gridrl.ui.server.cache import Ready
from gridrl.wording import counted, number


def _content(request: PlanRequest, ready: Ready[Callable[[], tuple[Plan, Result]]]) -> Content:
    """Its tables and its check are those of the last frame."""
    plan, exact = ready.result()
    figures = playback.sweeps(plan), curves.convergence(plan, playback.shown_iterations(plan))
    lines = [f"plan = {plans.call(request)}", f"exact = {plans.exact_call(request)}"]
    lines.append("print(plan.iterations, sum(plan.sweeps), plan.errors[-1], exact.start_value)")
    if plan.fixed_policy:
        greedy = Result(plan.world, exact.by_state._replace(policy=evenly(best_actions(exact))))
        tables = result_tables(greedy) | {"Evaluated policy": partial(policy_frame, exact)}
        shares = "exact.greedy / exact.greedy.sum(axis=-1, keepdims=True).clip(1)"
        lines.append(snippets.printed(values="exact.values", q="exact.q", policy=shares))
    else:
        tables = result_tables(plan)
        lines.append(snippets.printed(values="plan.values", q="plan.q", policy="plan.policy"))
    last = exact if plan.fixed_policy or _has_reached(plan, exact) else plan
    code = snippets.snippet(request.world, *lines)
    sentence = _sentence(request, plan, exact)
    return Content(sentence, figures, code, tables, dict.fromkeys(OF.options, last))


def _has_reached(plan: Plan, exact: Result) -> bool:
    """Whether its own tables would be marked right against the exact answer."""
    own, right = plan.by_state, exact.by_state
    allowed = plan.world.model.allowed
    pairs = (own.values, right.values), (own.q[allowed], right.q[allowed])
    near = all(agrees(mine, np.zeros(1), true, None, limit=True).all() for mine, true in pairs)
    return near and bool((own.arrows <= right.arrows).all())


def _sentence(request: PlanRequest, plan: Plan, exact: Result) -> str:
    effort = counted(plan.iterations, "round" if plan.round_policies else "sweep")
    if plan.sweeps:
        effort += f" and {counted(sum(plan.sweeps), 'sweep')}"
    how = f"{'converged' if plan.converged else 'was stopped by the cap'} after **{effort}**"
    if isinf(error := plan.errors[-1]):
        how += ", and can never reach the exact values"
    elif error > 1e-12:
        how += f", within {number(error, 2)} of the exact values"
    method = METHODS[request.method].box.__name__.replace("_", " ").capitalize()
    whose = "This" if request.method == "evaluation" else "The optimal"
    trapped = trapped_sentence(plan.world, exact.by_state.policy) if plan.world.gamma == 1 else ""
    value = f"{whose} policy's expected return from the start is **{number(exact.start_value)}**."
    return f"{method} {how}. {value} {show.plain(trapped) or _ties(plan, exact)}"


def _ties(plan: Plan, exact: Result) -> str:
    """Why value iteration can converge while useless actions still tie with the best."""
    world, arrows = plan.world, plan.by_state.arrows
    tied = arrows.sum(axis=1) > 1
    if plan.fixed_policy or not plan.converged or world.gamma == 1:
        return ""
    if world.gamma == 0 and tied.any():
        return "At γ 0 only the next reward counts, so arrows tie wherever it is the same."
    if count := int((tied & (arrows > exact.by_state.arrows).any(axis=1)).sum()):
        return (
            f"Arrows still tie in {counted(count, world.noun)}, where a useless action can look as "
            f"good as the way on: at γ {world.gamma:g}, distant rewards fade below the tolerance."
        )
    return ""


def panel(request: PlanRequest) -> None:
    ready = plans.planned(request, PlanRequest.played, playback.frame_count(request.world))
    shown = shown_by(_content, request, ready)
    grid, curve = shown.figures
    show.headline(shown.sentence, shown.exports)
    widths = [5, 2] if request.world.layout.is_wide else [3, 2]
    left, right = st.container(key="played").columns(widths, gap="medium")
    show.chart(grid, left, played=True)
    show.chart(curve, right, played=True)
    components.player(grid.captions, grid.opening, request)
    notes.one_map_footnote(request.world, plan_caption(request))
    answer_box.plan_box(request, shown)
    for _ in show.folded("The algorithm", "planning.algorithm"):
        box = METHODS[request.method].box
        st.latex(dynamic_programming.EQUATIONS[box.__name__])
        show.source(box)
