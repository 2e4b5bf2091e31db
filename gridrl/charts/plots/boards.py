"""The layers that every plot has. The browser arranges its boards to fill the room."""

from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.layers import current
from gridrl.charts.named.spec import (
    STATE_TIP,
    pickable,
    with_estimate_fields,
    with_state_fields,
)
from gridrl.charts.template import SCALE_HEIGHT, fitted

EVERY_SHEET, LAST_SHEET = -1, -2
GAP, HEADING = 14, 22  # px between boards, and above each
_UNREAD: Spec = {"aria": False}


def geometry(p: Scope, square: bool) -> Spec:
    """Heatmaps keep square cells, in whichever of two arrangements makes them larger."""
    count = f"({p.sheets} * {p.panels})"

    def room(across: str) -> tuple[str, str]:
        scale = f"({p.scale_title} && {p.numbers} ? {SCALE_HEIGHT} : 0)"
        high = f"({p.tallest} - {p.top} - {p.bottom} - {scale}) / ceil({count} / {across})"
        return (
            f"(({p.width} - {p.margin} - 10 + {GAP}) / {across} - {GAP})",
            f"({high} - {HEADING})",
        )

    def cell(across: str) -> str:
        return "min({} * {w}, {} * {h}, 90)".format(*room(across), w=p.box_w, h=p.box_h)

    few = f"({p.sheets} > 1 && {p.panels} > 1 ? {p.panels} : ceil({count} / 3))"
    many = f"({count} > 4 ? ceil({count} / 2) : {count})"
    wide, high = room("1")
    sizes = {
        "across": "1",
        "cell": f"clamp({wide} / 24, 14, 26)",
        "board_w": wide,
        "board_h": f"max(20, {high})",
    }
    if square:
        sizes = {
            "across": f"{cell(few)} > {cell(many)} ? {few} : {many}",
            "cell": f"max(1, {cell(p.across)})",
            "board_w": f"{p.cell} / {p.box_w}",
            "board_h": f"{p.cell} / {p.box_h}",
        }
    sizes["columns"] = f"({p.across} * ({p.board_w} + {GAP}) - {GAP}) / {p.cell}"
    sizes["rows"] = f"ceil({count} / {p.across}) * ({p.board_h} + {HEADING}) / {p.cell}"
    return fitted(p) | {"aside": {"value": 0}} | {k: {"expr": code} for k, code in sizes.items()}


def on_sheet(
    p: Scope, rows: alt.Chart, sheet: object = "datum.sheet", y: str = "datum.y"
) -> alt.Chart:
    """The rows on their sheet, with their place in pixels as `px` and `py`."""
    board = f"datum.on * {p.panels} + ({p.panels} > 1 ? datum.panel : 0)"
    top = f"{p.top} + floor(datum.board / {p.across}) * ({p.board_h} + {HEADING}) + {HEADING}"
    left = f"{p.left} + datum.board % {p.across} * ({p.board_w} + {GAP})"
    return (
        rows.transform_filter(f"{p.panels} > 1 || (datum.panel || 0) == {p.panel}")
        .transform_calculate(on=f"{sheet}")
        .transform_calculate(board=board)
        .transform_filter("datum.on >= 0")
        .transform_calculate(
            px=f"{left} + datum.x * {p.board_w}", py=f"{top} + ({y}) * {p.board_h}"
        )
    )


def on_sheets(p: Scope, rows: alt.Chart, sheet: object = "datum.sheet") -> alt.Chart:
    """As `on_sheet`, where the sheet may be every one, or the last."""
    one = f"{sheet} == {LAST_SHEET} ? {p.sheets} - 1 : {sheet}"
    sheets = f"{sheet} == {EVERY_SHEET} ? sequence({p.sheets}) : [{one}]"
    return on_sheet(
        p, rows.transform_calculate(each=sheets).transform_flatten(["each"]), "datum.each"
    )


def rects(rows: alt.Chart, w: object, h: object, **look: Any) -> alt.Chart:
    """Around each row's place. Its width and height are in pixels."""
    x, y = f"({w}) / 2", f"({h}) / 2"
    sides = {"x": f"px - {x}", "x2": f"px + {x}", "y": f"py - {y}", "y2": f"py + {y}"}
    box = rows.mark_rect(**_UNREAD | look)
    return box.encode(**{side: alt.value(expression(f"datum.{at}")) for side, at in sides.items()})


def texts(rows: alt.Chart, text: str, size: object, **look: Any) -> alt.Chart:
    usual = {"x": expression("datum.px"), "y": expression("datum.py + 1"), "fill": palette.INK}
    return rows.mark_text(
        text=expression(text), fontSize=expression(f"{size}"), aria=False, **usual | look
    )


