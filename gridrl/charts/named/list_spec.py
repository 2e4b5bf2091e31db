"""The Altair layers of every list. A cell is a row's height. The browser searches and scrolls.

A row has four columns: the state's name, its value, its actions and a note. The edges of columns
are given as shares of the list's width.
"""

from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import Code, joined, quoted, text_if, when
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

# Sizes, in px.
ROW = 32
WIDEST = 820
CONTROLS = 56  # the height of the search box and the slider

FEWEST_ROWS = 5  # a list with no more rows is always shown whole, and needs no controls
VALUE = 0.27  # where the column of values begins
ACTIONS = 0.45  # where the column of actions begins

# A state's note has three parts.
_NOTE_RANK = "datum.note[0]"
_NOTE_COLOUR = "datum.note[1]"  # of the row's outline
_NOTE_TEXT = "datum.note[2]"

_BAR: Spec = {"cornerRadius": 4, "aria": False}
_TEXT: Spec = {"align": "left", "fontSize": 16, "fill": palette.INK, "aria": False}


def _geometry(p: Scope) -> Spec:
    fitting_rows = f"floor(({p.tallest} - {p.top} - {CONTROLS}) / {ROW})"
    width = f"min({p.width} - {p.margin}, {WIDEST})"
    return fitted(p) | {
        "aside": {"value": 0},
        "cell": {"value": ROW},
        "rows": {"expr": f"min({p.count}, max({FEWEST_ROWS}, {fitting_rows}))"},
        "columns": {"expr": f"{width} / {ROW}"},
    }


def _scrolls(p: Scope) -> str:
    return f"{p.count} > {p.rows}"


def _notes_start(p: Scope) -> str:
    """Where the column of notes begins."""
    return f"(1 - {p.note_share})"


def _in_view(p: Scope, rows: alt.Chart) -> alt.Chart:
    """The rows that match the search and are scrolled into view, each with its `line` from 0.

    `rank` counts the matching states from 1, and `found` is how many states match.
    """
    matches = f"indexof(lower(datum.state), lower(trim({p.search}))) >= 0"
    note = f"{p.notes}[{p.frame}][datum.index]"
    # In a list that scrolls, the states with a note come first.
    order = when(f"datum.note && {_scrolls(p)}", f"{_NOTE_RANK} - 1e6", "datum.index")
    out_of_view = f"max(0, datum.found - {p.rows})"
    above_view = f"round({p.scroll} / {p.count} * {out_of_view})"
    return (
        rows.transform_filter(matches)
        .transform_calculate(note=note, order=order)
        .transform_window(rank="dense_rank()", sort=[alt.SortField("order")])
        .transform_joinaggregate(found="max(rank)")
        .transform_calculate(line=f"datum.rank - 1 - {above_view}")
        .transform_filter(f"0 <= datum.line && datum.line < {p.rows}")
    )


# The two kinds of mark


def _x(p: Scope, share: Code, shift: float = 0) -> alt.ExprRef:
    """`shift` pixels to the right of a share of the list's width."""
    return expression(f"{p.left} + ({share}) * {p.columns} * {ROW} + {shift}")


def _y(p: Scope, shift: Code) -> alt.ExprRef:
    """`shift` pixels below the top of the row's line."""
    return expression(f"{p.top} + datum.line * {ROW} + {shift}")


def _bar(p: Scope, rows: alt.Chart, start: Code, stop: Code, **look: Any) -> alt.Chart:
    """A box over the columns from `start` to `stop`, with a margin of one pixel."""
    return rows.mark_rect(**(_BAR | look)).encode(
        x=alt.value(_x(p, start, 1)),
        x2=alt.value(_x(p, stop, -1)),
        y=alt.value(_y(p, 1)),
        y2=alt.value(_y(p, ROW - 1)),
    )


def _text(
    p: Scope,
    rows: alt.Chart,
    text: str,
    start: Code,
    stop: Code,
    y: Code = ROW / 2 + 1,
    **look: Any,
) -> alt.Chart:
    """Text that is shortened to fit between `start` and `stop`."""
    look = _TEXT | look
    if look["align"] == "left":
        x = _x(p, start, 8)
    else:
        x = _x(p, f"({start} + {stop}) / 2")
    width = f"({stop} - ({start})) * {p.columns} * {ROW}"
    limit = expression(f"max(1, {width} - 10)")
    return rows.mark_text(x=x, y=_y(p, y), text=expression(text), limit=limit, **look)


# States


def _background_layers(p: Scope, states: alt.Chart) -> list[alt.Chart]:
    """Each row, its value's colour, and a tab on the left if the policy travels there."""
    row_fill = when("datum.numbered", quoted(palette.FLOOR), "datum.fill")
    numbered = states.transform_filter("datum.numbered")
    eight_pixels = f"8 / {ROW} / {p.columns}"
    travel = _bar(
        p,
        states.transform_filter("datum.travel >= 5"),
        0,
        eight_pixels,
        fill=expression(p.travel_colour),
        opacity=expression("0.3 + 0.007 * datum.travel"),
    )
    return [
        _bar(p, states, 0, 1, fill=expression(row_fill)),
        _bar(p, numbered, VALUE, ACTIONS, fill=expression("datum.shade")),
        travel,
    ]


