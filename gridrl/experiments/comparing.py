"""Learners side by side over many seeds, with 95% intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from gridrl.declaring import RULE_SETTINGS, in_effect
from gridrl.experiments.arguments import EntryLike
from gridrl.experiments.bandits import with_book_names
from gridrl.experiments.batches import KEPT_SEEDS, Batch
from gridrl.experiments.ranking import Ranking, rank
from gridrl.experiments.training import BUDGET
from gridrl.experiments.trials import (
    CURVE_POINTS,
    MEASURE_ROW,
    STEPS_ROW,
    Entry,
    Trial,
    make_entries,
)
from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.parameters import Choice, Count
from gridrl.wording import in_ascii
from gridrl.worlds.base import AnyWorld

SEEDS = Count(
    "seeds",
    label="Seeds",
    default=10,
    help="How many times each entry is run.",
    high=1e6,
)
MEASURE = Choice(
    "measure",
    label="Measure",
    default="return",
    help="Training return is earned while exploring. Policy value is what the learned "
    "policy would earn, computed exactly.",
    options={
        "return": "Training return",
        "steps": "Episode length",
        "policy_value": "Policy value",
        "value_error": "Value error",
        "cumulative_reward": "Cumulative reward",
        "best_action": "Best action",
        "start_error": "Error at the start",
    },
)
ERRORS = ("value_error", "start_error")  # the measures for which lower is better
AXIS = Choice(
    "x",
    label="Against",
    default="episodes",
    options={"episodes": "Episodes", "steps": "Steps taken", "updates": "Updates"},
)


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` returns. Its numbers are in `summary`, `runs` and `curves`."""

    world: AnyWorld
    entries: list[Entry]
    trials: list[list[Trial]]  # by entry, then by seed
    complete: bool  # False if the budget ran out before the last seed

    @classmethod
    def of(cls, batch: Batch) -> "Comparison":
        complete = batch.seeds_done == batch.seeds
        return cls(batch.world, batch.entries, batch.by_entry(), complete)

    @property
    def seeds(self) -> int:
        """How many seeds are done."""
        return len(self.trials[0])

    @property
    def _all_trials(self) -> list[Trial]:
        return [trial for trials in self.trials for trial in trials]

    @lazy
    def runs(self) -> pd.DataFrame:
        """A row for each seed of each entry."""
        rows = []
        for entry, trials in zip(self.entries, self.trials, strict=True):
            rows += [_run_row(entry, trial) for trial in trials]
        return pd.DataFrame(rows)

    @lazy
    def summary(self) -> pd.DataFrame:
        """A row for each entry, with means over all its seeds. One run at −∞ makes a mean −∞."""
        rows = {}
        for label, runs in self.runs.groupby("entry", sort=False):
            measures = runs.drop(columns=["entry", "seed", "arrives"])
            with np.errstate(invalid="ignore"):
                row = measures.mean(skipna=False).to_dict()
            row["diverged"] = int(runs.diverged.sum())
            row["never_arrive"] = int((~runs.arrives).sum())
            row["value_if_arriving"] = runs.policy_value[runs.arrives].mean()
            row["seeds"] = len(runs)
            rows[label] = row
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("entry")

    def curves(self, measure: str = "return", x: str = "episodes") -> pd.DataFrame:
        """Each entry's mean of a measure along the axis `x`, with 95% intervals.

        The column `left_out` counts the runs whose measure is infinite at that point.
        """
        measure = MEASURE.check(measure)
        x = AXIS.check(x)
        frames = []
        for entry, trials in zip(self.entries, self.trials, strict=True):
            frames.append(pd.DataFrame({"entry": entry.label, **_mean_curve(trials, measure, x)}))
        return pd.concat(frames, ignore_index=True)

    def runs_end_together(self, x: str) -> bool:
        """Whether each entry's runs get equally far along an axis, so that its curve is whole."""
        x_row = _axis_row(x)
        for trials in self.trials:
            ends = {trial.curves["steps"][x_row, -1] for trial in trials}
            if len(ends) != 1:
                return False
        return True

    @property
    def final_worlds(self) -> list[AnyWorld]:
        """The phases of the world that runs ended in. A short run may end before the change."""
        phases = {1 if trial.changed else 0 for trial in self._all_trials}
        return [self.world.timeline.worlds[phase] for phase in sorted(phases)]

    @property
    def by_steps(self) -> bool:
        """Whether every run was given the same number of steps, in place of episodes."""
        limits = {entry.settings["total_steps"] for entry in self.entries}
        return len(limits) == 1 and None not in limits

    def change_at(self, x: str) -> float | None:
        """Where on an axis the world changes, as a mean over the runs that get that far."""
        due_step = self.world.timeline.changes_at or 0
        x_row = _axis_row(x)
        points = []
        for trial in self._all_trials:
            if trial.changed:
                curve = trial.curves["cumulative_reward"]
                points.append(np.interp(due_step, curve[STEPS_ROW], curve[x_row]))
        return float(np.mean(points)) if points else None

    @property
    def explore_alike(self) -> bool:
        """Whether training returns compare fairly: all entries explore on Q by the same rule."""
        rules = {_exploration_settings(entry) for entry in self.entries}
        if len(rules) != 1:
            return False
        return any(value is not None for value in rules.pop())

    @property
    def all_optimal(self) -> bool:
        """Whether every run of every entry ended with an optimal policy."""
        return all(trial.is_optimal for trial in self._all_trials)

    def optimal_from(self, x: str) -> Array:
        """By (seed, entry), where on an axis a run became optimal for good. All runs must have."""
        x_row = _axis_row(x)
        by_entry = [[trial.optimal_from(x_row) for trial in trials] for trials in self.trials]
        return np.array(by_entry).T

    def ranking(self, samples: Array, lower_is_better: bool) -> Ranking:
        """Ranks the entries by a number for each (seed, entry).

        One run at −∞ puts an entry's mean there, behind any entry that has no such run.
        Divergence cuts a run short, so an entry with a diverged run is never taken for the best.
        """
        may_win = (self.summary.diverged == 0).to_numpy()
        if self.seeds < 2 or np.isnan(samples).any() or not may_win.any():
            nobody = np.zeros(len(self.entries), bool)
            return Ranking(behind=nobody, trailing=nobody)
        means, margins = _means_with_infinities(samples)
        return rank(means, margins, lower_is_better, may_win)

    def _ranking_by(self, column: str, lower_is_better: bool) -> Ranking:
        by_entry = self.runs[column].to_numpy(float).reshape(len(self.entries), -1)
        return self.ranking(by_entry.T, lower_is_better)

    def labels_of(self, chosen: Array) -> list[str]:
        """The labels of the entries whose flag is set."""
        return [self.entries[index].label for index in np.flatnonzero(chosen)]

    def behind(self, column: str, lower_is_better: bool = False) -> list[str]:
        """The entries that are clearly behind in a column of `runs`.

        Their interval lies wholly short of the best entry's, or their mean is worse than such an
        entry's.
        """
        return self.labels_of(self._ranking_by(column, lower_is_better).behind)

    def trailing(self, column: str, lower_is_better: bool = False) -> list[str]:
        """The entries that only the width of their own interval keeps from being behind."""
        return self.labels_of(self._ranking_by(column, lower_is_better).trailing)

    def leader(self, column: str, lower_is_better: bool = False) -> str | None:
        """The entry that all the others are clearly behind, if there is such an entry."""
        behind = self.behind(column, lower_is_better)
        ahead = [entry.label for entry in self.entries if entry.label not in behind]
        if behind and len(ahead) == 1:
            return ahead[0]
        return None

    def clearest_measure(self, measures: Sequence[str]) -> str:
        """The first measure whose curves lie apart for at least half as long as any other's."""
        shares = {measure: self._share_apart(measure) for measure in measures}
        enough = max(shares.values()) / 2
        return next(measure for measure in measures if shares[measure] >= enough)

    def _share_apart(self, measure: str) -> float:
        """The share of the measured episodes at which one entry's interval is above another's."""
        curves = [_mean_curve(trials, measure, "episodes") for trials in self.trials]
        episodes = np.hstack([curve["episodes"] for curve in curves])
        low = np.hstack([curve["low"] for curve in curves])
        high = np.hstack([curve["high"] for curve in curves])
        # These two hold every point of the curves against every other point.
        same_episode = episodes[:, None] == episodes
        wholly_above = low[:, None] > high
        is_apart = (same_episode & wholly_above).any(axis=1)
        return len(np.unique(episodes[is_apart])) / len(np.unique(episodes))

    def __repr__(self) -> str:
        """Every number, in plain ASCII and within 80 columns."""
        blocks = [f"{label}\n{row.to_string()}" for label, row in self.summary.iterrows()]
        return in_ascii("\n\n".join(blocks))

    def _repr_html_(self) -> str:
        return self.summary.to_html()


