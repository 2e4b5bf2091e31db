"""Environment: bringing in a map or a world file, with a look at it first."""

import streamlit as st

from gridrl.errors import GridRLError, quote
from gridrl.ui import show, state
from gridrl.ui.controls import View
from gridrl.ui.panels.world import map_figure
from gridrl.worlds import maps
from gridrl.worlds.describing import rules_sentence
from gridrl.worlds.naming import Board
from gridrl.worlds.presets import RULE_SETS
from gridrl.worlds.world import World

MOST_QUESTIONS = 16  # with more unclear symbols than these, the text is hardly a map
_BLANKS = {" ": "A space", "": "An empty cell"}
_HELP = (
    "Letters, a spreadsheet's cells, or a Python list. `.` `_` `F` or nothing is floor, `#` or `X` "
    "a wall, and `S` the start. `G` ends with +1, `H` with 0, `P` with −1, and a number with "
    "itself. `C` costs 100 and returns to the start."
)


def load(view: View) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        text = st.text_area(
            "Paste a map or a world file",
            height=200,
            placeholder="SFFF\nFHFH\nFFFH\nHFFG",
            key="map_text.pasted",
            help=_HELP,
            persist_state="session",
        )
        st.file_uploader("Or upload one", key="upload", on_change=_uploaded, max_upload_size=1)
    with right:
        if not text.strip():
            st.markdown(_HELP)
            return
        try:
            world = _read(text)
        except GridRLError as error:
            show.error(error)
            return
        if world is None:
            return
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if not maps.is_world_file(text):
                world = world.replace(**RULE_SETS.get(view.control("rules", "buttons"), {}))
            st.button("Use this world", type="primary", on_click=_use, args=(world, view))
        st.markdown(rules_sentence(world))
        show.chart(map_figure(Board(world), 300))


def _read(text: str) -> World | None:
    """The world in the text, or None while its legend has blanks."""
    legend: dict[str, str] = {}
    while True:  # an answer can raise a further question
        try:
            return maps.parse(text, legend)
        except maps.UnclearMapError as error:
            if len(error.symbols) > MOST_QUESTIONS:
                raise GridRLError(error.cause) from None
            st.info(show.plain(f"{error.cause} Or say here what each symbol means."))
            answers = _ask(error.symbols, text, "Choose")
            if not legend and error.others and st.toggle("Change the other symbols too"):
                answers |= _ask(error.others[:MOST_QUESTIONS], text, "As usual")
            if not answers.keys() >= set(error.symbols):
                return None
            legend |= answers


def _ask(symbols: list[str], text: str, placeholder: str) -> dict[str, str]:
    answers = {}
    with st.container(horizontal=True):
        for symbol in symbols:
            is_number = maps.number_in(symbol) is not None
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
    if upload := st.session_state["upload"]:
        try:
            st.session_state["map_text.pasted"] = maps.decode(upload.getvalue())
        except GridRLError as error:
            state.refuse(error)


def _use(world: World, view: View) -> None:
    state.bring(world)
    view.values["tab"] = "world"
