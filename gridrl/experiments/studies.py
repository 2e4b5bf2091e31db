"""One setting tried at several values, over many seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gridrl.declaring import in_effect
from gridrl.errors import GridRLError, quote
from gridrl.experiments.arguments import EntryLike
from gridrl.experiments.bandits import with_book_names
from gridrl.experiments.batches import Batch
from gridrl.experiments.comparing import MEASURE, SEEDS, interval
from gridrl.experiments.training import BUDGET
from gridrl.experiments.trials import (
    EPISODES_ROW,
    MEASURE_ROW,
    Entry,
    Trial,
    apart_from,
    make_entries,
)
from gridrl.parameters import Number
from gridrl.wording import in_ascii
from gridrl.worlds.base import AnyWorld


@dataclass(frozen=True, repr=False)
class Study:
    """What `study` returns. Its numbers are in `table`."""

    world: AnyWorld
    parameter: Number  # the setting that was varied
    entries: list[Entry]  # one for each curve
    table: pd.DataFrame  # a row for each entry, value and measure
    seeds: int  # how many seeds are done
    complete: bool  # False if the budget ran out before the last seed
    averaged: bool  # True if policy value and value error are means over the episodes

    @classmethod
    def of(cls, batch: Batch, parameter: str, average: bool = False) -> "Study":
        seeds = batch.seeds_done
        complete = seeds == batch.seeds
        frames = []
        for entry, trials in zip(batch.entries, batch.by_entry(), strict=True):
            frames.append(_entry_frame(entry, trials, parameter, average))
        table = pd.concat(frames, ignore_index=True).assign(seeds=seeds, complete=complete)
        declared = _numeric_parameter(batch.entries[0], parameter)
        # The batch has an entry for each value of the setting, and those entries share a label.
        by_label = {entry.label: entry for entry in batch.entries}
        return cls(batch.world, declared, list(by_label.values()), table, seeds, complete, average)

    @property
    def only_algorithm(self) -> str:
        """The title that every line's label begins with. Empty if the algorithms differ."""
        title = self.entries[0].learner.title
        for entry in self.entries:
            if entry.learner.title != title or not entry.label.startswith(title):
                return ""
        return title

    def short_label(self, label: str) -> str:
        """Only what tells a line from the others."""
        return label.removeprefix(f"{self.only_algorithm}, ")

    def __repr__(self) -> str:
        """Every number, in plain ASCII and within 80 columns."""
        columns = [self.parameter.name, "measure", "mean", "low", "high", "left_out"]
        if self.table.diverged.any():
            columns.append("diverged")
        blocks = [
            f"{label}, {self.seeds} seeds\n{rows[columns].to_string(index=False)}"
            for label, rows in self.table.groupby("entry", sort=False)
        ]
        return in_ascii("\n\n".join(blocks))


def study(
    world: AnyWorld,
    entries: Sequence[EntryLike],
    parameter: str,
    values: Sequence[float],
    *,
    seeds: int = SEEDS.default,
    budget: int | None = None,
    n_jobs: int | None = None,
    average: bool = False,
    lines: Mapping[str, Sequence[float]] | None = None,
    **settings: object,
) -> Study:
    """Compare the entries at each of the `values` of the setting that `parameter` names.

    An entry that lacks the setting is left out. `entries`, `seeds`, `budget`, `n_jobs` and the
    other `settings` are as in `compare`.

    Return, steps and best action are means over all episodes. Policy value and the errors are
    taken at the end of a run or, with `average`, are means over the episodes too.
    `lines={"n": [1, 4]}` makes an entry, and so a curve, for each value of a second setting.
    """
    batch = planned_study(world, entries, parameter, values, seeds, budget, settings, lines)
    return Study.of(batch.run(n_jobs), parameter, bool(average))


