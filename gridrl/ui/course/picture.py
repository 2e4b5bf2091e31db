"""The world as a question shows it: bare, but for what the question gives."""

from collections.abc import Sequence

import numpy as np

from gridrl.charts import palette
from gridrl.charts.figure import Figure
from gridrl.charts.scene import Scene, value_span
from gridrl.course.quantities import ASKS, Quantity, Source, reads
from gridrl.ui import show
from gridrl.worlds.base import Move
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.naming import Board


def picture(
    source: Source,
    quantity: Quantity | None,
    chosen: Sequence[Position] = (),
    wrong: Sequence[Position] = (),
) -> show.Packed:
    question, used = source.question, reads(source.question)
    asked = [source.cell] if "cell" in used else []
    dotted = [source.next_cell] if "next_cell" in used else chosen
    gives_values = quantity and question.show_values and "show_values" in ASKS[question.ask].reads
    values = source.result.values.tolist() if gives_values else None
    blind = question.page == "environment" and source.settings.environment.blindfold
    path = quantity.path if quantity else ()
    return _figure(
        source.pictured if quantity else source.board, asked, dotted, wrong, path, values, blind
    )


@show.cached_figure
def _figure(
    board: Board,
    asked: Sequence[Position],
    dotted: Sequence[Position],
    wrong: Sequence[Position],
    path: Sequence[Move],
    values: list[list[float]] | None,
    blind: bool,
) -> Figure:
    walked = (cell for move in path for cell in (move.cell, move.arrival))
    scene = Scene(board, seen={*asked, *walked} if blind else None)
    if values:
        grid = np.array(values)
        scene.values([grid], value_span(board.world, grid))
    for move in dict.fromkeys(path):
        scene.move(move)
    for cell in asked:
        scene.outline(cell)
    for cell in wrong:
        scene.outline(cell, palette.MARKED)
    for cell in dotted:
        scene.mark(cell, shape="square", size=0.8, fill=palette.ACCENT, opacity=0.4)
    return scene.figure()
