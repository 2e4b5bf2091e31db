"""Each kind of plot's own layers: those under the marks, and the unseen ones with tooltips."""

from functools import partial
from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.layers import number_text
from gridrl.charts.named.graph_spec import COSTLY, HINT, RIGHT, WRONG
from gridrl.charts.named.spec import (
    SETTINGS,
    pickable,
)
from gridrl.charts.plots.boards import (
    EVERY_SHEET,
    discs,
    geometry,
    layers,
    on_sheet,
    on_sheets,
    rects,
    state_size,
    texts,
)
from gridrl.charts.template import Template

NUMBER_CELL, LETTER_CELL = 26, 11  # the smallest cells that show each, in px
SHARE_DIGITS, JUDGEMENT_DIGITS = 3, 1  # for each frame, in the texts of the policy's table
_IS_WRONG = f"datum.judged >= {WRONG}"
_PALE = f"datum.judged == {WRONG} ? 0.4 : 1"


def _height(p: Scope, value: object) -> str:
    return f"clamp(({p.high} - ({value})) / ({p.high} - {p.low}), 0, 1)"


def _in_frame(p: Scope, field: str, digits: int) -> str:
    """This frame's number, from a text that has the digits of every frame."""
    start = f"{digits} * {p.frame}"
    return f"toNumber(substring(datum.{field} || '', {start}, {start} + {digits}))"


def _policy(p: Scope) -> alt.Chart:
    rows = p.source("policy").transform_calculate(
        share=_in_frame(p, "shares", SHARE_DIGITS),
        judged=_in_frame(p, "judgements", JUDGEMENT_DIGITS),
    )
    return rows.transform_filter("datum.share || datum.judged || !isDefined(datum.shares)")


def _numbers(rows: alt.Chart, w: str, h: str, **look: Any) -> alt.Chart:
    """Each row's text, if its box has room."""
    size = f"min(18, 0.6 * {h}, 1.8 * {w} / length(datum.text))"
    return texts(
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
        rects(rows, f"{w} + 0.5", f"{h} + 0.5", fill=expression("datum.colour || datum.shade")),
        _numbers(rows, w, h, fontWeight=expression("datum.best ? 800 : 400")),
        discs(best, f"max(2, 0.25 * min({w}, {h}))", fill=palette.INK, opacity=0.7),
    ]


def _estimate_tips(rows: alt.Chart, w: str, h: str) -> alt.Chart:
    tip = expression("datum.tip")
    return rects(rows.transform_filter("!datum.colour"), w, h, fill="transparent", tooltip=tip)


def _ground(p: Scope, states: alt.Chart, is_unknown: str) -> alt.Chart:
    """Terminal, hidden and unknown states."""
    rows = on_sheets(
        p, states.transform_filter(f"datum.terminal || datum.hidden || {is_unknown}"), EVERY_SHEET
    )
    w, h = state_size(p)
    return rects(
        rows,
        f"{w} + 0.5",
        h,
        fill=expression(f"datum.terminal ? '{palette.WALL}' : '{palette.UNKNOWN}'"),
    )


