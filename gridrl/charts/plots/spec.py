"""The Altair layers of every plot. The browser arranges the boards to fill the room."""

from functools import partial
from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.layers import current, number_text
from gridrl.charts.named.graph_spec import COSTLY, HINT, RIGHT, WRONG
from gridrl.charts.named.spec import (
    SETTINGS,
    STATE_TIP,
    in_frame,
    pickable,
    with_estimate_fields,
    with_state_fields,
)
from gridrl.charts.template import SCALE_HEIGHT, Template, fitted

EVERY_SHEET, LAST_SHEET = -1, -2
GAP, HEADING = 14, 22  # px between boards, and above each
NUMBER_CELL, LETTER_CELL = 26, 11  # the smallest cells that show each, in px
_IS_WRONG = f"datum.judged >= {WRONG}"
_PALE = f"datum.judged == {WRONG} ? 0.4 : 1"


def _geometry(p: Scope, square: bool) -> Spec:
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


def _on(p: Scope, rows: alt.Chart, sheet: object = "datum.sheet", y: str = "datum.y") -> alt.Chart:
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


def _on_sheets(p: Scope, rows: alt.Chart, sheet: object = "datum.sheet") -> alt.Chart:
    """As `_on`, where the sheet may be every one, or the last."""
    one = f"{sheet} == {LAST_SHEET} ? {p.sheets} - 1 : {sheet}"
    sheets = f"{sheet} == {EVERY_SHEET} ? sequence({p.sheets}) : [{one}]"
    return _on(p, rows.transform_calculate(each=sheets).transform_flatten(["each"]), "datum.each")


def _box(rows: alt.Chart, w: object, h: object, **look: Any) -> alt.Chart:
    """Around each row's place. Its width and height are in pixels."""
    x, y = f"({w}) / 2", f"({h}) / 2"
    sides = {"x": f"px - {x}", "x2": f"px + {x}", "y": f"py - {y}", "y2": f"py + {y}"}
    box = rows.mark_rect(**{"aria": False} | look)
    return box.encode(**{side: alt.value(expression(f"datum.{at}")) for side, at in sides.items()})


def _text(rows: alt.Chart, text: str, size: object, **look: Any) -> alt.Chart:
    usual = {"x": expression("datum.px"), "y": expression("datum.py + 1"), "fill": palette.INK}
    return rows.mark_text(
        text=expression(text), fontSize=expression(f"{size}"), aria=False, **usual | look
    )


def _dot(rows: alt.Chart, diameter: object, **look: Any) -> alt.Chart:
    at: Spec = {"x": expression("datum.px"), "y": expression("datum.py"), "opacity": 1}
    return rows.mark_point(
        size=expression(f"pow({diameter}, 2)"), aria=False, strokeWidth=0, **at | look
    )


def _state_size(p: Scope) -> tuple[str, str]:
    return f"{p.box_w} * {p.board_w}", f"{p.box_h} * {p.board_h}"


def _height(p: Scope, value: object) -> str:
    return f"clamp(({p.high} - ({value})) / ({p.high} - {p.low}), 0, 1)"


def _policy(p: Scope) -> alt.Chart:
    rows = p.source("policy").transform_calculate(**in_frame(p, share="a", judged="w"))
    return rows.transform_filter("datum.share || datum.judged || !isDefined(datum.a0)")


def _numbers(rows: alt.Chart, w: str, h: str, **look: Any) -> alt.Chart:
    """Each row's text, if its box has room."""
    size = f"min(18, 0.6 * {h}, 1.8 * {w} / length(datum.text))"
    return _text(
        rows.transform_filter(f"{w} >= {NUMBER_CELL} && {h} >= 18 && isValid(datum.value)"),
        "datum.text",
        size,
        **look,
    )


def _estimate_layers(p: Scope, rows: alt.Chart, w: str, h: str) -> list[alt.Chart]:
    """A tile for each. Where there is no room for bold numbers, a dot marks the greatest."""
    is_small = f"({w} < {NUMBER_CELL} || {h} < 18)"
    best = rows.transform_filter(f"datum.best && isValid(datum.q) && !{p.of_states} && {is_small}")
    return [
        _box(rows, f"{w} + 0.5", f"{h} + 0.5", fill=expression("datum.colour || datum.shade")),
        _numbers(rows, w, h, fontWeight=expression("datum.best ? 800 : 400")),
        _dot(best, f"max(2, 0.25 * min({w}, {h}))", fill=palette.INK, opacity=0.7),
    ]


