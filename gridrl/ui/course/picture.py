"""The world as a question shows it: bare, but for what the question gives."""

from collections.abc import Sequence
from typing import Any

from gridrl.charts import grids
from gridrl.course.asks import Quantity
from gridrl.course.questions import reads, shows_values, world_in_force
from gridrl.course.rounding import shown_values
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
    question, used = source.question, reads(source.question)
    numbers: dict[str, Any] = {}
    if quantity and shows_values(question):
        values, decimals = shown_values(source.result)
        numbers = {"values": values.tolist(), "decimals": decimals}
    return _figure(
        world_in_force(source) if quantity else source.world,
        asked=[source.state] if "cell" in used else [],
        dotted=[source.next_state] if "next_cell" in used else chosen,
        wrong=wrong,
        path=quantity.path if quantity else (),
        blind=question.page == "environment" and source.settings.environment.blindfold,
        **numbers,
    )
