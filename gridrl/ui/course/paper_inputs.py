"""The places for an answer on a printed sheet. A form of answer chooses among them."""

from collections.abc import Callable, Mapping
from html import escape
from itertools import zip_longest

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.checking.boxes import Box, Line
from gridrl.course.forms.base import Store
from gridrl.ui import show

MOST_BESIDE = 4  # lines of boxes beside a figure, and boxes in each line
MOST_ACROSS = 8  # boxes that leave room to write
LONG_TABLE = 8  # lines. A longer table gets two lines to a row, if they fit
SHORT_OPTION = 8  # characters. Options that are all this short share a line
MOST_ACTIONS = 10  # that are named above a policy's boxes


class PaperInputs:
    """Paper is left blank, so nothing is shown of an answer, and nothing is stored."""

    def __init__(self, as_markdown: Callable[[str], str], below: DeltaGenerator) -> None:
        self._as_markdown = as_markdown  # for an option's label
        self._below = below  # has the page's full width

    def line(self, text: str, store: Store) -> None:
        st.html(_blank("Answer"))

    def paragraph(self, text: str, store: Store, hint: str = "") -> None:
        self._below.html('<div class="blank tall">Answer</div>')

    def one_of(self, labels: Mapping[str, str], chosen: str, store: Store) -> None:
        self._options("Tick one.", labels)

    def ticks(
        self, labels: Mapping[str, str], chosen: list[str], store: Callable[[list[str]], None]
    ) -> None:
        self._options("Tick **every** right answer.", labels)

    def _options(self, instruction: str, labels: Mapping[str, str]) -> None:
        options = [f"☐&nbsp;{self._as_markdown(label)}" for label in labels.values()]
        are_short = all(len(label) <= SHORT_OPTION for label in labels.values())
        separator = "&emsp; " if are_short else "  \n"
        st.markdown(f"{instruction}  \n{separator.join(options)}")

    def places(
        self, names: list[str], chosen: list[str], store: Callable[[list[str]], None]
    ) -> None:
        st.html('<div class="blank double">Name each, or write none</div>')

    def boxes(
        self, lines: list[Line], texts: Mapping[Box, str], store: Callable[[Box, str], None]
    ) -> None:
        actions = _actions_in(lines)
        if 0 < len(actions) <= MOST_ACTIONS:
            st.markdown(show.plain(f"Write an action in each box: {', '.join(actions)}."))
        if len(lines) <= MOST_BESIDE and len(lines[0]) <= MOST_BESIDE:
            st.html(_table(lines))
        elif len(lines) > LONG_TABLE and 2 * len(lines[0]) <= MOST_ACROSS:
            self._below.html(_table(_in_pairs(lines)))
        else:
            self._below.html(_table(lines))

    def paste(self, store: Store | None, hint: str) -> None:
        return


def _actions_in(lines: list[Line]) -> list[str]:
    """What a policy's menus offer on the screen."""
    actions: list[str] = []
    for line in lines:
        for box in line:
            if box:
                actions += box.options
    return list(dict.fromkeys(actions))


def _in_pairs(lines: list[Line]) -> list[Line]:
    no_boxes: Line = []
    pairs = zip_longest(lines[0::2], lines[1::2], fillvalue=no_boxes)
    return [first + second for first, second in pairs]


def _table(lines: list[Line]) -> str:
    return f'<table class="on-paper">{"".join(map(_row, lines))}</table>'


def _blank(label: str) -> str:
    return f'<div class="blank">{escape(label)}</div>'


def _row(line: Line) -> str:
    cells = [_blank(box.label) if box else "" for box in line]
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"
