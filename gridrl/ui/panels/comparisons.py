"""Compare: what the runs found."""

from typing import NamedTuple

import numpy as np
import streamlit as st

from gridrl.charts import curves, grids
from gridrl.charts.figure import Figure
from gridrl.charts.scene import shared_span
from gridrl.declaring import settings_caption
from gridrl.exact.evaluation import evaluate
from gridrl.exact.optimum import solve
from gridrl.experiments.comparing import MEASURE, Comparison
from gridrl.ui import show, snippets
from gridrl.ui.cache import cached
from gridrl.ui.controls import View
from gridrl.ui.header import Takeaway
from gridrl.ui.panels.bench import Request, comparison
from gridrl.ui.panels.verdict import verdict
from gridrl.ui.settings import SHARED
from gridrl.wording import UNDEFINED, counted, number


class Summary(NamedTuple):
    sentence: str
    caption: str
    table: str  # Markdown
    seeds: int
    arriving_seed: int  # the first with the most policies that arrive
    measures: list[str]
    explore_alike: bool
    endless: bool  # whether some run's policy was ever worth ±∞


@cached
def summary(request: Request, by_steps: bool) -> Summary:
    result = comparison(request)
    seeds, controls = len(result.trials[0]), any(not e.learner.predicts for e in result.entries)
    sentence = f"Over {counted(seeds, 'seed')}, {verdict(result, by_steps)}"
    if not result.complete:
        stopped = f"the limit of {request.budget:,} steps left out {request.seeds - seeds} seeds"
        sentence = f":red[**Partial result:** {stopped}.] {sentence}"
    first = result.entries[0]
    common = {
        name: value
        for name, value in first.settings.items()
        if all(entry.settings.get(name, ...) == value for entry in result.entries)
    }
    caption = settings_caption(first.learner, common).replace("seed ", "first seed ")
    measures = ["return", "steps", "policy_value", "value_error"] if controls else ["value_error"]
    endless = bool(result.curves("policy_value").left_out.any())
    arriving = request.shared["seed"] + int(result.runs.groupby("seed").arrives.sum().argmax())
    return Summary(
        sentence, caption, _table(result), seeds, arriving, measures, result.explore_alike, endless
    )


def _table(result: Comparison) -> str:
    lines = [
        "| Entry | Policy value | Gap | Optimal actions | Value error | Steps | Never arrive |",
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
            number(row.gap, 3),
            UNDEFINED if entry.learner.predicts else f"{row.optimal_share:.0%}",
            number(row.value_error, 3),
            f"{row.steps:,.0f}",
            f"{row.never_arrive:.0f} of {row.seeds:.0f}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def takeaway(request: Request) -> Takeaway:
    result = comparison(request)
    call = snippets.call(
        "compare", "world", "entries", seeds=len(result.trials[0]), **request.shared
    )
    code = snippets.snippet(
        result.world, snippets.entries(request.entries), f"result = {call}", "print(result)"
    )
    return Takeaway(code, {"Summary": result.summary.reset_index, "Every seed": result.runs.copy})


@cached
def _policies(request: Request, offset: int) -> list[show.Packed]:
    result, board = comparison(request), request.board
    world, trials = board.world, [trials[offset] for trials in result.trials]
    best = None if all(entry.learner.predicts for entry in result.entries) else solve(world)
    exact = {"The optimum": best} if best else {}
    for entry in result.entries:
        if entry.learner.predicts:
            policy = entry.settings["policy"]
            exact[f"Exact values, policy {policy}"] = evaluate(world, policy)
    span = shared_span(
        world, [e.values for e in exact.values()], [*map(grids.known_values, trials)]
    )
    scenes = [
        grids.value_scene(board, trial, entry.label, span, None if entry.learner.predicts else best)
        for entry, trial in zip(result.entries, trials, strict=True)
    ] + [grids.value_scene(board, answer, title, span) for title, answer in exact.items()]
    for scene, entry, trial in zip(scenes, result.entries, trials, strict=False):
        if not entry.learner.predicts:
            grids.add_route(scene, trial.arrows)
    return [show.pack(scene.figure(300)) for scene in scenes]


def policies(request: Request, found: Summary, view: View) -> None:
    first, above = request.shared["seed"], st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seed = view.within(
            "shown_seed", first, first + found.seeds - 1, found.arriving_seed, width=150
        )
        st.caption(
            "The grids show this seed, with its route in purple. A red outline marks an arrow "
            "that is not optimal, and a grey cell is unknown. The table has means over all seeds.",
            width="stretch",
        )
    st.markdown(found.table)
    figures = _policies(request, seed - first)
    across = 2 if request.board.world.shape[1] > 6 else 3 if len(figures) in (5, 6) else 4
    across = min(across, len(figures))
    for start in range(0, len(figures), across):
        for column, figure in zip(above.columns(across), figures[start:], strict=False):
            show.chart(figure, column)


def measure_control(found: Summary, view: View) -> str:
    if len(found.measures) == 1:
        return found.measures[0]
    return view.among(
        "measure", {name: MEASURE.options[name] for name in found.measures}, "buttons"
    )


def fairness_note(found: Summary, measure: str) -> None:
    if measure in ("return", "steps") and not found.explore_alike:
        st.caption(
            "These entries explore on different schedules, which shows here. For a like-for-like "
            "race, give each the same constant ε."
        )


@show.cached_figure
def _figure(request: Request, name: str, *options: str) -> Figure:
    return getattr(curves, name)(comparison(request), *options)


def learning_curves(request: Request, found: Summary, view: View) -> None:
    with st.container(horizontal=True, gap="large"):
        measure, x = measure_control(found, view), view.control("x", "buttons")
    show.chart(_figure(request, "learning_curves", measure, x))
    if measure == "policy_value" and found.endless:
        show.chart(_figure(request, "endless_runs", x))
    st.caption("Lines are means over the seeds, and bands are their 95% intervals.")
    fairness_note(found, measure)


def every_seed(request: Request, found: Summary, view: View) -> None:
    measure = measure_control(found, view)
    show.chart(_figure(request, "seed_dots", measure))
    fairness_note(found, measure)
