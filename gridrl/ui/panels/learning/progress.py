"""Training's main view: the learned values, the exact values and a curve, under one player."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.charts import playback, run_curves
from gridrl.charts.figure import Figure
from gridrl.charts.named import together
from gridrl.checking.verdict import OF
from gridrl.experiments.bandits import worded
from gridrl.experiments.remarks import earns_without_limit
from gridrl.experiments.results import Result
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.solving import evaluated
from gridrl.experiments.tables import q_frame, result_tables, values_frame
from gridrl.experiments.training import Run
from gridrl.settings.views import LearningView
from gridrl.ui import show, snippets
from gridrl.ui.browser import components
from gridrl.ui.content import Content, Shown, on_screen, shown_by
from gridrl.ui.controls import among
from gridrl.ui.panels import picking
from gridrl.ui.panels.learning.runs import RunRequest, headline, run_summary
from gridrl.ui.panels.learning.sentences import found_by
from gridrl.ui.session import state
from gridrl.ui.session.on_show import Frame
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.episodes import episode_labels
from gridrl.worlds.grid.layout import GridLayout
from gridrl.worlds.tables.layout import LineLayout

# Pixels of height.
SWITCH_ROW = 46
REMARK_ROW = 34
SCALE_ROW = 16
TWO_STRIPS = 220
# Pixels of width.
MENU_WIDTH = 250
LEGEND_WIDTH = 350
# The pixels of width and height that each of the two drawings has on a projector.
ROOM_IN_ROW = (350, 320)
ROOM_IN_COLUMN = (610, 140)

MOST_COPIES = 4  # of a map with pick-ups, if the exact values are to fit beside the estimates

EVALUATE_CODE = "gridrl.evaluate(run.world, run.policy)"


def panel(request: RunRequest, view: LearningView, beside: DeltaGenerator) -> Shown:
    with beside:
        curve_name = _curve_menu(request.run(), view)
    shown = shown_by(_content, request, curve_name)
    headline(request, shown)
    remark = _remark(request)
    spare = SWITCH_ROW + REMARK_ROW if remark else SWITCH_ROW
    _lay_out(request.world, shown.figures, spare)
    learned = shown.figures[0]
    with st.container(horizontal=True, vertical_alignment="center", key="under"):
        frame = components.player(learned.captions, learned.opening, request, shown.earlier)
        if not st.context.is_embedded:
            st.caption(_legend(request), width=LEGEND_WIDTH)
    if remark:
        st.container(key="remark").markdown(f":material/lightbulb: {show.plain(remark)}")
    return _at_frame(request, shown, frame, curve_name)


def _at_frame(request: RunRequest, shown: Shown, frame: int, curve_name: str) -> Shown:
    """What Share and Check my answer hold: the run, stopped at this frame."""
    snapshots = request.run().snapshots
    is_last = frame == len(snapshots) - 1
    if not is_last:
        # Asking for fewer episodes would give another run, as the schedules would fall faster.
        snapshot = snapshots[max(frame, 1)]  # no run stops before its first episode
        request = request._replace(budget=snapshot.work, ready=None).trained()
        shown = shown_by(_content, request, curve_name)
    run = request.run()
    on_screen(shown, Frame(_last_frame_name(run), is_last and run.complete))
    return shown


def _last_frame_name(run: Run) -> str:
    if run.settings["total_steps"]:
        return f"step {run.steps.sum():,}"
    count = len(run.steps)
    if episode_labels(run.experience):  # "episode 1" could be the name of another episode
        return "the first episode" if count == 1 else f"the first {count:,} episodes"
    return f"{worded(run.world, 'episode')} {count:,}"


def _curve_menu(run: Run, view: LearningView) -> str:
    offered = {name: f"Curve: {label}" for name, label in _curve_labels(run).items()}
    return among(view, LearningView.curve, offered, width=MENU_WIDTH, label_visibility="collapsed")


def _curve_labels(run: Run) -> dict[str, str]:
    """The label of each curve that says something about this run."""
    returns_matter = not (run.learner.predicts or run.diverged)
    estimates_values = not np.isnan(run.snapshots[-1].values).all()  # not so without a critic
    is_finite = not earns_without_limit(run.world)
    applies = {
        "usual": returns_matter and is_finite,
        "rewards": returns_matter or run.learner.learns_policy,
        "errors": estimates_values and (is_finite or run.learner.predicts),
    }
    labels = picking.options_that_apply(LearningView.curve, applies)
    if "rewards" in labels and run_curves.is_cumulative(run):
        labels["rewards"] = "Cumulative reward"
    return labels


def _is_one_list(world: AnyWorld) -> bool:
    room = ROOM_IN_COLUMN if world.layout.is_wide else ROOM_IN_ROW
    return together.needs_one_list(world, *room)


def _shows_exact(world: AnyWorld) -> bool:
    """Whether the exact values get a figure. A bandit's arms show their true means already."""
    if isinstance(world.layout, GridLayout):
        return len(world.layout.origins) <= MOST_COPIES
    return not world.rules.is_bandit


