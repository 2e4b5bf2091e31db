"""Iterate: the values, sweep by sweep or round by round."""

from collections.abc import Callable
from functools import partial
from math import isinf

import numpy as np
import streamlit as st

from gridrl.algorithms import dynamic_programming
from gridrl.charts import curves, playback
from gridrl.checking.marking import Precision, agrees, best_actions
from gridrl.checking.verdict import OF
from gridrl.experiments.planning import Plan
from gridrl.experiments.remarks import trapped_sentence
from gridrl.experiments.requests import METHODS, PlanRequest
from gridrl.experiments.results import Result
from gridrl.experiments.tables import policy_frame, result_tables
from gridrl.mdp.model import Array, evenly
from gridrl.settings.requests import plan_caption
from gridrl.ui import show, snippets
from gridrl.ui.browser import components
from gridrl.ui.content import Content, shown_by
from gridrl.ui.panels import answer_box, notes
from gridrl.ui.panels.planning import plans
from gridrl.ui.server.cache import Ready
from gridrl.wording import counted, number

ROUNDING_ERROR = 1e-12  # values that are this near the exact ones count as exact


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
    if folded := show.folded("The algorithm", "planning.algorithm"):
        with folded:
            algorithm = METHODS[request.method].box
            st.latex(dynamic_programming.EQUATIONS[algorithm.__name__])
            show.source(algorithm)


def _content(request: PlanRequest, ready: Ready[Callable[[], tuple[Plan, Result]]]) -> Content:
    """The tables to download, and the result that answers are checked by, are the last frame's."""
    plan, exact = ready.result()
    figures = [playback.sweeps(plan), curves.convergence(plan, playback.shown_iterations(plan))]
    lines = [
        f"plan = {plans.plan_code(request)}",
        f"exact = {plans.exact_code(request)}",
        "print(plan.iterations, sum(plan.sweeps), plan.errors[-1], exact.start_value)",
    ]
    if plan.fixed_policy:
        greedy_policy = evenly(best_actions(exact))
        greedy = Result(plan.world, exact.by_state._replace(policy=greedy_policy))
        tables = result_tables(greedy) | {"Evaluated policy": partial(policy_frame, exact)}
        policy_code = "exact.greedy / exact.greedy.sum(axis=-1, keepdims=True).clip(1)"
        lines.append(snippets.printed(values="exact.values", q="exact.q", policy=policy_code))
    else:
        tables = result_tables(plan)
        lines.append(snippets.printed(values="plan.values", q="plan.q", policy="plan.policy"))
    right_answer = exact if plan.fixed_policy or _has_reached(plan, exact) else plan
    checked = dict.fromkeys(OF.options, right_answer)
    code = snippets.snippet(request.world, *lines)
    return Content(_sentence(request, plan, exact), figures, code, tables, checked)


def _has_reached(plan: Plan, exact: Result) -> bool:
    """Whether the plan's own tables would be marked right against the exact answer."""
    found = plan.by_state
    true = exact.by_state
    allowed = plan.world.model.allowed
    if not _all_agree(found.values, true.values):
        return False
    if not _all_agree(found.q[allowed], true.q[allowed]):
        return False
    return not (found.arrows > true.arrows).any()


def _all_agree(found: Array, true: Array) -> bool:
    return bool(agrees(found, np.zeros(1), true, Precision(), limit=True).all())


def _sentence(request: PlanRequest, plan: Plan, exact: Result) -> str:
    method = METHODS[request.method].box.__name__.replace("_", " ").capitalize()
    whose = "This" if request.method == "evaluation" else "The optimal"
    value = f"{whose} policy's expected return from the start is **{number(exact.start_value)}**."
    remark = ""
    if plan.world.gamma == 1:
        remark = show.plain(trapped_sentence(plan.world, exact.by_state.policy))
    if not remark:
        remark = _ties(plan, exact)
    return f"{method} {_how_it_ended(plan)}. {value} {remark}"


def _how_it_ended(plan: Plan) -> str:
    effort = counted(plan.iterations, "round" if plan.round_policies else "sweep")
    if plan.sweeps:
        effort += f" and {counted(sum(plan.sweeps), 'sweep')}"
    ended = "converged" if plan.converged else "was stopped by the cap"
    text = f"{ended} after **{effort}**"
    error = plan.errors[-1]
    if isinf(error):
        text += ", and can never reach the exact values"
    elif error > ROUNDING_ERROR:
        text += f", within {number(error, 2)} of the exact values"
    return text


def _ties(plan: Plan, exact: Result) -> str:
    """Why value iteration can converge while useless actions still tie with the best."""
    world = plan.world
    if plan.fixed_policy or not plan.converged or world.gamma == 1:
        return ""
    arrows = plan.by_state.arrows
    has_tie = arrows.sum(axis=1) > 1
    if world.gamma == 0 and has_tie.any():
        return "At γ 0 only the next reward counts, so arrows tie wherever it is the same."
    has_wrong_arrow = (arrows > exact.by_state.arrows).any(axis=1)
    count = int((has_tie & has_wrong_arrow).sum())
    if not count:
        return ""
    return (
        f"Arrows still tie in {counted(count, world.names.noun)}, where a useless action can look "
        f"as good as the way on: at γ {world.gamma:g}, distant rewards fade below the tolerance."
    )
