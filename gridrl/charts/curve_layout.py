"""The one Altair layout behind every line chart: lines, bands, dots and reference levels.

`line_chart.curve` fills the layout's tables and parameters. `p` is a `Scope`, so `p.width` is
the name of a parameter in the browser, and not a number.
"""

from functools import lru_cache
from typing import NamedTuple

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import when
from gridrl.charts.figure import Scope, Spec, expression, layout
from gridrl.charts.layers import one_row

WIDTH = 560  # px
_PARAMETERS = ("y_span", "x_span", "x_step", "cursor", "frame", "show_points", "x_names")
_DECADES = [0, 1, 10, 100, 1_000, 10_000, 100_000, 1_000_000]
_PADDING = {"left": 6, "top": 6, "right": 18, "bottom": 6}


class Axes(NamedTuple):
    title: str
    x: str
    y: str
    log_y: bool = False
    log_x: bool = False  # this log axis still holds 0
    points: bool = False  # whether each mean is a result of its own, and gets a dot
    height: int = 330
    x_names: tuple[str, ...] = ()  # names for the ticks at 0, 1, 2...
    y_ticks: tuple[float, ...] = ()  # of a log axis whose lowest tick stands for 0


def _axis_fonts(p: Scope) -> Spec:
    return {"labelFontSize": 13, "titleFontSize": 14, "labelColor": p.ink, "titleColor": p.ink}


def _x(p: Scope, axes: Axes) -> alt.X:
    """The horizontal axis has names, or is logarithmic, or is linear."""
    look: Spec = {**_axis_fonts(p), "grid": False}
    if axes.x_names:
        ticks = list(range(len(axes.x_names)))
        fitting_size = f"{p.width} / length({p.x_names}) / 6"
        look["labelFontSize"] = expression(f"clamp({fitting_size}, 11, 13)")
        would_touch = f"{fitting_size} < 9"
        look["labelAngle"] = expression(when(would_touch, 320, 0))
        look["labelAlign"] = expression(when(would_touch, "'right'", "'center'"))
        name = f"{p.x_names}[datum.value]"
        axis = alt.Axis(**look, values=ticks, labelExpr=name, labelOverlap=False)
        scale = alt.Scale(domain=[-0.5, len(ticks) - 0.5], nice=False)
    elif axes.log_x:
        axis = alt.Axis(**look, values=_DECADES, format=",d", labelOverlap="greedy")
        scale = alt.Scale(type="symlog", domain=expression(p.x_span), nice=False)
    else:
        tick_count = expression(f"clamp({p.width} / 80, 2, 6)")
        axis = alt.Axis(**look, tickCount=tick_count, tickMinStep=expression(p.x_step))
        scale = alt.Scale(domain=expression(p.x_span), zero=False, nice=False)
    return alt.X("x:Q", title=axes.x or None, axis=axis, scale=scale)


def _y(p: Scope, axes: Axes, field: str) -> alt.Y:
    if axes.log_y:
        scale = alt.Scale(type="log", domain=expression(p.y_span), nice=False)
    else:
        scale = alt.Scale(zero=False, domain=expression(p.y_span), nice=False)
    axis = alt.Axis(**_axis_fonts(p), tickCount=5, format=",.6~g", labelOverlap=True)
    if axes.y_ticks:
        label = when(f"datum.value == {axes.y_ticks[0]}", "'0'", "format(datum.value, ',.6~g')")
        axis = alt.Axis(**_axis_fonts(p), values=list(axes.y_ticks), labelExpr=label)
    return alt.Y(f"{field}:Q", title=axes.y, scale=scale, axis=axis)


def _legend(p: Scope, axes: Axes, names: tuple[str, ...]) -> alt.Legend | None:
    """None if there is only one line, or if the horizontal axis already gives the names."""
    if len(names) <= 1 or axes.x_names:
        return None
    entry_width = 36 + 6.6 * max(map(len, names))  # px: a sample of the line, and a name
    most_columns = 3 if len(names) <= 6 else 5
    return alt.Legend(
        orient="top",
        offset=0,
        padding=0,
        title=None,
        labelFontSize=14,
        labelColor=p.ink,
        labelLimit=0,
        symbolType="stroke",
        symbolSize=400,
        symbolStrokeWidth=3,
        symbolOpacity=1,
        columns=expression(f"clamp(floor({p.width} / {entry_width}), 1, {most_columns})"),
    )


def _dash(index: int) -> list[int]:
    """Lines take the dashes in turn. A colour that is used again gets another dash."""
    turn = index + index // len(palette.LINES)
    return palette.DASHES[turn % len(palette.DASHES)]


