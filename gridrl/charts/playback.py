"""Grids that play: sweeps, rounds, training, and the policy as a rule changes."""

from collections.abc import Sequence

import numpy as np

from gridrl.charts import palette
from gridrl.charts.figure import Figure
from gridrl.charts.grids import known_values
from gridrl.charts.scene import Scene, Span, value_span
from gridrl.exact.evaluation import evaluate
from gridrl.exact.flips import RULE, Flips
from gridrl.exact.operators import greedy_on
from gridrl.exact.results import Result, difference
from gridrl.experiments.planning import Plan
from gridrl.experiments.scoring import mistakes
from gridrl.experiments.training import Run, thinned
from gridrl.wording import counted, number
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.world import World


def frame_count(world: World) -> int:
    """As many frames as keep the data sent to the browser near a megabyte."""
    return int(np.clip(60_000 // model_of(world).walls.size, 20, 80))


def snapshot_count(world: World) -> int:
    """As many tables as keep a run near two megabytes."""
    return int(np.clip(220_000 // model_of(world).rewards.size, 8, frame_count(world) * 3 // 4))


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
    scene, model, history = Scene(board or plan.world), model_of(plan.world), plan.state_history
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
        scene.arrows(
            [
                plan.arrows if plan.fixed_policy else grid(greedy_on(model, history[k]))
                for k in shown
            ]
        )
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
    # A starting policy can be far worse than the rest, and would wash them out.
    scene.values(values, value_span(plan.world, *values[-2 if policies else 0 :]))
    scene.changes(changes)
    return scene.figure(
        captions=[[[f"{title}: {note}"]] for title, note in zip(titles, notes, strict=True)]
    )


def training(
    run: Run, *, span: Span | None = None, exact: Result | None = None, board: Board | None = None
) -> Figure:
    """A run's snapshots. Train with `snapshots=60` to have some."""
    scene = Scene(board or run.world, f"{run.learner.title}: estimates")
    shots, grid = run.snapshots, model_of(run.world).to_grid
    values = [grid(np.where(shot.known, shot.values, np.nan)) for shot in shots]
    scene.values(values, span or value_span(run.world, known_values(run)))
    if not run.learner.predicts:
        arrows = [grid((shot.policy > 0) & shot.known[:, None]) for shot in shots]
        scene.arrows(arrows, [mistakes(frame, exact) for frame in arrows] if exact else ())
    shown, total = [shot.episodes for shot in shots], len(run.steps)
    captions = [
        [[f"Episode {episodes:,} of {total:,}{_skipped(shown, frame, 'episode')}"]]
        for frame, episodes in enumerate(shown)
    ]
    return scene.figure(captions=captions)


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