def _estimate_tips(rows: alt.Chart, w: str, h: str) -> alt.Chart:
    tip = expression("datum.tip")
    return _box(rows.transform_filter("!datum.colour"), w, h, fill="transparent", tooltip=tip)


def _ground(p: Scope, states: alt.Chart, is_unknown: str) -> alt.Chart:
    """Terminal, hidden and unknown states."""
    rows = _on_sheets(
        p, states.transform_filter(f"datum.terminal || datum.hidden || {is_unknown}"), EVERY_SHEET
    )
    w, h = _state_size(p)
    return _box(
        rows,
        f"{w} + 0.5",
        h,
        fill=expression(f"datum.terminal ? '{palette.WALL}' : '{palette.UNKNOWN}'"),
    )


def _panel_layers(p: Scope, states: alt.Chart, estimates: alt.Chart) -> tuple[list[alt.Chart], ...]:
    """A cell of the policy is shared among its actions, from left to right."""
    cell = p.cell
    values = _on(p, states.transform_filter("datum.numbered"), p.value_sheet)
    chosen = _on(p, _policy(p).transform_filter("datum.share"), p.policy_sheet)
    strips = (
        chosen.transform_window(upto="sum(share)", groupby=["px", "py"], sort=[alt.SortField("a")])
        .transform_joinaggregate(whole="sum(share)", groupby=["px", "py"])
        .transform_calculate(
            px=f"datum.px + ((datum.upto - datum.share / 2) / datum.whole - 0.5) * {cell}"
        )
    )
    lettered = chosen.transform_filter(f"datum.share > 50 && {cell} >= {LETTER_CELL}")
    crossed = chosen.transform_filter(_IS_WRONG)
    marked = _on(p, states.transform_filter("datum.marked"), p.value_sheet)
    chip = f"min(64, ({p.width} - 16) / length({p.actions}))"
    half = f"{chip} * length({p.actions}) / 2"
    middle = f"clamp({p.left} + {p.columns} * {cell} / 2, {half}, {p.width} - {half})"
    key = alt.Chart(alt.sequence(0, 64, as_="a")).transform_filter(f"datum.a < length({p.actions})")
    key = key.transform_calculate(
        px=f"{middle} + (datum.a + 0.5 - length({p.actions}) / 2) * {chip}",
        py=f"{p.top} + {p.rows} * {cell} + 46",
    )
    action, estimates = f"{p.actions}[datum.a]", _on(p, estimates)
    return [
        _box(values, cell, cell, fill=expression("datum.shade")),
        _box(
            strips, f"{cell} * datum.share / datum.whole", cell, fill=expression(f"{action}.fill"),
        ),
        *_estimate_layers(p, estimates, cell, cell),
        _numbers(values, cell, cell, fontWeight=600),
        _dot(
            crossed, f"{cell} * ({cell} < {LETTER_CELL} ? 0.6 : 0.95)", fill=palette.MARKED,
            opacity=expression(_PALE),
        ),
        _text(
            lettered, f"{action}.short",
            f"min(20, {cell} * (length({action}.short) > 1 ? 0.72 : 0.85))", fontWeight=600,
            fill=expression(f"datum.judged == {COSTLY} ? '{palette.PAPER}' : '{palette.INK}'"),
        ),
        _ground(p, states, "datum.valued && !isValid(datum.value)"),
        _dot(marked, f"{cell} * 0.35", fill=expression(p.mark_colour)),
        _box(key, f"{chip} - 1", 18, fill=expression(f"{action}.fill")),
        _text(
            key, f"{action}.name", f"min(14, {chip} * 0.7)", limit=expression(chip), fontWeight=600,
        ),
    ], [_estimate_tips(estimates, cell, cell)]  # fmt: skip


