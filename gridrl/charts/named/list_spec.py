"""The Altair layers of every list. A cell is a row's height. The browser searches and scrolls.

`notes` has an entry for each frame: by a state's index, its rank, its outline's colour and a text.
"""

from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.layers import CHANGE, current
from gridrl.charts.named.spec import (
    HAS_CHANGE,
    SETTINGS,
    STATE_TIP,
    pickable,
    with_estimate_fields,
    with_state_fields,
)
from gridrl.charts.template import Template, fitted

ROW, WIDEST, CONTROLS = 32, 820, 56  # px
FEWEST_ROWS = 5  # a list of no more than these is always whole, and needs no controls
VALUE, ACTIONS = 0.27, 0.45  # where these columns begin, as shares of the width
_BAR: Spec = {"cornerRadius": 4, "aria": False}
_TEXT: Spec = {"align": "left", "fontSize": 16, "fill": palette.INK, "aria": False}


def _geometry(p: Scope) -> Spec:
    room = f"floor(({p.tallest} - {p.top} - {CONTROLS}) / {ROW})"
    return fitted(p) | {
        "aside": {"value": 0},
        "cell": {"value": ROW},
        "rows": {"expr": f"min({p.count}, max({FEWEST_ROWS}, {room}))"},
        "columns": {"expr": f"min({p.width} - {p.margin}, {WIDEST}) / {ROW}"},
    }


def _in_view(p: Scope, rows: alt.Chart) -> alt.Chart:
    """Those that match the search, with the `line` of each. States with a note come first."""
    order = f"datum.note && {p.count} > {p.rows} ? datum.note[0] - 1e6 : datum.index"
    scrolled = f"round({p.scroll} / {p.count} * max(0, datum.found - {p.rows}))"
    return (
        rows.transform_filter(f"indexof(lower(datum.state), lower(trim({p.search}))) >= 0")
        .transform_calculate(note=f"{p.notes}[{p.frame}][datum.index]", order=order)
        .transform_window(rank="dense_rank()", sort=[alt.SortField("order")])
        .transform_joinaggregate(found="max(rank)")
        .transform_calculate(line=f"datum.rank - 1 - {scrolled}")
        .transform_filter(f"0 <= datum.line && datum.line < {p.rows}")
    )


def _x(p: Scope, share: object, shift: float = 0) -> Any:
    return expression(f"{p.left} + ({share}) * {p.columns} * {ROW} + {shift}")


def _y(p: Scope, shift: object) -> Any:
    return expression(f"{p.top} + datum.line * {ROW} + {shift}")


def _bar(p: Scope, rows: alt.Chart, start: object, stop: object, **look: Any) -> alt.Chart:
    sides = {"x": _x(p, start, 1), "x2": _x(p, stop, -1), "y": _y(p, 1), "y2": _y(p, ROW - 1)}
    bar = rows.mark_rect(**(_BAR | look))
    return bar.encode(**{side: alt.value(place) for side, place in sides.items()})


def _text(
    p: Scope,
    rows: alt.Chart,
    text: str,
    start: object,
    stop: object,
    y: object = ROW / 2 + 1,
    **look: Any,
) -> alt.Chart:
    """Shortened to fit its column."""
    look = _TEXT | look
    x = _x(p, start, 8) if look["align"] == "left" else _x(p, f"({start} + {stop}) / 2")
    limit = expression(f"max(1, ({stop} - ({start})) * {p.columns} * {ROW} - 10)")
    return rows.mark_text(x=x, y=_y(p, y), text=expression(text), limit=limit, **look)


