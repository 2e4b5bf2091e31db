"""What surrounds every page. Each click reruns `run`, which draws all of it from top to bottom."""

import threading

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage

from gridrl.course.course_file import course
from gridrl.errors import GridRLError
from gridrl.settings.homework import Homework
from gridrl.settings.views import PAGES
from gridrl.ui import address, sharing, show, sidebar
from gridrl.ui.browser import components
from gridrl.ui.course import card, navigation, sheet
from gridrl.ui.server import jobs
from gridrl.ui.server.tuning import tune_process
from gridrl.ui.session import resuming, state
from gridrl.ui.session.state import Session

_running = threading.local()  # holds the page's part of the sidebar while `run` draws the page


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
    _title_and_logo(page)
    _stop_unless_course_loads()
    if not state.started():
        address.start_session()
    session = state.session()

    # The widgets' callbacks have run by now. The rest of the visitor's changes follow.
    with unseen:
        components.receive_events({"undo": session.history.undo, "redo": session.history.redo})
    session.echoes.settle(link_is_current=address.is_current(session))

    session.page = next(name for name in pages if pages[name] is page)
    wanted_page = session.go_to or session.page
    session.go_to = None
    session.on_show.exports = None
    if wanted_page != session.page:
        # This ends the rerun before the link is written, so no address has it with the old page.
        st.switch_page(pages[wanted_page])
    exercise = session.settings.exercise
    if exercise and session.settings.is_writing:
        exercise.question.page = session.page  # the question is about the page on show
    fits_in_link = address.update(session)
    if token := st.query_params.get("author"):
        with unseen:
            components.recognise_author(token, session.settings.is_writing, Session.resume_writing)
    if not st.context.is_embedded:
        with unseen:
            navigation.keep_ticks(session)
            navigation.fold_sidebar(session)

    if session.settings.homework:
        _draw_sheet(session, session.settings.homework)
    else:
        _draw_page(session, page, fits_in_link)


def _title_and_logo(page: StreamlitPage) -> None:
    icon = components.asset("icon.svg")
    st.set_page_config(f"{page.title} · gridrl", icon, layout="wide")
    st.logo(components.asset("logo.svg"), size="large", icon_image=icon)


def _stop_unless_course_loads() -> None:
    try:
        course()
    except GridRLError as error:
        show.error(error)
        st.stop()


def _draw_sheet(session: Session, work: Homework) -> None:
    with jobs.rerun(session):
        _messages(session)
        sheet.panel(session, work)
        components.receive_late_events()


def _draw_page(session: Session, page: StreamlitPage, fits_in_link: bool) -> None:
    open_share_menu = _toolbar(session)
    try:
        with st.sidebar:
            sidebar.world_menu(session)
            if not fits_in_link:
                st.caption("Too large for a link. Save the world's file from Share.")
            _running.sidebar = st.container()
            sidebar.world_rules(session)
        with jobs.rerun(session):
            with st.container():  # always there, so that what follows keeps its place
                card.card(session)
            _messages(session)
            page.run()
            components.receive_late_events()
            if open_share_menu:  # filled last, once the page has said what it offers
                with open_share_menu:
                    sharing.menu(session)
            session.on_show.forget()
    except GridRLError as error:
        if resuming.finish():
            st.rerun()
        show.error(error)
    finally:
        _running.sidebar = None


def _toolbar(session: Session) -> DeltaGenerator | None:
    """Returns Share's menu, still empty, if that is open."""
    if st.context.is_embedded:
        return None
    with st.container(key="toolbar", horizontal=True, wrap=False, gap="xsmall", width="content"):
        st.title(PAGES[session.page], anchor=False, width="content")
        navigation.menu(session)
        share = st.popover("Share", icon=":material/ios_share:", key="share", on_change="rerun")
    return share if share.open else None


def _messages(session: Session) -> None:
    """Each message is shown once."""
    with st.container(key="messages"):
        if session.refusal:
            show.error(f"That change was not made. {session.refusal}")
        if session.notice:
            st.info(show.plain(session.notice))
    session.refusal = ""
    session.notice = ""
