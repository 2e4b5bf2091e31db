"""Choosing cells on a grid: one by a click or a select box, or many by dragging."""

from collections.abc import Callable
from itertools import product

import streamlit as st

from gridrl.ui import show, state
from gridrl.ui.controls import View
from gridrl.worlds.model import model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.world import MAX_SIDE, Position


def cell_box(view: View, board: Board) -> Position:
    """The selected cell, with the keyboard's way to choose it. It begins on the start."""
    model = model_of(board.world)
    cells = [model.positions[model.starts[0]], *model.positions]
    names = {row * MAX_SIDE + column: board.name((row, column)) for row, column in cells}
    return divmod(view.among("cell", names, width=150), MAX_SIDE)


def cell_grid(view: View, board: Board, figure: show.Packed) -> None:
    def select(cells: list[Position]) -> None:
        if cells[0] in model_of(board.world).states:
            view.values["cell"] = cells[0][0] * MAX_SIDE + cells[0][1]

    clickable(figure, select, board, drag=False)


def clickable(
    figure: show.Packed, act: Callable[[list[Position]], None], board: Board, drag: bool = True
) -> None:
    """Call `act` with the cells clicked or dragged over."""
    # A chart ignores a second click on its selected cell, so each use gets a new chart.
    key = f"grid.{state.stamp()}"

    def selected() -> None:
        selection = st.session_state[key]["selection"]
        # The brush follows a drag past the grid's edge, but misses one that is exactly level.
        extent = selection.get("brush") or {}
        if not extent and selection.get("release"):
            corners = [*(selection.get("press") or ()), *selection["release"]]
            extent = {axis: [corner[axis] for corner in corners] for axis in ("row", "column")}
        if extent:
            rows, columns = (
                range(int(min(extent[axis])), min(int(max(extent[axis])) + 1, size))
                for axis, size in zip(("row", "column"), board.world.shape, strict=True)
            )
            state.next_stamp()
            if rows and columns:
                act(list(product(rows, columns)))

    modes = ["release", "press", "brush"] if drag else ["release"]
    show.chart(figure, key=key, on_select=selected, selection_mode=modes)
