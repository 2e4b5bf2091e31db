"""The comparison that the sidebar asks for, and what it found."""

from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from gridrl.declaring import settings_caption
from gridrl.experiments.comparing import MEASURE, Comparison, compare
from gridrl.experiments.trials import run_trial
from gridrl.ui import show, snippets
from gridrl.ui.controls import among
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import cached, key_of
from gridrl.ui.session import state
from gridrl.ui.session.learners import SHARED
from gridrl.ui.session.views import CompareView
from gridrl.wording import UNDEFINED, counted, number
from gridrl.worlds.model import model_of
from gridrl.worlds.naming import Board

HEAVY_STEPS = 3_500_000  # a few seconds; more waits for the Run button

# Each run is cached on its own, so that another entry or more seeds add only the new runs.
_cached_trial = cached(run_trial)


class CompareRequest(NamedTuple):
    board: Board
    entries: list[dict[str, Any]]
    shared: dict[str, Any]
    seeds: int
    budget: int

    def arguments(self) -> dict[str, Any]:
        return {"seeds": self.seeds, "budget": self.budget, "run": _cached_trial, **self.shared}

    def comparison(self) -> Comparison:
        return _compared(self)

    def takeaway(self) -> show.Takeaway:
        result = self.comparison()
        call = snippets.call(
            "compare", "world", "entries", seeds=len(result.trials[0]), **self.shared
        )
        code = snippets.snippet(
            result.world, snippets.entries(self.entries), f"result = {call}", "print(result)"
        )
        return show.Takeaway(
            code, {"Summary": result.summary.reset_index, "Every seed": result.runs.copy}
        )


@cached
def _compared(request: CompareRequest) -> Comparison:
    return compare(request.board.world, request.entries, **request.arguments())


def cleared_to_run(request: CompareRequest, entries: list[dict[str, Any]]) -> bool:
    """Light work goes ahead. Heavy work states its size, and waits for Run."""
    runs, episodes = len(entries) * request.seeds, request.shared["episodes"]
    jobs.refuse_beyond_limit(runs * episodes, "Use fewer episodes, seeds or entries.")
    model = model_of(request.board.world)
    length = min(request.shared["max_steps"], 2 * model.n_states)
    steps = (
        sum(episodes * length * (1 + item.get("planning_steps", 0)) for item in entries)
        * request.seeds
    )
    job, approved = key_of(cleared_to_run, request, entries), state.session().approved
    if steps <= HEAVY_STEPS or job in approved:
        return True
    st.info(f"This is {counted(runs, 'run')} of {counted(episodes, 'episode')}.")
    st.button("Run", key="compare.run", type="primary", on_click=approved.add, args=(job,))
    return False


class CompareSummary(NamedTuple):
    opening: str  # of each tab's sentence
    caption: str
    table: str  # Markdown
    seeds: int
    arriving_seed: int  # the first with the most policies that arrive
    measures: list[str]
    clearest: str
    explore_alike: bool


@cached
def compare_summary(request: CompareRequest) -> CompareSummary:
    result = request.comparison()
    seeds, first = len(result.trials[0]), result.entries[0]
    opening = f"Over {counted(seeds, 'seed')}"
    if not result.complete:
        opening = f"**Partial result:** over {seeds} of {request.seeds} seeds"
    common = {
        name: value
        for name, value in first.settings.items()
        if all(entry.settings.get(name, ...) == value for entry in result.entries)
    }
    caption = settings_caption(first.learner, common).replace("seed ", "first seed ")
    controls = any(not entry.learner.predicts for entry in result.entries)
    measures = ["return", "steps", "policy_value", "value_error"] if controls else ["value_error"]
    arriving = request.shared["seed"] + int(result.runs.groupby("seed").arrives.sum().argmax())
    clearest = result.clearest_measure(measures)
    return CompareSummary(
        opening, caption, _table(result), seeds, arriving, measures, clearest, result.explore_alike
    )


def _table(result: Comparison) -> str:
    lines = [
        (
            "| Entry | Greedy policy's expected return | Late training return | Optimal arrows | "
            "RMS error | Steps | Never arrive |"
        ),
        "|:-|-:|-:|-:|-:|-:|-:|",
    ]
    for entry, (_, row) in zip(result.entries, result.summary.iterrows(), strict=True):
        own = {name: value for name, value in entry.settings.items() if name not in SHARED}
        value = number(row.policy_value)
        if np.isinf(row.policy_value) and np.isfinite(row.value_if_arriving):
            value += f" ({number(row.value_if_arriving)} if it arrives)"
        cells = [
            f"**{entry.learner.title}** :small[{show.plain(settings_caption(entry.learner, own))}]",
            value,
            number(row.late_return),
            UNDEFINED if entry.learner.predicts else f"{row.optimal_share:.0%}",
            number(row.value_error, 3),
            f"{row.steps:,.0f}",
            f"{row.never_arrive:.0f} of {row.seeds:.0f}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def measure_control(found: CompareSummary, view: CompareView) -> str:
    offered = {name: MEASURE.options[name] for name in found.measures}
    if len(offered) == 1:
        return found.measures[0]
    return among(view, CompareView.measure, offered, "buttons", usual=found.clearest)


def fairness_note(found: CompareSummary, measure: str) -> None:
    if measure in ("return", "steps") and not found.explore_alike:
        show.footnote("These entries explore in different ways, which shows in this measure.")
