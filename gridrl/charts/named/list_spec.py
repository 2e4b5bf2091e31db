"""The Altair layers of every list. A cell is a row's height, and all other sizes are in px.

A row has the state's name, then one or more parts, and then a note. A part is what one figure says
of the state: a value and the actions, or the estimates.

Only the rows in view are drawn, so that thousands of states play as fast as ten. In the app,
lists.js says how far the chart's box has been scrolled.
"""

from typing import Any

import altair as alt

from gridrl.charts import palette
from gridrl.charts.expressions import Code, cases, joined, quoted, text_if, when
from gridrl.charts.figure import Scope, Spec, expression
from gridrl.charts.layers import CHANGE, current, in_frame, one_row
from gridrl.charts.named.list_sizes import (
    CHIP_LINE,
    CHIP_TEXT,
    FOOT,
    LARGE_TEXT,
    LINE,
    PADDING,
    ROW,
    SMALL_TEXT,
)
from gridrl.charts.named.spec import (
    FONT,
    HAS_CHANGE,
    SETTINGS,
    STATE_TIP,
    pickable,
    with_estimate_fields,
    with_state_fields,
)
from gridrl.charts.template import WIDTH, Template, fitted

ROOMY = 820  # a list grows to this width, or by STRETCH, if there is room
STRETCH = 1.4
SCROLLBAR = 12
HINT_WIDTH = 66  # of the words that say that a list goes on to the right
FEWEST_ROWS = 3  # in view, however small the window

# A state's note has two parts.
_NOTE_COLOUR = "datum.note[0]"  # of the row's outline
_NOTE_TEXT = "datum.note[1]"

_BAR: Spec = {"cornerRadius": 4, "aria": False}
_TEXT: Spec = {
    "align": "left",
    "font": FONT,
    "lineHeight": LINE,
    "fill": palette.INK,
    "aria": False,
}


def _geometry(p: Scope) -> Spec:
    fitting_rows = f"floor(({p.tallest} - {p.top} - {p.bottom}) / {p.row_height})"
    roomy = f"max({ROOMY}, {STRETCH} * {p.least_width})"
    width_in_view = f"min({p.width} - {SCROLLBAR}, {roomy})"
    whole_width = f"max({p.columns} * {p.cell}, {p.least_width})"
    rows_above = f"round({p.scrolled_down} / {p.cell})"
    return fitted(p) | {
        "aside": {"value": 0},
        "top": {"expr": p.title_height},
        "cell": {"expr": p.row_height},
        "rows": {"expr": f"min({p.count}, max({FEWEST_ROWS}, {fitting_rows}))"},
        "columns": {"expr": f"{width_in_view} / {p.cell}"},
        "left": {"expr": f"floor(({p.width} - {SCROLLBAR} - {p.columns} * {p.cell}) / 2)"},
        "part_width": {"expr": f"({whole_width} - {p.name_width} - {p.note_width}) / {p.parts}"},
        "first_row": {"expr": f"clamp({rows_above}, 0, {p.count} - {p.rows})"},
    }


def _whole_size(settings: Spec) -> tuple[int, int]:
    width = max(WIDTH, settings["least_width"] + SCROLLBAR)
    return width, settings["count"] * settings["row_height"]


def _is_in_view(p: Scope) -> str:
    return f"({p.first_row} <= datum.index && datum.index < {p.first_row} + {p.rows})"


def _note(p: Scope) -> str:
    return f"{p.notes}[{p.frame}][datum.index]"


def _in_view(p: Scope, rows: alt.Chart) -> alt.Chart:
    """Adds each row's note, and the `y` of its top."""
    y = f"{p.top} + {p.head} + (datum.index - {p.first_row}) * {p.cell}"
    return rows.transform_filter(_is_in_view(p)).transform_calculate(note=_note(p), y=y)


# Columns, each as the x of its two edges. The names stay in place when the rest scrolls sideways.

Edges = tuple[str, str]


def _names(p: Scope) -> Edges:
    return p.left, f"({p.left} + {p.name_width})"


def _part_start(p: Scope, part: str) -> str:
    return f"({p.left} + {p.name_width} + {part} * {p.part_width} - {p.scrolled_across})"


