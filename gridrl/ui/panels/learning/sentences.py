"""What a run has found, said of each of its snapshots."""

import numpy as np

from gridrl.charts.side_by_side import has_best_route
from gridrl.declaring import is_linear
from gridrl.exact.chains import Chain, difference
from gridrl.experiments.remarks import from_where, should_arrive
from gridrl.experiments.scoring import Scorer, wrong_arrows
from gridrl.experiments.snapshots import Snapshot
from gridrl.experiments.training import Run
from gridrl.ui import show
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld

OPTIMAL_WITHIN = 1e-9  # a policy is optimal if its return falls short by no more than this share


def found_by(scorer: Scorer, snapshot: Snapshot) -> str:
    """What the run had found by the time of this snapshot."""
    run = scorer.run
    if run.diverged and snapshot is run.snapshots[-1]:
        found = _divergence(scorer, snapshot)
    elif scorer.predicts:
        found = _prediction(scorer, snapshot)
    elif run.world.rules.is_bandit:
        found = _favourite_arm(scorer, snapshot)
    else:
        found = _policy(scorer, snapshot) + _start_estimate(run, snapshot)
    return f"{_when(run, snapshot)}, {found}"


def _when(run: Run, snapshot: Snapshot) -> str:
    if run.settings["total_steps"]:
        unit = "step"
        done = int(run.steps[: snapshot.episodes].sum())
        wanted = run.settings["total_steps"]
    else:
        unit = "episode"
        done = snapshot.episodes
        wanted = run.settings["episodes"]
    if run.world.rules.is_bandit:
        unit = "pull"
    where = "" if snapshot.world == run.first_world else ", on the new map"
    if not run.complete and snapshot is run.snapshots[-1]:
        return f"**Partial result:** after {done:,} of {wanted:,} {unit}s{where}"
    if not done:
        return "Before training"
    return f"After {counted(done, unit)}{where}"


def _has_one_start(world: AnyWorld) -> bool:
    return len(world.model.starts) == 1


def _averaged(world: AnyWorld) -> str:
    """Words to follow a start value, if it is a mean."""
    if _has_one_start(world):
        return ""
    return f" {from_where(world)}"


def _divergence(scorer: Scorer, snapshot: Snapshot) -> str:
    estimates = np.append(snapshot.table, snapshot.values)
    largest = estimates[np.nanargmax(abs(estimates))]
    world = snapshot.world
    truth = "the start is truly worth"
    if not _has_one_start(world):
        truth = f"the true value {from_where(world)} is"
    return (
        "the estimates **have diverged**, which ended the run. One has reached "
        f"{number(largest, 3)}, while {truth} {number(scorer.exact().start_value)}."
    )


def _prediction(scorer: Scorer, snapshot: Snapshot) -> str:
    estimate = snapshot.world.model.start_value(snapshot.values)
    true_value = round(scorer.exact(snapshot.world).start_value, 12)  # so that a true 0 shows as 0
    if is_linear(scorer.run.settings):  # the curve and the fits weight their errors too
        weighted_error = number(scorer.weighted_error(snapshot), 3)
        error = f"Weighted by visits, the RMS error is {weighted_error}."
    else:
        error = f"The RMS error is {number(scorer.value_error(snapshot), 3)}."
    subject = "the start"
    if snapshot.world.rules.is_bandit:
        subject = "a pull's mean reward"
    elif not _has_one_start(snapshot.world):
        subject = f"the value {from_where(snapshot.world)}"
    return (
        f"{subject} is estimated at **{number(estimate)}**, and its true value is "
        f"**{number(true_value)}**. {error}"
    )


def _policy(scorer: Scorer, snapshot: Snapshot) -> str:
    """How the policy's expected return compares with the optimum's."""
    value = scorer.policy_value(snapshot)
    best = scorer.exact(snapshot.world).start_value
    gap = float(difference(np.array(best), np.array(value)))
    scale = abs(best) if np.isfinite(best) else 0
    is_optimal = gap <= OPTIMAL_WITHIN * scale
    is_stochastic = scorer.run.learner.learns_policy
    kind = "stochastic" if is_stochastic else "greedy"
    if np.isnan(value):
        return f"the {kind} policy has no expected return, as it can earn both +∞ and −∞."
    if value == np.inf:  # many policies earn that, so it does not show that this one is optimal
        return f"the {kind} policy earns **+∞**, as the optimum does. Lower γ to tell them apart."
    if is_optimal and not is_stochastic:
        return _optimal_policy(scorer, snapshot)

    if number(value) != number(best):
        comparison = f"**{number(value)}**, against the optimum's **{number(best)}**"
    elif is_optimal:
        comparison = f"the optimum's, **{number(best)}**"
    else:  # the two returns differ, but look the same once rounded
        comparison = f"only {number(gap, 2)} short of the optimum's **{number(best)}**"
    world = snapshot.world
    if (
        not is_optimal
        and should_arrive(world)
        and not Chain(world.model, snapshot.policy).arrives()
    ):
        comparison += ", and it can loop for ever"
    return f"the {kind} policy's expected return{_averaged(world)} is {comparison}."


def _optimal_policy(scorer: Scorer, snapshot: Snapshot) -> str:
    world = snapshot.world
    exact = scorer.exact(world)
    if has_best_route(world):
        subject = "the best route"
        elsewhere = "Away from that route"
    else:
        subject = "an optimal policy"
        elsewhere = "Where it never goes"
    found = (
        f"the agent has **found {subject}**, with an expected return of "
        f"**{number(exact.start_value)}**{_averaged(world)}."
    )
    is_wrong = wrong_arrows(snapshot.arrows, exact)
    wrong_count = int(is_wrong[world.model.has_choice].sum())
    if wrong_count:
        found += f" {elsewhere}, it still has {counted(wrong_count, 'wrong choice')}."
    return found


def _start_estimate(run: Run, snapshot: Snapshot) -> str:
    estimate = snapshot.world.model.start_value(snapshot.values)
    if np.isnan(estimate):  # REINFORCE without a baseline estimates no values
        return ""
    bonuses = ", bonuses included" if run.settings.get("bonus") else ""
    if _has_one_start(snapshot.world):
        return f" The agent estimates the start at {number(estimate, 3)}{bonuses}."
    return f" The agent's own estimate is {number(estimate, 3)}{bonuses}."


def _favourite_arm(scorer: Scorer, snapshot: Snapshot) -> str:
    """The arm that the policy is likeliest to pull, and how it compares with the best arm."""
    [means] = scorer.exact().by_state.q
    [chances] = snapshot.policy
    best = np.nanmax(means)
    favourites = np.flatnonzero(chances == chances.max())
    if len(favourites) > 1:
        return (
            f"the agent has no favourite, as **{len(favourites)} arms** tie. "
            f"The best arm's true mean is **{number(best)}**."
        )

    [arm] = favourites
    name = snapshot.world.names.actions[arm]
    if snapshot is scorer.run.snapshots[-1]:  # only the last sentence is read as Markdown
        name = show.plain(name)
    if scorer.run.learner.learns_policy:
        belief = f"pulls with probability **{number(chances[arm], 3)}**"
    else:
        belief = f"estimates at **{number(snapshot.table[0, arm])}**"
    if means[arm] == best:
        verdict = "and no arm is better"
    elif number(means[arm]) == number(best):  # the two differ, but look the same once rounded
        verdict = f"only {number(best - means[arm], 2)} short of the best arm's"
    else:
        verdict = f"against the best arm's **{number(best)}**"
    return (
        f"the agent prefers **arm {name}**, which it {belief}. "
        f"Its true mean is **{number(means[arm])}**, {verdict}."
    )
