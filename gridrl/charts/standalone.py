"""A figure as an ordinary Altair chart, for a notebook or a saved file."""

import json
from collections.abc import Callable
from functools import wraps
from hashlib import sha256
from inspect import signature
from typing import Any, ParamSpec

import altair as alt
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.figure import Datasets, Figure, Scope, Spec
from gridrl.errors import GridRLError, quote

P = ParamSpec("P")
FRAME_MS = 250


class Standalone(Scope):
    """The scope of a chart that carries its own data.

    Charts that are joined share one set of parameters, so each chart's names get their own suffix.
    """

    ink = palette.INK  # Altair draws on white, even in a dark notebook

    def __init__(self, settings: Spec, data: Datasets) -> None:
        digest = sha256(repr(settings).encode()).hexdigest()
        self.suffix = "_" + digest[:8]
        self._tables = {name: _records(pd.DataFrame(table)) for name, table in data.items()}

    def source(self, table: str) -> alt.Chart:
        return alt.Chart({"values": self._tables[table]})


def _records(table: pd.DataFrame) -> tuple[dict[str, object], ...]:
    """A tuple, as Altair refuses a DataFrame of over 5,000 rows and copies a list at every step."""
    return tuple(json.loads(table.to_json(orient="records")))


def panel_size(side: str, joined: int) -> Spec:
    """The definition of a parameter for the "width" or the "height".

    Vega's own size is 0 where joined charts do not share that size. Then `joined` is used.
    """
    return {"expr": f"{side} || {joined}"}


class Joinable(alt.LayerChart):
    """A chart that drops its `usermeta` when joined to another, as only a whole chart has any."""

    def to_dict(self, *args: Any, **options: Any) -> Spec:
        spec = super().to_dict(*args, **options)
        context = options.get("context") or {}
        if not context.get("top_level", True):
            spec.pop("usermeta", None)
        return spec


class Player(Joinable):
    """A chart with a Play box. Joined to another chart, it keeps only its slider."""

    def to_dict(self, *args: Any, **options: Any) -> Spec:
        """Vega's `on` handlers lie outside Vega-Lite's schema, so they come after validation."""
        spec = super().to_dict(*args, **options)
        frames = [param for param in spec.get("params", ()) if param["name"].startswith("frame_")]
        if frames:
            _add_play_box(spec, frames[0])
        return spec


def _add_play_box(spec: Spec, frame: Spec) -> None:
    """While the box is ticked, `playing` counts as 1, and a timer adds that to the frame."""
    count = frame["bind"]["max"] + 1
    timer = {"type": "timer", "throttle": FRAME_MS}
    frame["on"] = [{"events": timer, "update": f"({frame['name']} + playing) % {count}"}]
    box = {"input": "checkbox", "name": "Play"}
    spec["params"].append({"name": "playing", "value": False, "bind": box})
    spec.setdefault("usermeta", {"embedOptions": {"renderer": "canvas"}})  # for speed


def as_altair(draw: Callable[P, Figure]) -> Callable[P, alt.LayerChart]:
    """The same function, but returning an Altair chart in place of a figure."""
    first, *_ = signature(draw).parameters.values()
    kind = first.annotation

    @wraps(draw)
    def chart(*args: P.args, **kwargs: P.kwargs) -> alt.LayerChart:
        if args and isinstance(kind, type) and not isinstance(args[0], kind):
            raise GridRLError(
                f"{draw.__name__} draws a gridrl {kind.__name__}, and not {quote(args[0])}."
            )
        figure = draw(*args, **kwargs)
        assert figure.standalone
        return figure.standalone()

    return chart
