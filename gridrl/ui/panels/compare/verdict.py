"""Compare's sentences. They name a winner only where the 95% intervals support one."""

import pandas as pd

from gridrl.experiments.comparing import ERRORS, Comparison
from gridrl.experiments.solving import solve
from gridrl.experiments.studies import Study
from gridrl.experiments.trials import policy_kind
from gridrl.ui.show import plain
from gridrl.wording import counted, listed, number
from gridrl.worlds.base import AnyWorld

MOST_NAMED = 3  # with more lines in a study, their points are ranked together


def verdict(result: Comparison, measure: str | None = None) -> str:
    table, entries = result.summary, result.entries

    leaders: list[str] = []

    def win(column: str, claim: str, lower_is_better: bool = False) -> list[str]:
        if not (leader := result.leader(column, lower_is_better)):
            return []
        subject = "also" if leader in leaders else f"**{plain(leader)}**"
        leaders.append(leader)
        return [f"{subject} {claim} (mean {number(table[column][leader], 3)})"]

    def spread(column: str) -> str:
        ends = (number(table[column].min(), 3), number(table[column].max(), 3))
        return " to ".join(f"**{end}**" for end in dict.fromkeys(ends))

    def last(column: str, lower_is_better: bool = False) -> str:
        behind = [f"**{plain(label)}**" for label in result.behind(column, lower_is_better)]
        if behind:
            return f". {listed(behind)} {'is' if len(behind) == 1 else 'are'} clearly behind"
        return ", with no clear winner" if len(entries) > 1 else ""

    wins: list[str] = []
    if len({entry.settings.get("policy") for entry in entries}) > 1:
        otherwise = "these entries estimate different values, so they are not ranked"
    elif measure == "start_error":
        wins = win(measure, "ends with the least squared error at the start", True)
        otherwise = f"the mean squared error at the start is {spread(measure)}{last(measure, True)}"
    elif measure == "best_action":
        wins = win(measure, "takes a best action most often late in training")
        otherwise = f"the late share of best actions is {spread(measure)}{last(measure)}"
    elif measure == "value_error" and table.value_error.isna().any():
        otherwise = "the RMS error is not defined for every entry, so they are not ranked"
    elif entries[0].learner.predicts or measure == "value_error":
        wins = win("value_error", "ends with the lowest RMS error", True)
        otherwise = f"the mean RMS error is {spread('value_error')}{last('value_error', True)}"
    elif measure == "cumulative_reward":
        wins = win(measure, "collects the most reward")
        otherwise = f"the cumulative reward ends at {spread(measure)}{last(measure)}"
    elif measure == "steps" and result.by_steps:
        otherwise = f"the same number of steps makes {spread('episodes')} episodes"
    elif measure == "steps" and not shorter_is_better(result.world):
        otherwise = f"learning takes {spread('steps')} steps in all"
    elif measure == "steps":
        wins = win("steps", "takes the fewest steps in all", True)
        otherwise = f"learning takes {spread('steps')} steps in all{last('steps', True)}"
    elif measure == "return":
        wins = win("late_return", "earns most late in training")
        otherwise = f"the late training return is {spread('late_return')}{last('late_return')}"
    else:
        kind = policy_kind(entries)
        wins = win("policy_value", f"finds the best {kind} policy")
        if result.explore_alike and measure is None and result.by_steps:
            wins += win("cumulative_reward", "collects the most reward")
        elif result.explore_alike and measure is None:
            wins += win("late_return", "earns most late in training")
        best = " or ".join(number(solve(world).start_value, 3) for world in result.final_worlds)
        otherwise = f"the {kind} policies earn {spread('policy_value')} on average"
        otherwise += f" (optimum {best}){last('policy_value')}"
    loops = _never_arriving(result) if measure in (None, "policy_value") else ""
    return f"{listed(wins) or otherwise}.{loops}{_diverging(result)}"


def shorter_is_better(world: AnyWorld) -> bool:
    """False if an episode can be short because it ends badly, or can pay by lasting."""
    if not world.model.can_end:
        return False
    last_rewards = set[float]()
    for phase in world.timeline.worlds:
        _, target, _, reward = phase.model.listed()
        ends = target == phase.model.terminal
        if set(filter(phase.ends_in, phase.places)) - set(phase.goals) or (reward[~ends] > 0).any():
            return False
        last_rewards.update(reward[ends].tolist())
    return len(last_rewards) == 1


def _never_arriving(result: Comparison) -> str:
    stuck = [
        f"{counted(count, 'seed')} of {plain(entry.label)}"
        for entry, count in zip(result.entries, result.summary.never_arrive, strict=True)
        if count and not entry.learner.predicts
    ]
    if not stuck or not result.world.model.can_end:
        return ""
    return f" The {policy_kind(result.entries)} policy may never arrive for {listed(stuck)}."


def _diverging(result: Comparison) -> str:
    diverged = [
        f"{counted(count, 'seed')} of {plain(str(label))}"
        for label, count in result.summary.diverged.items()
        if count
    ]
    if not diverged:
        return ""
    return f" The estimates **diverged** for {listed(diverged)}, which ended those runs."


def study_verdict(result: Study, measure: str) -> str:
    rows = result.table[result.table.measure == measure]
    lower = measure in ("steps", *ERRORS)
    end = "lowest" if lower else "highest"
    # A mean that lacks some runs, or has some that were cut short, is no match for a whole one.
    whole = rows[rows["mean"].notna() & (rows.left_out == 0) & (rows.diverged == 0)]
    lines = [line for _, line in whole.groupby("entry", sort=False)]
    found = []
    for points in lines if len(lines) <= MOST_NAMED else [whole]:
        best = _among_the_best(points, lower)
        if len(best) < len(points) and best.entry.nunique() == 1:
            values = [f"**{result.parameter.describe(v)}**" for v in best[result.parameter.name]]
            found.append(f"{' or '.join(values)} for {plain(best.entry.iloc[0])}")
    finding = (
        f"the mean is {end} at {listed(found)}." if found else f"no value is clearly the {end}."
    )
    if found and len(found) < len(lines) <= MOST_NAMED:
        finding += " Elsewhere no value is clearly best."
    if len(whole) < len(rows):
        finding += " Values with a run that diverged or has no finite result are not ranked."
    if diverged := int(rows.diverged.sum()):
        finding += f" The estimates **diverged** in {counted(diverged, 'run')}."
    return finding


def _among_the_best(points: pd.DataFrame, lower_is_better: bool) -> pd.DataFrame:
    """The points whose interval meets that of the best. One seed has none, so all then do."""
    best = points.sort_values("mean", ascending=lower_is_better).iloc[0]
    rounding = 1e-9 * abs(best["mean"])
    apart = (points.high < best.low - rounding) | (points.low > best.high + rounding)
    return points[~apart]
