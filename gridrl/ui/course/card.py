"""The card beside or above the page: the open lesson or question, and how its answer was marked."""

from functools import partial

import streamlit as st

from gridrl.course.course_file import practice
from gridrl.course.lessons import Lesson
from gridrl.errors import GridRLError, OverBudget
from gridrl.settings.exercises import Exercise
from gridrl.settings.views import PAGES
from gridrl.settings.whole import Settings
from gridrl.ui import device, show
from gridrl.ui.browser import components
from gridrl.ui.course import answering, lesson_control, navigation, writing
from gridrl.ui.session.state import Session


def card(session: Session) -> None:
    """It also decides whether the page's results are hidden."""
    session.on_show.in_place_of_tab = None
    lesson = practice().get(session.settings.lesson or "")
    exercise = session.settings.exercise
    if not exercise and (not lesson or st.context.is_embedded):
        return
    # In a wide window, style.css moves a lesson's card to the side of the page.
    may_stand_aside = lesson and not session.settings.is_writing and not st.context.is_embedded
    place = st.container(key="lesson-column" if may_stand_aside else "lesson-row")
    with place.container(border=True, key="lesson"):
        if exercise and exercise.stage == "writing":
            _writing_heading(session)
            session.on_show.in_place_of_tab = partial(writing.panel, session, exercise.question)
            return
        if not st.context.is_embedded:
            _heading(session, lesson)
        answered = not exercise or _question(session, exercise, lesson)
        if lesson and answered and not st.context.is_embedded:
            _explanation(session, lesson)


def _writing_heading(session: Session) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Write a question.** Its link carries the sidebar too.", width="stretch")
        done = partial(setattr, session.settings, "exercise", None)
        st.button("Close", key="writing.close", type="tertiary", on_click=done)


def _heading(session: Session, lesson: Lesson | None) -> None:
    with st.container(key="lesson-heading", horizontal=True, vertical_alignment="center"):
        opening = "**Question** · To hand it in, copy this page's link."
        title = _title(session, lesson.name) if lesson else opening
        st.container(key="lesson-title").markdown(title)
        _restore_button(session.settings)
        exercise = session.settings.exercise
        if exercise and not (exercise.hides_page or exercise.question.seeks_setting):
            review = partial(setattr, exercise, "reviewing", True)
            st.button("Back to the answer", type="tertiary", on_click=review)
        with st.container(key="lesson-steps", horizontal=True, width="content"):
            if lesson:
                _neighbours(session, lesson.name)
            st.button("Close", type="tertiary", on_click=navigation.close, args=(session,))


def _restore_button(settings: Settings) -> None:
    exercise = settings.exercise
    if (
        exercise
        and settings.left_behind
        and (exercise.is_over or not exercise.question.seeks_setting)
    ):
        why = "Go back to the settings that the answer is marked against."
        st.button(
            "Restore settings", type="tertiary", on_click=settings.return_to_question, help=why
        )


def _title(session: Session, name: str) -> str:
    address = components.public_address().rstrip("/").removesuffix(f"/{session.page}")
    link = f"[link]({address}/?lesson={name})"
    return f"**Lesson {navigation.title(name)}** · {link}"


def _neighbours(session: Session, name: str) -> None:
    names = list(practice())
    for label, step in (("Previous", -1), ("Next", 1)):
        if 0 <= (index := names.index(name) + step) < len(names):
            go = partial(navigation.open_lesson, session, names[index])
            st.button(label, key=f"lesson.{label}.{name}", type="tertiary", on_click=go)


def _question(session: Session, exercise: Exercise, lesson: Lesson | None) -> bool:
    """True once it is over, or if it cannot be asked."""
    question = exercise.question
    line = st.container()
    if exercise.hides_page or not (exercise.is_over and session.practice.verdict):
        try:
            answering.pose(session, exercise, shows_world=not lesson or lesson.shows_world)
        except OverBudget as error:
            show.error(error)
        except GridRLError as error:
            if question.seeks_setting and session.settings.left_behind:
                show.error(error)  # the student's own change, which they can take back
            else:
                show.error(lesson.unmarkable(error) if lesson else f"It cannot be marked. {error}")
            if not question.seeks_setting:
                session.on_show.in_place_of_tab = None
                return True
    explored = (
        exercise.is_over and bool(session.practice.verdict) and not session.on_show.in_place_of_tab
    )
    if not (explored and lesson):
        text = show.with_maths(question.text)
        if question.seeks_setting:
            text = f"**Find it.** {text}"
        elif lesson:
            text = f"**Predict.** {text}"
        line.container(key="asked").markdown(text)
    if explored:
        st.markdown(session.practice.verdict)
    return exercise.is_over and not session.on_show.in_place_of_tab


def _explanation(session: Session, lesson: Lesson) -> None:
    """The notes stay on every page, as some of them send the student to another page."""
    is_on_its_page = session.page == lesson.page
    if not is_on_its_page:
        back = f"Back to the lesson, on {PAGES[lesson.page]}"
        st.button(back, type="tertiary", on_click=setattr, args=(session, "go_to", lesson.page))
    parts = {"Try": device.worded(lesson.attempt), "Look for": lesson.look_for, "Why": lesson.why}
    with st.container(key="lesson-notes", horizontal=True):
        if is_on_its_page:
            lesson_control.draw(session)
        for heading, text in parts.items():
            if text:
                st.markdown(f"**{heading}.** {show.plain(text)}", width="stretch")
    st.caption("The other settings are in the sidebar. Open it with » at the top left.")