def _part(p: Scope) -> Edges:
    start = _part_start(p, "datum.part")
    return f"({start} + 3)", f"({start} + {p.part_width})"  # a gap sets the parts apart


def _values(p: Scope) -> Edges:
    start, stop = _part(p)
    return start, when(p.action_ems, f"{start} + {p.value_width}", stop)


def _actions(p: Scope) -> Edges:
    start, stop = _part(p)
    return f"({start} + {p.value_width})", stop


def _notes(p: Scope) -> Edges:
    start = _part_start(p, p.parts)
    return start, f"({start} + {p.note_width})"


def _row_in_view(p: Scope) -> Edges:
    return p.left, f"({p.left} + {p.columns} * {p.cell})"


def _uncut(p: Scope, rows: alt.Chart, edges: Edges) -> alt.Chart:
    """The rows whose text between these edges is wholly in view, as half a number would mislead.

    A column that is wider than the view can be read only by scrolling, so its text stays.
    """
    start, stop = edges
    _, view_start = _names(p)
    is_whole = f"{start} + {PADDING} >= {view_start} && {stop} - {PADDING} <= {p.width}"
    never_fits = f"{stop} - {start} > {p.width} - {view_start}"
    return rows.transform_filter(f"({is_whole}) || {never_fits}")


def _middle(edges: Edges, width: str) -> Edges:
    start, stop = edges
    return f"(({start} + {stop} - {width}) / 2)", f"(({start} + {stop} + {width}) / 2)"


# The kinds of mark


def _bar(p: Scope, rows: alt.Chart, edges: Edges, height: str = "", **look: Any) -> alt.Chart:
    """A box with a margin of one pixel. It is as tall as a row, unless `height` is given."""
    start, stop = edges
    return rows.mark_rect(**(_BAR | look)).encode(
        x=alt.value(expression(f"{start} + 1")),
        x2=alt.value(expression(f"{stop} - 1")),
        y=alt.value(expression("datum.y + 1")),
        y2=alt.value(expression(f"datum.y + {height or p.cell} - 1")),
    )


def _text(
    p: Scope,
    rows: alt.Chart,
    text: str,
    edges: Edges,
    size: Code = LARGE_TEXT,
    drop: Code = 1,
    scrolls: bool = True,
    **look: Any,
) -> alt.Chart:
    """One line, or several smaller ones, `drop` pixels below the middle of the row."""
    if scrolls:
        rows = _uncut(p, rows, edges)
    look = _TEXT | look
    start, stop = edges
    if look["align"] == "left":
        x = f"{start} + {PADDING}"
    else:
        x = f"({start} + {stop}) / 2"
    more_lines = "(length(datum.lines) - 1)"
    half_line = look["lineHeight"] / 2
    return rows.transform_calculate(lines=f"split({text}, '\\n')").mark_text(
        x=expression(x),
        y=expression(f"datum.y + {p.cell} / 2 + {drop} - {more_lines} * {half_line}"),
        text=expression("datum.lines"),
        fontSize=expression(when(more_lines, f"min({size}, {SMALL_TEXT})", size)),
        **look,
    )


def _number(p: Scope, rows: alt.Chart, edges: Edges, **look: Any) -> alt.Chart:
    padded = _middle(edges, f"({p.number_width} + {PADDING})")
    return _text(p, rows, "datum.text", padded, align="center", **look)


# States


def _row_fill() -> Any:
    return expression(when("datum.numbered", quoted(palette.FLOOR), "datum.fill"))


def _value_layers(p: Scope, states: alt.Chart) -> list[alt.Chart]:
    numbered = states.transform_filter("datum.numbered")
    return [
        _bar(p, states, _part(p), fill=_row_fill()),
        _bar(p, numbered, _values(p), fill=expression("datum.shade")),
        _number(p, numbered, _values(p), fontWeight=700),
    ]


