"""Our own components, as Python calls. `mount(name)` runs `name.js`, from this folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.charts.figure import Caption
from gridrl.ui.server.cache import key_of
from gridrl.ui.session import resuming, state
from gridrl.ui.session.inbox import Queue
from gridrl.ui.session.state import Session

Handler = Callable[[Session, Any], None]  # is given an event, as its script sent it


@cache
def asset(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


@cache
def _script(name: str) -> str:
    """A component's script, after the scripts that it shares with other components.

    Every rerun sends the script again, so the lines of comment and the indentation are left out.
    """
    files = ["insides.js", "common.js"]
    if name in ("picker", "name_picker"):
        files.append("picking.js")
    files.append(f"{name}.js")
    source = "".join(asset(file) for file in files)
    lines = [line.strip() for line in source.splitlines()]
    return "\n".join(line for line in lines if line and not line.startswith("//"))


def mount(name: str, key: str, **options: Any) -> Mapping[str, object]:
    """Draws a component, and returns the values that its script has set."""
    style = asset("components.css")
    component = st.components.v2.component(f"gridrl_{name}", js=_script(name), css=style)
    return component(key=key, **options)


def listen(name: str, handle: Handler) -> None:
    """Calls `handle` once for each event of this name."""
    session = state.session()
    session.inbox.handlers[name] = partial(handle, session)


def page_setup() -> DeltaGenerator:
    """Sends style.css, and returns a hidden container for the components that draw nothing.

    A new session stops here until the browser has applied the style, or the page would jump.
    """
    unseen = st.container(key="unseen")
    with unseen:
        st.html(f"<style>{asset('style.css')}</style>")
        if st.context.is_embedded:
            st.container(key="embedded").write("")
        is_new = not state.started()
        browser = mount("styled", "styled", data={"asked": is_new}, on_styled_change=lambda: None)
        mount("history", "history")
        mount("lists", "lists")
    if is_new and st.context.url:  # only a browser has a URL
        if not browser.get("styled"):
            st.session_state["asked_for_style"] = True
            st.stop()
        if "asked_for_style" not in st.session_state:
            # The browser had the style before we asked, so an earlier session drew this page.
            resuming.begin()
    return unseen


def receive_events(buttons: Mapping[str, Callable[[], None]]) -> None:
    """Applies the browser's events.

    `buttons` says what to do for each press of a button whose key ends in one of these names.
    """
    listen("press", lambda _, name: buttons[name]())
    listen("share", lambda *_: None)  # this event asks only to be acknowledged
    listen("return", Session.take_over)  # after Back or Reload
    _deliver_events()  # the callback below does this too, but a newer rerun can interrupt it
    data = state.session().inbox.receipt | {"embedded": st.context.is_embedded}
    mount("outbox", "outbox", data=data, on_queue_change=_deliver_events)
    mount("presses", "presses", data={"names": list(buttons)})
    mount("typing", "typing")


def receive_late_events() -> None:
    """After a restart, an event can arrive before the control that handles it has been drawn."""
    if resuming.finish() or _deliver_events(page_is_drawn=True):
        st.rerun()


def _deliver_events(page_is_drawn: bool = False) -> bool:
    """Returns whether any event was new."""
    if resuming.is_under_way():
        return False  # resuming compares widgets with the link's settings, which must not change
    session = state.session()
    outbox = st.session_state.get("outbox") or {}
    queue = outbox.get("queue") or Queue()
    has_news = session.inbox.deliver(queue, page_is_drawn)
    if has_news:
        session.echoes.other_news = True
    return has_news


def number(key: str, accept: Callable[[float | None], object], data: dict[str, object]) -> None:
    """A slider and a box in one. number.js uses the data."""

    def on_event(session: Session, value: float | None) -> None:
        accept(value)

    listen(key, on_event)
    receipt = state.session().inbox.receipt
    mount("number", key, data=data | {"name": key} | receipt, height=40)


@dataclass
class _Paused:
    """What a player last told the server."""

    identity: str = ""
    frame: int = 0


def player(
    captions: Sequence[Caption], opening: int, identity: object, earlier: Sequence[str] = ()
) -> int:
    """Plays the charts in the container named "played". A new identity resets the position.

    `opening` is the first frame shown. The `earlier` sentences stand in for the headline,
    each at its frame.

    Returns the frame on screen. The browser tells it only while Share or Check my answer is open.
    """
    session = state.session()
    paused = session.panel_state(_Paused)

    def on_event(session: Session, event: tuple[str, int]) -> None:
        paused.identity, paused.frame = event

    listen("frame", on_event)
    key = key_of(player, identity)
    frame = opening
    if paused.identity == key and paused.frame in range(len(captions)):
        frame = paused.frame
    data = {
        "charts": "played",
        "captions": captions,
        "opening": opening,
        "earlier": earlier,
        "identity": key,
        "heard": frame,
        "inbox": session.inbox.id,
    }
    mount("player", "player", data=data)
    return frame


def pad(actions: Sequence[str], handle: Handler) -> None:
    """A button for each action, with which the visitor drives the agent."""
    layout = state.settings().world.layout
    buttons = [(action, *layout.button(action)) for action in actions]
    listen("move", handle)
    mount("pad", "pad", data={"actions": buttons})


def keep_work(
    name: str, answers: Mapping[str, object], hear: Handler, asked: bool, forget: bool
) -> None:
    """Has the browser store the answers under `name`.

    The browser reports to `hear` if it holds newer answers. When `asked`, it reports in any case.
    `forget` deletes the browser's copy.
    """
    listen("work", hear)
    inbox = state.session().inbox.id
    data = {"name": name, "answers": answers, "inbox": inbox, "asked": asked, "forget": forget}
    with st.container(key="work"):
        mount("work", f"work.{name.encode().hex()}", data=data)


def keep_ticks(ticks: Sequence[str], hear: Handler, asked: bool) -> None:
    """Has the tab remember the ticks. When `asked`, it reports its other ticks to `hear`."""
    listen("ticks", hear)
    mount("ticks", "ticks", data={"ticks": ticks, "asked": asked})


def fold_sidebar_for(lesson: str) -> None:
    """Folds the sidebar once for each lesson. With no lesson, the sidebar is as it was before."""
    st.set_page_config(initial_sidebar_state="collapsed" if lesson else "auto")
    mount("sidebar", "sidebar", data={"lesson": lesson})


def recognise_author(token: str, is_writing: bool, resume: Callable[[Session], None]) -> None:
    """Calls `resume` if this tab once wrote a question under this token, and is not writing now."""
    listen("author", lambda session, _: resume(session))
    data = {"token": token, "isWriting": is_writing, "inbox": state.session().inbox.id}
    mount("author", "author", data=data)


def hide_saved_unless(entries: Sequence[str]) -> None:
    """Hides the word Saved while the answer's box differs from these stored entries."""
    mount("saved", "saved.check", data={"entries": entries}, height=1)


def scroll_to_top_for(screen: str) -> None:
    """Scrolls to the top of the page whenever the screen changes."""
    with st.container(key="top"):
        mount("top", "top.screen", data={"screen": screen})


def print_button() -> None:
    """Sends print.css, and draws a button that prints the container named "paper"."""
    st.html(f"<style>{asset('print.css')}</style>")
    mount("print", "print", width="content")


def figure_downloads(name_ending: str) -> None:
    """Each file is named by its figure's title, followed by `name_ending`."""
    mount("downloads", "downloads", data={"ending": name_ending})


def public_address() -> str:
    """The page's address with no query. Community Cloud serves the page in a frame, under /~/+."""
    return (st.context.url or "").replace("/~/+", "")
