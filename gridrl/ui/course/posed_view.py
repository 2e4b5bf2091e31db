"""The parts of a posed question, as practice, a sheet and print all show them."""

from collections.abc import Callable
from html import escape

import streamlit as st

from gridrl.charts import grids
from gridrl.course.drawing import Drawing
from gridrl.course.given import GivenTable
from gridrl.course.posed import Posed
from gridrl.ui import show

# Rows of tables that fit between the question and its answer box, on a projector.
ROWS_BESIDE = 9
GIVEN_ROWS_BESIDE = 16  # Given steps must stay in view, even if the answer box then does not.
ROWS_IN_A_PART = 10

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
    _write(_not_drawn(posed))


def has_long_tables(posed: Posed) -> bool:
    """Whether the tables would push the answer box off the screen."""
    rows = sum(len(table.rows) for table in _not_drawn(posed))
    return rows > (GIVEN_ROWS_BESIDE if posed.source.is_given else ROWS_BESIDE)


def tables_in_parts(posed: Posed) -> None:
    """As `tables`, but a long table is cut into parts that stand side by side."""
    parts = []
    for table in _not_drawn(posed):
        for start in range(0, len(table.rows), ROWS_IN_A_PART):
            title = f"Continued from row {start + 1}" if start else table.title
            rows = table.rows[start : start + ROWS_IN_A_PART]
            parts.append(table._replace(title=title, rows=rows))
    _write(parts)


def _not_drawn(posed: Posed) -> list[GivenTable]:
    return [table for table in posed.tables if not table.is_drawn]


def _write(given: list[GivenTable]) -> None:
    written = [_html(table) for table in given]
    if written:
        st.html(f'<div class="given-tables">{"".join(written)}</div>')


def _html(table: GivenTable) -> str:
    header = "".join(f"<th>{escape(name)}</th>" for name in table.header)
    rows = ["".join(f"<td>{escape(entry)}</td>" for entry in row) for row in table.rows]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    caption = f"<caption>{escape(table.title)}</caption>"
    return f"<table>{caption}<thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
