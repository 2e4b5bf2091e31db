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
from gridrl.exact.operators import greedy_on
from gridrl.experiments.planning import Plan
from gridrl.experiments.remarks import from_where, trapped_sentence
from gridrl.experiments.requests import METHODS, PlanRequest
from gridrl.experiments.results import Result
from gridrl.experiments.tables import policy_frame, result_tables
from gridrl.mdp.model import Array, evenly
from gridrl.settings.requests import plan_caption
from gridrl.ui import show, snippets
from gridrl.ui.browser import components
from gridrl.ui.content import Content, Shown, on_screen, shown_by
from gridrl.ui.panels import answer_box, notes
from gridrl.ui.panels.planning import plans
from gridrl.ui.server.cache import Ready
from gridrl.ui.session.on_show import Frame
from gridrl.wording import counted, number

Played = Ready[Callable[[], tuple[Plan, Result]]]  # gives the plan and the exact answer


def panel(request: PlanRequest) -> None:
    ready = plans.planned(request, PlanRequest.played, playback.frame_count(request.world))
    shown = shown_by(_content, request, ready)
    grid, curve = shown.figures
    with st.container(key="iterate"):
        show.headline(shown.sentence, shown.exports)
    widths = [5, 2] if request.world.layout.is_wide else [3, 2]
    left, right = st.container(key="played").columns(widths, gap="medium")
    show.chart(grid, left, played=True)
    show.chart(curve, right, played=True)
    frame = components.player(grid.captions, grid.opening, request, shown.earlier)
    notes.one_map_footnote(request.world, plan_caption(request))
    answer_box.plan_box(request, _at_frame(request, shown, frame), _skips_sweeps(request, shown))
    if folded := show.folded("The algorithm", "planning.algorithm"):
        with folded:
            algorithm = METHODS[request.method].box
            st.latex(dynamic_programming.EQUATIONS[algorithm.__name__])
            show.source(algorithm)


def _at_frame(request: PlanRequest, shown: Shown, frame: int) -> Shown:
    """What Share and Check my answer hold while this frame is on screen."""
    count = shown.iterations[frame]
    name = f"{_unit(request)} {count:,}"
    is_last = frame == len(shown.iterations) - 1
    if not is_last:
        after = plans.planned(request, PlanRequest.after, count, sweeps=count)
        shown = shown_by(_earlier_content, request, after, count)
    elif request.method == "evaluation":
        name = "the exact values"
    on_screen(shown, Frame(name, is_last))
    return shown


def _unit(request: PlanRequest) -> str:
    return "round" if request.method == "policy_iteration" else "sweep"


def _skips_sweeps(request: PlanRequest, shown: Shown) -> bool:
    """A long plan has more sweeps than the player has frames."""
    if request.method == "policy_iteration":
        return False
    return len(set(shown.iterations)) <= shown.iterations[-1]


def _content(request: PlanRequest, ready: Played) -> Content:
    """The tables to download, and the result that answers are checked by, are the last frame's."""
    plan, exact = ready.result()
    indexes = playback.shown_iterations(plan)
    figures = [playback.sweeps(plan), curves.convergence(plan, indexes)]
    lines = [
        f"plan = {plans.plan_code(request)}",
        f"exact = {plans.exact_code(request)}",
        "print(plan.iterations, sum(plan.sweeps), plan.errors[-1], exact.start_value)",
    ]
    tables: show.CsvTables
    if plan.fixed_policy:
        tables = _evaluation_tables(exact, best_actions(exact))
        policy_code = "exact.greedy / exact.greedy.sum(axis=-1, keepdims=True).clip(1)"
        lines.append(snippets.printed(values="exact.values", q="exact.q", policy=policy_code))
    else:
        tables = result_tables(plan)
        lines.append(snippets.printed(values="plan.values", q="plan.q", policy="plan.policy"))
    right_answer = exact if plan.fixed_policy or _has_reached(plan, exact) else plan
    checked = dict.fromkeys(OF.options, right_answer)
    code = snippets.snippet(request.world, *lines)

    first = 1 if plan.round_policies else 0  # rounds count from 1, and sweeps from 0
    iterations = [first + k for k in indexes]
    earlier = []
    for k in indexes[:-1]:
        earlier.append(_earlier_sentence(request, first + k, plan.state_history[k], exact))
    sentence = _sentence(request, plan, exact)
    return Content(sentence, figures, code, tables, checked, earlier, iterations)


