"""A sheet of homework, in the page's place. It gives no verdict, and sends no right answer."""

from functools import partial
from zlib import crc32

import streamlit as st

from gridrl.course.course_file import course
from gridrl.course.homework import Sheet, sheet_named
from gridrl.errors import GridRLError
from gridrl.settings.homework import HAND_IN, PRINT, Homework
from gridrl.ui import device, show
from gridrl.ui.browser import components
from gridrl.ui.course import (
    handing_in,
    navigation,
    posed_view,
    printing,
    sheet_opening,
    sheet_question,
)
from gridrl.ui.course.desk import CANNOT_KEEP, Desk, current_desk, keep_in_browser, stored_name
from gridrl.ui.course.screen_inputs import ScreenInputs
from gridrl.ui.course.sheet_question import CHANGED, OnSheet, has_changed
from gridrl.ui.server import jobs
from gridrl.ui.session.state import Session

ABOVE_FIGURE = 110  # pixels, for the bar and the question's words


def panel(session: Session, work: Homework) -> None:
    with st.container(key="sheet"):
        try:
            sheet = sheet_named(course(), work.sheet)
        except GridRLError as error:
            show.error(error)
            st.button("Close", on_click=navigation.close, args=(session,))
            return
        desk = current_desk()
        if not work.student:
            if desk.previous:  # its last answer may have come with the click on Another id
                keep_in_browser(desk, desk.previous)
            sheet_opening.ask_for_id(session, desk, sheet, work)
            return
        if desk.offer and not desk.awaits_browser and not desk.conflicts(work):
            desk.take_offer(work, replace=False)
            st.rerun()  # so that the link holds the answers
        keep_in_browser(desk, work)
        if desk.offer:
            sheet_opening.ask_which_to_keep(desk, sheet, work)
        else:
            _screen(desk, sheet, work)


def _screen(desk: Desk, sheet: Sheet, work: Homework) -> None:
    names = list(sheet.lessons)
    at = work.at if work.at in (*names, HAND_IN, PRINT) else names[0]
    if desk.next_pressed_at == at:
        _go_on(desk, sheet, work, at)
    desk.next_pressed_at = ""
    _bar(desk, sheet, work, at)
    components.scroll_to_top_for(at)
    if at == HAND_IN:
        handing_in.panel(desk, sheet, work)
    elif at == PRINT:
        printing.panel(sheet, work.student)
    else:
        _question(desk, sheet, work, at)


def _go_on(desk: Desk, sheet: Sheet, work: Homework, name: str) -> None:
    """Next stays once at an answer that cannot be read. A second Next goes on all the same.

    This waits until the page is drawn, because an answer can arrive together with the click.
    """
    desk.next_pressed_at = ""
    answer = name, work.answers.get(name, "")
    try:
        problem = OnSheet.of(sheet.lessons[name], work.student).problem(work)
    except (GridRLError, jobs.Paused):
        problem = ""
    if problem and desk.held_at != answer:
        desk.held_at = answer
        return
    screens = [*sheet.lessons, HAND_IN]
    work.at = screens[screens.index(name) + 1]
    st.rerun()  # so that the link holds the new screen


def _bar(desk: Desk, sheet: Sheet, work: Homework, at: str) -> None:
    def button(label: str, place: str) -> None:
        key = f"sheet.go.{place}"
        if place == at:
            st.button(label, key, type="primary")
        else:
            st.button(label, key, on_click=setattr, args=(work, "at", place))

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="sheet-bar"):
        st.markdown(f"**{show.plain(sheet.name)}** · {show.plain(work.student)}", width="stretch")
        for index, (name, lesson) in enumerate(sheet.lessons.items(), 1):
            if name not in work.answers:
                button(str(index), name)
            elif has_changed(lesson, work):
                button(f"{index} ⚠", name)
            else:
                button(f"{index} ●", name)
        button("Hand in", HAND_IN)
        button("Print", PRINT)
        hint = "Correct your id, or go on from a file. This browser keeps this id's answers."
        st.button("Another id", type="tertiary", on_click=desk.put_aside, args=(work,), help=hint)


def _question(desk: Desk, sheet: Sheet, work: Homework, name: str) -> None:
    names = list(sheet.lessons)
    index = names.index(name)
    lesson = sheet.lessons[name]
    try:
        question = OnSheet.of(lesson, work.student)
        place = sheet_question.draw(index + 1, question, spare=ABOVE_FIGURE)
    except jobs.Paused:
        return
    except GridRLError as error:
        show.error(f"Tell your lecturer about this. {lesson.unmarkable(error)}")
        return
    with place:
        _answer(desk, work, question)
        # The note comes last, so that no button moves when the note grows.
        with st.container(horizontal=True):
            back = partial(setattr, work, "at", names[index - 1])
            st.button("Back", f"sheet.back.{name}", on_click=back, disabled=index == 0)
            onward = partial(setattr, desk, "next_pressed_at", name)
            st.button("Next", f"sheet.next.{name}", on_click=onward)
            st.container(key="saved").markdown(_saved(desk, work, question))
        if has_changed(lesson, work):

            def confirm() -> None:
                work.answer(name, work.answers.get(name, ""), question.record)

            st.button("My answer still holds", f"sheet.holds.{name}", on_click=confirm)


def _answer(desk: Desk, work: Homework, question: OnSheet) -> None:
    name = question.lesson.name
    student = work.student

    def store(text: str) -> None:
        # The click on Another id may have been handled first.
        owner = work if work.student == student else desk.previous
        if owner:
            owner.answer(name, text, question.record)

    # The key is the same in every session, so that the box outlasts a lost connection.
    key = f"answer_text.{name}.{crc32(stored_name(work).encode())}"
    inputs = ScreenInputs(key, posed_view.as_markdown(question.posed), live=True)
    with st.container(key="given"):
        question.posed.form.draw(inputs, work.answers.get(name, ""), store)
    components.hide_saved_unless(inputs.shown)


def _saved(desk: Desk, work: Homework, question: OnSheet) -> str:
    name = question.lesson.name
    if name not in work.answers:
        return "&nbsp;"
    if has_changed(question.lesson, work):
        return f":orange[**Saved, but:**] {CHANGED}"
    if problem := question.problem(work):
        is_held = desk.held_at == (name, work.answers[name])
        advice = device.worded(" To go on anyway, press Next again.") if is_held else ""
        return f":red[**Saved, but:**] {show.plain(problem)}{advice}"
    if desk.cannot_keep:
        return f":orange[**Saved in this tab only.**] {CANNOT_KEEP}"
    return "Saved."
