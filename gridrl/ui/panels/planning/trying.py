"""Experiments: where the optimal policy flips, and value against policy iteration."""

from collections.abc import Callable
from functools import partial
from textwrap import indent
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gridrl.charts import curves, playback
from gridrl.experiments.requests import Effort, FlipsRequest, PlanRequest
from gridrl.experiments.results import Result
from gridrl.experiments.solving import RULE, Flips
from gridrl.experiments.tables import policy_frame, stacked, values_frame
from gridrl.settings.requests import flips_of, plan_of
from gridrl.settings.views import PlanningView, in_phase
from gridrl.ui import show, snippets
from gridrl.ui.browser import components
from gridrl.ui.content import Content, shown_by
from gridrl.ui.controls import among, control
from gridrl.ui.panels import notes
from gridrl.ui.panels.planning import plans
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, key_of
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


def found_flips(request: FlipsRequest) -> Flips:
    return jobs.current().bounded(key_of(FlipsRequest.search, request), request.search)


def _by_interval(found: Flips, rule: str, frame: Callable[[Result], pd.DataFrame]) -> pd.DataFrame:
    frames = {
        (low, high, getattr(optimum.world, rule)): frame(optimum)
        for low, high, optimum in found.intervals
    }
    return stacked(frames, "from", "to", "valued_at")


def _flips_content(request: FlipsRequest, ready: Ready[Flips]) -> Content:
    found = ready.result
    points = [fixed(point, 4) for point in found.points]
    where = listed(points) if len(points) <= 8 else f"{', '.join(points[:7])} and so on"
    sentence = f"The optimal policy flips **{counted(len(points), 'time')}**, at {where}."
    if not points:
        sentence = "One policy is optimal over this whole range."
    if not found.complete:
        end = number(found.intervals[-1].high)
        sentence += f" The search stopped at {end}. Raise **From** to go on."
    arguments = map(repr, (request.rule, request.low, request.high))
    call = snippets.call("policy_flips", "world", *arguments, max_flips=request.max_flips)
    code = snippets.snippet(
        request.world,
        f"flips = {call}",
        "print(len(flips.points), flips.points)",
        "optima = [interval.optimum for interval in flips.intervals]",
        snippets.printed(
            values="np.array([optimum.values for optimum in optima])",
            policy="np.array([optimum.policy for optimum in optima])",
        ),
    )
    table = partial(_by_interval, found, request.rule)
    tables = {"Values": partial(table, values_frame), "Policy": partial(table, policy_frame)}
    return Content(sentence, [playback.flips(found, request.rule)], code, tables)


def _flips(world: AnyWorld, view: PlanningView, top: Any) -> None:
    def forget_range() -> None:
        view.low = view.high = None

    left, right = st.columns([3, 1], gap="medium")
    with right:
        if view.rule not in world.rules:
            view.rule = "gamma"
            forget_range()
        rules = {name: label for name, label in RULE.options.items() if name in world.rules}
        among(view, PlanningView.rule, rules, then=forget_range)
        request = flips_of(world, view)
        control(view, PlanningView.low, shown=request.low)
        control(view, PlanningView.high, shown=request.high)
    shown = shown_by(_flips_content, request, Ready(found_flips(request), 0))
    [figure] = shown.figures
    with top:
        show.headline(shown.sentence, shown.exports)
    with left:
        show.chart(figure, st.container(key="played"), spare=CHOICE_ROW - 20, played=True)
        components.player(figure.captions, figure.opening, request)
    notes.one_map_footnote(world, varied=request.rule)


def _efforts(request: PlanRequest) -> list[Effort]:
    """At each of the race's γ, and last at the world's own."""
    task = partial(request.efforts, (*GAMMAS, request.world.gamma))
    return jobs.current().bounded(key_of(PlanRequest.efforts, request), task)


def _race_content(
    sweeps: PlanRequest, rounds: PlanRequest, ready: Ready[dict[str, list[Effort]]]
) -> Content:
    found = {name: efforts[:-1] for name, efforts in ready.result.items()}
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
    effort = pd.DataFrame(counts, index=pd.Index(GAMMAS, name="gamma"))
    both = [efforts[-1] for efforts in ready.result.values()]
    errors = {
        name: pd.DataFrame({"iteration": first + np.arange(len(plan.errors)), "error": plan.errors})
        for first, (name, plan) in enumerate(zip(found, both, strict=True))  # rounds count from 1
    }
    code = snippets.snippet(
        sweeps.world,
        "def race(world):",
        indent(f"sweeps = {plans.call(sweeps)}\nrounds = {plans.call(rounds)}", "    "),
        "    return sweeps, rounds",
        f"races = [race(world.replace(gamma=gamma)) for gamma in {GAMMAS}]",
        snippets.printed(
            effort="np.array([[plan.iterations for plan in plans] for plans in races])",
            errors="np.concatenate([plan.errors for plan in race(world)])",
        ),
    )
    tables: show.CsvTables = {
        "Effort": effort.reset_index,
        "Errors": partial(stacked, errors, "method"),
    }
    return Content(
        sentence,
        [curves.race_errors(both[0].errors, both[1].errors), curves.effort(effort)],
        code,
        tables,
    )


def _race(world: AnyWorld, view: PlanningView, top: Any) -> None:
    sweeps = plan_of(world, view, "value_iteration")
    rounds = plan_of(world, view, "policy_iteration")
    found = {"Value iteration": _efforts(sweeps), "Policy iteration": _efforts(rounds)}
    shown = shown_by(_race_content, sweeps, rounds, Ready(found, 0))
    with top:
        show.headline(shown.sentence, shown.exports)
    for column, figure in zip(st.columns(2), shown.figures, strict=True):
        show.chart(figure, column, spare=CHOICE_ROW)
    notes.one_map_footnote(world)
