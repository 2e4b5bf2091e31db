"""The screens before a sheet's questions: giving an id or a file, and choosing between answers."""

import streamlit as st

from gridrl.course.course_file import course
from gridrl.course.hand_ins import HandIn
from gridrl.course.homework import Sheet, sheet_named
from gridrl.errors import GridRLError
from gridrl.settings.homework import Answers, Homework, checked_id
from gridrl.ui import show
from gridrl.ui.course import navigation
from gridrl.ui.course.desk import Desk, Offer
from gridrl.ui.session.state import Session
from gridrl.wording import counted


def ask_for_id(session: Session, desk: Desk, sheet: Sheet, work: Homework) -> None:
    previous = desk.previous
    if previous and (previous.sheet != work.sheet or not previous.answers):
        previous = None

    def begin() -> None:
        typed = st.session_state["sheet.student"]
        try:
            work.student = checked_id(typed)
        except GridRLError as error:
            session.refusal = str(error) if typed.strip() else "Type your student id first."
            return
        if previous and st.session_state["sheet.copy"]:
            answers = Answers(previous.answers, previous.seen)
            desk.make_offer(Offer(f"Given as {previous.student}", answers))
        desk.previous = None

    def reopen() -> None:
        upload = st.session_state["sheet.upload"]
        if not upload:
            return
        try:
            found = HandIn.read(upload.getvalue())
            work.sheet = sheet_named(course(), found.homework).name
        except GridRLError as error:
            session.refusal = str(error)
            return
        work.student = found.student
        desk.make_offer(Offer("In the file", Answers(found.answers, dict(found.seen))))
        desk.previous = None

    st.header(show.plain(sheet.name), anchor=False)
    st.markdown(
        f"It has {counted(len(sheet.lessons), 'question')}. The numbers in them depend on your "
        "id, so type it exactly, with any leading zeros. At the end you download one file, and "
        "hand that in.\n\nThis browser keeps your answers under your id. On a shared computer, "
        "press **Forget my answers** on the **Hand in** screen when you finish."
    )
    with st.form("sheet.opening", border=False, width=420):
        st.text_input("Your student id", key="sheet.student", autocomplete="off")
        if previous:
            answers = counted(len(previous.answers), "answer")
            label = f"I mistyped my id. Copy my {answers} from {show.plain(previous.student)}."
            st.checkbox(label, key="sheet.copy")
        st.form_submit_button("Begin", type="primary", on_click=begin)
    label = "Or go on from a file that you downloaded"
    st.file_uploader(label, key="sheet.upload", on_change=reopen, max_upload_size=1, width=420)
    st.button("Close", type="tertiary", on_click=navigation.close, args=(session,))


def ask_which_to_keep(desk: Desk, sheet: Sheet, work: Homework) -> None:
    assert desk.offer
    if desk.awaits_browser:
        st.caption("Looking for answers that this browser has kept…")
        return
    conflicts = desk.conflicts(work)
    st.header("Which answers do you want to keep?", anchor=False)
    st.markdown(
        f"This browser has other answers for **{show.plain(work.student)}** to "
        f"{counted(len(conflicts), 'question')}. Your choice changes only those."
    )
    sides = [
        ("In this browser", work.answers, False),
        (desk.offer.source, desk.offer.answers.texts, True),
    ]
    for column, (heading, answers, replace) in zip(st.columns(2, border=True), sides, strict=True):
        with column:
            st.subheader(show.plain(heading), anchor=False)
            key = f"sheet.replace.{replace}"
            st.button("Keep these", key, on_click=desk.take_offer, args=(work, replace))
            for index, (name, lesson) in enumerate(sheet.lessons.items(), 1):
                if name in conflicts:
                    st.markdown(f"**{index}\\. {show.plain(lesson.title)}**")
                    st.text(answers.get(name, "(deleted)"))