def planned_study(
    world: AnyWorld,
    entries: Sequence[EntryLike],
    parameter: str,
    values: Sequence[float],
    seeds: int,
    budget: int | None,
    settings: Mapping[str, object],
    lines: Mapping[str, Sequence[float]] | None = None,
    book_names: bool = False,
) -> Batch:
    """The trials that `study` runs, not yet started. The app asks for `book_names`."""
    varied = make_entries(entries, settings)
    if lines is None:
        lines = {}
    if not isinstance(lines, Mapping) or parameter in lines:
        raise GridRLError('lines must give a second setting and its values, such as {"n": [1, 4]}.')
    for line_parameter, line_values in lines.items():
        varied = _with_values(varied, line_parameter, line_values)
    varied = _with_values(varied, parameter, values)
    if book_names:
        varied = with_book_names(world, varied)
    return Batch(world, varied, SEEDS.check(seeds), BUDGET.check(budget))


def _with_values(entries: list[Entry], parameter: str, values: Sequence[float]) -> list[Entry]:
    """Each entry that has this setting, once for each value. The labels leave the setting out."""
    takers = [entry for entry in entries if parameter in in_effect(entry.learner, entry.settings)]
    if not takers:
        raise _no_numeric_setting(parameter)
    _numeric_parameter(takers[0], parameter)  # a wrong setting is refused before wrong values
    values = list(values) if np.iterable(values) else []
    if not values:
        raise GridRLError(f"Give a list of values of {parameter} to try.")

    varied = []
    for entry in apart_from(takers, parameter):
        # Only plain numbers can go on an axis. With no `unset`, None is refused, and the check of
        # `Number` itself refuses the schedules that a subclass takes.
        declared = replace(_numeric_parameter(entry, parameter), unset="")
        checked = {Number.check(declared, value) for value in values}
        varied += [entry.with_setting(parameter, value) for value in sorted(checked)]
    return varied


def _numeric_parameter(entry: Entry, name: str) -> Number:
    declared = entry.learner.parameters[name]
    if not isinstance(declared, Number):
        raise _no_numeric_setting(name)
    return declared


def _no_numeric_setting(name: str) -> GridRLError:
    return GridRLError(f"No entry has a numeric setting {quote(name)}. Choose another.")


def _entry_frame(entry: Entry, trials: list[Trial], parameter: str, average: bool) -> pd.DataFrame:
    """A row for each measure, with its interval over the seeds."""
    samples = []  # (seed, measure)
    for trial in trials:
        measured = _measures(trial, average)
        samples.append([measured[measure] for measure in MEASURE.options])
    return pd.DataFrame(
        {
            "entry": entry.label,
            parameter: entry.settings[parameter],
            "measure": list(MEASURE.options),
            **interval(np.array(samples)),
            "diverged": sum(trial.diverged for trial in trials),
        }
    )


def _measures(trial: Trial, average: bool) -> dict[str, float]:
    """Each measure of a trial as one number."""
    best_action = trial.curves["best_action"]
    bin_sizes = np.diff(best_action[EPISODES_ROW], prepend=0)
    return {
        "return": trial.total_return / trial.episodes,
        "steps": trial.steps / trial.episodes,
        "policy_value": _exact_measure(trial, "policy_value", average),
        "value_error": _exact_measure(trial, "value_error", average),
        "cumulative_reward": trial.total_return,
        "best_action": bin_sizes @ best_action[MEASURE_ROW] / trial.episodes,
        "start_error": _exact_measure(trial, "start_error", average),
    }


def _exact_measure(trial: Trial, measure: str, average: bool) -> float:
    """A measure that is taken at snapshots: its last value, or its mean over the episodes."""
    curve = trial.curves[measure]
    values = curve[MEASURE_ROW]
    if not average:
        return float(values[-1])
    # A snapshot stands for all the episodes since the snapshot before.
    episodes_between = np.diff(curve[EPISODES_ROW])
    with np.errstate(invalid="ignore"):
        return float(episodes_between @ values[1:] / trial.episodes)
