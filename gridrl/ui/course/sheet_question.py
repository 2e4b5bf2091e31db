"""One question of a sheet, on the screen or for print. It gives no verdict."""

from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.course import seen
from gridrl.course.homework import picks_of
from gridrl.course.lessons import Lesson
from gridrl.course.posed import Posed
from gridrl.parameters import Values
from gridrl.settings.homework import Homework
from gridrl.ui import show
from gridrl.ui.course import posed_view
from gridrl.ui.course.source import AppSource
from gridrl.ui.panels.environment.legend import legend_html
from gridrl.wording import number

CHANGED = "This question has changed since you answered it. Check your answer."


class OnSheet(NamedTuple):
    """A question, with one student's numbers."""

    lesson: Lesson
    posed: Posed
    record: Values  # of what it shows

    @classmethod
    def of(cls, lesson: Lesson, student: str) -> "OnSheet":
        picks = picks_of(lesson, student)
        return cls(lesson, lesson.posed(picks, AppSource), seen.record_of(lesson, picks))

    def problem(self, work: Homework) -> str:
        """Why the student's answer cannot be read, or what it leaves out."""
        answer = work.answers.get(self.lesson.name)
        return self.posed.form.problem(answer) if answer else ""


def has_changed(lesson: Lesson, work: Homework) -> bool:
    """Whether the student answered before the lecturer's last edit, or under another id."""
    record = seen.record_of(lesson, picks_of(lesson, work.student))
    return bool(seen.changes(work.seen.get(lesson.name, {}), record))


def draw(index: int, question: OnSheet, spare: int = 0, height: int = 0) -> DeltaGenerator:
    """Returns the place for the answer. `spare` and `height` are as in `show.chart`."""
    posed = question.posed
    points = posed.question.points
    unit = "point" if points == 1 else "points"
    heading = f"**{index}. {show.plain(question.lesson.title)}** · {number(points)} {unit}"
    text = show.with_maths(posed.question.text)
    st.container(key=f"asked-{index}").markdown(f"{heading}\n\n{text}")
    if not posed.shows_world:
        return _place_for_answer(posed)

    left, right = st.columns([3, 2], gap="medium")
    world = posed.drawing.world
    with left:
        show.chart(posed_view.figure(posed.drawing), spare=spare, height=height)
        if world.layout.has_legend:
            st.html(legend_html(world, agent=False))
    with right:
        st.markdown(show.plain(posed.about_world))
        posed_view.task(posed)
        posed_view.tables(posed)
        return _place_for_answer(posed)


def _place_for_answer(posed: Posed) -> DeltaGenerator:
    if posed.form.how_near:
        st.caption(posed.form.how_near)
    return st.container()
