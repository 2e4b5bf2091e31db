"""One visitor's settings, and the ways to change and restore them."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.ui.settings import Settings, carried_over
from gridrl.worlds.naming import Board
from gridrl.worlds.presets import PRESETS
from gridrl.worlds.world import World

UNDO_DEPTH = 50


def start(settings: Settings) -> None:
    st.session_state.update(settings=settings, undo=[], edits=0, brought=settings["world"])


def settings() -> Settings:
    return st.session_state["settings"]


def board() -> Board:
    current = settings()
    if current["preset"] is None:
        return Board(current["world"])
    return Board(current["world"], PRESETS[current["preset"]].naming)


def change(**replacements: Any) -> None:
    """Replace whole parts of the settings, in a way that can be undone."""
    current = settings()
    before = {name: current[name] for name in replacements}
    if before != replacements:
        st.session_state["undo"] = [*st.session_state["undo"], before][-UNDO_DEPTH:]
        current.update(replacements)


def undo() -> None:
    if can_undo():
        settings().update(st.session_state["undo"].pop())


def can_undo() -> bool:
    return bool(st.session_state["undo"])


def choose_preset(name: str) -> None:
    if name not in PRESETS:  # the menu's line for an edited world
        return
    settings()["environment"]["walk"] = []
    training = carried_over(settings()["training"], settings()["preset"], name)
    change(world=PRESETS[name].world, preset=name, training=training, lesson=None)


def bring(world: World) -> None:
    """Use a world that comes from no preset."""
    settings()["environment"]["walk"] = []
    st.session_state["brought"] = world
    change(world=world, preset=None, lesson=None)


def original() -> World:
    """The world as it was before any edits."""
    preset = settings()["preset"]
    return PRESETS[preset].world if preset else st.session_state["brought"]


def edit_world(edit: Callable[[World], World]) -> None:
    """An edit that is refused leaves the world as it was, and says why."""
    try:
        change(world=edit(settings()["world"]))
    except GridRLError as error:
        refuse(error)


def refuse(error: GridRLError) -> None:
    st.session_state["refusal"] = str(error)


def stamp() -> int:
    """Counts clicks on grids, so that a grid can tell a second click on a cell from the first."""
    return st.session_state["edits"]


def next_stamp() -> None:
    st.session_state["edits"] += 1
