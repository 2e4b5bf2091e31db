"""What a page shows while it waits: a bar, Stop, and a style that hides outdated results."""

from collections.abc import Callable
from time import monotonic

import streamlit as st

from gridrl.ui.server import stale
from gridrl.wording import counted

NOTICED_SECONDS = 0.3  # a shorter wait shows nothing, and a longer wait is looked at this often
REDRAW_SECONDS = 1.0  # the browser goes over the whole page for each redrawing of the bar
_STOP_KEY = "jobs.stop"


class ProgressBar:
    def __init__(self) -> None:
        box = st.container(key="progress", horizontal=True, wrap=False, vertical_alignment="center")
        self._bar_slot = box.empty()
        self._stop_slot = box.empty()
        self._style_slot = box.empty()  # stale.py counts on this being the third
        self.share = 0.0
        self.offers_stop = False
        self._is_drawn = False
        self._style = ""
        self._next_look = monotonic() + NOTICED_SECONDS
        self._next_redraw = 0.0

    @property
    def is_due(self) -> bool:
        """Whether `update` would do anything just now."""
        return monotonic() > self._next_look

    def update(self, share: float, jobs_ahead: int = 0) -> None:
        """This is also where a rerun ends if a newer rerun has replaced it.

        Streamlit ends such a rerun when the rerun draws, or reads the session's state.
        """
        now = monotonic()
        if now <= self._next_look:
            return
        self._next_look = now + NOTICED_SECONDS
        if now < self._next_redraw:
            st.session_state.get(_STOP_KEY)  # only so that a replaced rerun ends here
            return
        self._next_redraw = now + REDRAW_SECONDS
        self._is_drawn = True
        self.share = min(share, 1.0)
        if jobs_ahead:
            text = f"In the queue, with {counted(jobs_ahead, 'job')} ahead"
        else:
            text = "Working…"
        self._bar_slot.progress(self.share, text)

    def apply_style(self, style: str) -> None:
        if style != self._style:
            self._style = style
            self._style_slot.markdown(stale.html_of(style), unsafe_allow_html=True)

    def offer_stop(self, stop: Callable[[], None]) -> None:
        if not self.offers_stop:
            self.offers_stop = True
            self._stop_slot.button("Stop", key=_STOP_KEY, on_click=stop)

    def clear(self) -> None:
        if self._is_drawn:
            self._bar_slot.empty()
            self._stop_slot.empty()
        if self._style:
            self._style_slot.empty()
