"""The world as a question shows it: bare but for what is given, and then with the answer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gridrl.charts import grids
from gridrl.checking.marking import right_tables
from gridrl.course.asks import Quantity
from gridrl.course.questions import ASKS, reads, shows_values, world_in_force
from gridrl.course.rounding import shown_values
from gridrl.course.source import Source
from gridrl.ui import show
from gridrl.wording import counted, listed, number
from gridrl.worlds.base import State

_figure = show.cached_figure(grids.question)


def picture(
    source: Source,
    quantity: Quantity | None,
    chosen: Sequence[State] = (),
    wrong: Sequence[State] = (),
    answered: bool = False,
) -> show.Packed:
    question, used = source.question, reads(source.question)
    drawn: dict[str, Any] = {
        "asked": [source.state] if "cell" in used else [],
        "dotted": [source.next_state] if "next_cell" in used else chosen,
        "wrong": wrong,
        "path": quantity.path if quantity else (),
        "blind": question.page == "environment" and source.settings.environment.blindfold,
        "tables": {},
    }
    if quantity and shows_values(question):
        values, drawn["decimals"] = shown_values(source.result)
        drawn["tables"]["values"] = values[:, None].tolist()
    if quantity and answered:
        _add_answer(drawn, source, quantity)
    return _figure(world_in_force(source) if quantity else source.world, **drawn)


def _add_answer(drawn: dict[str, Any], source: Source, quantity: Quantity) -> None:
    """The title tells it too, as not every answer has a place on the map."""
    form, right = ASKS[source.question.ask].form, quantity.right()
    if form == "number":
        told = number(right)
        drawn["tag"] = quantity.at and (*quantity.at, told)
    elif form == "choice":
        told = " or ".join(label for name, label in quantity.options.items() if name in right)
        if source.question.ask == "action":
            arrows = right_tables(source.result, "policy")[0]
            drawn["tables"]["policy"] = (arrows.T & (np.arange(len(arrows)) == source.s)).T.tolist()
    elif form == "choices":
        told = listed([name for name in quantity.options if name in right])
    elif form == "cells":
        told = counted(len(right), f"shaded {source.world.names.noun}")
        drawn["dotted"] = source.world.places.ordered(right)
    else:
        told = ASKS[source.question.ask].label.lower()
        drawn["tables"][form], drawn["blind"] = right_tables(right, form)[0].tolist(), False
        if form == "q":  # its triangles fill the cells
            drawn["tables"].pop("values", None)
    drawn["title"] = f"Answer: {told}"
