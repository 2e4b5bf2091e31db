"""What a run has found, said of each of its snapshots."""

import numpy as np

from gridrl.declaring import is_linear
from gridrl.exact.chains import Chain, difference
from gridrl.experiments.scoring import Scorer, wrong_arrows
from gridrl.experiments.snapshots import Snapshot
from gridrl.experiments.training import Run
from gridrl.wording import counted, number


def found_by(scorer: Scorer, shot: Snapshot) -> str:
    run = scorer.run
    if run.diverged and shot is run.snapshots[-1]:
        found = _diverged(scorer, shot)
    elif scorer.predicts:
        found = _predicted(scorer, shot)
    else:
        found = _controlled(scorer, shot) + _estimate(run, shot)
    return f"{_extent(run, shot)}, {found}"


def _extent(run: Run, shot: Snapshot) -> str:
    done, wanted, unit = shot.episodes, run.settings["episodes"], "episode"
    if run.settings["total_steps"]:
        done, wanted, unit = int(run.steps[:done].sum()), run.settings["total_steps"], "step"
    where = ", on the new map" * (shot.world != run.first_world)
    if not run.complete and shot is run.snapshots[-1]:
        return f"**Partial result:** after {done:,} of {wanted:,} {unit}s{where}"
    return f"After {counted(done, unit)}{where}" if done else "Before training"


def _diverged(scorer: Scorer, shot: Snapshot) -> str:
    estimates = np.append(shot.table, shot.values)
    return (
        "the estimates **have diverged**, which ended the run. One has reached "
        f"{number(estimates[np.nanargmax(abs(estimates))], 3)}, while the start is truly worth "
        f"{number(scorer.exact().start_value)}."
    )


def _predicted(scorer: Scorer, shot: Snapshot) -> str:
    estimate = shot.world.model.start_value(shot.values)
    true_value = round(scorer.exact(shot.world).start_value, 12)  # so that a true 0 shows as 0
    error = f"The RMS error is {number(scorer.value_error(shot), 3)}."
    if is_linear(scorer.run.settings):  # as the curve and the fits have it
        error = f"Weighted by visits, the RMS error is {number(scorer.weighted_error(shot), 3)}."
    return (
        f"the start is estimated at **{number(estimate)}**, and its true value is "
        f"**{number(true_value)}**. {error}"
    )


def _controlled(scorer: Scorer, shot: Snapshot) -> str:
    model, exact = shot.world.model, scorer.exact(shot.world)
    value, best = scorer.policy_value(shot), exact.start_value
    gap = float(difference(np.array(best), np.array(value)))
    is_optimal = gap <= 1e-9 * abs(np.nan_to_num(best, posinf=0, neginf=0))
    stochastic = scorer.run.learner.learns_policy
    if is_optimal and not stochastic:
        found = "the agent has **found the best route**, with an expected return of "
        found += f"**{number(best)}**."
        if wrong := int(wrong_arrows(shot.arrows, exact)[model.has_choice].sum()):
            found += f" Away from that route, it still has {counted(wrong, 'wrong choice')}."
        return found
    found = f"the {'stochastic' if stochastic else 'greedy'} policy's expected return is "
    if number(value) != number(best):
        found += f"**{number(value)}**, against the optimum's **{number(best)}**"
    elif is_optimal:
        found += f"the optimum's, **{number(best)}**"
    else:
        found += f"only {number(gap, 2)} short of the optimum's **{number(best)}**"
    arrives = not model.can_end or Chain(model, shot.policy).arrives()
    return found + ("." if arrives else ", and it may never arrive.")


def _estimate(run: Run, shot: Snapshot) -> str:
    """REINFORCE has none without a baseline."""
    if np.isnan(estimate := shot.world.model.start_value(shot.values)):
        return ""
    bonuses = ", bonuses included" * bool(run.settings.get("bonus"))
    return f" The agent estimates the start at {number(estimate, 3)}{bonuses}."
