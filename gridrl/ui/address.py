"""The link in the address bar: starting a session from it, and keeping it up to date."""

import zlib
from copy import deepcopy

import streamlit as st

from gridrl.course.course_file import course
from gridrl.course.homework import sheets
from gridrl.course.varying import choose_variant
from gridrl.errors import GridRLError
from gridrl.settings import links
from gridrl.settings.homework import Homework
from gridrl.settings.whole import Settings
from gridrl.ui import show
from gridrl.ui.course import navigation
from gridrl.ui.session import state
from gridrl.ui.session.state import Session

# A link in a sentence often takes along the full stop or the bracket that follows it.
_PUNCTUATION = ".,;:!?)]>\"'"


def start_session() -> None:
    """Starts the session that the address describes, or says why not and ends the rerun."""
    query = {name: value.rstrip(_PUNCTUATION) for name, value in st.query_params.items()}
    try:
        settings, page = _linked_settings_and_page(query)
        if "variant" in query:
            choose_variant(settings, query["variant"])
        state.start(settings)
    except GridRLError as error:
        show.error(f"This link cannot be opened. {error}")
        st.button("Start afresh", on_click=state.start, args=(Settings.fresh(),), type="primary")
        st.stop()
    session = state.session()
    session.go_to = page
    session.opened_with = {name: query[name] for name in ("state", "v", "unsaved") if name in query}
    session.practice.lacks_ticks = "lesson" in query and not session.opened_with
    if "unsaved" in query:
        session.notice = "That world was too large for a link. Import its file."


def _linked_settings_and_page(query: dict[str, str]) -> tuple[Settings, str | None]:
    """Only a lesson's short link brings a page of its own."""
    if "state" in query or "v" in query:
        return links.from_query(query), None
    if "lesson" in query:
        return navigation.linked_lesson(query["lesson"])
    if "homework" in query:
        name = st.query_params["homework"]  # a sheet's own name may end in punctuation
        if name not in sheets(course()):
            name = query["homework"]
        student = st.query_params.get("student", "")  # and so may an id
        return navigation.linked_sheet(name, student), None
    return Settings.fresh(), None


def is_current(session: Session) -> bool:
    """Whether the address bar holds the session's settings as they are now."""
    return _is_in_address_bar(_query_of(session))


def update(session: Session) -> bool:
    """Writes the settings into the address, so a reload loses nothing. Returns whether they fit."""
    query = _query_of(session)
    if not _is_in_address_bar(query):
        st.query_params.from_dict(query)
    return "state" in query


def _is_in_address_bar(query: dict[str, str]) -> bool:
    return all(st.query_params.get(name) == value for name, value in query.items())


def _query_of(session: Session) -> dict[str, str]:
    settings = session.settings
    query = links.in_address(settings)
    if settings.is_writing:
        return {"author": _checksum(session.inbox.id)} | query  # see author.js
    work = settings.homework
    if not work:
        return query
    if "state" not in query:  # the answers do not fit, but the browser keeps them and sends them
        without_answers = deepcopy(settings)
        without_answers.homework = Homework(sheet=work.sheet, student=work.student, at=work.at)
        without_answers.before_course = None
        query = links.in_address(without_answers)
    # history.js makes one entry for each screen, so that Back does not step through the typing.
    screen = repr((work.sheet, work.student, work.at))
    return {"screen": _checksum(screen)} | query


def _checksum(text: str) -> str:
    return str(zlib.crc32(text.encode()))
