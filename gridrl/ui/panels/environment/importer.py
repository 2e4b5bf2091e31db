"""Import: bringing in a map, a table or a world file, with a preview first."""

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
# Keys in Streamlit's session state.
_PASTED = "map_text.pasted"  # the text in the box
_REFUSAL = "upload.refusal"  # why the uploaded file cannot be read
_LEGEND = "legend"  # a text, and the meanings that the visitor has chosen for its symbols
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
            key=_PASTED,
            on_change=_forget_refusal,
            persist_state="session",
        )
        st.button(
            "Use this world", key="import.use", type="primary", on_click=_use, args=(session, view)
        )
        st.file_uploader("Or upload one", key="upload", on_change=_uploaded, max_upload_size=1)
    with right:
        if _is_map(text):
            control(view, EnvironmentView.rules, "buttons")
        if refusal := st.session_state.get(_REFUSAL):
            show.error(refusal)
        elif not text.strip():
            st.markdown(_HELP)
        elif _ask_for_legend(text):
            world = _world(text, view)
            show.chart(_preview(world.editor.with_naming("row-column")), spare=130)
            st.caption(show.plain(world.describe()))


def _is_map(text: str) -> bool:
    return not (files.is_world_file(text) or is_table(text))


def _world(text: str, view: EnvironmentView) -> AnyWorld:
    legend_text, legend = st.session_state.get(_LEGEND, ("", {}))
    if legend_text != text:  # the meanings were chosen for another map
        legend = {}
    world = parse_world(text, legend)
    if not _is_map(text):
        return world
    return world.replace(**RULE_SETS.get(view.rules, {}))


def _ask_for_legend(text: str) -> bool:
    """Asks what any unclear symbols mean. Returns whether the text can be read with the answers."""
    legend: dict[str, str] = {}
    st.session_state[_LEGEND] = (text, legend)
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
            is_first_question = not legend
            if is_first_question and error.others and st.toggle("Change the other symbols too"):
                answers |= _ask(error.others[:MOST_QUESTIONS], text, "As usual")
            if any(symbol not in answers for symbol in error.symbols):
                return False
            legend.update(answers)
        except GridRLError as error:
            show.error(error)
            return False


def _ask(symbols: list[str], text: str, placeholder: str) -> dict[str, str]:
    """Shows a menu for each symbol, and returns the meanings that have been chosen."""
    answers = {}
    with st.container(horizontal=True):
        for symbol in symbols:
            meanings = list(maps.MEANINGS)
            if number_in(symbol) is not None:
                meanings.append("terminal")
            meaning = st.selectbox(
                _BLANKS.get(symbol) or show.plain(quote(symbol)),
                meanings,
                index=None,
                # Each map has its own menus, since 1 is a wall in one map and a goal in the next.
                key=f"legend.{hash(text)}.{placeholder}.{symbol}",
                placeholder=placeholder,
                width=130,
            )
            if meaning:
                answers[symbol] = meaning
    return answers


def _forget_refusal() -> None:
    st.session_state.pop(_REFUSAL, None)


def _uploaded() -> None:
    _forget_refusal()
    if upload := st.session_state["upload"]:
        try:
            st.session_state[_PASTED] = files.decode(upload.getvalue())
        except GridRLError as error:
            st.session_state[_REFUSAL] = str(error)


def _use(session: Session, view: EnvironmentView) -> None:
    """Uses the text that is in the box now, which may be newer than the preview."""
    if view.tool != "load":
        return  # the second half of a double click
    if _REFUSAL in st.session_state:
        return
    try:
        session.bring(_world(st.session_state[_PASTED], view))
    except GridRLError:
        return  # the panel then shows why
    view.tool = "paint"
    view.tab = "play"
    view.rules = "plain"  # the chosen rules were meant for this map only
