"""A chart as a specification and its data, kept apart.

Building an Altair chart takes far longer than filling one. So each layout is built once, on named
data, and a figure only supplies the tables and a few parameters.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec

import altair as alt
import pandas as pd

Spec = dict[str, Any]
P = ParamSpec("P")


@dataclass(frozen=True)
class Figure:
    title: str
    spec: Spec
    data: dict[str, pd.DataFrame]


def layout(chart: Any) -> Spec:
    """The chart's specification, without the default size of Altair's theme."""
    spec = chart.to_dict(validate=False)
    spec.pop("config", None)
    for layer in spec["layer"]:
        layer.setdefault("encoding", {})  # Vega-Lite fails on a point mark without one
    return spec


def with_params(spec: Spec, **values: Any) -> Spec:
    params = [
        p | {"value": values[p["name"]]} if p["name"] in values else p for p in spec["params"]
    ]
    return spec | {"params": params}


def expression(code: str) -> Any:
    return alt.ExprRef(code)


class _EventChart(alt.LayerChart):
    """A player's `on` handlers lie outside Vega-Lite's schema, so they wait in `usermeta`."""

    def to_dict(self, *args: Any, **options: Any) -> Spec:
        spec = super().to_dict(*args, **options)
        return spec | {"params": spec["usermeta"].pop("params")}


def as_altair(draw: Callable[P, Figure]) -> Callable[P, alt.LayerChart]:
    @wraps(draw)
    def chart(*args: P.args, **kwargs: P.kwargs) -> alt.LayerChart:
        figure = draw(*args, **kwargs)
        rows = {name: json.loads(t.to_json(orient="records")) for name, t in figure.data.items()}
        spec: Spec = figure.spec | {"datasets": rows}
        if not any("on" in param for param in spec["params"]):
            return alt.LayerChart.from_dict(spec, validate=False)
        plain = [{k: v for k, v in param.items() if k != "on"} for param in spec["params"]]
        hidden = {"params": plain, "usermeta": spec["usermeta"] | {"params": spec["params"]}}
        return _EventChart.from_dict(spec | hidden, validate=False)

    return chart