def discs(rows: alt.Chart, diameter: object, **look: Any) -> alt.Chart:
    at: Spec = {"x": expression("datum.px"), "y": expression("datum.py"), "opacity": 1}
    return rows.mark_point(
        size=expression(f"pow({diameter}, 2)"), aria=False, strokeWidth=0, **at | look
    )


def state_size(p: Scope) -> tuple[str, str]:
    return f"{p.box_w} * {p.board_w}", f"{p.box_h} * {p.board_h}"


def _axis_layers(p: Scope, boards: alt.Chart, ticks: alt.Chart) -> list[alt.Chart]:
    """Boards side by side share the ticks at their left, and those in a column the ticks below."""
    ink: Spec = {"fill": expression(p.text_colour)}
    is_lowest = f"datum.board + {p.across} >= {p.sheets} * {p.panels}"
    up = ticks.transform_filter(
        f"datum.upright && datum.board % {p.across} == 0 && {p.board_h} >= datum.least"
    )
    along = ticks.transform_filter(f"!datum.upright && {is_lowest} && {p.board_w} >= datum.least")
    once = alt.Chart(alt.sequence(0, 1))
    side = once.transform_calculate(
        px=f"{p.left} - 34", py=f"{p.top} + ({p.rows} * {p.cell} + {HEADING}) / 2"
    )
    foot = once.transform_calculate(
        px=f"{p.left} + {p.columns} * {p.cell} / 2", py=f"{p.top} + {p.rows} * {p.cell} + 25"
    )
    fitting = f"clamp(2.1 * {p.board_w} / length(datum.text), 10, 15)"
    return [
        texts(
            boards, "datum.text", fitting, dy=expression(f"-{p.board_h} / 2 - 10"), fontWeight=600,
            limit=expression(f"{p.board_w} + {GAP}"), **ink,
        ),
        texts(
            up, "datum.text", 13, align="right", dx=-5, limit=expression(f"{p.margin} - 6"), **ink,
        ),
        texts(along, "datum.text", 13, dy=9, limit=62, **ink),
        texts(side, f"{p.axis_titles}[0]", 14, angle=270, **ink),
        texts(foot, f"{p.axis_titles}[1]", 14, **ink),
    ]  # fmt: skip


def layers(p: Scope, own: Any) -> list[alt.Chart]:
    boards, ticks = on_sheet(p, p.source("boards")), on_sheets(p, p.source("ticks"))
    boxes, dots, tags = (on_sheets(p, current(p, name)) for name in ("boxes", "dots", "tags"))
    states = with_state_fields(p, p.source("states"))
    drawn, tips = own(p, states, with_estimate_fields(p, current(p, "estimates")))
    rules = ticks.transform_filter(f"datum.upright && {p.box_h} == 1").transform_calculate(
        px=f"datum.px + {p.board_w} / 2"
    )
    # A tag with a fill stands above its state, and is drawn on one sheet only.
    tags = tags.transform_filter(
        f"{p.cell} >= datum.least && (datum.sheet != {EVERY_SHEET} || !datum.on)"
    )
    tags = tags.transform_calculate(
        py=f"datum.py - (datum.fill ? min({p.cell}, 24) / 2 + 11 : 0)",
        px=f"min(datum.px, {p.width} - 6 - 4 * length(datum.text))",
    )
    fill, opacity = expression("datum.fill || 'transparent'"), expression("datum.opacity")
    # A bandit's only state fills its board, and its arms are picked in its place.
    targets = states.transform_filter(f"!{p.of_arms}").transform_calculate(tip=STATE_TIP)
    targets = on_sheets(p, targets, EVERY_SHEET)
    rim = expression(f"{p.box_h} == 1 ? 0 : {p.cell} > 14 ? 0.5 : 0.2")
    return [
        rects(boards, p.board_w, p.board_h, fill=palette.FLOOR),
        rects(rules, p.board_w, 1, fill=palette.GRID_LINE, opacity=0.3),
        *drawn,
        *_axis_layers(p, boards, ticks),
        rects(
            boxes, f"max(5, datum.w * {p.board_w})", f"datum.h * {p.board_h}", fill=fill,
            opacity=opacity,
            stroke=expression("datum.stroke || 'transparent'"), strokeWidth=2.5,
        ),
        discs(dots, f"max(3, datum.size * {p.cell})", fill=fill, opacity=opacity),
        rects(tags, "10 + 8 * length(datum.text)", 20, fill=fill, cornerRadius=10),
        texts(tags, "datum.text", 14, fill=expression("datum.ink"), fontWeight=700),
        rects(
            targets, *state_size(p), stroke=palette.GRID_LINE,
            **pickable("datum.tip") | {"strokeWidth": rim},
        ),
        *tips,
    ]  # fmt: skip
