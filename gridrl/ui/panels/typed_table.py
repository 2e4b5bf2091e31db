"""A table that is typed in cells or as text. Either way it is kept as CSV."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from gridrl.errors import GridRLError
from gridrl.reading import Rows, table_text
from gridrl.ui.controls import bind_text

Store = Callable[[str], object]
# Streamlit adds a row slowly, and garbles what is typed meanwhile, so empty rows are there already.
SPARE_ROWS = 50


def text_box(
    name: str, label: str, text: str, store: Store, longest: int, height: int = 120, help: str = ""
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
    rows_of: Callable[[str], Rows],
    store: Store,
    longest: int,
    height: int,
) -> None:
    """It reports its changes since it was made, so it lasts while it alone makes them."""
    headings = [column.capitalize() for column in columns]
    made_from, latest, serial = st.session_state.get(f"{name}.table", ("", None, 0))
    if latest != text or f"{name}.editor.{serial}" not in st.session_state:
        made_from, serial = text, serial + 1
        st.session_state[f"{name}.table"] = text, text, serial
    key = f"{name}.editor.{serial}"
    rows: list[dict[str, str]] = []
    with suppress(GridRLError):  # the page says what is wrong with the text
        rows = [dict(zip(headings, row, strict=False)) for row in rows_of(made_from)]
    rows += [{}] * SPARE_ROWS

    def as_typed() -> str:
        edits = st.session_state[key]
        kept = [
            row | edits["edited_rows"].get(at, {})
            for at, row in enumerate(rows)
            if at not in edits["deleted_rows"]
        ]
        cells = (
            [row.get(heading) or "" for heading in headings] for row in kept + edits["added_rows"]
        )
        return table_text([columns, *filter(any, cells)])

    def changed() -> None:
        typed = as_typed()
        if len(typed) <= longest:
            st.session_state[f"{name}.table"] = made_from, typed, serial
            store(typed)

    table = pd.DataFrame([[row.get(h, "") for h in headings] for row in rows], columns=headings)
    st.data_editor(
        table,
        height=height,
        num_rows="dynamic",
        hide_index=True,
        key=key,
        on_change=changed,
        placeholder="",
    )
    note_if_too_long(as_typed(), longest)
