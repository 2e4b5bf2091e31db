"""What surrounds every page: navigation, the link in the address bar, lessons and the sidebar."""

import threading
from pathlib import Path

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.ui import course, jobs, links, memory, show, sidebar, state
from gridrl.ui.settings import fresh

PAGES = {
    "environment": "Environment",
    "planning": "Planning",
    "monte_carlo": "Monte Carlo",
    "td": "TD",
    "compare": "Compare",
}
_HERE = Path(__file__).parent
_STYLE = f"<style>{(_HERE / 'style.css').read_text(encoding='utf-8')}</style>"
_ICON = (_HERE / "icon.svg").read_text(encoding="utf-8")
# Back opens the earlier link afresh. Addresses with no state are steps on the way, and are skipped.
_BACK_BUTTON = """window.onBack ??= event => {
  event.stopImmediatePropagation();
  location.search.includes("state=") ? location.reload() : history.back();
};
addEventListener("popstate", window.onBack, true);"""
_running = threading.local()


def enter() -> None:
    """Each page calls this first: on a fresh server, a deep link runs the page without app.py."""
    if not getattr(_running, "shell", False):
        run()
        st.stop()


def run() -> None:
    pages = {
        name: st.Page(f"pages/{name}.py", title=title, url_path=name, default=name == "environment")
        for name, title in PAGES.items()
    }
    page = st.navigation(list(pages.values()), position="top")
    st.set_page_config(f"{page.title} · gridrl", _ICON, layout="wide")
    st.html(_STYLE)
    show.script(_BACK_BUTTON)
    if "settings" not in st.session_state:
        _open_link()
    if (wanted := pages.get(st.session_state.pop("go_to", ""), page)) is not page:
        st.switch_page(wanted)
    _write_link()

    with st.sidebar:
        course.menu()
        sidebar.world()
    _running.shell = True
    try:
        with jobs.progress_shown():
            with st.container():  # always there, so that what follows keeps its place
                course.card()
                if refusal := st.session_state.pop("refusal", None):
                    show.error(f"That change was not made. {refusal}")
            page.run()
    except GridRLError as error:
        show.error(error)
    finally:
        _running.shell = False
        memory.release_now_and_then()


def _open_link() -> None:
    query = st.query_params.to_dict()
    try:
        if "state" in query or "v" in query:
            state.start(links.from_query(query))
        elif "lesson" in query:
            course.begin_with(query["lesson"])
        else:
            state.start(fresh())
    except GridRLError as error:
        show.error(f"This link cannot be opened. {error}")
        st.button("Start afresh", on_click=state.start, args=(fresh(),), type="primary")
        st.stop()


def _write_link() -> None:
    """The address always holds the whole state, so a reload loses nothing."""
    query = links.to_query(state.settings())
    if any(st.query_params.get(name) != value for name, value in query.items()):
        st.query_params.from_dict(query)
