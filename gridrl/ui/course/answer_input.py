"""The box in which an answer is given. Whatever its form, an answer is kept as text."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from gridrl.course.asks import Quantity
from gridrl.course.marks import NO_STATE
from gridrl.course.questions import ASKS
from gridrl.settings.exercises import LONGEST_ANSWER, Question
from gridrl.ui import show
from gridrl.ui.binding import bind, bind_text
from gridrl.ui.panels import answer_box
from gridrl.worlds.base import AnyWorld

LABEL = "Your answer"
MOST_RADIO_BUTTONS = 10
Store = Callable[[str], None]


def answer_input(
    key: str,
    question: Question,
    quantity: Quantity,
    world: AnyWorld,
    answer: str,
    store: Store,
    live: bool = False,
) -> list[str]:
    """Returns the answer as the box shows it, which browser/saved.js compares with the box.

    With `live`, a number is stored after a pause in the typing, without Enter.
    """
    form = ASKS[question.ask].form
    if form == "choices" and len(question.correct) > 1:
        return _ticks(key, quantity.options, answer, store)
    if quantity.options:
        written = show.with_maths if form == "choices" else show.plain
        return _one_of(key, quantity.options, written, answer, store)
    if form == "cells":
        return _cells(key, world, answer, store)

    def draw(text: str, **binding: Any) -> str:
        if form == "number":
            return st.text_input(LABEL, text, autocomplete="off", live=live, **binding)
        hint = answer_box.hint(world, form)
        return st.text_area(LABEL, text, 130, placeholder=hint, **binding)

    bind_text(key, answer, store, LONGEST_ANSWER, draw)
    return [answer]


def _ticks(key: str, options: Mapping[str, str], answer: str, store: Store) -> list[str]:
    ticked = set(answer.split(", "))

    def tick(name: str, is_on: bool) -> None:
        if is_on:
            ticked.add(name)
        else:
            ticked.discard(name)
        store(", ".join(option for option in options if option in ticked))

    def draw(label: str, default: bool | None, **binding: Any) -> bool:
        return st.checkbox(show.with_maths(label), bool(default), **binding)

    st.markdown("Tick **every** right answer.")
    for name, label in options.items():
        bind(f"{key}.{name}", name in ticked, partial(tick, name), partial(draw, label))
    return [str(place) for place, name in enumerate(options) if name in ticked]


def _one_of(
    key: str, options: Mapping[str, str], written: Callable[[str], str], answer: str, store: Store
) -> list[str]:
    names = list(options)
    is_menu = len(names) > MOST_RADIO_BUTTONS

    def draw(default: str | None, **binding: Any) -> str | None:
        index = None if default is None else names.index(default)
        if is_menu:
            return st.selectbox(LABEL, names, index, options.__getitem__, **binding)
        return st.radio(LABEL, names, index, lambda name: written(options[name]), **binding)

    chosen = answer if answer in names else None
    bind(key, chosen, lambda name: store(name or ""), draw)
    if chosen is None:
        return []
    return [options[chosen]] if is_menu else [str(names.index(chosen))]


def _cells(key: str, world: AnyWorld, answer: str, store: Store) -> list[str]:
    names = [NO_STATE, *map(world.names.of, world.places)]
    chosen = [name for name in answer.split("\n") if name in names]
    draw = partial(st.multiselect, LABEL, names, placeholder="Choose each")
    bind(key, chosen, lambda cells: store("\n".join(cells)), draw)
    return chosen
