"""Why a run fell short, worked out from that run, and the setting that helps."""

from typing import Any, NamedTuple

import numpy as np

from gridrl.declaring import in_effect
from gridrl.exact.chains import Chain
from gridrl.experiments.scoring import Judge, Score, score
from gridrl.experiments.training import Run, train
from gridrl.wording import counted
from gridrl.worlds.describing import goals
from gridrl.worlds.features import TABLE, is_table

CLOSE = 0.05  # a run within this share of the optimum has succeeded
CLOSE_ESTIMATE = 0.25  # of the exact values' own size, for a prediction
TRIAL_WORK = 150_000  # the steps that may be spent on trying a remedy before it is offered

Remedy = dict[str, Any]


class Advice(NamedTuple):
    cause: str
    settings: Remedy  # one of the learner's own settings; empty if none that was tried helps


def diagnose(run: Run) -> Advice | None:
    """None if the run did well, was stopped before it could, or had no say in its experience."""
    judge = Judge(run)
    found = judge.score()
    if run.diverged:
        return Advice(
            _divergence(run), _first_that_helps(run, found, [{"features": TABLE}, {"alpha": 0.1}])
        )
    if not run.complete or run.experience or not _failed(judge, found):
        return None
    cause, remedies = _cause(judge, found)
    return Advice(cause, _first_that_helps(run, found, remedies))


def _divergence(run: Run) -> str:
    cause = "The estimates diverged, which stopped the run."
    if is_table(run.settings.get("features", TABLE)):
        return cause
    return f"{cause} With features, an update also moves the estimate in its own target."


def _failed(judge: Judge, found: Score) -> bool:
    exact = judge.model.from_grid(judge.exact.values)[judge.reachable]
    exact = exact[np.isfinite(exact)]
    if not len(exact):
        return False
    size = float(np.sqrt(np.mean(exact**2)))
    if judge.predicts:
        return found.value_error > CLOSE_ESTIMATE * size > 0
    start = judge.exact.start_value
    return found.gap > CLOSE * (abs(start) if np.isfinite(start) and start else size) + 1e-12


def _cause(judge: Judge, found: Score) -> tuple[str, list[Remedy]]:
    """The likeliest cause, with remedies in the order to try them."""
    run, settings, can_end = judge.run, judge.run.settings, judge.model.can_end
    episodes = counted(len(run.steps), "episode")
    truncated = can_end and run.cut.mean() > 0.5
    length = "total_steps" if settings["total_steps"] else "episodes"
    longer: Remedy = {length: 5 * settings[length]}
    higher_cap: Remedy = {"max_steps": 10 * settings["max_steps"]}
    defaults: list[Remedy] = [
        {name: run.learner.parameters[name].default}
        for name in ("epsilon", "alpha")
        if name in settings
    ]

    if not judge.predicts and _missed_the_goal(judge):
        optimism: Remedy = {"initial_value": max(float(judge.model.outcome_rewards.max()), 0.0)}
        remedies = [*[higher_cap] * bool(truncated), optimism, *defaults, longer]
        return f"The goal was never found in {episodes}.", remedies
    if run.world != run.first_world and not judge.predicts:
        cause = "The map changed, and the policy is short of the new map's optimum."
        return cause, [{"model": "last"}, {"bonus": 0.01}, {"epsilon": 0.3}, longer]
    if settings.get("bonus"):
        cause = "The bonus is part of Q, so the greedy policy seeks actions that are long untried."
        return cause, [{"bonus": 0.0}, longer]
    if "sampling" in in_effect(run.learner, settings):
        if settings["sampling"] == "ordinary":
            cause = "Ordinary sampling multiplies returns by weights from 0 to very large."
            return cause, [{"sampling": "weighted"}, longer]
        replay = run.replay(len(run.steps) - 1)
        if (used := len(replay) / len(replay.moves)) < 0.5:
            cause = f"Weights of 0 stopped the updates: {used:.0%} of the last episode was used."
            return cause, [{"behaviour": None}, longer]
    if not is_table(settings.get("features", TABLE)):
        cause = "Cells share their features, so the estimates cannot be right in all of them."
        return cause, [{"features": TABLE}, longer]
    if run.learner.learns_policy:
        cause = f"The policy is still short of the optimum after {episodes} of gradient steps."
        smaller = (
            {"alpha": settings["alpha"] / 10} if isinstance(settings["alpha"], float) else longer
        )
        return cause, [longer, smaller, {"baseline": True}]
    if truncated:
        cause = f"{run.cut.sum():,} of {episodes} were truncated by the step cap."
        return cause, [*defaults, higher_cap, {"epsilon": 0.3}, longer]
    alpha, epsilon = settings.get("alpha"), in_effect(run.learner, settings).get("epsilon")
    if (
        isinstance(alpha, float)
        and alpha >= 0.2
        and can_end
        and not (found.arrives or judge.predicts)
    ):
        cause = f"A constant α of {alpha:g} keeps Q noisy, so the greedy policy loops."
        return cause, [{"alpha": 0.1}, {"epsilon": f"{epsilon} to 0, power 3"}, longer]
    if isinstance(epsilon, float) and epsilon > 0 and _levelled_off(run):
        cause = f"The return has levelled off short of the optimum, with ε held at {epsilon:g}."
        return cause, [*defaults, {"epsilon": 0.0}, longer]
    return f"The estimates have not converged after {episodes}.", [longer, *defaults]


def _missed_the_goal(judge: Judge) -> bool:
    """Whether the optimal policy ends its episodes, and no episode ended at a goal."""
    model, cells = judge.model, goals(judge.run.world)
    arrives = not Chain(model, model.from_grid(judge.exact.policy)).trapped()[model.starts].any()
    return bool(cells) and arrives and not any(judge.run.endings[cell] for cell in cells)


def _levelled_off(run: Run) -> bool:
    """Whether the last quarter of the run earned what the quarter before it did."""
    third, last = np.array_split(run.returns, 4)[2:]
    return len(last) > 20 and abs(third.mean() - last.mean()) < 3 * last.std() / np.sqrt(len(last))


def _first_that_helps(run: Run, before: Score, remedies: list[Remedy]) -> Remedy:
    """Tries each on the same seed. One that takes too long to try is offered if none helps."""
    untried = []
    for change in remedies:
        [(name, value)] = change.items()
        if not _is_a_change(run, name, value):
            continue
        trial = None
        if run.work * (5 if name in ("episodes", "total_steps") else 1) <= TRIAL_WORK:
            trial = train(
                run.first_world,
                run.algorithm,
                budget=TRIAL_WORK,
                **run.settings | change | ({"episodes": value} if name == "total_steps" else {}),
            )
        if trial is None or not trial.complete:
            untried.append(change)
        elif run.diverged > trial.diverged or _shortfall(run, score(trial)) < _shortfall(
            run, before
        ):
            return change
    return untried[0] if untried else {}


def _shortfall(run: Run, found: Score) -> float:
    return found.value_error if run.learner.predicts else found.gap


def _is_a_change(run: Run, name: str, value: Any) -> bool:
    if name not in in_effect(run.learner, run.settings):
        return False
    try:
        # As objects, since NumPy 2.1 cannot compare a schedule's text with a number.
        proposed = np.array(run.learner.parameters[name].check(value), object)
        return not np.array_equal(proposed, run.settings[name])
    except ValueError:
        return False
