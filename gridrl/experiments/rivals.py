"""What other learners make of a run's own experience, and where they first part from it."""

from collections.abc import Iterator
from contextlib import suppress
from math import isclose
from typing import Any

from gridrl.algorithms import LEARNERS
from gridrl.declaring import Learner
from gridrl.errors import GridRLError
from gridrl.experiments.training import Run, train
from gridrl.learning.replay import Update
from gridrl.wording import number
from gridrl.worlds.naming import Board
from gridrl.worlds.world import World

# The updates that get written for one another. None needs luck or settings of its own.
RIVALS = ("q_learning", "sarsa", "expected_sarsa", "mc_control", "td_prediction", "mc_prediction")


def rerun(run: Run, world: World) -> Run:
    """The same learner on the same experience, in a world with other rules."""
    return _learn(run, run.learner, world, run.episodes())


def rival_runs(run: Run) -> Iterator[Run]:
    if run.learner.learns_policy:  # every rival learns values
        return
    episodes = run.episodes()
    for learner in (LEARNERS[name] for name in RIVALS):
        if learner.predicts != run.learner.predicts:
            continue
        visits = [{"first_visit": True}, {"first_visit": False}]
        for changes in visits if "first_visit" in learner.parameters else [{}]:
            with suppress(GridRLError):  # not every learner can use every experience
                yield _learn(run, learner, run.world, episodes, **changes)


def rival_title(run: Run) -> str:
    if "first_visit" not in run.settings:
        return run.learner.title
    return f"{run.learner.title} ({'first' if run.settings['first_visit'] else 'every'} visit)"


def first_difference(run: Run, rival: Run, board: Board) -> str:
    """A sentence on the first step whose updates differ. Empty if the replays show none."""
    with suppress(GridRLError):  # a learner that writes to its table itself has no replay
        for episode in range(len(run.steps)):
            ours, theirs = _real_updates(run, episode), _real_updates(rival, episode)
            for step in ours | theirs:
                right, other = ours.get(step), theirs.get(step)
                if right and other and isclose(right.new, other.new, abs_tol=1e-12):
                    continue
                update = right or theirs[step]
                entry = ", ".join(filter(None, [board.name(update.cell), update.action]))
                return (
                    f"The first update that differs is of {update.table}({entry}), at step "
                    f"{step + 1} of episode {episode + 1}: {rival_title(run)} {_working(right)}, "
                    f"and {rival_title(rival)} {_working(other)}."
                )
    return ""


def _learn(run: Run, learner: Learner, world: World, episodes: Any, **changes: Any) -> Run:
    settings = learner.accepted(run.settings) | changes
    return train(world, learner, experience=episodes, **settings)


def _real_updates(run: Run, episode: int) -> dict[int, Update]:
    return {update.step: update for update in run.replay(episode) if update.kind == "real"}


def _working(update: Update | None) -> str:
    if update is None or update.target is None:
        return "makes none"
    return f"gets {number(update.new)} from the target {number(update.target)}"
