"""One run's curves. Those that play beside its grid go by steps if steps limit the run."""

from typing import Any

import numpy as np

from gridrl.charts.curve_layout import Axes, Level, curve, lines_table
from gridrl.charts.curves import TITLES, Y_TITLES, optimum_levels, return_levels
from gridrl.charts.figure import Figure
from gridrl.charts.representation import fits
from gridrl.charts.scenes import value_span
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
        return _played(run, title, y, ends, largest, log_y=run.diverged)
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


def policy_values(scorer: Scorer) -> Figure:
    """What each snapshot's policy would earn, computed exactly, under the optimum."""
    run, exact = scorer.run, scorer.exact()
    values = np.array(list(map(scorer.policy_value, run.snapshots)))
    # A policy that wanders or loops can be worse by any amount, and would flatten the rest.
    size = max(map(abs, value_span(run.world, exact.by_state.values))) or 1
    floor = min(filter(np.isfinite, [exact.start_value - 3 * size, values[-1]]), default=-size)
    heights, episodes = np.maximum(values, floor), _snapshot_episodes(run)
    note = f"At the foot: {number(floor, 3)} or worse" if values.min() < floor else ""
    kind = "learned" if run.learner.learns_policy else "greedy"
    title, y = TITLES["policy_value"].replace("greedy", kind), Y_TITLES["policy_value"]
    levels = optimum_levels(list(dict.fromkeys([run.first_world, run.world])), run.changed)
    # A rise in the first tenth of the run would be squeezed against the edge.
    rises_early = heights[episodes <= episodes[-1] / 10].max() > (heights.min() + heights.max()) / 2
    log_x = bool(rises_early) and not is_cumulative(run)
    return _played(run, title, y, episodes, heights, log_x=log_x, levels=levels, note=note)


def _snapshot_episodes(run: Run) -> Array:
    return np.array([shot.episodes for shot in run.snapshots])


def errors(scorer: Scorer) -> Figure:
    """Each snapshot's distance from the exact values, and the least that features allow."""
    run = scorer.run
    measure, y, levels = scorer.value_error, "RMS error of the values", []
    if scorer.predicts and is_linear(run.settings):
        measure, y, levels = scorer.weighted_error, "RMS error, weighted by visits", _floors(run)
    found = np.array(list(map(measure, run.snapshots)))
    title, episodes, log = TITLES["value_error"], _snapshot_episodes(run), run.diverged
    return _played(run, title, y, episodes, found, log, levels=levels, settle=bool(levels))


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


def x_axis(run: Run) -> tuple[str, Array]:
    """Its name, and where the run stood on it after 0, 1, 2... episodes."""
    if run.settings["total_steps"]:
        return "Steps", np.append(0, run.steps.cumsum())
    return "Episodes", np.arange(len(run.steps) + 1)


def _played(
    run: Run,
    title: str,
    y: str,
    episodes: Array,
    heights: Array,
    log_y: bool = False,
    log_x: bool = False,
    **look: Any,
) -> Figure:
    """`heights` are as they stood after so many `episodes`."""
    name, x = x_axis(run)
    marks = []
    if run.changed:
        # The map is swapped between episodes.
        swapped = np.searchsorted(run.steps.cumsum(), run.first_world.changes_at or 0) + 1
        marks = [("The map changes", float(x[swapped]))]
    return curve(
        Axes(title, name + " (log scale)" * log_x, y + " (log scale)" * log_y, log_y, log_x),
        lines_table({run.learner.title: (x[episodes], heights)}),
        cursor=x[_snapshot_episodes(run)].tolist(),
        marks=marks,
        **look,
    )
