"""Putting sentences, figures, tabs and tables on the page."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from typing import Any, NamedTuple, ParamSpec

import pandas as pd
import pyarrow as pa
import streamlit as st

from gridrl.charts.figure import Caption, Figure, Spec, with_params
from gridrl.course.lessons import course
from gridrl.errors import GridRLError
from gridrl.parameters import Choice
from gridrl.settings.views import View
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import cached
from gridrl.ui.session import state

P = ParamSpec("P")
CsvTables = Mapping[str, Callable[[], pd.DataFrame]]  # by name; made only when downloaded

# The pixels above a figure: the navigation, the tabs and the sentence, and a lesson's card.
ABOVE, LESSON_CARD, ABOVE_EMBEDDED = 170, 112, 22
CARD_LINE = 24  # a question adds one to the card, and so does a lesson's control
PLAYER = 50
# Pandoc's rule, by which "$5 and $10" is text.
_MATHS = re.compile(r"(\$\$[^$]+\$\$|\$(?=\S)[^$]+(?<=\S)\$(?!\d))")
JOINER = "\u2060"


class Packed(NamedTuple):
    """A figure with its tables already in Arrow, so that sending it again costs next to nothing."""

    title: str
    spec: Spec
    captions: Sequence[Caption]
    opening: int


class Exports(NamedTuple):
    """What Share offers for a tab."""

    snippet: str
    tables: CsvTables


def pack(figure: Figure) -> Packed:
    datasets = {}
    for name, columns in figure.tables.items():
        table, buffer = pa.table(columns), pa.BufferOutputStream()
        with pa.ipc.new_file(buffer, table.schema) as writer:
            writer.write_table(table)
        datasets[name] = buffer.getvalue().to_pybytes()
    spec = figure.spec | {"datasets": datasets}
    return Packed(figure.title, spec, figure.captions, figure.opening)


def cached_figure(draw: Callable[P, Figure]) -> Callable[P, Packed]:
    @wraps(draw)
    def packed(*args: P.args, **kwargs: P.kwargs) -> Packed:
        return pack(draw(*args, **kwargs))

    return cached(packed)


def headline(sentence: str, exports: Callable[[], Exports] | None = None) -> None:
    """The sentence about the tab's figure. It is that figure's text description too."""
    session = state.session()
    session.exports, session.description = exports, re.sub(r"[*\\\u2060]", "", sentence)
    if not st.context.is_embedded:
        st.container(key="headline").markdown(sentence)


def footnote(text: str) -> None:
    if not st.context.is_embedded:
        st.caption(plain(text))


def chart(
    figure: Packed,
    where: Any = st,
    *,
    spare: int = 0,
    rows: int = 1,
    played: bool = False,
    height: int = 0,
) -> None:
    """As tall as the window allows, less `spare` pixels, and shared among `rows` of figures.

    On paper, it has this `height`.
    """
    settings = state.settings()
    above = ABOVE + LESSON_CARD * bool(settings.lesson or settings.exercise)
    lesson = course().get(settings.lesson or "")
    above += CARD_LINE * (bool(settings.exercise) + bool(lesson and lesson.control))
    if state.session().in_place_of_tab:  # the card is short, and there are no tabs or sentence
        above = ABOVE
    spare += (ABOVE_EMBEDDED if st.context.is_embedded else above) + PLAYER * played
    room = f"clamp((windowSize()[1] - {spare}) / {rows}, {260 if rows == 1 else 150}, 760)"
    room = str(height or room)
    spec = figure.spec
    if any(param["name"] == "tallest" for param in spec.get("params", ())):
        spec = with_params(spec, tallest={"expr": room})
    elif "params" in spec:
        sized = {"name": "height", "expr": f"min({room}, max(310, containerSize()[0]))"}
        spec = spec | {"params": [*spec["params"], sized]}
    description = f"{figure.title}. {state.session().description}"
    where.vega_lite_chart(spec=spec, width="stretch", alt=description)


def tabs(view: View, panels: Mapping[str, Callable[[], None]]) -> None:
    """The page's tabs. Only the open one is computed, and none while a question is open."""
    declared, key = view.declared()["tab"], f"{view.scope}.tab"
    assert isinstance(declared, Choice)
    names = {label: name for name, label in declared.options.items()}
    if st.session_state.get(key) != (label := declared.options[view.tab]):
        st.session_state[key] = label

    def switched() -> None:
        view.tab = names[st.session_state[key]]

    with st.tabs(list(names), key=key, on_change=switched)[list(names).index(label)]:
        try:
            (state.session().in_place_of_tab or panels[view.tab])()
        except GridRLError as problem:
            error(problem)
        except jobs.Paused:
            pass


def folded(label: str, key: str) -> Iterator[None]:
    """An expander. `for _ in folded(...)` runs its body inside it, and only while it is open."""
    if st.context.is_embedded:
        return
    section = st.expander(label, key=key, on_change="rerun")
    if section.open:
        with section:
            yield


def table(rows: pd.DataFrame | list[dict[str, Any]], most_rows: int = 10) -> None:
    height: Any = "auto" if len(rows) <= most_rows else 38 + 35 * most_rows
    st.dataframe(rows, hide_index=True, height=height, placeholder="")


def source(*functions: Any) -> None:
    """Real source without its declaration, and then the helpers beside it that it calls."""
    texts = []
    for function in functions:
        text = inspect.getsource(function)
        named = (function.__globals__.get(name) for name in function.__code__.co_names)
        called = filter(inspect.isfunction, named)
        helpers = [helper for helper in called if helper.__module__ == function.__module__]
        texts += [text[text.index("def ") :], *map(inspect.getsource, helpers)]
    st.code("\n\n".join(texts))


def plain(text: str) -> str:
    """Markdown that shows this text as it is. An invisible joiner stops links and emoji codes."""
    line = " ".join(text.split())
    unlinked = re.sub(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)", JOINER, line, flags=re.I)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", unlinked)


def with_maths(text: str) -> str:
    """As `plain`, but paragraphs stay apart, and TeX between dollar signs is set as maths."""
    paragraphs = []
    for paragraph in re.split(r"\n\s*\n", text.strip()):
        parts = _MATHS.split(" ".join(paragraph.split()))
        for at, part in enumerate(parts):
            before, after = " " * part.startswith(" "), " " * part.endswith(" ")
            parts[at] = (
                f"${part.strip('$')}$" if at % 2 else before + (plain(part) or JOINER) + after
            )
        paragraphs.append("".join(parts).strip(JOINER))
    return "\n\n".join(paragraphs)


def error(message: object) -> None:
    st.error(plain(str(message)))
