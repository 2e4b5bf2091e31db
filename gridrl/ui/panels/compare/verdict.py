"""Compare's sentences. They name a winner only where the 95% intervals support one."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gridrl.charts.side_by_side import has_best_route
from gridrl.experiments.bandits import worded
from gridrl.experiments.comparing import ERRORS, Comparison
from gridrl.experiments.ranking import rank
from gridrl.experiments.remarks import earns_without_limit, from_where, should_arrive
from gridrl.experiments.solving import solve
from gridrl.experiments.studies import Study
from gridrl.experiments.trials import policy_kind
from gridrl.ui.show import plain
from gridrl.wording import counted, listed, number
from gridrl.worlds.base import AnyWorld

MOST_NAMED = 3  # with more lines in a study, their points are ranked together


class Contest(NamedTuple):
    """A column of a comparison's summary that the entries can be ranked by."""

    column: str
    claim: str  # what the winner does
    lower_is_better: bool = False


_VALUE_ERROR = Contest("value_error", "ends with the lowest RMS error", lower_is_better=True)
_STEPS = Contest("steps", "takes the fewest steps in all", lower_is_better=True)
_BEST_ACTION = Contest("best_action", "takes a best action most often late in training")
_CUMULATIVE_REWARD = Contest("cumulative_reward", "collects the most reward")
_LATE_RETURN = Contest("late_return", "earns the most in its last episodes")


def verdict(result: Comparison, measure: str | None = None) -> str:
    """What the comparison shows about one measure, or with no measure about the policies."""
    sentences = f"{_finding(result, measure)}."
    if measure in (None, "policy_value"):
        sentences += _never_arriving(result)
    return sentences + _diverging(result)


def _finding(result: Comparison, measure: str | None) -> str:
    policies = {entry.settings.get("policy") for entry in result.entries}
    if len(policies) > 1:
        return "these entries estimate different values, so they are not ranked"
    if measure == "start_error":
        return _start_error_finding(result)
    if measure == "best_action":
        return _ranking(result, _BEST_ACTION, "the late share of best actions is {}")
    if measure == "value_error" and result.summary.value_error.isna().any():
        return "the RMS error is not defined for every entry, so they are not ranked"
    if measure == "value_error" or result.entries[0].learner.predicts:
        return _ranking(result, _VALUE_ERROR, "the mean RMS error is {}")
    if measure == "cumulative_reward":
        return _ranking(result, _CUMULATIVE_REWARD, "the cumulative reward ends at {}")
    if measure == "steps":
        return _steps_finding(result)
    if measure == "return":
        return _ranking(result, _LATE_RETURN, "the late training return is {}")
    return _policy_finding(result, with_training=measure is None)


def _start_error_finding(result: Comparison) -> str:
    error = f"squared error in the value {from_where(result.world)}"
    contest = Contest("start_error", f"ends with the least {error}", lower_is_better=True)
    return _ranking(result, contest, f"the {error} is {{}}")


def _steps_finding(result: Comparison) -> str:
    if result.by_steps:
        return f"the same number of steps gives {_range(result, 'episodes')} episodes"
    if not shorter_is_better(result.world):
        return f"learning takes {_named_range(result, 'steps')} steps in all"
    return _ranking(result, _STEPS, "learning takes {} steps in all")


def _policy_finding(result: Comparison, with_training: bool) -> str:
    """Which entry finds the best policy, and `with_training`, which earns most while it learns."""
    if any(map(earns_without_limit, result.final_worlds)):
        return "the policies are not ranked, as the optimum earns **+∞**. Lower γ to rank them"
    kind = policy_kind(result.entries)
    best_policy = Contest("policy_value", f"finds the best {kind} policy")
    training = []
    if with_training and result.explore_alike:
        training.append(_CUMULATIVE_REWARD if result.by_steps else _LATE_RETURN)
    if result.all_optimal:
        finding = _all_optimal_finding(result)
        sentences = [finding, _first_to_be_optimal(result), _winners(result, training)]
        return ". ".join(sentence for sentence in sentences if sentence)
    # The tab draws the policies, so a winner in training alone would seem to have the best one.
    if result.leader(best_policy.column):
        return _winners(result, [best_policy, *training])
    return (
        f"the {kind} policies earn {_range(result, 'policy_value')} on average "
        f"(optimum {_optima(result)}){_losers(result, best_policy)}"
    )


