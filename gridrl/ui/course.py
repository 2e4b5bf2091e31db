"""The lessons menu, and the card of the open lesson."""

import streamlit as st

from gridrl.errors import GridRLError, quote
from gridrl.parameters import Choice
from gridrl.ui import state
from gridrl.ui.controls import widget
from gridrl.ui.lessons import LESSONS

_NAMES = list(LESSONS)
_TITLES = {
    name: f"{index}. {lesson.title}" for index, (name, lesson) in enumerate(LESSONS.items(), 1)
}
_MENU = Choice(
    "lesson",
    "Lessons",
    "",
    "A guided course. Each lesson sets the page, the world and the settings.",
    {"": "Explore freely", **_TITLES},
)


def begin_with(name: str) -> None:
    if name not in LESSONS:
        raise GridRLError(f"There is no lesson {quote(name)}.")
    state.start(LESSONS[name].settings())
    st.session_state["go_to"] = LESSONS[name].page


def _open(name: str) -> None:
    if name:
        state.change(**LESSONS[name].settings())
        st.session_state["go_to"] = LESSONS[name].page
    else:
        state.settings()["lesson"] = None


def menu() -> None:
    name = state.settings()["lesson"]
    widget(_MENU, "lesson.menu", name if name in LESSONS else "", _open)


def card() -> None:
    if (name := state.settings()["lesson"]) not in LESSONS:
        return
    lesson, index = LESSONS[name], _NAMES.index(name)
    with st.container(border=True, key="lesson"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**Lesson {_TITLES[name]}** · [link](?lesson={name})", width="stretch")
            for label, other in (("Previous", index - 1), ("Next", index + 1)):
                if 0 <= other < len(_NAMES):
                    st.button(label, type="tertiary", on_click=_open, args=(_NAMES[other],))
            st.button("Close", type="tertiary", on_click=_open, args=("",))
        parts = {"Try": lesson.attempt, "Look for": lesson.look_for, "Why": lesson.why}
        for column, (heading, text) in zip(st.columns(3), parts.items(), strict=True):
            column.markdown(f"**{heading}.** {text}")
