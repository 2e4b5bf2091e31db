"""Edit: each kind of world is written in its own way, and any world can be imported."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import streamlit as st

from gridrl.settings.views import EnvironmentView
from gridrl.ui import show, sidebar
from gridrl.ui.controls import among, control
from gridrl.ui.panels import notes
from gridrl.ui.panels.environment import grid_editor, importer, legend, table_editor
from gridrl.ui.session.state import Session

TOOL_ROW = 48  # pixels of height


class EditTab(NamedTuple):
    tools: dict[str, str]  # each tool's label
    sentence: Callable[[Session, EnvironmentView], str]
    panel: Callable[[Session, EnvironmentView, int], None]


_EDITORS = {
    "Grids": EditTab(grid_editor.TOOLS, grid_editor.sentence, grid_editor.panel),
    "MDPs": EditTab(table_editor.TOOLS, table_editor.sentence, table_editor.panel),
}


def panel(session: Session, view: EnvironmentView) -> None:
    world = session.settings.named_world
    editor = _EDITORS[world.editor.menu]
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        tool = among(view, EnvironmentView.tool, editor.tools | {"load": "Import"}, "buttons")
        sidebar.undo_and_redo(session, "edit")
        unedited = world == session.history.steps.original and not view.draft
        st.button("Reset", type="tertiary", disabled=unedited, on_click=session.reset)
        if world.timeline.changes_at and tool != "load":
            control(view, EnvironmentView.phase, "buttons")
    with top:
        sentence = importer.SENTENCE if tool == "load" else editor.sentence(session, view)
        show.headline(sentence, partial(legend.exports, world))
    if tool == "load":
        importer.load(session, view)
    else:
        editor.panel(session, view, TOOL_ROW)
        notes.footnote(world, world.rules.caption())
