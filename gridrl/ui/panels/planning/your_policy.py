"""Your policy: arrows painted by hand, and their exact values."""

from functools import partial

import streamlit as st

from gridrl.charts.grids import value_scene
from gridrl.experiments.remarks import trapped_sentence
from gridrl.experiments.solving import evaluate, solve
from gridrl.settings.views import PlanningView, in_phase
from gridrl.settings.whole import Settings
from gridrl.ui import sharing, show, sidebar, snippets
from gridrl.ui.controls import among
from gridrl.ui.panels import answer_box, notes, picking
from gridrl.ui.server.cache import cached
from gridrl.ui.session.state import Session
from gridrl.wording import number
from gridrl.worlds.grid.cells import ARROWS, Position
from gridrl.worlds.grid.world import World
from gridrl.worlds.naming import Board


def painted_rows(settings: Settings) -> list[str]:
    """The painted arrows, made to fit a world that was edited. The rest is its first action."""
    (rows, columns), arrows = settings.world.shape, [ARROWS[a] for a in settings.world.actions]
    lines = (settings.painted.split() + [""] * rows)[:rows]
    return [
        "".join(a if a in arrows else arrows[0] for a in line[:columns].ljust(columns))
        for line in lines
    ]


@cached
def _evaluated(board: Board, rows: list[str]) -> tuple[str, show.Packed]:
    result, best = evaluate(board.world, rows), solve(board.world)
    sentence = (
        f"Your policy's expected return from the start is **{number(result.start_value)}**, "
        "and the "
        f"optimum is **{number(best.start_value)}**. {trapped_sentence(board, result.policy)}"
    )
    return sentence, show.pack(value_scene(board, result, "", None).figure())


def _exports(world: World, rows: list[str]) -> show.Exports:
    call = snippets.call("evaluate", "world", ascii(rows))
    code = snippets.snippet(
        world, f"mine = {call}", "print(mine.start_value)", snippets.printed("mine")
    )
    return show.Exports(code, sharing.result_tables(evaluate(world, rows)))


def panel(session: Session, view: PlanningView) -> None:
    board, rows = in_phase(view.phase, session.settings.named_world), painted_rows(session.settings)
    sentence, figure = _evaluated(board, rows)
    show.headline(sentence, partial(_exports, board.world, rows))
    left, right = st.columns([5, 2], gap="medium")
    with right:
        st.markdown("Choose an arrow. Then click a cell, or drag a rectangle.")
        action = among(
            view, PlanningView.action, picking.action_labels(board.world), "buttons", wrap=True
        )
        with st.container(horizontal=True):
            sidebar.undo_and_redo(session, "policy")

    def stroke(session: Session, cells: list[Position]) -> None:
        grid = list(map(list, painted_rows(session.settings)))
        for row, column in cells:
            grid[row][column] = ARROWS[
                view.action if view.action in board.world.actions else action
            ]
        session.paint_policy(list(map("".join, grid)))

    with left:
        picking.clickable(figure, stroke, drag=True)
    notes.one_map_footnote(board)
    answer_box.box("policy", board, (board, rows), partial(evaluate, board.world, rows))
