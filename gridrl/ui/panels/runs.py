"""Monte Carlo and TD: one run, beside the exact answer."""

import inspect
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from gridrl.algorithms import LEARNERS
from gridrl.charts import curves, grids, playback
from gridrl.charts.figure import Figure
from gridrl.charts.scene import Span, shared_span
from gridrl.declaring import settings_caption
from gridrl.experiments import tables
from gridrl.experiments.diagnosis import Advice, diagnose
from gridrl.experiments.scoring import Judge
from gridrl.experiments.training import Run, train
from gridrl.learning.estimates import Estimates
from gridrl.parameters import Number
from gridrl.ui import jobs, show, sidebar, snippets, state
from gridrl.ui.cache import cached
from gridrl.ui.controls import View
from gridrl.ui.header import Takeaway, result_tables
from gridrl.ui.settings import learner_parameters, own_settings
from gridrl.wording import counted, number
from gridrl.worlds.naming import Board

_train = cached(train)


class Request(NamedTuple):
    board: Board
    algorithm: str
    settings: dict[str, Any]
    budget: int

    def run(self) -> Run:
        world = self.board.world
        kept = playback.frame_count(world) * 3 // 4
        return _train(world, self.algorithm, snapshots=kept, budget=self.budget, **self.settings)


def controls(family: str) -> Request:
    item = state.settings()["training"][family]
    sidebar.learner(item, family, family)
    return Request(state.board(), item["algorithm"], own_settings(item), jobs.step_limit())


class Summary(NamedTuple):
    sentence: str
    caption: str
    episodes: int
    span: Span  # one colour scale for the learned and the exact grid
    advice: Advice | None


@cached
def summary(request: Request) -> Summary:
    run = request.run()
    judge, episodes = Judge(run), len(run.steps)
    score, exact = judge.score(), f"**{number(judge.exact.start_value)}**"
    opening = f"After {counted(episodes, 'episode')}"
    if not run.complete:
        opening = (
            f":red[**Partial result:** the limit of {request.budget:,} steps stopped this run.] "
            f"After {episodes:,} of {request.settings['episodes']:,} episodes"
        )
    if judge.predicts:
        estimate = number(run.start_value)
        found = f"the start is estimated at **{estimate}**, against an exact {exact}. "
        found += f"The RMS error is {number(score.value_error, 3)}."
    else:
        loops = "" if score.arrives or not judge.model.can_end else " It may never end."
        found = (
            f"the greedy policy is worth **{number(score.policy_value)}** (optimum {exact}), "
            f"with **{score.optimal_share:.0%}** of arrows right.{loops}"
        )
    cut = f"{int(run.cut.sum()):,} cut by the cap"
    caption = f"{run.learner.title} · {settings_caption(run.learner, run.settings)} · {cut}"
    span = shared_span(run.world, [judge.exact.values], [grids.known_values(run)])
    return Summary(f"{opening}, {found}", caption, episodes, span, diagnose(run))


def advice(found: Summary, family: str) -> None:
    if not found.advice:
        return
    if not found.advice.settings:
        st.markdown(found.advice.cause)
        return
    item = state.settings()["training"][family]
    [(name, value)] = found.advice.settings.items()
    declared = learner_parameters(item["algorithm"])[name]
    value = min(value, declared.high) if isinstance(declared, Number) and declared.whole else value
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(found.advice.cause)
        label = f"Try {LEARNERS[item['algorithm']].parameters[name].describe(value)}"
        st.button(show.plain(label), key="advice", on_click=item.update, args=({name: value},))


def takeaway(request: Request) -> Takeaway:
    run = request.run()
    settings = request.settings | ({} if run.complete else {"budget": request.budget})
    line = f"run = {snippets.call('train', 'world', repr(request.algorithm), **settings)}"
    files = result_tables(run) | {"Episodes": partial(tables.episodes_frame, run)}
    if run.learner.predicts:
        del files["Q"]
    return Takeaway(
        snippets.snippet(run.world, line, "print(gridrl.score(run))", snippets.printed("run")),
        files,
    )


