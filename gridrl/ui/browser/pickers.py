"""Clicks and drags on a figure, as Python calls."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypedDict

from gridrl.ui.browser.components import listen, mount
from gridrl.ui.session import state
from gridrl.ui.session.state import Session
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.names import checked_name as read_cell


class Stroke(NamedTuple):
    """A click or a drag, with the brush as the visitor saw it at that moment."""

    places: list[State]
    shown: Mapping[str, str]  # by a control's key: its chosen label, or its text
    action: str | None = None  # if the click was on an action


class _Event(TypedDict, total=False):
    """What picker.js and name_picker.js send."""

    map: str  # what `_map_of` gave for the world that was on show
    shown: Mapping[str, str]
    corners: list[list[int]]  # on a grid: two opposite cells
    state: str  # on any other figure: the names of what was clicked
    action: str


def picker(
    handle: Callable[[Session, Stroke], None], drag: bool, controls: Sequence[str] = ()
) -> None:
    """Lets the visitor choose places on the figure in the container named "canvas".

    A stroke tells what the `controls`, given by their keys, showed when it was made.
    """

    def on_event(session: Session, event: _Event) -> None:
        if event["map"] != _map_of(session):
            return  # another world has taken the place of the world that was clicked
        world = session.settings.world
        places = _places_in(world, event)
        action = event.get("action")
        if places and (action is None or action in world.names.actions):
            handle(session, Stroke(places, event["shown"], action))

    session = state.session()
    # A click that arrives after its tab was left still goes to that tab's figure.
    tab = session.settings.view(session.page).tab
    name = f"{session.page}.{tab}.picker"
    listen(name, on_event)
    data = {"name": name, "map": _map_of(session), "controls": controls, "grid": "canvas"}
    shape = session.settings.world.layout.drag_area
    if shape:
        mount("picker", "picker", data=data | {"shape": shape, "drag": drag})
    else:
        mount("name_picker", "name_picker", data=data)


def _places_in(world: AnyWorld, event: _Event) -> list[State]:
    if "corners" in event:
        first, last = [read_cell(corner) for corner in event["corners"]]
        return world.layout.between(first, last)
    return [place for place in world.places if world.names.of(place) == event["state"]]


def _map_of(session: Session) -> str:
    """A text that stays the same for as long as a click on the figure means the same place.

    Painting or resizing a grid leaves its cells in place. Editing a table may move its states.
    """
    world = session.settings.world
    written = world.layout.arrangement
    return f"{session.settings.preset} {written}"
