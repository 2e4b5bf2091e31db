"""Putting sentences, figures, tabs and tables on the page."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from types import ModuleType
from typing import NamedTuple, ParamSpec

import pandas as pd
import pyarrow as pa
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.charts.figure import Caption, Figure, Spec, with_params
from gridrl.course.course_file import course
from gridrl.course.maths import MATHS
from gridrl.errors import GridRLError
from gridrl.parameters import Choice
from gridrl.settings.views import View
from gridrl.ui import device
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import cached
from gridrl.ui.session import state
from gridrl.ui.session.on_show import CsvTables as CsvTables
from gridrl.ui.session.on_show import Exports as Exports

P = ParamSpec("P")

# Heights in pixels.
ABOVE = 170  # the navigation, the tabs and the sentence above a figure
ABOVE_EMBEDDED = 22
LESSON_CARD = 112  # where it stands above the figure
CARD_LINE = 24  # a question adds a line to the card, and so does a lesson's control
PLAYER = 50
SHORTEST_ALONE = 260  # of a figure, however small the window
SHORTEST_IN_ROWS = 150
TALLEST = 760
TABLE_HEADER = 38
TABLE_ROW = 35

WIDE_WINDOW = 1100  # pixels. From this width on, style.css puts a lesson's card beside the figure.

JOINER = "\u2060"  # an invisible character
_LINK_POINTS = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)", re.IGNORECASE)  # after : @ and www
_ASCII_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")


class Packed(NamedTuple):
    """A figure with its tables already in Arrow, so that sending it again costs next to nothing."""

    title: str
    spec: Spec
    captions: Sequence[Caption]
    opening: int


def pack(figure: Figure) -> Packed:
    datasets = {name: _arrow_bytes(pa.table(columns)) for name, columns in figure.tables.items()}
    spec = figure.spec | {"datasets": datasets}
    return Packed(figure.title, spec, figure.captions, figure.opening)


def _arrow_bytes(table: pa.Table) -> bytes:
    buffer = pa.BufferOutputStream()
    with pa.ipc.new_file(buffer, table.schema) as writer:
        writer.write_table(table)
    return buffer.getvalue().to_pybytes()


def cached_figure(draw: Callable[P, Figure]) -> Callable[P, Packed]:
    @wraps(draw)
    def packed(*args: P.args, **kwargs: P.kwargs) -> Packed:
        return pack(draw(*args, **kwargs))

    return cached(packed)


def headline(sentence: str, exports: Callable[[], Exports] | None = None) -> None:
    """The sentence about the tab's figure. Without its Markdown, it also describes the figure."""
    sentence = device.worded(sentence)
    on_show = state.session().on_show
    on_show.exports = exports
    on_show.frame = None
    on_show.description = re.sub(rf"[*\\{JOINER}]", "", sentence)
    if not st.context.is_embedded:
        st.container(key="headline").markdown(sentence)


def footnote(text: str) -> None:
    if not st.context.is_embedded:
        st.caption(plain(text))


def chart(
    figure: Packed,
    where: DeltaGenerator | ModuleType = st,
    *,
    spare: int = 0,
    rows: int = 1,
    played: bool = False,
    height: int = 0,
) -> None:
    """As tall as the window allows, less `spare` pixels, and shared among `rows` of figures.

    A figure for paper is given its `height` instead.
    """
    room = str(height) if height else _room_in_window(spare, rows, played)
    description = f"{figure.title}. {state.session().on_show.description}"
    where.vega_lite_chart(spec=_fitted(figure.spec, room), width="stretch", alt=description)


def _room_in_window(spare: int, rows: int, played: bool) -> str:
    """A Vega expression for a figure's height, as only the browser knows the window's size."""
    taken = spare + (ABOVE_EMBEDDED if st.context.is_embedded else ABOVE)
    if played:
        taken += PLAYER
    card = str(_height_of_card())
    if state.settings().lesson:
        card = f"(windowSize()[0] < {WIDE_WINDOW} ? {card} : 0)"
    shortest = SHORTEST_ALONE if rows == 1 else SHORTEST_IN_ROWS
    return f"clamp((windowSize()[1] - {taken} - {card}) / {rows}, {shortest}, {TALLEST})"


