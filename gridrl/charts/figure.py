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

Spec = dict[str, Any]  # a Vega-Lite specification, or a part of one
# A figure's tables by name. Each is a data frame, or a dict of arrays, which is far quicker to
# make and to send.
Datasets = Mapping[str, Any]
Phrase = str | tuple[str, str]  # text, or text and the colour that marks its subject in the drawing
Caption = Sequence[Sequence[Phrase]]  # lines of phrases


@dataclass(frozen=True)
class Figure:
    title: str
    spec: Spec
    tables: Datasets
    captions: Sequence[Caption] = ()  # one for each frame, if the figure can be played
    opening: int = 0  # the frame shown first
    standalone: Callable[[], alt.LayerChart] | None = None  # builds the chart for a notebook

    @property
    def data(self) -> dict[str, pd.DataFrame]:
        return {name: pd.DataFrame(table) for name, table in self.tables.items()}


class Scope:
    """Gives a layout its tables and the names of its parameters. Layouts call their scope `p`.

    Any attribute that is not defined here is a parameter's name, for use in an expression. In the
    app, `p.cell` is just "cell". In a notebook, `Standalone` adds a suffix to every name.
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


def layout(chart: alt.TopLevelMixin) -> Spec:
    """The chart's specification, without the default size of Altair's theme."""
    spec = chart.to_dict(validate=False)
    spec.pop("config", None)
    return spec


def _definition(name: str, value: object) -> Spec:
    """A dict is a parameter's whole definition. Anything else is the parameter's value."""
    if isinstance(value, dict):
        return {"name": name} | value
    return {"name": name, "value": value}


def with_params(spec: Spec, **values: object) -> Spec:
    """A copy of the specification in which these parameters are set."""
    changed = {name: _definition(name, value) for name, value in values.items()}
    params = [changed.get(param["name"], param) for param in spec["params"]]
    return spec | {"params": params}


def scrubber(frames: int, opening: int) -> Spec:
    """The parameter `frame`, bound to a slider. Moving the slider redraws without the server."""
    slider = {"input": "range", "min": 0, "max": frames - 1, "step": 1, "name": "Frame"}
    return {"value": opening, "bind": slider}


def expression(code: str) -> Any:
    """Stands in for a property of any type, which the browser then works out from `code`."""
    return alt.ExprRef(code)


def line_text(line: Sequence[Phrase]) -> str:
    """A line of a caption without its colours."""
    return "".join(phrase if isinstance(phrase, str) else phrase[0] for phrase in line)
