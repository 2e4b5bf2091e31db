"""How often a run pulled each of a bandit's arms."""

import numpy as np

from gridrl.charts.figure import Figure
from gridrl.charts.grids import estimate_rows
from gridrl.charts.scenes import scene_of
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array


def pull_counts(run: Run) -> Array:
    """By arm. A pull is a whole episode, so it is the episode's first action."""
    [arms] = run.world.model.actions
    counts = np.zeros(len(run.world.actions), int)
    counts[arms] = run.opening_counts[: len(arms)]
    return counts


def pulls(run: Run, title: str, top: int = 0) -> Figure:
    """A bar for each arm, on an axis that reaches at least `top`."""
    world = run.world
    counts = pull_counts(run)
    # The true means are not on the scale of a count, so they are hidden as from a blindfold.
    scene = scene_of(world, title, seen=set(world.nonterminal))
    rows = estimate_rows(world, counts[np.newaxis].astype(float), known=np.array([True]))
    scene.estimates(rows, (0, float(max(top, counts.max()))), "Pulls")
    scene.params["decimals"] = 0
    return scene.figure()
