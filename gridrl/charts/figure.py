"""A chart as a specification and its data, kept apart.

Building an Altair chart takes far longer than filling one. So the app builds each layout once, on
named data, and a figure only supplies the tables and a few parameters.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from gridrl.charts import palette

Spec = dict[str, Any]
# A table is a data frame, or a dict of arrays, which is far quicker to make and to send.
Tables = Mapping[str, Any]
Phrase = str | tuple[str, str]  # text, or text and the colour that marks it on the grid
Caption = Sequence[Sequence[Phrase]]  # lines


@dataclass(frozen=True)
class Figure:
    title: str
    spec: Spec
    tables: Tables
    captions: Sequence[Caption] = ()  # one for each frame, if the figure can be played
    opening: int = 0  # the frame shown first
    standalone: Callable[[], alt.LayerChart] | None = None  # builds the chart for a notebook

    @property
    def data(self) -> dict[str, pd.DataFrame]:
        return {name: pd.DataFrame(table) for name, table in self.tables.items()}


class Scope:
    """Where a layout gets its data and its parameters' names. This one is the app's.

    Any other attribute is a parameter's name, for use in an expression: `p.cell` is "cell".
    """

    suffix = ""
    ink = palette.TEXT

    def __getattr__(self, name: str) -> str:
        return name + self.suffix

    def source(self, table: str) -> alt.Chart:
        return alt.Chart(alt.NamedData(table))

    def params(self, settings: Spec) -> list[alt.VariableParameter]:
        return [
            alt.VariableParameter(**_definition(name + self.suffix, value))
            for name, value in settings.items()
        ]


def layout(chart: Any) -> Spec:
    """The chart's specification, without the default size of Altair's theme."""
    spec = chart.to_dict(validate=False)
    spec.pop("config", None)
    return spec


def _definition(name: str, value: Any) -> Spec:
    """A dict gives a parameter's whole definition, and anything else its value."""
    return {"name": name} | (value if isinstance(value, dict) else {"value": value})


def with_params(spec: Spec, **values: Any) -> Spec:
    changed = {name: _definition(name, value) for name, value in values.items()}
    return spec | {"params": [changed.get(param["name"], param) for param in spec["params"]]}


def scrubber(frames: int, opening: int) -> Spec:
    """The definition of `frame`, bound to a slider. Moving that redraws without the server."""
    slider = {"input": "range", "min": 0, "max": frames - 1, "step": 1, "name": "Frame"}
    return {"value": opening, "bind": slider}


def expression(code: str) -> Any:
    return alt.ExprRef(code)


def line_text(line: Sequence[Phrase]) -> str:
    return "".join(phrase if isinstance(phrase, str) else phrase[0] for phrase in line)
