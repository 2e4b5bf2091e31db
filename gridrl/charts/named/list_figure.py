"""Lays out one part, or several side by side, as a list with a row for each state."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from textwrap import fill

import numpy as np
import pandas as pd

from gridrl.charts import template
from gridrl.charts.figure import Caption, Figure, Spec, with_params
from gridrl.charts.marks import CLEAR
from gridrl.charts.named import list_sizes as sizes
from gridrl.charts.named.list_spec import LIST
from gridrl.charts.overlay import Column, ColumnTable

TITLE_LETTERS = 20  # in a line of a header
CHIP_WIDTH = 52  # px, at least

Notes = Sequence[dict[str, list[str]]]  # for each frame, a colour and a text by the row's index


@dataclass(frozen=True)
class Part:
    """What one figure says of each state.

    `states` is as in scene.py, with the name's `label`, and with `b` and `c` as short forms of the
    columns `a` and `r`.
    """

    title: str
    settings: Spec
    states: ColumnTable
    chips: ColumnTable
    row_height: int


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
    states = _with_wrapped_actions(_stacked([part.states for part in parts]), letters)
    data = {
        "states": states,
        "estimates": _stacked([part.chips for part in parts]),
        "headers": headers,
    }
    settings = _shared_settings(parts)
    title = first.title if len(parts) == 1 else ""
    head = _header_height(headers)
    settings |= {
        "count": len(first.states["state"]),
        "parts": len(parts),
        "notes": list(notes),
        "title_height": template.title_height(title, settings.get("verdict", ())),
        "head": head,
        "bottom": head + sizes.FOOT,
        "row_height": max(first.row_height, _action_height(states)),
    }
    settings |= _widths(settings, data["states"], data["estimates"], headers)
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


def _with_wrapped_actions(states: ColumnTable, letters: int) -> ColumnTable:
    wrapped = dict(states)
    for name, column in states.items():
        if re.fullmatch(r"[bc]\d+", name):
            codes, texts = pd.factorize(column)
            labels = [sizes.action_label(text, letters) for text in texts]
            if labels != list(texts):
                wrapped[name] = pd.Categorical(np.array(labels, object)[codes])
    return wrapped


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


# Sizes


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


def _widths(settings: Spec, states: ColumnTable, chips: ColumnTable, headers: ColumnTable) -> Spec:
    has_values = "v0" in states and settings.get("numbers", True)
    value_width = sizes.VALUE_WIDTH if has_values or settings["of_states"] else 0
    actions = _action_texts(states)
    part_widths = [
        value_width + sizes.column_width(actions, sizes.SMALL_TEXT),
        sizes.column_width([*headers["title"], *headers["verdict"]], sizes.SMALL_TEXT),
    ]
    if len(chips["state"]) and not settings["of_states"]:
        chip_width = sizes.ems(pd.unique(chips["action"])) * sizes.CHIP_TEXT + 4
        part_widths.append(round(max(chip_width, CHIP_WIDTH) * np.max(chips["slots"])))

    # The column of notes also holds the changes of the values.
    note_texts = {text for notes in settings["notes"] for _, text in notes.values() if text}
    note_width = 0
    if note_texts or "d0" in states:
        note_width = max(sizes.NOTE_WIDTH, sizes.column_width(note_texts, sizes.SMALL_TEXT))

    name_width = sizes.column_width(pd.unique(states["label"]), sizes.LARGE_TEXT)
    return {
        "name_width": name_width,
        "value_width": value_width,
        "action_ems": sizes.ems(actions),
        "note_width": note_width,
        "least_width": name_width + settings["parts"] * max(part_widths) + note_width,
    }
