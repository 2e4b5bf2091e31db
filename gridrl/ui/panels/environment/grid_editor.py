"""Editing a grid: painting or typing its map, and changing its rules."""

from dataclasses import replace
from typing import cast

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.parameters import Text
from gridrl.settings.views import EnvironmentView, in_phase
from gridrl.ui import show, sidebar
from gridrl.ui.controls import control
from gridrl.ui.panels import picking, typed_table
from gridrl.ui.panels.environment import brushes, legend
from gridrl.ui.session.state import Session
from gridrl.worlds.grid import editing
from gridrl.worlds.grid.cells import MAX_SIDE
from gridrl.worlds.grid.describing import kinds_in_either_map, role
from gridrl.worlds.grid.fields import AFTER_STEPS
from gridrl.worlds.grid.world import World
from gridrl.worlds.roles.rules import Control

MOST_REWARDS = 24  # beyond these, edit the world file
LONGEST_MAP = 4 * MAX_SIDE**2  # characters, with room for commas and spaces
TOOLS = {"paint": "Paint", "text": "Map as text"}
_KEPT_RULES = ("step_reward", "gamma", "noise", "slip", "reward_on")  # in a random world
_WIND = Text(
    "wind",
    label="Wind",
    help="The upward push of each column, such as 0 0 1 2.",
    longest=400,
    unset="none",
)


def panel(session: Session, view: EnvironmentView, spare: int) -> None:
    world = cast(World, session.settings.named_world)
    left, right = st.columns([5, 2], gap="medium")
    with right:
        if view.tool == "text":
            _map_box(session, view)
        else:
            brushes.controls(view)
        control(view, EnvironmentView.overlay)
        if folded := show.folded("Rewards", "edit.rewards"):
            with folded:
                _reward_controls(world)
        if folded := show.folded("Wind and moves", "edit.movement"):
            with folded:
                _movement_controls(world)
        if folded := show.folded("A map that changes", "edit.change"):
            with folded:
                _change_controls(session, view)
        if folded := show.folded("Random world", "edit.random"):
            with folded:
                _random_world_controls(session, view)
    with left:
        waiting = brushes.waiting_cells(session, view.brush)
        figure = legend.canvas(in_phase(view.phase, world), view.overlay, waiting)
        if view.tool == "paint":
            picking.clickable(figure, brushes.paint, brushes.control_keys(view), spare=spare)
        else:
            show.chart(figure, spare=spare)


def sentence(session: Session, view: EnvironmentView) -> str:
    which_map = ""
    if steps := session.settings.world.timeline.changes_at:
        which_map = f" This is the map **{view.phase}** the change at {steps:,} steps."
    if view.tool == "text":
        return (
            f"Type one character for each cell. The map changes when you leave the box.{which_map}"
        )
    if brushes.waiting_cells(session, view.brush):
        return "Now click the **teleport's destination**."
    return f"Click a cell, or drag a rectangle, to paint it as **{view.brush}**.{which_map}"


def _reward_controls(world: World) -> None:
    for symbol in list(kinds_in_either_map(world))[:MOST_REWARDS]:
        label = f"{role(world, symbol).capitalize()} ({show.plain(symbol)})"
        sidebar.world_control(editing.reward_control(world, symbol, label), "edit")
    sidebar.world_control(world.rules.control("bump_reward"))


def _with_wind(world: World, text: str | None) -> World:
    words = (text or "").replace("−", "-").replace(",", " ").split()
    try:
        pushes = [int(word) for word in words]
    except ValueError:
        raise GridRLError("The wind must be whole numbers, one for each column.") from None
    return world.replace(wind=pushes or None)


def _movement_controls(world: World) -> None:
    sidebar.world_control(world.rules.control("moves"))
    wind_text = " ".join(map(str, world.wind)) if world.wind else None
    sidebar.world_control(Control(_WIND, wind_text, _with_wind))
    if world.wind:
        sidebar.world_control(world.rules.control("gusts"))


def _change_controls(session: Session, view: EnvironmentView) -> None:
    def add() -> None:
        session.edit_world(editing.with_change)
        view.phase = "after"

    if after_steps := session.settings.world.timeline.changes_at:
        steps = replace(AFTER_STEPS, label="Steps before the change")
        sidebar.world_control(Control(steps, after_steps, editing.with_change))
        st.button("Remove the change", on_click=session.edit_world, args=(editing.without_change,))
    else:
        st.button("Add a change", on_click=add, help="A second map takes over during learning.")


def _map_box(session: Session, view: EnvironmentView) -> None:
    world = cast(World, session.settings.world)
    is_second_map = view.phase == "after"

    def store(text: str) -> None:
        session.edit_world(lambda old_world: editing.retype(old_world, text, is_second_map))

    rows = world.after_change().map if is_second_map else world.map
    name = f"map_text.{view.phase}"
    symbols = ". floor, # wall, S start, G goal, P pit, H hole, C cliff."
    typed_table.text_box(name, "Map", "\n".join(rows), store, LONGEST_MAP, height=170, help=symbols)


def _random_world_controls(session: Session, view: EnvironmentView) -> None:
    def draw() -> None:
        rules = {name: getattr(session.settings.world, name) for name in _KEPT_RULES}
        try:
            session.bring(editing.random_world(view.height, view.width, view.seed, **rules))
        except GridRLError as error:
            session.refusal = str(error)

    for setting in (EnvironmentView.width, EnvironmentView.height, EnvironmentView.seed):
        control(view, setting)
    st.button("Draw a world", on_click=draw, type="primary")
