"""The plan that the sidebar asks for."""

from collections.abc import Callable
from typing import Any, NamedTuple

import streamlit as st

import gridrl
from gridrl.algorithms import dynamic_programming
from gridrl.errors import GridRLError
from gridrl.experiments.planning import Plan
from gridrl.experiments.results import Result
from gridrl.experiments.solving import evaluate, solve
from gridrl.settings.views import PlanningView, in_phase
from gridrl.ui import sharing, show, snippets
from gridrl.ui.controls import among, control, fitting_policy
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import cached
from gridrl.worlds.naming import Board
from gridrl.worlds.policies import policy_names

LIGHT_VALUES = 400_000
MAX_KEPT_VALUES = 4_200_000  # states × sweeps: 34 MB of history


class Method(NamedTuple):
    run: Callable[..., Plan]
    box: Callable[..., Any]  # the algorithm itself
    settings: tuple[str, ...]


_SWEEPING = ("in_place", "tolerance", "max_sweeps")
METHODS = {
    "value_iteration": Method(
        gridrl.value_iteration, dynamic_programming.value_iteration, _SWEEPING
    ),
    "policy_iteration": Method(
        gridrl.policy_iteration, dynamic_programming.policy_iteration, ("policy", "seed")
    ),
    "evaluation": Method(
        gridrl.evaluate_by_sweeps,
        dynamic_programming.policy_evaluation,
        ("policy", "seed", *_SWEEPING),
    ),
}


class PlanRequest(NamedTuple):
    board: Board
    method: str
    settings: dict[str, Any]

    @classmethod
    def of(cls, board: Board, view: PlanningView, method: str | None = None) -> "PlanRequest":
        method = method or view.method
        values = view.plain | {"policy": fitting_policy(view.policy, board.world)}
        settings = {name: values[name] for name in METHODS[method].settings}
        return cls(in_phase(view.phase, board), method, settings)

    def plan(self, **changes: Any) -> Plan:
        settings, states = self.settings | changes, self.board.world.model.n_states
        if settings.get("max_sweeps", 0) * states > MAX_KEPT_VALUES:
            raise GridRLError(
                f"Every sweep is kept, so a world of {states:,} states allows at most "
                f"{MAX_KEPT_VALUES // states:,} here. Ask for fewer sweeps."
            )
        return METHODS[self.method].run(self.board.world, **settings)

    def exact(self) -> Result:
        if self.method != "evaluation":
            return solve(self.board.world)
        return evaluate(self.board.world, self.settings["policy"], seed=self.settings["seed"])

    def caption(self) -> str:
        declared, random = PlanningView.declared(), self.settings.get("policy") == "random"
        stated = [name for name in self.settings if name != "seed" or random]
        return " · ".join(declared[name].describe(self.settings[name]) for name in stated)

    def exports(self) -> show.Exports:
        call = snippets.call(METHODS[self.method].run.__name__, "world", **self.settings)
        lines = [f"plan = {call}", "print(plan.iterations)"]
        if self.method == "evaluation":
            lines += [
                "exact = gridrl.evaluate(world, plan.policy)",
                "print(exact.start_value)",
                snippets.printed("exact"),
            ]
        else:
            lines += ["print(gridrl.solve(world).start_value)", snippets.printed("plan")]
        return show.Exports(
            snippets.snippet(self.board.world, *lines), sharing.result_tables(_shown(self))
        )


@cached
def _shown(request: PlanRequest) -> Result:
    shown = request.exact() if request.method == "evaluation" else request.plan()
    return Result(shown.world, shown.values, shown.q, shown.policy, shown.arrows)  # no history


def controls(board: Board, view: PlanningView) -> PlanRequest:
    if board.world.change:
        control(view, PlanningView.phase, "buttons")
    method = METHODS[control(view, PlanningView.method)]
    st.caption((method.box.__doc__ or "").partition("\n")[0].replace(" pi[a, s],", ""))
    racing = (view.tab, view.experiment) == ("experiments", "race")  # that runs both iterations
    if "policy" in method.settings or racing:
        policy = among(view, PlanningView.policy, policy_names(board.world.actions))
        if policy == "random":
            control(view, PlanningView.seed)
    if "in_place" in method.settings or racing:
        control(view, PlanningView.in_place)
        for _ in show.folded("When to stop", "planning.more"):
            control(view, PlanningView.tolerance)
            control(view, PlanningView.max_sweeps)
    if board.world.model.n_states * view.max_sweeps > LIGHT_VALUES:
        jobs.current().take_turn()
    return PlanRequest.of(board, view)
