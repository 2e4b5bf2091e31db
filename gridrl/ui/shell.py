"""What surrounds every page: navigation, the link in the address bar, lessons and the sidebar."""

import threading
import zlib
from copy import deepcopy
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.course import homework, lessons, variants
from gridrl.errors import GridRLError
from gridrl.settings import links
from gridrl.settings.homework import Homework
from gridrl.settings.views import PAGES
from gridrl.settings.whole import Settings
from gridrl.ui import sharing, show, sidebar
from gridrl.ui.browser import components
from gridrl.ui.course import card, navigation, sheet
from gridrl.ui.server import jobs
from gridrl.ui.server.tuning import tune_process
from gridrl.ui.session import resuming, state
from gridrl.ui.session.state import Session

_running = threading.local()


def enter() -> DeltaGenerator:
    """Each page calls this first: on a fresh server, a deep link runs the page without app.py.

    Returns the part of the sidebar that is the page's own.
    """
    if getattr(_running, "sidebar", None) is None:
        run()
        st.stop()
    return _running.sidebar


def run() -> None:
    tune_process()
    jobs.TURNS.enter()
    pages = {
        name: st.Page(f"pages/{name}.py", title=title, url_path=name, default=name == "environment")
        for name, title in PAGES.items()
    }
    page = st.navigation(list(pages.values()), position="top")
    unseen = components.page_setup()
    icon = components.asset("icon.svg")
    st.set_page_config(f"{page.title} · gridrl", icon, layout="wide")
    st.logo(components.asset("logo.svg"), size="large", icon_image=icon)
    try:
        lessons.course()
    except GridRLError as error:
        show.error(error)
        st.stop()
    if not state.started():
        _open_link()
    session = state.session()
    with unseen:
        components.receive_events({"undo": Session.undo, "redo": Session.redo})
    session.echoes.settle(_in_address(_address(session)))
    session.page = next(name for name in pages if pages[name] is page)
    wanted, session.go_to, session.exports = session.go_to or session.page, None, None
    if wanted != session.page:
        st.switch_page(pages[wanted])  # the link follows, so no address pairs it with the old page
    is_saved = _write_link(session)
    if token := st.query_params.get("author"):
        with unseen:
            components.recognise_author(token, session.settings.is_writing, Session.resume_writing)

    if work := session.settings.homework:
        with jobs.rerun(session):
            _messages(session)
            sheet.panel(session, work)
            components.receive_late_events()
        return
    share = _toolbar(session)
    try:
        with st.sidebar:
            sidebar.world_menu(session)
            if not is_saved:
                st.caption("Too large for a link. Save the world's file from Share.")
            _running.sidebar = st.container()
            sidebar.world_rules(session)
        with jobs.rerun(session):
            with st.container():  # always there, so that what follows keeps its place
                card.card(session)
            _messages(session)
            page.run()
            components.receive_late_events()
            if share is not None and share.open:
                with share:
                    sharing.menu(session)
            session.forget_page()
    except GridRLError as error:
        if resuming.finish():
            st.rerun()
        show.error(error)
    finally:
        _running.sidebar = None


def _toolbar(session: Session) -> Any:
    """Returns Share's popover, which is filled once the page has said what it offers."""
    if st.context.is_embedded:
        return None
    with st.container(key="toolbar", horizontal=True, wrap=False, gap="xsmall", width="content"):
        st.title(PAGES[session.page], anchor=False, width="content")
        navigation.menu(session)
        return st.popover("Share", icon=":material/ios_share:", key="share", on_change="rerun")


def _messages(session: Session) -> None:
    with st.container(key="messages"):
        if session.refusal:
            show.error(f"That change was not made. {session.refusal}")
        if session.notice:
            st.info(show.plain(session.notice))
    session.refusal = session.notice = ""


def _open_link() -> None:
    # A link in a sentence often takes the full stop or the bracket after it along.
    query = {name: value.rstrip(".,;:!?)]>\"'") for name, value in st.query_params.items()}
    try:
        settings, page = Settings.fresh(), None
        if "state" in query or "v" in query:
            settings = links.from_query(query)
        elif "lesson" in query:
            settings, page = navigation.linked_lesson(query["lesson"])
        elif "homework" in query:
            name = st.query_params["homework"]
            name = name if name in homework.sheets(lessons.course()) else query["homework"]
            settings = navigation.linked_sheet(name, query.get("student", ""))
        if "variant" in query:
            variants.choose_variant(settings, query["variant"])
        state.start(settings)
        state.session().go_to = page
        state.session().opened_with = {
            name: query[name] for name in query.keys() & {"state", "v", "unsaved"}
        }
        if "unsaved" in query:
            state.session().notice = "That world was too large for a link. Import its file."
    except GridRLError as error:
        show.error(f"This link cannot be opened. {error}")
        st.button("Start afresh", on_click=state.start, args=(Settings.fresh(),), type="primary")
        st.stop()


def _write_link(session: Session) -> bool:
    """The address holds the whole state if that fits, so a reload loses nothing."""
    query = _address(session)
    if not _in_address(query):
        st.query_params.from_dict(query)
    return "state" in query


def _address(session: Session) -> dict[str, str]:
    settings = session.settings
    query = links.in_address(settings)
    if settings.is_writing:
        return {"author": str(zlib.crc32(session.inbox.id.encode()))} | query
    work = settings.homework
    if not work:
        return query
    if "state" not in query:  # the browser keeps the answers too, and will send them
        settings = deepcopy(settings)
        settings.homework = Homework(sheet=work.sheet, student=work.student, at=work.at)
        settings.before_course = None
        query = links.in_address(settings)
    # history.js makes one entry for each screen, so that Back does not step through the typing.
    screen = zlib.crc32(repr((work.sheet, work.student, work.at)).encode())
    return {"screen": str(screen)} | query


def _in_address(query: dict[str, str]) -> bool:
    return all(st.query_params.get(name) == value for name, value in query.items())
