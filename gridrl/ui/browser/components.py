"""Our own components, as Python calls."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.charts.figure import Caption
from gridrl.ui.server.cache import key_of
from gridrl.ui.session import state
from gridrl.ui.session.state import Session
from gridrl.worlds.base import State
from gridrl.worlds.names import checked_name as read_cell

Handler = Callable[[Session, Any], None]


@cache
def asset(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def _mount(name: str, key: str, **options: Any) -> Any:
    script = asset("insides.js") + asset(f"{name}.js")
    mount = st.components.v2.component(f"gridrl_{name}", js=script, css=asset("components.css"))
    return mount(key=key, **options)


def _deliver(page_is_drawn: bool = False) -> bool:
    session = state.session()
    queue = (st.session_state.get("outbox") or {}).get("queue") or {}
    news = session.inbox.deliver(queue, page_is_drawn)
    session.echoes.other_news |= news
    return news


def _listen(name: str, handle: Handler) -> None:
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
        browser = _mount("styled", "styled", data={"asked": is_new}, on_styled_change=lambda: None)
    # A style loads late, and all that was drawn before it would leap. Only a browser has a URL.
    if is_new and st.context.url and not browser.get("styled"):
        st.stop()
    return unseen


def receive_events(buttons: Mapping[str, Callable[[Session], None]]) -> None:
    """Applies the browser's events. A button whose key ends in one of these names sends one."""
    inbox = state.session().inbox
    _listen("press", lambda session, name: buttons[name](session))
    _listen("share", lambda *_: None)  # it asks only to be acknowledged
    _listen("return", Session.take_over)
    _deliver()  # a newer rerun can interrupt the callback
    _mount("outbox", "outbox", data=inbox.receipt, on_queue_change=_deliver)
    _mount("presses", "presses", data={"names": list(buttons)})
    _mount("history", "history", data={"inbox": None if st.context.is_embedded else inbox.id})


def receive_late_events() -> None:
    """After a restart, an event can arrive before the control that handles it has been drawn."""
    if _deliver(page_is_drawn=True):
        st.rerun()


def number(key: str, accept: Callable[[float | None], None], **data: Any) -> None:
    """A slider and a box in one. number.js names the data."""
    _listen(key, lambda _, value: accept(value))
    _mount("number", key, data=data | {"name": key} | state.session().inbox.receipt, height=40)


def player(
    captions: Sequence[Caption], opening: int, identity: object, earlier: Sequence[str] = ()
) -> None:
    """Plays the charts in the container named "played". A new identity resets the position.

    The `earlier` sentences stand in for the headline, each at its frame.
    """
    data = {"charts": "played", "captions": captions, "opening": opening, "earlier": earlier}
    _mount("player", "player", data=data | {"identity": key_of(player, identity)})


def pad(actions: Sequence[str], handle: Handler) -> None:
    layout = state.settings().world.layout
    buttons = [(action, *layout.button(action)) for action in actions]
    _listen("move", handle)
    _mount("pad", "pad", data={"actions": buttons})


class Stroke(NamedTuple):
    """A click or a drag, with the brush as the visitor saw it at that moment."""

    places: list[State]
    shown: Mapping[str, str]  # by a control's key: its chosen label, or its text
    action: str | None = None  # if the click was on one


def picker(
    handle: Callable[[Session, Stroke], None], drag: bool, controls: Sequence[str] = ()
) -> None:
    """Chooses places on the figure in the container named "canvas"."""

    def chosen(session: Session, event: Any) -> None:
        if event["map"] != _map_of(session):
            return  # another world has taken its place
        world = session.settings.world
        if "corners" in event:
            places = world.layout.between(*map(read_cell, event["corners"]))
        else:
            places = [place for place in world.places if world.name(place) == event["state"]]
        action = event.get("action")
        if places and action in (None, *world.action_names):
            handle(session, Stroke(places, event["shown"], action))

    session = state.session()
    # A click that arrives after its tab was left still goes to that tab's figure.
    name = f"{session.page}.{session.settings.view(session.page).tab}.picker"
    _listen(name, chosen)
    data = {"name": name, "map": _map_of(session), "controls": controls, "grid": "canvas"}
    if shape := session.settings.world.layout.shape:
        copies = len(session.settings.world.shape) > len(shape)
        _mount("picker", "picker", data=data | {"shape": shape, "copies": copies, "drag": drag})
    else:
        _mount("name_picker", "name_picker", data=data)


def _map_of(session: Session) -> str:
    """Painting a grid leaves its cells where they are, but any edit of a table may move a state."""
    world = session.settings.world
    return f"{session.settings.preset} {world.layout.shape or world.written}"


def keep_work(identity: str, revision: int, answers: Mapping[str, str], restore: Handler) -> None:
    """`restore` is called if the tab has kept newer answers than these."""
    _listen("work", restore)
    _mount("work", "work", data={"identity": identity, "revision": revision, "answers": answers})


def figure_downloads() -> None:
    _mount("downloads", "downloads")


def public_address() -> str:
    """The page's address with no query. Community Cloud serves it in a frame, under /~/+."""
    return (st.context.url or "").replace("/~/+", "")
