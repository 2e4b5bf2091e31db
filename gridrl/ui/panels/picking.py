"""Choosing states, actions and other options."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from gridrl.parameters import Choice
from gridrl.settings.section import Setting
from gridrl.settings.views import EnvironmentView, LearningView, PlanningView
from gridrl.ui import show
from gridrl.ui.browser import pickers
from gridrl.ui.browser.pickers import Stroke
from gridrl.ui.controls import among
from gridrl.ui.session.state import Session
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.names import loosely
from gridrl.worlds.numbering import allowed_in

MOST_BUTTONS = 10
HINT = 26  # pixels under a figure that can be clicked
StateView = EnvironmentView | PlanningView | LearningView
ActionSetting = Setting[str] | Setting[str | None]


def clickable(
    figure: show.Packed,
    act: Callable[[Session, Stroke], None],
    brush: Sequence[str] = (),
    *,
    spare: int = 0,
    rows: int = 1,
) -> None:
    """Shows a figure, and calls `act` with each click on the figure.

    `brush` holds the keys of the controls that say what to paint. With a brush, a drag counts too.
    """
    show.chart(figure, st.container(key="canvas"), spare=spare + HINT, rows=rows)
    pickers.picker(act, drag=bool(brush), controls=brush)


def option_shown(stroke: Stroke, key: str, labels: Mapping[str, str]) -> str | None:
    """The option that a row of buttons showed when the stroke was made."""
    label_shown = stroke.shown.get(key) or ""
    wanted = loosely(label_shown.replace(show.JOINER, ""))
    for name, label in labels.items():
        if loosely(label) == wanted:
            return name
    return None


def options_that_apply(setting: Setting[str], applies: Mapping[str, bool]) -> dict[str, str]:
    """A choice's options with their labels. An option that `applies` omits always applies."""
    choice = setting.parameter
    assert isinstance(choice, Choice)
    return {name: label for name, label in choice.options.items() if applies.get(name, True)}


def chosen_state(view: StateView, world: AnyWorld) -> State:
    """The selected state, or a start if the selection is not a state of this world."""
    return view.cell if view.cell in world.places.state_index else world.layout.first_state


def state_picker(
    view: StateView,
    figure: show.Packed,
    world: AnyWorld,
    action: ActionSetting | None = None,
    *,
    spare: int = 0,
    rows: int = 1,
) -> None:
    """A click selects a state. A click on one of the state's actions sets `action` too."""

    def select(session: Session, stroke: Stroke) -> None:
        place = stroke.places[0]
        if place not in world.places.state_index:
            return
        view.cell = place
        if action and stroke.action:
            action.__set__(view, stroke.action)

    clickable(figure, select, spare=spare, rows=rows)


def allowed_actions(world: AnyWorld, state: State) -> dict[str, str]:
    """The label of each action that a state allows. With no state, every action's label."""
    labels = world.layout.action_labels
    if state not in world.places.state_index:
        return labels
    return {action: labels[action] for action in allowed_in(world, state)}


def action_control(
    view: StateView, setting: ActionSetting, world: AnyWorld, state: State, usual: str | None = None
) -> str:
    """A button for each of the state's actions, or a menu if the state has many."""
    allowed = allowed_actions(world, state)
    if len(allowed) > MOST_BUTTONS:
        return among(view, setting, allowed, usual=usual, width=160)
    labels = {action: show.plain(label) for action, label in allowed.items()}
    return among(view, setting, labels, "buttons", usual=usual, wrap=True)
