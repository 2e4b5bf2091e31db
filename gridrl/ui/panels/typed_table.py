"""A table that is typed in cells or as text. Either way it is kept as CSV."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import pandas as pd
import streamlit as st

from gridrl.errors import GridRLError
from gridrl.reading import Rows, table_text

Store = Callable[[str], object]


def text_box(
    name: str, label: str, text: str, store: Store, longest: int, height: int = 120
) -> None:
    key = f"{name}.{hash(text)}"

    def changed() -> None:
        store(st.session_state[key])

    st.text_area(label, text, height, longest, key=key, on_change=changed)


def editor(
    name: str,
    text: str,
    columns: Sequence[str],
    rows_of: Callable[[str], Rows],
    store: Store,
    height: int,
) -> None:
    """It reports its changes since it was made, so it lasts while it alone makes them."""
    headings = [column.capitalize() for column in columns]
    made_from, latest, serial = st.session_state.get(f"{name}.table", ("", None, 0))
    if latest != text or f"{name}.editor.{serial}" not in st.session_state:
        made_from, serial = text, serial + 1
        st.session_state[f"{name}.table"] = text, text, serial
    key = f"{name}.editor.{serial}"
    rows: list[dict[str, str]] = [{}]
    with suppress(GridRLError):  # the page says what is wrong with the text
        rows = [dict(zip(headings, row, strict=False)) for row in rows_of(made_from)] or rows

    def changed() -> None:
        edits = st.session_state[key]
        kept = [
            row | edits["edited_rows"].get(at, {})
            for at, row in enumerate(rows)
            if at not in edits["deleted_rows"]
        ]
        cells = (
            [row.get(heading) or "" for heading in headings] for row in kept + edits["added_rows"]
        )
        typed = table_text([columns, *cells])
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
