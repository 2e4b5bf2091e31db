"""The places for an answer on a printed sheet. A form of answer chooses among them."""

from collections.abc import Callable, Mapping
from html import escape

import streamlit as st

from gridrl.checking.boxes import Box, Line
from gridrl.course.forms.base import Store


class PaperInputs:
    """Paper is left blank, so nothing is shown of an answer, and nothing is stored."""

    def __init__(self, as_markdown: Callable[[str], str]) -> None:
        self._as_markdown = as_markdown  # for an option's label

    def line(self, text: str, store: Store) -> None:
        st.html('<div class="on-paper">Answer<div class="blank"></div></div>')

    def paragraph(self, text: str, store: Store, hint: str = "") -> None:
        st.html('<div class="on-paper">Answer<div class="blank tall"></div></div>')

    def one_of(self, labels: Mapping[str, str], chosen: str, store: Store) -> None:
        self._options("Tick one.", labels)

    def ticks(
        self, labels: Mapping[str, str], chosen: list[str], store: Callable[[list[str]], None]
    ) -> None:
        self._options("Tick **every** right answer.", labels)

    def _options(self, instruction: str, labels: Mapping[str, str]) -> None:
        options = [f"☐ {self._as_markdown(label)}" for label in labels.values()]
        st.markdown("  \n".join([instruction, *options]))

    def places(
        self, names: list[str], chosen: list[str], store: Callable[[list[str]], None]
    ) -> None:
        st.html('<div class="on-paper">Name each, or write none<div class="blank"></div></div>')

    def boxes(
        self, lines: list[Line], texts: Mapping[Box, str], store: Callable[[Box, str], None]
    ) -> None:
        rows = []
        for line in lines:
            cells = [f'{escape(box.label)}<div class="blank"></div>' if box else "" for box in line]
            rows.append("<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>")
        st.html(f'<table class="on-paper">{"".join(rows)}</table>')

    def paste(self, store: Store, hint: str) -> None:
        return
