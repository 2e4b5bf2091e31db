"""Training: the learned grid, the exact one and the learning curve, under one cursor."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gridrl.algorithms.dyna import adp_prediction
from gridrl.charts import grids, playback, run_curves
from gridrl.charts.figure import Figure
from gridrl.checking.verdict import OF
from gridrl.declaring import in_effect, is_linear
from gridrl.experiments.results import Result
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.solving import evaluated
from gridrl.experiments.tables import (
    q_frame,
    result_tables,
    state_frame,
    values_frame,
)
from gridrl.experiments.training import Run
from gridrl.parameters import Choice
from gridrl.settings.section import Setting
from gridrl.settings.views import LearningView
from gridrl.ui import show, snippets
from gridrl.ui.browser import components
from gridrl.ui.content import Content, Shown, shown_by
from gridrl.ui.controls import among, control
from gridrl.ui.panels import answer_box, notes
from gridrl.ui.panels.learning import representation
from gridrl.ui.panels.learning.runs import (
    DOWNLOAD_STEPS,
    RunRequest,
    headline,
    run_summary,
    share_settings,
)
from gridrl.ui.panels.learning.sentences import found_by
from gridrl.ui.session import state
from gridrl.wording import counted, listed, number

SWITCH_ROW, REMARK_ROW, SCALE_ROW = 46, 34, 16  # pixels of height
CURVE_MENU, KEY = 250, 350  # pixels of width
TWO_CORRIDORS = 220  # pixels above the curve
Q_SIDE_BY_SIDE = 6  # the greatest width at which two figures of Q can be read in one row
EVALUATED = "gridrl.evaluate(run.world, run.policy)"


def _offered(request: RunRequest, view: LearningView) -> dict[str, str]:
    """The views that apply to this learner."""
    learner, linear = request.learner, is_linear(request.settings)
    learns_q = not (learner.predicts or learner.learns_policy)
    applies = {
        "values": not (learns_q and request.world.model.n_states == 1),  # Q is then the story
        "q": learns_q,
        "two_epsilons": "epsilon" in in_effect(learner, request.settings)
        and view.source != "given",
        "model": learner is adp_prediction,
        "features": linear,
        "fit": linear and learner.predicts,
    }
    return _applying(LearningView.grid, applies)


def _applying(setting: Setting[str], applies: dict[str, bool]) -> dict[str, str]:
    declared = setting.parameter
    assert isinstance(declared, Choice)
    return {name: label for name, label in declared.options.items() if applies.get(name, True)}


def panel(request: RunRequest, view: LearningView) -> None:
    # The switches come before the view, which cannot then move them. style.css lifts its sentence.
    with st.container(key="training"):
        with st.container(horizontal=True, vertical_alignment="center"):
            name = among(view, LearningView.grid, _offered(request, view), "buttons")
            beside = st.container(horizontal=True, horizontal_alignment="right", gap="medium")
        if name == "two_epsilons":
            _two_epsilons(request, view, beside)
            share_settings(request, without="epsilon")
            notes.footnote(request.world)
            return
        draw = {
            "values": _played,
            "q": _action_values,
            "visits": _visits,
            "model": representation.model,
            "features": representation.features,
            "fit": representation.fit,
        }
        request = request.trained()
        shown = draw[name](request, view, beside)
    share_settings(request, f"episodes cut short: {request.run().cut.sum():,}")
    notes.footnote(request.world)
    answer_box.box(view.scope, request.world, shown)
    has_model = request.learner is adp_prediction or "planning_steps" in request.settings
    if (has_model or view.source == "given") and request.run().steps.sum() <= DOWNLOAD_STEPS:
        for _ in show.folded("The counted T(s, a, s′) and R(s, a, s′)", f"{view.scope}.counted"):
            show.table(request.run().counted_model().rename(columns=str.capitalize))


def _values_content(request: RunRequest, curve_name: str) -> Content:
    run, span = request.run(), run_summary(request).span
    scorer = Scorer(run)
    exact, (curve, points) = scorer.exact(), _curve(scorer, curve_name)
    # A mix of actions can be the best that the features allow, so it is no mistake.
    learned = playback.training(run, span=span, exact=None if run.learner.learns_policy else exact)
    figures = learned, playback.exact_answer(run, span=span), curve
    checked: dict[str, Result] = dict.fromkeys(OF.options, run)
    tables, arrays = result_tables(run), {"values": "run.values", "q": "run.q"}
    if run.learner.predicts or run.learner.learns_policy:
        del checked["q"], tables["Q"], arrays["q"]
    if run.learner.learns_policy:  # its grid has the policy's exact values, and not the estimates
        checked["values"] = evaluated(run.world, run.by_state.policy)
        tables["Values"] = partial(values_frame, checked["values"])
        arrays["values"] = EVALUATED + ".values"
        if not np.isnan(run.start_value):
            tables["Estimates"], arrays["estimates"] = partial(values_frame, run), "run.values"
    code = request.snippet(
        f"exact = {EVALUATED if run.learner.predicts else 'gridrl.solve(run.world)'}",
        "print(gridrl.score(run), run.start_value, exact.start_value)",
        snippets.printed(**arrays, policy="run.policy", true_values="exact.values"),
    )
    tables |= {"True values": partial(values_frame, exact), "Curve": points.copy}
    *earlier, last = (found_by(scorer, shot) for shot in run.snapshots)
    return Content(last, figures, code, {**tables, **request.history_tables()}, checked, earlier)


def _curve_names(run: Run) -> dict[str, str]:
    """Returns say little of a prediction or of divergence. With no critic there is no error."""
    earns = not (run.learner.predicts or run.diverged)
    applies = {
        "usual": earns,
        "rewards": earns or run.learner.learns_policy,
        "errors": not np.isnan(run.snapshots[-1].values).all(),
    }
    names = _applying(LearningView.curve, applies)
    if "rewards" in names and run_curves.is_cumulative(run):
        names["rewards"] = "Cumulative reward"
    return names


def _curve(scorer: Scorer, name: str) -> tuple[Figure, pd.DataFrame]:
    """The figure, and its points as a table."""
    run = scorer.run
    axis, x = run_curves.x_axis(run)
    if name == "usual":  # the figure cuts off the lowest
        rows = [(x[shot.episodes], scorer.policy_value(shot)) for shot in run.snapshots]
        figure = run_curves.policy_values(scorer)
    else:
        draw = {
            "rewards": partial(run_curves.rewards, run),
            "errors": partial(run_curves.errors, scorer),
            "changes": partial(run_curves.changes, run, played=True),
        }
        figure = draw[name]()
        rows = figure.data["series"][["x", "mean"]].to_numpy().tolist()
    column = _curve_names(run)[name].lower().replace(" ", "_")
    return figure, pd.DataFrame(rows, columns=[axis.lower(), column]).astype({axis.lower(): int})


def _played(request: RunRequest, view: LearningView, beside: Any) -> Shown:
    with beside:
        look: dict[str, Any] = {"width": CURVE_MENU, "label_visibility": "collapsed"}
        offered = {name: f"Curve: {label}" for name, label in _curve_names(request.run()).items()}
        curve_name = among(view, LearningView.curve, offered, **look)
    shown = shown_by(_values_content, request, curve_name)
    headline(request, shown)
    remark = _remark(request)
    spare = SWITCH_ROW + REMARK_ROW * bool(remark)
    learned, exact, curve = shown.figures
    played = st.container(key="played")
    if request.world.layout.is_strip:
        show.chart(learned, played, played=True)
        show.chart(exact, played, played=True)
        right, spare = played, spare + TWO_CORRIDORS
    elif request.world.layout.is_wide:
        left, right = played.columns([5, 3])
        show.chart(learned, left, spare=spare, rows=2, played=True)
        show.chart(exact, left, spare=spare, rows=2, played=True)
    else:
        left, middle, right = played.columns([9, 9, 7], gap="xsmall")
        show.chart(learned, left, spare=spare + SCALE_ROW, played=True)
        show.chart(exact, middle.container(key="optimum"), spare=spare + SCALE_ROW, played=True)
    show.chart(curve, right, spare=spare, played=True)
    with st.container(horizontal=True, vertical_alignment="center", key="under"):
        components.player(learned.captions, learned.opening, request, shown.earlier)
        if not st.context.is_embedded:
            st.caption(_key(request), width=KEY)
    if remark:
        st.container(key="remark").markdown(f":material/lightbulb: {show.plain(remark)}")
    return shown


def _key(request: RunRequest) -> str:
    if request.learner.predicts:
        return f"A grey {request.world.noun} is unknown."
    if not request.world.layout.has_routes:
        return "Red: a wrong action. Grey: unknown."
    if request.learner.learns_policy:
        return "Band: the route. Arrow's area: its probability."
    return "Band: the route. Red: a wrong action. Grey: unknown."


def _remark(request: RunRequest) -> str:
    """In a lesson, it would give away what the card asks."""
    is_wanted = not (st.context.is_embedded or state.settings().lesson)
    return run_summary(request).remark if is_wanted else ""


def _q_content(request: RunRequest) -> Content:
    run = request.run()
    world, exact = run.world, Scorer(run).exact()
    span, s = grids.q_span(exact, run_summary(request).span), world.index[world.first_state]
    a = int(run.by_state.policy[s].argmax())
    pair = f"{world.name(world.nonterminal[s])}, {world.action_names[a]}"
    subject = f"Each {world.noun} holds an estimate for each action. At {show.plain(pair)}"
    if world.model.n_states == 1:
        subject = f"The agent prefers action **{show.plain(world.action_names[a])}**, which"
    sentence = (
        f"{subject} is estimated at **{number(run.by_state.q[s, a])}**, and its optimal value is "
        f"**{number(exact.by_state.q[s, a])}**."
    )
    learned = grids.action_values(run, f"{run.learner.title}: estimates of Q", span=span)
    best = grids.action_values(exact, "The optimum: true Q", span=span)
    code = request.snippet(snippets.printed(q="run.q", true_q="gridrl.solve(run.world).q"))
    tables = {"Q": partial(q_frame, run), "True Q": partial(q_frame, exact)}
    return Content(sentence, [learned, best], code, tables, dict.fromkeys(OF.options, run))


def _action_values(request: RunRequest, view: LearningView, beside: Any) -> Shown:
    shown = shown_by(_q_content, request)
    headline(request, shown)
    learned, best = shown.figures
    if request.world.layout.width <= Q_SIDE_BY_SIDE:
        for column, figure in zip(st.columns(2), (learned, best), strict=True):
            show.chart(figure, column, played=True)
    else:
        show.chart(best if beside.toggle("Show the optimum instead") else learned, played=True)
    return shown


def _visits_frame(run: Run) -> pd.DataFrame:
    return state_frame(run.world, visits=run.world.by_state(run.visits))


def _visits_content(request: RunRequest) -> Content:
    run = request.run()
    noun = run.world.noun
    unseen = counted(int((run.world.by_state(run.visits) == 0).sum()), noun)
    sentence = (
        f"The agent took **{counted(int(run.visits.sum()), 'step')}**. Each {noun} shows how many "
        f"began there, which leaves {unseen} unvisited."
    )
    code = request.snippet("print(run.visits.sum())", snippets.printed(visits="run.visits"))
    return Content(sentence, [grids.visits(run)], code, {"Visits": partial(_visits_frame, run)})


def _visits(request: RunRequest, view: LearningView, beside: Any) -> Shown:
    shown = shown_by(_visits_content, request)
    headline(request, shown)
    show.chart(shown.figures[0], played=True)
    return shown


def at_two_epsilons(request: RunRequest, view: LearningView) -> list[RunRequest]:
    """They share one request's budget."""
    return [
        request._replace(
            settings=request.settings | {"epsilon": epsilon}, budget=request.budget // 2
        )
        for epsilon in (view.low_epsilon, view.high_epsilon)
    ]


