"""Your policy: arrows painted by hand, and their exact values."""

from functools import partial

import streamlit as st

from gridrl.charts.grids import value_scene
from gridrl.exact.evaluation import evaluate
from gridrl.exact.optimum import solve
from gridrl.exact.policies import ARROWS
from gridrl.exact.remarks import trapped_sentence
from gridrl.ui import sharing, show, sidebar, snippets
from gridrl.ui.controls import among
from gridrl.ui.panels import answer_box, notes, picking
from gridrl.ui.server.cache import cached
from gridrl.ui.session.settings import Settings
from gridrl.ui.session.state import Session
from gridrl.ui.session.views import PlanningView, board_in
from gridrl.wording import number
from gridrl.worlds.naming import Board
from gridrl.worlds.world import Position, World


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


def _takeaway(world: World, rows: list[str]) -> show.Takeaway:
    call = snippets.call("evaluate", "world", ascii(rows))
    code = snippets.snippet(
        world, f"mine = {call}", "print(mine.start_value)", snippets.printed("mine")
    )
    return show.Takeaway(code, sharing.result_tables(evaluate(world, rows)))


def panel(session: Session, view: PlanningView) -> None:
    board, rows = board_in(view.phase, session.settings.board), painted_rows(session.settings)
    sentence, figure = _evaluated(board, rows)
    show.headline(sentence, partial(_takeaway, board.world, rows))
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
