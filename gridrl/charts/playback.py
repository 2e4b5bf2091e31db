"""Figures that play: sweeps, rounds, training, and the policy as a rule changes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gridrl.charts import palette
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.palette import Span
from gridrl.charts.scene import Scene
from gridrl.charts.scenes import scene_of, value_span
from gridrl.checking.marking import best_actions
from gridrl.exact.chains import difference, policy_values
from gridrl.exact.operators import greedy_on
from gridrl.experiments.planning import Plan
from gridrl.experiments.remarks import noting_partial
from gridrl.experiments.results import Result
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.snapshots import Snapshot
from gridrl.experiments.solving import Flips, evaluated
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.episodes import episode_labels


def frame_count(world: AnyWorld) -> int:
    """As many frames as keep the data sent to the browser near a megabyte."""
    return int(np.clip(60_000 // len(world.places), 20, 80))


def snapshot_count(world: AnyWorld) -> int:
    """As many snapshots as keep a run near two megabytes, and quick to score."""
    most = 16 if world.model.is_full else frame_count(world) * 3 // 4
    return int(np.clip(220_000 // world.model.rewards.size, 8, most))


def _flipped(arrows: list[Array]) -> list[Array]:
    """For each frame, the states whose arrows differ from the frame before. The first has none."""
    return [(now != before).any(axis=-1) for before, now in pairwise([arrows[0], *arrows])]


# Planning


class _Iteration(NamedTuple):
    """What one frame of a plan shows."""

    title: str
    note: str
    values: Array
    change: Array
    arrows: Array


def shown_iterations(plan: Plan) -> list[int]:
    """The index in the plan's history of each frame.

    A fixed policy's exact values get one more frame, which repeats the last index.
    """
    shown = plan.sampled(frame_count(plan.world))
    if plan.fixed_policy:
        return [*shown, shown[-1]]
    return shown


def sweeps(plan: Plan) -> Figure:
    """A plan's history. Policy iteration outlines the arrows that each round changed."""
    shown = shown_iterations(plan)
    if plan.round_policies:
        flipped = _flipped(list(plan.round_policies))
        outlined = [flipped[k] for k in shown]
        frames = [_round(plan, k, flipped[k]) for k in shown]
    else:
        outlined = []
        frames = [_sweep(plan, k) for k in shown]
    ending = ""
    if plan.fixed_policy:
        frames[-1] = _exact_values(plan)
        ending = ". The arrows are greedy on these values"
    else:
        frames[-1] = frames[-1]._replace(arrows=plan.by_state.arrows)

    values = [frame.values for frame in frames]
    # A starting policy can be far worse than the last policies, and would wash out their colours.
    coloured = values[-2:] if plan.round_policies else values
    scene = scene_of(plan.world)
    scene.arrows([frame.arrows for frame in frames], outlined, palette.ACCENT)
    scene.values(values, value_span(plan.world, *coloured))
    scene.changes([frame.change for frame in frames])
    captions = [[[f"{frame.title}: {frame.note}{ending}"]] for frame in frames]
    return scene.figure(captions=captions)


def _change(plan: Plan, k: int) -> Array:
    """How much each value changed in iteration k. Nothing has changed at k = 0."""
    return difference(plan.state_history[k], plan.state_history[max(k - 1, 0)])


def _sweep(plan: Plan, k: int) -> _Iteration:
    title = f"Sweep {k:,} of {plan.iterations:,}"
    if k == 0:
        note = "all values are 0"
    else:
        note = f"largest change {number(plan.changes[k - 1], 3)}"
    values = plan.state_history[k]
    return _Iteration(title, note, values, _change(plan, k), greedy_on(plan.world.model, values))


def _round(plan: Plan, k: int, flipped: Array) -> _Iteration:
    title = f"Round {k + 1:,} of {plan.iterations:,}"
    if k == 0:
        note = "the starting policy"
    else:
        note = f"a new action in {counted(int(flipped.sum()), f'marked {plan.world.names.noun}')}"
    return _Iteration(title, note, plan.state_history[k], _change(plan, k), plan.round_policies[k])


def _exact_values(plan: Plan) -> _Iteration:
    exact = evaluated(plan.world, plan.by_state.policy)
    values = exact.by_state.values
    no_change = np.zeros_like(values)
    arrows = best_actions(exact)
    return _Iteration("The exact values", "from a linear solve", values, no_change, arrows)


