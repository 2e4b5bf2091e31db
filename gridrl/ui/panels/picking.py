"""Choosing cells on a grid."""

from collections.abc import Callable

import streamlit as st

from gridrl.settings.views import EnvironmentView, LearningView, PlanningView
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.session import state
from gridrl.ui.session.state import Session
from gridrl.worlds.grid.cells import ARROWS, Position
from gridrl.worlds.grid.world import World
from gridrl.worlds.naming import Board

HINT = 26  # pixels under a grid that can be clicked
CellView = EnvironmentView | PlanningView | LearningView


def clickable(
    figure: show.Packed,
    act: Callable[[Session, list[Position]], None],
    *,
    drag: bool,
    spare: int = 0,
    rows: int = 1,
) -> None:
    """Calls `act` with the cells that are clicked, dragged over or chosen by keyboard."""
    show.chart(figure, st.container(key="canvas"), spare=spare + HINT, rows=rows)
    components.picker(state.settings().world.shape, act, drag)


def chosen_cell(view: CellView, board: Board) -> Position:
    """The selected cell. It begins on the start."""
    model = board.world.model
    return view.cell if view.cell in model.states else model.positions[model.starts[0]]


def cell_grid(
    view: CellView,
    figure: show.Packed,
    world: World | None = None,
    *,
    spare: int = 0,
    rows: int = 1,
) -> None:
    """`world` is the one that is drawn, if that has a later map."""

    def select(session: Session, cells: list[Position]) -> None:
        if cells[0] in model_of(world or session.settings.world).states:
            view.cell = cells[0]

    clickable(figure, select, drag=False, spare=spare, rows=rows)


def action_labels(world: World) -> dict[str, str]:
    """Words, or arrows where eight or nine words would not fit."""
    return {a: a.capitalize() if world.moves <= 5 else ARROWS[a] for a in world.actions}
