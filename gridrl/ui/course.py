"""The course's menu, and the card of the open lesson."""

import streamlit as st

from gridrl.errors import GridRLError, quote
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.lessons import LESSONS
from gridrl.ui.session import state
from gridrl.ui.session.settings import PAGES, Place
from gridrl.ui.session.state import Session


def begin_with(name: str) -> None:
    if name not in LESSONS:
        raise GridRLError(f"There is no lesson {quote(name)}.")
    state.start(LESSONS[name].settings())
    state.session().go_to = LESSONS[name].page


def open_lesson(session: Session, name: str) -> None:
    """The visitor's own world and page wait, in the link too, until the course is closed."""
    settings, own = LESSONS[name].settings(), session.settings
    settings.before_course = own.before_course if own.lesson else Place(session.page, own)
    session.begin(settings)
    session.go_to = LESSONS[name].page


def close(session: Session) -> None:
    if place := session.settings.before_course:
        session.begin(place.settings)
        session.go_to = place.page
    session.settings.lesson = None


def _title(name: str) -> str:
    return f"{list(LESSONS).index(name) + 1}. {LESSONS[name].title}"


def menu(session: Session) -> None:
    def choose(name: str) -> None:
        open_lesson(session, name)
        st.session_state["course"] = False

    lessons = st.popover("Course", icon=":material/school:", key="course", on_change="rerun")
    for name in LESSONS if lessons.open else ():
        lessons.button(
            show.plain(_title(name)),
            key=f"course.{name}",
            type="tertiary",
            on_click=choose,
            args=(name,),
        )


def card(session: Session) -> None:
    if (name := session.settings.lesson) not in LESSONS or st.context.is_embedded:
        return
    lesson, names = LESSONS[name], list(LESSONS)
    address = components.public_address().rstrip("/").removesuffix(f"/{session.page}")
    with st.container(border=True, key="lesson"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**Lesson {_title(name)}** · [link]({address}/?lesson={name})", width="stretch"
            )
            for label, step in (("Previous", -1), ("Next", 1)):
                if 0 <= (index := names.index(name) + step) < len(names):
                    st.button(
                        label,
                        key=f"lesson.{label}.{name}",
                        type="tertiary",
                        on_click=open_lesson,
                        args=(session, names[index]),
                    )
            st.button("Close", type="tertiary", on_click=close, args=(session,))
        if session.page != lesson.page:
            back = f"Back to the lesson, on {PAGES[lesson.page]}"
            st.button(back, type="tertiary", on_click=setattr, args=(session, "go_to", lesson.page))
            return
        parts = {"Try": lesson.attempt, "Look for": lesson.look_for, "Why": lesson.why}
        for column, (heading, text) in zip(st.columns(3), parts.items(), strict=True):
            column.markdown(f"**{heading}.** {text}")
