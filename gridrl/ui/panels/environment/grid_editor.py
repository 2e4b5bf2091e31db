"""Editing a grid: painting or typing its map, and changing its rules."""

from dataclasses import replace
from functools import partial
from typing import cast

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.parameters import Choice, Text
from gridrl.reading import number_in
from gridrl.settings.section import Setting
from gridrl.settings.views import EnvironmentView, in_phase
from gridrl.ui import show, sidebar
from gridrl.ui.browser.pickers import Stroke
from gridrl.ui.controls import control, widget
from gridrl.ui.panels import picking, typed_table
from gridrl.ui.panels.environment import legend
from gridrl.ui.session.state import Session
from gridrl.worlds.base import Control
from gridrl.worlds.grid import editing
from gridrl.worlds.grid.cells import FLOOR, MAX_SIDE, START, WALL, Cell, Position
from gridrl.worlds.grid.describing import kinds_in_either_map, role
from gridrl.worlds.grid.fields import AFTER_STEPS
from gridrl.worlds.grid.world import World

MOST_REWARDS = 24  # beyond these, edit the world file
LONGEST_MAP = 4 * MAX_SIDE**2  # characters, with room for commas and spaces
TOOLS = {"paint": "Paint", "text": "Map as text"}
_PLAIN = {"floor": FLOOR, "wall": WALL, "start": START}
_LETTERED = {"goal": "G", "pit": "PH", "cliff": "C"}
# Each of these brushes has a box of its own, so a stroke can tell whose reward was on show.
_REWARD_BOXES = {
    brush: f"environment.brush_reward.{brush}" for brush in ("mud", "teleport", "pick-up")
}
_WIND = Text(
    "wind",
    label="Wind",
    help="The upward push of each column, such as 0 0 1 2.",
    longest=400,
    unset="none",
)


def panel(session: Session, view: EnvironmentView, spare: int) -> None:
    world, tool = cast(World, session.settings.named_world), view.tool
    left, right = st.columns([5, 2], gap="medium")
    with right:
        if tool == "text":
            _text(session, view)
        else:
            control(view, EnvironmentView.brush, "buttons", wrap=True, then=partial(_suit, view))
        if tool == "paint" and view.brush in _REWARD_BOXES:
            store = partial(EnvironmentView.brush_reward.__set__, view)
            box = _REWARD_BOXES[view.brush]
            widget(EnvironmentView.brush_reward.parameter, box, view.brush_reward, store)
        control(view, EnvironmentView.overlay)
        for _ in show.folded("Rewards", "edit.rewards"):
            _rewards(world)
        for _ in show.folded("Wind and moves", "edit.movement"):
            _movement(world)
        for _ in show.folded("A map that changes", "edit.change"):
            _change(session, view)
        for _ in show.folded("Random world", "edit.random"):
            _random(session, view)
    with left:
        figure = legend.canvas(
            in_phase(view.phase, world), view.overlay, _waiting(session, view.brush)
        )
        if tool == "paint":
            brush = [view.key(EnvironmentView.brush), view.key(EnvironmentView.phase)]
            picking.clickable(figure, _paint, [*brush, *_REWARD_BOXES.values()], spare=spare)
        else:
            show.chart(figure, spare=spare)


def sentence(session: Session, view: EnvironmentView) -> str:
    which = ""
    if steps := session.settings.world.changes_at:
        which = f" This is the map **{view.phase}** the change at {steps:,} steps."
    if view.tool == "text":
        return f"Type the map, a character a cell. It changes when you leave the box.{which}"
    if _waiting(session, view.brush):
        return "**Now click the teleport's destination.**"
    return f"Click a cell, or drag a rectangle, to paint it as **{view.brush}**.{which}"


def _suit(view: EnvironmentView) -> None:
    view.brush_reward = _suited(view.brush_reward, view.brush)


def _suited(reward: float, brush: str) -> float:
    """The reward on changing to this brush. A pick-up usually pays, and mud usually costs."""
    if reward == -1 and brush == "pick-up":
        return 1.0
    if reward == 1 and brush == "mud":
        return -1.0
    return reward


