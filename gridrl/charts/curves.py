"""Line charts of planning and of comparisons."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gridrl.charts.curve_layout import Axes
from gridrl.charts.figure import Figure
from gridrl.charts.levels import optimum_levels, optimum_name, return_levels
from gridrl.charts.line_chart import Level, curve, lines_table, with_zero
from gridrl.exact.operators import best_return
from gridrl.experiments.bandits import worded
from gridrl.experiments.comparing import AXIS, ERRORS, MEASURE, Comparison, interval
from gridrl.experiments.planning import Plan
from gridrl.experiments.remarks import from_where
from gridrl.experiments.snapshots import thinned
from gridrl.experiments.solving import solve
from gridrl.experiments.studies import Study
from gridrl.experiments.trials import Entry, policy_kind
from gridrl.mdp.model import Array
from gridrl.wording import counted
from gridrl.worlds.base import AnyWorld

LOG_RANGE = 20  # a positive measure that spans more than this factor gets a log axis
MOST_ITERATIONS = 150  # that a line of a plan shows
ROUNDING_ERROR = 1e-12  # an error no larger than this counts as 0
ERROR_FLOOR = 1e-9  # a log axis has no 0, so a race draws smaller errors here

Y_TITLES = {
    "return": "Return (not discounted)",
    "steps": "Steps per episode",
    "policy_value": "Expected return (discounted)",
    "value_error": "RMS error of the values",
    "cumulative_reward": "Sum of all rewards so far",
    "best_action": "Share of episodes",
    "start_error": "Squared error",
}
TITLES = {
    "return": "Return earned while training",
    "steps": "Length of an episode",
    "policy_value": "What the greedy policy earns",
    "value_error": "Error of the values",
    "cumulative_reward": "Reward collected while training",
    "best_action": "How often the first action is a best one",
    "start_error": "Error of the start's estimate",
}


def axis_title(title: str, log: bool) -> str:
    return f"{title} (log scale)" if log else title


# Planning


def _thinned_line(series: Array, first_x: int) -> tuple[Array, Array]:
    """The x and y of some of the entries of a series."""
    kept = np.array(thinned(len(series) - 1, MOST_ITERATIONS), int)
    return kept + first_x, series[kept]


def convergence(plan: Plan, shown: Sequence[int] = ()) -> Figure:
    """How much each sweep or round changed, and how far from exact it still was."""
    # The history of sweeps starts at sweep 0, and the history of rounds at round 1.
    if plan.round_policies:
        x_title = "Round"
        first = 1
    else:
        x_title = "Sweep"
        first = 0
    lines = {"Largest change": _thinned_line(plan.changes, first + 1)}
    if not np.isinf(plan.errors).all():
        values = plan.state_history[-1]
        size = np.abs(values[np.isfinite(values)]).max(initial=1)  # rounding grows with the values
        errors = np.where(plan.errors > ROUNDING_ERROR * size, plan.errors, 0)
        lines["True error"] = _thinned_line(errors, first)
    axes = Axes("Convergence", x_title, "Value (log scale)", log_y=True, height=400)
    axes, series = with_zero(axes, lines_table(lines))
    return curve(axes, series, cursor=[first + k for k in shown])


def race(sweeps: Plan, rounds: Plan) -> Figure:
    """The true error of value and of policy iteration. An exact 0 is drawn at the floor."""
    return race_errors(sweeps.errors, rounds.errors)


def race_errors(sweeps: Array, rounds: Array) -> Figure:
    lines = {
        "Value iteration": _thinned_line(np.maximum(sweeps, ERROR_FLOOR), first_x=0),
        "Policy iteration": _thinned_line(np.maximum(rounds, ERROR_FLOOR), first_x=1),
    }
    y_title = "Largest error (log scale, from 10⁻⁹)"
    axes = Axes("Error on the way", "Sweeps or rounds", y_title, log_y=True, height=390)
    return curve(axes, lines_table(lines))


def effort(counts: pd.DataFrame) -> Figure:
    """The iterations needed. `counts` has a row for each γ, and a column for each method."""
    gammas = counts.index.to_numpy()
    lines = {str(method): (gammas, counts[method].to_numpy()) for method in counts}
    y_title = "Sweeps or rounds (log scale)"
    axes = Axes("Work as γ rises", "Discount γ", y_title, log_y=True, points=True, height=390)
    return curve(axes, lines_table(lines))


# Comparisons


def learning_curves(comparison: Comparison, measure: str = "return", x: str = "episodes") -> Figure:
    """Means over the seeds, with 95% intervals. A change of the map is marked."""
    series = comparison.curves(measure, x).rename(columns={x: "x"})
    series = _within_bounds(series, comparison.world, comparison.entries, measure)
    log = _needs_log_axis(measure, series["mean"])
    if log:  # this axis has no 0, so a band that reaches 0 is drawn to just past its foot
        series["low"] = series.low.clip(lower=series["mean"].min() / 2)
    # As in Fig. 5.3, where the estimates differ most in the first ten episodes.
    log_x = measure == "start_error" and x == "episodes"
    title = _title(measure, comparison.world, comparison.entries)
    title += _partial(comparison.seeds, comparison.complete)
    x_title = axis_title(worded(comparison.world, AXIS.options[x]), log_x)
    y_title = axis_title(worded(comparison.world, Y_TITLES[measure]), log)
    axes = Axes(title, x_title, y_title, log_y=log, log_x=log_x, height=370)

    marks = []
    change_at = comparison.change_at(x)
    if change_at is not None:
        label = "The map changes" if x == "steps" else "The map changes, on average"
        marks.append((label, change_at))
    worlds = list(dict.fromkeys([comparison.world, *comparison.final_worlds]))
    levels = _levels(comparison, measure, worlds)
    settle = measure not in (*ERRORS, "cumulative_reward", "best_action")
    note = "" if comparison.runs_end_together(x) else "Each line ends with its shortest run"
    return curve(axes, series, levels=levels, marks=marks, settle=settle, note=note)


def seed_dots(comparison: Comparison, measure: str = "policy_value") -> Figure:
    """Each seed's final result as a dot, beside the mean and its 95% interval."""
    measure = MEASURE.check(measure)
    column, y_title = _final_result(comparison, measure)
    y_title = worded(comparison.world, y_title)
    labels = [entry.label for entry in comparison.entries]
    samples = comparison.runs[column].to_numpy(float).reshape(len(labels), -1)  # (entry, seed)

    # Entry k has its tick at x = k. Its seeds are spread out there, and its mean is to their right.
    offsets = np.linspace(-0.3, 0.1, samples.shape[1])
    dots = lines_table({label: (k + offsets, samples[k]) for k, label in enumerate(labels)})
    beside_dots = np.arange(len(labels)) + 0.25
    means = pd.DataFrame({"entry": labels, "x": beside_dots, **interval(samples.T)})
    means = _within_bounds(means, comparison.world, comparison.entries, measure)

    title = "Every seed, at the end" + _partial(comparison.seeds, comparison.complete)
    axes = Axes(title, "", y_title, points=True, height=380, x_names=tuple(labels))
    levels = _levels(comparison, measure, comparison.final_worlds)
    return curve(axes, means, raw=dots, levels=levels)


