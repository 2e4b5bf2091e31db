"""Your policy: arrows painted by hand, and their exact values."""

import streamlit as st

from gridrl.charts import grids
from gridrl.checking.verdict import OF
from gridrl.experiments.remarks import trapped_sentence
from gridrl.experiments.solving import evaluate, solve
from gridrl.experiments.tables import result_tables
from gridrl.settings.views import PlanningView, in_phase
from gridrl.settings.whole import Settings
from gridrl.ui import show, sidebar, snippets
from gridrl.ui.browser.components import Stroke
from gridrl.ui.content import Content, shown_by
from gridrl.ui.controls import among
from gridrl.ui.panels import answer_box, notes, picking
from gridrl.ui.session.state import Session
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.grid.cells import ARROWS, Position


def painted_rows(settings: Settings) -> list[str]:
    """The painted arrows, made to fit a world that was edited. The rest is its first action."""
    (rows, columns), arrows = settings.world.shape, [ARROWS[a] for a in settings.world.action_names]
    lines = (settings.painted.split() + [""] * rows)[:rows]
    return [
        "".join(a if a in arrows else arrows[0] for a in line[:columns].ljust(columns))
        for line in lines
    ]


def _paint(session: Session, cells: list[Position], action: str) -> None:
    grid = list(map(list, painted_rows(session.settings)))
    for row, column in cells:
        grid[row][column] = ARROWS[action]
    session.paint_policy(list(map("".join, grid)))


def _content(world: AnyWorld, rows: list[str]) -> Content:
    result, best = evaluate(world, rows), solve(world)
    sentence = (
        f"Your policy's expected return from the start is **{number(result.start_value)}**, "
        f"and the optimum is **{number(best.start_value)}**. "
        f"{trapped_sentence(world, result.by_state.policy)}"
    )
    code = snippets.snippet(
        world,
        f"mine = {snippets.call('evaluate', 'world', repr(rows))}",
        "print(mine.start_value, gridrl.solve(world).start_value)",
        snippets.printed(values="mine.values", q="mine.q", policy="mine.policy"),
    )
    checked = dict.fromkeys(OF.options, result)
    return Content(sentence, [grids.values(result)], code, result_tables(result), checked)


def panel(session: Session, view: PlanningView) -> None:
    world, rows = in_phase(view.phase, session.settings.named_world), painted_rows(session.settings)
    shown = shown_by(_content, world, rows)
    show.headline(shown.sentence, shown.exports)
    left, right = st.columns([5, 2], gap="medium")
    with right:
        st.markdown(f"Choose an arrow. Then click a {world.noun}, or drag a rectangle.")
        among(view, PlanningView.action, world.layout.action_labels, "buttons", wrap=True)
        with st.container(horizontal=True):
            sidebar.undo_and_redo(session, "policy")

    brush = view.key(PlanningView.action)

    def paint(session: Session, stroke: Stroke) -> None:
        if action := picking.option_shown(stroke, brush, world.layout.action_labels):
            _paint(session, stroke.places, action)

    with left:
        picking.paintable(shown.figures[0], paint, [brush])
    notes.one_map_footnote(world)
    answer_box.box("policy", world, shown)
