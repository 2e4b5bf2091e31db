"""Training: the learned grid, the exact one and the learning curve, under one cursor."""

from typing import Any

import numpy as np
import streamlit as st

from gridrl.algorithms.dyna import adp_prediction
from gridrl.charts import grids, playback, run_curves
from gridrl.charts.figure import Figure
from gridrl.charts.palette import Span
from gridrl.declaring import in_effect, is_linear, settings_caption
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.training import Run
from gridrl.parameters import Choice
from gridrl.settings.views import LearningView
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.controls import among, control
from gridrl.ui.panels import answer_box, notes
from gridrl.ui.panels.learning import representation
from gridrl.ui.panels.learning.runs import RunRequest, run_summary
from gridrl.ui.server.cache import cached
from gridrl.ui.session import state
from gridrl.wording import counted, listed, number

REMARK_ROW = 34
TWO_CORRIDORS = 220  # pixels above the curve
Q_SIDE_BY_SIDE = 6  # the greatest width at which two figures of Q can be read in one row


def _offered(request: RunRequest, view: LearningView) -> dict[str, str]:
    """The views that apply to this learner."""
    learner, linear = request.learner, is_linear(request.settings)
    applies = {
        "q": not (learner.predicts or learner.learns_policy),
        "two_epsilons": "epsilon" in in_effect(learner, request.settings)
        and view.source != "given",
        "model": learner is adp_prediction,
        "features": linear,
        "fit": linear and learner.predicts,
    }
    declared = LearningView.grid.parameter
    assert isinstance(declared, Choice)
    return {name: label for name, label in declared.options.items() if applies.get(name, True)}


def panel(request: RunRequest, view: LearningView) -> None:
    figure = st.container()
    with st.container(horizontal=True, vertical_alignment="center", key="under"):
        beside = st.container()
        shown = among(view, LearningView.grid, _offered(request, view), "buttons")
    draw = {
        "values": _played,
        "q": _action_values,
        "visits": _visits,
        "two_epsilons": _two_epsilons,
        "model": representation.model,
        "features": representation.features,
        "fit": representation.fit,
    }
    with figure:
        request = request if shown == "two_epsilons" else request.trained()
        caption = draw[shown](request, view, beside)
    if shown == "values" and not st.context.is_embedded:
        with st.container(horizontal=True, vertical_alignment="center"):
            among(view, LearningView.curve, _curve_names(request.run()), "buttons")
            key = f"A grey {request.world.noun} is unknown."
            if request.learner.learns_policy:
                key = "An arrow's area is its probability."
            elif not request.learner.predicts:
                control(view, LearningView.mistakes)
                key = f"A red outline marks a wrong arrow. {key}"
            st.caption(key, width="stretch")
    notes.settings_footnote(request.world, caption)
    if request.ready:
        run = request.run()
        answer_box.box(view.scope, request.world, request, lambda: run)


@cached
def _playback(request: RunRequest, span: Span, outlined: bool) -> tuple[show.Packed, show.Packed]:
    run = request.run()
    exact = Scorer(run).exact()
    learned = playback.training(run, span=span, exact=exact if outlined else None)
    return show.pack(learned), show.pack(playback.exact_answer(run, span=span))


def _curve_names(run: Run) -> dict[str, str]:
    """Returns say little of a prediction or of divergence. With no critic there is no error."""
    names = {"usual": "Return", "errors": "RMS error", "changes": "Largest change"}
    if run_curves.is_cumulative(run):
        names["usual"] = "Cumulative reward"
    if run.learner.predicts or (run.diverged and not run.learner.learns_policy):
        del names["usual"]
    if np.isnan(run.snapshots[-1].values).all():
        del names["errors"]
    return names


@show.cached_figure
def _curve(request: RunRequest, name: str) -> Figure:
    run, offered = request.run(), _curve_names(request.run())
    name = name if name in offered else next(iter(offered))
    if name == "changes":
        return run_curves.changes(run, played=True)
    return run_curves.errors(run) if name == "errors" else run_curves.rewards(run)


