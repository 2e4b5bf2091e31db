"""Edit: each kind of world is written in its own way, and any can be imported."""

from functools import partial
from typing import Any

import streamlit as st

from gridrl.settings.views import EnvironmentView
from gridrl.ui import show, sidebar
from gridrl.ui.controls import among, control
from gridrl.ui.panels import notes
from gridrl.ui.panels.environment import grid_editor, importer, legend, table_editor
from gridrl.ui.session.state import Session

TOOL_ROW = 48
_EDITORS: dict[str, Any] = {"Grids": grid_editor, "MDPs": table_editor}


def panel(session: Session, view: EnvironmentView) -> None:
    world, top = session.settings.named_world, st.container()
    editor = _EDITORS[world.group]
    with st.container(horizontal=True, vertical_alignment="center"):
        tool = among(view, EnvironmentView.tool, editor.TOOLS | {"load": "Import"}, "buttons")
        sidebar.undo_and_redo(session, "edit")
        unedited = world == session.history.original and not view.draft
        st.button("Reset", type="tertiary", disabled=unedited, on_click=session.reset)
        if world.changes_at and tool != "load":
            control(view, EnvironmentView.phase, "buttons")
    with top:
        sentence = importer.SENTENCE if tool == "load" else editor.sentence(session, view)
        show.headline(sentence, partial(legend.exports, world))
    if tool == "load":
        importer.load(session, view)
    else:
        editor.panel(session, view, TOOL_ROW)
        notes.footnote(world, world.caption())
