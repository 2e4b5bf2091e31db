"""Our own components, as Python calls."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.charts.figure import Caption
from gridrl.settings.views import read_cell
from gridrl.ui.server.cache import key_of
from gridrl.ui.session import state
from gridrl.ui.session.state import Session
from gridrl.worlds.base import State

Handler = Callable[[Session, Any], None]


@cache
def asset(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def _mount(name: str, key: str, **options: Any) -> Any:
    script = asset("insides.js") + asset(f"{name}.js")
    mount = st.components.v2.component(f"gridrl_{name}", js=script, css=asset("components.css"))
    return mount(key=key, **options)


def _with_events(name: str, key: str, data: dict[str, Any], handle: Handler) -> None:
    """Calls `handle` once for each event that the browser sends, in order."""
    session = state.session()

    def catch_up() -> bool:
        queue = (st.session_state.get(key) or {}).get("events") or {"id": "", "waiting": []}
        with session.handling:
            last_queue, seen = session.events_seen.get(key, ("", 0))
            is_new_queue = queue["id"] != last_queue
            new = [(n, event) for n, event in queue["waiting"] if n > seen or is_new_queue]
            for number, event in new:
                handle(session, event)
                session.events_seen[key] = queue["id"], number
                session.echoes.other_news = True
        return bool(new)

    _mount(name, key, data=data | {"seen": session.events_seen.get(key)}, on_events_change=catch_up)
    if catch_up():  # a newer rerun can interrupt the callback
        st.rerun()


def page_setup() -> DeltaGenerator:
    """Returns the hidden container, for components that draw nothing."""
    with (unseen := st.container(key="unseen")):
        st.html(f"<style>{asset('style.css')}</style>")
        _mount("history", "history")
        if st.context.is_embedded:
            st.container(key="embedded").write("")
    return unseen


def count_presses(actions: Mapping[str, Callable[[Session], None]]) -> None:
    """Acts once for each press, however quick, of any button whose key ends in an action's name."""

    def pressed(session: Session, name: str) -> None:
        actions[name](session)

    _with_events("presses", "presses", {"names": list(actions)}, pressed)


def player(captions: Sequence[Caption], opening: int, identity: object) -> None:
    """Plays the charts in the container named "played". A new identity resets the position."""
    data = {"charts": "played", "captions": captions, "opening": opening}
    _mount("player", "player", data=data | {"identity": key_of(player, identity)})


def pad(actions: Sequence[str], handle: Handler) -> None:
    layout = state.settings().world.layout
    buttons = [(action, *layout.button(action)) for action in actions]
    _with_events("pad", "pad", {"actions": buttons}, handle)


def picker(handle: Callable[[Session, list[State]], None], drag: bool) -> None:
    """Chooses places on the figure in the container named "canvas"."""

    def chosen(session: Session, corners: Any) -> None:
        if places := session.settings.world.layout.between(*map(read_cell, corners)):
            handle(session, places)

    shape = state.settings().world.layout.shape
    _with_events("picker", "picker", {"grid": "canvas", "shape": shape, "drag": drag}, chosen)


def figure_downloads() -> None:
    _mount("downloads", "downloads")


def public_address() -> str:
    """The page's address with no query. Community Cloud serves it in a frame, under /~/+."""
    return (st.context.url or "").replace("/~/+", "")
