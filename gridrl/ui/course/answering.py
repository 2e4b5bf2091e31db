"""A student's side of a question: giving an answer, and having it marked."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import streamlit as st

from gridrl.course.asks import Quantity
from gridrl.course.marks import Mark, goal_of, mark, precision
from gridrl.course.questions import ASKS, check_markable, world_in_force
from gridrl.course.source import Source
from gridrl.course.stating import given_tables
from gridrl.course.variants import choose_variant
from gridrl.errors import GridRLError
from gridrl.settings.exercises import Exercise
from gridrl.settings.whole import Settings
from gridrl.ui import show
from gridrl.ui.browser.pickers import Stroke
from gridrl.ui.controls import widget
from gridrl.ui.course import lesson_control
from gridrl.ui.course.answer_input import answer_input
from gridrl.ui.course.picture import picture
from gridrl.ui.course.source import AppSource
from gridrl.ui.panels import picking
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import key_of
from gridrl.ui.session.state import Session
from gridrl.worlds.base import AnyWorld, State


def pose(session: Session, exercise: Exercise) -> None:
    """Marks the answer if one is in, and puts the question, or its answer, in the page's place."""
    question, settings = exercise.question, session.settings
    if exercise.hides_page:
        session.on_show.in_place_of_tab = _nothing
    if not exercise.kept:
        settings.keep_for_question()
    source = AppSource(question, settings if question.seeks_setting else settings.of_question())
    marked, note = None, ""
    try:
        if exercise.stage != "open":
            marked, note = _marked(exercise, settings.of_question())
        if exercise.hides_page or not (marked and (marked.correct or exercise.is_over)):
            check_markable(source)
            quantity = ASKS[question.ask].pose(source)
    except jobs.Paused:  # Run is on offer here, so the page must not offer it again
        session.on_show.in_place_of_tab = _nothing
        return
    if marked and marked.correct and exercise.stage == "checked":
        exercise.stage = "solved"
        if settings.lesson and settings.lesson not in settings.ticks:
            settings.ticks = [*settings.ticks, settings.lesson]
        st.rerun()  # so that the link holds it
    if question.seeks_setting and exercise.stage == "checked" and settings.left_behind:
        exercise.stage, marked, note = "open", None, ""  # new settings wait for a new Check
    feedback = _feedback(marked, note)
    if exercise.is_over and marked:
        session.practice.verdict = _verdict(exercise, marked, lesson_control.stated(settings))
        if exercise.hides_page:
            session.on_show.in_place_of_tab = partial(_panel, session, source, quantity, None, ())
    elif question.seeks_setting:
        _seeking(session, exercise, quantity, feedback)
        if note:
            session.on_show.in_place_of_tab = _nothing
    else:
        wrong = marked.wrong if marked else []
        session.on_show.in_place_of_tab = partial(
            _panel, session, source, quantity, feedback, wrong
        )


def _marked(exercise: Exercise, settings: Settings) -> tuple[Mark | None, str]:
    """The mark, or else why there is none, such as an answer that cannot be read."""
    question = exercise.question
    answer = exercise.cells if ASKS[question.ask].form == "cells" else exercise.answer
    try:
        return mark(
            question, settings, None if exercise.stage == "shown" else answer, AppSource
        ), ""
    except GridRLError as error:
        return None, str(error)


def _nothing() -> None:
    st.container(key="question").write("")


def _feedback(marked: Mark | None, note: str) -> str:
    if marked is None:
        return show.plain(note)
    if marked.too_coarse:
        return show.plain(marked.hint)
    return f":red[**✗ Not right.**] {show.plain(marked.hint)}"


def _verdict(exercise: Exercise, marked: Mark, setting: str) -> str:
    variant = f" Variant {exercise.variant}." if exercise.variant else ""
    if exercise.stage == "shown":
        # Unless a lesson has moved its control to the answer, there is only the present setting.
        unmet = exercise.question.seeks_setting and not marked.correct
        opening = "**As it stands:**" if unmet else "**Answer shown.**"
    elif marked.correct:
        opening = ":green[**✓ Right.**]"
    else:
        opening = f":red[**✗ Not right.**] {show.plain(marked.hint)}"
    if setting and exercise.question.seeks_setting:
        opening += f" {show.plain(setting)}"
    written = show.with_maths if exercise.question.ask == "choice" else show.plain
    return f"{opening} {written(marked.solution)}{variant}"


