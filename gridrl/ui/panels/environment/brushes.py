"""Painting a grid: the brushes, and what a stroke of each brush does to the map."""

from dataclasses import dataclass, field
from functools import partial

from gridrl.parameters import Choice
from gridrl.reading import number_in
from gridrl.settings.section import Setting
from gridrl.settings.views import EnvironmentView
from gridrl.ui.browser.pickers import Stroke
from gridrl.ui.controls import control, widget
from gridrl.ui.panels import picking
from gridrl.ui.session.state import Session
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.grid import editing
from gridrl.worlds.grid.cells import FLOOR, START, WALL, Cell, Position
from gridrl.worlds.grid.world import World

_SYMBOLS = {"floor": FLOOR, "wall": WALL, "start": START}
_USUAL_LETTERS = {"goal": "G", "pit": "PH", "cliff": "C"}
# Each of these brushes has a reward box with its own key, so a stroke can tell whose box it saw.
_REWARD_KEYS = {
    brush: f"environment.brush_reward.{brush}" for brush in ("mud", "teleport", "pick-up")
}


@dataclass
class _Teleport:
    """The teleport that is being painted, whose cells wait for their destination."""

    begun_on: AnyWorld | None = None
    cells: list[Position] = field(default_factory=list)

    def begin(self, world: AnyWorld, cells: list[Position]) -> None:
        self.begun_on = world
        self.cells = cells


def controls(view: EnvironmentView) -> None:
    def suit_reward() -> None:
        view.brush_reward = _suited(view.brush_reward, view.brush)

    control(view, EnvironmentView.brush, "buttons", wrap=True, then=suit_reward)
    if view.brush in _REWARD_KEYS:
        reward = EnvironmentView.brush_reward
        store = partial(reward.__set__, view)
        widget(reward.parameter, _REWARD_KEYS[view.brush], view.brush_reward, store)


def control_keys(view: EnvironmentView) -> list[str]:
    """The keys of the controls that say what a stroke paints, and on which map."""
    brush = view.key(EnvironmentView.brush)
    phase = view.key(EnvironmentView.phase)
    return [brush, phase, *_REWARD_KEYS.values()]


def waiting_cells(session: Session, brush: str) -> list[Position]:
    """A teleport's cells wait for its destination, while the world and the brush stay the same."""
    teleport = session.panel_state(_Teleport)
    if brush == "teleport" and teleport.begun_on == session.settings.world:
        return teleport.cells
    return []


def paint(session: Session, stroke: Stroke) -> None:
    """A stroke uses the controls as the visitor saw them, which may be ahead of the settings."""
    view = session.settings.environment
    world = session.settings.world
    cells = [place[:2] for place in stroke.places]  # only the row and the column
    brush = _option_seen(stroke, view, EnvironmentView.brush)
    reward = _reward_seen(stroke, view, brush)
    is_second_map = _option_seen(stroke, view, EnvironmentView.phase) == "after"

    # A teleport takes two strokes: its own cells, and then its destination.
    waiting = waiting_cells(session, brush)
    if brush == "teleport" and not waiting:
        session.panel_state(_Teleport).begin(world, cells)
        return
    session.panel_state(_Teleport).cells = []

    def painted(grid_world: World) -> World:
        if waiting:
            teleport = Cell(reward, cells[0])
            return editing.paint(grid_world, waiting, teleport, is_second_map)
        return editing.paint(grid_world, cells, _kind(grid_world, brush, reward), is_second_map)

    session.edit_world(painted)


def _kind(world: World, brush: str, reward: float) -> str | Cell:
    """The kind of cell that any brush but the teleport's paints."""
    if brush == "mud":
        return Cell(reward)
    if brush == "pick-up":
        return Cell(reward, once=True)
    if brush in _SYMBOLS:
        return _SYMBOLS[brush]
    return editing.named_kind(world, _USUAL_LETTERS[brush])


def _option_seen(stroke: Stroke, view: EnvironmentView, setting: Setting[str]) -> str:
    assert isinstance(setting.parameter, Choice)
    option = picking.option_shown(stroke, view.key(setting), setting.parameter.options)
    return option or setting.__get__(view)


def _reward_seen(stroke: Stroke, view: EnvironmentView, brush: str) -> float:
    """Just after a change of brush, the reward box on show is still the previous brush's."""
    for owner, key in _REWARD_KEYS.items():
        typed = number_in(stroke.shown.get(key) or "")
        if typed is not None:
            return typed if owner == brush else _suited(typed, brush)
    return _suited(view.brush_reward, brush)


def _suited(reward: float, brush: str) -> float:
    """The reward on changing to this brush. A pick-up usually pays, and mud usually costs."""
    if reward == -1 and brush == "pick-up":
        return 1.0
    if reward == 1 and brush == "mud":
        return -1.0
    return reward
