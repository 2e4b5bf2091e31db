"""A labelled box for each entry of an answer, laid out like the world."""

import re
from typing import NamedTuple

import streamlit as st

from gridrl.ui import show
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.numbering import allowed_in

MOST_BOXES = 49
MOST_ACROSS = 7
MOST_MENUS_ACROSS = 5  # a narrower menu has no room for its action, so the action is typed
ACTIONS_ACROSS = 5
STATES_ACROSS = 4  # where the states form no map
_NO_MARKDOWN = re.compile(r"[A-Za-z(][A-Za-z0-9(), ]*|[0-9][A-Za-z0-9, ]*")


class Entry(NamedTuple):
    state: State
    action: str | None  # only an entry of Q has one
    text: str


class _Box(NamedTuple):
    state: State
    action: str | None = None


Line = list[_Box | None]  # None leaves a gap


def fit(world: AnyWorld, kind: str) -> bool:
    """Whether an answer of this kind is small enough for boxes."""
    entries = world.model.allowed.sum() if kind == "q" else world.model.n_states
    if entries > 2 * MOST_BOXES:  # far too many, so the lines need not be made
        return False
    lines = _lines(world, kind)
    count = sum(box is not None for line in lines for box in line)
    return 0 < count <= MOST_BOXES and len(lines[0]) <= MOST_ACROSS


def draw(scope: str, world: AnyWorld, kind: str, disabled: bool) -> list[Entry]:
    """Returns what every box holds."""
    entries = []
    for line in _lines(world, kind):
        is_menu = kind == "policy" and len(line) <= MOST_MENUS_ACROSS
        columns = st.columns(len(line), gap="xsmall", vertical_alignment="bottom")
        for column, box in zip(columns, line, strict=True):
            if box is not None:
                with column:
                    text = _draw_box(f"{scope}.{kind}", world, is_menu, box, disabled)
                entries.append(Entry(box.state, box.action, text))
    return entries


def as_dict(entries: list[Entry]) -> dict[State, dict[str | None, str]]:
    """In a form that `check` reads."""
    answer: dict[State, dict[str | None, str]] = {}
    for state, action, text in entries:
        answer.setdefault(state, {})[action] = text
    return answer


def _lines(world: AnyWorld, kind: str) -> list[Line]:
    model = world.model
    asked = world.places.where(model.has_choice if kind == "policy" else model.acts)
    if kind == "q":  # each state begins a line
        width = min(int(model.allowed.sum(axis=1).max()), ACTIONS_ACROSS)
        lines = []
        for state in asked:
            lines += _wrapped([_Box(state, a) for a in allowed_in(world, state)], width)
        return lines
    if world.places.form_a_map:
        _, width = world.places.extent
        return _wrapped([_Box(place) if place in asked else None for place in world.places], width)
    return _wrapped([_Box(state) for state in asked], STATES_ACROSS)


def _wrapped(boxes: Line, width: int) -> list[Line]:
    """The last line is filled up with gaps."""
    filled = boxes + [None] * (-len(boxes) % width)
    return [filled[first : first + width] for first in range(0, len(filled), width)]


def _draw_box(scope: str, world: AnyWorld, is_menu: bool, box: _Box, disabled: bool) -> str:
    name = world.names.of(box.state)
    label = name if box.action is None else f"{name}, {box.action}"
    if not _NO_MARKDOWN.fullmatch(label):  # a screen reader would read the escapes out
        label = show.plain(label)
    key = f"{scope}.{box.state!r}.{box.action!r}"
    if not is_menu:
        return st.text_input(
            label, key=key, disabled=disabled, autocomplete="off", persist_state="session"
        )
    action = st.selectbox(
        label,
        allowed_in(world, box.state),
        index=None,
        placeholder="",
        key=f"{key}.menu",
        disabled=disabled,
        persist_state="session",
    )
    return action or ""
