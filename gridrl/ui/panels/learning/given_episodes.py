"""The table in which episodes are typed, for a learner to learn from."""

from contextlib import suppress

import pandas as pd
import streamlit as st

from gridrl.errors import GridRLError
from gridrl.settings.section import Setting
from gridrl.settings.whole import MAX_GIVEN_TEXT, Settings
from gridrl.ui import show
from gridrl.ui.session.state import Session
from gridrl.worlds.episodes import COLUMNS, episodes_of, named_rows, step_rows, table_text
from gridrl.worlds.walking import walk_on

TABLE_HEIGHT = 178  # four rows; more scroll
_HEADINGS = [name.capitalize() for name in COLUMNS]


def teach_walk(session: Session) -> None:
    """The walk driven on Environment becomes the given experience."""
    settings = session.settings
    walk = walk_on(settings.world, settings.environment.walk)
    settings.experience = table_text(named_rows(settings.named_world, episodes_of(walk)))


def teach_walk_on_td(session: Session) -> None:
    teach_walk(session)
    view, session.go_to = session.settings.td, "td"
    view.source, view.tab, view.episode, view.step = "given", "update", None, None


def editor(session: Session) -> None:
    settings = session.settings
    st.markdown(
        f"**Your episodes.** Type or paste a step a row, with {settings.world.noun}s named by "
        f"{settings.named_world.naming_key}. A next state of `terminal` ends an episode."
    )
    left, right = st.columns([5, 2], gap="medium")
    with left:
        _table(session)
    with right:
        walked = bool(walk_on(settings.world, settings.environment.walk))
        st.button(
            "Use the walk that I drove", disabled=not walked, on_click=teach_walk, args=(session,)
        )
        for _ in show.folded("As CSV text", "given.text"):
            _text_box(settings, Settings.experience, "Steps")
        for _ in show.folded("Starting table", "given.start"):
            _text_box(settings, Settings.starting_table, "V as a grid, or Q with a row a cell")


def _text_box(settings: Settings, setting: Setting[str], label: str) -> None:
    text = setting.__get__(settings)
    key = f"given.{setting.name}.{hash(text)}"

    def store() -> None:
        setting.__set__(settings, st.session_state[key])

    st.text_area(label, text, max_chars=MAX_GIVEN_TEXT, key=key, on_change=store)


def _table(session: Session) -> None:
    """The editor reports its changes since it was made, so it lasts while it alone makes them."""
    settings = session.settings
    made_from, latest = st.session_state.get("given.table", ("", None))
    if latest != settings.experience or f"given.editor.{hash(made_from)}" not in st.session_state:
        made_from = settings.experience
        st.session_state["given.table"] = made_from, made_from
    key = f"given.editor.{hash(made_from)}"
    rows: list[dict[str, str]] = [{}]
    with suppress(GridRLError):  # the run says what is wrong with the text
        rows = [dict(zip(_HEADINGS, row, strict=False)) for row in step_rows(made_from)] or rows

    def store() -> None:
        edits = st.session_state[key]
        kept = [
            row | edits["edited_rows"].get(at, {})
            for at, row in enumerate(rows)
            if at not in edits["deleted_rows"]
        ]
        kept += edits["added_rows"]
        text = table_text([row.get(name) or "" for name in _HEADINGS] for row in kept)
        if len(text) > MAX_GIVEN_TEXT:
            session.refusal = f"The table is over the limit of {MAX_GIVEN_TEXT:,} characters."
            return
        settings.experience = text
        st.session_state["given.table"] = made_from, text

    cells = [[row.get(name, "") for name in _HEADINGS] for row in rows]
    table = pd.DataFrame(cells, columns=_HEADINGS)
    st.data_editor(
        table,
        height=TABLE_HEIGHT,
        num_rows="dynamic",
        hide_index=True,
        key=key,
        on_change=store,
        placeholder="",
    )