@show.cached_figure
def _learned(request: Request, grid: str, span: Span) -> Figure:
    run, board = request.run(), request.board
    if grid == "visits":
        return grids.visits(run, "Steps taken from each cell", board=board)
    if grid == "q":
        span = grids.q_span(Judge(run).exact, span)
        return grids.action_values(run, f"{run.learner.title}: Q", span=span, board=board)
    exact = None if run.learner.predicts else Judge(run).exact
    return grids.values(run, run.learner.title, span=span, exact=exact, board=board)


@show.cached_figure
def _exact(request: Request, grid: str, span: Span, tallest: int = 400) -> Figure:
    judge = Judge(request.run())
    title = "Exact values of the policy" if judge.predicts else "The optimum"
    if grid == "q":
        span = grids.q_span(judge.exact, span)
        return grids.action_values(judge.exact, f"{title}: Q", span=span, board=request.board)
    return grids.value_scene(request.board, judge.exact, title, span).figure(tallest)


@cached
def _curves(request: Request) -> tuple[show.Packed, show.Packed]:
    run = request.run()
    return show.pack(curves.returns(run)), show.pack(curves.changes(run))


def result(request: Request, found: Summary, view: View) -> None:
    predicts = LEARNERS[request.algorithm].predicts
    options = {"values": "Values", "q": "Q", "visits": "Visits"}
    above = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        offered = {name: label for name, label in options.items() if not (predicts and name == "q")}
        grid = view.among("grid", offered, "buttons", label_visibility="collapsed")
        outline = (
            ""
            if predicts or grid != "values"
            else "A red outline marks an arrow that is not optimal. "
        )
        st.caption(
            f"{outline}A grey cell is one that the agent knows nothing about.", width="stretch"
        )
    with above:
        show.side_by_side(_learned(request, grid, found.span), _exact(request, grid, found.span))
    show.side_by_side(*_curves(request))


@show.cached_figure
def _training(request: Request, span: Span) -> Figure:
    run = request.run()
    return playback.training(run, span=span, exact=Judge(run).exact, board=request.board)


def training(request: Request, found: Summary) -> None:
    exact = _exact(request, "values", found.span, playback.TRAINING_TALLEST)
    show.side_by_side(_training(request, found.span), exact)


@cached
def _exploration(request: Request, epsilons: list[float]) -> list[show.Packed]:
    shared = request._replace(budget=request.budget // 2)
    runs = [shared._replace(settings=request.settings | {"epsilon": e}).run() for e in epsilons]
    top, figures = max(run.visits.max() / run.visits.sum() for run in runs), []
    for epsilon, run in zip(epsilons, runs, strict=True):
        title = f"Visits at ε {epsilon:g}: mean return {number(run.returns.mean(), 3)}"
        title += "" if run.complete else " (partial: step limit)"
        figures.append(show.pack(grids.visits(run, title, top_share=top, board=request.board)))
    return figures


def exploration(request: Request, view: View) -> None:
    if "epsilon" not in request.settings:
        st.info(
            "This algorithm does not explore by ε. Choose one that does, to compare two values."
        )
        return
    with st.container(horizontal=True, gap="large"):
        epsilons = [view.control(name, "slider") for name in ("low_epsilon", "high_epsilon")]
    show.side_by_side(*_exploration(request, epsilons))
    st.caption(
        "Numbers count steps. Colour is a cell's share of its run's steps, on one scale. Returns "
        "are not discounted."
    )


def algorithm(request: Request) -> None:
    learner = LEARNERS[request.algorithm].running(request.settings)
    section = f", in Sutton & Barto (2nd ed.), §{learner.section}" if learner.section else ""
    st.markdown(f"**{learner.title}**{section}")
    if learner.equation:
        st.latex(learner.latex(request.settings))
    st.code(source(learner.learn))
    if (shared := show.folded("The update that every algorithm shares", "algorithm.update")).open:
        shared.code(inspect.getsource(Estimates._updater))


def source(function: Any) -> str:
    """A function's real source without its declaration, and then the helpers that it calls."""
    text = inspect.getsource(function)
    named = (function.__globals__.get(name) for name in function.__code__.co_names)
    helpers = [
        h for h in named if getattr(h, "__module__", "") == function.__module__ and callable(h)
    ]
    return "\n\n".join([text[text.index("def ") :], *map(inspect.getsource, helpers)])