def _reward(stroke: Stroke, brush: str, view: EnvironmentView) -> float:
    """Just after a change of brush, the box on show is still that of the brush before."""
    for owner, box in _REWARD_BOXES.items():
        typed = number_in(stroke.shown.get(box) or "")
        if typed is not None:
            return typed if owner == brush else _suited(typed, brush)
    return _suited(view.brush_reward, brush)


def _waiting(session: Session, brush: str) -> list[Position]:
    """A teleport's cells wait for its destination, while the world and the brush stay the same."""
    begun_on, cells = session.teleport
    return cells if begun_on == session.settings.world and brush == "teleport" else []


def _paint(session: Session, stroke: Stroke) -> None:
    view, cells = session.settings.environment, [place[:2] for place in stroke.places]
    world = cast(World, session.settings.world)

    def shown(setting: Setting[str]) -> str:
        assert isinstance(setting.parameter, Choice)
        option = picking.option_shown(stroke, view.key(setting), setting.parameter.options)
        return option or setting.__get__(view)

    def paint(where: list[Position], kind: str | Cell) -> None:
        later = shown(EnvironmentView.phase) == "after"
        session.edit_world(lambda w: editing.paint(w, where, kind, later))

    brush = shown(EnvironmentView.brush)
    reward = _reward(stroke, brush, view)
    waiting = _waiting(session, brush)
    session.teleport = world, cells if brush == "teleport" and not waiting else []
    if waiting:
        paint(waiting, Cell(reward, cells[0]))
    elif brush == "mud":
        paint(cells, Cell(reward))
    elif brush == "pick-up":
        paint(cells, Cell(reward, once=True))
    elif brush != "teleport":
        paint(cells, _PLAIN.get(brush) or editing.named_kind(world, _LETTERED[brush]))


def _rewards(world: World) -> None:
    for symbol in list(kinds_in_either_map(world))[:MOST_REWARDS]:
        label = f"{role(world, symbol).capitalize()} ({show.plain(symbol)})"
        sidebar.world_control(editing.reward_control(world, symbol, label), "edit")
    sidebar.world_control(world.control("bump_reward"))


def _movement(world: World) -> None:
    def blow(world: World, text: str | None) -> World:
        try:
            pushes = list(map(int, (text or "").replace("−", "-").replace(",", " ").split()))
        except ValueError:
            raise GridRLError("The wind must be whole numbers, one for each column.") from None
        return world.replace(wind=pushes or None)

    sidebar.world_control(world.control("moves"))
    sidebar.world_control(Control(_WIND, world.wind and " ".join(map(str, world.wind)), blow))
    if world.wind:
        sidebar.world_control(world.control("gusts"))


def _change(session: Session, view: EnvironmentView) -> None:
    def add() -> None:
        session.edit_world(editing.with_change)
        view.phase = "after"

    if after_steps := session.settings.world.changes_at:
        steps = replace(AFTER_STEPS, label="Steps before the change")
        sidebar.world_control(Control(steps, after_steps, editing.with_change))
        st.button("Remove the change", on_click=session.edit_world, args=(editing.without_change,))
    else:
        st.button("Add a change", on_click=add, help="A second map takes over during learning.")


def _text(session: Session, view: EnvironmentView) -> None:
    world = cast(World, session.settings.world)
    later = view.phase == "after"

    def store(text: str) -> None:
        session.edit_world(lambda old: editing.retype(old, text, later))

    rows = world.after_change().map if later else world.map
    name = f"map_text.{view.phase}"
    symbols = ". floor, # wall, S start, G goal, P pit, H hole, C cliff."
    typed_table.text_box(name, "Map", "\n".join(rows), store, LONGEST_MAP, 170, symbols)


def _random(session: Session, view: EnvironmentView) -> None:
    def draw() -> None:
        kept = ("step_reward", "gamma", "noise", "slip", "reward_on")
        rules = {name: getattr(session.settings.world, name) for name in kept}
        try:
            session.bring(editing.random_world(view.height, view.width, view.seed, **rules))
        except GridRLError as error:
            session.refusal = str(error)

    for setting in (EnvironmentView.width, EnvironmentView.height, EnvironmentView.seed):
        control(view, setting)
    st.button("Draw a world", on_click=draw, type="primary")
