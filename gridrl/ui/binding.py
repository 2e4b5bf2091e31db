"""Tying a Streamlit widget to a value. The settings are the truth, and a widget only shows them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.ui import show
from gridrl.ui.session import resuming, state
from gridrl.ui.session.checkpoints import Refused

Store = Callable[[Any], object]  # is given a widget's new value
# Makes a widget, as `draw(default, key=, on_change=)`, and returns the widget's value.
Draw = Callable[..., object]

LONGEST_KEPT = 2_000_000  # characters of refused text, which the session must hold


def bind(key: str, value: object, accept: Store, draw: Draw, may_be_empty: bool = False) -> None:
    """Makes a widget show `value`, and passes the visitor's changes to `accept`.

    A new value is sent once, through the session's state. A slow browser can miss that, and then
    shows the default and reports it as a change. So the value is the default too.
    A box that `may_be_empty` cannot have a default, so it is sent its value until it is first used.
    """
    echoes = state.session().echoes

    def on_change() -> None:
        resuming.finish()  # a new change does not wait for a slow page
        new = st.session_state[key]
        echoes.changed(key, new, partial(accept, new))

    if resuming.is_under_way():
        in_browser = draw(value, key=key, on_change=on_change)
        echoes.latest[key] = in_browser
        if in_browser != value:
            resuming.missed(key, partial(accept, in_browser))
        return
    in_browser = st.session_state.get(key, value)
    is_outdated = echoes.shown(key, in_browser, value)
    is_new = key not in st.session_state
    if is_new:
        echoes.used.discard(key)
    may_be_missed = may_be_empty and value is not None and key not in echoes.used
    if is_outdated or is_new or may_be_missed:
        st.session_state[key] = value
    draw(None if may_be_empty else value, key=key, on_change=on_change)


def bind_text(key: str, text: str, store: Store, longest: int, draw: Draw) -> None:
    """As `bind`. Text that is refused stays in its box to be mended, with the reason under it."""
    history = state.session().history

    def accept(typed: str) -> None:
        with history.undoable():
            history.refused.pop(key, None)
            reason = _try_to_store(typed, store, longest)
            if reason:
                history.refused[key] = Refused(text, typed[:LONGEST_KEPT], reason)

    refused = history.refused.get(key)
    if refused and refused.in_use != text:
        refused = None
    shown = refused.typed if refused else text

    bind(key, shown, accept, draw)
    if refused:
        st.error(f"**Not used yet.** {show.plain(refused.reason)}")


def _try_to_store(typed: str, store: Store, longest: int) -> str:
    """Returns why the text was refused, or "" if the text was stored."""
    # Streamlit's own max_chars would drop a long paste and say nothing.
    if len(typed) > longest:
        return f"This has {len(typed):,} characters, and the limit is {longest:,}."
    # `store` refuses either by raising an error or by setting the session's refusal.
    session = state.session()
    earlier_refusal = session.refusal
    session.refusal = ""
    try:
        store(typed)
        return session.refusal
    except GridRLError as error:
        return str(error)
    finally:
        session.refusal = earlier_refusal
