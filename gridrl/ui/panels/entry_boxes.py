"""Drawing a labelled box for each entry of an answer."""

import re
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.checking.boxes import MOST_ACROSS, Box, Line, count_boxes, lines_of_boxes
from gridrl.ui import show
from gridrl.worlds.base import AnyWorld

MOST_BOXES = 49  # in Check my answer
MOST_MENUS_ACROSS = 5  # a narrower menu has no room for its action, so the action is typed
_NO_MARKDOWN = re.compile(r"[A-Za-z(][A-Za-z0-9(), ]*|[0-9][A-Za-z0-9, ]*")


def label_of(box: Box) -> str:
    """As Markdown. A plain label is left alone, or a screen reader would read the escapes out."""
    return box.label if _NO_MARKDOWN.fullmatch(box.label) else show.plain(box.label)


class Place(NamedTuple):
    box: Box
    column: DeltaGenerator  # where the box is to be drawn
    is_menu: bool


def places_for(lines: list[Line]) -> list[Place]:
    places = []
    with st.container(key="boxes", gap="xsmall"):
        for line in lines:
            has_room_for_menus = len(line) <= MOST_MENUS_ACROSS
            columns = st.columns(len(line), gap="xsmall", vertical_alignment="bottom")
            for column, box in zip(columns, line, strict=True):
                if box is not None:
                    places.append(Place(box, column, bool(box.options) and has_room_for_menus))
    return places


def fit(world: AnyWorld, kind: str) -> bool:
    """Whether Check my answer offers boxes for an answer of this kind."""
    _, width = world.places.extent
    is_too_wide = kind != "q" and width > MOST_ACROSS
    return 0 < count_boxes(world, kind) <= MOST_BOXES and not is_too_wide


def for_checking(scope: str, world: AnyWorld, kind: str, disabled: bool) -> dict[Box, str]:
    """Returns what every box holds."""
    texts = {}
    for box, column, is_menu in places_for(lines_of_boxes(world, kind)):
        key = f"{scope}.{kind}.{box.state!r}.{box.action!r}"
        if is_menu:
            text = column.selectbox(
                label_of(box),
                box.options,
                index=None,
                placeholder="Choose",
                filter_mode=None,  # text that is typed into a menu is dropped on Tab
                key=f"{key}.menu",
                disabled=disabled,
                persist_state="session",
            )
        else:
            text = column.text_input(
                label_of(box),
                key=key,
                disabled=disabled,
                autocomplete="off",
                persist_state="session",
            )
        texts[box] = text or ""
    return texts
