"""Share: the link, the files, and Python that gives the same numbers."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from gridrl.experiments.tables import csv_of
from gridrl.settings import links
from gridrl.settings.exercises import Exercise, Question
from gridrl.settings.whole import Settings
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.panels.environment import drafts
from gridrl.ui.session.state import Session

WIDTH = 480
TOO_LARGE = (
    "This world and its settings are too large for a link. Share the world file instead, which "
    "Import opens. A question on it can go in a course file."
)
OLDER_MDP = (
    "Your table has a mistake, so the files, the code and any question use its last valid "
    "version. A link holds that version and your table as typed."
)


def show_link(settings: Settings, label: str, embedded: bool = False, **look: Any) -> bool:
    """The open page with these settings, less what the visitor had before the course."""
    shared = deepcopy(settings)
    shared.before_course = None
    if not links.fits(query := links.to_query(shared)):
        st.warning(TOO_LARGE, **look)
        return False
    st.markdown(label)
    address = f"{components.public_address()}?{'embed=true&' * embedded}{urlencode(query)}"
    st.code(address, language=None, **look)
    return True


def menu(session: Session) -> None:
    if drafts.mistake(session.settings):
        st.warning(OLDER_MDP, width=WIDTH)
    with st.container(key="links"):
        label = "**Link** to this page, with the world, every setting and the seed"
        if show_link(session.settings, label, width=WIDTH):
            label = "**For a slide:** the figure and its controls alone"
            show_link(session.settings, label, embedded=True, width=WIDTH)
    if session.in_place_of_tab:
        return  # files and code would give the answer away
    if session.settings_line:
        st.markdown(f"**Settings:** {show.plain(session.settings_line)}", width=WIDTH)
    st.button("Write a question on this view", on_click=_write_question, args=(session,))
    exports = session.exports() if session.exports else None
    st.markdown("**Files**")
    with st.container(horizontal=True, gap="xsmall", width=WIDTH):
        world = session.settings.world.to_json()
        st.download_button("World file", world, "world.json", "application/json", on_click="ignore")
        for name, make in exports.tables.items() if exports else ():
            file = f"{name.lower().replace(' ', '-')}.csv"
            st.download_button(
                f"{name} CSV", partial(_csv, make), file, "text/csv", on_click="ignore"
            )
    components.figure_downloads()
    if exports:
        st.markdown("**Reproduce in Python**")
        st.code(exports.snippet, width=WIDTH)


def _write_question(session: Session) -> None:
    settings, view = session.settings, session.settings.view(session.page).plain
    selected = {
        name: view[name] for name in ("cell", "action", "episode") if view.get(name) is not None
    }
    settings.exercise = Exercise.of(Question(page=session.page, **selected), "writing")
    st.session_state["share"] = False


def _csv(make: Callable[[], pd.DataFrame]) -> bytes:
    return csv_of(make())
