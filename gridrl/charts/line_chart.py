"""Makes a line chart from a table: chooses the ranges of its axes, and fills the layout."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10
from textwrap import wrap

import altair as alt
import numpy as np
import pandas as pd

from gridrl.charts.curve_layout import WIDTH, Axes, app_layout, curve_chart
from gridrl.charts.figure import Figure, scrubber, with_params
from gridrl.charts.palette import Span
from gridrl.charts.standalone import Standalone, panel_size
from gridrl.mdp.model import Array

Level = tuple[str, float]  # a straight line's label and place
ColumnArrays = dict[str, Array]  # a table, by the names of its columns

NAME_LETTERS = 42  # how many letters fit side by side under a narrow chart
FEW_POINTS = 12  # a line with no more points shows them as dots
LOG_GAPS = 4  # about how many gaps lie between the ticks of a log axis


def lines_table(lines: Mapping[str, tuple[Array, Array]]) -> pd.DataFrame:
    """Named (x, y) lines, as `curve` takes them."""
    xs, ys = zip(*lines.values(), strict=True)
    names = np.repeat(list(lines), [len(x) for x in xs])
    return pd.DataFrame({"entry": names, "x": np.concatenate(xs), "mean": np.concatenate(ys)})


def with_zero(axes: Axes, series: pd.DataFrame) -> tuple[Axes, pd.DataFrame]:
    """A log axis has no 0. So any 0 is drawn one tick below all else, and that tick reads "0"."""
    heights = series["mean"].to_numpy(float)
    if not (heights == 0).any():
        return axes, series
    low, high = _range_of(heights[heights > 0])
    lowest_power = floor(log10(low))
    highest_power = ceil(log10(high))
    step = max(1, ceil((highest_power - lowest_power) / LOG_GAPS))
    powers = range(lowest_power - step, highest_power + 1, step)
    ticks = tuple(10.0**power for power in powers)
    raised = series.assign(mean=np.where(heights == 0, ticks[0], heights))
    return axes._replace(y_ticks=ticks), raised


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

    `levels` are labelled horizontal lines. `marks` are vertical lines, drawn if within the data.
    With `settle`, the axis fits all but the first tenth, whose extremes would flatten the rest.
    `cursor` is the x of each frame of a grid that is played beside this chart.
    """
    names = tuple(series.entry.unique())
    lines = _drawable(series, axes.log_y)
    samples = _drawable(raw, axes.log_y)
    level_table = _level_table(levels)

    settles = settle and not axes.log_y
    # A band can be very wide in the first episodes, or on a log axis, and flatten the lines.
    fitted = ["mean", "low", "high"] if axes.points or settles else ["mean"]
    heights = np.array([lines[name] for name in fitted])
    whole_range = _range_of(heights, samples["mean"], level_table["mean"])
    y_range = whole_range
    if settles and len(lines["x"]):
        is_late = lines["x"] >= lines["x"].max() / 10
        late_range = _range_of(heights[:, is_late], level_table["mean"])
        y_range = _narrowed(whole_range, late_range)

    xs = np.concatenate([lines["x"], samples["x"], cursor])
    x_range = (float(xs.min()), float(xs.max())) if len(xs) else (0, 1)

    notes = [note] if note else []
    if "left_out" in series and series.left_out.any():
        notes.append("Runs with an infinite value are left out of the mean")
    if y_range != whole_range:
        notes.append("Some values lie beyond the axis")
    subtitle = ". ".join(notes)

    has_whole_xs = (lines["x"] % 1 == 0).all()
    settings = {
        "y_span": _y_domain(y_range, axes),
        "x_span": _x_domain(x_range, axes),
        "x_step": 1 if has_whole_xs else 0,  # the least distance between ticks
        "show_points": axes.points or len(lines["x"]) <= FEW_POINTS * len(names),
        "cursor": list(cursor),
        "frame": scrubber(len(cursor), opening=len(cursor) - 1) if cursor else 0,
        "x_names": [
            wrap(name, NAME_LETTERS // len(axes.x_names), break_long_words=False)
            for name in axes.x_names
        ],
    }
    data = {
        "series": lines,
        "raw": samples,
        "levels": level_table,
        "marks": _mark_table(marks, x_range),
    }

    def standalone() -> alt.LayerChart:
        sized = settings | {"width": panel_size("width", WIDTH)}
        return curve_chart(Standalone(settings, data), axes, names, subtitle, sized)

    spec = with_params(app_layout(axes, names, subtitle), **settings)
    return Figure(axes.title, spec, data, standalone=standalone)


def _drawable(table: pd.DataFrame | None, log_y: bool) -> ColumnArrays:
    """Blanks the numbers that the axis cannot hold, and drops the rows that then have no mean."""
    given = {} if table is None else {name: column.to_numpy() for name, column in table.items()}
    drawn = {"entry": np.array(given.get("entry", ()), str)}
    count = len(drawn["entry"])
    for name in ("left_out", "x"):
        drawn[name] = given.get(name, np.zeros(count)).astype(float)
    for name in ("mean", "low", "high"):
        heights = given.get(name, np.full(count, np.nan)).astype(float)
        fits = np.isfinite(heights)
        if log_y:
            fits &= heights > 0
        drawn[name] = np.where(fits, heights, np.nan)
    has_mean = ~np.isnan(drawn["mean"])
    return {name: column[has_mean] for name, column in drawn.items()}


def _level_table(levels: Sequence[Level]) -> ColumnArrays:
    """One label above the highest level names all the levels, so that no line runs through it."""
    finite = [(label, value) for label, value in levels if np.isfinite(value)]
    heights = np.array([value for _, value in finite], float)
    labels = [""] * len(finite)
    if finite:
        labels[heights.argmax()] = " · ".join(label for label, _ in finite)
    return {"label": np.array(labels, str), "mean": heights}


def _mark_table(marks: Sequence[Level], x_range: Span) -> ColumnArrays:
    left, right = x_range
    within = [(label, x) for label, x in marks if left <= x <= right]
    return {
        "label": np.array([label for label, _ in within], str),
        "x": np.array([x for _, x in within], float),
    }


def _range_of(*heights: Array) -> Span:
    """From the least to the greatest finite number. With none, a range that suits any axis."""
    numbers = np.concatenate([each.ravel() for each in heights])
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return 0.1, 1.0
    return float(numbers.min()), float(numbers.max())


def _narrowed(whole: Span, late: Span) -> Span:
    """The late range with some room around it, if the whole range is far wider than that room."""
    low, high = whole
    late_low, late_high = late
    room = max(late_high - late_low, abs(late_high) / 2) / 2
    if room > 0 and high - low > 5 * room:
        return max(low, late_low - room), min(high, late_high + room)
    return whole


def _y_domain(y_range: Span, axes: Axes) -> list[float]:
    """The range, with a margin above and below."""
    low, high = y_range
    if axes.log_y:
        if axes.y_ticks:  # 0 must not be the only tick in view
            high = max(high, axes.y_ticks[1])
        return [low / 1.3, high * 1.3]
    margin = (high - low) * 0.1
    if not margin:  # the line is flat
        margin = abs(high) * 0.1 or 1
    return [low - margin, high + margin]


def _x_domain(x_range: Span, axes: Axes) -> list[float]:
    """The range, with a margin on each side. A log axis has no margin on the left."""
    left, right = x_range
    share = 0.05 if axes.points else 0.02
    margin = (right - left) * share if right > left else 1
    if axes.log_x:
        return [left, right + margin]
    return [left - margin, right + margin]
