"""Choosing cells on a grid."""

from collections.abc import Callable

import streamlit as st

from gridrl.exact.policies import ARROWS
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.session import state
from gridrl.ui.session.state import Session
from gridrl.ui.session.views import EnvironmentView, PlanningView
from gridrl.worlds.model import model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.world import Position, World


def clickable(
    figure: show.Packed,
    act: Callable[[Session, list[Position]], None],
    *,
    drag: bool,
    spare: int = 0,
) -> None:
    """Calls `act` with the cells that are clicked, dragged over or chosen by keyboard."""
    show.chart(figure, st.container(key="canvas"), spare=spare + 26)
    components.picker(state.settings().world.shape, act, drag)


def chosen_cell(view: EnvironmentView | PlanningView, board: Board) -> Position:
    """The selected cell. It begins on the start."""
    model = model_of(board.world)
    return view.cell if view.cell in model.states else model.positions[model.starts[0]]


def cell_grid(view: EnvironmentView | PlanningView, figure: show.Packed) -> None:
    def select(session: Session, cells: list[Position]) -> None:
        if cells[0] in model_of(session.settings.world).states:
            view.cell = cells[0]

    clickable(figure, select, drag=False)


def action_labels(world: World) -> dict[str, str]:
    """Words, or arrows where eight or nine words would not fit."""
    return {a: a.capitalize() if world.moves <= 5 else ARROWS[a] for a in world.actions}
