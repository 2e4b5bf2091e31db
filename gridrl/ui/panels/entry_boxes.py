"""A labelled box for each entry of an answer, laid out like the world."""

from typing import NamedTuple

import streamlit as st

from gridrl.ui import show
from gridrl.worlds.base import AnyWorld, State

MOST_BOXES = 49
MOST_ACROSS = 7
STATES_ACROSS = 4  # where the states form no map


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
    if world.model.n_states > MOST_BOXES:
        return False
    lines = _lines(world, kind)
    count = sum(box is not None for line in lines for box in line)
    return 0 < count <= MOST_BOXES and len(lines[0]) <= MOST_ACROSS


def draw(scope: str, world: AnyWorld, kind: str, disabled: bool) -> list[Entry]:
    """Returns what every box holds."""
    entries = []
    for line in _lines(world, kind):
        columns = st.columns(len(line), gap="xsmall", vertical_alignment="bottom")
        for column, box in zip(columns, line, strict=True):
            if box is not None:
                with column:
                    text = _draw_box(f"{scope}.{kind}", world, kind, box, disabled)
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
    if kind == "q":  # a line for each state, and a column for each action
        return [_line_of_actions(world, state) for state in world.places.where(model.acts)]
    asked = world.places.where(model.has_choice if kind == "policy" else model.acts)
    boxes: Line
    if world.places.form_a_map:
        boxes = [_Box(place) if place in asked else None for place in world.places]
        _, width = world.places.extent
    else:
        width = STATES_ACROSS
        gaps = [None] * (-len(asked) % width)
        boxes = [*map(_Box, asked), *gaps]
    return [boxes[first : first + width] for first in range(0, len(boxes), width)]


def _line_of_actions(world: AnyWorld, state: State) -> Line:
    allowed = _allowed_actions(world, state)
    return [_Box(state, action) if action in allowed else None for action in world.names.actions]


def _allowed_actions(world: AnyWorld, state: State) -> list[str]:
    s = world.places.state_index[state]
    return [world.names.actions[a] for a in world.model.actions[s]]


def _draw_box(scope: str, world: AnyWorld, kind: str, box: _Box, disabled: bool) -> str:
    name = world.names.of(box.state)
    label = show.plain(name if box.action is None else f"{name}, {box.action}")
    key = f"{scope}.{box.state!r}.{box.action!r}"
    if kind != "policy":
        return st.text_input(
            label, key=key, disabled=disabled, autocomplete="off", persist_state="session"
        )
    action = st.selectbox(
        label,
        _allowed_actions(world, box.state),
        index=None,
        placeholder="",
        key=key,
        disabled=disabled,
        persist_state="session",
    )
    return action or ""
