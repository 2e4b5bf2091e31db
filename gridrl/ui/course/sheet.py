"""A sheet of homework, in the page's place. It gives no verdict, and works no answer out."""

from functools import partial
from typing import Any

import streamlit as st

from gridrl.course.hand_ins import HandIn
from gridrl.course.homework import Sheet, sheet_named, variant_of
from gridrl.course.lessons import Lesson, course
from gridrl.course.marks import precision, unread
from gridrl.course.questions import ASKS, check_markable, world_in_force
from gridrl.course.source import Source
from gridrl.course.stating import MOST_ROWS, given_tables, stated
from gridrl.errors import GridRLError
from gridrl.settings.homework import (
    HAND_IN,
    LONGEST_ID,
    PRINT,
    Homework,
    checked_answers,
    checked_id,
    same_id,
)
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.course import navigation
from gridrl.ui.course.answer_input import answer_input
from gridrl.ui.course.picture import picture
from gridrl.ui.course.source import AppSource
from gridrl.ui.panels.environment.legend import legend_html
from gridrl.ui.server import jobs
from gridrl.ui.session.state import Session
from gridrl.wording import number

ABOVE, PRINTED_HEIGHT = 20, 230  # pixels


def panel(session: Session, work: Homework) -> None:
    with st.container(key="sheet"):
        try:
            sheet = sheet_named(course(), work.sheet)
        except GridRLError as error:
            show.error(error)
            st.button("Close", on_click=navigation.close, args=(session,))
            return
        if not work.student:
            _opening(session, sheet, work)
            return
        identity = f"{work.sheet} {same_id(work.student)}"
        components.keep_work(identity, work.revision, work.answers, _restore)
        names = list(sheet.lessons)
        at = work.at if work.at in (*names, HAND_IN, PRINT) else names[0]
        _bar(session, sheet, work, at)
        if at == HAND_IN:
            _hand_in(sheet, work)
        elif at == PRINT:
            _printed(sheet, work)
        else:
            _question(session, sheet, work, at)


def _points(points: float) -> str:
    return f"{number(points)} point{'s' * (points != 1)}"


def _replace_answers(
    session: Session, work: Homework, answers: dict[str, str], revision: int
) -> None:
    work.answers, work.revision = answers, revision
    session.answer_boxes += 1


def _restore(session: Session, kept: Any) -> None:
    """Back opens an older address, and the browser's tab then sends its newer answers."""
    work = session.settings.homework
    if (
        work
        and kept["identity"] == f"{work.sheet} {same_id(work.student)}"
        and kept["revision"] > work.revision
    ):
        _replace_answers(session, work, checked_answers(kept["answers"]), int(kept["revision"]))


def _opening(session: Session, sheet: Sheet, work: Homework) -> None:
    def begin() -> None:
        try:
            work.student = checked_id(st.session_state["sheet.student"])
        except GridRLError:
            session.refusal = "Type your student id first."

    def reopen() -> None:
        try:
            if upload := st.session_state["sheet.upload"]:
                found = HandIn.read(upload.getvalue())
                work.sheet = sheet_named(course(), found.homework).name
                work.student = found.student
                _replace_answers(session, work, found.answers, session.next_revision())
        except GridRLError as error:
            session.refusal = str(error)

    st.header(show.plain(sheet.name), anchor=False)
    st.markdown(
        f"There are {len(sheet.lessons)} questions. Your id chooses their numbers, so type it "
        "exactly, with any leading zeros. At the end you download one file, and hand that in."
    )
    with st.form("sheet.opening", border=False, width=420):
        st.text_input(
            "Your student id", key="sheet.student", max_chars=LONGEST_ID, autocomplete="off"
        )
        st.form_submit_button("Begin", type="primary", on_click=begin)
    label = "Or go on from a file that you downloaded"
    st.file_uploader(label, key="sheet.upload", on_change=reopen, max_upload_size=1, width=420)
    st.button("Close", type="tertiary", on_click=navigation.close, args=(session,))


def _bar(session: Session, sheet: Sheet, work: Homework, at: str) -> None:
    def go(label: str, place: str, **look: Any) -> None:
        kind: Any = "primary" if place == at else "secondary"
        st.button(
            label,
            f"sheet.go.{place}",
            on_click=setattr,
            args=(work, "at", place),
            type=kind,
            **look,
        )

    def sign_out() -> None:
        work.student, work.at = "", ""
        _replace_answers(session, work, {}, 0)

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="sheet-bar"):
        st.markdown(f"**{show.plain(sheet.name)}** · {show.plain(work.student)}", width="stretch")
        for index, name in enumerate(sheet.lessons, 1):
            go(f"{index}{' ●' * (name in work.answers)}", name, help=None)
        go("Hand in", HAND_IN)
        go("Print", PRINT)
        hint = "Start with another id, or from a file. This tab keeps this id's answers."
        st.button("Another id", type="tertiary", on_click=sign_out, help=hint)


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
        if world.layout.shape:
            st.html(legend_html(world, agent=False))
        elif not world.layout.has_routes and (table := world.as_text(MOST_ROWS)):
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


def _question(session: Session, sheet: Sheet, work: Homework, name: str) -> None:
    def store(answer: str) -> None:
        work.answers = checked_answers(work.answers | {name: answer})
        work.revision = session.next_revision()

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
        key = f"answer_text.{name}.{session.answer_boxes}"
        answer_input(key, source.question, quantity, world_in_force(source), answer, store)
        problem = answer and unread(source, answer)
        said = f":red[**Saved, but:**] {show.plain(problem)}" if problem else "Saved."
        st.container(key="saved").markdown(said if answer else "&nbsp;")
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


def _hand_in(sheet: Sheet, work: Homework) -> None:
    lines, open_count = [], 0
    for index, (name, lesson) in enumerate(sheet.lessons.items(), 1):
        answer = work.answers.get(name, "")
        try:
            problem = unread(_source(lesson, work.student), answer) if answer else "Still blank."
        except (GridRLError, jobs.Paused):
            problem = ""  # the question says what is wrong with it
        open_count += bool(problem)
        told = f":red[**{show.plain(problem)}**]" if problem else show.plain(answer[:80])
        lines.append(f"{index}. **{show.plain(lesson.title)}:** {told}")
    left, right = st.columns([3, 2], gap="medium")
    left.markdown("\n".join(lines))
    with right:
        st.subheader(
            f"{open_count} still to do" if open_count else "All are answered", anchor=False
        )
        st.markdown(
            f"Check that your id is **{show.plain(work.student)}**. Download the file, and upload "
            "it to your course's site. Nothing is kept here. To go on later, open the file from "
            "the sheet's first screen."
        )
        file = HandIn(sheet.name, work.student, work.answers).to_json()
        name = "".join(c if c.isalnum() else "-" for c in f"{sheet.name} {work.student}") + ".json"
        st.download_button(
            "Download my answers", file, name, "application/json", on_click="ignore", type="primary"
        )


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
