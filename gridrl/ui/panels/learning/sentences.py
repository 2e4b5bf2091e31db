"""What a run has found, said of each of its snapshots."""

import numpy as np

from gridrl.declaring import is_linear
from gridrl.exact.chains import Chain, difference
from gridrl.experiments.scoring import Scorer, wrong_arrows
from gridrl.experiments.snapshots import Snapshot
from gridrl.experiments.training import Run
from gridrl.wording import counted, number

OPTIMAL_WITHIN = 1e-9  # a policy is optimal if its return falls short by no more than this share


def found_by(scorer: Scorer, snapshot: Snapshot) -> str:
    """What the run had found by the time of this snapshot."""
    run = scorer.run
    if run.diverged and snapshot is run.snapshots[-1]:
        found = _divergence(scorer, snapshot)
    elif scorer.predicts:
        found = _prediction(scorer, snapshot)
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
    where = "" if snapshot.world == run.first_world else ", on the new map"
    if not run.complete and snapshot is run.snapshots[-1]:
        return f"**Partial result:** after {done:,} of {wanted:,} {unit}s{where}"
    if not done:
        return "Before training"
    return f"After {counted(done, unit)}{where}"


def _divergence(scorer: Scorer, snapshot: Snapshot) -> str:
    estimates = np.append(snapshot.table, snapshot.values)
    largest = estimates[np.nanargmax(abs(estimates))]
    return (
        "the estimates **have diverged**, which ended the run. One has reached "
        f"{number(largest, 3)}, while the start is truly worth "
        f"{number(scorer.exact().start_value)}."
    )


def _prediction(scorer: Scorer, snapshot: Snapshot) -> str:
    estimate = snapshot.world.model.start_value(snapshot.values)
    true_value = round(scorer.exact(snapshot.world).start_value, 12)  # so that a true 0 shows as 0
    if is_linear(scorer.run.settings):  # the curve and the fits weight their errors too
        weighted_error = number(scorer.weighted_error(snapshot), 3)
        error = f"Weighted by visits, the RMS error is {weighted_error}."
    else:
        error = f"The RMS error is {number(scorer.value_error(snapshot), 3)}."
    return (
        f"the start is estimated at **{number(estimate)}**, and its true value is "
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
    if is_optimal and not is_stochastic:
        return _best_route(scorer, snapshot)

    if number(value) != number(best):
        comparison = f"**{number(value)}**, against the optimum's **{number(best)}**"
    elif is_optimal:
        comparison = f"the optimum's, **{number(best)}**"
    else:  # the two returns differ, but look the same once rounded
        comparison = f"only {number(gap, 2)} short of the optimum's **{number(best)}**"
    model = snapshot.world.model
    if model.can_end and not Chain(model, snapshot.policy).arrives():
        comparison += ", and it may never arrive"
    kind = "stochastic" if is_stochastic else "greedy"
    return f"the {kind} policy's expected return is {comparison}."


def _best_route(scorer: Scorer, snapshot: Snapshot) -> str:
    exact = scorer.exact(snapshot.world)
    found = (
        "the agent has **found the best route**, with an expected return of "
        f"**{number(exact.start_value)}**."
    )
    is_wrong = wrong_arrows(snapshot.arrows, exact)
    wrong_count = int(is_wrong[snapshot.world.model.has_choice].sum())
    if wrong_count:
        found += f" Away from that route, it still has {counted(wrong_count, 'wrong choice')}."
    return found


def _start_estimate(run: Run, snapshot: Snapshot) -> str:
    estimate = snapshot.world.model.start_value(snapshot.values)
    if np.isnan(estimate):  # REINFORCE without a baseline estimates no values
        return ""
    bonuses = ", bonuses included" if run.settings.get("bonus") else ""
    return f" The agent estimates the start at {number(estimate, 3)}{bonuses}."