def _final_result(comparison: Comparison, measure: str) -> tuple[str, str]:
    """The column of `comparison.runs` that sums up a measure, and the title of its axis."""
    if measure == "return":
        return "late_return", "Return, last fifth (not discounted)"
    if measure == "steps" and comparison.by_steps:  # then all runs take about as many steps
        return "episodes", "Episodes in all"
    if measure == "steps":
        return "steps", "Steps in all"
    if measure == "best_action":
        return measure, "Share of the last fifth"
    if measure == "cumulative_reward":
        return measure, "Sum of all rewards"
    return measure, Y_TITLES[measure]


def parameter_study(study: Study, measure: str = "return") -> Figure:
    """One measure against the studied setting, with 95% intervals."""
    rows = study.table[study.table.measure == MEASURE.check(measure)]
    rows = _within_bounds(rows, study.world, study.entries, measure)

    title = _title(measure, study.world, study.entries)
    title += ", on average" if _is_averaged(study, measure) else ", at the end"
    title += _partial(study.seeds, study.complete)
    if study.only_algorithm:
        title = f"{study.only_algorithm}: {title[0].lower()}{title[1:]}"
        rows = rows.assign(entry=rows.entry.map(study.short_label))

    varied = study.parameter
    log = _needs_log_axis(measure, rows["mean"])
    x_title = f"{varied.label} {varied.symbol}".strip()
    y_title = axis_title(worded(study.world, Y_TITLES[measure]), log)
    axes = Axes(title, x_title, y_title, log_y=log, points=True, height=370)
    return curve(axes, rows.rename(columns={varied.name: "x"}))


