"""Our own components, as Python calls."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.charts.figure import Caption
from gridrl.ui.server.cache import key_of
from gridrl.ui.session import resuming, state
from gridrl.ui.session.state import Session

Handler = Callable[[Session, Any], None]


@cache
def asset(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def mount(name: str, key: str, **options: Any) -> Any:
    script = asset("insides.js") + asset(f"{name}.js")
    component = st.components.v2.component(f"gridrl_{name}", js=script, css=asset("components.css"))
    return component(key=key, **options)


def _deliver(page_is_drawn: bool = False) -> bool:
    if resuming.is_under_way():
        return False  # an event would change the settings that the widgets are compared with
    session = state.session()
    queue = (st.session_state.get("outbox") or {}).get("queue") or {}
    news = session.inbox.deliver(queue, page_is_drawn)
    session.echoes.other_news |= news
    return news


def listen(name: str, handle: Handler) -> None:
    """Calls `handle` once for each event of this name."""
    session = state.session()
    session.inbox.handlers[name] = partial(handle, session)


def page_setup() -> DeltaGenerator:
    """Waits for the style. Returns the hidden container, for components that draw nothing."""
    with (unseen := st.container(key="unseen")):
        st.html(f"<style>{asset('style.css')}</style>")
        if st.context.is_embedded:
            st.container(key="embedded").write("")
        is_new = not state.started()
        browser = mount("styled", "styled", data={"asked": is_new}, on_styled_change=lambda: None)
        mount("history", "history")
    if is_new and st.context.url:  # only a browser has a URL
        if not browser.get("styled"):
            # A style loads late, and all that was drawn before it would leap.
            st.session_state["asked_for_style"] = True
            st.stop()
        if "asked_for_style" not in st.session_state:
            resuming.begin()  # an earlier session drew this page
    return unseen


def receive_events(buttons: Mapping[str, Callable[[Session], None]]) -> None:
    """Applies the browser's events. A button whose key ends in one of these names sends one."""
    inbox = state.session().inbox
    listen("press", lambda session, name: buttons[name](session))
    listen("share", lambda *_: None)  # it asks only to be acknowledged
    listen("return", Session.take_over)
    _deliver()  # a newer rerun can interrupt the callback
    data = inbox.receipt | {"embedded": st.context.is_embedded}
    mount("outbox", "outbox", data=data, on_queue_change=_deliver)
    mount("presses", "presses", data={"names": list(buttons)})
    mount("typing", "typing")


def receive_late_events() -> None:
    """After a restart, an event can arrive before the control that handles it has been drawn."""
    if resuming.finish() or _deliver(page_is_drawn=True):
        st.rerun()


def number(key: str, accept: Callable[[float | None], None], **data: Any) -> None:
    """A slider and a box in one. number.js names the data."""
    listen(key, lambda _, value: accept(value))
    mount("number", key, data=data | {"name": key} | state.session().inbox.receipt, height=40)


def player(
    captions: Sequence[Caption], opening: int, identity: object, earlier: Sequence[str] = ()
) -> None:
    """Plays the charts in the container named "played". A new identity resets the position.

    The `earlier` sentences stand in for the headline, each at its frame.
    """
    data = {"charts": "played", "captions": captions, "opening": opening, "earlier": earlier}
    mount("player", "player", data=data | {"identity": key_of(player, identity)})


def pad(actions: Sequence[str], handle: Handler) -> None:
    layout = state.settings().world.layout
    buttons = [(action, *layout.button(action)) for action in actions]
    listen("move", handle)
    mount("pad", "pad", data={"actions": buttons})


def keep_work(
    name: str, answers: Mapping[str, object], hear: Handler, asked: bool, forget: bool
) -> None:
    """Stores the answers under `name`. The browser reports newer ones, and always when `asked`."""
    listen("work", hear)
    inbox = state.session().inbox.id
    data = {"name": name, "answers": answers, "inbox": inbox, "asked": asked, "forget": forget}
    with st.container(key="work"):
        mount("work", f"work.{name.encode().hex()}", data=data)


def recognise_author(token: str, is_writing: bool, resume: Callable[[Session], None]) -> None:
    """Calls `resume` if this tab once wrote a question under this token, and is not writing now."""
    listen("author", lambda session, _: resume(session))
    data = {"token": token, "isWriting": is_writing, "inbox": state.session().inbox.id}
    mount("author", "author", data=data)


def hide_saved_unless(entries: Sequence[str]) -> None:
    """The container "saved" shows only while the box in the container "given" holds these."""
    mount("saved", "saved.check", data={"entries": entries}, height=1)


def figure_downloads() -> None:
    mount("downloads", "downloads")


def public_address() -> str:
    """The page's address with no query. Community Cloud serves it in a frame, under /~/+."""
    return (st.context.url or "").replace("/~/+", "")
