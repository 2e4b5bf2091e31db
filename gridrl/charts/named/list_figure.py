"""Lays out one part, or several side by side, as a list with a row for each state."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from textwrap import fill

import numpy as np
import pandas as pd

from gridrl.charts import template
from gridrl.charts.figure import Caption, Figure, Spec, with_params
from gridrl.charts.layers import INFINITE
from gridrl.charts.marks import CLEAR
from gridrl.charts.named import list_sizes as sizes
from gridrl.charts.named.list_spec import LIST
from gridrl.charts.overlay import Column, ColumnTable
from gridrl.mdp.model import Array

TITLE_LETTERS = 16  # in a line of a header

Notes = Sequence[dict[str, list[str]]]  # for each frame, a colour and a text by the row's index


@dataclass(frozen=True)
class Part:
    """What one figure says of each state.

    `states` is as in scene.py, with the name's `label`, and with `b` and `c` as short forms of the
    columns `a` and `r`. The columns `k` say whose mistakes are costly.
    """

    title: str
    settings: Spec
    states: ColumnTable
    chips: ColumnTable
    row_height: int
    action_letters: int  # in the longest name of an action


@dataclass(frozen=True, kw_only=True)
class ListableFigure(Figure):
    """A figure that can become one part of a list."""

    part: Callable[[], Part]


def list_figure(
    parts: Sequence[Part], captions: Sequence[Caption], opening: int, notes: Notes = ()
) -> Figure:
    """The parts share the first one's colour scale. A frame's first note is kept in view."""
    first = parts[0]
    notes = notes or [{} for _ in range(len(captions) or 1)]
    headers = _headers(parts)
    letters = sizes.ACTION_LETTERS if len(parts) <= 2 else sizes.CROWDED_ACTION_LETTERS
    states = _stacked([part.states for part in parts])
    wrap_name = partial(sizes.action_label, letters=letters)
    if len(parts) == 1:
        states = _with_wrapped_actions(states, wrap_name)
    else:
        # The optimum's part has the right actions, so mistakes need no correction.
        states = {name: states[name] for name in states if not re.fullmatch(r"c\d+", name)}
        wrap_narrowly = partial(sizes.narrow_label, letters=letters, least=first.action_letters)
        states = _with_wrapped_actions(states, wrap_narrowly)
    chips = _stacked([part.chips for part in parts])
    chips["label"] = _wrapped(chips["action"], wrap_name)

    settings = _shared_settings(parts)
    numbers = _numbers(states, chips)
    settings["decimals"] = _decimals(settings, numbers)
    number_width = _number_width(numbers, settings["decimals"])
    slot_widths = _slot_widths(chips, number_width)
    chips |= _chip_shares(chips, slot_widths)
    del chips["slot"], chips["slots"]
    row_height = max(first.row_height, _action_height(states))
    chips_width = 0
    if len(slot_widths) and not settings["of_states"]:
        chips_width = int(slot_widths.sum())
        row_height = max(row_height, _chip_height(chips))

    title = first.title if len(parts) == 1 else ""
    head = _header_height(headers)
    settings |= {
        "count": len(first.states["state"]),
        "parts": len(parts),
        "notes": list(notes),
        "title_height": template.title_height(title, settings.get("verdict", ())),
        "head": head,
        "bottom": head + sizes.FOOT,
        "row_height": row_height,
    }
    settings |= _widths(settings, states, headers, number_width, chips_width)
    data = {"states": states, "estimates": chips, "headers": headers}
    figure = template.filled(LIST, title, settings, data, captions, opening)
    described = ", beside ".join(part.title for part in parts if part.title)
    spec = with_params(figure.spec, **_scroll_inputs(settings))
    return replace(figure, title=described or figure.title, spec=spec)


def _shared_settings(parts: Sequence[Part]) -> Spec:
    settings = dict(parts[0].settings)
    settings.pop("rows", None)  # a graph's size
    settings.pop("columns", None)
    if len(parts) > 1:
        settings["verdict"] = []  # the headers have these two
        settings["own_colour"] = ""
        settings["settled"] = max(part.settings["settled"] for part in parts)
        settings["whole"] = all(part.settings.get("whole", False) for part in parts)
        settings["numbers"] = any(part.settings.get("numbers", True) for part in parts)
    return settings


def _scroll_inputs(settings: Spec) -> Spec:
    """Two unseen inputs for lists.js. Each is as long as the list, which makes its box scroll."""
    row = settings["row_height"]
    height = settings["title_height"] + settings["count"] * row + settings["bottom"]
    marked_rows = [list(map(int, notes)) for notes in settings["notes"]]
    down = {
        "input": "number",
        "style": f"height: {height}px",
        "data-row-height": row,
        "data-around-rows": settings["title_height"] + settings["bottom"],
        "data-marked-rows": json.dumps(marked_rows),
    }
    across = {"input": "number", "style": f"width: {settings['least_width']}px"}
    return {
        "scrolled_down": {"value": 0, "bind": down},
        "scrolled_across": {"value": 0, "bind": across},
    }


# Tables


def _stacked(tables: Sequence[ColumnTable]) -> ColumnTable:
    """One table under another. The column `part` says which one a row came from."""
    lengths = [len(table["state"]) for table in tables]
    part = np.repeat(np.arange(len(tables), dtype=np.int16), lengths)
    if len(tables) == 1:
        return tables[0] | {"part": part}

    examples = {name: column for table in tables for name, column in table.items()}
    stacked: ColumnTable = {"part": part}
    for name, example in examples.items():
        column = np.concatenate([_column_of(table, name, example) for table in tables])
        stacked[name] = pd.Categorical(column) if column.dtype == object else column
    return stacked


def _column_of(table: ColumnTable, name: str, example: Column) -> Column:
    """A table with fewer frames stays at its last. A column that it lacks altogether is blank."""
    if name in table:
        return np.asarray(table[name])
    if framed := re.fullmatch(r"([a-z])(\d+)", name):
        for frame in reversed(range(int(framed[2]))):
            if f"{framed[1]}{frame}" in table:
                return np.asarray(table[f"{framed[1]}{frame}"])
    dtype = np.asarray(example).dtype
    return np.full(len(table["state"]), "" if dtype.kind == "O" else 0, dtype)


def _with_wrapped_actions(states: ColumnTable, wrap: Callable[[str], str]) -> ColumnTable:
    wrapped = dict(states)
    for name, column in states.items():
        if re.fullmatch(r"[bc]\d+", name):
            wrapped[name] = _wrapped(column, wrap)
    return wrapped


def _wrapped(actions: Column, wrap: Callable[[str], str]) -> Column:
    codes, texts = pd.factorize(actions)
    labels = [wrap(text) for text in texts]
    return pd.Categorical(labels)[codes]


def _headers(parts: Sequence[Part]) -> ColumnTable:
    """A part that stands alone has the figure's title, and no header."""
    if len(parts) == 1:
        parts = []
    titles = [fill(part.title, TITLE_LETTERS) for part in parts]
    verdicts = ["\n".join(part.settings.get("verdict", ())) for part in parts]
    return {
        "part": np.arange(len(parts), dtype=np.int16),
        "title": np.array(titles, str),
        "title_lines": np.array([len(title.splitlines()) for title in titles], np.int16),
        "verdict": np.array(verdicts, str),
        "colour": np.array([part.settings.get("own_colour", CLEAR) for part in parts], str),
    }


