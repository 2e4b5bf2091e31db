"""Training's view of Q: the estimates, beside the optimal action values."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.charts import grids
from gridrl.charts.named import together
from gridrl.checking.verdict import OF
from gridrl.experiments.remarks import noting_partial
from gridrl.experiments.results import Result
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.tables import q_frame
from gridrl.experiments.training import Run
from gridrl.settings.views import LearningView
from gridrl.ui import show, snippets
from gridrl.ui.content import Content, Shown, shown_by
from gridrl.ui.panels.learning.runs import RunRequest, headline, run_summary
from gridrl.wording import number

SIDE_BY_SIDE = 6  # the greatest width of a world at which two figures of Q can be read in one row


def panel(request: RunRequest, view: LearningView, beside: DeltaGenerator) -> Shown:
    shown = shown_by(_content, request)
    headline(request, shown)
    if together.are_lists(request.world):
        show.chart(shown.figures[0], played=True)
        return shown

    learned, optimal = shown.figures
    if request.world.layout.width <= SIDE_BY_SIDE:
        left, right = st.columns(2)
        show.chart(learned, left, played=True)
        show.chart(optimal, right, played=True)
    elif beside.toggle("Show the optimum instead"):
        show.chart(optimal, played=True)
    else:
        show.chart(learned, played=True)
    return shown


def _content(request: RunRequest) -> Content:
    run = request.run()
    exact = Scorer(run).exact()
    span = grids.q_span(exact, run_summary(request).span)
    title = noting_partial(run, f"{run.learner.title}: estimates of Q")
    learned = grids.action_values(run, title, span=span)
    optimal = grids.action_values(exact, "The optimum: true Q", span=span)
    figures = [learned, optimal]
    if together.are_lists(run.world):
        figures = [together.one_list(figures)]
    code = request.snippet(snippets.printed(q="run.q", true_q="gridrl.solve(run.world).q"))
    tables = {"Q": partial(q_frame, run), "True Q": partial(q_frame, exact)}
    checked = dict.fromkeys(OF.options, run)
    return Content(_sentence(run, exact), figures, code, tables, checked)


def _sentence(run: Run, exact: Result) -> str:
    """Compares the two tables at one entry: the action that the agent prefers at the start."""
    world = run.world
    s = world.places.state_index[world.layout.first_state]
    a = int(run.by_state.policy[s].argmax())
    action = world.names.of_action(world.names.actions[a])
    pair = f"{world.names.of(world.nonterminal[s])}, {action}"
    subject = f"Each {world.names.noun} holds an estimate for each action. At {show.plain(pair)}"
    return (
        f"{subject} is estimated at **{number(run.by_state.q[s, a])}**, and its optimal value is "
        f"**{number(exact.by_state.q[s, a])}**."
    )
