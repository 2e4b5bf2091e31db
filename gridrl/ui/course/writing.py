"""A lecturer's side of a question: writing it, and getting its link."""

from copy import deepcopy
from functools import partial
from typing import Any

import streamlit as st

from gridrl.course.posed import Posed, bare_drawing
from gridrl.course.questions import ASKS, fitted_to, goals, reads
from gridrl.course.toml_text import lesson_text
from gridrl.errors import GridRLError
from gridrl.settings.exercises import LONGEST_TEXT, Exercise, Question
from gridrl.settings.whole import Settings
from gridrl.ui import sharing, show
from gridrl.ui.browser.pickers import Stroke
from gridrl.ui.controls import among, control
from gridrl.ui.course import posed_view
from gridrl.ui.course.source import AppSource
from gridrl.ui.panels import picking
from gridrl.ui.panels.typed_table import text_box
from gridrl.ui.session import state
from gridrl.ui.session.state import Session


def panel(session: Session, question: Question) -> None:
    settings = session.settings
    left, right = st.container(key="question").columns(2, gap="medium")
    with right:
        _controls(settings, question)
        asked = fitted_to(question, settings.world)
        source = AppSource(asked, settings)
        try:
            posed = Posed(source)
            solution, _, table, _ = posed.key
            figure = posed_view.figure(posed.drawing)
        except GridRLError as error:
            show.error(error)
            figure = posed_view.figure(bare_drawing(source))
        else:
            st.markdown(f"**Answer:** {show.plain(solution)}")
            if table:
                st.code(table, language=None, height=100)
            label = "Give students this link, which does not hold the answer:"
            label = "Give students this link:" if question.ask == "choice" else label
            sharing.show_link(_for_students(settings, asked), label)
            if folded := show.folded("As TOML, for a course or a sheet", "question.toml"):
                with folded:
                    with st.container(horizontal=True):
                        control(question, Question.points, width=120)
                        control(question, Question.tolerance, width=220)
                    st.code(
                        lesson_text(fitted_to(question, settings.world), settings), language="toml"
                    )
    with left:
        if "cell" in reads(question):
            picking.clickable(figure, partial(_choose, question))
        else:
            show.chart(figure)


def _controls(settings: Settings, question: Question) -> None:
    def drop_goal() -> None:
        question.at_least, question.at_most, question.wanted = None, None, ""

    text_box(
        "question.text",
        "Your question",
        question.text,
        partial(_write, question, "text"),
        LONGEST_TEXT,
        68,
    )
    offered = {
        name: ask.label.replace("cell", settings.world.names.noun)
        for name, ask in ASKS.items()
        if question.page in ask.pages
    }
    question.ask = among(question, Question.ask, offered, then=drop_goal)
    used = reads(question)
    source = AppSource(fitted_to(question, settings.world), settings)
    noun = source.world.names.noun
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in used:
            if name == "action":
                allowed = picking.allowed_actions(
                    source.world, source.state if "cell" in used else None
                )
                question.action = among(question, Question.action, allowed, width=170)
            elif name not in ("cell", "next_cell", "choices", "correct", "policy"):
                control(question, getattr(Question, name), width=170)
        control(question, Question.variants)
        control(question, Question.restate)
    if "choices" in used:
        marked = [
            f"{'* ' * (at in question.correct)}{text}"
            for at, text in enumerate(question.choices, 1)
        ]
        label = "An option on each line, with \\* and a space before each right one"
        text_box(
            "question.choices", label, "\n".join(marked), partial(_options, question), LONGEST_TEXT
        )
    elif "next_cell" in used:
        st.caption(f"Click the {noun} that the move starts from, and then the one where it ends.")
    elif "cell" in used:
        st.caption(f"Click the {noun} to ask about.")
    if goals(question) and (folded := show.folded("Ask for a setting instead", "question.goal")):
        with folded, st.container(horizontal=True):
            for name in goals(question):
                if name == "wanted":
                    actions = {"": "Any"} | picking.allowed_actions(source.world, source.state)
                    question.wanted = among(question, Question.wanted, actions)
                else:
                    control(question, getattr(Question, name))


def _write(question: Question, name: str, value: Any) -> None:
    try:
        question.plain[name] = Question.declared()[name].check(value)
    except GridRLError as error:
        state.session().refusal = str(error)


def _options(question: Question, text: str) -> None:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    _write(question, "choices", [line.removeprefix("* ") for line in lines])
    _write(question, "correct", [at for at, line in enumerate(lines, 1) if line.startswith("* ")])


def _choose(question: Question, session: Session, stroke: Stroke) -> None:
    """For a transition, clicks take turns: where it starts, and then where it ends."""
    asked = fitted_to(question, session.settings.world)
    if "next_cell" in reads(asked) and asked.cell is not None and asked.next_cell is None:
        question.next_cell = stroke.places[0]
    else:
        question.cell, question.next_cell = stroke.places[0], None
        question.action = stroke.action or question.action


def _for_students(settings: Settings, question: Question) -> Settings:
    given = deepcopy(settings)
    given.exercise, given.lesson, given.ticks = Exercise.of(question), None, []
    given.environment.draft = ""  # the question is about the last valid table
    return given
