"""The panels of a comparison. Each title carries a verdict on the one run that it draws."""

from typing import cast

import numpy as np

from gridrl.charts import palette
from gridrl.charts.figure import Figure
from gridrl.charts.mistakes import mistakes
from gridrl.charts.palette import Span
from gridrl.charts.scenes import scene_of
from gridrl.experiments.results import Result
from gridrl.experiments.solving import solve
from gridrl.experiments.trials import Entry, Trial
from gridrl.wording import counted, number


def exact(answer: Result, title: str, span: Span, routes: bool) -> Figure:
    """The optimum, or a fixed policy's values. With `routes`, those take the numbers' place."""
    scene = scene_of(answer.world, title)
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
    """What one seed of an entry ended with."""
    result = cast(Result, trial.result)
    title, tables = entry.label + " (diverged)" * trial.diverged, result.by_state
    scene = scene_of(result.world, title)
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
    scene.verdict(_verdict(trial, result, optimum), colour)
    if routes:
        scene.optimal_routes(optimum)
    if entry.learner.learns_policy:
        scene.probabilities([tables.policy])
    return scene.figure()


def _verdict(trial: Trial, result: Result, optimum: Result) -> list[str]:
    value, tables = trial.score.policy_value, result.by_state
    is_tiny = 0 < abs(value) < 1e-3 * abs(optimum.start_value)
    earns = f"Seed {trial.seed} earns {'about 0' if is_tiny else number(value, 3)}"
    if np.isclose(value, optimum.start_value, rtol=1e-9, atol=1e-12):
        return [earns, "✓ optimal"]
    if result.world.model.can_end and not trial.score.arrives:
        return [earns, "may never arrive"]
    costly = int(mistakes(result.world, tables.policy, tables.arrows, optimum).costly.sum())
    if costly:
        return [earns, counted(costly, "costly mistake")]
    return [earns, f"{number(trial.score.gap, 2)} short"]
