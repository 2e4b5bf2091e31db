"""Turns one kind of drawing into a whole chart, for the app or for a notebook.

The browser works out the sizes from the chart's width.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from textwrap import wrap
from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import Code, cases, quoted, when
from gridrl.charts.figure import (
    Caption,
    Datasets,
    Figure,
    Scope,
    Spec,
    layout,
    line_text,
    scrubber,
    with_params,
)
from gridrl.charts.standalone import Joinable, Player, Standalone, panel_size
from gridrl.charts.surround import has_scale, surround_layers

# Sizes, in px.
WIDTH = 560
LARGEST_CELL = 150
SCALE_HEIGHT = 20
CAPTION_HEIGHT = 62
TITLE_WIDTH = 175  # of a title beside the drawing
BARE_TOP = 9  # above a drawing that has no title over it
TITLE_TOP = 26
VERDICT_TOP = 48
MARGIN = 30  # for the labels of rows
STANDALONE_HEIGHT = 390  # of the drawing itself, at most
STANDALONE_LEAST_WIDTH = 360

HEADING_LETTERS = 19  # in a line of a title beside the drawing

# A canvas does not inherit the page's colour, but Streamlit gives each chart the page's background.
_CANVAS_TEXT = {
    "expr": when("luminance(background) > 0.5", quoted(palette.INK), quoted(palette.PALE_INK))
}

# The parameters that every drawing has, with their defaults.
_SETTINGS: Spec = {
    "rows": 1,
    "columns": 1,
    "tallest": 440,  # the height that the chart may take
    "bottom": 0,  # the room for labels under the drawing
    "margin": MARGIN,
    "frame": 0,
    "captions": [],
    "numbers": True,  # whether states show their values
    "decimals": -1,  # −1 means as many as fit
    "always_scaled": False,  # whether large cells get a colour scale too
    "domain": [-1, 0, 1],  # the values that get the three colours
    "colours": [palette.LOW, palette.MIDDLE, palette.HIGH],
    "whole": False,  # whether all values are whole numbers
    "heading": [""],  # the title, in lines
    "verdict": [],  # phrases under the heading
    "own_colour": "",  # of the stripe over the drawing
    "scale_title": "",
    "mark_colour": palette.MARKED,  # of outlined states
    "text_colour": palette.TEXT,
    "least_text": 0,  # px. Smaller text is enlarged.
    "span_low": 0,  # the values at the ends of the colour scale
    "span_high": 1,
    "passes_low": False,  # whether some values lie beyond that end
    "passes_high": False,
}


def _kept_for_scale(p: Scope) -> str:
    """The height that is set aside for a colour scale. Vega counts true as 1 and false as 0."""
    return f"{SCALE_HEIGHT} * {p.always_scaled}"


def _largest_cell(p: Scope, aside: Code, top: Code) -> str:
    """The size of a cell if the title takes `aside` pixels on the left and `top` pixels above."""
    width = f"{p.width} - {p.margin} - {aside}"
    height = f"{p.tallest} - {top} - {p.bottom} - {_kept_for_scale(p)}"
    return f"min(({width}) / {p.columns}, ({height}) / {p.rows}, {LARGEST_CELL})"


def title_height(title: str, verdict: Sequence[str]) -> int:
    """The room above a drawing, for a layout that must know it beforehand."""
    if verdict:
        return VERDICT_TOP
    return TITLE_TOP if title else BARE_TOP


def fitted(p: Scope) -> Spec:
    """The parameters that place the drawing: the largest square cells that fit, centred.

    A title with a verdict stands beside the drawing, if that leaves room for larger cells.
    """
    has_verdict = f"length({p.verdict})"
    has_heading = f"{p.heading}[0]"
    above = cases({has_verdict: VERDICT_TOP, has_heading: TITLE_TOP}, otherwise=BARE_TOP)
    with_title_beside = _largest_cell(p, aside=TITLE_WIDTH, top=BARE_TOP)
    with_title_above = _largest_cell(p, aside=0, top=above)
    goes_beside = f"{has_verdict} && {with_title_beside} > {with_title_above}"

    in_half_pixels = f"floor({_largest_cell(p, p.aside, p.top)} * 2) / 2"
    centring = f"({p.width} - {p.aside} - {p.columns} * {p.cell}) / 2"
    scale_height = when(has_scale(p), SCALE_HEIGHT, 0)
    return {
        "aside": {"expr": when(goes_beside, TITLE_WIDTH, 0)},
        "top": {"expr": when(p.aside, BARE_TOP, above)},
        "cell": {"expr": f"max(1, {in_half_pixels})"},
        "left": {"expr": f"{p.aside} + floor(max({p.margin} - 2, {centring}))"},
        # Where the drawing and its scale end, and a caption may begin.
        "floor_line": {"expr": f"{p.top} + {p.rows} * {p.cell} + {p.bottom} + {scale_height}"},
    }


@dataclass(frozen=True, eq=False)
class Template:
    """One kind of drawing: its layers, and the defaults of its own parameters."""

    name: str  # stands in for a missing title
    layers: Callable[[Scope], list[alt.Chart]]
    settings: Spec
    geometry: Callable[[Scope], Spec] = fitted
    # For a drawing that cannot shrink: its width and height in a notebook, from its settings.
    whole_size: Callable[[Spec], tuple[int, int]] | None = None


def _derived(template: Template, p: Scope) -> Spec:
    """The parameters that follow from others. Colours are parsed here, and not for every mark."""
    channels = ", ".join(f"rgb({p.colours}[{index}])" for index in range(3))
    return template.geometry(p) | {"channels": {"expr": f"[{channels}]"}}


def _layers(template: Template, p: Scope) -> list[alt.Chart]:
    layers = [*template.layers(p), *surround_layers(p)]
    return [layer.encode() for layer in layers]  # Vega-Lite fails on a point with no encoding


@cache
def _app_layout(template: Template) -> Spec:
    p = Scope()
    caption_height = when(f"length({p.captions})", CAPTION_HEIGHT, 0)
    settings = _SETTINGS | template.settings | _derived(template, p)
    settings["height"] = {"expr": f"{p.floor_line} + {caption_height}"}
    chart = alt.LayerChart(
        layer=_layers(template, p),
        params=p.params(settings),
        width=WIDTH,
        height=400,
        padding=0,
        autosize=alt.AutoSizeParams(type="none"),
        view=alt.ViewBackground(stroke=None),
    )
    return layout(chart)


def _standalone(
    template: Template, title: str, settings: Spec, data: Datasets, captions: Sequence[Caption]
) -> alt.LayerChart:
    """Altair needs the size beforehand, so here the chart's size is chosen and the cells fit it."""
    settings = _SETTINGS | template.settings | settings
    settings["text_colour"] = palette.INK
    settings["captions"] = [list(map(line_text, caption)) for caption in captions]

    rows = settings["rows"]
    columns = settings["columns"]
    cell = min((WIDTH - MARGIN) / columns, STANDALONE_HEIGHT / rows, LARGEST_CELL)
    if captions:
        width = WIDTH
        below = SCALE_HEIGHT + CAPTION_HEIGHT
    else:
        width = max(STANDALONE_LEAST_WIDTH, round(columns * cell) + MARGIN)
        below = SCALE_HEIGHT
    drawn_height = round(rows * cell)
    usermeta: Any = alt.Undefined
    if template.whole_size:
        width, drawn_height = template.whole_size(settings)
        settings["title_height"] = BARE_TOP  # Altair draws the title
        usermeta = {"embedOptions": {"renderer": "svg"}}  # a canvas has a greatest height
    height = BARE_TOP + drawn_height + settings["bottom"] + below

    p = Standalone(settings, data)
    sizes = {
        "width": panel_size("width", width),
        "height": panel_size("height", height),
        # `below` already has room for the scale, so give back what `fitted` sets aside.
        "tallest": {"expr": f"{p.height} - {below} + {_kept_for_scale(p)}"},
    }
    chart_class = Player if captions else Joinable
    return chart_class(
        layer=_layers(template, p),
        params=p.params(settings | sizes | _derived(template, p)),
        title=alt.Title(title, fontSize=16, color=p.ink) if title else alt.Undefined,
        width=width,
        height=height,
        usermeta=usermeta,
        view=alt.ViewBackground(stroke=None),
    )


def filled(
    template: Template,
    title: str,
    settings: Spec,
    data: Datasets,
    captions: Sequence[Caption],
    opening: int,
    on_canvas: bool = False,
) -> Figure:
    """With a caption for each frame, the figure can be played. An `opening` of −1 is the last."""
    if captions:
        opening %= len(captions)
        settings = settings | {"frame": scrubber(len(captions), opening)}
    else:
        opening = 0
        settings = settings | {"frame": 0}
    heading = wrap(title, HEADING_LETTERS, break_long_words=False, break_on_hyphens=False)
    spec = with_params(
        _app_layout(template),
        **settings,
        heading=heading or [""],
        text_colour=_CANVAS_TEXT if on_canvas else palette.TEXT,
    )
    renderer = "canvas" if on_canvas else "svg"
    spec["usermeta"] = {"embedOptions": {"padding": 0, "renderer": renderer}}
    standalone = partial(_standalone, template, title, settings, data, captions)
    return Figure(title or template.name, spec, data, captions, opening, standalone)