def _buttons(session: Session, exercise: Exercise) -> None:
    settings = session.settings

    def move_on(stage: str) -> None:
        exercise.stage, exercise.reviewing = stage, True
        if exercise.question.seeks_setting:
            if stage == "shown":
                lesson_control.solve(session)
            if exercise.question.variants:
                exercise.unvaried = exercise.unvaried or settings.of_question().world
            exercise.kept = {}  # they are kept anew once every change of this moment is in

    for label, stage in (("Check", "checked"), ("Show the answer", "shown")):
        kind: Literal["primary", "tertiary"] = "primary" if stage == "checked" else "tertiary"
        st.button(label, key=f"exercise.{stage}", type=kind, on_click=move_on, args=(stage,))


def _variant(session: Session, exercise: Exercise) -> None:
    def choose(variant: int) -> None:
        choose_variant(session.settings, variant)
        session.history.forget()  # or Undo and Reset would bring another variant's world back

    if exercise.question.variants:
        widget(Exercise.variant.parameter, "exercise.variant", exercise.variant, choose, width=160)


def _seeking(session: Session, exercise: Exercise, quantity: Quantity, feedback: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        lesson_control.draw(session)
        task = show.plain(f"{quantity.subject} must be {goal_of(exercise.question)}.")
        st.markdown(f"{task * exercise.question.is_restated} {feedback}", width="stretch")
        _variant(session, exercise)
        _buttons(session, exercise)


def _panel(
    session: Session,
    source: Source,
    quantity: Quantity,
    feedback: str | None,
    wrong: Sequence[State],
) -> None:
    """The question's screen. Once it is over there is no feedback, and the answer is drawn."""
    exercise, form = session.settings.exercise, ASKS[source.question.ask].form
    assert exercise
    session.on_show.description = quantity.subject
    left, right = st.container(key="question").columns([3, 2], gap="medium")
    with right:
        if feedback is None:
            st.markdown(f"{show.plain(quantity.given)}\n\n{session.practice.verdict}")
            leave = partial(setattr, exercise, "reviewing", False)
            st.button("Explore the page", type="primary", on_click=leave)
        else:
            _form(session, exercise, quantity, feedback)
        if session.settings.left_behind:
            st.caption("You have changed the sidebar. The question keeps its own settings.")
        _given_episodes(source)
        world = world_in_force(source)
        st.caption(show.plain(f"{world.describe()} {world.names.note}"))
    with left:
        figure = picture(source, quantity, exercise.cells, wrong, answered=feedback is None)
        if form == "cells" and feedback is not None:
            picking.clickable(figure, _toggle)
        else:
            show.chart(figure)


def _form(session: Session, exercise: Exercise, quantity: Quantity, feedback: str) -> None:
    _variant(session, exercise)
    subject = f"**{show.plain(quantity.subject)}.** " * (
        exercise.question.is_restated and exercise.question.ask != "choice"
    )
    if told := subject + show.plain(quantity.given):
        st.markdown(told)
    world = session.settings.of_question().world
    _answer_box(exercise, world, ASKS[exercise.question.ask].form, quantity)
    if how_near := precision(exercise.question):
        st.caption(how_near)
    with st.container(horizontal=True, vertical_alignment="center"):
        _buttons(session, exercise)
    st.markdown(feedback)


def _given_episodes(source: Source) -> None:
    """The student needs them, and their editor is hidden with the page."""
    for text in given_tables(source):
        st.code(text, language=None, height=170 if text.count("\n") > 6 else "content")


def _toggle(session: Session, stroke: Stroke) -> None:
    if exercise := session.settings.exercise:
        chosen = session.settings.of_question().world.places.ordered(
            {*exercise.cells} ^ {*stroke.places}
        )
        exercise.cells, exercise.stage = chosen, "open"


def _answer_box(exercise: Exercise, world: AnyWorld, form: str, quantity: Quantity) -> None:
    if form == "cells":
        st.markdown(
            f"Click each {world.names.noun} to choose it. You have chosen {len(exercise.cells)}."
        )
        return

    def store(answer: str) -> None:
        exercise.answer = answer
        if exercise.stage == "checked":
            exercise.stage = "open"

    key = f"answer.{key_of(_answer_box, exercise.question.plain, exercise.variant)[:12]}"
    answer_input(key, exercise.question, quantity, world, exercise.answer, store)