def _is_averaged(study: Study, measure: str) -> bool:
    """Whether the study gives the measure's mean over a run, and not its value at the end."""
    if measure in ("return", "steps", "best_action"):
        return True
    return study.averaged and measure != "cumulative_reward"


def _title(measure: str, world: AnyWorld, entries: list[Entry]) -> str:
    if measure == "start_error" and len(world.model.starts) > 1:
        return f"Error in the value {from_where(world)}"
    return worded(world, TITLES[measure]).replace("greedy", policy_kind(entries))


def _partial(seeds: int, complete: bool) -> str:
    """A title's warning that seeds are missing. A saved figure has no sentence to say so."""
    return "" if complete else f" (partial: {counted(seeds, 'seed')})"


def _needs_log_axis(measure: str, means: pd.Series) -> bool:
    if measure not in ("steps", *ERRORS):
        return False
    return bool(means.min() > 0 and means.max() > LOG_RANGE * means.min())


def _levels(comparison: Comparison, measure: str, worlds: list[AnyWorld]) -> list[Level]:
    """The best that can be done on each of these maps."""
    map_changes = bool(comparison.world.timeline.changes_at)
    if measure == "policy_value":
        return optimum_levels(worlds, map_changes)
    levels = []
    if measure == "return":
        settings = [entry.settings for entry in comparison.entries]
        for world in worlds:
            levels += return_levels(world, settings, optimum_name(world, map_changes))
    return levels


def _within_bounds(
    rows: pd.DataFrame, world: AnyWorld, entries: list[Entry], measure: str
) -> pd.DataFrame:
    """Student's interval can reach impossible values, so it is cut. It still holds its mean."""
    least, most = _bounds(world, entries, measure)
    mean = rows["mean"].to_numpy()
    low = rows["low"].to_numpy().clip(min=np.fmin(mean, least))
    high = rows["high"].to_numpy().clip(max=np.fmax(mean, most))
    return rows.assign(low=low, high=high)


def _bounds(world: AnyWorld, entries: list[Entry], measure: str) -> tuple[float, float]:
    """The least and the most that a measure's true mean can be."""
    if measure == "steps":
        return 1, np.inf
    if measure == "best_action":
        return 0, 1
    if measure in ERRORS:
        return 0, np.inf

    # The other measures are sums of rewards.
    worlds = world.timeline.worlds
    rewards = np.concatenate([each_world.model.rewards.ravel() for each_world in worlds])
    least = 0 if rewards.min() >= 0 else -np.inf
    most = 0 if rewards.max() <= 0 else np.inf
    caps = {entry.settings["max_steps"] for entry in entries}
    if measure == "policy_value":
        most = max(solve(each_world).start_value for each_world in worlds)
    elif measure == "return" and None not in caps:
        best = [best_return(each_world.model, cap) for each_world in worlds for cap in caps]
        most = np.fmin(most, np.max(best))
    return least, most
