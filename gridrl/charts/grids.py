"""Still pictures of the grid."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.figure import Figure
from gridrl.charts.scene import Scene, Span, value_span
from gridrl.exact.results import Result
from gridrl.experiments.scoring import mistakes
from gridrl.experiments.training import Run
from gridrl.experiments.trials import Trial
from gridrl.wording import number
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.naming import Board
from gridrl.worlds.sampling import Move
from gridrl.worlds.world import Position, World


def known_values(result: Result | Trial) -> Array:
    """Values, with NaN where a learner has learned nothing."""
    return np.where(getattr(result, "known", True), result.values, np.nan)


def value_scene(
    board: Board, result: Result | Trial, title: str, span: Span | None, exact: Result | None = None
) -> Scene:
    scene, shown = Scene(board, title), known_values(result)
    scene.values([shown], span or value_span(board.world, shown))
    scene.arrows([result.arrows], [mistakes(result.arrows, exact)] if exact else ())
    return scene


def world(world: World) -> Figure:
    """The map."""
    return Scene(world).figure()


def values(
    result: Result,
    title: str = "",
    *,
    span: Span | None = None,
    exact: Result | None = None,
    board: Board | None = None,
) -> Figure:
    """Values and arrows. Cells whose arrows are not among those of `exact` are outlined."""
    return value_scene(board or Board.of(result.world), result, title, span, exact).figure()


def wedge_table(q: Array, known: Array) -> pd.DataFrame:
    """A (state, action) table as the rows that a scene draws."""
    state, action = np.indices(q.shape).reshape(2, -1)
    best = q == q.max(axis=1, keepdims=True)
    shown = np.where(known[:, None], q, np.nan)
    return pd.DataFrame(
        {"state": state, "action": action, "q": shown.ravel(), "best": best.ravel()}
    )


def q_span(result: Result, span: Span | None = None) -> Span:
    """The values' range, widened toward the worst action, but not as far as a fall off a cliff."""
    low, high = span or value_span(result.world, known_values(result))
    worst = value_span(result.world, result.q)[0]
    return min(low, max(worst, low - abs(low) - abs(high))), high


def action_values(
    result: Result, title: str = "", *, span: Span | None = None, board: Board | None = None
) -> Figure:
    """Q, with a triangle for each action."""
    scene, model = Scene(board or result.world, title), model_of(result.world)
    shown = known_values(result)
    scene.wedges(wedge_table(model.from_grid(result.q), ~np.isnan(model.from_grid(shown))))
    scene.colour_scale(span or q_span(result), "Q")
    return scene.figure()


def visits(
    run: Run, title: str = "", *, top_share: float = 0, board: Board | None = None
) -> Figure:
    """How many steps were taken from each cell.

    Colour follows the cell's share of all steps, so that runs of unequal length can share a scale.
    """
    scene, top = Scene(board or run.world, title), top_share * run.visits.sum() or run.visits.max()
    scene.values([np.where(run.visits, run.visits, np.nan)], (0, float(top)), "Visits")
    scene.params["colours"] = [palette.MIDDLE, palette.MIDDLE, palette.VISITED]
    return scene.figure(300 if top_share else 400)


def add_landings(scene: Scene, cell: Position, action: int) -> None:
    """Arrows to where an action can lead, as thick as they are likely."""
    chances: dict[Position, float] = {}
    for row in scene.model.transitions(scene.model.states[cell], action):
        leaves_by_jump = row.arrival == cell and row.next_state != scene.model.terminal
        target = scene.model.positions[row.next_state] if leaves_by_jump else row.arrival
        chances[target] = chances.get(target, 0) + row.probability
    for target, chance in chances.items():
        if target != cell:
            scene.pointer(cell, target, (0.3, 0.3), 0.025 + 0.09 * chance)
        scene.mark(target, size=0.5, fill=palette.PAPER, stroke=palette.ACCENT)
        scene.label(target, number(chance, 2), size=0.22, least=36)
    scene.outline(cell)


def add_route(scene: Scene, arrows: Array) -> None:
    """Underline where the arrows lead from the start, if every move goes as meant."""
    model, seen = scene.model, set()
    state = model.starts[0]
    while (
        state != model.terminal and state not in seen and arrows[model.positions[state]].sum() == 1
    ):
        seen.add(state)
        cell = model.positions[state]
        likeliest = model.transitions(state, int(arrows[cell].argmax()))[0]
        scene.line(cell, likeliest.arrival, width=0.14, opacity=0.45)
        state = likeliest.next_state


def path(board: Board, moves: Sequence[Move], at: Position | None, blind: bool = False) -> Figure:
    """A walk so far. Blind, it shows only the cells that the agent has touched."""
    touched = {cell for move in moves for cell in (move.cell, move.arrival)} | (
        {at} if at else set()
    )
    scene = Scene(board, seen=touched if blind else None)
    for move in dict.fromkeys(moves):
        scene.move(move, opacity=1.0 if move == moves[-1] else 0.45)
    if at:
        scene.agent(at)
    return scene.figure()
