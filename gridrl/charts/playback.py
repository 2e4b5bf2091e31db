"""Figures that play: sweeps, rounds, training, and the policy as a rule changes."""

from itertools import pairwise

import numpy as np

from gridrl.charts import palette
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.palette import Span
from gridrl.charts.scenes import Scene, scene_of, value_span
from gridrl.checking.marking import best_actions
from gridrl.exact.chains import difference, policy_values
from gridrl.exact.operators import greedy_on
from gridrl.experiments.planning import Plan
from gridrl.experiments.results import Result
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.snapshots import Snapshot
from gridrl.experiments.solving import RULE, Flips, evaluated
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld


def frame_count(world: AnyWorld) -> int:
    """As many frames as keep the data sent to the browser near a megabyte."""
    return int(np.clip(60_000 // len(world.places), 20, 80))


def snapshot_count(world: AnyWorld) -> int:
    """As many tables as keep a run near two megabytes, and quick to score."""
    most = 16 if world.model.is_full else frame_count(world) * 3 // 4
    return int(np.clip(220_000 // world.model.rewards.size, 8, most))


def _flipped(arrows: list[Array]) -> list[Array]:
    return [(now != before).any(axis=-1) for before, now in pairwise([arrows[0], *arrows])]


def shown_iterations(plan: Plan) -> list[int]:
    """The entries of the history that get a frame. A policy's exact values follow its last."""
    shown = plan.sampled(frame_count(plan.world))
    return shown + shown[-1:] * plan.fixed_policy


def sweeps(plan: Plan) -> Figure:
    """A plan's history. Policy iteration outlines the arrows that each round changed."""
    scene, history, shown = scene_of(plan.world), plan.state_history, shown_iterations(plan)
    values = [history[k] for k in shown]
    changes = [difference(history[k], history[max(k - 1, 0)]) for k in shown]
    if policies := plan.round_policies:
        noun, first, flips = "round", 1, _flipped(list(policies))
        arrows = [*(policies[k] for k in shown[:-1]), plan.by_state.arrows]
        outlined = [flips[k] for k in shown]
        notes = [f"{counted(int(flip.sum()), 'choice')} changed" for flip in outlined]
        notes[0] = "the starting policy"
    else:
        noun, first, outlined = "sweep", 0, []
        arrows = [greedy_on(plan.world.model, V) for V in values]
        notes = [
            f"largest change {number(plan.changes[k - 1], 3)}" if k else "all values are 0"
            for k in shown
        ]
    titles = [f"{noun.capitalize()} {k + first:,} of {plan.iterations:,}" for k in shown]
    if plan.fixed_policy:
        exact = evaluated(plan.world, plan.by_state.policy)
        values[-1], arrows[-1] = exact.by_state.values, best_actions(exact)
        changes[-1] = np.zeros_like(changes[-1])
        titles[-1], notes[-1] = "The exact values", "from a linear solve"
        notes = [f"{note}. The arrows are greedy on these values" for note in notes]
    scene.arrows(arrows, outlined, palette.ACCENT)
    # A starting policy can be far worse than the rest, and would wash them out.
    scene.values(values, value_span(plan.world, *values[-2 if policies else 0 :]))
    scene.changes(changes)
    captions = [[[f"{title}: {note}"]] for title, note in zip(titles, notes, strict=True)]
    return scene.figure(captions=captions)


def shown_values(run: Run, shot: Snapshot) -> Array:
    """The estimates, or for a learner of a policy, which may have none, that policy's values."""
    if run.learner.learns_policy:
        return policy_values(shot.world.model, shot.policy)
    return np.where(shot.known, shot.values, np.nan)


def _training_scene(run: Run, title: str) -> Scene:
    scene = scene_of(run.snapshots[0].world, title)
    scene.worlds([shot.world for shot in run.snapshots])
    return scene


def _training_captions(run: Run) -> list[Caption]:
    steps = np.append(0, run.steps.cumsum())
    captions: list[Caption] = []
    for shot in run.snapshots:
        text = f"Episode {shot.episodes:,} of {len(run.steps):,}"
        if run.settings["total_steps"]:
            text = f"Step {steps[shot.episodes]:,} of {steps[-1]:,}"
        captions.append([[text + ", on the new map" * (shot.world != run.first_world)]])
    return captions


def training(run: Run, *, span: Span | None = None, exact: Result | None = None) -> Figure:
    """A run's snapshots. Train with `snapshots=60` to have some.

    Arrows that are not among those of `exact` are red. An earlier map has its own optimum.
    """
    learner, shots = run.learner, run.snapshots
    shows = "its policy's values" if learner.learns_policy else "estimates"
    scene = _training_scene(run, f"{learner.title}: {shows}")
    values = [shown_values(run, shot) for shot in shots]
    scene.values(values, span or value_span(run.world, values[-1]))
    if not learner.predicts:
        scorer, [colour] = Scorer(run), palette.line_colours([learner.title])
        optima = [scorer.exact(shot.world) for shot in shots] if exact else []
        optima = [exact if exact and best.world == run.world else best for best in optima]
        policies, arrows = [shot.policy for shot in shots], [shot.arrows for shot in shots]
        scene.policy(policies, arrows, colour, optima)
    if learner.learns_policy:
        scene.probabilities([shot.policy for shot in shots])
    elif not learner.predicts:
        scene.action_values([shot.table for shot in shots])
    return scene.figure(captions=_training_captions(run))


def exact_answer(run: Run, *, span: Span) -> Figure:
    """What a run is held against. If the map changed, it plays along with `training`."""
    scorer = Scorer(run)
    title = "The policy's true values" if scorer.predicts else "The optimum, by value iteration"
    changes = run.snapshots[0].world != run.world
    scene = _training_scene(run, title) if changes else scene_of(run.world, title)
    scene.may_be_clicked = False
    answers = [scorer.exact(shot.world) for shot in run.snapshots[0 if changes else -1 :]]
    scene.values([answer.by_state.values for answer in answers], span)
    scene.action_values([answer.by_state.q for answer in answers])
    if scorer.predicts:
        scene.arrows([answer.by_state.arrows for answer in answers])
    else:
        scene.optimum(answers)
    return scene.figure(captions=_training_captions(run) if changes else ())


def flips(found: Flips, rule: str) -> Figure:
    """Each optimal policy in turn, valued at one point of its range, with the flips outlined."""
    optima = [interval.optimum for interval in found.intervals]
    values = [optimum.by_state.values for optimum in optima]
    arrows = [optimum.by_state.arrows for optimum in optima]
    scene, varied = scene_of(optima[0].world), RULE.options[rule].lower()
    scene.values(values, value_span(optima[0].world, *values))
    scene.arrows(arrows, _flipped(arrows), palette.ACCENT)
    captions = []
    for index, (low, high, optimum) in enumerate(found.intervals, 1):
        extent = f"{varied} from {number(low)} to {number(high)}"
        valued = f"valued at {number(getattr(optimum.world, rule))}"
        captions.append([[f"Policy {index} of {len(optima)}: {extent}, {valued}"]])
    return scene.figure(captions=captions, opening=0)
