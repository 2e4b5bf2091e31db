"""The world as a question shows it: bare, but for what the question gives."""

from collections.abc import Sequence

from gridrl.charts import grids
from gridrl.course.asks import Quantity
from gridrl.course.questions import reads
from gridrl.course.source import Source
from gridrl.ui import show
from gridrl.worlds.base import State

_figure = show.cached_figure(grids.question)


def picture(
    source: Source,
    quantity: Quantity | None,
    chosen: Sequence[State] = (),
    wrong: Sequence[State] = (),
) -> show.Packed:
    question, used, world, values = source.question, reads(source.question), source.world, None
    if quantity and source.learns and world.changes_at is not None and "measure" not in used:
        world = source.replay.world if "episode" in used else source.run.world
    if quantity and question.show_values and "show_values" in used:
        world, values = source.result.world, source.result.by_state.values.tolist()
    return _figure(
        world,
        asked=[source.state] if "cell" in used else [],
        dotted=[source.next_state] if "next_cell" in used else chosen,
        wrong=wrong,
        path=quantity.path if quantity else (),
        values=values,
        blind=question.page == "environment" and source.settings.environment.blindfold,
    )
