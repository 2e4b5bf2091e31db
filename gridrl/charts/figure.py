"""A chart as a specification and its data, kept apart.

Building an Altair chart takes far longer than filling one. So each layout is built once, on named
data, and a figure only supplies the tables and a few parameters.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

Spec = dict[str, Any]
Phrase = str | tuple[str, str]  # text, or text and the colour that marks it on the grid
Caption = Sequence[Sequence[Phrase]]  # lines


@dataclass(frozen=True)
class Figure:
    title: str
    spec: Spec
    data: dict[str, pd.DataFrame]
    captions: Sequence[Caption] = ()  # one for each frame, if the figure can be played
    opening: int = 0  # the frame shown first


def layout(chart: Any) -> Spec:
    """The chart's specification, without the default size of Altair's theme."""
    spec = chart.to_dict(validate=False)
    spec.pop("config", None)
    for layer in spec["layer"]:
        layer.setdefault("encoding", {})  # Vega-Lite fails on a point mark without one
    return spec


def with_params(spec: Spec, **values: Any) -> Spec:
    """Sets parameters. A dict gives a parameter's whole definition, and anything else its value."""

    def changed(name: str) -> Spec:
        value = values[name]
        return {"name": name} | (value if isinstance(value, dict) else {"value": value})

    return spec | {
        "params": [changed(p["name"]) if p["name"] in values else p for p in spec["params"]]
    }


def scrubber(frames: int, opening: int) -> Spec:
    """The definition of `frame`, bound to a slider. Moving that redraws without the server."""
    slider = {"input": "range", "min": 0, "max": frames - 1, "step": 1, "name": "Frame"}
    return {"value": opening, "bind": slider}


def expression(code: str) -> Any:
    return alt.ExprRef(code)


def line_text(line: Sequence[Phrase]) -> str:
    return "".join(phrase if isinstance(phrase, str) else phrase[0] for phrase in line)
