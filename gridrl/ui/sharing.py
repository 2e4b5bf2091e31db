"""Share: the link, the files, and Python that gives the same numbers."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from gridrl.settings import links
from gridrl.settings.exercises import Exercise, Question
from gridrl.settings.whole import Settings
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.session.state import Session

WIDTH = 480


def link(settings: Settings) -> str:
    """The open page with these settings, less what the visitor had before the course."""
    shared = deepcopy(settings)
    shared.before_course = None
    return f"{components.public_address()}?{urlencode(links.to_query(shared))}"


def menu(session: Session) -> None:
    address = link(session.settings)
    with st.container(key="links"):
        st.markdown("**Link** to this page, with the world, every setting and the seed")
        st.code(address, language=None, width=WIDTH)
        st.markdown("**For a slide:** the figure and its controls alone")
        st.code(address.replace("?", "?embed=true&", 1), language=None, width=WIDTH)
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
    selected = {name: view[name] for name in ("cell", "action", "episode") if view.get(name)}
    settings.exercise = Exercise.of(Question(page=session.page, **selected), "writing")
    st.session_state["share"] = False


def _csv(make: Callable[[], pd.DataFrame]) -> bytes:
    return make().to_csv(index=False).encode("utf-8-sig")
