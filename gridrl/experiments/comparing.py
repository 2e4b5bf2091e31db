"""Learners side by side over many seeds, with 95% intervals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from gridrl.declaring import RULE_SETTINGS, in_effect
from gridrl.experiments.batches import KEPT_SEEDS, Batch
from gridrl.experiments.training import BUDGET
from gridrl.experiments.trials import CURVE_POINTS, Entry, Trial, make_entries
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
ERRORS = ("value_error", "start_error")
AXIS = Choice(
    "x",
    label="Against",
    default="episodes",
    options={"episodes": "Episodes", "steps": "Steps taken", "updates": "Updates"},
)


@dataclass(frozen=True, repr=False)
class Comparison:
    world: AnyWorld
    entries: list[Entry]
    trials: list[list[Trial]]  # by entry, then by seed
    complete: bool  # False if the budget ran out before the last seed

    @classmethod
    def of(cls, batch: Batch) -> "Comparison":
        return cls(batch.world, batch.entries, batch.by_entry(), batch.seeds_done == batch.seeds)

    @property
    def seeds(self) -> int:
        """How many are done."""
        return len(self.trials[0])

    @lazy
    def runs(self) -> pd.DataFrame:
        """A row for each seed of each entry."""
        return pd.DataFrame(
            {
                "entry": entry.label,
                "seed": trial.seed,
                **asdict(trial.score),
                "late_return": trial.late_return,
                "steps": trial.steps,
                "episodes": trial.episodes,
                "cumulative_reward": trial.total_return,
                "best_action": trial.late_best,
                "start_error": trial.curves["start_error"][-1, -1],
                "diverged": trial.diverged,
            }
            for entry, trials in zip(self.entries, self.trials, strict=True)
            for trial in trials
        )

    @lazy
    def summary(self) -> pd.DataFrame:
        """A row for each entry, with means over all its seeds. One run at −∞ makes a mean −∞."""
        rows = {}
        for label, runs in self.runs.groupby("entry", sort=False):
            with np.errstate(invalid="ignore"):
                row = runs.drop(columns=["entry", "seed", "arrives"]).mean(skipna=False).to_dict()
            row["diverged"] = int(runs.diverged.sum())
            row["never_arrive"] = int((~runs.arrives).sum())
            row["value_if_arriving"] = runs.policy_value[runs.arrives].mean()
            rows[label] = row | {"seeds": len(runs)}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("entry")

    def curves(self, measure: str = "return", x: str = "episodes") -> pd.DataFrame:
        """Means with 95% intervals. `left_out` counts the runs whose measure is infinite there."""
        curves = self._curves(MEASURE.check(measure), AXIS.check(x))
        return pd.concat(map(pd.DataFrame, curves), ignore_index=True)

    def _curves(self, measure: str, x: str) -> Iterator[dict[str, Any]]:
        for entry, trials in zip(self.entries, self.trials, strict=True):
            curves, row = [trial.curves[measure] for trial in trials], list(AXIS.options).index(x)
            at = curves[0][row]
            if not all(np.array_equal(curve[row], at) for curve in curves):
                reach = min(curve[row, -1] for curve in curves)  # only as far as every run got
                at = np.unique(np.linspace(0, reach, CURVE_POINTS).round())
            if measure == "cumulative_reward":  # a running total is interpolated
                samples = np.array([np.interp(at, curve[row], curve[-1]) for curve in curves])
            else:  # any other takes the run's next measurement
                samples = np.array([curve[-1, np.searchsorted(curve[row], at)] for curve in curves])
            yield {"entry": entry.label, x: at, **interval(samples)}

    def runs_end_together(self, x: str) -> bool:
        """Whether each entry's runs get equally far along an axis, so that its curve is whole."""
        row = list(AXIS.options).index(x)
        ends = [{trial.curves["steps"][row, -1] for trial in trials} for trials in self.trials]
        return all(len(end) == 1 for end in ends)

    @property
    def final_worlds(self) -> list[AnyWorld]:
        """The phases of the world that runs ended in. A short run may end before the change."""
        changed = {trial.changed for trials in self.trials for trial in trials}
        return [self.world.timeline.worlds[later] for later in sorted(changed)]

    @property
    def by_steps(self) -> bool:
        """Whether every run was given the same number of steps, in place of episodes."""
        limits = {entry.settings["total_steps"] for entry in self.entries}
        return len(limits) == 1 and None not in limits

    def change_at(self, x: str) -> float | None:
        """Where on an axis the change falls due, as a mean over the runs that get that far."""
        due, row = self.world.changes_at or 0, list(AXIS.options).index(x)
        curves = [t.curves["cumulative_reward"] for ts in self.trials for t in ts if t.changed]
        points = [np.interp(due, curve[1], curve[row]) for curve in curves]
        return float(np.mean(points)) if points else None

    @property
    def explore_alike(self) -> bool:
        """Whether training returns compare fairly: all entries explore on Q by the same rule."""
        rules = {
            tuple(map(in_effect(e.learner, e.settings).get, RULE_SETTINGS.values()))
            for e in self.entries
        }
        return len(rules) == 1 and any(value is not None for value in rules.pop())

    def behind(self, column: str, lower_is_better: bool = False) -> list[str]:
        """The entries whose interval for a column of `runs` lies wholly short of the best one's.

        One run at −∞ puts an entry's mean there, behind any entry that has no such run.
        Divergence cuts a run short, so an entry with such a run is never taken for the best.
        """
        samples = self.runs[column].to_numpy(float).reshape(len(self.entries), -1).T
        samples = -samples if lower_is_better else samples
        sound = np.flatnonzero(self.summary.diverged == 0)
        if len(samples) < 2 or np.isnan(samples).any() or not len(sound):
            return []
        bounds = interval(samples)
        for infinity in (np.inf, -np.inf):
            reached = (samples == infinity).any(axis=0)
            bounds = {name: np.where(reached, infinity, row) for name, row in bounds.items()}
        best = sound[bounds["mean"][sound].argmax()]
        rounding = 1e-9 * abs(np.nan_to_num(bounds["mean"][best], posinf=0, neginf=0))
        clear = bounds["high"] < bounds["low"][best] - rounding
        return [entry.label for entry, short in zip(self.entries, clear, strict=True) if short]

    def clearest_measure(self, measures: Sequence[str]) -> str:
        """The measure whose curves lie apart, beyond their intervals, for most of the run."""

        def apart(measure: str) -> float:
            curves = list(self._curves(measure, "episodes"))
            at, low, high = (np.hstack([c[n] for c in curves]) for n in ("episodes", "low", "high"))
            beside_a_lower = (at[:, None] == at) & (low[:, None] > high)
            return len(np.unique(at[beside_a_lower.any(axis=1)])) / len(np.unique(at))

        shares = {measure: apart(measure) for measure in measures}
        return next(measure for measure in measures if shares[measure] >= max(shares.values()) / 2)

    def leader(self, column: str, lower_is_better: bool = False) -> str | None:
        """The entry that all the others are clearly behind, if there is one."""
        behind = self.behind(column, lower_is_better)
        ahead = [entry.label for entry in self.entries if entry.label not in behind]
        return ahead[0] if behind and len(ahead) == 1 else None

    def __repr__(self) -> str:
        """Every number, in plain ASCII and within 80 columns."""
        blocks = [f"{label}\n{row.to_string()}" for label, row in self.summary.iterrows()]
        return in_ascii("\n\n".join(blocks))

    def _repr_html_(self) -> str:
        return self.summary.to_html()