def _name_and_value_layers(p: Scope, states: alt.Chart) -> list[alt.Chart]:
    name = joined("datum.state", text_if("datum.start", "' (start)'"))
    numbered = states.transform_filter("datum.numbered")
    return [
        _text(p, states, name, 0, VALUE, fill=expression("datum.ink"), fontWeight=600),
        _text(p, numbered, "datum.text", VALUE, ACTIONS, align="center", fontWeight=700),
    ]


def _action_layer(p: Scope, states: alt.Chart) -> alt.Chart:
    """The policy's actions, or else the actions on offer. A mistake is red, and is corrected."""
    correction = text_if("datum.right", "' · best: ' + datum.right")
    actions = joined("(datum.chosen || datum.offered || '')", correction)
    has_values = f"(isDefined(datum.v0) && {p.numbers}) || {p.of_states}"
    return _text(
        p,
        states,
        when("datum.terminal", "'terminal'", actions),
        when(has_values, ACTIONS, VALUE),
        _notes_start(p),
        fontWeight=expression(when("datum.chosen", 600, 400)),
        fill=expression(when("datum.right", quoted(palette.MARKED), "datum.ink")),
    )


def _note_layers(p: Scope, states: alt.Chart) -> list[alt.Chart]:
    """The last column shows a value's change, or a note on top of that."""
    start = _notes_start(p)
    changed = states.transform_filter("datum.numbered").transform_filter(HAS_CHANGE)
    noted = states.transform_filter(f"datum.note && {_NOTE_TEXT}")
    fill = f"{_NOTE_COLOUR} || {quoted(palette.ACCENT)}"
    return [
        _text(p, changed, CHANGE, start, 1, align="center", fontSize=13),
        _bar(p, noted, start, 1, fill=expression(fill)),
        _text(p, noted, _NOTE_TEXT, start, 1, align="center", fill=palette.PAPER),
    ]


def _outline_layer(p: Scope, states: alt.Chart) -> alt.Chart:
    note_colour = f"(datum.note && {_NOTE_COLOUR})"
    outlined = states.transform_filter(f"datum.marked || {note_colour}")
    stroke = expression(f"{note_colour} || {p.mark_colour}")
    return _bar(p, outlined, 0, 1, fill="transparent", strokeWidth=3, stroke=stroke)


def _count_layer(p: Scope, states: alt.Chart) -> alt.Chart:
    """Under a list that scrolls, a text such as "1–12 of 40"."""
    top_row = states.transform_filter(f"datum.line == 0 && {_scrolls(p)}")
    last_rank = f"min(datum.found, datum.rank + {p.rows} - 1)"
    return top_row.mark_text(
        x=_x(p, 1),
        y=expression(f"{p.top} + {p.rows} * {ROW} + 9"),
        align="right",
        fontSize=13,
        fill=expression(p.text_colour),
        text=expression(joined("datum.rank", "'–'", last_rank, "' of '", "datum.found")),
    )


# Estimates. Each is a chip in one of its row's `slots`. A chip with a `colour` is a highlight.


def _chip_edges(p: Scope) -> tuple[str, str]:
    """A state's estimate fills the column of values. Action values run on as far as the notes."""
    room = when(p.of_states, ACTIONS - VALUE, f"{_notes_start(p)} - {VALUE}")
    width = f"{room} / datum.slots"
    start = f"({VALUE} + (datum.slot + 0) * {width})"
    stop = f"({VALUE} + (datum.slot + 1) * {width})"
    return start, stop


def _action_chips(p: Scope, chips: alt.Chart) -> alt.Chart:
    return chips.transform_filter("!datum.colour").transform_filter(f"!{p.of_states}")


def _chip_layers(p: Scope, chips: alt.Chart) -> list[alt.Chart]:
    """Each chip's box, and in the box its action's name over its number."""
    start, stop = _chip_edges(p)
    boxes = _bar(p, chips, start, stop, fill=expression("datum.colour || datum.shade"))
    of_actions = _action_chips(p, chips)
    names = _text(p, of_actions, "datum.action", start, stop, y=8, align="center", fontSize=11)
    numbers = _text(
        p,
        chips.transform_filter("!datum.colour"),
        "datum.text",
        start,
        stop,
        y=when(p.of_states, 17, 23),
        align="center",
        fontSize=15,
        fontWeight=expression("datum.best ? 800 : 400"),
    )
    return [boxes, names, numbers]


def _layers(p: Scope) -> list[alt.Chart]:
    states = with_state_fields(p, _in_view(p, p.source("states")))
    chips = _in_view(p, current(p, "estimates")).transform_filter("datum.slots")
    chips = with_estimate_fields(p, chips)
    return [
        *_background_layers(p, states),
        *_name_and_value_layers(p, states),
        _action_layer(p, states),
        *_chip_layers(p, chips),
        *_note_layers(p, states),
        _outline_layer(p, states),
        _count_layer(p, states),
        _bar(p, states, 0, 1, **pickable(STATE_TIP)),
        _bar(p, _action_chips(p, chips), *_chip_edges(p), **pickable("datum.tip")),
    ]


_SETTINGS: Spec = {
    "rows": 12,
    "columns": 16,
    "count": 1,  # of the states
    "bottom": 18,
    "notes": [{}],  # for each frame, the notes by their states' indices
    "note_share": 0,  # the width of the column of notes
    "search": "",
    "scroll": 0,  # from 0 to `count`
}
LIST = Template("States", _layers, SETTINGS | _SETTINGS, _geometry)