def _action_layer(p: Scope, states: alt.Chart) -> alt.Chart:
    """The policy's actions, or else the actions on offer. A mistake is red, and is corrected.

    A mistake that costs little is paler.
    """
    chosen = f"datum['b' + min({p.frame}, {p.settled})]"
    right = in_frame(p, "c")
    correction = text_if(right, f"'\\nbest: ' + {right}")
    is_cheap = f"datum.right && !{in_frame(p, 'k')}"
    unknown = text_if("datum.valued && !datum.numbered && !isValid(datum.value)", "'unknown'")
    actions = joined(f"({chosen} || datum.offered || {unknown})", correction)
    start, stop = _actions(p)
    fitting_size = f"({stop} - {start} - {2 * PADDING}) / max(1, {p.action_ems})"
    return _text(
        p,
        states,
        when("datum.terminal", "'terminal'", actions),
        _actions(p),
        size=f"clamp({fitting_size}, {SMALL_TEXT}, {LARGE_TEXT})",
        fontWeight=expression(cases({is_cheap: 400, "datum.chosen": 600}, otherwise=400)),
        opacity=expression(when(is_cheap, 0.8, 1)),
        fill=expression(when("datum.right", quoted(palette.MARKED), "datum.ink")),
    )


def _name_layers(p: Scope, states: alt.Chart) -> list[alt.Chart]:
    ink = expression("datum.ink")
    return [
        _bar(p, states, _names(p), fill=_row_fill()),
        _text(p, states, "datum.label", _names(p), scrolls=False, fill=ink, fontWeight=600),
    ]


def _note_layers(p: Scope, states: alt.Chart) -> list[alt.Chart]:
    """The last column shows a value's change, or a note on top of that."""
    changed = states.transform_filter("datum.numbered").transform_filter(HAS_CHANGE)
    noted = states.transform_filter(f"datum.note && {_NOTE_TEXT}")
    fill = f"{_NOTE_COLOUR} || {quoted(palette.ACCENT)}"
    return [
        _bar(p, states.transform_filter(p.note_width), _notes(p), fill=_row_fill()),
        _text(p, changed, CHANGE, _notes(p), SMALL_TEXT, align="center"),
        _bar(p, noted, _notes(p), fill=expression(fill)),
        _text(p, noted, _NOTE_TEXT, _notes(p), SMALL_TEXT, align="center", fill=palette.PAPER),
    ]


def _outline_layer(p: Scope, states: alt.Chart) -> alt.Chart:
    note_colour = f"(datum.note && {_NOTE_COLOUR})"
    outlined = states.transform_filter(f"datum.marked || {note_colour}")
    stroke = expression(f"{note_colour} || {p.mark_colour}")
    _, stop = _notes(p)  # which is out of view if the row goes on to the right
    return _bar(p, outlined, (p.left, stop), fill="transparent", strokeWidth=3, stroke=stroke)


# Over and under the rows


def _goes_on(p: Scope) -> str:
    """Whether some columns are out of view to the right."""
    return f"{p.least_width} - {p.scrolled_across} > {p.width} + {PADDING}"


def _header_layers(p: Scope) -> list[alt.Chart]:
    """Each part's title and verdict, under a stripe in the colour that it has in other charts."""
    headers = p.source("headers").transform_calculate(y=p.top)
    corner = one_row().transform_filter(p.head).transform_calculate(y=p.top)
    start, _ = _part(p)
    to_middle = f"({p.head} - {p.cell}) / 2"
    # On a phone, the player can cover the foot, which says the same.
    hint = text_if(f"{_goes_on(p)} && {p.name_width} >= {HINT_WIDTH}", "'More to\\nthe right'")

    def lines(text: str, below: Code, **look: Any) -> alt.Chart:
        return _uncut(p, headers, _part(p)).mark_text(
            x=expression(f"{start} + {PADDING}"),
            y=expression(f"datum.y + {LINE} * (1 + {below})"),
            text=expression(f"split({text}, '\\n')"),
            fontSize=SMALL_TEXT,
            **(_TEXT | look),
        )

    return [
        _bar(p, headers, _part(p), p.head, fill=palette.FLOOR),
        _bar(p, headers, _part(p), "6", fill=expression("datum.colour")),
        lines("datum.title", 0, fontWeight=700),
        lines("datum.verdict", "datum.title_lines"),
        _bar(p, corner, _names(p), p.head, fill=palette.FLOOR),
        _text(p, corner, hint, _names(p), SMALL_TEXT, drop=to_middle, scrolls=False),
    ]


