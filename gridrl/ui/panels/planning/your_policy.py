"""Your policy: arrows painted by hand, and their exact values."""

import streamlit as st

from gridrl.charts import grids
from gridrl.checking.verdict import OF
from gridrl.experiments.remarks import from_where, trapped_sentence
from gridrl.experiments.solving import evaluate, solve
from gridrl.experiments.tables import result_tables
from gridrl.settings.views import PlanningView, in_phase
from gridrl.ui import device, show, sidebar, snippets
from gridrl.ui.browser.pickers import Stroke
from gridrl.ui.content import Content, shown_by
from gridrl.ui.panels import answer_box, notes, picking
from gridrl.ui.session.state import Session
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld


def _content(world: AnyWorld, policy: list[str] | dict[str, str]) -> Content:
    """The policy is rows of arrows on a grid, and otherwise an action for each state's name."""
    result = evaluate(world, policy)
    optimum = solve(world)
    sentence = (
        f"Your policy's expected return {from_where(world)} is **{number(result.start_value)}**, "
        f"and the optimum is **{number(optimum.start_value)}**. "
        f"{show.plain(trapped_sentence(world, result.by_state.policy))}"
    )
    code = snippets.snippet(
        world,
        f"mine = {snippets.call('evaluate', 'world', repr(policy))}",
        "print(mine.start_value, gridrl.solve(world).start_value)",
        snippets.printed(values="mine.values", q="mine.q", policy="mine.policy"),
    )
    checked = dict.fromkeys(OF.options, result)
    return Content(sentence, [grids.values(result)], code, result_tables(result), checked)


def panel(session: Session, view: PlanningView) -> None:
    world = in_phase(view.phase, session.settings.named_world)
    shown = shown_by(_content, world, world.editor.fitted_policy(session.settings.painted))
    show.headline(shown.sentence, shown.exports)
    left, right = st.columns([5, 2], gap="medium")
    with right:
        advice = (
            f"Choose an action. Then click each {world.names.noun} where the agent should take it."
        )
        st.markdown(device.worded(advice))
        picking.action_control(view, PlanningView.action, world, None)
        with st.container(horizontal=True):
            sidebar.undo_and_redo(session, "policy")

    brush_key = view.key(PlanningView.action)

    def paint(session: Session, stroke: Stroke) -> None:
        # A click on one of a state's actions picks that action. Any other takes the brush's.
        action = stroke.action
        if not action:
            action = picking.option_shown(stroke, brush_key, world.layout.action_labels)
        if action:
            session.paint_policy(stroke.places, action)

    with left:
        picking.clickable(shown.figures[0], paint, [brush_key])
    notes.one_map_footnote(world)
    answer_box.box("policy", world, shown)