def _panel_layers(p: Scope, states: alt.Chart, estimates: alt.Chart) -> tuple[list[alt.Chart], ...]:
    """A cell of the policy is shared among its actions, from left to right."""
    cell = p.cell
    values = on_sheet(p, states.transform_filter("datum.numbered"), p.value_sheet)
    chosen = on_sheet(p, _policy(p).transform_filter("datum.share"), p.policy_sheet)
    strips = (
        chosen.transform_window(upto="sum(share)", groupby=["px", "py"], sort=[alt.SortField("a")])
        .transform_joinaggregate(whole="sum(share)", groupby=["px", "py"])
        .transform_calculate(
            px=f"datum.px + ((datum.upto - datum.share / 2) / datum.whole - 0.5) * {cell}"
        )
    )
    lettered = chosen.transform_filter(
        f"datum.share > 50 && {cell} >= {LETTER_CELL} && {p.actions}[datum.a].short"
    )
    crossed = chosen.transform_filter(_IS_WRONG)
    marked = on_sheet(p, states.transform_filter("datum.marked"), p.value_sheet)
    chip = f"min(64, ({p.width} - 16) / length({p.actions}))"
    half = f"{chip} * length({p.actions}) / 2"
    middle = f"clamp({p.left} + {p.columns} * {cell} / 2, {half}, {p.width} - {half})"
    key = alt.Chart(alt.sequence(0, 64, as_="a")).transform_filter(f"datum.a < length({p.actions})")
    key = key.transform_calculate(
        px=f"{middle} + (datum.a + 0.5 - length({p.actions}) / 2) * {chip}",
        py=f"{p.top} + {p.rows} * {cell} + 46",
    )
    action, estimates = f"{p.actions}[datum.a]", on_sheet(p, estimates)
    return [
        rects(values, cell, cell, fill=expression("datum.shade")),
        rects(
            strips, f"{cell} * datum.share / datum.whole", cell, fill=expression(f"{action}.fill"),
        ),
        *_estimate_layers(p, estimates, cell, cell),
        _numbers(values, cell, cell, fontWeight=600),
        discs(
            crossed, f"{cell} * ({cell} < {LETTER_CELL} ? 0.6 : 0.95)", fill=palette.MARKED,
            opacity=expression(_PALE),
        ),
        texts(
            lettered, f"{action}.short",
            f"min(20, {cell} * (length({action}.short) > 1 ? 0.72 : 0.85))", fontWeight=600,
            fill=expression(f"datum.judged == {COSTLY} ? '{palette.PAPER}' : '{palette.INK}'"),
        ),
        _ground(p, states, "datum.valued && !isValid(datum.value)"),
        discs(marked, f"{cell} * 0.35", fill=expression(p.mark_colour)),
        rects(key, f"{chip} - 1", 18, fill=expression(f"{action}.fill")),
        texts(
            key, f"{action}.name", f"min(14, {chip} * 0.7)", limit=expression(chip), fontWeight=600,
        ),
    ], [_estimate_tips(estimates, cell, cell)]  # fmt: skip


def _line_layers(p: Scope, states: alt.Chart, estimates: alt.Chart) -> tuple[list[alt.Chart], ...]:
    """With no policy, its table holds every allowed action. The first sweeps stay behind, faint."""
    (w, _), h = state_size(p), f"{p.action_h} * {p.board_h}"
    valued = states.transform_filter("datum.valued")
    earlier = valued.transform_filter("isDefined(datum.d0)").transform_calculate(
        k=f"sequence(1, min(4, {p.frame}))"
    )
    earlier = earlier.transform_flatten(["k"]).transform_calculate(value="datum['v' + datum.k]")
    points = on_sheet(
        p, valued.transform_filter("isValid(datum.value)"), p.value_sheet, _height(p, "datum.value")
    )
    of_states = estimates.transform_filter(f"{p.of_states} && (isValid(datum.q) || datum.colour)")
    of_states = on_sheet(p, of_states, 0, f"datum.colour ? 0.5 : {_height(p, 'datum.q')}")
    tiles = on_sheet(p, estimates.transform_filter(f"!{p.of_states}"), 0)
    pairs = on_sheet(p, _policy(p), p.policy_sheet)
    # A stem rises to the least of a state's actions.
    stems = pairs.transform_filter(f"{p.stems} && datum.share").transform_joinaggregate(
        least="max(y)", groupby=["x"]
    )
    stem = f"(1 - datum.y) * {p.board_h}"
    stems = stems.transform_filter("datum.y == datum.least").transform_calculate(
        py=f"datum.py + {stem} / 2"
    )
    ink = (
        f"!isDefined(datum.shares) ? '{palette.UPDATED}' : {_IS_WRONG} ? '{palette.MARKED}' : "
        f"datum.share ? '{palette.INK}' : '{HINT}'"
    )
    dot = f"clamp({w}, 4, 11)"

    def curve(rows: alt.Chart, **look: Any) -> alt.Chart:
        line = rows.mark_line(aria=False, stroke=palette.WIND, strokeJoin="round", **look)
        return line.encode(
            x=alt.X("px:Q", scale=None, axis=None), y=alt.Y("py:Q", scale=None, axis=None)
        )

    faint = curve(
        on_sheet(p, earlier, p.value_sheet, _height(p, "datum.value")), strokeWidth=1.5, opacity=0.4
    )
    return [
        _ground(p, states, "datum.valued && !isValid(datum.value)"),
        faint.encode(detail="k:N"),
        curve(points, strokeWidth=3),
        discs(points, dot, fill=palette.WIND),
        rects(
            of_states.transform_filter("datum.colour"), w, p.board_h,
            fill=expression("datum.colour"),
        ),
        discs(of_states.transform_filter("!datum.colour"), dot, fill=palette.WIND),
        *_estimate_layers(p, tiles, w, h),
        rects(stems, f"0.8 * {w}", stem, fill=palette.VISITED),
        rects(
            pairs, f"clamp(0.85 * {w}, 2.5, 40)", f"clamp(0.85 * {h}, 3.5, 24)",
            fill=expression(ink),
            opacity=expression(f"datum.judged == {RIGHT} ? 0.6 : {_PALE}"),
        ),
        discs(
            on_sheet(p, states.transform_filter("datum.marked"), p.value_sheet, "0.97"), dot,
            fill=expression(p.mark_colour),
        ),
    ], [_estimate_tips(tiles, w, h)]  # fmt: skip


