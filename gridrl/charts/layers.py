"""The expressions and Altair layers that every drawing of a world shares.

Positions are in cells. A cell is the room that one state takes, and `p.cell` is its size in pixels.
"""

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import area, cases, quoted, when
from gridrl.charts.figure import Scope, Spec, expression

INFINITE = 1e300  # stands for ∞, which JSON cannot hold
NUMBER_CELL = 31  # the smallest cell that shows a number, in px

CHANGE = "format(datum.change, '+.2~g')"  # a value's change, as text
SHOWS_CHANGE = "abs(datum.change) >= 5e-4"
# A value as a tooltip gives it.
VALUE_TIP = cases(
    {
        "!isValid(datum.value)": "'unknown'",
        f"abs(datum.value) < {INFINITE}": "format(datum.value, '.5~g')",
        "datum.value > 0": "'+∞'",
    },
    otherwise="'−∞'",
)
# The colour of a state that shows no value.
PLAIN_FILL = when("datum.optimal", quoted(palette.OPTIMAL_ROUTES), quoted(palette.FLOOR))


def number_text(p: Scope, value: str, decimals: str) -> str:
    """A value as a short text. From 10 on it has fewer `decimals`, so that it grows no longer."""
    size = f"abs({value})"
    extra_digits = cases({f"{size} >= 99.95": 2, f"{size} >= 9.995": 1}, otherwise=0)
    fitting = when(p.whole, 0, f"max(0, {decimals} - {extra_digits})")
    places = when(f"{p.decimals} >= 0", p.decimals, fitting)  # the figure may fix the decimals
    pattern = cases(
        {
            f"{size} >= 1e9": "'.0e'",  # 3e+9
            f"{size} >= 1e4": "'.2~s'",  # 12k
        },
        otherwise=f"'.' + {places} + 'f'",
    )
    return cases(
        {
            f"!isValid({value})": "'?'",
            f"{size} >= {INFINITE}": when(f"{value} > 0", "'+∞'", "'−∞'"),
        },
        otherwise=f"format({value}, {pattern})",
    )


def at(p: Scope, x: str, y: str) -> Spec:
    """A mark's place, given in cells. Screen readers skip such marks, as there are thousands."""
    return {
        "x": expression(f"{p.left} + ({x}) * {p.cell}"),
        "y": expression(f"{p.top} + ({y}) * {p.cell}"),
        "aria": False,
    }


def current(p: Scope, table: str) -> alt.Chart:
    """The rows of a table that are drawn in this frame: those with first ≤ frame < last."""
    return p.source(table).transform_filter(f"datum.first <= {p.frame} && {p.frame} < datum.last")


def in_frame(p: Scope, prefix: str) -> str:
    """Reads a field that has a column for each frame. In frame 3, the prefix "v" reads `v3`."""
    return f"datum['{prefix}' + {p.frame}]"


def one_row() -> alt.Chart:
    """The data for a mark that is drawn once."""
    return alt.Chart(alt.sequence(0, 1))


def shaded(p: Scope, chart: alt.Chart, value: str) -> alt.Chart:
    """Adds the field `value`, and its colour `shade`. Infinities take the scale's ends.

    `p.domain` holds the scale's low, middle and high values, and `p.channels` their colours.
    """
    middle = f"{p.domain}[1]"
    side = when(f"datum.value < {middle}", 0, 2)  # the index of the end that the value is toward
    end = f"{p.domain}[datum.side]"
    strength = f"clamp((datum.value - {middle}) / ({end} - {middle}), 0, 1)"

    def blended(channel: str) -> str:
        at_middle = f"{p.channels}[1].{channel}"
        at_end = f"{p.channels}[datum.side].{channel}"
        return f"lerp([{at_middle}, {at_end}], datum.strength)"

    colour = f"rgb({blended('r')}, {blended('g')}, {blended('b')})"
    colour_text = f"'' + {colour}"
    shade = when("isValid(datum.value)", colour_text, quoted(palette.UNKNOWN))
    return (
        chart.transform_calculate(value=value)
        .transform_calculate(side=side)
        .transform_calculate(strength=strength)
        .transform_calculate(shade=shade)
    )


def overlay_layers(p: Scope) -> list[alt.Chart]:
    """The marks and labels that a scene draws over its states."""
    has_room = f"{p.cell} >= datum.least"
    marks = current(p, "marks").transform_filter(has_room)
    labels = current(p, "labels").transform_filter(has_room)
    # A label's size is in cells if positive, and in pixels if negative. 0 means 13 px.
    scaled = f"max(datum.size * {p.cell}, {p.least_text})"
    font_size = when("datum.size > 0", scaled, "-datum.size || 13")
    return [
        marks.mark_point(
            **at(p, "datum.x", "datum.y"),
            shape=expression("datum.shape"),
            size=expression(area(f"max(datum.size * {p.cell}, 4)")),
            angle=expression("datum.angle"),
            fill=expression("datum.fill"),
            stroke=expression("datum.stroke"),
            strokeWidth=expression(f"clamp({p.cell} * 0.045, 1, 4)"),
            opacity=expression("datum.opacity"),
        ),
        labels.mark_text(
            **at(p, "datum.x", "datum.y"),
            dx=expression("datum.dx"),
            dy=expression("datum.dy"),
            text=expression("datum.text"),
            fill=expression(f"datum.colour || {p.text_colour}"),
            fontSize=expression(font_size),
            fontWeight=expression("datum.size ? 700 : 400"),
        ),
    ]
