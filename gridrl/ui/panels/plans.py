"""Planning: the chosen method's answer, and its history."""

from collections.abc import Callable, Mapping
from functools import wraps
from math import isinf
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import pandas as pd
import streamlit as st

from gridrl.charts import curves, grids, playback
from gridrl.charts.figure import Figure
from gridrl.errors import GridRLError
from gridrl.exact.optimum import solve
from gridrl.exact.remarks import trapped_sentence
from gridrl.exact.results import Result
from gridrl.experiments import planning
from gridrl.experiments.planning import Plan
from gridrl.ui import jobs, show, snippets
from gridrl.ui.cache import cached
from gridrl.ui.controls import View
from gridrl.ui.header import Takeaway, result_tables
from gridrl.wording import counted, number
from gridrl.worlds.model import model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.world import World

P = ParamSpec("P")
T = TypeVar("T")

MAX_KEPT_VALUES = 4_200_000  # states × sweeps: 34 MB of history
GAMMAS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
_METHODS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "value_iteration": (planning.value_iteration, ("tolerance", "max_sweeps")),
    "policy_iteration": (planning.policy_iteration, ("policy", "seed")),
    "evaluation": (
        planning.evaluate_by_sweeps,
        ("policy", "seed", "in_place", "tolerance", "max_sweeps"),
    ),
}


class Request(NamedTuple):
    board: Board
    method: str
    settings: dict[str, Any]

    @classmethod
    def of(cls, board: Board, method: str, values: Mapping[str, Any]) -> "Request":
        return cls(board, method, {name: values[name] for name in _METHODS[method][1]})

    def plan(self, **changes: Any) -> Plan:
        settings, states = self.settings | changes, model_of(self.board.world).n_states
        if settings.get("max_sweeps", 0) * states > MAX_KEPT_VALUES:
            raise GridRLError(
                f"Every sweep is kept, so a world of {states:,} states allows at most "
                f"{MAX_KEPT_VALUES // states:,} here. Ask for fewer sweeps."
            )
        return _METHODS[self.method][0](self.board.world, **settings)

    def exact(self) -> Result:
        if self.method != "evaluation":
            return solve(self.board.world)
        return planning.evaluate(
            self.board.world, self.settings["policy"], seed=self.settings["seed"]
        )


def in_turn(work: Callable[Concatenate[Request, P], T]) -> Callable[Concatenate[Request, P], T]:
    @wraps(work)
    def waiting(request: Request, /, *args: P.args, **kwargs: P.kwargs) -> T:
        with jobs.turn_to_plan(request.board.world):
            return work(request, *args, **kwargs)

    return waiting


def controls(board: Board, view: View) -> Request:
    request = Request.of(board, view.control("method"), view.values)
    racing = view["tab"] == "race"  # that tab runs both iterations
    if ("policy" in request.settings or racing) and view.control("policy") == "random":
        view.control("seed")
    if "in_place" in request.settings:
        view.control("in_place")
    sweeps = "tolerance" in request.settings or racing
    if sweeps and (more := show.folded("When to stop", "planning.more")).open:
        with more:
            view.control("tolerance")
            view.control("max_sweeps")
    return request


def caption(request: Request, view: View) -> str:
    stated = {
        n: v for n, v in request.settings.items() if n != "seed" or view["policy"] == "random"
    }
    return " · ".join(view.declared[name].describe(value) for name, value in stated.items())


class Answer(NamedTuple):
    sentence: str
    grid: show.Packed
    curve: show.Packed


@cached
@in_turn
def answer(request: Request) -> Answer:
    """Only this much is cached, as a plan's whole history can be large."""
    board, plan, exact = request.board, request.plan(), request.exact()
    # Sweeps can stop short of the truth. A fixed policy's grid shows its linear solve.
    shown = exact if request.method == "evaluation" else plan
    titles = {
        "evaluation": "Exact values of the policy",
        "value_iteration": f"Values after sweep {plan.iterations:,}",
    }
    grid = grids.values(shown, titles.get(request.method, "Values and policy"), board=board)
    return Answer(
        _sentence(request, plan, exact), show.pack(grid), show.pack(curves.convergence(plan))
    )


def _sentence(request: Request, plan: Plan, exact: Result) -> str:
    effort = counted(plan.iterations, "round" if plan.round_policies else "sweep")
    how = f"{'settled' if plan.converged else 'was stopped by the cap'} after **{effort}**"
    if isinf(error := plan.errors[-1]):
        how += ", and can never get there"
    elif error > 1e-12:
        how += f", up to {number(error, 2)} from exact"
    policy, method = "The best policy", request.method.replace("_", " ").capitalize()
    if request.method == "evaluation":
        policy, method = "This policy", "Sweeping"
    trapped = trapped_sentence(request.board, exact.policy) if plan.world.gamma == 1 else ""
    worth = f"is worth **{number(exact.start_value)}** from the start"
    return f"{policy} {worth}. {method} {how}. {trapped}"


@in_turn
def takeaway(request: Request) -> Takeaway:
    function = _METHODS[request.method][0].__name__
    lines = [
        f"plan = {snippets.call(function, 'world', **request.settings)}",
        "print(plan.iterations)",
    ]
    if request.method == "evaluation":
        exact = snippets.call(
            "evaluate", "world", **{n: request.settings[n] for n in ("policy", "seed")}
        )
        lines += [f"exact = {exact}", "print(exact.start_value)", snippets.printed("exact")]
    else:
        lines += ["print(gridrl.solve(world).start_value)", snippets.printed("plan")]
    shown = request.exact() if request.method == "evaluation" else request.plan()
    result = Result(shown.world, shown.values, shown.q, shown.policy, shown.arrows)  # no history
    return Takeaway(snippets.snippet(request.board.world, *lines), result_tables(result))


def values(found: Answer) -> None:
    left, right = st.columns([3, 2], gap="medium")
    show.chart(found.grid, left)
    show.chart(found.curve, right)


@show.cached_figure
@in_turn
def _history(request: Request) -> Figure:
    return playback.sweeps(request.plan(), board=request.board)


def history(request: Request) -> None:
    show.chart(_history(request))


@cached
@in_turn
def _race(sweeps: Request, rounds: Request) -> tuple[show.Packed, show.Packed, str]:
    def at(request: Request, world: World) -> Plan:
        return request._replace(board=Board(world)).plan()

    counts, capped = {}, []
    for gamma in GAMMAS:
        world = sweeps.board.world.replace(gamma=gamma)
        plans = {"Value iteration": at(sweeps, world), "Policy iteration": at(rounds, world)}
        counts[gamma] = {name: plan.iterations for name, plan in plans.items()}
        capped += [f"{gamma:g}"] * (not all(plan.converged for plan in plans.values()))
    note = "A round solves a whole linear system, so it costs more than a sweep."
    if capped:
        note += f" The cap stopped the count at γ {', '.join(capped)}."
    errors, effort = (
        curves.race(sweeps.plan(), rounds.plan()),
        curves.effort(pd.DataFrame(counts).T),
    )
    return show.pack(errors), show.pack(effort), note


def race(board: Board, view: View) -> None:
    requests = (
        Request.of(board, method, view.values) for method in ("value_iteration", "policy_iteration")
    )
    errors, effort, note = _race(*requests)
    show.side_by_side(errors, effort)
    st.caption(note)