def compare(
    world: AnyWorld,
    entries: Sequence[EntryLike],
    *,
    seeds: int = SEEDS.default,
    budget: int | None = None,
    n_jobs: int | None = None,
    **settings: object,
) -> Comparison:
    """Train each entry on `seeds` seeds, which count up from the setting `seed`.

    An entry is an algorithm, or a dict with "algorithm" and that entry's own settings.
    Any of the other `settings` goes to every entry that takes it.
    `budget` keeps only the seeds that fit in that many steps of work.
    `n_jobs` is the number of workers, as in joblib. By default, a long comparison uses all cores.
    """
    batch = planned_comparison(world, entries, seeds, budget, settings)
    return Comparison.of(batch.run(n_jobs))


def planned_comparison(
    world: AnyWorld,
    entries: Sequence[EntryLike],
    seeds: int,
    budget: int | None,
    settings: Mapping[str, object],
    book_names: bool = False,
) -> Batch:
    """The trials that `compare` runs, not yet started. The app asks for `book_names`."""
    checked_entries = make_entries(entries, settings)
    if book_names:
        checked_entries = with_book_names(world, checked_entries)
    return Batch(world, checked_entries, SEEDS.check(seeds), BUDGET.check(budget), KEPT_SEEDS)


def interval(samples: Array) -> dict[str, Array]:
    """Student's 95% interval for the mean of each column. Only finite samples count."""
    finite = np.isfinite(samples)
    count = finite.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.where(finite, samples, 0).sum(axis=0) / count
        deviations = np.where(finite, samples - mean, 0)
        variance = (deviations**2).sum(axis=0) / (count - 1)
        t_quantile = stdtrit(count - 1, 0.975)
        half_width = t_quantile * np.sqrt(variance / count)
    left_out = np.isinf(samples).sum(axis=0)
    return {"mean": mean, "low": mean - half_width, "high": mean + half_width, "left_out": left_out}


