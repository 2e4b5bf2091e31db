"""Share: the link, the files, and Python that gives the same numbers."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Literal
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from gridrl.experiments.tables import csv_of
from gridrl.settings import links
from gridrl.settings.exercises import Exercise, Question
from gridrl.settings.whole import Settings
from gridrl.ui import blindfold, show
from gridrl.ui.browser import components
from gridrl.ui.panels.environment import drafts
from gridrl.ui.session.on_show import Exports, Frame
from gridrl.ui.session.state import Session
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.roles.editor import painted_form

WIDTH = 480
TOO_LARGE = (
    "This world and its settings are too large for a link. Share the world file instead, which "
    "Import opens. A question on it can go in a course file."
)
OLDER_MDP = (
    "Your table has a mistake, so the files, the code and any question use its last valid "
    "version. A link holds that version and your table as typed."
)


def show_link(
    settings: Settings,
    label: str,
    embedded: bool = False,
    width: int | Literal["stretch"] = "stretch",
) -> bool:
    """Shows a link to the open page with these settings. Returns whether they fit in a link."""
    shared = deepcopy(settings)
    shared.before_course = None  # what the visitor had before the course is not shared
    query = links.to_query(shared)
    if not links.fits(query):
        st.warning(TOO_LARGE, width=width)
        return False
    if embedded:
        query = {"embed": "true"} | query
    st.markdown(label)
    st.code(f"{components.public_address()}?{urlencode(query)}", language=None, width=width)
    return True


def menu(session: Session) -> None:
    on_show = session.on_show
    if drafts.mistake(session.settings):
        st.warning(OLDER_MDP, width=WIDTH)
    _links(session.settings)
    if on_show.in_place_of_tab:
        return  # files and code would give the answer away
    if on_show.settings_line:
        st.markdown(f"**Settings:** {show.plain(on_show.settings_line)}", width=WIDTH)
    st.button("Write a question on this view", on_click=_write_question, args=(session,))
    exports = on_show.exports() if on_show.exports else None
    frame = on_show.frame if exports else None
    with st.container(key="exports"):
        _files(session.settings.world, exports, frame)
        if exports and not blindfold.hides_means(session):  # the code may list the means
            st.markdown(_heading("Reproduce in Python", frame))
            st.code(exports.snippet, width=WIDTH)


def _heading(title: str, frame: Frame | None) -> str:
    if frame:
        return f"**{title}:** {frame.name}"
    return f"**{title}**"


def _links(settings: Settings) -> None:
    with st.container(key="links"):
        label = "**Link** to this page, with the world, every setting and the seed"
        fits = show_link(settings, label, width=WIDTH)
        if fits:
            label = "**For a slide:** the figure and its controls alone"
            show_link(settings, label, embedded=True, width=WIDTH)


def _files(world: AnyWorld, exports: Exports | None, frame: Frame | None) -> None:
    tables = exports.tables if exports else {}
    download = partial(st.download_button, on_click="ignore")
    ending = _name_ending(frame)
    st.markdown(_heading("Files", frame))
    with st.container(horizontal=True, gap="xsmall", width=WIDTH):
        download("World file", world.to_json(), "world.json", "application/json")
        for name, make_table in tables.items():
            file_name = name.lower().replace(" ", "-") + ending + ".csv"
            download(f"{name} CSV", partial(_csv, make_table), file_name, "text/csv")
    components.figure_downloads(ending)


def _name_ending(frame: Frame | None) -> str:
    """An earlier frame's file says which frame it is, as in values-sweep-2.csv."""
    if frame is None or frame.is_last:
        return ""
    return "-" + frame.name.lower().replace(",", "").replace(" ", "-")


def _csv(make_table: Callable[[], pd.DataFrame]) -> bytes:
    return csv_of(make_table())


def _write_question(session: Session) -> None:
    """The question begins with whatever the visitor has selected on the page."""
    view = session.settings.view(session.page).plain
    selected = {}
    for name in ("cell", "action", "episode"):
        if view.get(name) is not None:
            selected[name] = view[name]
    question = Question(page=session.page, **selected)
    if view["tab"] == "paint" and session.page == "planning":
        # The arrows on show count as painted, even if the visitor has changed none.
        policy = session.settings.world.editor.fitted_policy(session.settings.painted)
        session.settings.painted = painted_form(policy)
    # Words that were too long to use, when the form was closed, come back to be shortened.
    refused = session.history.refused.get(question.key(Question.text))
    if refused:
        question.text = refused.in_use
    session.settings.exercise = Exercise.of(question, "writing")
    st.session_state["share"] = False  # closes the menu
