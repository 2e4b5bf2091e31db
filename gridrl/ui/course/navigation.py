"""The course's menu, and going into and out of its lessons."""

import streamlit as st

from gridrl.course.course_file import course, practice
from gridrl.course.homework import sheet_named
from gridrl.course.varying import choose_variant
from gridrl.errors import GridRLError, quote
from gridrl.settings.homework import Homework, checked_id
from gridrl.settings.whole import Place, Settings
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.session.state import Session


def linked_lesson(name: str) -> tuple[Settings, str]:
    """The settings and the page that a lesson's short link opens."""
    if name not in course():
        raise GridRLError(f"There is no lesson {quote(name)}.")
    lesson = course()[name]
    if lesson.sheet:
        return linked_sheet(lesson.sheet, at=name), "environment"
    return lesson.asking(), lesson.page


def linked_sheet(name: str, student: str = "", at: str = "") -> Settings:
    settings = Settings.fresh()
    student = student and checked_id(student)
    settings.homework = Homework(sheet=sheet_named(course(), name).name, student=student, at=at)
    return settings


def open_lesson(session: Session, name: str) -> None:
    """The visitor's own world and page wait, in the link too, until the course is closed."""
    own = session.settings
    settings, page = linked_lesson(name)
    session.go_to = page
    settings.before_course = own.before_course if own.lesson else Place(session.page, own)
    settings.ticks = own.ticks
    if own.exercise and own.exercise.question.variants:
        session.practice.variant = own.exercise.variant
    if session.practice.variant and settings.exercise and settings.exercise.question.variants:
        choose_variant(settings, session.practice.variant)
    session.begin(settings)


def start_course(session: Session) -> None:
    open_lesson(session, next(iter(course())))


def close(session: Session) -> None:
    settings = session.settings
    if place := settings.before_course:
        place.settings.ticks = settings.ticks
        session.begin(place.settings)
        session.go_to = place.page
    else:
        settings.lesson = None
        settings.exercise = None
        settings.homework = None
        session.history.keep_outside_course()  # the lesson's world is now the visitor's own


def keep_ticks(session: Session) -> None:
    components.keep_ticks(session.settings.ticks, _add_ticks, asked=session.practice.lacks_ticks)


def _add_ticks(session: Session, names: list[object]) -> None:
    settings = session.settings
    earned = [name for name in practice() if name in names and name not in settings.ticks]
    settings.ticks = [*earned, *settings.ticks]
    session.practice.lacks_ticks = False


def fold_sidebar(session: Session) -> None:
    """A lesson's card takes the sidebar's room, unless its question needs the sidebar."""
    settings = session.settings
    lesson = practice().get(settings.lesson or "")
    if not lesson or settings.is_writing:
        components.fold_sidebar_for("")
        return
    seeks_setting = settings.exercise and settings.exercise.question.seeks_setting
    needs_sidebar = seeks_setting and not lesson.control
    components.fold_sidebar_for("" if needs_sidebar else lesson.name)


def title(name: str) -> str:
    return show.plain(f"{list(practice()).index(name) + 1}. {course()[name].title}")


def menu(session: Session) -> None:
    def choose(name: str) -> None:
        open_lesson(session, name)
        st.session_state["course"] = False

    popover = st.popover("Course", icon=":material/school:", key="course", on_change="rerun")
    if not popover.open:
        return
    with popover.container(key="chapters", gap=None):
        for name, lesson in course().items():
            if lesson.chapter:
                st.markdown(f"**{show.plain(lesson.chapter)}**")
            tick = " :green[✓]" if name in session.settings.ticks else ""
            if lesson.sheet and not lesson.homework:
                continue
            label = "Open this homework" if lesson.sheet else title(name) + tick
            st.button(label, key=f"course.{name}", type="tertiary", on_click=choose, args=(name,))
