"""A table that is typed in cells or as text. Either way the table is kept as CSV."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from gridrl.errors import GridRLError
from gridrl.reading import RawRows, table_text
from gridrl.ui.binding import bind_text

StoreText = Callable[[str], object]
# Streamlit adds a row slowly, and garbles what is typed meanwhile, so empty rows are there already.
SPARE_ROWS = 50
TypedRow = dict[str, str]  # a row's cells, by heading


class EditorState(NamedTuple):
    """Streamlit's data editor reports its edits against the table that it was first given."""

    first_text: str
    latest_text: str  # the first text with the editor's edits
    serial: int  # a new serial makes a new editor


def text_box(
    name: str,
    label: str,
    text: str,
    store: StoreText,
    longest: int,
    height: int = 120,
    help: str = "",
) -> None:
    def draw(shown: str, **binding: Any) -> str:
        return st.text_area(label, shown, height, help=help or None, **binding)

    bind_text(name, text, store, longest, draw)


def note_if_too_long(text: str, longest: int) -> None:
    if len(text) > longest:
        st.error(
            f"**Not used yet.** This has {len(text):,} characters, and the limit is {longest:,}."
        )


def editor(
    name: str,
    text: str,
    columns: Sequence[str],
    rows_of: Callable[[str], RawRows],
    store: StoreText,
    longest: int,
    height: int,
) -> None:
    """Shows the CSV `text` in cells, and passes the edited CSV to `store`."""
    state = _editor_state(name, text)
    key = _editor_key(name, state.serial)
    headings = [column.capitalize() for column in columns]
    first_rows = _rows(state.first_text, rows_of, headings)

    def as_typed() -> str:
        lines = [_cells(row, headings) for row in _edited(first_rows, key)]
        filled_lines = [cells for cells in lines if any(cells)]
        return table_text([columns, *filled_lines])

    def changed() -> None:
        typed = as_typed()
        if len(typed) <= longest:
            st.session_state[f"{name}.table"] = state._replace(latest_text=typed)
            store(typed)

    st.data_editor(
        pd.DataFrame([_cells(row, headings) for row in first_rows], columns=headings),
        height=height,
        num_rows="dynamic",
        hide_index=True,
        key=key,
        on_change=changed,
        placeholder="",
    )
    note_if_too_long(as_typed(), longest)


def _editor_key(name: str, serial: int) -> str:
    return f"{name}.editor.{serial}"


def _editor_state(name: str, text: str) -> EditorState:
    """An editor lasts while it stays on the page, and nothing else changes the text."""
    state: EditorState | None = st.session_state.get(f"{name}.table")
    if state and state.latest_text == text and _editor_key(name, state.serial) in st.session_state:
        return state
    serial = state.serial + 1 if state else 1
    new_state = EditorState(text, text, serial)
    st.session_state[f"{name}.table"] = new_state
    return new_state


def _rows(text: str, rows_of: Callable[[str], RawRows], headings: list[str]) -> list[TypedRow]:
    """The rows of the text, and then the spare rows."""
    try:
        rows = [dict(zip(headings, cells, strict=False)) for cells in rows_of(text)]
    except GridRLError:  # the page says what is wrong with the text
        rows = []
    return rows + [{} for _ in range(SPARE_ROWS)]


def _edited(first_rows: list[TypedRow], key: str) -> list[TypedRow]:
    """The rows as the editor with this key now shows them."""
    edits = st.session_state[key]
    rows = []
    for index, row in enumerate(first_rows):
        if index not in edits["deleted_rows"]:
            rows.append(row | edits["edited_rows"].get(index, {}))
    return rows + edits["added_rows"]


def _cells(row: TypedRow, headings: list[str]) -> list[str]:
    return [row.get(heading) or "" for heading in headings]
