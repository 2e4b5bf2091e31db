"""Line charts of planning and of comparisons."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gridrl.charts.curve_layout import Axes, Level, curve, lines_table
from gridrl.charts.figure import Figure
from gridrl.declaring import Settings
from gridrl.exact.operators import best_return
from gridrl.experiments.comparing import AXIS, ERRORS, MEASURE, Comparison, interval
from gridrl.experiments.planning import Plan
from gridrl.experiments.snapshots import thinned
from gridrl.experiments.solving import solve
from gridrl.experiments.studies import Study
from gridrl.experiments.trials import Entry, policy_kind
from gridrl.mdp.model import Array
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld

LOG_RANGE = 20  # a positive measure that spans more than this factor gets a log axis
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
    "value_error": "Distance from the exact values",
    "cumulative_reward": "Reward collected while training",
    "best_action": "How often the first action is a best one",
    "start_error": "Error of the start's estimate",
}


def _thin(series: Array, first: int) -> tuple[Array, Array]:
    kept = np.array(thinned(len(series) - 1, 150), int)
    return kept + first, series[kept]


def convergence(plan: Plan, shown: Sequence[int] = ()) -> Figure:
    """How much each sweep or round changed, and how far from exact it still was."""
    rounds = int(bool(plan.round_policies))
    lines = {
        "Largest change": _thin(plan.changes, 1 + rounds),
        "True error": _thin(np.where(plan.errors > 1e-12, plan.errors, 0), rounds),
    }
    if np.isinf(plan.errors).all():
        del lines["True error"]
    x = "Round" if rounds else "Sweep"
    axes = Axes("Convergence", x, "Value (log scale)", log_y=True, height=400)
    return curve(axes, lines_table(lines), cursor=[k + rounds for k in shown])


def race(sweeps: Plan, rounds: Plan) -> Figure:
    """The true error of value and of policy iteration. An exact 0 is drawn at the floor."""
    return race_errors(sweeps.errors, rounds.errors)


def race_errors(sweeps: Array, rounds: Array) -> Figure:
    lines = {
        "Value iteration": _thin(np.maximum(sweeps, 1e-9), 0),
        "Policy iteration": _thin(np.maximum(rounds, 1e-9), 1),
    }
    y = "Largest error (log scale, from 10⁻⁹)"
    axes = Axes("Error on the way", "Sweeps or rounds", y, log_y=True, height=390)
    return curve(axes, lines_table(lines))


def effort(counts: pd.DataFrame) -> Figure:
    """Iterations needed: a row for each γ, and a column for each method."""
    lines = {str(name): (counts.index.to_numpy(), counts[name].to_numpy()) for name in counts}
    y = "Sweeps or rounds (log scale)"
    axes = Axes("Work as γ rises", "Discount γ", y, log_y=True, points=True, height=390)
    return curve(axes, lines_table(lines))


def _is_epsilon_greedy(settings: Settings) -> bool:
    return settings.get("exploration") == "epsilon_greedy" and settings.get("behaviour") is None


def return_levels(
    world: AnyWorld, settings: Sequence[Settings], name: str = "Optimum"
) -> list[Level]:
    """Returns are not discounted, so a learner aims at them only at γ = 1."""
    explorers = [entry["epsilon"] for entry in settings if _is_epsilon_greedy(entry)]
    caps = {entry["max_steps"] for entry in settings}
    if world.gamma < 1 or not explorers or len(caps) > 1 or None in caps:
        return []
    [cap] = caps
    levels = [(name, best_return(world.model, cap))]
    alike = len(explorers) == len(settings) and len(set(explorers)) == 1
    if alike and isinstance(epsilon := explorers[0], float) and epsilon > 0:
        levels.append(("at this ε", best_return(world.model, cap, epsilon)))
    return [(f"{label}: {number(value)}", value) for label, value in levels]


def _title(measure: str, entries: list[Entry]) -> str:
    return TITLES[measure].replace("greedy", policy_kind(entries))


def _partial(seeds: int, complete: bool) -> str:
    """A saved figure has no sentence beside it, so its title says this."""
    return "" if complete else f" (partial: {counted(seeds, 'seed')})"


def _optimum_name(world: AnyWorld, of_two: bool) -> str:
    return "Optimum" + (" before" if world.changes_at else " after") * of_two


def optimum_levels(worlds: list[AnyWorld], of_two: bool) -> list[Level]:
    """The optimal value of the start on each map. `of_two` says that the map changes."""
    best = {_optimum_name(world, of_two): solve(world).start_value for world in worlds}
    return [(f"{name}: {number(value)}", value) for name, value in best.items()]


def _levels(comparison: Comparison, measure: str, worlds: list[AnyWorld]) -> list[Level]:
    """The best that can be done on each of these maps."""
    of_two, levels = bool(comparison.world.changes_at), []
    if measure == "return":
        settings = [entry.settings for entry in comparison.entries]
        for world in worlds:
            levels += return_levels(world, settings, _optimum_name(world, of_two))
    return optimum_levels(worlds, of_two) if measure == "policy_value" else levels


def _possible(world: AnyWorld, entries: list[Entry], measure: str) -> tuple[float, float]:
    """The least and the most that a measure's true mean can be."""
    if measure in ("steps", "best_action", *ERRORS):
        return int(measure == "steps"), 1 if measure == "best_action" else np.inf
    worlds, caps = world.timeline.worlds, {entry.settings["max_steps"] for entry in entries}
    rewards = np.concatenate([each.model.rewards.ravel() for each in worlds])
    least, most = 0 if rewards.min() >= 0 else -np.inf, 0 if rewards.max() <= 0 else np.inf
    if measure == "policy_value":
        most = max(solve(each).start_value for each in worlds)
    elif measure == "return" and None not in caps:
        most = np.fmin(most, np.max([best_return(w.model, cap) for w in worlds for cap in caps]))
    return least, most