def _earlier_content(
    request: PlanRequest, after: Ready[Callable[[], Result]], count: int
) -> Content:
    """The plan that stops after so many sweeps or rounds. The player already has its figures."""
    plan = after.result()
    if request.method == "policy_iteration":
        call = plans.plan_code(request, max_rounds=count)
    else:
        call = plans.plan_code(request, max_sweeps=count, tolerance=0)
    if plan.fixed_policy:
        tables = _evaluation_tables(plan, greedy_on(plan.world.model, plan.by_state.values))
        policy_code = "plan.greedy_policy"
    else:
        tables = result_tables(plan)
        policy_code = "plan.policy"
    printed = snippets.printed(values="plan.values", q="plan.q", policy=policy_code)
    code = snippets.snippet(request.world, f"plan = {call}", "print(plan.start_value)", printed)
    return Content("", [], code, tables, dict.fromkeys(OF.options, plan))


def _evaluation_tables(result: Result, arrows: Array) -> show.CsvTables:
    """The table named Policy holds the arrows on screen, which are greedy on the values."""
    greedy = Result(result.world, result.by_state._replace(policy=evenly(arrows)))
    return result_tables(greedy) | {"Evaluated policy": partial(policy_frame, result)}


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
    where = from_where(plan.world)
    value = f"{whose} policy's expected return {where} is **{number(exact.start_value)}**."
    remark = ""
    if plan.world.gamma == 1:
        remark = show.plain(trapped_sentence(plan.world, exact.by_state.policy))
    if not remark:
        remark = _ties(plan, exact)
    has_reached = _all_agree(plan.by_state.values, exact.by_state.values)
    return f"{method} {_how_it_ended(plan, has_reached)}. {value} {remark}"


def _earlier_sentence(request: PlanRequest, count: int, values: Array, exact: Result) -> str:
    world = exact.world
    found = number(world.model.start_value(values))
    target = "The exact value" if request.method == "evaluation" else "The optimum"
    return (
        f"After **{_unit(request)} {count:,}**, the value {from_where(world)} is **{found}**. "
        f"{target} is **{number(exact.start_value)}**."
    )


def _how_it_ended(plan: Plan, has_reached: bool) -> str:
    effort = counted(plan.iterations, "round" if plan.round_policies else "sweep")
    if plan.sweeps:
        effort += f" and {counted(sum(plan.sweeps), 'sweep')}"
    ended = "converged" if plan.converged else "was stopped by the cap"
    text = f"{ended} after **{effort}**"
    if isinf(plan.errors[-1]):
        text += ", and can never reach the exact values"
    elif not has_reached:
        text += ", short of the exact values"
    return text


def _ties(plan: Plan, exact: Result) -> str:
    """Why value iteration can converge while useless actions still tie with the best."""
    world = plan.world
    if plan.fixed_policy or not plan.converged or world.gamma == 1:
        return ""
    arrows = plan.by_state.arrows
    has_tie = arrows.sum(axis=1) > 1
    if world.gamma == 0 and has_tie.any():
        return "At γ 0 only the next reward counts, so actions with the same reward tie."
    has_wrong_arrow = (arrows > exact.by_state.arrows).any(axis=1)
    count = int((has_tie & has_wrong_arrow).sum())
    if not count:
        return ""
    return (
        f"Arrows still tie in {counted(count, world.names.noun)}. At γ {world.gamma:g}, distant "
        "rewards fade below the tolerance, so a useless action can look as good as the best."
    )
