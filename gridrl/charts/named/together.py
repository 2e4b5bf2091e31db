"""Figures of one world that stand side by side, or share one list where they could not be read."""

from collections.abc import Sequence

from gridrl.charts.figure import Figure
from gridrl.charts.named.graph import is_from_a_book
from gridrl.charts.named.list_figure import ListableFigure, list_figure
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.tables.layout import POLICY_CELL, GraphLayout, ListLayout


def needs_one_list(world: AnyWorld, width: float, height: float) -> bool:
    """Whether figures of a policy and its values are unreadable with so many pixels each."""
    layout = world.layout
    if not isinstance(layout, GraphLayout):
        return isinstance(layout, ListLayout)
    if is_from_a_book(world):
        return False
    return layout.cell_in(width, height) < max(POLICY_CELL, layout.cell_for_names)


def are_lists(world: AnyWorld) -> bool:
    return isinstance(world.layout, ListLayout)


def one_list(figures: Sequence[Figure]) -> Figure:
    """Graphs or lists, as one list with a part for each. It plays if the first figure does."""
    parts = []
    for figure in figures:
        assert isinstance(figure, ListableFigure)
        parts.append(figure.part())
    return list_figure(parts, figures[0].captions, figures[0].opening)
