"""The one Altair layout behind every line chart: lines, bands, dots and reference levels."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from textwrap import wrap
from typing import NamedTuple

import altair as alt
import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.figure import Figure, Scope, Spec, expression, layout, scrubber, with_params
from gridrl.charts.standalone import Standalone, panel_size
from gridrl.mdp.model import Array

Level = tuple[str, float]  # a straight line's label and place

_SETTINGS = ("span", "x_span", "x_step", "cursor", "frame", "show_points", "x_names")
_WIDTH = 560
_DECADES = [0, *(10**power for power in range(7))]
_PADDING = {"left": 6, "top": 6, "right": 18, "bottom": 6}
_NAME_LETTERS = 42  # that fit side by side under a narrow chart


class Axes(NamedTuple):
    title: str
    x: str
    y: str
    log_y: bool = False
    log_x: bool = False  # it still holds 0
    points: bool = False
    height: int = 330
    x_names: tuple[str, ...] = ()  # names for the ticks at 0, 1, 2...


def _chart(
    p: Scope, axes: Axes, names: tuple[str, ...], note: str, settings: Spec
) -> alt.LayerChart:
    colours = palette.line_colours(names)
    sizes: Spec = {"labelFontSize": 13, "titleFontSize": 14}
    sizes |= {"labelColor": p.ink, "titleColor": p.ink}
    if axes.x_names:
        ticks = list(range(len(axes.x_names)))
        fitting = f"min(13, {p.width} / length({p.x_names}) / 6)"
        x_axis = alt.Axis(
            **sizes | {"labelFontSize": expression(fitting)},
            grid=False,
            values=ticks,
            labelExpr=f"{p.x_names}[datum.value]",
            labelOverlap=False,
        )
        x_scale = alt.Scale(domain=[-0.5, len(ticks) - 0.5], nice=False)
    elif axes.log_x:
        x_axis = alt.Axis(**sizes, grid=False, values=_DECADES, format=",d", labelOverlap="greedy")
        x_scale = alt.Scale(type="symlog", domain=expression(p.x_span), nice=False)
    else:
        count = expression(f"clamp({p.width} / 80, 2, 6)")
        x_axis = alt.Axis(**sizes, grid=False, tickCount=count, tickMinStep=expression(p.x_step))
        x_scale = alt.Scale(domain=expression(p.x_span), zero=False, nice=False)
    x = alt.X("x:Q", title=axes.x or None, axis=x_axis, scale=x_scale)
    y_kind: Spec = {"type": "log"} if axes.log_y else {"zero": False}
    y_scale = alt.Scale(**y_kind, domain=expression(p.span), nice=False)
    y_axis = alt.Axis(**sizes, tickCount=5, format=",.6~g", labelOverlap=True)

    def y(field: str) -> alt.Y:
        return alt.Y(f"{field}:Q", title=axes.y, scale=y_scale, axis=y_axis)

    entry_width = 36 + 6.6 * max(map(len, names), default=0)  # px: a sample of the line, and a name
    most_columns = 3 if len(names) <= 6 else 5
    legend = alt.Legend(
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
    key = legend if len(names) > 1 and not axes.x_names else None
    colour = alt.Color("entry:N", scale=alt.Scale(domain=list(names), range=colours), legend=None)
    # When the colours come round again, each gets another dash.
    turns = [index + index // len(palette.LINES) for index in range(len(names))]
    dashes = [palette.DASHES[turn % len(palette.DASHES)] for turn in turns]
    dash = alt.StrokeDash("entry:N", scale=alt.Scale(domain=list(names), range=dashes), legend=key)
    tip = [
        alt.Tooltip("entry:N", title="Line"),
        alt.Tooltip("x:Q", title=axes.x or "Entry", format=",.6~g"),
        alt.Tooltip("mean:Q", title=axes.y, format=",.4~g"),
    ]
    series = p.source("series").encode(x=x, color=colour)
    levels = p.source("levels").encode(y=y("mean"))
    marks = p.source("marks").encode(x=x)
    raw = p.source("raw").encode(x=x, y=y("mean"), color=colour)
    bounded = series.transform_filter("isValid(datum.low)").encode(y=y("low"), y2="high:Q")
    on_right = f"datum.x > lerp({p.x_span}, 0.5)"
    if axes.x_names:
        samples = raw.mark_circle(size=90, opacity=0.55, clip=True).encode(tooltip=tip[::2])
        intervals = bounded.mark_rule(strokeWidth=4, clip=True)
    else:
        samples = raw.mark_line(strokeWidth=1, opacity=0.16, clip=True)
        intervals = bounded.mark_area(opacity=0.16, clip=True)
    lift = -15 if axes.x_names else -8  # seeds' dots gather on the optimum
    align, dx = expression(f"{on_right} ? 'right' : 'left'"), expression(f"{on_right} ? -5 : 5")
    label: Spec = {"fontSize": 13, "color": p.ink}
    layers = [
        samples,
        intervals,
        series.transform_filter(f"!length({p.cursor}) || datum.x <= {p.cursor}[{p.frame}]")
        .mark_line(strokeWidth=2.5, clip=True)
        .encode(y=y("mean"), color=colour.legend(key), strokeDash=dash),
        alt.Chart(alt.sequence(0, 1))
        .transform_filter(f"length({p.cursor}) > 0")
        .transform_calculate(x=f"{p.cursor}[{p.frame}]")
        .mark_rule(color=palette.MUTED, strokeWidth=2, description="Cursor")
        .encode(x=x),
        series.mark_circle(
            size=60, opacity=expression(f"{p.show_points} ? 1 : 0"), clip=True
        ).encode(y=y("mean"), tooltip=tip),
        series.transform_filter(f"{str(axes.points).lower()} && datum.left_out")
        .mark_text(text=expression("datum.left_out + ' left out'"), dy=16, fontSize=13, clip=True)
        .encode(y=y("mean")),
        levels.mark_rule(strokeDash=[5, 4], color=palette.MUTED, strokeWidth=1.5, aria=False),
        levels.mark_text(x=4, align="left", dy=lift, **label).encode(text="label:N"),
        marks.mark_rule(strokeDash=[2, 3], color=palette.MUTED, strokeWidth=1.5, aria=False),
        marks.mark_text(y="height", dy=-8, align=align, dx=dx, **label).encode(text="label:N"),
    ]
    subtitle = note.split(". ") if note else alt.Undefined
    title = alt.Title(
        axes.title, subtitle=subtitle, fontSize=16, offset=8, subtitleColor=p.ink, color=p.ink
    )
    chart = alt.LayerChart(
        layer=layers, params=p.params(settings), title=title, width=_WIDTH, height=axes.height
    )
    # Scales that stay with their layers are not merged with those of a chart joined to this one.
    return chart.resolve_scale(color="independent", strokeDash="independent")


@lru_cache(maxsize=128)
def _app_layout(axes: Axes, names: tuple[str, ...], note: str) -> Spec:
    spec = layout(_chart(Scope(), axes, names, note, dict.fromkeys(_SETTINGS, 0)))
    return spec | {"usermeta": {"embedOptions": {"renderer": "svg", "padding": _PADDING}}}


def lines_table(lines: Mapping[str, tuple[Array, Array]]) -> pd.DataFrame:
    """Named (x, y) lines, as `curve` takes them."""
    xs, ys = zip(*lines.values(), strict=True)
    names = np.repeat(list(lines), list(map(len, xs)))
    return pd.DataFrame({"entry": names, "x": np.concatenate(xs), "mean": np.concatenate(ys)})


def _drawable(table: pd.DataFrame | None, log_y: bool) -> dict[str, Array]:
    """Blanks the numbers that the axis cannot hold, and drops the rows that are left no mean."""
    given = {} if table is None else {name: column.to_numpy() for name, column in table.items()}
    drawn = {"entry": np.array(given.get("entry", ()), str)}
    zeros = np.zeros(len(drawn["entry"]))
    for name in ("left_out", "x"):
        drawn[name] = given.get(name, zeros).astype(float)
    for name in ("mean", "low", "high"):
        heights = given.get(name, zeros + np.nan).astype(float)
        fits = np.isfinite(heights) & (heights > (0 if log_y else -np.inf))
        drawn[name] = np.where(fits, heights, np.nan)
    return {name: column[~np.isnan(drawn["mean"])] for name, column in drawn.items()}


def curve(
    axes: Axes,
    series: pd.DataFrame,
    *,
    raw: pd.DataFrame | None = None,
    levels: Sequence[Level] = (),
    marks: Sequence[Level] = (),
    settle: bool = False,
    cursor: Sequence[int] = (),
    note: str = "",
) -> Figure:
    """`series` and `raw` have entry, x and mean, and `series` may have low, high and left_out.

    `levels` are labelled horizontal lines. `marks` are vertical ones, drawn if within the data.
    With `settle`, the axis fits all but the first tenth, whose extremes would flatten the rest.
    `cursor` is the x of each frame of a grid that is played beside this chart.
    """
    names = tuple(series.entry.unique())
    endless = "left_out" in series and series.left_out.any()
    notes = [note] if note else []
    notes += ["Means leave out the runs whose value is ±∞"] if endless else []
    dots, lines = _drawable(raw, axes.log_y), _drawable(series, axes.log_y)
    x = lines["x"]
    levels = [(label, value) for label, value in levels if np.isfinite(value)]

    # A band can be very wide in the first episodes, or on a log axis, and flatten the lines.
    fits_bands = axes.points or (settle and not axes.log_y)
    fitted = ["mean", "low", "high"] if fits_bands else ["mean"]

    heights = np.array([lines[name] for name in fitted])
    level_heights = np.array([value for _, value in levels], float)

    def extent(shown: Array) -> tuple[float, float]:
        numbers = np.append(shown, level_heights)
        numbers = numbers[np.isfinite(numbers)]
        return (float(numbers.min()), float(numbers.max())) if len(numbers) else (0.1, 1.0)

    low, high = full = extent(np.append(heights, dots["mean"]))
    if settle and not axes.log_y and len(x):
        bottom, top = extent(heights[:, x >= x.max() / 10])
        room = max(top - bottom, abs(top) / 2) / 2
        if high - low > 5 * room > 0:
            low, high = max(low, bottom - room), min(high, top + room)
    margin = (high - low) * 0.1 or abs(high) * 0.1 or 1
    span = [low / 1.3, high * 1.3] if axes.log_y else [low - margin, high + margin]
    xs = np.concatenate([x, dots["x"], cursor])
    left, right = (float(xs.min()), float(xs.max())) if len(xs) else (0, 1)
    edge = (right - left) * (0.05 if axes.points else 0.02) if right > left else 1
    notes += ["Some values lie beyond the axis"] * ((low, high) != full)
    settings = {
        "span": span,
        "x_span": [left if axes.log_x else left - edge, right + edge],
        "x_step": int((x % 1 == 0).all()),
        "show_points": axes.points or len(x) <= 12 * len(names),
        "cursor": list(cursor),
        "frame": scrubber(len(cursor), len(cursor) - 1) if cursor else 0,
        "x_names": [
            wrap(name, _NAME_LETTERS // len(axes.x_names), break_long_words=False)
            for name in axes.x_names
        ],
    }
    # One label above the highest level names them all, so that no line runs through it.
    labels = [""] * len(levels)
    if levels:
        labels[level_heights.argmax()] = " · ".join(label for label, _ in levels)
    marks = [(label, at) for label, at in marks if left <= at <= right]
    data = {
        "series": lines,
        "raw": dots,
        "levels": {"label": np.array(labels, str), "mean": level_heights},
        "marks": {
            "label": np.array([label for label, _ in marks], str),
            "x": np.array([at for _, at in marks], float),
        },
    }
    note = ". ".join(notes)
    spec = with_params(_app_layout(axes, names, note), **settings)

    def standalone() -> alt.LayerChart:
        sized = settings | {"width": panel_size("width", _WIDTH)}
        return _chart(Standalone(settings, data), axes, names, note, sized)

    return Figure(axes.title, spec, data, standalone=standalone)
