"""The panels of a comparison. Each title carries a verdict on the one run that its panel draws."""

import numpy as np

from gridrl.charts import palette
from gridrl.charts.figure import Figure
from gridrl.charts.grid.scene import GridScene
from gridrl.charts.mistakes import mistakes
from gridrl.charts.palette import Span
from gridrl.charts.scenes import scene_of
from gridrl.experiments.remarks import should_arrive
from gridrl.experiments.results import Result
from gridrl.experiments.solving import solve
from gridrl.experiments.trials import Entry, Trial
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld


def exact(answer: Result, title: str, span: Span, routes: bool) -> Figure:
    """The optimum, or a fixed policy's values. With `routes`, optimal routes replace the values."""
    scene = scene_of(answer.world, title)
    if isinstance(scene, GridScene):
        scene.thin_out(keeps_labels=True)
    scene.values([answer.by_state.values], span)
    scene.action_values([answer.by_state.q])
    if answer.fixed_policy:
        scene.arrows([answer.by_state.arrows])
        scene.verdict(["Exact"], palette.OPTIMUM)
        return scene.figure()

    scene.optimum([answer])
    scene.verdict([f"Earns {number(answer.start_value, 3)}"], palette.OPTIMUM)
    if routes:
        scene.optimal_routes(answer)
    return scene.figure()


def learned(entry: Entry, trial: Trial, colour: str, span: Span, routes: bool) -> Figure:
    """What one seed of an entry ended with. The trial must have kept its result."""
    result = trial.result
    assert result is not None
    tables = result.by_state
    title = f"{entry.label} (diverged)" if trial.diverged else entry.label
    scene = scene_of(result.world, title)
    if isinstance(scene, GridScene):
        scene.thin_out(keeps_labels=False)  # the exact answer's grid has them
    scene.values([tables.known_values], span)
    if entry.learner.predicts:
        scene.arrows([tables.arrows])
        error = number(trial.score.value_error, 3)
        scene.verdict([f"Seed {trial.seed}", f"RMS error {error}"], colour)
        return scene.figure()

    optimum = solve(result.world)
    if not entry.learner.learns_policy:
        scene.action_values([tables.q])
    scene.policy([tables.policy], [tables.arrows], colour, [optimum])
    scene.verdict([_earnings(trial, optimum), _judgement(trial, result, optimum)], colour)
    if routes:
        scene.optimal_routes(optimum)
    if entry.learner.learns_policy:
        scene.probabilities([tables.policy])
    return scene.figure()


def _earnings(trial: Trial, optimum: Result) -> str:
    value = trial.score.policy_value
    if np.isnan(value):  # it earns +∞ from some states, and −∞ from others
        return f"Seed {trial.seed} has no defined return"
    is_tiny = 0 < abs(value) < 1e-3 * abs(optimum.start_value)
    amount = "about 0" if is_tiny else number(value, 3)
    return f"Seed {trial.seed} earns {amount}"


def has_best_route(world: AnyWorld) -> bool:
    """Whether to earn the optimum is to take the best route from one start to an end."""
    return world.layout.has_routes and len(world.model.starts) == 1 and should_arrive(world)


def _judgement(trial: Trial, result: Result, optimum: Result) -> str:
    """That the policy is optimal, or else the worst that can be said of it."""
    found = mistakes(result.world, result.by_state.policy, result.by_state.arrows, optimum)
    wrong = int(found.wrong.any(axis=1).sum())
    if wrong and optimum.start_value == np.inf:  # then a mistake's cost cannot be measured
        return counted(wrong, "mistake")
    if trial.is_optimal:
        if not wrong:
            return "✓ optimal"
        # Its wrong choices are in states that it never reaches.
        return "✓ best route" if has_best_route(result.world) else "✓ best return"
    if not trial.score.arrives and should_arrive(result.world):
        return "can loop for ever"
    costly = int(found.costly.sum())
    if 0 < costly < wrong:
        return f"{wrong:,} mistakes, {costly:,} costly"
    if costly:
        return counted(costly, "costly mistake")
    return f"{number(trial.score.gap, 2)} short"
