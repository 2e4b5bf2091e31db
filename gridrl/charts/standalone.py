"""A figure as an Altair chart that stands alone, in a notebook or a saved file."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Figure, Spec, line_text, with_params

P = ParamSpec("P")
FRAME_MS = 250


class _PlayableChart(alt.LayerChart):
    """Vega's `on` handlers lie outside Vega-Lite's schema, so they are added after validation."""

    def to_dict(self, *args: Any, **options: Any) -> Spec:
        spec = super().to_dict(*args, **options)
        frame = next(param for param in spec["params"] if param["name"] == "frame")
        advance = f"play ? (frame + 1) % {frame['bind']['max'] + 1} : frame"
        frame["on"] = [{"events": {"type": "timer", "throttle": FRAME_MS}, "update": advance}]
        return spec


def as_altair(draw: Callable[P, Figure]) -> Callable[P, alt.LayerChart]:
    @wraps(draw)
    def chart(*args: P.args, **kwargs: P.kwargs) -> alt.LayerChart:
        figure = draw(*args, **kwargs)
        rows = {name: json.loads(t.to_json(orient="records")) for name, t in figure.data.items()}
        # On its own white paper, a chart reads the same in a dark notebook.
        spec = json.loads(json.dumps(figure.spec).replace(palette.TEXT, palette.INK))
        spec |= {"datasets": rows, "background": palette.PAPER}
        if not figure.captions:
            return alt.LayerChart.from_dict(spec, validate=False)
        spec = with_params(spec, captions=[list(map(line_text, c)) for c in figure.captions])
        spec["params"].append(
            {"name": "play", "value": False, "bind": {"input": "checkbox", "name": "Play"}}
        )
        return _PlayableChart.from_dict(spec, validate=False)

    return chart
