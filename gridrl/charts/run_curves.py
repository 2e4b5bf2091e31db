"""One run's curves, to play beside its grid. They go by steps if steps limit the run."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gridrl.charts import curves
from gridrl.charts.curve_layout import Axes, curve
from gridrl.charts.figure import Figure
from gridrl.charts.representation import fits
from gridrl.declaring import is_linear
from gridrl.errors import GridRLError
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.wording import number

POINTS = 400


def is_cumulative(run: Run) -> bool:
    """A running total shows a change of map, and a race against steps, better than returns do."""
    return bool(run.settings["total_steps"] or run.first_world.changes_at)


def rewards(run: Run) -> Figure:
    if not is_cumulative(run):
        return curves.returns(run, played=True)
    episodes = np.unique(np.linspace(0, len(run.steps), POINTS).astype(int))
    totals = np.append(0, run.returns.cumsum())[episodes]
    return _played(run, "Reward so far", "Cumulative reward", episodes, totals)


def errors(run: Run) -> Figure:
    """Each snapshot's distance from the exact values, and the least that features allow."""
    scorer, episodes = Scorer(run), np.array([shot.episodes for shot in run.snapshots])
    measure, y, levels = scorer.value_error, "RMS error of the values", []
    if scorer.predicts and is_linear(run.settings):
        measure, y, levels = scorer.weighted_error, "RMS error, weighted by visits", _floors(run)
    found = np.array(list(map(measure, run.snapshots)))
    return _played(run, "Distance from the exact values", y, episodes, found, levels, run.diverged)


def changes(run: Run) -> Figure:
    figure = curves.changes(run)
    series = figure.data["series"]
    episodes, sizes = series["x"].to_numpy(int), series["mean"].to_numpy()
    return _played(run, figure.title, "Size of the update", episodes, sizes, log=run.diverged)


def _floors(run: Run) -> list[tuple[str, float]]:
    if run.changed:  # each map has its own
        return []
    try:
        best, fixed_point = fits(run)
    except GridRLError:  # infinite values have no fit
        return []
    levels = [("TD's limit", fixed_point.error), ("Best fit", best.error)]  # the higher first
    shown = levels if run.learner.family == "td" else levels[1:]
    return [(f"{label}: {number(error, 3)}", error) for label, error in shown]


def _played(
    run: Run,
    title: str,
    y: str,
    episodes: Array,
    heights: Array,
    levels: Sequence[tuple[str, float]] = (),
    log: bool = False,
) -> Figure:
    """`heights` are as they stood after so many `episodes`."""
    steps = np.append(0, run.steps.cumsum())
    name, x = (
        ("Steps", steps) if run.settings["total_steps"] else ("Episodes", np.arange(len(steps)))
    )
    marks = []
    if run.changed:
        # The map is swapped between episodes.
        swapped = max(1, int(np.searchsorted(steps, run.first_world.changes_at or 0)))
        marks = [("The map changes", float(x[swapped]))]
    return curve(
        Axes(title, name, y + " (log scale)" * log, log_y=log),
        pd.DataFrame({"entry": run.learner.title, "x": x[episodes], "mean": heights}),
        levels=levels,
        settle=bool(levels) and not log,
        cursor=[int(x[shot.episodes]) for shot in run.snapshots],
        marks=marks,
    )
