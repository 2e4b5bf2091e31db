"""What surrounds any drawing of a world: its size, title, scale and caption, in the app or alone.

Sizes are worked out in the browser from the chart's width.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from textwrap import wrap

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import (
    Caption,
    Figure,
    Scope,
    Spec,
    Tables,
    layout,
    line_text,
    scrubber,
    with_params,
)
from gridrl.charts.layers import has_scale, surround_layers, title_layers
from gridrl.charts.standalone import Player, Standalone, panel_size

WIDTH, LARGEST_CELL, SCALE_HEIGHT, CAPTION_HEIGHT, TITLE_WIDTH = 560, 150, 20, 62, 175  # px
# A canvas does not inherit the page's colour, but Streamlit gives each chart the page's background.
_CANVAS_TEXT = {"expr": f"luminance(background) > 0.5 ? '{palette.INK}' : '{palette.PALE_INK}'"}

_SETTINGS: Spec = {
    "rows": 1,
    "columns": 1,
    "tallest": 440,
    "bottom": 0,
    "margin": 30,  # for the labels of rows
    "frame": 0,
    "captions": [],
    "numbers": True,
    "decimals": -1,  # as many as fit
    "always_scaled": False,
    "domain": [-1, 0, 1],
    "colours": [palette.LOW, palette.MIDDLE, palette.HIGH],
    "whole": False,
    "heading": [""],
    "verdict": [],  # phrases under the heading
    "own_colour": "",
    "scale_title": "",
    "mark_colour": palette.MARKED,
    "text_colour": palette.TEXT,
    "span_low": 0,
    "span_high": 1,
}


def fitted(p: Scope) -> Spec:
    """The largest square cells that fit, with the title above them or beside them."""

    def fitting(aside: object, top: object) -> str:
        room = f"{p.tallest} - {top} - {p.bottom} - {SCALE_HEIGHT} * {p.always_scaled}"
        across = f"({p.width} - {p.margin} - {aside}) / {p.columns}"
        return f"min({across}, ({room}) / {p.rows}, {LARGEST_CELL})"

    above = f"(length({p.verdict}) ? 48 : {p.heading}[0] ? 26 : 9)"
    is_larger_beside = f"{fitting(TITLE_WIDTH, 9)} > {fitting(0, above)}"
    margin = f"({p.width} - {p.aside} - {p.columns} * {p.cell}) / 2"
    scale = f"({has_scale(p)} ? {SCALE_HEIGHT} : 0)"
    return {
        "aside": {"expr": f"length({p.verdict}) && {is_larger_beside} ? {TITLE_WIDTH} : 0"},
        "top": {"expr": f"{p.aside} ? 9 : {above}"},
        "cell": {"expr": f"max(1, floor({fitting(p.aside, p.top)} * 2) / 2)"},
        "left": {"expr": f"{p.aside} + floor(max({p.margin} - 2, {margin}))"},
        "floor_line": {"expr": f"{p.top} + {p.rows} * {p.cell} + {p.bottom} + {scale}"},
    }


@dataclass(frozen=True, eq=False)
class Template:
    """One kind of drawing: its layers, and the defaults of its own parameters."""

    name: str  # of a figure with no title
    layers: Callable[[Scope], list[alt.Chart]]
    settings: Spec
    geometry: Callable[[Scope], Spec] = fitted


def _derived(template: Template, p: Scope) -> Spec:
    """The parameters that follow from others. Colours are parsed here, and not for every mark."""
    channels = ", ".join(f"rgb({p.colours}[{index}])" for index in range(3))
    return template.geometry(p) | {"channels": {"expr": f"[{channels}]"}}


def _layers(template: Template, p: Scope) -> list[alt.Chart]:
    layers = [*template.layers(p), *title_layers(p), *surround_layers(p)]
    return [layer.encode() for layer in layers]  # Vega-Lite fails on a point with no encoding


@cache
def _app_layout(template: Template) -> Spec:
    p = Scope()
    height = {"expr": f"floor_line + (length(captions) ? {CAPTION_HEIGHT} : 0)"}
    chart = alt.LayerChart(
        layer=_layers(template, p),
        params=p.params(_SETTINGS | template.settings | _derived(template, p) | {"height": height}),
        width=WIDTH,
        height=400,
        padding=0,
        autosize=alt.AutoSizeParams(type="none"),
        view=alt.ViewBackground(stroke=None),
    )
    return layout(chart)


def _standalone(
    template: Template, title: str, settings: Spec, data: Tables, captions: Sequence[Caption]
) -> alt.LayerChart:
    """Altair needs the size beforehand, so here the chart's size is chosen and the cells fit it."""
    settings = _SETTINGS | template.settings | settings | {"text_colour": palette.INK}
    settings["captions"] = [list(map(line_text, caption)) for caption in captions]
    rows, columns = settings["rows"], settings["columns"]
    cell = min((WIDTH - 30) / columns, 390 / rows, LARGEST_CELL)
    width = WIDTH if captions else max(360, round(columns * cell) + 30)
    below = CAPTION_HEIGHT * bool(captions) + SCALE_HEIGHT
    height = round(rows * cell) + 9 + settings["bottom"] + below
    p = Standalone(settings, data)
    sizes = {
        "width": panel_size("width", width),
        "height": panel_size("height", height),
        "tallest": {"expr": f"{p.height} - {below} + {SCALE_HEIGHT} * {p.always_scaled}"},
    }
    return (Player if captions else alt.LayerChart)(
        layer=_layers(template, p),
        params=p.params(settings | sizes | _derived(template, p)),
        title=alt.Title(title, fontSize=16, color=p.ink) if title else alt.Undefined,
        width=width,
        height=height,
        view=alt.ViewBackground(stroke=None),
    )


def filled(
    template: Template,
    title: str,
    settings: Spec,
    data: Tables,
    captions: Sequence[Caption],
    opening: int,
    on_canvas: bool = False,
) -> Figure:
    """With a caption for each frame, the figure can be played. An `opening` of −1 is the last."""
    opening %= len(captions) or 1
    settings = settings | {"frame": scrubber(len(captions), opening) if captions else 0}
    spec = with_params(
        _app_layout(template),
        **settings,
        heading=wrap(title, 19, break_long_words=False, break_on_hyphens=False) or [""],
        text_colour=_CANVAS_TEXT if on_canvas else palette.TEXT,
    )
    drawing = {"padding": 0, "renderer": "canvas" if on_canvas else "svg"}
    spec["usermeta"] = {"embedOptions": drawing}
    standalone = partial(_standalone, template, title, settings, data, captions)
    return Figure(title or template.name, spec, data, captions, opening, standalone)