def interval(samples: Array) -> dict[str, Array]:
    """Student's 95% interval of the mean of each column's finite entries."""
    finite = np.isfinite(samples)
    count = finite.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.where(finite, samples, 0).sum(axis=0) / count
        variance = (np.where(finite, samples - mean, 0) ** 2).sum(axis=0) / (count - 1)
        half = stdtrit(count - 1, 0.975) * np.sqrt(variance / count)
    left_out = np.isinf(samples).sum(axis=0)
    return {"mean": mean, "low": mean - half, "high": mean + half, "left_out": left_out}


def planned_comparison(
    world: AnyWorld,
    entries: Sequence[Any],
    seeds: int,
    budget: int | None,
    settings: Mapping[str, Any],
) -> Batch:
    made = make_entries(entries, settings)
    return Batch(world, made, SEEDS.check(seeds), BUDGET.check(budget), KEPT_SEEDS)


def compare(
    world: AnyWorld,
    entries: Sequence[Any],
    *,
    seeds: int = SEEDS.default,
    budget: int | None = None,
    n_jobs: int | None = None,
    **settings: Any,
) -> Comparison:
    """Run each entry on `seeds` seeds, counting up from `seed`.

    An entry is an algorithm, or a dict with "algorithm" and its own settings. Other settings go to
    every entry that takes them. `budget` keeps only the seeds that fit in that many steps of work.
    `n_jobs` has joblib's meaning. Left out, all cores are used when the work is worth it.
    """
    return Comparison.of(planned_comparison(world, entries, seeds, budget, settings).run(n_jobs))
