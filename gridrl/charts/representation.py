"""What a learner holds in place of the world: a counted model, or features and their fit."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from gridrl.charts.figure import Figure
from gridrl.charts.grids import add_chances
from gridrl.charts.scene import Scene
from gridrl.declaring import TABLE
from gridrl.exact.chains import Chain
from gridrl.experiments.scoring import Scorer
from gridrl.experiments.solving import Fit, linear_fit
from gridrl.experiments.training import Run
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.changing import phases, states_in_force
from gridrl.worlds.features import feature_matrix, is_table
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.naming import Board

Chances = dict[Position | None, float]  # by next cell; None is a terminal state


def counted_chances(run: Run, cell: Position) -> Chances:
    times = Counter[Position | None]()
    for (_, next_cell), count in run.counted.get(cell, {}).items():
        times[next_cell] += count
    return {next_cell: count / times.total() for next_cell, count in times.items()}


def true_chances(run: Run, cell: Position) -> Chances:
    """P(s′ | s) under the run's policy, on its last map."""
    model = run.world.model
    row = Chain(model, model.from_grid(run.policy)).matrix()[[model.states[cell]]]
    cells = [*model.positions, None]
    return {cells[s]: float(p) for s, p in zip(row.indices, row.data, strict=True)}


def transitions(board: Board, cell: Position, chances: Chances, title: str) -> Figure:
    """Arrows to the next cells. A terminal state has no cell, so the title gives its share."""
    if None in chances:
        title += f" · terminal {number(chances[None], 2)}"
    scene = Scene(board, title)
    add_chances(scene, cell, {to: chance for to, chance in chances.items() if to is not None})
    return scene.figure()


def is_linear(settings: Mapping[str, Any]) -> bool:
    return not is_table(settings.get("features", TABLE))


def features_of(run: Run) -> sparse.csr_array:
    """(state, feature) on the run's last map. Features are made once, on the first."""
    models = phases(run.first_world)
    last = next(model for model in models if model.world == run.world)
    return feature_matrix(models[0], run.settings["features"])[states_in_force(last)]


def shared_with(features: sparse.csr_array, s: int) -> Array:
    """How far each state's estimate moves when an update moves this one's by 1."""
    overlap = features @ features[[s]].toarray()[0]
    return (overlap / (overlap[s] or 1.0)).round(12)


def around(board: Board, cell: Position, by_state: Array, title: str) -> Figure:
    """A number for each state, with one cell outlined."""
    scene = Scene(board, title)
    span = min(float(by_state.min()), 0.0), max(float(by_state.max()), 0.0)
    scene.values([scene.model.to_grid(by_state)], span)
    scene.outline(cell)
    return scene.figure()


def fits(run: Run) -> tuple[Fit, Fit]:
    """For a prediction's policy and features: the best fit, and TD's fixed point."""
    features = np.nan_to_num(run.world.model.to_grid(features_of(run).toarray()))
    policy = Scorer(run).exact.policy
    return (
        linear_fit(run.world, policy, features=features, method="best"),
        linear_fit(run.world, policy, features=features, method="td"),
    )
