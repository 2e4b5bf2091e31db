"""One student's sheet, laid out for paper."""

import streamlit as st

from gridrl.charts import legibility
from gridrl.course.homework import Sheet
from gridrl.errors import GridRLError
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.course import posed_view, sheet_question
from gridrl.ui.course.paper_inputs import PaperInputs
from gridrl.ui.course.sheet_question import OnSheet
from gridrl.ui.server import jobs


def panel(sheet: Sheet, student: str) -> None:
    components.print_button()
    with st.container(key="paper"):
        st.header(show.plain(f"{sheet.name} · {student}"), anchor=False)
        for index, lesson in enumerate(sheet.lessons.values(), 1):
            try:
                _question(index, OnSheet.of(lesson, student))
            except jobs.Paused:
                continue
            except GridRLError as error:
                show.error(lesson.unmarkable(error))


def _question(index: int, question: OnSheet) -> None:
    posed = question.posed
    world = posed.source.shown_world
    shape = "wide" if legibility.needs_page_width(world) else "narrow"
    with st.container(key=f"printed-{shape}-{index}"):
        beside = sheet_question.draw(index, question, height=legibility.printed_height(world))
        inputs = PaperInputs(posed_view.as_markdown(posed), below=st.container())
        with beside:
            posed.form.draw(inputs, answer="", store=lambda answer: None)
