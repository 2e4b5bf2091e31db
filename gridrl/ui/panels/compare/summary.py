"""What a comparison found, in the few small parts that its tabs need on every rerun."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gridrl.declaring import in_effect, settings_caption
from gridrl.experiments.bandits import worded, worded_caption
from gridrl.experiments.batches import KEPT_SEEDS
from gridrl.experiments.comparing import ERRORS, MEASURE, Comparison
from gridrl.experiments.remarks import earns_without_limit, should_arrive
from gridrl.experiments.trials import Entry, policy_kind
from gridrl.settings.learners import SHARED
from gridrl.ui import show
from gridrl.ui.panels.compare.comparisons import CompareRequest
from gridrl.ui.server.cache import cached
from gridrl.wording import UNDEFINED, number
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.tables.layout import LineLayout, PanelLayout

HUGE = 1e9  # stands for an infinite score, so that scores can be subtracted


class CompareSummary(NamedTuple):
    caption: str  # the settings that all the entries have in common
    table: str  # the means over the seeds, in Markdown
    seeds: int
    typical_seed: int
    measures: dict[str, str]  # the label of each measure on offer
    clearest: str  # the measure that tells the entries apart best
    explore_alike: bool


@cached
def compare_summary(request: CompareRequest) -> CompareSummary:
    result = request.comparison()
    measures = offered_measures(result.world, result.entries)
    return CompareSummary(
        caption=_common_caption(result.world, result.entries),
        table=_table(result),
        seeds=result.seeds,
        typical_seed=typical_seed(result),
        measures=measures,
        clearest=_clearest(result, list(measures)),
        explore_alike=result.explore_alike or len(result.entries) == 1,
    )


def offered_measures(world: AnyWorld, entries: list[Entry]) -> dict[str, str]:
    """The label of each measure that says something about these entries."""
    labels = {name: worded(world, label) for name, label in MEASURE.options.items()}
    if len(world.model.starts) > 1:
        labels["start_error"] = "Error of the mean value"
    if all(entry.learner.predicts for entry in entries):  # a prediction has only its errors
        return {name: labels[name] for name in ERRORS}
    left_out = {"start_error"}
    # With one state, an episode's length says nothing, and its first action says everything.
    if world.rules.is_bandit:
        left_out.add("steps")
    else:
        left_out.add("best_action")
    if earns_without_limit(world):
        left_out |= {"policy_value", "value_error"}
    # REINFORCE without a baseline estimates no values.
    if all(entry.settings.get("baseline") is False for entry in entries):
        left_out.add("value_error")
    return {name: label for name, label in labels.items() if name not in left_out}


def typical_seed(result: Comparison) -> int:
    """A seed that tells the same story as the means.

    On that seed, the entries that are clearly behind on average are behind too. Of several such
    seeds, the typical seed is the one whose scores lie nearest the medians.
    """
    predicts = bool(result.summary.policy_value.isna().any())
    column = "value_error" if predicts else "policy_value"
    is_behind = result.summary.index.isin(result.behind(column, lower_is_better=predicts))
    by_entry = result.runs[column].to_numpy(float).reshape(len(result.entries), -1)
    scores = np.nan_to_num(by_entry.T, posinf=HUGE, neginf=-HUGE).round(9)  # (seed, entry)
    if predicts:
        scores = -scores  # so that a higher score is always better
    medians = np.median(scores, axis=0)

    def misfit(index: int) -> tuple[int, float]:
        row = scores[index]
        pairs_out_of_order = (row[is_behind, None] >= row[~is_behind]).sum()
        return pairs_out_of_order, abs(row - medians).sum()

    kept = min(len(scores), KEPT_SEEDS)  # only these seeds have their tables at hand
    best = min(range(kept), key=misfit)
    return result.trials[0][best].seed


def _common_caption(world: AnyWorld, entries: list[Entry]) -> str:
    first, *others = [in_effect(entry.learner, entry.settings) for entry in entries]
    common = {}
    for name, value in first.items():
        if all(name in other and other[name] == value for other in others):
            common[name] = value
    caption = settings_caption(entries[0].learner, common).replace("seed ", "first seed ")
    return worded_caption(world, caption)


def _clearest(result: Comparison, measures: list[str]) -> str:
    if result.by_steps and "cumulative_reward" in measures:
        return "cumulative_reward"
    # In blackjack and its like, an episode's return is mostly luck. A policy's value has none.
    if isinstance(result.world.layout, LineLayout | PanelLayout) and "policy_value" in measures:
        return "policy_value"
    return result.clearest_measure([name for name in measures if name != "cumulative_reward"])


def _table(result: Comparison) -> str:
    world = result.world
    kind = policy_kind(result.entries).capitalize()
    headings = [
        "Entry",
        f"{kind} policy's {worded(world, 'expected return')}",
        worded(world, "Late training return"),
        worded(world, "Optimal arrows"),
        "RMS error",
        # Runs of the same number of steps differ in the reward that they collect.
        "Cumulative reward" if result.by_steps else worded(world, "Steps"),
    ]
    counts_arrivals = should_arrive(world) and not world.rules.is_bandit
    if counts_arrivals:
        headings.append("Can loop for ever")
    lines = [f"| {' | '.join(headings)} |", "|:-|" + "-:|" * (len(headings) - 1)]
    for entry, (_, means) in zip(result.entries, result.summary.iterrows(), strict=True):
        name = entry.label if world.rules.is_bandit else entry.learner.title
        cells = _cells(name, entry, means, result.by_steps)
        if counts_arrivals:
            cells.append(f"{means.never_arrive:.0f} of {means.seeds:.0f}")
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _cells(name: str, entry: Entry, means: pd.Series, by_steps: bool) -> list[str]:
    own_settings = {key: value for key, value in entry.settings.items() if key not in SHARED}
    caption = settings_caption(entry.learner, own_settings)
    if means.diverged:
        caption += f" · {means.diverged:.0f} of {means.seeds:.0f} diverged"
    value = number(means.policy_value)
    if np.isinf(means.policy_value) and np.isfinite(means.value_if_arriving):
        value += f" ({number(means.value_if_arriving)} if it arrives)"
    return [
        f"**{name}** :small[{show.plain(caption)}]",
        value,
        number(means.late_return),
        UNDEFINED if entry.learner.predicts else f"{means.optimal_share:.0%}",
        number(means.value_error, 3),
        number(means.cumulative_reward) if by_steps else f"{means.steps:,.0f}",
    ]
