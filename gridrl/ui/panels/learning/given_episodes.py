"""The table in which episodes are typed, for a learner to learn from."""

from functools import partial

import streamlit as st

from gridrl.reading import table_text
from gridrl.settings.exercises import MAX_GIVEN_TEXT
from gridrl.settings.requests import given_fits
from gridrl.settings.section import Setting
from gridrl.settings.whole import Settings
from gridrl.ui import show
from gridrl.ui.panels import typed_table
from gridrl.ui.session.state import Session
from gridrl.worlds.episodes import COLUMNS, episodes_of, named_rows, step_rows
from gridrl.worlds.walking import walk_on

TABLE_HEIGHT = 178  # four rows; more scroll


def teach_walk(session: Session) -> None:
    """The walk driven on Environment becomes the given experience."""
    with session.history.undoable():
        _use_walk(session)


def teach_walk_on_td(session: Session) -> None:
    """As `teach_walk`, and then opens the TD page at the walk's updates."""
    view = session.settings.td
    with session.history.undoable():
        _use_walk(session)
        view.source = "given"
    view.tab = "update"
    view.episode = None
    view.step = None
    session.go_to = "td"


def _use_walk(session: Session) -> None:
    settings = session.settings
    walk = walk_on(settings.world, settings.environment.walk)
    episodes = episodes_of(settings.world, walk)
    text = table_text(named_rows(settings.named_world, episodes))
    if len(text) > MAX_GIVEN_TEXT:
        session.refusal = f"As a table, the walk is over {MAX_GIVEN_TEXT:,} characters long."
        return
    if settings.experience not in ("", text):
        session.notice = "The walk has replaced your episodes. Undo brings them back."
    settings.experience = text
    if settings.starting_table and not given_fits(settings):
        settings.starting_table = ""
        session.notice = "Your starting table does not fit this world. Undo brings it back."


def editor(session: Session) -> None:
    settings = session.settings
    names = settings.named_world.names
    st.markdown(
        "**Your episodes.** Type or paste one step in each row. "
        f"{names.typed_as or names.note} A next state of `terminal` ends an episode."
    )
    left, right = st.columns([5, 2], gap="medium")
    with left:
        store = partial(_store, session, Settings.experience)
        typed_table.editor(
            "given", settings.experience, COLUMNS, step_rows, store, MAX_GIVEN_TEXT, TABLE_HEIGHT
        )
    with right:
        walked = bool(walk_on(settings.world, settings.environment.walk))
        st.button(
            "Use the walk that I drove", disabled=not walked, on_click=teach_walk, args=(session,)
        )
        if folded := show.folded("As CSV text", "given.text"):
            with folded:
                _text_box(session, Settings.experience, "Steps")
        if folded := show.folded("Starting table", "given.start"):
            with folded:
                _text_box(
                    session, Settings.starting_table, "V or Q, written as for Check my answer"
                )


def _store(session: Session, setting: Setting[str], text: str) -> None:
    with session.history.undoable():
        setting.__set__(session.settings, text)


def _text_box(session: Session, setting: Setting[str], label: str) -> None:
    text = setting.__get__(session.settings)
    store = partial(_store, session, setting)
    typed_table.text_box(f"given.{setting.name}", label, text, store, MAX_GIVEN_TEXT)
