"""One setting tried at several values, over many seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from gridrl.declaring import in_effect
from gridrl.errors import GridRLError, quote
from gridrl.experiments.batches import Batch
from gridrl.experiments.comparing import MEASURE, SEEDS, interval
from gridrl.experiments.training import BUDGET
from gridrl.experiments.trials import Entry, Trial, apart_from, make_entries
from gridrl.parameters import Number
from gridrl.wording import in_ascii
from gridrl.worlds.base import AnyWorld


@dataclass(frozen=True, repr=False)
class Study:
    world: AnyWorld
    parameter: Number
    entries: list[Entry]
    table: pd.DataFrame  # a row for each entry, value and measure
    seeds: int
    complete: bool
    averaged: bool  # True if policy value and value error are means over the episodes

    @classmethod
    def of(cls, batch: Batch, parameter: str, average: bool = False) -> "Study":
        rows, seeds, complete = [], batch.seeds_done, batch.seeds_done == batch.seeds
        for entry, trials in zip(batch.entries, batch.by_entry(), strict=True):
            samples = [_measures(trial, average) for trial in trials]
            where = {"entry": entry.label, parameter: entry.settings[parameter]}
            measured = {"measure": list(MEASURE.options)} | interval(np.array(samples))
            diverged = sum(trial.diverged for trial in trials)
            rows.append(pd.DataFrame(where | measured | {"diverged": diverged}))
        table = pd.concat(rows, ignore_index=True).assign(seeds=seeds, complete=complete)
        declared = cast(Number, batch.entries[0].learner.parameters[parameter])
        entries = list({entry.label: entry for entry in batch.entries}.values())
        return cls(batch.world, declared, entries, table, seeds, complete, average)

    def __repr__(self) -> str:
        """Every number, in plain ASCII and within 80 columns."""
        columns = [self.parameter.name, "measure", "mean", "low", "high", "left_out"]
        columns += ["diverged"] if self.table.diverged.any() else []
        blocks = [
            f"{label}, {self.seeds} seeds\n{rows[columns].to_string(index=False)}"
            for label, rows in self.table.groupby("entry", sort=False)
        ]
        return in_ascii("\n\n".join(blocks))


def _measures(trial: Trial, average: bool) -> list[float]:
    def over_episodes(measure: str) -> float:
        episodes, *_, values = trial.curves[measure]
        with np.errstate(invalid="ignore"):
            return float(np.diff(episodes) @ values[1:] / trial.episodes if average else values[-1])

    exact = over_episodes("policy_value"), over_episodes("value_error")
    means = trial.total_return / trial.episodes, trial.steps / trial.episodes
    episodes, *_, shares = trial.curves["best_action"]
    best = np.diff(episodes, prepend=0) @ shares / trial.episodes
    return [*means, *exact, trial.total_return, best, over_episodes("start_error")]


def _with_values(entries: list[Entry], parameter: str, values: Sequence[float]) -> list[Entry]:
    """Each entry that has this setting, at each value, under the label that it has without it."""
    takers = [entry for entry in entries if parameter in in_effect(entry.learner, entry.settings)]
    declared = takers[0].learner.parameters[parameter] if takers else None
    if not isinstance(declared, Number):
        raise GridRLError(f"No entry has a numeric setting {quote(parameter)}. Choose another.")
    if not np.iterable(values) or not (values := list(values)):
        raise GridRLError(f"Give a list of values of {parameter} to try.")
    varied = []
    for entry in apart_from(takers, parameter):
        number = replace(cast(Number, entry.learner.parameters[parameter]), unset="")
        checked = {Number.check(number, value) for value in values}  # no None, and no schedule
        varied += [entry.with_setting(parameter, value) for value in sorted(checked)]
    return varied


def planned_study(
    world: AnyWorld,
    entries: Sequence[Any],
    parameter: str,
    values: Sequence[float],
    seeds: int,
    budget: int | None,
    settings: Mapping[str, Any],
    lines: Mapping[str, Sequence[float]] | None = None,
) -> Batch:
    made = make_entries(entries, settings)
    if not isinstance(lines, Mapping | None) or parameter in (lines or {}):
        raise GridRLError('lines names another setting and its values, such as {"n": [1, 4]}.')
    for name, others in (lines or {}).items():
        made = _with_values(made, name, others)
    varied = _with_values(made, parameter, values)
    return Batch(world, varied, SEEDS.check(seeds), BUDGET.check(budget))


def study(
    world: AnyWorld,
    entries: Sequence[Any],
    parameter: str,
    values: Sequence[float],
    *,
    seeds: int = SEEDS.default,
    budget: int | None = None,
    n_jobs: int | None = None,
    average: bool = False,
    lines: Mapping[str, Sequence[float]] | None = None,
    **settings: Any,
) -> Study:
    """Compare the entries at each value of one setting. Entries that lack it are left out.

    Return, steps and best action are means over all episodes. The exact measures are the last,
    or with `average` means over the episodes too. `lines={"n": [1, 4]}` makes an entry, and so a
    curve, for each value of a second setting.
    """
    batch = planned_study(world, entries, parameter, values, seeds, budget, settings, lines)
    return Study.of(batch.run(n_jobs), parameter, bool(average))
