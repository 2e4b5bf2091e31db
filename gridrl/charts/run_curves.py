"""One run's curves. Those that play beside its grid go by steps if steps limit the run."""

from collections.abc import Sequence

import numpy as np

from gridrl.charts.curve_layout import Axes, Level, curve, lines_table
from gridrl.charts.curves import Y_TITLES, return_levels
from gridrl.charts.figure import Figure
from gridrl.charts.representation import fits
from gridrl.declaring import is_linear
from gridrl.errors import GridRLError
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.training import Run
from gridrl.experiments.trials import binned
from gridrl.mdp.model import Array
from gridrl.wording import number

POINTS = 400


def returns(run: Run, *, played: bool = False) -> Figure:
    """Each episode's return, faint, and its mean over neighbouring episodes."""
    name, count = run.learner.title, len(run.returns)
    picked = np.unique(np.linspace(0, count - 1, POINTS).astype(int))
    ends, means = binned(run.returns, int(np.clip(count // 10, min(count, 10), 50)))
    return curve(
        Axes("Return while training", "Episodes", Y_TITLES["return"]),
        lines_table({name: (ends, means)}),
        raw=lines_table({name: (picked + 1, run.returns[picked])}),
        levels=return_levels(run.world, [run.settings]),
        settle=True,
        cursor=[shot.episodes for shot in run.snapshots] if played else [],
    )


def changes(run: Run, *, played: bool = False) -> Figure:
    """The largest single update of each episode, or of each group of episodes in a long run."""
    title, y = "Largest change in an episode", "Size of the update"
    ends, _ = binned(run.changes, 200)
    largest = np.maximum.reduceat(run.changes, np.append(0, ends[:-1]))
    if played:
        return _played(run, title, y, ends, largest, log=run.diverged)
    return curve(Axes(title, "Episodes", y), lines_table({run.learner.title: (ends, largest)}))


def is_cumulative(run: Run) -> bool:
    """A running total shows a change of map, and a race against steps, better than returns do."""
    return bool(run.settings["total_steps"] or run.first_world.changes_at)


def rewards(run: Run) -> Figure:
    if not is_cumulative(run):
        return returns(run, played=True)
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


def _floors(run: Run) -> list[Level]:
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
    levels: Sequence[Level] = (),
    log: bool = False,
) -> Figure:
    """`heights` are as they stood after so many `episodes`."""
    steps = np.append(0, run.steps.cumsum())
    name, x = "Episodes", np.arange(len(steps))
    if run.settings["total_steps"]:
        name, x = "Steps", steps
    marks = []
    if run.changed:
        # The map is swapped between episodes.
        swapped = max(1, int(np.searchsorted(steps, run.first_world.changes_at or 0)))
        marks = [("The map changes", float(x[swapped]))]
    return curve(
        Axes(title, name, y + " (log scale)" * log, log_y=log),
        lines_table({run.learner.title: (x[episodes], heights)}),
        levels=levels,
        settle=bool(levels) and not log,
        cursor=[int(x[shot.episodes]) for shot in run.snapshots],
        marks=marks,
    )