def _height_of_card() -> int:
    if st.context.is_embedded:
        return 0
    if state.session().on_show.in_place_of_tab:
        return 0  # the card is short, and takes the room of the tabs and the sentence
    settings = state.settings()
    lesson = course().get(settings.lesson or "")
    height = 0
    if settings.lesson or settings.exercise:
        height += LESSON_CARD
    if settings.exercise:
        height += CARD_LINE
    if lesson and lesson.control:
        height += CARD_LINE
    return height


def _fitted(spec: Spec, room: str) -> Spec:
    """The spec, made no taller than `room`, which is a Vega expression."""
    if "params" not in spec:
        return spec
    if any(param["name"] == "tallest" for param in spec["params"]):  # it works out its own height
        return with_params(spec, tallest={"expr": room})
    # A plot is no taller than it is wide, unless it is very narrow.
    height = {"name": "height", "expr": f"min({room}, max(310, containerSize()[0]))"}
    return spec | {"params": [*spec["params"], height]}


def tabs(view: View, panels: Mapping[str, Callable[[], None]]) -> None:
    """The page's tabs. Only the open tab is computed, and none while a question is open."""
    declared = view.declared()["tab"]
    assert isinstance(declared, Choice)
    tab_of_label = {label: tab for tab, label in declared.options.items()}
    labels = list(tab_of_label)
    open_label = declared.options[view.tab]
    key = f"{view.scope}.tab"
    if st.session_state.get(key) != open_label:
        st.session_state[key] = open_label

    def on_change() -> None:
        view.tab = tab_of_label[st.session_state[key]]

    containers = st.tabs(labels, key=key, on_change=on_change)
    with containers[labels.index(open_label)]:
        draw = state.session().on_show.in_place_of_tab or panels[view.tab]
        try:
            draw()
        except GridRLError as problem:
            error(problem)
        except jobs.Paused:
            pass  # the tab shows only the offer to Run


def folded(label: str, key: str) -> DeltaGenerator | None:
    """Draws an expander. Returns None while it is closed, so that its content is not computed."""
    if st.context.is_embedded:
        return None
    expander = st.expander(label, key=key, on_change="rerun")
    return expander if expander.open else None


def table(rows: pd.DataFrame | Sequence[Mapping[str, object]], most_rows: int = 10) -> None:
    """A table of more than `most_rows` scrolls."""
    full_height = TABLE_HEADER + TABLE_ROW * most_rows
    scrolls = len(rows) > most_rows
    st.dataframe(rows, hide_index=True, height=full_height if scrolls else "auto", placeholder="")


def source(*functions: Callable[..., object]) -> None:
    """Each function's real source without its decorator, followed by the helpers that it calls."""
    texts = []
    for function in functions:
        text = inspect.getsource(function)
        texts.append(text[text.index("def ") :])
        texts += [inspect.getsource(helper) for helper in _helpers_of(function)]
    st.code("\n\n".join(texts))


def _helpers_of(function: Callable[..., object]) -> list[Callable[..., object]]:
    """The functions of its own module that a function names."""
    helpers: list[Callable[..., object]] = []
    for name in function.__code__.co_names:
        named = function.__globals__.get(name)
        if inspect.isfunction(named) and named.__module__ == function.__module__:
            helpers.append(named)
    return helpers


def plain(text: str) -> str:
    """Markdown that shows this text as it is. An invisible joiner stops links and emoji codes."""
    line = " ".join(text.split())
    unlinked = _LINK_POINTS.sub(JOINER, line)
    return _ASCII_PUNCTUATION.sub(r"\\\1", unlinked)  # a backslash before each


def with_maths(text: str) -> str:
    """As `plain`, but paragraphs stay apart, and TeX between dollar signs is set as maths."""
    paragraphs = re.split(r"\n\s*\n", text.strip())
    return "\n\n".join(_paragraph_with_maths(paragraph) for paragraph in paragraphs)


def _paragraph_with_maths(paragraph: str) -> str:
    line = " ".join(paragraph.split())
    markdown = ""
    for index, part in enumerate(MATHS.split(line)):
        is_maths = index % 2 == 1  # the parts are words and maths by turns
        if is_maths:
            markdown += f"${part.strip('$')}$"
        else:
            markdown += _words_beside_maths(part)
    return markdown.strip(JOINER)


def _words_beside_maths(words: str) -> str:
    """As `plain`, but the spaces at the ends stay."""
    markdown = plain(words) or JOINER  # the dollar signs of two formulas must not touch
    if words.startswith(" "):
        markdown = " " + markdown
    if words.endswith(" "):
        markdown += " "
    return markdown


def error(message: object) -> None:
    st.error(plain(str(message)))
