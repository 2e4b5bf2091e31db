"""Putting figures, tabs, tables and messages on the page."""

import re
from collections.abc import Callable, Mapping
from functools import wraps
from io import BytesIO
from typing import Any, NamedTuple, ParamSpec

import pandas as pd
import streamlit as st

from gridrl.charts.figure import Figure, Spec
from gridrl.parameters import Choice
from gridrl.ui.cache import cached
from gridrl.ui.controls import View
from gridrl.worlds.naming import Board

P = ParamSpec("P")


class Packed(NamedTuple):
    """A figure with its tables already in Arrow, so that sending it again costs next to nothing."""

    title: str
    spec: Spec


def pack(figure: Figure) -> Packed:
    datasets = {}
    for name, table in figure.data.items():
        table.to_feather(buffer := BytesIO(), compression="uncompressed")
        datasets[name] = buffer.getvalue()
    return Packed(figure.title, figure.spec | {"datasets": datasets})


def cached_figure(draw: Callable[P, Figure]) -> Callable[P, Packed]:
    @wraps(draw)
    def packed(*args: P.args, **kwargs: P.kwargs) -> Packed:
        return pack(draw(*args, **kwargs))

    return cached(packed)


def chart(figure: Packed, where: Any = st, **options: Any) -> None:
    where.vega_lite_chart(spec=figure.spec, width="stretch", alt=figure.title, **options)


def side_by_side(*figures: Packed) -> None:
    for column, figure in zip(st.columns(len(figures)), figures, strict=True):
        chart(figure, column)


def grid_and_panel(board: Board) -> list[Any]:
    """Two columns. A wide world gets the larger share."""
    rows, columns = board.world.shape
    return list(st.columns([4, 3] if columns > 1.8 * rows else [1, 1], gap="medium"))


def tabs(view: View, panels: Mapping[str, Callable[[], None]]) -> None:
    """The page's tabs. Only the open one is computed."""
    declared, key = view.declared["tab"], f"{view.page}.tab"
    assert isinstance(declared, Choice)
    names = {label: name for name, label in declared.options.items()}
    if st.session_state.get(key) != (label := declared.options[view["tab"]]):
        st.session_state[key] = label

    def switched() -> None:
        view.values["tab"] = names[st.session_state[key]]

    with st.tabs(list(names), key=key, on_change=switched)[list(names).index(label)]:
        panels[view["tab"]]()


def folded(label: str, key: str) -> Any:
    """An expander whose content is only worth making while its `open` is true."""
    # A new label makes a new expander, which stays open only if it is told so.
    st.session_state[key] = st.session_state.get(key, False)
    return st.expander(label, key=key, on_change="rerun")


def table(rows: pd.DataFrame | list[dict[str, Any]], most_rows: int = 10) -> None:
    height: Any = "auto" if len(rows) <= most_rows else 38 + 35 * most_rows
    st.dataframe(rows, hide_index=True, height=height, placeholder="")


def plain(text: str) -> str:
    """Markdown that shows this text as it is. An invisible joiner stops links and emoji codes."""
    unlinked = re.sub(
        r"(?<=[:@])(?=\S)|(?<=www)(?=\.)", "\u2060", " ".join(text.split()), flags=re.I
    )
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", unlinked)


def script(code: str) -> None:
    """Run our own JavaScript in the browser, when this element first appears."""
    st.html(f'<i class="unseen"></i><script>{code}</script>', unsafe_allow_javascript=True)


def error(message: object) -> None:
    st.error(plain(str(message)))
