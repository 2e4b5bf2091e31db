"""Experiments: where the optimal policy flips, and value against policy iteration."""

from typing import Any

import pandas as pd
import streamlit as st

from gridrl.charts import curves, playback
from gridrl.charts.figure import Figure
from gridrl.experiments.solving import Flips
from gridrl.settings.requests import FlipsRequest, PlanRequest
from gridrl.settings.views import PlanningView, in_phase
from gridrl.ui import show, snippets
from gridrl.ui.browser import components
from gridrl.ui.controls import control
from gridrl.ui.panels import notes
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import cached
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


@cached
def found_flips(request: FlipsRequest) -> Flips:
    return request.search()


@cached
def _drawn_flips(request: FlipsRequest) -> tuple[str, show.Packed]:
    found = found_flips(request)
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
    sentence, figure = _drawn_flips(request)
    arguments = map(repr, (request.rule, request.low, request.high))
    call = snippets.call("policy_flips", "world", *arguments, max_flips=request.max_flips)
    line = f"print({call}.points)"
    with top:
        show.headline(sentence, lambda: show.Exports(snippets.snippet(world, line), {}))
    with left:
        show.chart(figure, st.container(key="played"), spare=CHOICE_ROW - 20, played=True)
        components.player(figure.captions, figure.opening, request)


@cached
def _effort(request: PlanRequest, gamma: float) -> tuple[int, bool]:
    plan = request._replace(world=request.world.replace(gamma=gamma)).plan()
    return plan.iterations, plan.converged


def _effort_in_turn(request: PlanRequest, gamma: float) -> tuple[int, bool]:
    """On a large world it joins the line again for each γ, so that others get their turns."""
    if request.world.model.n_states > jobs.LARGE_STATES:
        jobs.current().take_turn()
    return _effort(request, gamma)


@show.cached_figure
def _errors(sweeps: PlanRequest, rounds: PlanRequest) -> Figure:
    return curves.race(sweeps.plan(), rounds.plan())


@show.cached_figure
def _effort_figure(counts: dict[str, list[int]]) -> Figure:
    return curves.effort(pd.DataFrame(counts, index=list(GAMMAS)))


def _race(world: AnyWorld, view: PlanningView, top: Any) -> None:
    sweeps = PlanRequest.of(world, view, "value_iteration")
    rounds = PlanRequest.of(world, view, "policy_iteration")
    found = {
        name: [_effort_in_turn(request, gamma) for gamma in GAMMAS]
        for name, request in (("Value iteration", sweeps), ("Policy iteration", rounds))
    }
    counts = {name: [count for count, _ in efforts] for name, efforts in found.items()}
    (few, *_, many), (first, *_, last) = counts.values()
    sentence = (
        f"As γ rises from {GAMMAS[0]} to {GAMMAS[-1]}, value iteration goes from **{few:,} to "
        f"{many:,} sweeps**, "
        f"and policy iteration from **{first:,} to {last:,} rounds**. A round solves a linear "
        "system, so it costs more."
    )
    if not all(converged for efforts in found.values() for _, converged in efforts):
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
    show.chart(_errors(sweeps, rounds), left, spare=CHOICE_ROW)
    show.chart(_effort_figure(counts), right, spare=CHOICE_ROW)
