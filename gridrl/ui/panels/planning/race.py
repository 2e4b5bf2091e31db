"""An experiment: value iteration against policy iteration, at several discounts."""

from functools import partial
from textwrap import indent
from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.charts import curves
from gridrl.experiments.requests import Effort, PlanRequest
from gridrl.experiments.tables import stacked
from gridrl.settings.requests import plan_of
from gridrl.settings.views import PlanningView
from gridrl.ui import show, snippets
from gridrl.ui.content import Content, shown_by
from gridrl.ui.panels import notes
from gridrl.ui.panels.planning import plans
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, key_of
from gridrl.worlds.base import AnyWorld

GAMMAS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


class Efforts(NamedTuple):
    """What one method took."""

    by_gamma: list[Effort]  # at each of GAMMAS
    own: Effort  # at the world's own γ

    @property
    def iterations(self) -> list[int]:
        return [effort.iterations for effort in self.by_gamma]


def panel(world: AnyWorld, view: PlanningView, top: DeltaGenerator, spare: int) -> None:
    by_value = plan_of(world, view, "value_iteration")
    by_policy = plan_of(world, view, "policy_iteration")
    efforts = (_efforts(by_value), _efforts(by_policy))
    shown = shown_by(_content, by_value, by_policy, Ready(efforts, 0))
    with top:
        show.headline(shown.sentence, shown.exports)
    for column, figure in zip(st.columns(2), shown.figures, strict=True):
        show.chart(figure, column, spare=spare)
    notes.one_map_footnote(world)


def _efforts(request: PlanRequest) -> Efforts:
    task = partial(request.efforts, (*GAMMAS, request.world.gamma))
    *by_gamma, own = jobs.current().bounded(key_of(PlanRequest.efforts, request), task)
    return Efforts(by_gamma, own)


def _content(
    by_value: PlanRequest, by_policy: PlanRequest, ready: Ready[tuple[Efforts, Efforts]]
) -> Content:
    sweeps, rounds = ready.result
    counts = pd.DataFrame(
        {"Value iteration": sweeps.iterations, "Policy iteration": rounds.iterations},
        index=pd.Index(GAMMAS, name="gamma"),
    )
    errors = {
        "Value iteration": _errors_frame(sweeps.own, first_iteration=0),
        "Policy iteration": _errors_frame(rounds.own, first_iteration=1),
    }
    tables: show.CsvTables = {
        "Effort": counts.reset_index,
        "Errors": partial(stacked, errors, "method"),
    }
    figures = [curves.race_errors(sweeps.own.errors, rounds.own.errors), curves.effort(counts)]
    return Content(_sentence(sweeps, rounds), figures, _code(by_value, by_policy), tables)


def _errors_frame(effort: Effort, first_iteration: int) -> pd.DataFrame:
    iterations = first_iteration + np.arange(len(effort.errors))
    return pd.DataFrame({"iteration": iterations, "error": effort.errors})


def _sentence(sweeps: Efforts, rounds: Efforts) -> str:
    sentence = (
        f"As γ rises from {GAMMAS[0]} to {GAMMAS[-1]}, value iteration goes from "
        f"**{sweeps.iterations[0]:,} to {sweeps.iterations[-1]:,} sweeps**, and policy iteration "
        f"from **{rounds.iterations[0]:,} to {rounds.iterations[-1]:,} rounds**. A round solves a "
        "linear system, so it costs more."
    )
    if not all(effort.converged for effort in sweeps.by_gamma + rounds.by_gamma):
        sentence += " The cap stopped some of these counts."
    return sentence


def _code(by_value: PlanRequest, by_policy: PlanRequest) -> str:
    return snippets.snippet(
        by_value.world,
        "def race(world):",
        indent(f"sweeps = {plans.plan_code(by_value)}", "    "),
        indent(f"rounds = {plans.plan_code(by_policy)}", "    "),
        "    return sweeps, rounds",
        f"races = [race(world.replace(gamma=gamma)) for gamma in {GAMMAS}]",
        snippets.printed(
            effort="np.array([[plan.iterations for plan in plans] for plans in races])",
            errors="np.concatenate([plan.errors for plan in race(world)])",
        ),
    )
