"""One run's curves. If steps limit the run, a curve that plays beside its grid counts steps."""

from collections.abc import Sequence

import numpy as np

from gridrl.charts.curve_layout import Axes
from gridrl.charts.curves import TITLES, Y_TITLES, axis_title
from gridrl.charts.figure import Figure
from gridrl.charts.levels import optimum_levels, return_levels
from gridrl.charts.line_chart import Level, curve, lines_table
from gridrl.charts.representation import fits
from gridrl.charts.scenes import value_span
from gridrl.declaring import is_linear
from gridrl.errors import GridRLError
from gridrl.experiments.remarks import noting_partial
from gridrl.experiments.results import Result
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.training import Run
from gridrl.experiments.trials import binned
from gridrl.mdp.model import Array
from gridrl.wording import number

POINTS = 400  # the most points on a line


def _spread_up_to(last: int) -> Array:
    """At most POINTS whole numbers, evenly spread from 0 to `last`."""
    return np.unique(np.linspace(0, last, POINTS).astype(int))


def _snapshot_episodes(run: Run) -> Array:
    return np.array([shot.episodes for shot in run.snapshots])


def _episodes_title(run: Run) -> str:
    return "Pulls" if run.world.rules.is_bandit else "Episodes"


def _return_title(run: Run, measure: str) -> str:
    return "Mean reward of a pull" if run.world.rules.is_bandit else Y_TITLES[measure]