def _lay_out(world: AnyWorld, figures: list[show.Packed], spare: int) -> None:
    played = st.container(key="played")
    if _is_one_list(world):
        for figure, column in zip(figures, played.columns([18, 7], gap="xsmall"), strict=True):
            show.chart(figure, column, spare=spare, played=True)
        return

    learned, exact, curve = figures
    if not _shows_exact(world):
        left, right = played.columns([5, 2])
        show.chart(learned, left, spare=spare, played=True)
        show.chart(curve, right, spare=spare, played=True)
    elif world.layout.is_strip:  # one above another
        show.chart(learned, played, played=True)
        show.chart(exact, played, played=True)
        show.chart(curve, played, spare=spare + TWO_STRIPS, played=True)
    elif world.layout.is_wide:
        left, right = played.columns([5, 3])
        show.chart(learned, left, spare=spare, rows=2, played=True)
        show.chart(exact, left, spare=spare, rows=2, played=True)
        show.chart(curve, right, spare=spare, played=True)
    else:
        left, middle, right = played.columns([9, 9, 7], gap="xsmall")
        show.chart(learned, left, spare=spare + SCALE_ROW, played=True)
        show.chart(exact, middle, spare=spare + SCALE_ROW, played=True)
        show.chart(curve, right, spare=spare, played=True)


def _legend(request: RunRequest) -> str:
    if request.world.rules.is_bandit:
        return "Box: one deviation around an arm's true mean."
    if request.learner.predicts:
        return f"A grey {request.world.names.noun} is unknown."
    if isinstance(request.world.layout, LineLayout) and not request.learner.learns_policy:
        return "Red: a wrong action. Green: the best. Grey: unknown."
    if not request.world.layout.has_routes or _is_one_list(request.world):
        return "Red: a wrong action. Grey: unknown."
    if request.learner.learns_policy:
        return "Band: the route. Arrow's area: its probability."
    return "Band: the route. Red: a wrong action. Grey cell: unknown."


def _remark(request: RunRequest) -> str:
    """A slide has no remark. Nor has a lesson, where it would give away what the card asks."""
    if st.context.is_embedded or state.settings().lesson:
        return ""
    return run_summary(request).remark


def _content(request: RunRequest, curve_name: str) -> Content:
    run = request.run()
    span = run_summary(request).span
    scorer = Scorer(run)
    exact = scorer.exact()
    curve, points = _curve(scorer, curve_name)
    # A mix of actions can be the best that the features allow, so a learned policy has no mistakes.
    marked_against = None if run.learner.learns_policy else exact
    learned = playback.training(run, span=span, exact=marked_against)
    figures = [learned, playback.exact_answer(run, span=span), curve]
    if _is_one_list(run.world):
        figures = [together.one_list(figures[:2]), curve]

    # What an answer is checked by, what can be downloaded, and the code that prints the same.
    checked: dict[str, Result] = dict.fromkeys(OF.options, run)
    tables = result_tables(run)
    arrays = {"values": "run.values", "q": "run.q"}
    if run.learner.predicts or run.learner.learns_policy:  # such a learner has no Q
        del checked["q"]
        del tables["Q"]
        del arrays["q"]
    if run.learner.learns_policy:  # its grid has the policy's exact values, and not the estimates
        checked["values"] = evaluated(run.world, run.by_state.policy)
        tables["Values"] = partial(values_frame, checked["values"])
        arrays["values"] = f"{EVALUATE_CODE}.values"
        if not np.isnan(run.start_value):  # it has a critic or a baseline
            tables["Estimates"] = partial(values_frame, run)
            arrays["estimates"] = "run.values"
    tables["True values"] = partial(values_frame, exact)
    if run.world.rules.is_bandit and "Q" in tables:
        tables["True Q"] = partial(q_frame, exact)
        arrays["true_q"] = "exact.q"
    tables["Curve"] = points.copy
    tables.update(request.history_tables())

    sentences = [found_by(scorer, snapshot) for snapshot in run.snapshots]
    code = _code(request, arrays)
    return Content(sentences[-1], figures, code, tables, checked, earlier=sentences[:-1])


def _code(request: RunRequest, arrays: dict[str, str]) -> str:
    exact = EVALUATE_CODE if request.run().learner.predicts else "gridrl.solve(run.world)"
    return request.snippet(
        f"exact = {exact}",
        "print(gridrl.score(run), run.start_value, exact.start_value)",
        snippets.printed(**arrays, policy="run.policy", true_values="exact.values"),
    )


def _curve(scorer: Scorer, name: str) -> tuple[Figure, pd.DataFrame]:
    """The figure, and its points as a table."""
    run = scorer.run
    x_label, x = run_curves.x_axis(run)
    figure = _curve_figure(scorer, name)
    if name == "usual":  # this figure cuts off the lowest values, so it cannot give the points
        rows = [(x[snapshot.episodes], scorer.policy_value(snapshot)) for snapshot in run.snapshots]
    else:
        rows = figure.data["series"][["x", "mean"]].to_numpy().tolist()
    x_column = x_label.lower()
    y_column = _curve_labels(run)[name].lower().replace(" ", "_")
    points = pd.DataFrame(rows, columns=[x_column, y_column])
    return figure, points.astype({x_column: int})


def _curve_figure(scorer: Scorer, name: str) -> Figure:
    if name == "usual":
        return run_curves.policy_values(scorer)
    if name == "rewards":
        return run_curves.rewards(scorer.run)
    if name == "errors":
        return run_curves.errors(scorer)
    return run_curves.changes(scorer.run, played=True)
