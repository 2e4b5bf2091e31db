"""The top of a page: one sentence that says what happened, and the ways to take it away."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from gridrl.exact.remarks import oddities
from gridrl.exact.results import Result
from gridrl.experiments import tables
from gridrl.ui import links, show, state
from gridrl.ui.cache import cached
from gridrl.worlds.describing import rules_caption

_FIGURE_BUTTONS = (Path(__file__).parent / "figures.html").read_text(encoding="utf-8")
_oddities = cached(oddities)


class Takeaway(NamedTuple):
    snippet: str
    tables: Mapping[str, Callable[[], pd.DataFrame]]  # made only when downloaded


def result_tables(result: Result) -> dict[str, Callable[[], pd.DataFrame]]:
    return {
        "Values": lambda: tables.values_frame(result),
        "Q": lambda: tables.q_frame(result),
        "Policy": lambda: tables.policy_frame(result),
    }


def headline(
    sentence: str, takeaway: Callable[[], Takeaway], settings: str = "", blind: bool = False
) -> None:
    board = state.board()
    with st.container(horizontal=True, key="headline", wrap=False):
        st.markdown(sentence, width="stretch")
        share = st.popover("Share", icon=":material/ios_share:", key="share", on_change="rerun")
    stated = [f"{settings} · {rules_caption(board.world)}."] if settings else []
    if not blind and (notes := stated + _oddities(board)):
        st.caption(show.plain(" ".join(notes)))
    if share.open:
        with share:
            _share(takeaway())


def csv_button(name: str, make: Callable[[], pd.DataFrame]) -> None:
    st.download_button(
        f"{name} CSV",
        lambda: make().to_csv(index=False).encode("utf-8-sig"),
        f"{name.lower().replace(' ', '-')}.csv",
        "text/csv",
        on_click="ignore",
    )


def _share(takeaway: Takeaway) -> None:
    settings = state.settings()
    st.markdown("**Link** to this page, with the world, every setting and the seed")
    st.code(
        f"{st.context.url or ''}?{urlencode(links.to_query(settings))}", language=None, width=480
    )
    st.markdown("**Files**")
    with st.container(horizontal=True, gap="xsmall", width=480):
        world = settings["world"].to_json()
        st.download_button("World file", world, "world.json", "application/json", on_click="ignore")
        for name, make in takeaway.tables.items():
            csv_button(name, make)
    st.html(_FIGURE_BUTTONS, unsafe_allow_javascript=True)
    st.markdown("**Reproduce in Python**")
    st.code(takeaway.snippet, width=480)