def _foot_layers(p: Scope) -> list[alt.Chart]:
    """Under a list that scrolls: "1–12 of 40", and how many rows with a note are out of view."""
    start, stop = _row_in_view(p)
    look: Spec = {
        "y": expression(f"{p.top} + {p.head} + {p.rows} * {p.cell} + {FOOT / 2}"),
        "fontSize": SMALL_TEXT,
        "fill": expression(p.text_colour),
    }
    rows = joined(f"({p.first_row} + 1)", "'–'", f"({p.first_row} + {p.rows})", "' of '", p.count)
    shown = joined(
        text_if(f"{p.count} > {p.rows}", rows), text_if(_goes_on(p), "' (more to the right)'")
    )
    unseen = (
        p.source("states")
        .transform_filter(f"{_note(p)} && !{_is_in_view(p)}")
        .transform_aggregate(unseen="count()")
        .transform_filter("datum.unseen")
    )
    warning = "datum.unseen + ' marked out of view'"
    return [
        one_row().mark_text(x=expression(stop), align="right", text=expression(shown), **look),
        unseen.mark_text(x=expression(start), align="left", text=expression(warning), **look),
    ]


# Estimates. Each is a chip in its state's row. A chip with a `colour` is a highlight.


def _chip_edges(p: Scope) -> Edges:
    """A state's estimate fills the column of values, and action values share the whole part."""
    start, part_stop = _part(p)
    _, value_stop = _values(p)
    width = f"({when(p.of_states, value_stop, part_stop)} - {start})"
    return f"({start} + datum.starts * {width})", f"({start} + datum.stops * {width})"


def _action_chips(p: Scope, chips: alt.Chart) -> alt.Chart:
    return chips.transform_filter("!datum.colour").transform_filter(f"!{p.of_states}")


def _chip_layers(p: Scope, chips: alt.Chart) -> list[alt.Chart]:
    """Each chip's box, and in the box its action's name over its number."""
    edges = _chip_edges(p)
    boxes = _bar(p, chips, edges, fill=expression("datum.colour || datum.shade"))
    of_actions = _action_chips(p, chips)
    start, stop = edges
    padded = _middle(edges, f"({stop} - {start} + {PADDING})")  # a chip has half the padding
    names = _text(
        p, of_actions, "datum.label", padded, CHIP_TEXT, -8, align="center", lineHeight=CHIP_LINE
    )
    under_name = f"1 + length(split(datum.label, '\\n')) * {CHIP_LINE / 2}"
    numbers = _number(
        p,
        chips.transform_filter("!datum.colour"),
        edges,
        drop=when(p.of_states, 1, under_name),
        fontWeight=expression("datum.best ? 800 : 400"),
    )
    return [boxes, names, numbers]


def _layers(p: Scope) -> list[alt.Chart]:
    states = with_state_fields(p, _in_view(p, p.source("states")))
    once_each = states.transform_filter("datum.part == 0")
    chips = with_estimate_fields(p, _in_view(p, current(p, "estimates")))
    name_start, _ = _names(p)
    part_start, part_stop = _part(p)
    _, row_stop = _notes(p)
    # The first part takes the clicks on the name, and the last those on the note.
    target = (
        when("datum.part == 0", name_start, part_start),
        when(f"datum.part == {p.parts} - 1", row_stop, part_stop),
    )
    return [
        *_value_layers(p, states),
        _action_layer(p, states),
        *_chip_layers(p, chips),
        *_note_layers(p, once_each),
        *_name_layers(p, once_each),
        _outline_layer(p, states),
        *_header_layers(p),
        *_foot_layers(p),
        _bar(p, states, target, **pickable(STATE_TIP)),
        _bar(p, _action_chips(p, chips), _chip_edges(p), **pickable("datum.tip")),
    ]


_SETTINGS: Spec = {
    "count": 1,  # of the states
    "parts": 1,
    "notes": [{}],  # for each frame, the notes by their states' indices
    "title_height": 0,
    "head": 0,  # the height of the parts' headers. `bottom` counts it too.
    "row_height": ROW,
    "name_width": 0,
    "value_width": 0,  # 0 if the list has no column of values
    "number_width": 0,
    "action_ems": 0,  # the width of the longest text of actions
    "note_width": 0,
    "least_width": 0,  # in less room, the list scrolls sideways
    "scrolled_down": 0,
    "scrolled_across": 0,
}
LIST = Template("States", _layers, SETTINGS | _SETTINGS, _geometry, _whole_size)