def _estimate_layers(p: Scope, end: str) -> tuple[list[alt.Chart], alt.Chart]:
    """A chip for each, and the layer that can be clicked."""
    rows = _in_view(p, current(p, "estimates")).transform_filter("datum.slots")
    rows = with_estimate_fields(p, rows)
    room = f"({p.of_states} ? {ACTIONS - VALUE} : {end} - {VALUE}) / datum.slots"
    start, stop = (f"({VALUE} + (datum.slot + {side}) * {room})" for side in (0, 1))
    written = rows.transform_filter("!datum.colour")
    of_actions = written.transform_filter(f"!{p.of_states}")
    return [
        _bar(p, rows, start, stop, fill=expression("datum.colour || datum.shade")),
        _text(p, of_actions, "datum.action", start, stop, 8, align="center", fontSize=11),
        _text(
            p, written, "datum.text", start, stop, f"({p.of_states} ? 17 : 23)", align="center",
            fontSize=15, fontWeight=expression("datum.best ? 800 : 400"),
        ),
    ], _bar(p, of_actions, start, stop, **pickable("datum.tip"))  # fmt: skip


def _layers(p: Scope) -> list[alt.Chart]:
    states = with_state_fields(p, _in_view(p, p.source("states")))
    end, ink = f"(1 - {p.note_share})", expression("datum.ink")
    numbered = states.transform_filter("datum.numbered")
    noted = states.transform_filter("datum.note && datum.note[2]")
    name = "datum.state + (datum.start ? ' (start)' : '')"
    changed = numbered.transform_filter(HAS_CHANGE)
    words = (
        "datum.terminal ? 'terminal' : (datum.chosen || datum.offered || '') + "
        "(datum.right ? ' · best: ' + datum.right : '')"
    )
    begins = f"(isDefined(datum.v0) && {p.numbers} || {p.of_states} ? {ACTIONS} : {VALUE})"
    chips, chip_targets = _estimate_layers(p, end)
    found = states.transform_filter(f"datum.line == 0 && {p.count} > {p.rows}").mark_text(
        x=_x(p, 1), y=expression(f"{p.top} + {p.rows} * {ROW} + 9"), align="right", fontSize=13,
        fill=expression(p.text_colour),
        text=expression(
            f"datum.rank + '–' + min(datum.found, datum.rank + {p.rows} - 1) + ' of ' + datum.found"
        ),
    )  # fmt: skip
    return [
        _bar(p, states, 0, 1, fill=expression(f"datum.numbered ? '{palette.FLOOR}' : datum.fill")),
        _bar(p, numbered, VALUE, ACTIONS, fill=expression("datum.shade")),
        _bar(
            p, states.transform_filter("datum.travel >= 5"), 0, f"8 / {ROW} / {p.columns}",
            fill=expression(p.travel_colour), opacity=expression("0.3 + 0.007 * datum.travel"),
        ),
        _text(p, states, name, 0, VALUE, fill=ink, fontWeight=600),
        _text(p, numbered, "datum.text", VALUE, ACTIONS, align="center", fontWeight=700),
        _text(
            p, states, words, begins, end, fontWeight=expression("datum.chosen ? 600 : 400"),
            fill=expression(f"datum.right ? '{palette.MARKED}' : datum.ink"),
        ),
        *chips,
        _text(p, changed, CHANGE, end, 1, align="center", fontSize=13),
        _bar(p, noted, end, 1, fill=expression(f"datum.note[1] || '{palette.ACCENT}'")),
        _text(p, noted, "datum.note[2]", end, 1, align="center", fill=palette.PAPER),
        _bar(
            p, states.transform_filter("datum.marked || datum.note && datum.note[1]"), 0, 1,
            fill="transparent", strokeWidth=3,
            stroke=expression(f"datum.note && datum.note[1] || {p.mark_colour}"),
        ),
        found,
        _bar(p, states, 0, 1, **pickable(STATE_TIP)),
        chip_targets,
    ]  # fmt: skip


_SETTINGS: Spec = {
    "rows": 12, "columns": 16, "count": 1, "bottom": 18,
    "notes": [{}], "note_share": 0, "search": "", "scroll": 0,
}  # fmt: skip
LIST = Template("States", _layers, SETTINGS | _SETTINGS, _geometry)
