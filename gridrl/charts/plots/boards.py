"""Where a plot's boards are, and how to draw on them. The browser arranges them to fill the room.

The texts here are Vega expressions. `p.name` is a parameter, and `datum.name` a row's field.
"""

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import when
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.template import SCALE_HEIGHT, fitted

# In place of a subplot's number
EVERY_SUBPLOT = -1
LAST_SUBPLOT = -2

GAP = 14  # px between boards
HEADING = 22  # px above each board
ROW_GAP = 8  # px between rows of boards that have their titles at the side
AXIS_HEIGHT = 36  # px under the boards, for the ticks and the axis's title
KEY_HEIGHT = 22  # px under those, for the key to the actions' colours
LARGEST_CELL = 90  # px
SMALLEST_TEXT = 11  # px

Expression = str | float  # a Vega expression, or a plain number


def _board_count(p: Scope) -> str:
    return f"({p.subplots} * {p.panels})"


def _side(p: Scope, across: str) -> str:
    """The width of the titles and the key at the right, or 0 if they are above and below.

    They go to the side when each row of boards is one subplot, and each column one panel.
    """
    return when(f"{across} == {p.panels}", p.side_room, 0)


def _row_gap(side: str) -> str:
    return when(side, ROW_GAP, HEADING)


def _bottom(p: Scope, side: str) -> str:
    key = when(f"length({p.actions}) && !{side}", KEY_HEIGHT, 0)
    return f"({AXIS_HEIGHT} + {key})"


def _board_room(p: Scope, across: str) -> tuple[str, str]:
    """The width and the height that a board can have, with so many boards side by side."""
    side = _side(p, across)
    width = f"(({p.width} - {p.margin} - max(10, {side}) + {GAP}) / {across} - {GAP})"
    scale = f"({p.scale_title} && {p.numbers} ? {SCALE_HEIGHT} : 0)"
    whole_height = f"({p.tallest} - {p.top} - {HEADING} - {_bottom(p, side)} - {scale})"
    down = f"ceil({_board_count(p)} / {across})"
    gap = _row_gap(side)
    return width, f"(({whole_height} + {gap}) / {down} - {gap})"


def stretched_geometry(p: Scope) -> Spec:
    """The boards are one above another, and fill the room."""
    width, height = _board_room(p, "1")
    sizes = {
        "across": "1",
        "cell": f"clamp({width} / 24, 14, 26)",
        "board_w": width,
        "board_h": f"max(20, {height})",
    }
    return _geometry(p, sizes)


def square_geometry(p: Scope) -> Spec:
    """Heatmaps keep square cells, in whichever of two arrangements makes the cells larger."""

    def cell(across: str) -> str:
        width, height = _board_room(p, across)
        return f"min({width} * {p.box_w}, {height} * {p.box_h}, {LARGEST_CELL})"

    count = _board_count(p)
    few_across = f"({p.subplots} > 1 && {p.panels} > 1 ? {p.panels} : ceil({count} / 3))"
    many_across = f"({count} > 4 ? ceil({count} / 2) : {count})"
    sizes = {
        "across": f"{cell(few_across)} > {cell(many_across)} ? {few_across} : {many_across}",
        "cell": f"max(1, {cell(p.across)})",
        "board_w": f"{p.cell} / {p.box_w}",
        "board_h": f"{p.cell} / {p.box_h}",
    }
    return _geometry(p, sizes)


def _geometry(p: Scope, sizes: dict[str, str]) -> Spec:
    """Adds the whole drawing's size in cells, by which the title and the caption are placed."""
    down = f"ceil({_board_count(p)} / {p.across})"
    boards_height = f"{down} * ({p.board_h} + {p.row_gap}) - {p.row_gap}"
    centring = f"({p.width} - {p.side} - {p.columns} * {p.cell}) / 2"
    whole = {
        "side": _side(p, p.across),
        "row_gap": _row_gap(p.side),
        "bottom": _bottom(p, p.side),
        "columns": f"({p.across} * ({p.board_w} + {GAP}) - {GAP}) / {p.cell}",
        "rows": f"({HEADING} + {boards_height}) / {p.cell}",
        "left": f"floor(max({p.margin} - 2, {centring}))",
    }
    params = fitted(p)
    params["aside"] = {"value": 0}  # the title is never beside a plot
    for name, code in (sizes | whole).items():
        params[name] = {"expr": code}
    return params


