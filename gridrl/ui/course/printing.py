"""One student's sheet, laid out for paper."""

import streamlit as st

from gridrl.course.homework import Sheet
from gridrl.errors import GridRLError
from gridrl.ui import show
from gridrl.ui.course import posed_view, sheet_question
from gridrl.ui.course.paper_inputs import PaperInputs
from gridrl.ui.course.sheet_question import OnSheet
from gridrl.ui.server import jobs

FIGURE_HEIGHT = 230  # pixels


def panel(sheet: Sheet, student: str) -> None:
    st.container(key="print-hint").caption("Print this page from your browser, in the light theme.")
    st.header(show.plain(f"{sheet.name} · {student}"), anchor=False)
    for index, lesson in enumerate(sheet.lessons.values(), 1):
        with st.container(key=f"printed-{index}", border=True):
            try:
                _question(index, OnSheet.of(lesson, student))
            except jobs.Paused:
                continue
            except GridRLError as error:
                show.error(lesson.unmarkable(error))


def _question(index: int, question: OnSheet) -> None:
    inputs = PaperInputs(posed_view.as_markdown(question.posed))
    with sheet_question.draw(index, question, height=FIGURE_HEIGHT):
        question.posed.form.draw(inputs, answer="", store=lambda answer: None)