# Numbers


def _numbers(states: ColumnTable, chips: ColumnTable) -> Array:
    """The finite values and estimates of all the frames."""
    values = [column for name, column in states.items() if re.fullmatch(r"v\d+", name)]
    numbers = np.concatenate([*values, chips["q"]])
    return numbers[abs(numbers) < INFINITE]


def _decimals(settings: Spec, numbers: Array) -> int:
    """One precision for the whole list, which gives its largest number up to four digits."""
    if "decimals" in settings:
        return settings["decimals"]
    largest = abs(numbers).max(initial=0)
    if settings.get("whole") or largest >= 1000:
        return 0
    return 1 if largest >= 100 else 2


def _number_width(numbers: Array, decimals: int) -> int:
    in_full = numbers.clip(-9999, 9999)  # a larger number is shortened, as in 12k
    ends = in_full.min(initial=0), in_full.max(initial=0)
    texts = [f"{end:.{decimals}f}".replace("-", "−") for end in ends]
    return max(sizes.NUMBER_WIDTH, sizes.column_width(texts, sizes.LARGE_TEXT) - sizes.PADDING)


# Sizes


def _slot_widths(chips: ColumnTable, number_width: int) -> Array:
    """Each column of chips is as wide as its own names and numbers need."""
    widths = []
    for slot in range(np.max(chips["slots"], initial=0)):
        labels = pd.unique(chips["label"][chips["slot"] == slot])
        name_width = sizes.column_width(labels, sizes.CHIP_TEXT) - sizes.PADDING
        widths.append(max(name_width, number_width))
    return np.array(widths, int)


