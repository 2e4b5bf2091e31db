"""One student's sheet, laid out for paper."""

import streamlit as st

from gridrl.charts import template
from gridrl.charts.named import list_spec
from gridrl.course.given import MOST_ROWS
from gridrl.course.homework import Sheet
from gridrl.errors import GridRLError
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.course import posed_view, sheet_question
from gridrl.ui.course.paper_inputs import PaperInputs
from gridrl.ui.course.sheet_question import OnSheet
from gridrl.ui.server import jobs
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.grid.layout import GridLayout
from gridrl.worlds.tables.layout import GraphLayout, ListLayout, PanelLayout

# Sizes, in px.
HALF_PAGE = 342  # the width of a figure that has the question's words beside it
TALLEST = 600  # leaves room on the page for the question's words
GRID_CELL = 56
GRAPH_CELL = 96
PLOT_HEIGHT = 200
PANELS_HEIGHT = 360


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
    shape = "wide" if _needs_full_width(world) else "narrow"
    with st.container(key=f"printed-{shape}-{index}"):
        beside = sheet_question.draw(index, question, height=_figure_height(world))
        inputs = PaperInputs(posed_view.as_markdown(posed), below=st.container())
        with beside:
            posed.form.draw(inputs, answer="", store=lambda answer: None)


def _cell_size(layout: GridLayout | GraphLayout) -> int:
    """The smallest at which the figure's text is easy to read."""
    return GRID_CELL if isinstance(layout, GridLayout) else GRAPH_CELL


def _needs_full_width(world: AnyWorld) -> bool:
    layout = world.layout
    if isinstance(layout, GridLayout | GraphLayout):
        return template.MARGIN + layout.width * _cell_size(layout) > HALF_PAGE
    return True


def _figure_height(world: AnyWorld) -> int:
    layout = world.layout
    if isinstance(layout, GridLayout | GraphLayout):
        drawing = round(layout.height * _cell_size(layout))
        return min(template.BARE_TOP + drawing + template.SCALE_HEIGHT, TALLEST)
    if isinstance(layout, ListLayout):  # paper cannot scroll
        rows = min(len(world.places), MOST_ROWS)
        return template.BARE_TOP + rows * list_spec.ROW + list_spec.CONTROLS
    if isinstance(layout, PanelLayout):
        return PANELS_HEIGHT
    return PLOT_HEIGHT
