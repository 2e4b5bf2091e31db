"""Transitions: what one action in one cell can lead to."""

from functools import partial

import streamlit as st

from gridrl.charts import grids
from gridrl.charts.figure import Figure
from gridrl.charts.scene import Scene
from gridrl.experiments.tables import model_frame, with_cell_names
from gridrl.settings.views import EnvironmentView
from gridrl.ui import show
from gridrl.ui.controls import among
from gridrl.ui.panels import notes, picking
from gridrl.ui.panels.environment import legend
from gridrl.wording import counted, number
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.naming import Board


@show.cached_figure
def _figure(board: Board, cell: Position, action: int) -> Figure:
    scene = Scene(board)
    grids.add_landings(scene, cell, action)
    return scene.figure()


def panel(board: Board, view: EnvironmentView) -> None:
    world, model, top = board.world, board.world.model, st.container()
    cell, names = picking.chosen_cell(view, board), [*map(board.name, model.positions), "terminal"]
    left, right = st.columns([5, 2] if show.cells_are_wide(board) else [3, 2], gap="medium")
    with right:
        action = among(
            view, EnvironmentView.action, picking.action_labels(world), "buttons", wrap=True
        )
        rows = model.transitions(model.states[cell], world.actions.index(action))
        lines = ["| Next state | Probability | Reward |", "|:-|-:|-:|"]
        for row in rows:
            lands = names[row.next_state]
            if lands != board.name(row.arrival) and row.arrival != cell:
                lands = f"{board.name(row.arrival)}, then {lands}"
            lines.append(
                f"| {lands} | {number(row.probability)} | {number(row.reward, sign='+')} |"
            )
        st.markdown("\n".join(lines))
    with top:
        reward = number(sum(row.probability * row.reward for row in rows))
        show.headline(
            f"**{action.capitalize()}** from **{board.name(cell)}** has "
            f"{counted(len(rows), 'outcome')}, "
            f"with an expected reward of {reward}. Click any cell to see its transitions.",
            partial(legend.exports, board),
        )
    with left:
        picking.cell_grid(view, _figure(board, cell, world.actions.index(action)))
    notes.one_map_footnote(board)
    for _ in show.folded("The whole model", "environment.model"):
        table = with_cell_names(model_frame(world), board)
        columns = {
            "cell": "State",
            "move": "Action",
            "next_cell": "Next state",
            "reward": "Reward",
            "probability": "Probability",
        }
        show.table(table[list(columns)].rename(columns=columns))