def _all_optimal_finding(result: Comparison) -> str:
    """A policy that earns the optimum may still be wrong in the states that it never reaches."""
    if all(has_best_route(world) for world in result.final_worlds):
        return f"every run finds the best route from the start, which earns {_optima(result)}"
    return f"every run ends with a policy that earns the optimum, {_optima(result)}"


def _optima(result: Comparison) -> str:
    optima = " or ".join(number(solve(world).start_value, 3) for world in result.final_worlds)
    if len(result.world.model.starts) == 1:
        return optima
    return f"{optima}, {from_where(result.world)}"


def _first_to_be_optimal(result: Comparison) -> str:
    """How soon the runs became optimal for good. Empty if they all were from the outset."""
    unit = "step" if result.by_steps else "episode"
    samples = result.optimal_from(f"{unit}s")
    if not samples.any():
        return ""
    means = samples.mean(axis=0)
    soonest = round(means.min())
    latest = round(means.max())
    unit = worded(result.world, unit)

    ranking = result.ranking(samples, lower_is_better=True)
    ahead = result.labels_of(~ranking.behind)
    if ranking.behind.any() and len(ahead) == 1:
        others = "the other" if len(means) == 2 else "the others"
        after = _about(round(means[ranking.behind].min()), latest, unit)
        return (
            f"{_names(ahead)} gets there first, in {_about(soonest, soonest, unit)}, "
            f"and {others} in {after}"
        )
    sentence = f"That takes {_about(soonest, latest, unit)}"
    if slower := result.labels_of(ranking.behind):
        verb = "is" if len(slower) == 1 else "are"
        return f"{sentence}, and {_names(slower)} {verb} clearly slower"
    if len(means) > 1:
        return f"{sentence}, and no entry is clearly first"
    return sentence


def _about(least: int, most: int, unit: str) -> str:
    """A policy is scored only now and then, so a count is not exact."""
    if least == most:
        return f"about {counted(most, unit)}"
    return f"about {least:,} to {counted(most, unit)}"


def _ranking(result: Comparison, contest: Contest, template: str) -> str:
    """The winner. With no winner, the `template` filled in with the range of the means."""
    if winner := _winners(result, [contest]):
        return winner
    template = worded(result.world, template)
    return template.format(_named_range(result, contest.column)) + _losers(result, contest)


def _winners(result: Comparison, contests: list[Contest]) -> str:
    """A claim for each contest that has a clear winner. Empty if none has."""
    named = set()
    claims = []
    for contest in contests:
        winner = result.leader(contest.column, contest.lower_is_better)
        if not winner:
            continue
        subject = "also" if winner in named else f"**{plain(winner)}**"
        named.add(winner)
        mean = result.summary[contest.column][winner]
        claim = worded(result.world, contest.claim)
        is_of_training = contest in (_LATE_RETURN, _CUMULATIVE_REWARD)
        note = ", not discounted" if is_of_training and result.world.gamma < 1 else ""
        claims.append(f"{subject} {claim} (mean {number(mean, 3)}{note})")
    return listed(claims)


def _losers(result: Comparison, contest: Contest) -> str:
    """Ends the finding of a contest that has no winner."""
    ending = ""
    if behind := result.behind(contest.column, contest.lower_is_better):
        verb = "is" if len(behind) == 1 else "are"
        ending += f". {_names(behind)} {verb} clearly behind"
    if trailing := result.trailing(contest.column, contest.lower_is_better):
        verb = "looks" if len(trailing) == 1 else "look"
        ending += f". {_names(trailing)} {verb} worse than the leader, but that may be luck"
    if not ending and len(result.entries) > 1:
        return ", with no clear winner"
    return ending


def _names(labels: list[str]) -> str:
    return listed([f"**{plain(label)}**" for label in labels])


def _range(result: Comparison, column: str) -> str:
    """From the lowest of the entries' means to the highest."""
    lowest = number(result.summary[column].min(), 3)
    highest = number(result.summary[column].max(), 3)
    if lowest == highest:
        return f"**{lowest}**"
    return f"**{lowest}** to **{highest}**"