def _line_layers(p: Scope, states: alt.Chart, estimates: alt.Chart) -> tuple[list[alt.Chart], ...]:
    """With no policy, its table holds every allowed action. The first sweeps stay behind, faint."""
    (w, _), h = _state_size(p), f"{p.action_h} * {p.board_h}"
    valued = states.transform_filter("datum.valued")
    earlier = valued.transform_filter("isDefined(datum.d0)").transform_calculate(
        k=f"sequence(1, min(4, {p.frame}))"
    )
    earlier = earlier.transform_flatten(["k"]).transform_calculate(value="datum['v' + datum.k]")
    points = _on(
        p, valued.transform_filter("isValid(datum.value)"), p.value_sheet, _height(p, "datum.value")
    )
    of_states = estimates.transform_filter(f"{p.of_states} && (isValid(datum.q) || datum.colour)")
    of_states = _on(p, of_states, 0, f"datum.colour ? 0.5 : {_height(p, 'datum.q')}")
    tiles = _on(p, estimates.transform_filter(f"!{p.of_states}"), 0)
    pairs = _on(p, _policy(p), p.policy_sheet)
    # A stem rises to the least of a state's actions.
    stems = pairs.transform_filter(f"{p.stems} && datum.share").transform_joinaggregate(
        least="max(y)", groupby=["x"]
    )
    stem = f"(1 - datum.y) * {p.board_h}"
    stems = stems.transform_filter("datum.y == datum.least").transform_calculate(
        py=f"datum.py + {stem} / 2"
    )
    ink = (
        f"!isDefined(datum.a0) ? '{palette.UPDATED}' : {_IS_WRONG} ? '{palette.MARKED}' : "
        f"datum.share ? '{palette.INK}' : '{HINT}'"
    )
    dot = f"clamp({w}, 4, 11)"

    def curve(rows: alt.Chart, **look: Any) -> alt.Chart:
        line = rows.mark_line(aria=False, stroke=palette.WIND, strokeJoin="round", **look)
        return line.encode(
            x=alt.X("px:Q", scale=None, axis=None), y=alt.Y("py:Q", scale=None, axis=None)
        )

    faint = curve(
        _on(p, earlier, p.value_sheet, _height(p, "datum.value")), strokeWidth=1.5, opacity=0.4
    )
    return [
        _ground(p, states, "datum.valued && !isValid(datum.value)"),
        faint.encode(detail="k:N"),
        curve(points, strokeWidth=3),
        _dot(points, dot, fill=palette.WIND),
        _box(
            of_states.transform_filter("datum.colour"), w, p.board_h,
            fill=expression("datum.colour"),
        ),
        _dot(of_states.transform_filter("!datum.colour"), dot, fill=palette.WIND),
        *_estimate_layers(p, tiles, w, h),
        _box(stems, f"0.8 * {w}", stem, fill=palette.VISITED),
        _box(
            pairs, f"clamp(0.85 * {w}, 2.5, 40)", f"clamp(0.85 * {h}, 3.5, 24)",
            fill=expression(ink),
            opacity=expression(f"datum.judged == {RIGHT} ? 0.6 : {_PALE}"),
        ),
        _dot(
            _on(p, states.transform_filter("datum.marked"), p.value_sheet, "0.97"), dot,
            fill=expression(p.mark_colour),
        ),
    ], [_estimate_tips(tiles, w, h)]  # fmt: skip