def right_edge(p: Scope) -> str:
    """Where the boards end, in pixels."""
    return f"({p.left} + {p.columns} * {p.cell})"


def state_width(p: Scope) -> str:
    return f"{p.box_w} * {p.board_w}"


def state_height(p: Scope) -> str:
    return f"{p.box_h} * {p.board_h}"


def value_y(p: Scope, value: Expression) -> str:
    """A value's y on a board with a value axis: 0 for the highest value, and 1 for the lowest."""
    return f"clamp(({p.high} - ({value})) / ({p.high} - {p.low}), 0, 1)"


def on_subplot(
    p: Scope, rows: alt.Chart, subplot: Expression = "datum.subplot", y: Expression = "datum.y"
) -> alt.Chart:
    """The rows on their subplot, with their position in pixels as `px` and `py`.

    A negative subplot is one that the plot does not have, so its rows are left out.
    """
    is_shown_panel = f"{p.panels} > 1 || (datum.panel || 0) == {p.panel}"
    board = f"datum.on * {p.panels} + ({p.panels} > 1 ? datum.panel : 0)"
    top = f"{p.top} + floor(datum.board / {p.across}) * ({p.board_h} + {p.row_gap}) + {HEADING}"
    left = f"{p.left} + datum.board % {p.across} * ({p.board_w} + {GAP})"
    px = f"{left} + datum.x * {p.board_w}"
    py = f"{top} + ({y}) * {p.board_h}"
    return (
        rows.transform_filter(is_shown_panel)
        .transform_calculate(on=str(subplot))
        .transform_calculate(board=board)
        .transform_filter("datum.on >= 0")
        .transform_calculate(px=px, py=py)
    )


def on_subplots(p: Scope, rows: alt.Chart, subplot: Expression = "datum.subplot") -> alt.Chart:
    """As `on_subplot`, where the subplot may also be EVERY_SUBPLOT or LAST_SUBPLOT."""
    single = f"{subplot} == {LAST_SUBPLOT} ? {p.subplots} - 1 : {subplot}"
    subplots = f"{subplot} == {EVERY_SUBPLOT} ? sequence({p.subplots}) : [{single}]"
    copies = rows.transform_calculate(each=subplots).transform_flatten(["each"])
    return on_subplot(p, copies, "datum.each")


# Marks around each row's `px` and `py`, with sizes in pixels. Screen readers skip the marks, as
# there are thousands.


def rects(rows: alt.Chart, width: Expression, height: Expression, **look: object) -> alt.Chart:
    options: Spec = {"aria": False, **look}
    return rows.mark_rect(**options).encode(
        x=alt.value(expression(f"datum.px - ({width}) / 2")),
        x2=alt.value(expression(f"datum.px + ({width}) / 2")),
        y=alt.value(expression(f"datum.py - ({height}) / 2")),
        y2=alt.value(expression(f"datum.py + ({height}) / 2")),
    )


def texts(rows: alt.Chart, text: str, size: Expression, **look: object) -> alt.Chart:
    """Dark ink is for a filled mark. Text on a bare board needs the page's `text_colour`."""
    options: Spec = {
        "x": expression("datum.px"),
        "y": expression("datum.py + 1"),
        "text": expression(text),
        "fontSize": expression(f"max({SMALLEST_TEXT}, {size})"),
        "fill": palette.INK,
        "aria": False,
        **look,
    }
    return rows.mark_text(**options)


def discs(rows: alt.Chart, diameter: Expression, **look: object) -> alt.Chart:
    options: Spec = {
        "x": expression("datum.px"),
        "y": expression("datum.py"),
        "size": expression(f"pow({diameter}, 2)"),
        "opacity": 1,
        "strokeWidth": 0,
        "aria": False,
        **look,
    }
    return rows.mark_point(**options)
