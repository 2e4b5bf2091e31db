"""A page that outlives its session, after a restart or a long time offline.

The new session starts from the link, and the browser sends every widget's value. Streamlit calls
no `on_change` for a widget that the session has not drawn yet, so a change that the old session
never heard would be lost. The first drawing therefore overwrites no widget. It notes the widgets
that differ from the link, and their changes are applied when the page is complete.
"""

from collections.abc import Callable

import streamlit as st

_MISSED = "resuming.missed"


def begin() -> None:
    st.session_state[_MISSED] = {}


def is_under_way() -> bool:
    return _MISSED in st.session_state


def missed(key: str, apply: Callable[[], object]) -> None:
    """The widget with this key holds a change that the link lacks."""
    st.session_state[_MISSED][key] = apply


def finish() -> bool:
    """Applies the missed changes. Returns whether the page was resuming, and needs a redraw."""
    was_under_way = is_under_way()
    changes = st.session_state.pop(_MISSED, {})
    for apply in changes.values():
        apply()
    return was_under_way
