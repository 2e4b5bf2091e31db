"""A figure as an ordinary Altair chart, for a notebook or a saved file."""

import json
from collections.abc import Callable
from functools import wraps
from hashlib import sha256
from typing import Any, ParamSpec

import altair as alt
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.figure import Figure, Scope, Spec, Tables

P = ParamSpec("P")
FRAME_MS = 250


class Standalone(Scope):
    """Inline data, and names of the chart's own, as joined charts share one set of parameters."""

    ink = palette.INK  # Altair draws on white, even in a dark notebook

    def __init__(self, settings: Spec, data: Tables) -> None:
        self.suffix = "_" + sha256(repr(settings).encode()).hexdigest()[:8]
        # Altair refuses a DataFrame of over 5,000 rows, and copies a list of them at every step.
        self._tables = {
            name: tuple(json.loads(pd.DataFrame(table).to_json(orient="records")))
            for name, table in data.items()
        }

    def source(self, table: str) -> alt.Chart:
        return alt.Chart({"values": self._tables[table]})


def panel_size(side: str, joined: int) -> Spec:
    """The definition of a width or a height. Vega's own is 0 where joined charts share none."""
    return {"expr": f"{side} || {joined}"}


class Player(alt.LayerChart):
    """A chart with a Play box, while it stands alone. A joined chart takes over its parameters."""

    def to_dict(self, *args: Any, **options: Any) -> Spec:
        """Vega's `on` handlers lie outside Vega-Lite's schema, so they come after validation."""
        spec = super().to_dict(*args, **options)
        frame = next((p for p in spec.get("params", ()) if p["name"].startswith("frame_")), None)
        if frame:
            name, frames = frame["name"], frame["bind"]["max"] + 1
            timer = {"type": "timer", "throttle": FRAME_MS}
            frame["on"] = [{"events": timer, "update": f"({name} + playing) % {frames}"}]
            box = {"input": "checkbox", "name": "Play"}
            spec["params"].append({"name": "playing", "value": False, "bind": box})
            spec.setdefault("usermeta", {"embedOptions": {"renderer": "canvas"}})  # for speed
        return spec


def as_altair(draw: Callable[P, Figure]) -> Callable[P, alt.LayerChart]:
    @wraps(draw)
    def chart(*args: P.args, **kwargs: P.kwargs) -> alt.LayerChart:
        build = draw(*args, **kwargs).standalone
        assert build
        return build()

    return chart