def _two_epsilons_content(low: RunRequest, high: RunRequest) -> Content:
    runs = low.run(), high.run()
    top, figures, means = max(run.visits.max() / run.visits.sum() for run in runs), [], []
    for run in runs:
        at = f"at ε {run.settings['epsilon']:g}" + ("" if run.complete else " (partial)")
        means.append(f"**{number(run.returns.mean(), 3)}** {at}")
        figures.append(grids.visits(run, f"Visits {at}", top_share=top))
    key = f"Numbers count steps, and colour is a {low.world.noun}'s share of its run."
    code = snippets.snippet(
        low.world,
        f"low = {low.call()}",
        f"high = {high.call()}",
        "print(low.returns.mean(), high.returns.mean())",
        snippets.printed(low_visits="low.visits", high_visits="high.visits"),
    )
    tables = {
        "Low visits": partial(_visits_frame, low.run()),
        "High visits": partial(_visits_frame, high.run()),
    }
    return Content(f"The mean return is {listed(means)}. {key}", figures, code, tables)


def _two_epsilons(request: RunRequest, view: LearningView, beside: Any) -> None:
    with beside:
        control(view, LearningView.low_epsilon, "dragged")
        control(view, LearningView.high_epsilon, "dragged")
    low, high = (each.trained() for each in at_two_epsilons(request, view))
    shown = shown_by(_two_epsilons_content, low, high)
    headline(high if low.run().complete else low, shown)
    for column, figure in zip(st.columns(2), shown.figures, strict=True):
        show.chart(figure, column, spare=20, played=True)
