"""A sheet of homework, in the page's place. It gives no verdict, and works no answer out."""

from functools import partial
from typing import Any
from zlib import crc32

import streamlit as st

from gridrl.course.hand_ins import HandIn
from gridrl.course.homework import Sheet, sheet_named, variant_of
from gridrl.course.lessons import Lesson, course
from gridrl.course.marks import precision, unread
from gridrl.course.questions import ASKS, check_markable, world_in_force
from gridrl.course.source import Source
from gridrl.course.stating import MOST_ROWS, given_tables, stated
from gridrl.errors import GridRLError
from gridrl.settings.homework import HAND_IN, PRINT, Homework
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.course import desk, navigation, sheet_opening
from gridrl.ui.course.answer_input import answer_input
from gridrl.ui.course.desk import Desk
from gridrl.ui.course.picture import picture
from gridrl.ui.course.source import AppSource
from gridrl.ui.panels.environment.legend import legend_html
from gridrl.ui.server import jobs
from gridrl.ui.session.state import Session
from gridrl.wording import number

ABOVE, PRINTED_HEIGHT = 20, 230  # pixels
OTHER_NUMBERS = "You gave this answer under an id with other numbers. Check it."
CANNOT_KEEP = "This browser's storage is full or blocked. Download your answers before you leave."


def panel(session: Session, work: Homework) -> None:
    with st.container(key="sheet"):
        try:
            sheet = sheet_named(course(), work.sheet)
        except GridRLError as error:
            show.error(error)
            st.button("Close", on_click=navigation.close, args=(session,))
            return
        own = desk.current()
        if not work.student:
            if own.previous:  # its last answer may have come with the click on Another id
                desk.keep_in_browser(own, own.previous)
            sheet_opening.ask_for_id(session, own, sheet, work)
            return
        if own.offer and not own.awaits_browser and not own.conflicts(work):
            own.take_offer(work, replace=False)
            st.rerun()  # so that the link holds the answers
        desk.keep_in_browser(own, work)
        if own.offer:
            sheet_opening.ask_which_to_keep(own, sheet, work)
            return
        names = list(sheet.lessons)
        at = work.at if work.at in (*names, HAND_IN, PRINT) else names[0]
        _bar(own, sheet, work, at)
        if at == HAND_IN:
            _hand_in(own, sheet, work)
        elif at == PRINT:
            _printed(sheet, work)
        else:
            _question(own, sheet, work, at)


def _points(points: float) -> str:
    return f"{number(points)} point{'s' * (points != 1)}"


def _bar(own: Desk, sheet: Sheet, work: Homework, at: str) -> None:
    def go(label: str, place: str, **look: Any) -> None:
        kind: Any = "primary" if place == at else "secondary"
        st.button(
            label,
            f"sheet.go.{place}",
            on_click=None if place == at else setattr,
            args=(work, "at", place),
            type=kind,
            **look,
        )

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="sheet-bar"):
        st.markdown(f"**{show.plain(sheet.name)}** · {show.plain(work.student)}", width="stretch")
        for index, name in enumerate(sheet.lessons, 1):
            go(f"{index}{' ●' * (name in work.answers)}", name, help=None)
        go("Hand in", HAND_IN)
        go("Print", PRINT)
        hint = "Correct your id, or go on from a file. This browser keeps this id's answers."
        st.button("Another id", type="tertiary", on_click=own.put_aside, args=(work,), help=hint)


def _source(lesson: Lesson, student: str) -> Source:
    settings = lesson.asking(*variant_of(lesson, student))
    assert settings.exercise
    check_markable(source := AppSource(settings.exercise.question, settings))
    return source


def _posed(index: int, lesson: Lesson, source: Source, **size: Any) -> Any:
    """Draws the question, and returns the place for its answer."""
    question, quantity = source.question, ASKS[source.question.ask].pose(source)
    heading = f"**{index}. {show.plain(lesson.title)}** · {_points(question.points)}"
    st.container(key=f"asked-{index}").markdown(f"{heading}\n\n{show.with_maths(question.text)}")
    if not lesson.shows_world:
        return st.container()
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show.chart(picture(source, quantity), **size)
        world = world_in_force(source)
        if world.layout.has_legend:
            st.html(legend_html(world, agent=False))
        elif not world.layout.has_routes and (table := world.file.as_text(MOST_ROWS)):
            st.code(table, language=None, wrap_lines=True)
    with right:
        st.markdown(show.plain(" ".join(stated(source, True))))
        is_restated = question.is_restated and question.ask != "choice"
        st.markdown(
            f"**{show.plain(quantity.subject)}.** " * is_restated + show.plain(quantity.given)
        )
        for text in given_tables(source):
            st.code(text, language=None, wrap_lines=True)
        if how_near := precision(question):
            st.caption(how_near)
        place = st.container()
    return place


