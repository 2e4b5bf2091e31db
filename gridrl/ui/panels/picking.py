"""Choosing states and actions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from gridrl.settings.section import Setting
from gridrl.settings.views import EnvironmentView, LearningView, PlanningView
from gridrl.ui import show
from gridrl.ui.browser import pickers
from gridrl.ui.browser.pickers import Stroke
from gridrl.ui.controls import among
from gridrl.ui.session.state import Session
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.names import loosely

MOST_BUTTONS = 10
HINT = 26  # pixels under a figure that can be clicked
StateView = EnvironmentView | PlanningView | LearningView


def clickable(
    figure: show.Packed,
    act: Callable[[Session, Stroke], None],
    brush: Sequence[str] = (),
    *,
    spare: int = 0,
    rows: int = 1,
) -> None:
    """`brush` holds the keys of the controls that give a stroke its meaning, and allows a drag."""
    show.chart(figure, st.container(key="canvas"), spare=spare + HINT, rows=rows)
    pickers.picker(act, drag=bool(brush), controls=brush)


def option_shown(stroke: Stroke, key: str, labels: Mapping[str, str]) -> str | None:
    """The option that a row of buttons showed when the stroke was made."""
    shown = loosely((stroke.shown.get(key) or "").replace(show.JOINER, ""))
    return next((name for name, label in labels.items() if loosely(label) == shown), None)


def chosen_state(view: StateView, world: AnyWorld) -> State:
    """The selected state. It begins on the start."""
    return view.cell if view.cell in world.index else world.first_state


def state_picker(
    view: StateView,
    figure: show.Packed,
    world: AnyWorld,
    action: Setting[Any] | None = None,
    *,
    spare: int = 0,
    rows: int = 1,
) -> None:
    """A click on one of a state's actions sets `action` too."""

    def select(session: Session, stroke: Stroke) -> None:
        if stroke.places[0] in world.index:
            view.cell = stroke.places[0]
            if action and stroke.action:
                action.__set__(view, stroke.action)

    clickable(figure, select, spare=spare, rows=rows)


def allowed_actions(world: AnyWorld, state: State) -> dict[str, str]:
    """With their labels. Where there is no state, they are all the world's."""
    labels = world.layout.action_labels
    if state not in world.index:
        return labels
    allowed = (world.action_names[a] for a in world.model.actions[world.index[state]])
    return {action: labels[action] for action in allowed}


def action_control(
    view: StateView, setting: Setting[Any], world: AnyWorld, state: State, usual: str | None = None
) -> str:
    """Buttons, or a menu where there are many."""
    allowed = allowed_actions(world, state)
    if len(allowed) > MOST_BUTTONS:
        return among(view, setting, allowed, usual=usual, width=160)
    labels = {action: show.plain(label) for action, label in allowed.items()}
    return among(view, setting, labels, "buttons", usual=usual, wrap=True)
