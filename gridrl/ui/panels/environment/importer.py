"""Environment: bringing in a map, a table or a world file, with a look at it first."""

from contextlib import suppress

import streamlit as st

from gridrl.charts import grids
from gridrl.errors import GridRLError, quote
from gridrl.reading import number_in
from gridrl.settings.views import EnvironmentView
from gridrl.settings.worlds import parse_world
from gridrl.ui import show
from gridrl.ui.controls import control
from gridrl.ui.session.state import Session
from gridrl.worlds import files
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.grid import maps
from gridrl.worlds.presets import RULE_SETS
from gridrl.worlds.tables.text import is_table

SENTENCE = "Paste or upload a world, look at its preview, and use it."
MOST_QUESTIONS = 16  # with more unclear symbols than these, the text is hardly a map
_preview = show.cached_figure(grids.world)
_BLANKS = {" ": "A space", "": "An empty cell"}
_HELP = (
    "**A map** is letters, a spreadsheet's cells, or a Python list. "
    "`.` `_` `F` or nothing is floor, `#` or `X` "
    "a wall, and `S` the start. `G` ends with +1, `H` with 0, `P` with −1, and a number with "
    "itself. `C` costs 100 and returns to the start.\n\n**An MDP** is a table with a row for each "
    "outcome, under the header `state, action, next state, probability, reward`."
)


def load(session: Session, view: EnvironmentView) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        text = st.text_area(
            "Paste a map, an MDP's table or a world file",
            height=150,
            placeholder="SFFF\nFHFH\nFFFH\nHFFG",
            key="map_text.pasted",
            on_change=lambda: st.session_state.pop("upload.refusal", None),
            persist_state="session",
        )
        st.button(
            "Use this world", key="import.use", type="primary", on_click=_use, args=(session, view)
        )
        st.file_uploader("Or upload one", key="upload", on_change=_uploaded, max_upload_size=1)
    with right:
        if _is_map(text):
            control(view, EnvironmentView.rules, "buttons")
        if refusal := st.session_state.get("upload.refusal"):
            show.error(refusal)
        elif not text.strip():
            st.markdown(_HELP)
        elif _ask_for_legend(text):
            world = _world(text, view)
            show.chart(_preview(world.named("row-column")), spare=130)
            st.caption(show.plain(world.describe()))


def _is_map(text: str) -> bool:
    return not (files.is_world_file(text) or is_table(text))


def _world(text: str, view: EnvironmentView) -> AnyWorld:
    asked_of, legend = st.session_state.get("legend", ("", {}))
    world = parse_world(text, legend if asked_of == text else {})
    return world.replace(**RULE_SETS.get(view.rules, {})) if _is_map(text) else world


def _ask_for_legend(text: str) -> bool:
    """Whether the text can be read, with the legend that is filled in so far."""
    legend: dict[str, str] = {}
    st.session_state["legend"] = text, legend
    while True:  # an answer can raise a further question
        try:
            parse_world(text, legend)
            return True
        except maps.UnclearMapError as error:
            if len(error.symbols) > MOST_QUESTIONS:
                show.error(error.cause)
                return False
            st.info(show.plain(f"{error.cause} Or say here what each symbol means."))
            answers = _ask(error.symbols, text, "Choose")
            if not legend and error.others and st.toggle("Change the other symbols too"):
                answers |= _ask(error.others[:MOST_QUESTIONS], text, "As usual")
            if not answers.keys() >= set(error.symbols):
                return False
            legend |= answers
        except GridRLError as error:
            show.error(error)
            return False


def _ask(symbols: list[str], text: str, placeholder: str) -> dict[str, str]:
    answers = {}
    with st.container(horizontal=True):
        for symbol in symbols:
            is_number = number_in(symbol) is not None
            meaning = st.selectbox(
                _BLANKS.get(symbol) or show.plain(quote(symbol)),
                [*maps.MEANINGS, "terminal"] if is_number else list(maps.MEANINGS),
                index=None,
                # Another map is asked anew, since 1 is a wall in one and a goal in the next.
                key=f"legend.{hash(text)}.{placeholder}.{symbol}",
                placeholder=placeholder,
                width=130,
            )
            if meaning:
                answers[symbol] = meaning
    return answers


def _uploaded() -> None:
    st.session_state.pop("upload.refusal", None)
    if upload := st.session_state["upload"]:
        try:
            st.session_state["map_text.pasted"] = files.decode(upload.getvalue())
        except GridRLError as error:
            st.session_state["upload.refusal"] = str(error)


def _use(session: Session, view: EnvironmentView) -> None:
    """It reads the box as it is now, which may be newer than the preview."""
    if view.tool != "load":
        return  # the second half of a double click
    if "upload.refusal" in st.session_state:
        return
    with suppress(GridRLError):  # the panel then shows why
        session.bring(_world(st.session_state["map_text.pasted"], view))
        view.tool, view.tab = "paint", "play"
        view.rules = "plain"  # they were this map's
