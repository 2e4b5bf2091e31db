"""The expressions and Altair layers that every drawing of a world shares.

Positions are in cells, the room of one state. A row is drawn while first ≤ frame < last.
"""

from typing import Any

import altair as alt

from gridrl.charts.figure import Scope, expression
from gridrl.charts.palette import UNKNOWN

INFINITE = 1e300  # stands for ∞, which JSON cannot hold
SMALLEST_TEXT, TITLE_LINE = 8.5, 20  # px
NUMBER_CELL = 31  # the smallest cell that shows a number, in px
CHANGE = "format(datum.change, '+.2~g')"
VALUE_TIP = (
    f"(!isValid(datum.value) ? 'unknown' : abs(datum.value) < {INFINITE} ? "
    "format(datum.value, '.5~g') : datum.value > 0 ? '+∞' : '−∞')"
)


def number_text(p: Scope, value: str, decimals: str) -> str:
    size = f"abs({value})"
    spent = f"({size} >= 99.95 ? 2 : {size} >= 9.995 ? 1 : 0)"  # digits before the point
    fitting = f"{p.whole} ? 0 : max(0, {decimals} - {spent})"
    fixed = f"'.' + ({p.decimals} >= 0 ? {p.decimals} : {fitting}) + 'f'"
    return (
        f"!isValid({value}) ? '?' : {size} >= {INFINITE} ? ({value} > 0 ? '+∞' : '−∞') : "
        f"format({value}, {size} >= 1e9 ? '.0e' : {size} >= 1e4 ? '.2~s' : {fixed})"
    )


def at(p: Scope, x: str, y: str) -> dict[str, Any]:
    """A mark's place, given in cells. Screen readers skip such marks, as there are thousands."""
    across, down = f"{p.left} + ({x}) * {p.cell}", f"{p.top} + ({y}) * {p.cell}"
    return {"x": expression(across), "y": expression(down), "aria": False}


def current(p: Scope, table: str) -> alt.Chart:
    return p.source(table).transform_filter(f"datum.first <= {p.frame} && {p.frame} < datum.last")


def has_scale(p: Scope) -> str:
    """Numbers in the cells make a colour scale needless, until the cells are too small for them."""
    return f"{p.scale_title} && {p.numbers} && ({p.always_scaled} || {p.cell} < {NUMBER_CELL})"


def shaded(p: Scope, chart: alt.Chart, value: str) -> alt.Chart:
    """Adds `value`, and its colour `shade`. Infinities take the scale's ends."""
    side = "datum.side"  # of the scale: 0 below its middle, and 2 above
    strength = f"clamp((datum.value - {p.domain}[1]) / ({p.domain}[{side}] - {p.domain}[1]), 0, 1)"
    blend = ", ".join(
        f"lerp([{p.channels}[1].{c}, {p.channels}[{side}].{c}], datum.strength)" for c in "rgb"
    )
    return (
        chart.transform_calculate(value=value)
        .transform_calculate(side=f"datum.value < {p.domain}[1] ? 0 : 2")
        .transform_calculate(strength=strength)
        .transform_calculate(shade=f"isValid(datum.value) ? '' + rgb({blend}) : '{UNKNOWN}'")
    )


def overlay_layers(p: Scope) -> list[alt.Chart]:
    shown = f"{p.cell} >= datum.least"
    marks = (
        current(p, "marks")
        .transform_filter(shown)
        .mark_point(
            **at(p, "datum.x", "datum.y"),
            shape=expression("datum.shape"),
            size=expression(f"pow(max(datum.size * {p.cell}, 4), 2)"),
            angle=expression("datum.angle"),
            fill=expression("datum.fill"),
            stroke=expression("datum.stroke"),
            strokeWidth=expression(f"clamp({p.cell} * 0.045, 1, 4)"),
            opacity=expression("datum.opacity"),
        )
    )
    labels = (
        current(p, "labels")
        .transform_filter(shown)
        .mark_text(
            **at(p, "datum.x", "datum.y"),
            dx=expression("datum.dx"),
            dy=expression("datum.dy"),
            text=expression("datum.text"),
            fill=expression(f"datum.colour || {p.text_colour}"),
            fontSize=expression(f"datum.size > 0 ? datum.size * {p.cell} : -datum.size || 13"),
            fontWeight=expression("datum.size ? 700 : 400"),
        )
    )
    return [marks, labels]


def title_layers(p: Scope) -> list[alt.Chart]:
    """The title and its verdict: a line each above the drawing, or several lines beside it."""
    once, drawn_width = alt.Chart(alt.sequence(0, 1)), f"{p.columns} * {p.cell}"

    def text(parts: str, joint: str, size: int, y: str, **look: Any) -> alt.Chart:
        line = f"join({parts}, '{joint}')"
        fitting = f"min({size}, 2.05 * {p.width} / max(1, length({line})))"
        return once.mark_text(
            x=expression(f"{p.left} + ({p.aside} ? -32 : {drawn_width} / 2)"),
            y=expression(y),
            align=expression(f"{p.aside} ? 'right' : 'center'"),
            text=expression(f"{p.aside} ? {parts} : {line}"),
            fontSize=expression(f"{p.aside} ? {size} : {fitting}"),
            lineHeight=TITLE_LINE,
            fill=expression(p.text_colour),
            **look,
        )

    first = f"({p.aside} ? 24 : 12)"
    below = f"{first} + ({p.aside} ? 4 + {TITLE_LINE} * length({p.heading}) : {TITLE_LINE - 1})"
    # Not a rect, as the browser finds the grid by those.
    stripe = once.transform_filter(p.own_colour).mark_point(
        x=expression(p.left),
        y=expression(f"{p.top} - 4"),
        shape="M0,0H2",
        size=expression(f"pow({drawn_width}, 2)"),
        stroke=expression(p.own_colour),
        strokeWidth=5,
        opacity=1,
        aria=False,
    )
    return [
        text(p.heading, " ", 17, first, fontWeight=600),
        text(p.verdict, " · ", 15, below),
        stripe,
    ]


def surround_layers(p: Scope) -> list[alt.Chart]:
    """Below the drawing, the colour scale and any caption."""
    steps = alt.Chart(alt.sequence(0, 41, as_="i")).transform_filter(has_scale(p))
    steps = shaded(p, steps, f"lerp([{p.span_low}, {p.span_high}], datum.i / 40)")
    x = f"{p.left} + {p.columns} * {p.cell} / 2 + (datum.i - 20) * 3"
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
    ends = steps.transform_filter("datum.i % 40 == 0").mark_text(
        x=expression(f"{x} + (datum.i ? 8 : -8)"),
        y=expression(y),
        fontSize=12,
        fill=expression(p.text_colour),
        text=expression(f"(datum.i ? '' : {p.scale_title} + '  ') + format(datum.value, ',.3~r')"),
        align=expression("datum.i ? 'left' : 'right'"),
        aria=False,
    )
    caption = alt.Chart(alt.sequence(0, 1)).mark_text(
        x=expression(f"{p.width} / 2"),
        y=expression(f"{p.floor_line} + 12"),
        text=expression(f"{p.captions}[{p.frame}] || ''"),
        fontSize=13,
        lineHeight=18,
        fill=expression(p.text_colour),
    )
    return [bar, ends, caption]
