"""The layers around a drawing of a world: the title, the colour scale and the caption."""

from typing import Any

import altair as alt

from gridrl.charts.expressions import area, text_if, when
from gridrl.charts.figure import Scope, expression
from gridrl.charts.layers import NUMBER_CELL, one_row, shaded

TITLE_LINE = 20  # px
SCALE_STEPS = 40  # from one end of the colour scale to the other
STEP_WIDTH = 3  # px


def surround_layers(p: Scope) -> list[alt.Chart]:
    return [*_title_layers(p), _stripe_layer(p), *_scale_layers(p), _caption_layer(p)]


def has_scale(p: Scope) -> str:
    """Numbers in the cells make a colour scale needless, until the cells are too small for them."""
    is_needed = f"({p.always_scaled} || {p.cell} < {NUMBER_CELL})"
    return f"{p.scale_title} && {p.numbers} && {is_needed}"


def _drawn_width(p: Scope) -> str:
    return f"{p.columns} * {p.cell}"


def _title_text(p: Scope, parts: str, separator: str, size: int, y: str, **look: Any) -> alt.Chart:
    """Beside the drawing, each part has its own line. Above, the parts share one line."""
    one_line = f"join({parts}, '{separator}')"
    # A letter is about half as wide as the font is high.
    fitting_size = f"min({size}, 2.05 * {p.width} / max(1, length({one_line})))"
    half_text = f"length({one_line}) * {fitting_size} / 4.1"
    # Axis labels push a drawing to the right, and its title must not follow it off the edge.
    centre = f"min({p.left} + {_drawn_width(p)} / 2, {p.width} - {half_text})"
    return one_row().mark_text(
        x=expression(when(p.aside, f"{p.left} - 32", centre)),
        y=expression(y),
        align=expression(when(p.aside, "'right'", "'center'")),
        text=expression(when(p.aside, parts, one_line)),
        fontSize=expression(when(p.aside, size, fitting_size)),
        lineHeight=TITLE_LINE,
        fill=expression(p.text_colour),
        **look,
    )


def _title_layers(p: Scope) -> list[alt.Chart]:
    """The heading, and the verdict under the heading."""
    heading_y = when(p.aside, 24, 12)
    heading_height = when(p.aside, f"4 + {TITLE_LINE} * length({p.heading})", TITLE_LINE - 1)
    return [
        _title_text(p, p.heading, " ", size=17, y=heading_y, fontWeight=600),
        _title_text(p, p.verdict, " · ", size=15, y=f"{heading_y} + {heading_height}"),
    ]


def _stripe_layer(p: Scope) -> alt.Chart:
    """A line along the top of the drawing, in the colour that its subject has in other charts."""
    stripe = one_row().transform_filter(p.own_colour)
    # The stripe is not a rect, because the browser finds the grid by its rects.
    return stripe.mark_point(
        x=expression(p.left),
        y=expression(f"{p.top} - 4"),
        shape="M0,0H2",
        size=expression(area(_drawn_width(p))),
        stroke=expression(p.own_colour),
        strokeWidth=5,
        opacity=1,
        aria=False,
    )


def _scale_layers(p: Scope) -> list[alt.Chart]:
    """A bar of narrow coloured steps, numbered by `i`, with a label at each end."""
    steps = alt.Chart(alt.sequence(0, SCALE_STEPS + 1, as_="i")).transform_filter(has_scale(p))
    steps = shaded(p, steps, f"lerp([{p.span_low}, {p.span_high}], datum.i / {SCALE_STEPS})")
    middle = f"{p.left} + {_drawn_width(p)} / 2"
    x = f"{middle} + (datum.i - {SCALE_STEPS // 2}) * {STEP_WIDTH}"
    y = f"{p.top} + {p.rows} * {p.cell} + {p.bottom} + 8"
    bar = steps.mark_point(
        x=expression(x),
        y=expression(y),
        shape="M-.4,-1H.4V1H-.4Z",
        size=100,
        filled=True,
        fill=expression("datum.shade"),
        opacity=1,
        strokeWidth=0,
        aria=False,
    )

    ends = steps.transform_filter(f"datum.i % {SCALE_STEPS} == 0")
    is_high_end = "datum.i"  # the low end has i = 0
    title = when(is_high_end, "''", f"{p.scale_title} + '  '")
    or_more = text_if(p.passes_high, "' or more'")
    or_less = text_if(p.passes_low, "' or less'")
    beyond = when(is_high_end, or_more, or_less)
    labels = ends.mark_text(
        x=expression(f"{x} + {when(is_high_end, 8, -8)}"),
        y=expression(y),
        fontSize=12,
        fill=expression(p.text_colour),
        text=expression(f"{title} + format(datum.value, ',.3~r') + {beyond}"),
        align=expression(when(is_high_end, "'left'", "'right'")),
        aria=False,
    )
    return [bar, labels]


def _caption_layer(p: Scope) -> alt.Chart:
    return one_row().mark_text(
        x=expression(f"{p.width} / 2"),
        y=expression(f"{p.floor_line} + 12"),
        text=expression(f"{p.captions}[{p.frame}] || ''"),
        fontSize=13,
        lineHeight=18,
        fill=expression(p.text_colour),
    )
