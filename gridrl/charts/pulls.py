"""How often a run pulled each of a bandit's arms."""

import numpy as np

from gridrl.charts import grids
from gridrl.charts.figure import Figure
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
    rows = grids.estimate_rows(world, counts[np.newaxis].astype(float), known=np.array([True]))
    scene.estimates(rows, (0, float(max(top, counts.max()))), "Pulls")
    scene.params["decimals"] = 0
    return scene.figure()


def visits(run: Run, title: str = "", *, top_share: float = 0) -> Figure:
    """How many steps were taken from each state, or how often each arm of a bandit was pulled."""
    if run.world.rules.is_bandit:
        return pulls(run, title, top=round(top_share * run.steps.sum()))
    return grids.visits(run, title, top_share=top_share)
