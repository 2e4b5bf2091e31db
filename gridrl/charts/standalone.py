"""A figure as an Altair chart that stands alone, in a notebook or a saved file."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Figure, Spec, line_text, with_params
from gridrl.charts.panels import as_panel, joined

P = ParamSpec("P")
FRAME_MS = 250


class _Standalone(alt.TopLevelMixin):
    """A chart that can be played, and joined to another with | and &."""

    def __or__(self, other: Any) -> Any:
        return _Row.from_dict(joined("hconcat", [_part(self), _part(other)]), validate=False)

    def __and__(self, other: Any) -> Any:
        return _Column.from_dict(joined("vconcat", [_part(self), _part(other)]), validate=False)

    def to_dict(self, *args: Any, **options: Any) -> Spec:
        """Vega's `on` handlers lie outside Vega-Lite's schema, so they come after validation."""
        spec = super().to_dict(*args, **options)
        params = {param["name"]: param for param in spec.get("params", ())}
        for name, frame in params.items():
            if name.startswith("frame") and (play := name.replace("frame", "play")) in params:
                advance = f"{play} ? ({name} + 1) % {frame['bind']['max'] + 1} : {name}"
                timer = {"type": "timer", "throttle": FRAME_MS}
                frame["on"] = [{"events": timer, "update": advance}]
        return spec


class _Single(_Standalone, alt.LayerChart):
    pass


class _Row(_Standalone, alt.HConcatChart):
    pass


class _Column(_Standalone, alt.VConcatChart):
    pass


def _part(chart: Any) -> Spec:
    spec = chart.to_dict(validate=False)
    for param in spec.get("params", ()) if isinstance(chart, _Standalone) else ():
        param.pop("on", None)  # the joined chart adds its own
    return as_panel(spec) if isinstance(chart, _Single) else spec


def as_altair(draw: Callable[P, Figure]) -> Callable[P, alt.LayerChart]:
    @wraps(draw)
    def chart(*args: P.args, **kwargs: P.kwargs) -> alt.LayerChart:
        figure = draw(*args, **kwargs)
        rows = {name: json.loads(t.to_json(orient="records")) for name, t in figure.data.items()}
        # On its own white paper, a chart reads the same in a dark notebook.
        spec = json.loads(json.dumps(figure.spec).replace(palette.TEXT, palette.INK))
        spec |= {"datasets": rows, "background": palette.PAPER}
        if figure.captions:
            spec = with_params(spec, captions=[list(map(line_text, c)) for c in figure.captions])
            spec["params"].append(
                {"name": "play", "value": False, "bind": {"input": "checkbox", "name": "Play"}}
            )
        return _Single.from_dict(spec, validate=False)

    return chart
