"""The widgets in which an answer is given. A form of answer chooses among them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from gridrl.checking.boxes import Box, Line
from gridrl.course.forms.base import Store
from gridrl.settings.exercises import LONGEST_ANSWER
from gridrl.ui.binding import bind, bind_text
from gridrl.ui.panels import entry_boxes

LABEL = "Your answer"
MOST_RADIO_BUTTONS = 10
LONGEST_ENTRY = 60  # characters in one box of a table
PARAGRAPH_HEIGHT = 130


class ScreenInputs:
    def __init__(self, key: str, as_markdown: Callable[[str], str], live: bool = False) -> None:
        """With `live`, a line is stored after a pause in the typing, without Enter."""
        self._key = key
        self._as_markdown = as_markdown  # for an option's label
        self._live = live
        self.shown: list[str] = []  # what the widgets hold, in the form that saved.js reads

    def line(self, text: str, store: Store) -> None:
        self._line(self._key, LABEL, text, store, LONGEST_ANSWER)

    def _line(self, key: str, label: str, text: str, store: Store, longest: int) -> None:
        def draw(shown: str, **binding: Any) -> str:
            return st.text_input(label, shown, autocomplete="off", live=self._live, **binding)

        bind_text(key, text, store, longest, draw)
        self.shown.append(text)

    def paragraph(self, text: str, store: Store, hint: str = "") -> None:
        def draw(shown: str, **binding: Any) -> str:
            return st.text_area(LABEL, shown, PARAGRAPH_HEIGHT, placeholder=hint, **binding)

        bind_text(self._key, text, store, LONGEST_ANSWER, draw)
        self.shown.append(text)

    def one_of(self, labels: Mapping[str, str], chosen: str, store: Store) -> None:
        if len(labels) > MOST_RADIO_BUTTONS:
            self._menu(self._key, LABEL, labels, chosen, store)
            return
        # The widget goes by the labels, so that a click keeps its meaning if they are reordered.
        name_of = {label: name for name, label in labels.items()}
        options = list(name_of)
        chosen_label = labels.get(chosen)

        def draw(default: str | None, **binding: Any) -> str | None:
            index = None if default is None else options.index(default)
            return st.radio(LABEL, options, index, self._as_markdown, **binding)

        bind(self._key, chosen_label, lambda label: store(name_of.get(label, "")), draw)
        if chosen_label is not None:
            self.shown.append(str(options.index(chosen_label)))

    def _menu(
        self, key: str, label: str, labels: Mapping[str, str], chosen: str, store: Store
    ) -> None:
        names = list(labels)

        def draw(default: str | None, **binding: Any) -> str | None:
            index = None if default is None else names.index(default)
            # Typing is off, since text that is typed into a menu is dropped on Tab.
            written = labels.__getitem__
            return st.selectbox(
                label, names, index, written, placeholder="Choose", filter_mode=None, **binding
            )

        bind(key, chosen if chosen in labels else None, lambda name: store(name or ""), draw)
        self.shown.append(labels.get(chosen, ""))

    def ticks(
        self, labels: Mapping[str, str], chosen: list[str], store: Callable[[list[str]], None]
    ) -> None:
        ticked = set(chosen)  # several boxes can change in one rerun, so they share this

        def tick(name: str, is_on: bool) -> None:
            if is_on:
                ticked.add(name)
            else:
                ticked.discard(name)
            store([name for name in labels if name in ticked])

        def draw(label: str, default: bool | None, **binding: Any) -> bool:
            return st.checkbox(self._as_markdown(label), bool(default), **binding)

        st.markdown("Tick **every** right answer.")
        for place, (name, label) in enumerate(labels.items()):
            bind(f"{self._key}.{name}", name in ticked, partial(tick, name), partial(draw, label))
            if name in chosen:
                self.shown.append(str(place))

    def places(
        self, names: list[str], chosen: list[str], store: Callable[[list[str]], None]
    ) -> None:
        bind(
            self._key,
            chosen,
            store,
            partial(st.multiselect, LABEL, names, placeholder="Choose each"),
        )
        self.shown += chosen

    def boxes(
        self, lines: list[Line], texts: Mapping[Box, str], store: Callable[[Box, str], None]
    ) -> None:
        for box, column, is_menu in entry_boxes.places_for(lines):
            key = f"{self._key}.{box.label}"
            label = entry_boxes.label_of(box)
            text = texts.get(box, "")
            with column:
                if is_menu and text in ("", *box.options):
                    labels = {action: action for action in box.options}
                    self._menu(f"{key}.menu", label, labels, text, partial(store, box))
                else:
                    self._line(key, label, text, partial(store, box), LONGEST_ENTRY)

    def paste(self, store: Store | None, hint: str) -> None:
        popover = st.popover("Paste a whole table", type="tertiary", disabled=store is None)
        if store is None:
            return
        with popover:
            draw = partial(st.text_area, "The table", height=PARAGRAPH_HEIGHT, placeholder=hint)
            bind_text(f"{self._key}.paste", "", store, LONGEST_ANSWER, draw)