def _named_range(result: Comparison, column: str) -> str:
    """As `_range`, naming the entries at its ends, so that it is not read as a range of seeds."""
    means = result.summary[column].dropna()
    if means.empty or number(means.min(), 3) == number(means.max(), 3):
        return _range(result, column)
    lowest = f"**{number(means.min(), 3)}** ({plain(str(means.idxmin()))})"
    highest = f"**{number(means.max(), 3)}** ({plain(str(means.idxmax()))})"
    return f"{lowest} to {highest}"


def shorter_is_better(world: AnyWorld) -> bool:
    """False if an episode can be short because it ends badly, or can pay by lasting."""
    if not world.model.can_end:
        return False
    last_rewards: set[float] = set()
    for phase_world in world.timeline.worlds:
        endings = {place for place in phase_world.places if phase_world.places.ends_in(place)}
        can_end_badly = not endings.issubset(phase_world.places.goals)
        _, next_states, _, rewards = phase_world.model.listed()
        is_last_step = next_states == phase_world.model.terminal
        pays_on_the_way = (rewards[~is_last_step] > 0).any()
        if can_end_badly or pays_on_the_way:
            return False
        last_rewards.update(rewards[is_last_step].tolist())
    return len(last_rewards) == 1


def _never_arriving(result: Comparison) -> str:
    if not all(should_arrive(world) for world in result.final_worlds):
        return ""
    stuck = []
    for entry, trials in zip(result.entries, result.trials, strict=True):
        count = sum(not trial.score.arrives and not trial.is_optimal for trial in trials)
        if count and not entry.learner.predicts:
            stuck.append(f"{plain(entry.label)} (on {counted(count, 'seed')})")
    if not stuck:
        return ""
    verb = "ends" if len(stuck) == 1 else "end"
    return f" {listed(stuck)} {verb} with a policy that can loop for ever."


def _diverging(result: Comparison) -> str:
    diverged = [
        f"{counted(count, 'run')} of {plain(str(label))}"
        for label, count in result.summary.diverged.items()
        if count
    ]
    if not diverged:
        return ""
    return f" The estimates **diverged** in {listed(diverged)}. Those runs stopped there."


def study_verdict(result: Study, measure: str) -> str:
    """Which values of the studied setting are clearly the best."""
    points = result.table[result.table.measure == measure]
    # A mean that lacks some runs, or has runs that were cut short, cannot be ranked fairly.
    is_whole = points["mean"].notna() & (points.left_out == 0) & (points.diverged == 0)
    sentences = _best_values(result, points[is_whole], measure)
    if not is_whole.all():
        sentences += " A value is not ranked if one of its runs diverged or has no finite result."
    if diverged := int(points.diverged.sum()):
        sentences += f" The estimates **diverged** in {counted(diverged, 'run')}."
    return sentences


def _best_values(result: Study, points: pd.DataFrame, measure: str) -> str:
    lower_is_better = measure in ("steps", *ERRORS)
    groups = [line for _, line in points.groupby("entry", sort=False)]
    if len(groups) > MOST_NAMED:
        groups = [points]
    findings = []
    for group in groups:
        best = _among_the_best(group, lower_is_better)
        if len(best) < len(group) and best.entry.nunique() == 1:
            values = best[result.parameter.name]
            described = " or ".join(f"**{result.parameter.describe(value)}**" for value in values)
            line = result.short_label(best.entry.iloc[0])
            findings.append((plain(line), described))
    extreme = "lowest" if lower_is_better else "highest"
    if not findings:
        return f"no value is clearly the {extreme}."
    (line, described), *others = findings
    subject = "the error" if measure in ERRORS else "the mean"
    sentences = f"{subject} for {line} is {extreme} at {described}."
    for line, described in others:
        sentences += f" For {line}, it is {extreme} at {described}."
    if len(findings) < len(groups):
        sentences += " Elsewhere no value is clearly best."
    return sentences


def _among_the_best(points: pd.DataFrame, lower_is_better: bool) -> pd.DataFrame:
    """All the points, unless some are clearly behind. With one seed, none can be."""
    means = points["mean"].to_numpy()
    margins = points.high.to_numpy() - means
    ranking = rank(means, margins, lower_is_better, may_win=np.ones(len(points), bool))
    if not ranking.behind.any():
        return points
    return points[ranking.best]