def _played(request: RunRequest, view: LearningView, beside: Any) -> str:
    found = run_summary(request)
    show.headline(found.sentence, request.exports)
    spare = REMARK_ROW * _show_remark(found.remark)
    # A mix of actions can be the best that the features allow, so it is no mistake.
    outlined = view.mistakes and not request.learner.learns_policy
    learned, exact = _playback(request, found.span, outlined)
    played = st.container(key="played")
    if request.world.layout.is_strip:
        show.chart(learned, played, played=True)
        show.chart(exact, played, played=True)
        right, spare = played, spare + TWO_CORRIDORS
    elif request.world.layout.is_wide:
        left, right = played.columns([5, 3])
        show.chart(learned, left, spare=spare + 8, rows=2, played=True)
        show.chart(exact, left, spare=spare + 8, rows=2, played=True)
    else:
        left, middle, right = played.columns([9, 9, 7], gap="xsmall")
        show.chart(learned, left, spare=spare, played=True)
        show.chart(exact, middle, spare=spare, played=True)
    show.chart(_curve(request, view.curve), right, spare=spare, played=True)
    with beside:
        components.player(learned.captions, learned.opening, request)
    return found.caption


def _show_remark(remark: str) -> bool:
    # In a lesson, this would give away what its card asks.
    if not remark or st.context.is_embedded or state.settings().lesson:
        return False
    st.container(key="remark").markdown(f":material/lightbulb: {show.plain(remark)}")
    return True


@cached
def _q_figures(request: RunRequest, span: Span) -> tuple[str, show.Packed, show.Packed]:
    run = request.run()
    world, exact = run.world, Scorer(run).exact()
    span, s = grids.q_span(exact, span), world.model.starts[0]
    a = int(run.by_state.policy[s].argmax())
    sentence = (
        f"Each {world.noun} holds an estimate for each action, with the greatest in bold. At "
        f"{world.name(world.states[s])}, {world.actions[a]} is estimated at "
        f"**{number(run.by_state.q[s, a])}**, and its optimal value is "
        f"**{number(exact.by_state.q[s, a])}**."
    )
    learned = grids.action_values(run, f"{run.learner.title}: estimates of Q", span=span)
    best = grids.action_values(exact, "The optimum: true Q", span=span)
    return sentence, show.pack(learned), show.pack(best)


def _action_values(request: RunRequest, view: LearningView, beside: Any) -> str:
    found = run_summary(request)
    sentence, learned, best = _q_figures(request, found.span)
    show.headline(sentence, request.exports)
    if request.world.layout.width <= Q_SIDE_BY_SIDE:
        for column, figure in zip(st.columns(2), (learned, best), strict=True):
            show.chart(figure, column, played=True)
    else:
        show.chart(best if beside.toggle("Show the optimum instead") else learned, played=True)
    return found.caption


@cached
def _visit_figure(request: RunRequest) -> tuple[str, show.Packed]:
    run = request.run()
    noun = run.world.noun
    unseen = counted(int((run.world.by_state(run.visits) == 0).sum()), noun)
    sentence = (
        f"The agent took **{counted(int(run.visits.sum()), 'step')}**. Each {noun} shows how many "
        f"began there, which leaves {unseen} unvisited."
    )
    return sentence, show.pack(grids.visits(run))


def _visits(request: RunRequest, view: LearningView, beside: Any) -> str:
    sentence, figure = _visit_figure(request)
    show.headline(sentence, request.exports)
    show.chart(figure, played=True)
    return run_summary(request).caption


def at_two_epsilons(request: RunRequest, view: LearningView) -> list[RunRequest]:
    """They share one request's budget."""
    return [
        request._replace(
            settings=request.settings | {"epsilon": epsilon}, budget=request.budget // 2
        )
        for epsilon in (view.low_epsilon, view.high_epsilon)
    ]


@cached
def _visits_of_both(requests: list[RunRequest]) -> tuple[str, list[show.Packed]]:
    runs = [request.run() for request in requests]
    top, figures, means = max(run.visits.max() / run.visits.sum() for run in runs), [], []
    for run in runs:
        at = f"at ε {run.settings['epsilon']:g}" + ("" if run.complete else " (partial)")
        means.append(f"**{number(run.returns.mean(), 3)}** {at}")
        figures.append(show.pack(grids.visits(run, f"Visits {at}", top_share=top)))
    key = f"Numbers count steps, and colour is a {runs[0].world.noun}'s share of its run."
    return f"The mean return is {listed(means)}. {key}", figures


def _two_epsilons(request: RunRequest, view: LearningView, beside: Any) -> str:
    with beside.container(horizontal=True, gap="medium"):
        control(view, LearningView.low_epsilon, "dragged")
        control(view, LearningView.high_epsilon, "dragged")
    requests = [each.trained() for each in at_two_epsilons(request, view)]
    sentence, figures = _visits_of_both(requests)
    show.headline(sentence, requests[0].exports)
    for column, figure in zip(st.columns(2), figures, strict=True):
        show.chart(figure, column, spare=20, played=True)
    shared = {name: value for name, value in request.settings.items() if name != "epsilon"}
    return settings_caption(request.learner, shared)
