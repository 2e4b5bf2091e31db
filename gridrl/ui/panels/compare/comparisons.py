"""The comparison that the sidebar asks for, and what it found."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gridrl.declaring import in_effect, settings_caption
from gridrl.experiments.batches import KEPT_SEEDS, Batch
from gridrl.experiments.comparing import ERRORS, MEASURE, Comparison, planned_comparison
from gridrl.experiments.trials import Entry, policy_kind
from gridrl.settings.learners import SHARED
from gridrl.settings.requests import comparison_of
from gridrl.settings.views import CompareView
from gridrl.settings.whole import Settings
from gridrl.ui import show, snippets
from gridrl.ui.content import Shown
from gridrl.ui.controls import among
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import Ready, cached, key_of
from gridrl.wording import UNDEFINED, counted, number
from gridrl.worlds.base import AnyWorld


class CompareRequest(NamedTuple):
    world: AnyWorld
    entries: list[dict[str, Any]]
    shared: dict[str, Any]
    seeds: int
    budget: int
    ready: Ready[Batch] | None = None

    @classmethod
    def of(cls, settings: Settings) -> "CompareRequest":
        entries, shared = comparison_of(settings)
        return cls(settings.named_world, entries, shared, settings.compare.seeds, jobs.step_limit())

    def started(self, key: str, planned: Callable[[int], Batch]) -> "CompareRequest":
        """This request with the seeds that are done. The page is drawn again when all are."""
        batch = jobs.current().trials(key, planned, self.budget)
        return self._replace(ready=Ready(batch, batch.seeds_done))

    def compared(self) -> "CompareRequest":
        def planned(budget: int) -> Batch:
            return planned_comparison(self.world, self.entries, self.seeds, budget, self.shared)

        return self.started(key_of(planned_comparison, self), planned)

    @property
    def batch(self) -> Batch:
        assert self.ready
        return self.ready.result

    def comparison(self) -> Comparison:
        return _comparison(self.batch)

    def snippet(self, call: str, *lines: str) -> str:
        entries = snippets.entries(self.entries)
        return snippets.snippet(self.world, entries, f"result = {call}", "print(result)", *lines)

    def call(self) -> str:
        """The Python for the seeds that are done."""
        seeds = self.comparison().seeds
        return snippets.call("compare", "world", "entries", seeds=seeds, **self.shared)

    def tables(self) -> show.CsvTables:
        result = self.comparison()
        return {"Summary": result.summary.reset_index, "Every seed": result.runs.copy}

    def headline(self, shown: Shown) -> None:
        """A view's sentence, and why no more seeds will come, if the limit is why."""
        batch, why = self.batch, ""
        if batch.seeds_done < batch.seeds and batch.work > self.budget:
            why = f" The other seeds do not fit in the limit of {self.budget:,} steps of work."
        show.headline(shown.sentence + why, shown.exports)

    def opening(self, seeds: int, complete: bool) -> str:
        """How each tab's sentence begins."""
        if complete:
            return f"Over {counted(seeds, 'seed')}"
        return f"**Partial result:** over {seeds} of {self.seeds} seeds"


# One rerun's panels ask several times, and a comparison remembers the tables that it has made.
_comparison = lru_cache(maxsize=2)(Comparison.of)


class CompareSummary(NamedTuple):
    caption: str
    table: str  # Markdown
    seeds: int
    typical_seed: int
    measures: list[str]
    clearest: str
    explore_alike: bool


@cached
def compare_summary(request: CompareRequest) -> CompareSummary:
    result = request.comparison()
    seeds, first = result.seeds, result.entries[0]
    stated = [in_effect(entry.learner, entry.settings) for entry in result.entries]
    common = {
        name: value
        for name, value in stated[0].items()
        if all(settings.get(name, ...) == value for settings in stated)
    }
    caption = settings_caption(first.learner, common).replace("seed ", "first seed ")
    measures = list(offered_measures(result.world, result.entries))
    if result.by_steps and "cumulative_reward" in measures:
        clearest = "cumulative_reward"
    else:
        clearest = result.clearest_measure([m for m in measures if m != "cumulative_reward"])
    fair = result.explore_alike or len(result.entries) == 1
    table = _table(result)
    return CompareSummary(caption, table, seeds, typical_seed(result), measures, clearest, fair)


def typical_seed(result: Comparison) -> int:
    """The seed nearest the medians, among those in which whoever is clearly behind is behind."""
    predicts = bool(result.summary.policy_value.isna().any())
    column = "value_error" if predicts else "policy_value"
    behind = result.summary.index.isin(result.behind(column, lower_is_better=predicts))
    by_entry = result.runs[column].to_numpy(float).reshape(len(result.entries), -1)
    scores = np.nan_to_num(by_entry.T, posinf=1e9, neginf=-1e9).round(9) * (-1 if predicts else 1)
    medians = np.median(scores, axis=0)
    misfits = [
        ((row[behind, None] >= row[~behind]).sum(), abs(row - medians).sum()) for row in scores
    ]
    return result.trials[0][misfits.index(min(misfits[:KEPT_SEEDS]))].seed


def offered_measures(world: AnyWorld, entries: list[Entry]) -> dict[str, str]:
    """Predictions have only their errors. REINFORCE without a baseline has no values to err in."""
    if all(entry.learner.predicts for entry in entries):
        return {name: MEASURE.options[name] for name in ERRORS}
    # With one state an episode's length says nothing, and its first action everything.
    idle = {"start_error", "steps" if world.model.n_states == 1 else "best_action"}
    if all(entry.settings.get("baseline") is False for entry in entries):
        idle.add("value_error")
    return {name: label for name, label in MEASURE.options.items() if name not in idle}


def _table(result: Comparison) -> str:
    # Runs of the same number of steps differ in the reward that they collect.
    total = "cumulative_reward" if result.by_steps else "steps"
    lines = [
        (
            f"| Entry | {policy_kind(result.entries).capitalize()} policy's expected return | "
            "Late training return | Optimal arrows | "
            f"RMS error | {total.replace('_', ' ').capitalize()} | Never arrive |"
        ),
        "|:-|-:|-:|-:|-:|-:|-:|",
    ]
    for entry, (_, row) in zip(result.entries, result.summary.iterrows(), strict=True):
        own = {name: value for name, value in entry.settings.items() if name not in SHARED}
        value = number(row.policy_value)
        if np.isinf(row.policy_value) and np.isfinite(row.value_if_arriving):
            value += f" ({number(row.value_if_arriving)} if it arrives)"
        caption = settings_caption(entry.learner, own)
        if row.diverged:
            caption += f" · {row.diverged:.0f} of {row.seeds:.0f} diverged"
        cells = [
            f"**{entry.learner.title}** :small[{show.plain(caption)}]",
            value,
            number(row.late_return),
            UNDEFINED if entry.learner.predicts else f"{row.optimal_share:.0%}",
            number(row.value_error, 3),
            number(row.cumulative_reward) if result.by_steps else f"{row.steps:,.0f}",
            f"{row.never_arrive:.0f} of {row.seeds:.0f}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def measure_control(found: CompareSummary, view: CompareView) -> str:
    offered = {name: MEASURE.options[name] for name in found.measures}
    return among(view, CompareView.measure, offered, "buttons", usual=found.clearest)


def fairness_note(found: CompareSummary, measure: str) -> None:
    if (
        measure in ("return", "steps", "cumulative_reward", "best_action")
        and not found.explore_alike
    ):
        show.footnote("These entries explore in different ways, which shows in this measure.")