class _Layers:
    """Builds the layers of one chart, which share their axes and colours."""

    def __init__(self, p: Scope, axes: Axes, names: tuple[str, ...]) -> None:
        self.p = p
        self.axes = axes
        self.names = names
        self.x = _x(p, axes)
        self.y = _y(p, axes, "mean")
        colours = alt.Scale(domain=list(names), range=palette.line_colours(names))
        self.colour = alt.Color("entry:N", scale=colours, legend=None)
        self.series = p.source("series").encode(x=self.x, color=self.colour)
        # In a chart that is played, the lines and their dots stop at the cursor.
        is_reached = f"!length({p.cursor}) || datum.x <= {p.cursor}[{p.frame}]"
        self.reached = self.series.transform_filter(is_reached)
        self.name_tip = alt.Tooltip("entry:N", title="Line")
        self.x_tip = alt.Tooltip("x:Q", title=axes.x or "Entry", format=",.6~g")
        self.y_tip = alt.Tooltip("mean:Q", title=axes.y, format=",.4~g")

    def back_to_front(self) -> list[alt.Chart]:
        return [
            self._samples(),
            self._intervals(),
            self._cursor(),
            self._lines(),
            self._points(),
            self._left_out(),
            *self._levels(),
            *self._vertical_lines(),
        ]

    def _samples(self) -> alt.Chart:
        """The numbers behind the means: a dot for each seed, or a faint line."""
        raw = self.p.source("raw").encode(x=self.x, y=self.y, color=self.colour)
        if self.axes.x_names:
            dots = raw.mark_circle(size=90, opacity=0.55, clip=True)
            return dots.encode(tooltip=[self.name_tip, self.y_tip])
        return raw.mark_line(strokeWidth=1, opacity=0.16, clip=True)

    def _intervals(self) -> alt.Chart:
        bounded = self.series.transform_filter("isValid(datum.low)")
        bounded = bounded.encode(y=_y(self.p, self.axes, "low"), y2="high:Q")
        if self.axes.x_names:
            return bounded.mark_rule(strokeWidth=4, clip=True)
        return bounded.mark_area(opacity=0.16, clip=True)

    def _lines(self) -> alt.Chart:
        legend = _legend(self.p, self.axes, self.names)
        dashes = [_dash(index) for index in range(len(self.names))]
        dash_scale = alt.Scale(domain=list(self.names), range=dashes)
        lines = self.reached.mark_line(strokeWidth=2.5, clip=True)
        return lines.encode(
            y=self.y,
            color=self.colour.legend(legend),
            strokeDash=alt.StrokeDash("entry:N", scale=dash_scale, legend=legend),
        )

    def _cursor(self) -> alt.Chart:
        p = self.p
        return (
            one_row()
            .transform_filter(f"length({p.cursor}) > 0")
            .transform_calculate(x=f"{p.cursor}[{p.frame}]")
            .mark_rule(color=palette.MUTED, strokeWidth=2, description="Cursor")
            .encode(x=self.x)
        )

    def _points(self) -> alt.Chart:
        """A dot on each mean. An unseen dot still carries its tooltip."""
        opacity = expression(when(self.p.show_points, 1, 0))
        points = self.reached.mark_circle(size=60, opacity=opacity, clip=True)
        y_tip = self.y_tip
        if self.axes.y_ticks:
            is_zero = f"datum.mean == {self.axes.y_ticks[0]}"
            points = points.transform_calculate(told=when(is_zero, 0, "datum.mean"))
            y_tip = alt.Tooltip("told:Q", title=self.axes.y, format=",.4~g")
        return points.encode(y=self.y, tooltip=[self.name_tip, self.x_tip, y_tip])

    def _left_out(self) -> alt.Chart:
        """Under a dot, how many runs its mean leaves out."""
        has_dots = "true" if self.axes.points else "false"
        rows = self.series.transform_filter(f"{has_dots} && datum.left_out")
        text = expression("datum.left_out + ' left out'")
        return rows.mark_text(text=text, dy=16, fontSize=13, clip=True).encode(y=self.y)

    def _levels(self) -> list[alt.Chart]:
        """Horizontal lines, and their labels."""
        levels = self.p.source("levels").encode(y=self.y)
        rules = levels.mark_rule(
            strokeDash=[5, 4], color=palette.MUTED, strokeWidth=1.5, aria=False
        )
        look: Spec = {"x": 4, "align": "left", "fontSize": 13, "color": self.p.ink}
        if self.axes.x_names:  # the seeds' dots gather on a level, so its label is a key on top
            keys = self.p.source("levels").transform_window(line="row_number()")
            keys = keys.transform_calculate(label="'- - ' + datum.label")
            labels = keys.mark_text(y=expression("6 - 15 * datum.line"), **look)
        else:
            labels = levels.mark_text(dy=-8, **look)
        return [rules, labels.encode(text="label:N")]

    def _vertical_lines(self) -> list[alt.Chart]:
        """Vertical lines, each with a label on the side that has more room."""
        marks = self.p.source("marks").encode(x=self.x)
        rules = marks.mark_rule(strokeDash=[2, 3], color=palette.MUTED, strokeWidth=1.5, aria=False)
        is_in_right_half = f"datum.x > lerp({self.p.x_span}, 0.5)"
        labels = marks.mark_text(
            y="height",
            dy=-8,
            align=expression(when(is_in_right_half, "'right'", "'left'")),
            dx=expression(when(is_in_right_half, -5, 5)),
            fontSize=13,
            color=self.p.ink,
        )
        return [rules, labels.encode(text="label:N")]


def curve_chart(
    p: Scope, axes: Axes, names: tuple[str, ...], note: str, settings: Spec
) -> alt.LayerChart:
    """A chart with a line for each name. Each sentence of `note` is a line of the subtitle."""
    subtitle = note.split(". ") if note else alt.Undefined
    title = alt.Title(
        axes.title, subtitle=subtitle, fontSize=16, offset=8, subtitleColor=p.ink, color=p.ink
    )
    chart = alt.LayerChart(
        layer=_Layers(p, axes, names).back_to_front(),
        params=p.params(settings),
        title=title,
        width=WIDTH,
        height=axes.height,
    )
    # Independent scales are not merged with the scales of a chart that is joined to this chart.
    return chart.resolve_scale(color="independent", strokeDash="independent")


@lru_cache(maxsize=128)
def app_layout(axes: Axes, names: tuple[str, ...], note: str) -> Spec:
    """The chart on named data, with its parameters still to be set."""
    unset = dict.fromkeys(_PARAMETERS, 0)
    spec = layout(curve_chart(Scope(), axes, names, note, unset))
    return spec | {"usermeta": {"embedOptions": {"renderer": "svg", "padding": _PADDING}}}