def _chip_shares(chips: ColumnTable, slot_widths: Array) -> ColumnTable:
    """Where each chip starts and stops, from 0 to 1 across its part."""
    edges = np.append(0, slot_widths.cumsum()).astype(np.float32)
    slot = np.asarray(chips["slot"])
    whole = edges[np.asarray(chips["slots"])]
    return {"starts": edges[slot] / whole, "stops": edges[slot + 1] / whole}


def _chip_height(chips: ColumnTable) -> int:
    more_lines = sizes.line_count(pd.unique(chips["label"])) - 1
    return sizes.ROW + more_lines * sizes.LINE


def _header_height(headers: ColumnTable) -> int:
    if len(headers["part"]) == 0:
        return 0
    pairs = zip(headers["title"], headers["verdict"], strict=True)
    texts = [f"{title}\n{verdict}".strip() for title, verdict in pairs]
    return (sizes.line_count(texts) + 1) * sizes.LINE - 2


def _action_height(states: ColumnTable) -> int:
    """The height that the longest choice needs, over the longest correction."""
    choices = {""}
    corrections = {""}
    for name, column in states.items():
        if re.fullmatch(r"b\d+", name):
            choices.update(pd.unique(column))
        elif re.fullmatch(r"c\d+", name):
            corrections.update(pd.unique(column))
    lines = sizes.line_count(choices)
    if any(corrections):
        lines += sizes.line_count(corrections)
    return lines * sizes.LINE + 2


def _action_texts(states: ColumnTable) -> set[str]:
    """All that the column of actions says, in any frame."""
    texts: set[str] = set()
    for name, column in states.items():
        if re.fullmatch(r"b\d+|offered", name):
            texts.update(pd.unique(column))
        elif re.fullmatch(r"c\d+", name):
            texts.update(f"best: {right}" for right in pd.unique(column) if right)
    if np.any(states["terminal"]):
        texts.add("terminal")
    return texts


def _widths(
    settings: Spec, states: ColumnTable, headers: ColumnTable, number_width: int, chips_width: int
) -> Spec:
    has_values = "v0" in states and settings.get("numbers", True)
    value_width = number_width if has_values or settings["of_states"] else 0
    actions = _action_texts(states)
    part_widths = [
        value_width + sizes.column_width(actions, sizes.SMALL_TEXT),
        sizes.column_width([*headers["title"], *headers["verdict"]], sizes.SMALL_TEXT),
        chips_width,
    ]

    # The column of notes also holds the changes of the values.
    note_texts = {text for notes in settings["notes"] for _, text in notes.values() if text}
    note_width = 0
    if note_texts or "d0" in states:
        note_width = max(sizes.NOTE_WIDTH, sizes.column_width(note_texts, sizes.SMALL_TEXT))

    name_width = sizes.column_width(pd.unique(states["label"]), sizes.LARGE_TEXT)
    return {
        "name_width": name_width,
        "value_width": value_width,
        "number_width": number_width,
        "action_ems": sizes.ems(actions),
        "note_width": note_width,
        "least_width": name_width + settings["parts"] * max(part_widths) + note_width,
    }
