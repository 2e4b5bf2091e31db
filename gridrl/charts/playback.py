"""Grids that play: sweeps, rounds, training, and the policy as a rule changes."""

from collections.abc import Sequence

import numpy as np

from gridrl.charts import grids, palette
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.scene import Scene, Span, on_map, value_span
from gridrl.checking.marking import best_actions
from gridrl.exact.chains import Chain, difference
from gridrl.exact.operators import greedy_on
from gridrl.experiments.planning import Plan
from gridrl.experiments.results import Result
from gridrl.experiments.scoring import Scorer, mistakes
from gridrl.experiments.snapshots import Snapshot, thinned
from gridrl.experiments.solving import RULE, Flips, evaluate
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.wording import counted, number
from gridrl.worlds.grid.world import World
from gridrl.worlds.naming import Board


def frame_count(world: World) -> int:
    """As many frames as keep the data sent to the browser near a megabyte."""
    return int(np.clip(60_000 // world.model.walls.size, 20, 80))


def snapshot_count(world: World) -> int:
    """As many tables as keep a run near two megabytes."""
    return int(np.clip(220_000 // world.model.rewards.size, 8, frame_count(world) * 3 // 4))


def _flipped(arrows: list[Array]) -> list[Array]:
    return [
        (now != before).any(axis=-1)
        for now, before in zip(arrows, arrows[:1] + arrows, strict=False)
    ]


def shown_iterations(plan: Plan) -> list[int]:
    """The entries of the history that get a frame. A policy's exact values follow its last."""
    shown = thinned(len(plan.state_history) - 1, frame_count(plan.world))
    return shown + shown[-1:] * plan.fixed_policy


def _skipped(shown: Sequence[int], frame: int, noun: str) -> str:
    gap = shown[frame] - shown[frame - 1] - 1 if frame else 0
    return f" ({counted(gap, noun)} skipped)" if gap > 0 else ""


def sweeps(plan: Plan, *, board: Board | None = None) -> Figure:
    """A plan's history. Policy iteration outlines the arrows that each round changed."""
    scene, model, history = Scene(board or plan.world), plan.world.model, plan.state_history
    last, grid, shown = len(history) - 1, model.to_grid, shown_iterations(plan)
    values = [grid(history[k]) for k in shown]
    changes = [grid(difference(history[k], history[max(k - 1, 0)])) for k in shown]
    if policies := plan.round_policies:
        flips = _flipped([grid(policy) for policy in policies])
        arrows = [*(grid(policies[k]) for k in shown[:-1]), plan.arrows]
        scene.arrows(arrows, [flips[k] for k in shown])
        scene.params["mark_colour"] = palette.ACCENT
        notes = [
            f"{counted(int(flips[k].sum()), 'arrow')} changed" if k else "the starting policy"
            for k in shown
        ]
        titles = [
            f"Round {k + 1} of {last + 1}{_skipped(shown, at, 'round')}"
            for at, k in enumerate(shown)
        ]
    else:
        arrows = [grid(greedy_on(model, history[k])) for k in shown]
        if plan.fixed_policy:
            arrows[-1] = best_actions(evaluate(plan.world, plan.policy))
        scene.arrows(arrows)
        notes = [
            f"largest change {number(plan.changes[k - 1], 3)}" if k else "all values are 0"
            for k in shown
        ]
        titles = [
            f"Sweep {k:,} of {last:,}{_skipped(shown, at, 'sweep')}" for at, k in enumerate(shown)
        ]
    if plan.fixed_policy:
        values[-1], changes[-1] = (
            evaluate(plan.world, plan.policy).values,
            np.zeros(plan.world.shape),
        )
        titles[-1], notes[-1] = "The exact values", "from a linear solve"
        notes = [f"{note}. The arrows are greedy on these values" for note in notes]
    # A starting policy can be far worse than the rest, and would wash them out.
    scene.values(values, value_span(plan.world, *values[-2 if policies else 0 :]))
    scene.changes(changes)
    return scene.figure(
        captions=[[[f"{title}: {note}"]] for title, note in zip(titles, notes, strict=True)]
    )


def shown_values(run: Run, shot: Snapshot) -> Array:
    """The estimates, or for a learner of a policy, which may have none, that policy's values."""
    model = shot.world.model
    if run.learner.learns_policy:
        return model.to_grid(Chain(model, shot.policy).exact_values(shot.world.gamma).values)
    return model.to_grid(np.where(shot.known, shot.values, np.nan))


def _training_scene(run: Run, board: Board | None, title: str) -> Scene:
    scene = Scene(on_map(board, run.snapshots[0].world), title)
    scene.maps([shot.world for shot in run.snapshots])
    return scene


def _training_captions(run: Run) -> list[Caption]:
    shown, steps = [shot.episodes for shot in run.snapshots], np.append(0, run.steps.cumsum())
    captions: list[Caption] = []
    for frame, shot in enumerate(run.snapshots):
        text = f"Episode {shot.episodes:,} of {shown[-1]:,}{_skipped(shown, frame, 'episode')}"
        if run.settings["total_steps"]:
            text = f"Step {steps[shot.episodes]:,} of {steps[-1]:,}"
        captions.append([[text + ", on the new map" * (shot.world != run.first_world)]])
    return captions


def training(
    run: Run, *, span: Span | None = None, exact: Result | None = None, board: Board | None = None
) -> Figure:
    """A run's snapshots. Train with `snapshots=60` to have some.

    Arrows that are not among those of `exact` are outlined. An earlier map has its own optimum.
    """
    learner, shots = run.learner, run.snapshots
    shows = "its policy's values" if learner.learns_policy else "estimates"
    scene = _training_scene(run, board, f"{learner.title}: {shows}")
    values = [shown_values(run, shot) for shot in shots]
    scene.values(values, span or value_span(run.world, values[-1]))
    if not learner.predicts:
        arrows = [shot.world.model.to_grid(shot.arrows) for shot in shots]
        wrong = []
        if exact:
            scorer = Scorer(run)
            optima = [exact if shot.world == run.world else scorer.at(shot).exact for shot in shots]
            wrong = list(map(mistakes, arrows, optima))
        scene.arrows(arrows, wrong)
    if learner.learns_policy:
        scene.probabilities([shot.world.model.to_grid(shot.policy) for shot in shots])
    return scene.figure(captions=_training_captions(run))


def exact_answer(run: Run, *, span: Span, board: Board | None = None) -> Figure:
    """What a run is held against. If the map changed, it plays along with `training`."""
    scorer = Scorer(run)
    title = "The policy's true values" if scorer.predicts else "The optimum: true values"
    if run.snapshots[0].world == run.world:
        return grids.values(scorer.exact, title, span=span, board=board)
    scene = _training_scene(run, board, title)
    answers = [scorer.at(shot).exact for shot in run.snapshots]
    scene.values([answer.values for answer in answers], span)
    scene.arrows([answer.arrows for answer in answers])
    return scene.figure(captions=_training_captions(run))


def flips(found: Flips, rule: str, *, board: Board | None = None) -> Figure:
    """Each optimal policy in turn, valued at the middle of its range, with the flips outlined."""
    optima = [stretch.optimum for stretch in found.stretches]
    scene, arrows = Scene(board or optima[0].world), [optimum.arrows for optimum in optima]
    values = [optimum.values for optimum in optima]
    scene.values(values, value_span(scene.world, *values))
    scene.arrows(arrows, _flipped(arrows))
    scene.params["mark_colour"] = palette.ACCENT
    captions = [
        [
            [
                (
                    f"Policy {index} of {len(optima)}: {RULE.options[rule].lower()} from "
                    f"{number(s.low)} to {number(s.high)}"
                )
            ]
        ]
        for index, s in enumerate(found.stretches, 1)
    ]
    return scene.figure(captions=captions, opening=0)
