"""The one control that a lesson puts in its card. The sidebar has the same setting."""

from functools import partial
from typing import Any

import streamlit as st

from gridrl.course.course_file import practice
from gridrl.course.lessons import Lesson
from gridrl.settings.whole import Settings
from gridrl.ui.controls import widget
from gridrl.ui.session.state import Session

WIDTH = 260


def draw(session: Session) -> None:
    lesson = practice().get(session.settings.lesson or "")
    if lesson and (found := lesson.controlled(session.settings)):
        parameter, value = found
        style = "dragged" if lesson.control in ("gamma", "noise") else ""
        with st.container(width=WIDTH, gap=None):
            key = f"lesson.{lesson.control}"
            widget(parameter, key, value, partial(_store, session, lesson), style)


def stated(settings: Settings) -> str:
    """Where the control stood when the question was marked."""
    lesson = practice().get(settings.lesson or "")
    found = lesson and lesson.controlled(settings.of_question())
    return found[0].describe(found[1]) if found else ""


def solve(session: Session) -> None:
    """Moves the control to the lesson's solution, if it gives one."""
    lesson = practice().get(session.settings.lesson or "")
    if lesson and lesson.solution is not None:
        _store(session, lesson, lesson.solution)


def _store(session: Session, lesson: Lesson, value: Any) -> None:
    if lesson.control in session.settings.world.rules:
        session.edit_world(lambda world: world.replace(**{lesson.control: value}))
    else:
        session.settings.learners.on(lesson.page).given[lesson.control] = value