def _arm_layers(p: Scope, states: alt.Chart, estimates: alt.Chart) -> tuple[list[alt.Chart], ...]:
    w, _ = state_size(p)
    arms = p.source("arms")
    means = on_sheet(p, arms.transform_filter("isValid(datum.mean)"), 0, _height(p, "datum.mean"))
    spread = f"2 * datum.spread / ({p.high} - {p.low}) * {p.board_h}"
    top, foot = _height(p, "datum.q"), _height(p, 0)
    known = estimates.transform_filter("isValid(datum.q) && !datum.colour")
    bars = on_sheet(p, known, 0, f"({top} + {foot}) / 2")
    pulls = on_sheet(p, p.source("pulls"), 0, top)
    odds = _policy(p).transform_filter("datum.share")
    shares = on_sheet(p, odds.transform_filter(f"datum.share < 100 && {w} >= 22"), 0, "0.93")
    size, has_room = f"min(18, 0.4 * {w})", f"{w} >= 22 && {p.board_h} >= 80"
    fill = f"datum.q < 0 ? '{palette.LOW}' : '{palette.HIGH}'"
    length = f"abs({top} - {foot}) * {p.board_h}"
    own = on_sheet(p, states.transform_filter(p.own_number), 0, "0.1")
    tip = (
        "datum.action + (isValid(datum.mean) ? ' · mean reward ' + format(datum.mean, '.4~g') : '')"
    )
    target = rects(on_sheet(p, arms, 0, "0.5"), w, p.board_h, **pickable(tip))
    return [
        rects(
            on_sheet(p, estimates.transform_filter("datum.colour"), 0, "0.5"), w, p.board_h,
            fill=expression("datum.colour"),
        ),
        rects(
            on_sheet(p, odds, 0, "1 - datum.share / 200"), w, f"datum.share / 100 * {p.board_h}",
            fill=expression(f"{_IS_WRONG} ? '{palette.MARKED}' : '{palette.ACCENT}'"), opacity=0.35,
        ),
        rects(means, f"0.84 * {w}", spread, fill=palette.OPTIMAL_ROUTES, cornerRadius=4),
        rects(bars, f"0.56 * {w}", f"max(2, {length})", fill=expression(fill)),
        rects(means, f"0.84 * {w}", 3, fill=palette.INK),
        discs(
            pulls, "datum.opacity < 1 ? 8 : 14", fill=palette.ACCENT,
            opacity=expression("0.3 + datum.opacity"),
        ),
        texts(
            on_sheet(p, known.transform_filter(has_room), 0, f"11 / {p.board_h}"), "datum.text",
            size,
            fontWeight=expression("datum.best ? 800 : 400"),
        ),
        texts(own, number_text(p, "datum.value", "3"), 24, fontWeight=700),
        texts(shares, "datum.share + '%'", size),
    ], [target, _estimate_tips(bars, w, f"{length} + 8")]  # fmt: skip


_SETTINGS: Spec = SETTINGS | {
    "rows": 14, "columns": 20, "margin": 46, "bottom": 36, "axis_titles": ["", ""],
    "sheets": 1, "panels": 1, "panel": 0, "value_sheet": -1, "policy_sheet": -1,
    "box_w": 1, "box_h": 1, "of_arms": False,
    "low": 0, "high": 1, "action_h": 1, "stems": False, "actions": [], "own_number": False,
}  # fmt: skip
_stretched = partial(geometry, square=False)
LINE = Template("Line", partial(layers, own=_line_layers), _SETTINGS, _stretched)
ARMS = Template("Arms", partial(layers, own=_arm_layers), _SETTINGS, _stretched)
PANELS = Template(
    "Panels", partial(layers, own=_panel_layers), _SETTINGS, partial(geometry, square=True)
)
