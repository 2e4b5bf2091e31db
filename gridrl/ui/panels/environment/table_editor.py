"""Editing an MDP: its table, with its picture beside it."""

from functools import partial
from typing import cast

import streamlit as st

from gridrl.charts import grids
from gridrl.charts.figure import Figure
from gridrl.experiments.solving import solve
from gridrl.reading import MAX_CHARACTERS
from gridrl.settings.views import EnvironmentView
from gridrl.settings.worlds import LIMITS
from gridrl.ui import show
from gridrl.ui.controls import control
from gridrl.ui.panels import typed_table
from gridrl.ui.panels.environment import drafts
from gridrl.ui.session.state import Session
from gridrl.worlds.tables.rows import COLUMNS, DEVIATION
from gridrl.worlds.tables.text import entries_in
from gridrl.worlds.tables.world import MDP

TOOLS = {"paint": "Table", "text": "As text"}
HEIGHT = 353  # nine rows; more scroll


@show.cached_figure
def _picture(world: MDP, overlay: bool) -> Figure:
    optimum = solve(world) if overlay else None
    return grids.picture(world, optimum)


def sentence(session: Session, view: EnvironmentView) -> str:
    """A mistake is reported in the headline, since a message beside the table would move it."""
    world = session.settings.world
    if world.model.n_outcomes > LIMITS["rows"]:
        return "Its table is too long to type in. Change its rules in the sidebar."
    if problem := drafts.mistake(session.settings):
        return f":red[**Not used yet.**] {show.plain(problem)}"
    endings = world.names.list_of(
        [place for place in world.places if place not in world.places.state_index]
    )
    if endings:
        terminal = f"Here: **{show.plain(endings)}**."
    else:
        terminal = "A next state of None also ends the episode."
    return f"Type a row for each outcome. A state with no rows is terminal. {terminal}"


def panel(session: Session, view: EnvironmentView, spare: int) -> None:
    world = cast(MDP, session.settings.world)
    store = partial(drafts.store, session)
    if world.model.n_outcomes > LIMITS["rows"]:
        show.chart(_picture(world, overlay=False), spare=spare)
        return
    text = view.draft or drafts.text_of(world)
    left, right = st.container(key="table").columns(2, gap="small")
    with left:
        if view.tool == "text":
            typed_table.text_box("map_text.table", "Table", text, store, MAX_CHARACTERS, HEIGHT)
        else:
            header = text.partition("\n")[0]
            columns = (*COLUMNS, DEVIATION) if DEVIATION in header else COLUMNS
            typed_table.editor("mdp", text, columns, entries_in, store, MAX_CHARACTERS, HEIGHT)
        control(view, EnvironmentView.overlay)
    show.chart(_picture(world, view.overlay), right, spare=spare)
