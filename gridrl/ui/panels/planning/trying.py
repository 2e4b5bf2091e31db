"""Experiments: where the optimal policy flips, and value against policy iteration."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from gridrl.charts import curves, playback
from gridrl.charts.figure import Figure
from gridrl.experiments.solving import Flips
from gridrl.settings.requests import Effort, FlipsRequest, PlanRequest
from gridrl.settings.views import PlanningView, in_phase
from gridrl.ui import show, snippets
from gridrl.ui.browser import components
from gridrl.ui.controls import control
from gridrl.ui.panels import notes
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, cached, key_of
from gridrl.wording import counted, fixed, listed, number
from gridrl.worlds.base import AnyWorld

GAMMAS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
CHOICE_ROW = 48


def panel(world: AnyWorld, view: PlanningView) -> None:
    world, top = in_phase(view.phase, world), st.container()
    if control(view, PlanningView.experiment, "buttons") == "flips":
        _flips(world, view, top)
    else:
        _race(world, view, top)
    notes.one_map_footnote(world)


def found_flips(request: FlipsRequest) -> Flips:
    return jobs.current().bounded(key_of(FlipsRequest.search, request), request.search)


@cached
def _drawn_flips(request: FlipsRequest, ready: Ready[Flips]) -> tuple[str, show.Packed]:
    found = ready.result
    points = [fixed(point, 4) for point in found.points]
    where = listed(points) if len(points) <= 8 else f"{', '.join(points[:7])} and so on"
    sentence = f"The optimal policy flips **{counted(len(points), 'time')}**, at {where}."
    if not points:
        sentence = "One policy is optimal over this whole range."
    if not found.complete:
        end = number(found.intervals[-1].high)
        sentence += f" The search stopped at {end}. Raise **From** to go on."
    return sentence, show.pack(playback.flips(found, request.rule))


def _flips(world: AnyWorld, view: PlanningView, top: Any) -> None:
    def forget_range() -> None:
        view.low = view.high = None

    left, right = st.columns([3, 1], gap="medium")
    with right:
        control(view, PlanningView.rule, then=forget_range)
        request = FlipsRequest.of(world, view)
        control(view, PlanningView.low, shown=request.low)
        control(view, PlanningView.high, shown=request.high)
    sentence, figure = _drawn_flips(request, Ready(found_flips(request), 0))
    arguments = map(repr, (request.rule, request.low, request.high))
    call = snippets.call("policy_flips", "world", *arguments, max_flips=request.max_flips)
    line = f"print({call}.points)"
    with top:
        show.headline(sentence, lambda: show.Exports(snippets.snippet(world, line), {}))
    with left:
        show.chart(figure, st.container(key="played"), spare=CHOICE_ROW - 20, played=True)
        components.player(figure.captions, figure.opening, request)


def _efforts(request: PlanRequest) -> list[Effort]:
    """At each of the race's γ, and last at the world's own."""
    task = partial(request.efforts, (*GAMMAS, request.world.gamma))
    return jobs.current().bounded(key_of(PlanRequest.efforts, request), task)


@show.cached_figure
def _errors(requests: tuple[PlanRequest, PlanRequest], own: Ready[list[Effort]]) -> Figure:
    return curves.race_errors(*(effort.errors for effort in own.result))


@show.cached_figure
def _effort_figure(counts: dict[str, list[int]]) -> Figure:
    return curves.effort(pd.DataFrame(counts, index=list(GAMMAS)))


def _race(world: AnyWorld, view: PlanningView, top: Any) -> None:
    sweeps = PlanRequest.of(world, view, "value_iteration")
    rounds = PlanRequest.of(world, view, "policy_iteration")
    found = {"Value iteration": _efforts(sweeps), "Policy iteration": _efforts(rounds)}
    own = [efforts.pop() for efforts in found.values()]
    counts = {name: [effort.iterations for effort in efforts] for name, efforts in found.items()}
    (few, *_, many), (first, *_, last) = counts.values()
    sentence = (
        f"As γ rises from {GAMMAS[0]} to {GAMMAS[-1]}, value iteration goes from **{few:,} to "
        f"{many:,} sweeps**, "
        f"and policy iteration from **{first:,} to {last:,} rounds**. A round solves a linear "
        "system, so it costs more."
    )
    if not all(effort.converged for efforts in found.values() for effort in efforts):
        sentence += " The cap stopped some of these counts."
    lines = [
        f"for gamma in {GAMMAS}:",
        f"    sweeps = gridrl.value_iteration(world.replace(gamma=gamma), **{sweeps.settings})",
        f"    rounds = gridrl.policy_iteration(world.replace(gamma=gamma), **{rounds.settings})",
        "    print(gamma, sweeps.iterations, rounds.iterations)",
    ]
    with top:
        show.headline(sentence, lambda: show.Exports(snippets.snippet(world, *lines), {}))
    left, right = st.columns(2)
    show.chart(_errors((sweeps, rounds), Ready(own, 0)), left, spare=CHOICE_ROW)
    show.chart(_effort_figure(counts), right, spare=CHOICE_ROW)
