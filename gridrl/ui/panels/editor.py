"""Environment: painting a world, and editing its rules."""

import streamlit as st

from gridrl.charts.figure import Figure
from gridrl.charts.grids import value_scene
from gridrl.charts.scene import Scene
from gridrl.errors import GridRLError
from gridrl.exact.optimum import solve
from gridrl.parameters import Text
from gridrl.ui import picking, show, sidebar, state
from gridrl.ui.controls import View
from gridrl.worlds import editing
from gridrl.worlds.describing import kinds_in_use, role
from gridrl.worlds.naming import Board
from gridrl.worlds.world import FLOOR, MAX_SIDE, START, WALL, Cell, Position, World

MOST_REWARDS = 24  # beyond these, edit the world file
_PLAIN = {"floor": FLOOR, "wall": WALL, "start": START}
_LETTERED = {"goal": "G", "pit": "PH", "cliff": "C"}
_WIND = Text("wind", "Wind", None, "The upward push of each column, such as 0 0 1 2.", 400, "none")


@show.cached_figure
def _canvas(board: Board, overlay: bool, waiting: list[Position]) -> Figure:
    scene = value_scene(board, solve(board.world), "", None) if overlay else Scene(board)
    for cell in waiting:
        scene.outline(cell)
    return scene.figure(brush=True)


def edit(board: Board, view: View) -> None:
    world = board.world
    with st.container(horizontal=True, vertical_alignment="center"):
        brush = view.control("brush", "buttons", label_visibility="collapsed")
        st.button("Undo", on_click=state.undo, disabled=not state.can_undo())
        original = state.original()
        st.button(
            "Reset", on_click=lambda: state.change(world=original), disabled=world == original
        )
    # A teleport's cells wait for its destination, as long as the world and the brush stay the same.
    begun_on, waiting = st.session_state.get("teleport", (None, []))
    waiting = waiting if begun_on == world and brush == "teleport" else []

    def stroke(cells: list[Position]) -> None:
        st.session_state["teleport"] = (world, cells if brush == "teleport" and not waiting else [])
        if waiting:
            kind = Cell(view["brush_reward"], cells[0])
            state.edit_world(lambda w: editing.paint(w, waiting, kind))
        elif brush != "teleport":
            state.edit_world(
                lambda w: editing.paint(w, cells, _paint(w, brush, view["brush_reward"]))
            )

    left, right = st.columns([5, 2], gap="medium")
    with right:
        st.markdown(
            "**Now click its destination.**" if waiting else "Click a cell, or drag a rectangle."
        )
        if brush in ("mud", "teleport"):
            view.control("brush_reward")
        overlay = view.control("overlay")
        for label, panel in (
            ("Rewards", _rewards),
            ("Wind and moves", _movement),
            ("Map as text", _text),
        ):
            if (section := show.folded(label, f"edit.{panel.__name__}")).open:
                with section:
                    panel(world)
        if (section := show.folded("Random world", "edit.random")).open:
            with section:
                _random(world, view)
    with left:
        picking.clickable(_canvas(board, overlay, waiting), stroke, board)


def _paint(world: World, brush: str, reward: float) -> str | Cell:
    if brush == "mud":
        return Cell(reward)
    return _PLAIN.get(brush) or editing.named_kind(world, _LETTERED[brush])


def _rewards(world: World) -> None:
    for symbol, kind in list(kinds_in_use(world).items())[:MOST_REWARDS]:
        label = f"{role(world, kind).capitalize()} ({show.plain(symbol)})"
        sidebar.reward_control(world, symbol, label, "edit")
    sidebar.rule_control(world, "bump_reward")


def _movement(world: World) -> None:
    def blow(world: World, text: str | None) -> World:
        try:
            pushes = [
                int(push) for push in (text or "").replace("−", "-").replace(",", " ").split()
            ]
        except ValueError:
            raise GridRLError("The wind must be whole numbers, one for each column.") from None
        return world.replace(wind=pushes or None)

    sidebar.rule_control(world, "moves")
    sidebar.world_control(_WIND, "world.wind", world.wind and " ".join(map(str, world.wind)), blow)
    if world.wind:
        sidebar.rule_control(world, "gusts")


def _text(world: World) -> None:
    key = f"map_text.{hash(world.map)}"  # a refused edit stays in the box, to be mended
    st.text_area(
        "Map",
        "\n".join(world.map),
        "content",
        2 * MAX_SIDE**2,
        key,
        ". floor, # wall, S start, G goal, P pit, H hole, C cliff, or a number for an ending.",
        on_change=lambda: state.edit_world(lambda w: editing.retype(w, st.session_state[key])),
    )


def _random(world: World, view: View) -> None:
    def draw() -> None:
        kept = ("step_reward", "gamma", "noise", "slip", "reward_on")
        rules = {name: getattr(world, name) for name in kept}
        try:
            state.bring(editing.random_world(view["height"], view["width"], view["seed"], **rules))
        except GridRLError as error:
            state.refuse(error)

    for name in ("width", "height", "seed"):
        view.control(name)
    st.button("Draw a world", on_click=draw, type="primary")
