"""An experiment: where the optimal policy flips, as one of the world's rules changes."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.charts import playback
from gridrl.experiments.requests import FlipsRequest
from gridrl.experiments.results import Result
from gridrl.experiments.solving import Flips
from gridrl.experiments.tables import policy_frame, stacked, values_frame
from gridrl.settings.requests import flips_of
from gridrl.settings.views import PlanningView
from gridrl.ui import show, snippets
from gridrl.ui.browser import components
from gridrl.ui.content import Content, shown_by
from gridrl.ui.controls import among, control
from gridrl.ui.panels import notes
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, key_of
from gridrl.wording import fixed, listed, number
from gridrl.worlds.base import AnyWorld

MOST_NAMED = 8  # flips in the sentence


def panel(world: AnyWorld, view: PlanningView, top: DeltaGenerator, spare: int) -> None:
    left, right = st.columns([3, 1], gap="medium")
    with right:
        request = _controls(world, view)
    shown = shown_by(_content, request, Ready(found_flips(request), 0))
    [figure] = shown.figures
    with top:
        show.headline(shown.sentence, shown.exports)
    with left:
        show.chart(figure, st.container(key="played"), spare=spare, played=True)
        components.player(figure.captions, figure.opening, request)
    notes.one_map_footnote(world, varied=request.rule)


def found_flips(request: FlipsRequest) -> Flips:
    return jobs.current().bounded(key_of(FlipsRequest.search, request), request.search)


def _controls(world: AnyWorld, view: PlanningView) -> FlipsRequest:
    def forget_range() -> None:
        view.low = None
        view.high = None

    if view.rule not in world.rules.variable:
        view.rule = "gamma"
        forget_range()
    rules = world.rules.variable
    among(view, PlanningView.rule, rules, then=forget_range)
    request = flips_of(world, view)
    control(view, PlanningView.low, shown=request.low)
    control(view, PlanningView.high, shown=request.high)
    return request


def _content(request: FlipsRequest, ready: Ready[Flips]) -> Content:
    flips = ready.result
    tables = {
        "Values": partial(_by_interval, flips, request.rule, values_frame),
        "Policy": partial(_by_interval, flips, request.rule, policy_frame),
    }
    figure = playback.flips(flips, request.rule)
    return Content(_sentence(flips, request.rule), [figure], _code(request), tables)


def _sentence(flips: Flips, rule: str) -> str:
    points = [fixed(point, 4) for point in flips.points]
    if len(points) <= MOST_NAMED:
        where = listed(points)
    else:
        where = ", ".join(points[: MOST_NAMED - 1]) + " and so on"
    if points:
        varied = flips.intervals[0].optimum.world.rules.variable[rule].lower()
        times = "once" if len(points) == 1 else f"{len(points)} times"
        sentence = f"The optimal policy flips **{times}**, at a {varied} of {where}."
    else:
        sentence = "One policy is optimal over this whole range."
    if not flips.complete:
        end = number(flips.intervals[-1].high)
        sentence += f" The search stopped at {end}. Raise **From** to go on."
    return sentence


def _code(request: FlipsRequest) -> str:
    arguments = [repr(request.rule), repr(request.low), repr(request.high)]
    call = snippets.call("policy_flips", "world", *arguments, max_flips=request.max_flips)
    return snippets.snippet(
        request.world,
        f"flips = {call}",
        "print(len(flips.points), flips.points)",
        "optima = [interval.optimum for interval in flips.intervals]",
        snippets.printed(
            values="np.array([optimum.values for optimum in optima])",
            policy="np.array([optimum.policy for optimum in optima])",
        ),
    )


def _by_interval(flips: Flips, rule: str, frame: Callable[[Result], pd.DataFrame]) -> pd.DataFrame:
    """One table that holds the `frame` of each interval's optimum."""
    frames = {}
    for low, high, optimum in flips.intervals:
        valued_at = optimum.world.rules.value_of(rule)
        frames[low, high, valued_at] = frame(optimum)
    return stacked(frames, "from", "to", "valued_at")
