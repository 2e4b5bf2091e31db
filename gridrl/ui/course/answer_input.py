"""The box in which an answer is given. Whatever its form, an answer is kept as text."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gridrl.course.asks import Quantity
from gridrl.course.marks import NO_STATE
from gridrl.course.questions import ASKS
from gridrl.settings.exercises import LONGEST_ANSWER, Question
from gridrl.ui import show
from gridrl.ui.panels import answer_box
from gridrl.worlds.base import AnyWorld

LABEL = "Your answer"


def answer_input(
    key: str,
    question: Question,
    quantity: Quantity,
    world: AnyWorld,
    answer: str,
    store: Callable[[str], None],
) -> None:
    """A new answer from elsewhere needs a new key."""
    form, options = ASKS[question.ask].form, list(quantity.options)

    def box(
        widget: Any, name: str, start: Any, text: Callable[[Any], str], *args: Any, **look: Any
    ) -> None:
        def changed() -> None:
            store(text(st.session_state[name]))

        st.session_state.setdefault(name, start)
        widget(*args, key=name, on_change=changed, **look)

    def as_typed(value: str | None) -> str:
        return value or ""

    if form == "choices" and len(question.correct) > 1:
        st.markdown("Tick **every** right answer.")

        def ticked(_: bool) -> str:
            return ", ".join(name for name in options if st.session_state[f"{key}.{name}"])

        for name, label in quantity.options.items():
            box(
                st.checkbox,
                f"{key}.{name}",
                name in answer.split(", "),
                ticked,
                show.with_maths(label),
            )
    elif options:
        labels = {
            name: show.with_maths(label) if form == "choices" else show.plain(label)
            for name, label in quantity.options.items()
        }
        kind, shown = (st.radio, labels) if len(options) <= 10 else (st.selectbox, quantity.options)
        start = answer if answer in options else None
        box(kind, key, start, as_typed, LABEL, options, None, shown.__getitem__)
    elif form == "cells":
        names = [NO_STATE, *map(world.name, world.places)]
        chosen = [name for name in answer.split("\n") if name in names]
        box(st.multiselect, key, chosen, "\n".join, LABEL, names, placeholder="Choose each")
    elif form == "number":
        box(st.text_input, key, answer, as_typed, LABEL, max_chars=40, autocomplete="off")
    else:
        look = {"max_chars": LONGEST_ANSWER, "placeholder": answer_box.hint(world, form)}
        box(st.text_area, key, answer, as_typed, LABEL, height=130, **look)
