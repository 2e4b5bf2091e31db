"""Where a figure gets its scene, and the range of values that it colours.

A figure tells a scene what to show, by state, action and move. Only the scene knows where they go.
"""

from collections.abc import Sequence

import numpy as np

from gridrl.charts.grid.scene import GridScene
from gridrl.charts.named.graph import GraphScene
from gridrl.charts.named.listing import ListScene
from gridrl.charts.palette import Span
from gridrl.charts.plots.arms import ArmScene
from gridrl.charts.plots.line import LineScene
from gridrl.charts.plots.panels import PanelScene
from gridrl.charts.scene import Scene
from gridrl.exact.chains import reachable
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.grid.layout import GridLayout
from gridrl.worlds.tables.layout import ArmLayout, GraphLayout, LineLayout, ListLayout, PanelLayout

_SCENES: dict[type, type[Scene]] = {
    GridLayout: GridScene,
    GraphLayout: GraphScene,
    ListLayout: ListScene,
    ArmLayout: ArmScene,
    LineLayout: LineScene,
    PanelLayout: PanelScene,
}


def scene_of(world: AnyWorld, title: str = "", seen: set[State] | None = None) -> Scene:
    """An empty scene on the world's layout. With `seen`, every other place is hidden."""
    return _SCENES[type(world.layout)](world, title, seen)


def value_span(world: AnyWorld, *by_state: Array) -> Span:
    """The range to colour. States that only jump, or are out of reach, would wash out the rest."""
    is_counted = world.model.acts & reachable(world.model)
    values = np.concatenate([table[is_counted].ravel() for table in by_state])
    finite = values[np.isfinite(values)]
    if len(finite) == 0:
        return 0.0, 0.0
    return float(finite.min()), float(finite.max())


def shared_span(world: AnyWorld, exact: Sequence[Array], learned: Sequence[Array]) -> Span:
    """One range for exact and learned values.

    A wild estimate stretches the range only so far, or all the other states would look blank.
    """
    exact_low, exact_high = value_span(world, *exact)
    lowest, highest = value_span(world, *exact, *learned)
    stretch = abs(exact_low) + abs(exact_high)
    if exact_low == exact_high:  # from 0, or the least error would get the opposite colour
        return min(lowest, 0.0), max(highest, 0.0)
    return max(lowest, exact_low - stretch), min(highest, exact_high + stretch)
