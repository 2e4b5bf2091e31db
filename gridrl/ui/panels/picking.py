"""Choosing states and actions."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from gridrl.settings.views import EnvironmentView, LearningView, PlanningView
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.browser.components import Stroke
from gridrl.ui.session.state import Session
from gridrl.worlds.base import AnyWorld, State

HINT = 26  # pixels under a figure that can be clicked
StateView = EnvironmentView | PlanningView | LearningView


def clickable(
    figure: show.Packed,
    act: Callable[[Session, list[State]], None],
    *,
    drag: bool,
    spare: int = 0,
    rows: int = 1,
) -> None:
    """Calls `act` with the places that are clicked, dragged over or chosen by keyboard."""
    show.chart(figure, st.container(key="canvas"), spare=spare + HINT, rows=rows)
    components.picker(lambda session, stroke: act(session, stroke.places), drag)


def paintable(
    figure: show.Packed,
    paint: Callable[[Session, Stroke], None],
    brush: Sequence[str],
    spare: int = 0,
) -> None:
    """`brush` holds the keys of the controls that give a stroke its meaning."""
    show.chart(figure, st.container(key="canvas"), spare=spare + HINT)
    components.picker(paint, drag=True, controls=brush)


def option_shown(stroke: Stroke, key: str, labels: Mapping[str, str]) -> str | None:
    """The option that a row of buttons showed when the stroke was made."""
    return next((name for name, label in labels.items() if label == stroke.shown.get(key)), None)


def chosen_state(view: StateView, world: AnyWorld) -> State:
    """The selected state. It begins on the start."""
    return view.cell if view.cell in world.index else world.nonterminal[world.model.starts[0]]


def state_picker(
    view: StateView, figure: show.Packed, world: AnyWorld, *, spare: int = 0, rows: int = 1
) -> None:
    def select(session: Session, places: list[State]) -> None:
        if places[0] in world.index:
            view.cell = places[0]

    clickable(figure, select, drag=False, spare=spare, rows=rows)


def allowed_actions(world: AnyWorld, state: State) -> dict[str, str]:
    """With their labels."""
    allowed = [world.action_names[a] for a in world.model.actions[world.index[state]]]
    return {action: world.layout.action_labels[action] for action in allowed}
