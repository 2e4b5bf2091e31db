"""Training's views of where the agent has been: in one run, and in two runs that differ in ε."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.charts import grids
from gridrl.charts.pulls import pull_counts, pulls
from gridrl.experiments.remarks import noting_partial
from gridrl.experiments.solving import solve
from gridrl.experiments.tables import state_frame
from gridrl.experiments.training import Run
from gridrl.settings.views import LearningView
from gridrl.ui import show, snippets
from gridrl.ui.content import Content, Shown, shown_by
from gridrl.ui.controls import control
from gridrl.ui.panels.learning.runs import RunRequest, headline
from gridrl.wording import counted, listed, number


def panel(request: RunRequest, view: LearningView, beside: DeltaGenerator) -> Shown:
    shown = shown_by(_content, request)
    headline(request, shown)
    show.chart(shown.figures[0], played=True)
    return shown


def _content(request: RunRequest) -> Content:
    run = request.run()
    if run.world.rules.is_bandit:
        return _pulls_content(request)
    noun = run.world.names.noun
    steps = int(run.visits.sum())
    unvisited = int((run.world.places.by_state(run.visits) == 0).sum())
    sentence = (
        f"The agent took **{counted(steps, 'step')}**. The figure shows its visits to each "
        f"{noun}. The agent left {counted(unvisited, noun)} unvisited."
    )
    code = request.snippet("print(run.visits.sum())", snippets.printed(visits="run.visits"))
    figure = grids.visits(run, noting_partial(run, ""))
    return Content(sentence, [figure], code, {"Visits": partial(_visits_frame, run)})


def _pulls_content(request: RunRequest) -> Content:
    run = request.run()
    counts = pull_counts(run)
    [is_best] = solve(run.world).by_state.arrows
    best = "the best arm" if is_best.sum() == 1 else "the best arms"
    sentence = (
        f"The agent made **{counted(int(counts.sum()), 'pull')}**, "
        f"and **{counts[is_best].sum():,}** of them went to {best}."
    )
    if untried := int((counts == 0).sum()):
        sentence += f" It never pulled {counted(untried, 'arm')}."
    code = request.snippet("print(run.visits.sum())", snippets.printed(visits=_visits_code(run)))
    figure = pulls(run, noting_partial(run, ""))
    return Content(sentence, [figure], code, {"Visits": partial(_visits_frame, run)})


def _visits_code(run: Run, variable: str = "run") -> str:
    if run.world.rules.is_bandit:
        return f"{variable}.opening_counts"
    return f"{variable}.visits"


def _visits_frame(run: Run) -> pd.DataFrame:
    if run.world.rules.is_bandit:
        return pd.DataFrame({"arm": run.world.names.actions, "pulls": pull_counts(run)})
    return state_frame(run.world, visits=run.world.places.by_state(run.visits))


def two_epsilons(request: RunRequest, view: LearningView, beside: DeltaGenerator) -> None:
    with beside:
        control(view, LearningView.low_epsilon, "dragged")
        control(view, LearningView.high_epsilon, "dragged")
    low = _at_epsilon(request, view.low_epsilon).trained()
    high = _at_epsilon(request, view.high_epsilon).trained()
    shown = shown_by(_two_epsilons_content, low, high)
    # The headline says why a run is partial, so it gets the partial run if there is one.
    headline(high if low.run().complete else low, shown)
    for column, figure in zip(st.columns(2), shown.figures, strict=True):
        show.chart(figure, column, spare=20, played=True)


def _at_epsilon(request: RunRequest, epsilon: float) -> RunRequest:
    """Each of the two runs gets half of the request's budget."""
    settings = request.settings | {"epsilon": epsilon}
    return request._replace(settings=settings, budget=request.budget // 2)


def _two_epsilons_content(low: RunRequest, high: RunRequest) -> Content:
    runs = [low.run(), high.run()]
    top_share = max(run.visits.max() / run.visits.sum() for run in runs)  # for one colour scale
    is_bandit = low.world.rules.is_bandit
    figures = []
    means = []
    for run in runs:
        label = noting_partial(run, f"at ε {run.settings['epsilon']:g}")
        means.append(f"**{number(run.returns.mean(), 3)}** {label}")
        if is_bandit:
            most_pulls = max(pull_counts(each).max() for each in runs)  # for one axis
            figures.append(pulls(run, f"Pulls {label}", top=most_pulls))
        else:
            figures.append(grids.visits(run, f"Visits {label}", top_share=top_share))
    if is_bandit:
        sentence = f"The mean reward of a pull is {listed(means)}."
    else:
        sentence = (
            f"The mean return is {listed(means)}. Each number counts the visits to that "
            f"{low.world.names.noun}. A darker colour is a larger share of the visits."
        )
    code = snippets.snippet(
        low.world,
        f"low = {low.call()}",
        f"high = {high.call()}",
        "print(low.returns.mean(), high.returns.mean())",
        snippets.printed(
            low_visits=_visits_code(low.run(), "low"), high_visits=_visits_code(high.run(), "high")
        ),
    )
    tables = {
        "Low visits": partial(_visits_frame, low.run()),
        "High visits": partial(_visits_frame, high.run()),
    }
    return Content(sentence, figures, code, tables)
