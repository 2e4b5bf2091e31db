"""One setting tried at several values, over many seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from gridrl.errors import GridRLError, quote
from gridrl.experiments.batches import Batch
from gridrl.experiments.comparing import MEASURE, SEEDS, interval
from gridrl.experiments.training import BUDGET
from gridrl.experiments.trials import Entry, apart_from, make_entries
from gridrl.parameters import Number
from gridrl.wording import in_ascii
from gridrl.worlds.model import model_of
from gridrl.worlds.world import World


@dataclass(frozen=True, repr=False)
class Study:
    parameter: Number
    entries: list[Entry]
    table: pd.DataFrame  # a row for each entry, value and measure
    seeds: int
    complete: bool

    @classmethod
    def of(cls, batch: Batch, parameter: str) -> "Study":
        rows, seeds = [], batch.seeds_done
        for entry, trials in zip(batch.entries, batch.by_entry(), strict=True):
            episodes = entry.settings["episodes"]
            samples = [
                (t.mean_return, t.steps / episodes, t.score.policy_value, t.score.value_error)
                for t in trials
            ]
            where = {"entry": entry.label, parameter: entry.settings[parameter]}
            rows.append(
                pd.DataFrame(
                    where | {"measure": list(MEASURE.options)} | interval(np.array(samples))
                )
            )
        table = pd.concat(rows, ignore_index=True).assign(
            seeds=seeds, complete=seeds == batch.seeds
        )
        declared = cast(Number, batch.entries[0].learner.parameters[parameter])
        entries = list({entry.label: entry for entry in batch.entries}.values())
        return cls(declared, entries, table, seeds, seeds == batch.seeds)

    def __repr__(self) -> str:
        """Every number, in plain ASCII and within 80 columns."""
        columns = [self.parameter.name, "measure", "mean", "low", "high", "left_out"]
        blocks = [
            f"{label}, {self.seeds} seeds\n{rows[columns].to_string(index=False)}"
            for label, rows in self.table.groupby("entry", sort=False)
        ]
        return in_ascii("\n\n".join(blocks))


def planned_study(
    world: World,
    entries: Sequence[Any],
    parameter: str,
    values: Sequence[float],
    seeds: int,
    budget: int | None,
    settings: Mapping[str, Any],
) -> Batch:
    model_of(world)  # refuses anything but a world
    takers = [entry for entry in make_entries(entries, settings) if parameter in entry.settings]
    declared = takers[0].learner.parameters[parameter] if takers else None
    if not isinstance(declared, Number):
        raise GridRLError(f"No entry has a numeric setting {quote(parameter)}. Choose another.")
    if not np.iterable(values) or not (values := list(values)):
        raise GridRLError(f"Give a list of values of {parameter} to try.")
    numbers = sorted({Number.check(replace(declared, unset=""), value) for value in values})
    varied = [
        replace(entry, settings=entry.settings | {parameter: value})
        for entry in apart_from(takers, parameter)
        for value in numbers
    ]
    return Batch(world, varied, SEEDS.check(seeds), BUDGET.check(budget))


def study(
    world: World,
    entries: Sequence[Any],
    parameter: str,
    values: Sequence[float],
    *,
    seeds: int = SEEDS.default,
    budget: int | None = None,
    n_jobs: int | None = None,
    **settings: Any,
) -> Study:
    """Compare the entries at each value of one setting. Entries that lack it are left out.

    Return and steps are means over all episodes. Policy value and value error are the final ones.
    """
    batch = planned_study(world, entries, parameter, values, seeds, budget, settings)
    return Study.of(batch.run(n_jobs), parameter)