def _question(own: Desk, sheet: Sheet, work: Homework, name: str) -> None:
    student = work.student

    def store(answer: str) -> None:
        # The click on Another id may have been handled first.
        owner = work if work.student == student else own.previous
        if owner:
            owner.answer(name, answer)
        own.to_check.discard(name)

    names, lesson = list(sheet.lessons), sheet.lessons[name]
    index = names.index(name)
    try:
        source = _source(lesson, work.student)
        place = _posed(index + 1, lesson, source, spare=ABOVE + 90)
    except jobs.Paused:
        return
    except GridRLError as error:
        show.error(f"Tell your lecturer about this. {lesson.unmarkable(error)}")
        return
    with place:
        answer, quantity = work.answers.get(name, ""), ASKS[source.question.ask].pose(source)
        # The key is the same in every session, so that the box outlasts a lost connection.
        key = f"answer_text.{name}.{crc32(desk.stored_name(work).encode())}"
        world = world_in_force(source)
        with st.container(key="given"):
            entries = answer_input(key, source.question, quantity, world, answer, store, live=True)
        said = _saved(own, name, unread(source, answer)) if answer else "&nbsp;"
        st.container(key="saved").markdown(said)
        with st.container(horizontal=True):
            go = partial(setattr, work, "at")
            st.button(
                "Back",
                on_click=go,
                args=(names[index - 1],),
                disabled=not index,
                key=f"sheet.back.{name}",
            )
            st.button(
                "Next", on_click=go, args=([*names, HAND_IN][index + 1],), key=f"sheet.next.{name}"
            )
        components.hide_saved_unless(entries)


def _saved(own: Desk, name: str, problem: str) -> str:
    if problem:
        return f":red[**Saved, but:**] {show.plain(problem)}"
    if name in own.to_check:
        return f":orange[**Saved, but:**] {OTHER_NUMBERS}"
    if own.cannot_keep:
        return f":orange[**Saved in this tab only.**] {CANNOT_KEEP}"
    return "Saved."


def _hand_in(own: Desk, sheet: Sheet, work: Homework) -> None:
    lines, open_count = [], 0
    for index, (name, lesson) in enumerate(sheet.lessons.items(), 1):
        answer = work.answers.get(name, "")
        try:
            problem = unread(_source(lesson, work.student), answer) if answer else "Still blank."
        except (GridRLError, jobs.Paused):
            problem = ""  # the question says what is wrong with it
        open_count += bool(problem)
        told = f":red[**{show.plain(problem)}**]" if problem else show.plain(answer[:80])
        if name in own.to_check:
            told += f" :orange[{OTHER_NUMBERS}]"
        lines.append(f"{index}. **{show.plain(lesson.title)}:** {told}")
    left, right = st.columns([3, 2], gap="medium")
    left.markdown("\n".join(lines))
    with right:
        st.subheader(
            f"{open_count} still to do" if open_count else "All are answered", anchor=False
        )
        st.markdown(
            f"Check that your id is **{show.plain(work.student)}**. Download the file, and upload "
            "it to your course's site. To go on at another computer, open the file from the "
            "sheet's first screen."
        )
        # The file is made at the click. One that is made now vanishes at the next redraw.
        file = HandIn(sheet.name, work.student, work.answers).to_json
        name = "".join(c if c.isalnum() else "-" for c in f"{sheet.name} {work.student}") + ".json"
        st.download_button(
            "Download my answers", file, name, "application/json", on_click="ignore", type="primary"
        )
        _offer_to_forget(own)


def _offer_to_forget(own: Desk) -> None:
    if own.cannot_keep:
        st.markdown(f":orange[{CANNOT_KEEP}]")
        return
    st.markdown("This browser keeps your answers, and shows them to anyone who types your id.")
    with st.popover("On a shared computer?"):
        st.markdown(
            "Download your answers first: forgetting cannot be undone. Then close this tab, and "
            "clear the browser's history, whose addresses hold answers too."
        )
        st.button("Forget my answers", on_click=setattr, args=(own, "forgetting", True))


def _printed(sheet: Sheet, work: Homework) -> None:
    st.container(key="print-hint").caption("Print this page from your browser, in the light theme.")
    st.header(show.plain(f"{sheet.name} · {work.student}"), anchor=False)
    for index, lesson in enumerate(sheet.lessons.values(), 1):
        with st.container(key=f"printed-{index}", border=True):
            try:
                source = _source(lesson, work.student)
                place = _posed(index, lesson, source, height=PRINTED_HEIGHT)
            except jobs.Paused:
                continue
            except GridRLError as error:
                show.error(lesson.unmarkable(error))
                continue
            question = source.question
            options = ASKS[question.ask].pose(source).options.values()
            written = show.with_maths if question.ask == "choice" else show.plain
            boxes = [f"☐ {written(label)}" for label in options]
            ticks = ["Tick every right answer."] * (len(question.correct) > 1)
            place.markdown("  \n".join(ticks + boxes) if boxes else "Answer:")
            if not boxes:
                place.space("large" if ASKS[question.ask].form == "number" else "xlarge")
