"""A sheet's last screen: every answer, what is still to do, and the file to hand in."""

import streamlit as st

from gridrl.course.hand_ins import HandIn
from gridrl.course.homework import Sheet
from gridrl.course.lessons import Lesson
from gridrl.errors import GridRLError
from gridrl.settings.homework import Homework
from gridrl.ui import show
from gridrl.ui.course import posed_view
from gridrl.ui.course.desk import CANNOT_KEEP, Desk
from gridrl.ui.course.sheet_question import CHANGED, OnSheet, has_changed
from gridrl.ui.server import jobs

LONGEST_SHOWN = 120  # characters of an answer


def panel(desk: Desk, sheet: Sheet, work: Homework) -> None:
    lines = []
    still_to_do = 0
    for index, lesson in enumerate(sheet.lessons.values(), 1):
        answer, problem = _answer_and_problem(lesson, work)
        if problem:
            still_to_do += 1
            answer += f" :red[**{show.plain(problem)}**]"
        lines.append(f"{index}. **{show.plain(lesson.title)}:** {answer}")

    left, right = st.columns([3, 2], gap="medium")
    left.markdown("\n".join(lines))
    with right:
        heading = f"{still_to_do} still to do" if still_to_do else "All are answered"
        st.subheader(heading, anchor=False)
        st.markdown(
            f"Check that your id is **{show.plain(work.student)}**. Download the file, and upload "
            "it to your course's site. To go on at another computer, open the file from the "
            "sheet's first screen."
        )
        _download(sheet, work)
        _offer_to_forget(desk)


def _answer_and_problem(lesson: Lesson, work: Homework) -> tuple[str, str]:
    """The answer as Markdown, and what is wrong with it, if anything."""
    answer = work.answers.get(lesson.name, "")
    if not answer:
        return "", "Still blank."
    try:
        question = OnSheet.of(lesson, work.student)
        problem = question.problem(work)
    except (GridRLError, jobs.Paused):  # the question's own screen says what is wrong with it
        return show.plain(answer[:LONGEST_SHOWN]), ""
    written = "; ".join(question.posed.form.written(answer).splitlines())
    if question.posed.question.ask == "choice" and not problem:
        markdown = posed_view.as_markdown(question.posed)(written)
    elif len(written) > LONGEST_SHOWN:
        markdown = show.plain(written[:LONGEST_SHOWN] + "…")
    else:
        markdown = show.plain(written)
    return markdown, CHANGED if has_changed(lesson, work) else problem


def _download(sheet: Sheet, work: Homework) -> None:
    # The file is made at the click. A file that is made now vanishes at the next redraw.
    make_file = HandIn(sheet.name, work.student, work.answers, work.seen).to_json
    name = "".join(sign if sign.isalnum() else "-" for sign in f"{sheet.name} {work.student}")
    st.download_button(
        "Download my answers",
        make_file,
        f"{name}.json",
        "application/json",
        on_click="ignore",
        type="primary",
    )


def _offer_to_forget(desk: Desk) -> None:
    if desk.cannot_keep:
        st.markdown(f":orange[{CANNOT_KEEP}]")
        return
    st.markdown("This browser keeps your answers, and shows them to anyone who types your id.")
    with st.popover("On a shared computer?"):
        st.markdown(
            "Download your answers first: forgetting cannot be undone. Then close this tab, and "
            "clear the browser's history, because the page's address holds your answers too."
        )
        st.button("Forget my answers", on_click=setattr, args=(desk, "forgetting", True))
