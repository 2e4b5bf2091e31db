"""Clicks and drags on a figure, as Python calls."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from gridrl.ui.browser.components import listen, mount
from gridrl.ui.session import state
from gridrl.ui.session.state import Session
from gridrl.worlds.base import State
from gridrl.worlds.names import checked_name as read_cell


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
    listen(name, chosen)
    data = {"name": name, "map": _map_of(session), "controls": controls, "grid": "canvas"}
    if shape := session.settings.world.layout.shape:
        mount("picker", "picker", data=data | {"shape": shape, "drag": drag})
    else:
        mount("name_picker", "name_picker", data=data)


def _map_of(session: Session) -> str:
    """Painting or resizing a grid leaves its cells in place. Editing a table may move states."""
    world = session.settings.world
    written = "grid" if world.layout.shape else world.written
    return f"{session.settings.preset} {written}"