def flips(found: Flips, rule: str) -> Figure:
    """Each optimal policy in turn, valued at one point of its range, with the flips outlined."""
    optima = [interval.optimum for interval in found.intervals]
    values = [optimum.by_state.values for optimum in optima]
    arrows = [optimum.by_state.arrows for optimum in optima]
    world = optima[0].world
    scene = scene_of(world)
    scene.values(values, value_span(world, *values))
    scene.arrows(arrows, _flipped(arrows), palette.ACCENT)

    varied = found.intervals[0].optimum.world.rules.variable[rule].lower()
    captions = []
    for index, (low, high, optimum) in enumerate(found.intervals, 1):
        extent = f"best for a {varied} from {number(low)} to {number(high)}"
        drawn = f"drawn at {number(optimum.world.rules.value_of(rule))}"
        captions.append([[f"Policy {index} of {len(optima)}: {extent} ({drawn})"]])
    return scene.figure(captions=captions, opening=0)


# Training


def shown_values(run: Run, shot: Snapshot) -> Array:
    """The estimates. A learner of a policy may have none, so its policy's values are shown."""
    if run.learner.learns_policy:
        return policy_values(shot.world.model, shot.policy)
    return np.where(shot.known, shot.values, np.nan)


def training(run: Run, *, span: Span | None = None, exact: Result | None = None) -> Figure:
    """A run's snapshots. Train with `snapshots=60` to have some.

    Arrows that are not among those of `exact` are red. An earlier map has its own optimum.
    """
    learner = run.learner
    subject = "its policy's values" if learner.learns_policy else "estimates"
    scene = _training_scene(run, noting_partial(run, f"{learner.title}: {subject}"))
    values = [shown_values(run, shot) for shot in run.snapshots]
    scene.values(values, span or value_span(run.world, values[-1]))
    if not learner.predicts:
        policies = [shot.policy for shot in run.snapshots]
        arrows = [shot.arrows for shot in run.snapshots]
        [colour] = palette.line_colours([learner.title])
        optima = _optima(run, exact) if exact else []
        scene.policy(policies, arrows, colour, optima)
    if learner.learns_policy:
        scene.probabilities([shot.policy for shot in run.snapshots])
    elif not learner.predicts:
        scene.action_values([shot.table for shot in run.snapshots])
    return scene.figure(captions=_training_captions(run))


def _optima(run: Run, exact: Result) -> list[Result]:
    """What each snapshot is judged by: `exact` on the last map, or an earlier map's optimum."""
    scorer = Scorer(run)
    optima = [scorer.exact(shot.world) for shot in run.snapshots]
    return [exact if optimum.world == run.world else optimum for optimum in optima]


def exact_answer(run: Run, *, span: Span) -> Figure:
    """What a run is compared with. If the map changed, this figure plays along with `training`."""
    scorer = Scorer(run)
    title = "The policy's true values" if scorer.predicts else "The optimum, by value iteration"
    map_changed = run.snapshots[0].world != run.world
    captions: Sequence[Caption]
    if map_changed:
        scene = _training_scene(run, title)
        shots = run.snapshots
        captions = _training_captions(run)
    else:
        scene = scene_of(run.world, title)
        shots = run.snapshots[-1:]
        captions = ()
    scene.may_be_clicked = False
    answers = [scorer.exact(shot.world) for shot in shots]
    scene.values([answer.by_state.values for answer in answers], span)
    scene.action_values([answer.by_state.q for answer in answers])
    if scorer.predicts:
        scene.arrows([answer.by_state.arrows for answer in answers])
    else:
        scene.optimum(answers)
    return scene.figure(captions=captions)


def _training_scene(run: Run, title: str) -> Scene:
    scene = scene_of(run.snapshots[0].world, title)
    scene.worlds([shot.world for shot in run.snapshots])
    return scene


def _training_captions(run: Run) -> list[Caption]:
    steps_after = np.append(0, run.steps.cumsum())  # 0, 1, 2... episodes
    is_labelled = bool(episode_labels(run.experience))
    captions: list[Caption] = []
    for shot in run.snapshots:
        if run.settings["total_steps"]:
            text = f"Step {steps_after[shot.episodes]:,} of {steps_after[-1]:,}"
        elif is_labelled:  # "Episode 1" could be the name of another episode
            text = f"{shot.episodes:,} of {counted(len(run.steps), 'episode')}"
        elif run.world.rules.is_bandit:
            text = f"Pull {shot.episodes:,} of {len(run.steps):,}"
        else:
            text = f"Episode {shot.episodes:,} of {len(run.steps):,}"
        if shot.world != run.first_world:
            text += ", on the new map"
        captions.append([[noting_partial(run, text)]])
    return captions
