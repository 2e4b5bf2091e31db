"""The parts of a posed question, as practice, a sheet and print all show them."""

from collections.abc import Callable
from html import escape

import streamlit as st

from gridrl.charts import grids
from gridrl.course.drawing import Drawing
from gridrl.course.given import GivenTable
from gridrl.course.posed import Posed
from gridrl.ui import show

_figure = show.cached_figure(grids.question)


def figure(drawing: Drawing) -> show.Packed:
    return _figure(**drawing._asdict())


def as_markdown(posed: Posed) -> Callable[[str], str]:
    """For an option or a solution. Only the author's own words can hold maths."""
    return show.with_maths if posed.form.is_authors_own else show.plain


def task(posed: Posed) -> None:
    """Exactly what is asked for, and how the planner or the learner goes about it."""
    parts = []
    if posed.task:
        parts.append(f"**{show.plain(posed.task)}.**")
    if posed.about_method:
        parts.append(show.plain(posed.about_method))
    if parts:
        st.markdown(" ".join(parts))


def tables(posed: Posed) -> None:
    """The given tables that the figure does not show."""
    written = [_html(table) for table in posed.tables if not table.is_drawn]
    if written:
        st.html(f'<div class="given-tables">{"".join(written)}</div>')


def _html(table: GivenTable) -> str:
    header = "".join(f"<th>{escape(name)}</th>" for name in table.header)
    rows = ["".join(f"<td>{escape(entry)}</td>" for entry in row) for row in table.rows]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    caption = f"<caption>{escape(table.title)}</caption>"
    return f"<table>{caption}<thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
