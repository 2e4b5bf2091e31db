"""Still pictures of the grid."""

from collections.abc import Sequence
from functools import cache
from math import hypot

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gridrl.charts import palette
from gridrl.charts.figure import Figure, Spec, expression, layout
from gridrl.charts.scene import Scene, Span, on_map, value_span
from gridrl.checking.verdict import Report
from gridrl.errors import GridRLError, quote
from gridrl.experiments.results import Result
from gridrl.experiments.scoring import mistakes
from gridrl.experiments.training import Run
from gridrl.experiments.trials import Grids
from gridrl.mdp.model import Array
from gridrl.wording import fixed, number
from gridrl.worlds.base import Move
from gridrl.worlds.grid.cells import FLOOR, Position
from gridrl.worlds.grid.world import World
from gridrl.worlds.naming import Board


def known_values(result: Result | Grids) -> Array:
    """Values, with NaN where a learner has learned nothing."""
    return np.where(getattr(result, "known", True), result.values, np.nan)


def value_scene(
    board: Board, result: Result | Grids, title: str, span: Span | None, exact: Result | None = None
) -> Scene:
    scene, shown = Scene(board, title), known_values(result)
    scene.values([shown], span or value_span(board.world, shown))
    scene.arrows([result.arrows], [mistakes(result.arrows, exact)] if exact else ())
    return scene


def world(world: World) -> Figure:
    """The map."""
    return Scene(world).figure()


def values(
    result: Result | ArrayLike,
    title: str = "",
    *,
    world: World | None = None,
    wrong: Sequence[Position] = (),
    span: Span | None = None,
    exact: Result | None = None,
    board: Board | None = None,
) -> Figure:
    """A result's values and arrows, or a plain array, on the map of `world` if that is given.

    The `wrong` cells are outlined, and so are those whose arrows are not among those of `exact`.
    """
    if isinstance(result, Result):
        scene = value_scene(on_map(board, result.world), result, title, span, exact)
        if isinstance(result, Run) and result.learner.learns_policy:
            scene.probabilities([result.policy])
    else:
        world, grid = _on_a_map(result, world)
        scene = Scene(board or world, title)
        scene.values([grid], span or value_span(world, grid))
    return _outlined(scene, wrong)


def marked(report: Report, *, board: Board | None = None) -> Figure:
    """An answer as it was read, with its wrong cells outlined."""
    scene, table = Scene(on_map(board, report.world), "Your answer"), report.answer.table
    span = value_span(report.world, table.astype(float))
    if report.answer.of == "values":
        scene.values([table[..., 0]], span)
    elif report.answer.of == "q":
        scene.wedges(wedge_table(scene.model.from_grid(table), np.ones(scene.model.n_states, bool)))
        scene.colour_scale(span, "Q")
    else:
        scene.arrows([table > 0])
    return _outlined(scene, report.wrong)


def _on_a_map(array: ArrayLike, world: World | None) -> tuple[World, Array]:
    """The array as a grid, and its world. With none given, that is all floor."""
    try:
        grid = np.array(array, float, ndmin=2)
    except (TypeError, ValueError):
        grid = np.zeros(0)
    if grid.ndim != 2 or not grid.size:
        raise GridRLError(f"{quote(array)} cannot be drawn. Give a result, or one number a cell.")
    rows, columns = (world or grid).shape
    if grid.shape not in ((rows, columns), (1, rows * columns)):
        raise GridRLError(f"The array has shape {grid.shape}, and the map has {(rows, columns)}.")
    return world or World((FLOOR * columns,) * rows), grid.reshape(rows, columns)


def _outlined(scene: Scene, cells: Sequence[Position]) -> Figure:
    for cell in cells:
        scene.outline(cell, palette.MARKED)
    return scene.figure()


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
    scene, model = Scene(on_map(board, result.world), title), result.world.model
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
    scene, top = (
        Scene(on_map(board, run.world), title),
        top_share * run.visits.sum() or run.visits.max(),
    )
    scene.values([np.where(run.visits, run.visits, np.nan)], (0, float(top)), "Visits")
    scene.params["colours"] = [palette.MIDDLE, palette.MIDDLE, palette.VISITED]
    return scene.figure()


def add_landings(scene: Scene, cell: Position, action: int) -> None:
    """Arrows to where an action can lead, as thick as they are likely."""
    chances: dict[Position, float] = {}
    for row in scene.model.transitions(scene.model.states[cell], action):
        leaves_by_jump = row.arrival == cell and row.next_state != scene.model.terminal
        target = scene.model.positions[row.next_state] if leaves_by_jump else row.arrival
        chances[target] = chances.get(target, 0) + row.probability
    add_chances(scene, cell, chances)


def add_chances(scene: Scene, cell: Position, chances: dict[Position, float]) -> None:
    for target, chance in chances.items():
        if target != cell:
            scene.pointer(cell, target, (0.3, 0.3), 0.025 + 0.09 * chance)
        scene.mark(target, size=0.5, fill=palette.PAPER, stroke=palette.ACCENT)
        scene.label(target, number(chance, 2), size=0.22, least=36)
    scene.outline(cell)


def add_branches(scene: Scene, cell: Position, action: int) -> None:
    """As `add_landings`, but kept to the edges of cells, which have numbers in them."""
    for row in scene.model.transitions(scene.model.states[cell], action):
        if row.next_state != scene.model.terminal:
            scene.outline(scene.model.positions[row.next_state], palette.ROLES["goal"])
        if row.arrival != cell:
            length = hypot(row.arrival[0] - cell[0], row.arrival[1] - cell[1])
            scene.pointer(
                cell,
                row.arrival,
                (length / 2 - 0.22, length / 2 - 0.08),
                0.02 + 0.06 * row.probability,
                aside=0.33 * (row.arrival[1] == cell[1]),
            )
    scene.outline(cell)


def action_bars(
    result: Result, cell: Position, best: Array, expanded: int, decimals: int
) -> Figure:
    """One cell's action values. The best are named, and the expanded one stands out."""
    q, actions = result.q[cell], result.world.actions
    finite = q[np.isfinite(q)]
    low, high = min(finite.min(initial=0), 0), max(finite.max(initial=0), 0)
    texts = [fixed(value, decimals) + "  best" * int(b) for value, b in zip(q, best, strict=True)]
    table = pd.DataFrame({
        "action": actions,
        "q": q.clip(low, high),
        "text": texts,
        "colour": [palette.ACCENT if a == expanded else palette.GRID_LINE for a in range(len(q))],
    })  # fmt: skip
    return Figure("Action values", _bar_layout(len(actions)), {"bars": table})


@cache
def _bar_layout(actions: int) -> Spec:
    names = alt.Axis(
        labelFontSize=15, labelColor=palette.TEXT, ticks=False, domain=False, labelPadding=8
    )
    bars = alt.Chart(alt.NamedData("bars")).encode(
        y=alt.Y("action:N", sort=None, title=None, axis=names)
    )
    scale = alt.Scale(range=[0, expression("max(40, width - 125)")], nice=False)
    chart = alt.layer(
        bars.mark_bar(fill=expression("datum.colour"), cornerRadius=3).encode(
            x=alt.X("q:Q", axis=None, scale=scale)
        ),
        bars.mark_text(
            x=expression("width - 115"),
            align="left",
            fontSize=16,
            fontWeight=600,
            fill=palette.TEXT,
        ).encode(text="text:N"),
    )
    spec = layout(chart.properties(height=min(30 * actions, 190) + 10))
    return spec | {"usermeta": {"embedOptions": {"renderer": "svg", "padding": 2}}}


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