def returns(run: Run, *, played: bool = False) -> Figure:
    """Each episode's return, faint, and its mean over neighbouring episodes."""
    name = run.learner.title
    count = len(run.returns)
    picked = _spread_up_to(count - 1)
    # Ten episodes to a group, but from 10 to 50 groups if there are enough episodes.
    groups = int(np.clip(count // 10, min(count, 10), 50))
    ends, means = binned(run.returns, groups)
    return curve(
        Axes("Return while training", _episodes_title(run), _return_title(run, "return")),
        lines_table({name: (ends, means)}),
        raw=lines_table({name: (picked + 1, run.returns[picked])}),
        levels=return_levels(run.world, [run.settings]),
        settle=True,
        cursor=[shot.episodes for shot in run.snapshots] if played else [],
        note=noting_partial(run, ""),
    )


def changes(run: Run, *, played: bool = False) -> Figure:
    """The largest single update of each episode, or of each group of episodes in a long run."""
    title = "Largest change in an episode"
    y_title = "Size of the update"
    ends, _ = binned(run.changes, 200)
    starts = np.append(0, ends[:-1])
    largest = np.maximum.reduceat(run.changes, starts)
    if played:
        return _played(run, title, y_title, ends, largest, log_y=run.diverged)
    line = lines_table({run.learner.title: (ends, largest)})
    return curve(Axes(title, _episodes_title(run), y_title), line, note=noting_partial(run, ""))


def is_cumulative(run: Run) -> bool:
    """A running total shows a change of map, and a race against steps, better than returns do."""
    return bool(run.settings["total_steps"] or run.first_world.timeline.changes_at)


def rewards(run: Run) -> Figure:
    """The returns or the running total of rewards, whichever suits the run."""
    if not is_cumulative(run):
        return returns(run, played=True)
    episodes = _spread_up_to(len(run.steps))
    totals = np.append(0, run.returns.cumsum())[episodes]
    return _played(run, "Reward so far", "Cumulative reward", episodes, totals)


def policy_values(scorer: Scorer) -> Figure:
    """What each snapshot's policy would earn, computed exactly, under a line at the optimum."""
    run = scorer.run
    exact = scorer.exact()
    episodes = _snapshot_episodes(run)
    values = np.array([scorer.policy_value(shot) for shot in run.snapshots])
    floor = _lowest_drawn(run, exact, values[-1])
    heights = np.maximum(values, floor)
    note = (
        f"Values under {number(floor, 3)} are drawn at {number(floor, 3)}"
        if values.min() < floor
        else ""
    )

    kind = "learned" if run.learner.learns_policy else "greedy"
    title = TITLES["policy_value"].replace("greedy", kind)
    y_title = _return_title(run, "policy_value")
    worlds = list(dict.fromkeys([run.first_world, run.world]))
    levels = optimum_levels(worlds, run.changed)
    log_x = _rises_early(episodes, heights) and not is_cumulative(run)
    return _played(run, title, y_title, episodes, heights, log_x=log_x, levels=levels, note=note)


def _lowest_drawn(run: Run, exact: Result, last_value: float) -> float:
    """A policy that wanders or loops can be worse by any amount, and would flatten the curve.

    So the curve is cut off well below the optimum, but never above its last value.
    """
    low, high = value_span(run.world, exact.by_state.values)
    size = max(abs(low), abs(high)) or 1
    candidates = [exact.start_value - 3 * size, last_value]
    return min(filter(np.isfinite, candidates), default=-size)


def _rises_early(episodes: Array, heights: Array) -> bool:
    """A linear axis would squeeze a rise in the first tenth of the run against the edge."""
    is_early = episodes <= episodes[-1] / 10
    halfway = (heights.min() + heights.max()) / 2
    return bool(heights[is_early].max() > halfway)


def errors(scorer: Scorer) -> Figure:
    """Each snapshot's distance from the exact values, and the least that features allow."""
    run = scorer.run
    if scorer.predicts and is_linear(run.settings):
        y_title = "RMS error, weighted by visits"
        levels = _fit_levels(run)
        heights = np.array([scorer.weighted_error(shot) for shot in run.snapshots])
    else:
        y_title = "RMS error of the values"
        levels = []
        heights = np.array([scorer.value_error(shot) for shot in run.snapshots])
    return _played(
        run,
        TITLES["value_error"],
        y_title,
        _snapshot_episodes(run),
        heights,
        log_y=run.diverged,
        levels=levels,
        settle=bool(levels),
    )


def _fit_levels(run: Run) -> list[Level]:
    """The errors that a linear prediction tends to, the higher first."""
    if run.changed:  # each map has its own fit
        return []
    try:
        best, fixed_point = fits(run)
    except GridRLError:  # infinite values have no fit
        return []
    levels = []
    if run.learner.family == "td":
        levels.append((f"TD's limit: {number(fixed_point.error, 3)}", fixed_point.error))
    levels.append((f"Best fit: {number(best.error, 3)}", best.error))
    return levels


def x_axis(run: Run) -> tuple[str, Array]:
    """The axis's title, and where the run stood on the axis after 0, 1, 2... episodes."""
    if run.settings["total_steps"]:
        return "Steps", np.append(0, run.steps.cumsum())
    return _episodes_title(run), np.arange(len(run.steps) + 1)


def _played(
    run: Run,
    title: str,
    y_title: str,
    episodes: Array,
    heights: Array,
    *,
    log_y: bool = False,
    log_x: bool = False,
    levels: Sequence[Level] = (),
    settle: bool = False,
    note: str = "",
) -> Figure:
    """A curve with a frame for each snapshot. It has the `heights` after so many `episodes`."""
    x_title, x = x_axis(run)
    marks = []
    if run.changed:
        # The map is swapped at the end of the episode in which the change falls due.
        due_at = run.first_world.timeline.changes_at or 0
        episodes_before = np.searchsorted(run.steps.cumsum(), due_at) + 1
        marks.append(("The map changes", float(x[episodes_before])))
    return curve(
        Axes(title, axis_title(x_title, log_x), axis_title(y_title, log_y), log_y, log_x),
        lines_table({run.learner.title: (x[episodes], heights)}),
        cursor=x[_snapshot_episodes(run)].tolist(),
        marks=marks,
        levels=levels,
        settle=settle,
        note=noting_partial(run, note),
    )