def _arm_layers(p: Scope, states: alt.Chart, estimates: alt.Chart) -> tuple[list[alt.Chart], ...]:
    w, _ = _state_size(p)
    arms = p.source("arms")
    means = _on(p, arms.transform_filter("isValid(datum.mean)"), 0, _height(p, "datum.mean"))
    spread = f"2 * datum.spread / ({p.high} - {p.low}) * {p.board_h}"
    top, foot = _height(p, "datum.q"), _height(p, 0)
    known = estimates.transform_filter("isValid(datum.q) && !datum.colour")
    bars = _on(p, known, 0, f"({top} + {foot}) / 2")
    pulls = _on(p, p.source("pulls"), 0, top)
    odds = _policy(p).transform_calculate(share="datum.share || 0")
    size = f"min(18, 0.42 * {w})"
    fill = f"datum.q < 0 ? '{palette.LOW}' : '{palette.HIGH}'"
    length, odds_top = f"abs({top} - {foot}) * {p.board_h}", "1 - 0.008 * datum.share"
    own = _on(p, states.transform_filter(p.own_number), 0, "0.1")
    tip = (
        "datum.action + (isValid(datum.mean) ? ' · mean reward ' + format(datum.mean, '.4~g') : '')"
    )
    target = _box(_on(p, arms, 0, "0.5"), w, p.board_h, **pickable(tip))
    return [
        _box(
            _on(p, estimates.transform_filter("datum.colour"), 0, "0.5"), w, p.board_h,
            fill=expression("datum.colour"),
        ),
        _box(means, f"0.84 * {w}", spread, fill=palette.OPTIMAL_ROUTES, cornerRadius=4),
        _box(bars, f"0.56 * {w}", f"max(2, {length})", fill=expression(fill)),
        _box(means, f"0.84 * {w}", 3, fill=palette.INK),
        _dot(
            pulls, "datum.opacity < 1 ? 8 : 14", fill=palette.ACCENT,
            opacity=expression("0.3 + datum.opacity"),
        ),
        _text(
            _on(p, known.transform_filter(f"{w} >= 22"), 0, f"11 / {p.board_h}"), "datum.text",
            size,
            fontWeight=expression("datum.best ? 800 : 400"),
        ),
        _text(own, number_text(p, "datum.value", "3"), 24, fontWeight=700),
        _box(
            _on(p, odds.transform_filter("datum.share"), 1, "1 - 0.004 * datum.share"),
            f"0.56 * {w}", f"0.008 * datum.share * {p.board_h}",
            fill=expression(f"{_IS_WRONG} ? '{palette.MARKED}' : '{palette.VISITED}'"),
            opacity=expression(_PALE),
        ),
        _text(
            _on(p, odds.transform_filter(f"{w} >= 22"), 1, f"{odds_top} - 9 / {p.board_h}"),
            "datum.share ? datum.share + '%' : 'best'", size,
        ),
    ], [target, _estimate_tips(bars, w, f"{length} + 8")]  # fmt: skip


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
        _text(
            boards, "datum.text", fitting, dy=expression(f"-{p.board_h} / 2 - 10"), fontWeight=600,
            limit=expression(f"{p.board_w} + {GAP}"), **ink,
        ),
        _text(
            up, "datum.text", 13, align="right", dx=-5, limit=expression(f"{p.margin} - 6"), **ink,
        ),
        _text(along, "datum.text", 13, dy=9, limit=62, **ink),
        _text(side, f"{p.axis_titles}[0]", 14, angle=270, **ink),
        _text(foot, f"{p.axis_titles}[1]", 14, **ink),
    ]  # fmt: skip


def _layers(p: Scope, own: Any) -> list[alt.Chart]:
    boards, ticks = _on(p, p.source("boards")), _on_sheets(p, p.source("ticks"))
    boxes, dots, tags = (_on_sheets(p, current(p, name)) for name in ("boxes", "dots", "tags"))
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
    targets = _on_sheets(p, states.transform_filter(f"!{p.of_arms}"), EVERY_SHEET)
    rim = expression(f"{p.box_h} == 1 ? 0 : {p.cell} > 14 ? 0.5 : 0.2")
    return [
        _box(boards, p.board_w, p.board_h, fill=palette.FLOOR),
        _box(rules, p.board_w, 1, fill=palette.GRID_LINE, opacity=0.3),
        *drawn,
        *_axis_layers(p, boards, ticks),
        _box(
            boxes, f"max(5, datum.w * {p.board_w})", f"datum.h * {p.board_h}", fill=fill,
            opacity=opacity,
            stroke=expression("datum.stroke || 'transparent'"), strokeWidth=2.5,
        ),
        _dot(dots, f"max(3, datum.size * {p.cell})", fill=fill, opacity=opacity),
        _box(tags, "10 + 8 * length(datum.text)", 20, fill=fill, cornerRadius=10),
        _text(tags, "datum.text", 14, fill=expression("datum.ink"), fontWeight=700),
        _box(
            targets, *_state_size(p), stroke=palette.GRID_LINE,
            **pickable(STATE_TIP) | {"strokeWidth": rim},
        ),
        *tips,
    ]  # fmt: skip


_SETTINGS: Spec = SETTINGS | {
    "rows": 14, "columns": 20, "margin": 46, "bottom": 36, "axis_titles": ["", ""],
    "sheets": 1, "panels": 1, "panel": 0, "value_sheet": -1, "policy_sheet": -1,
    "box_w": 1, "box_h": 1, "of_arms": False,
    "low": 0, "high": 1, "action_h": 1, "stems": False, "actions": [], "own_number": False,
}  # fmt: skip
_stretched = partial(_geometry, square=False)
LINE = Template("Line", partial(_layers, own=_line_layers), _SETTINGS, _stretched)
ARMS = Template("Arms", partial(_layers, own=_arm_layers), _SETTINGS, _stretched)
PANELS = Template(
    "Panels", partial(_layers, own=_panel_layers), _SETTINGS, partial(_geometry, square=True)
)