def _within(rows: pd.DataFrame, least: float, most: float) -> pd.DataFrame:
    """Student's interval knows no bounds, so it is cut to them. It still holds its mean."""
    low, mean, high = (rows[name].to_numpy() for name in ("low", "mean", "high"))
    return rows.assign(
        low=low.clip(min=np.fmin(mean, least)), high=high.clip(max=np.fmax(mean, most))
    )


def _spans_decades(measure: str, means: pd.Series) -> bool:
    return bool(measure in ("steps", *ERRORS) and means.max() > LOG_RANGE * means.min() > 0)


def learning_curves(comparison: Comparison, measure: str = "return", x: str = "episodes") -> Figure:
    """Means over the seeds, with 95% intervals. A change of the map is marked."""
    series = comparison.curves(measure, x).rename(columns={x: "x"})
    series = _within(series, *_possible(comparison.world, comparison.entries, measure))
    log = _spans_decades(measure, series["mean"])
    y = Y_TITLES[measure] + " (log scale)" * log
    title = _title(measure, comparison.entries) + _partial(comparison.seeds, comparison.complete)
    axes = Axes(title, AXIS.options[x], y, log_y=log, height=370)
    worlds = list(dict.fromkeys([comparison.world, *comparison.final_worlds]))
    marks = []
    if (at := comparison.change_at(x)) is not None:
        marks.append(("The map changes" + ", on average" * (x != "steps"), at))
    settle = measure not in (*ERRORS, "cumulative_reward", "best_action")
    levels = _levels(comparison, measure, worlds)
    note = "" if comparison.runs_end_together(x) else "Each line ends with its shortest run"
    return curve(axes, series, levels=levels, marks=marks, settle=settle, note=note)


def seed_dots(comparison: Comparison, measure: str = "policy_value") -> Figure:
    """Each seed's final result as a dot, beside the mean and its 95% interval."""
    measure = MEASURE.check(measure)
    extent = ("episodes", "Episodes in all") if comparison.by_steps else ("steps", "Steps in all")
    column, y = {
        "return": ("late_return", "Return, last fifth (not discounted)"),
        "steps": extent,
        "best_action": (measure, "Share of the last fifth"),
        "cumulative_reward": (measure, "Sum of all rewards"),
    }.get(measure, (measure, Y_TITLES[measure]))
    labels = [entry.label for entry in comparison.entries]
    samples = comparison.runs[column].to_numpy(float).reshape(len(labels), -1)
    spread = np.linspace(-0.3, 0.1, samples.shape[1])
    dots = lines_table({label: (at + spread, samples[at]) for at, label in enumerate(labels)})
    beside_dots = np.arange(len(labels)) + 0.25
    means = pd.DataFrame({"entry": labels, "x": beside_dots, **interval(samples.T)})
    means = _within(means, *_possible(comparison.world, comparison.entries, measure))
    title = "Every seed, at the end" + _partial(comparison.seeds, comparison.complete)
    axes = Axes(title, "", y, points=True, height=380, x_names=tuple(labels))
    levels = _levels(comparison, measure, comparison.final_worlds)
    return curve(axes, means, raw=dots, levels=levels)


def parameter_study(study: Study, measure: str = "return") -> Figure:
    """One measure against the studied setting, with 95% intervals."""
    rows, varied = study.table[study.table.measure == MEASURE.check(measure)], study.parameter
    rows = _within(rows, *_possible(study.world, study.entries, measure))
    averaged = measure in ("return", "steps", "best_action") or (
        study.averaged and measure != "cumulative_reward"
    )
    title = f"{_title(measure, study.entries)}, {'on average' if averaged else 'at the end'}"
    title += _partial(study.seeds, study.complete)
    if len(algorithms := {entry.learner.title for entry in study.entries}) == 1:
        # The legend then needs only the settings that tell the lines apart.
        [algorithm] = algorithms
        title = f"{algorithm}: {title[0].lower()}{title[1:]}"
        rows = rows.assign(entry=rows.entry.str.removeprefix(f"{algorithm}, "))
    log = _spans_decades(measure, rows["mean"])
    x, y = f"{varied.label} {varied.symbol}".strip(), Y_TITLES[measure] + " (log scale)" * log
    axes = Axes(title, x, y, log_y=log, points=True, height=370)
    return curve(axes, rows.rename(columns={varied.name: "x"}))