def _means_with_infinities(samples: Array) -> tuple[Array, Array]:
    """Each column's mean, and its interval's margin. One infinite sample takes the mean there."""
    bounds = interval(samples)
    means = bounds["mean"]
    for infinity in (np.inf, -np.inf):
        reached = (samples == infinity).any(axis=0)
        means = np.where(reached, infinity, means)
    margins = np.where(np.isinf(means), 0, bounds["high"] - bounds["mean"])
    return means, margins


def _run_row(entry: Entry, trial: Trial) -> dict[str, object]:
    return {
        "entry": entry.label,
        "seed": trial.seed,
        **asdict(trial.score),
        "late_return": trial.late_return,
        "steps": trial.steps,
        "episodes": trial.episodes,
        "cumulative_reward": trial.total_return,
        "best_action": trial.late_best,
        "start_error": trial.curves["start_error"][MEASURE_ROW, -1],
        "diverged": trial.diverged,
    }


def _axis_row(x: str) -> int:
    """The row of a trial's curves that holds this axis."""
    return list(AXIS.options).index(x)


def _mean_curve(trials: list[Trial], measure: str, x: str) -> dict[str, Array]:
    """Points along the axis `x`, and the interval of these trials' measure at each point."""
    x_row = _axis_row(x)
    curves = [trial.curves[measure] for trial in trials]
    points = _shared_points([curve[x_row] for curve in curves])
    samples = []
    for curve in curves:
        if measure == "cumulative_reward":  # a running total, which can be interpolated
            samples.append(np.interp(points, curve[x_row], curve[MEASURE_ROW]))
        else:
            next_measured = np.searchsorted(curve[x_row], points)
            samples.append(curve[MEASURE_ROW, next_measured])
    return {x: points, **interval(np.array(samples))}


def _shared_points(points_by_run: list[Array]) -> Array:
    """The runs' own points if they agree. Otherwise even points, as far as every run got."""
    first = points_by_run[0]
    if all(np.array_equal(points, first) for points in points_by_run):
        return first
    shortest_end = min(points[-1] for points in points_by_run)
    return np.unique(np.linspace(0, shortest_end, CURVE_POINTS).round())


def _exploration_settings(entry: Entry) -> tuple[object, ...]:
    """The setting of each rule of exploration, such as ε. None for a rule that is not in use."""
    settings = in_effect(entry.learner, entry.settings)
    return tuple(settings.get(name) for name in RULE_SETTINGS.values())
