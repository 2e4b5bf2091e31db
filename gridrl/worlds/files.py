"""Reading a world of any kind from a file or from text."""

import json
import re
from collections import Counter
from os import PathLike
from typing import Any

from gridrl.errors import GridRLError, quote
from gridrl.parameters import Choice
from gridrl.reading import cleaned
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.examples import EXAMPLES
from gridrl.worlds.grid.maps import Legend, parse_map
from gridrl.worlds.grid.world import World
from gridrl.worlds.roles.file import FILE_VERSION, check_fields, check_version
from gridrl.worlds.tables.rows import SizeCheck, any_size, numbered_rows
from gridrl.worlds.tables.text import FORMS, is_table, resembles_table, rows_in
from gridrl.worlds.tables.world import FIELDS, MDP

MAX_BYTES = 1_000_000
MAX_MDP_BYTES = 300_000_000  # room for the world file of any MDP
# How `save` begins an MDP's file. Only such a file may be longer than MAX_BYTES.
_MDP_FILE = re.compile(r'\{\s*"version": \d+,\s*"start"')


def load(path: str | PathLike[str], legend: Legend | None = None) -> Any:
    """The world in a file: a world file, a bare map or a table. See `parse` for the legend."""
    if not isinstance(path, str | PathLike):
        raise GridRLError(f"{quote(path)} is not a path. Give the name of a file.")
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
            if _MDP_FILE.match(content.decode("latin-1")):
                content += file.read(MAX_MDP_BYTES)
    except (OSError, ValueError) as error:
        raise GridRLError(f"Cannot read the file: {error}. Check its path.") from error
    return parse(decode(content), legend)


def decode(content: bytes) -> str:
    _check_length(content)
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError:
        raise GridRLError(
            'The file is not UTF-8 text. Save it as UTF-8, which in Excel is "CSV UTF-8".'
        ) from None


def _check_length(content: bytes) -> None:
    beginning = content[:100].decode("latin-1")  # this decoding never fails
    limit = MAX_MDP_BYTES if _MDP_FILE.match(beginning) else MAX_BYTES
    if len(content) > limit:
        raise GridRLError(f"The input is over the limit of {limit // 10**6} MB.")


def is_world_file(text: str) -> bool:
    """A world file opens with a brace. So does an array in C, but a brace or a digit follows."""
    return bool(re.match(r"\s*\{(?!\s*[{\d])", cleaned(text[:MAX_BYTES])))


def parse(text: str, legend: Legend | None = None) -> Any:
    """The world in some text. A bare map or a table gets the world file's default rules.

    The legend says what a bare map's cells mean, as in {"%": "wall", 0: "floor", "$": 10}.
    """
    return world_in(text, legend, any_size)


def world_in(text: str, legend: Legend | None, check_size: SizeCheck) -> AnyWorld:
    """As `parse`. `check_size` may refuse an MDP's table before the MDP is built."""
    if not isinstance(text, str):
        raise GridRLError(f"{quote(text)} is not text. Give a map such as 'S.G', or use load.")
    _check_length(text[: MAX_MDP_BYTES + 1].encode(errors="replace"))
    if is_world_file(text):
        if legend:
            raise GridRLError('A world file explains itself under "cells". Leave the legend out.')
        if not _MDP_FILE.match(text):  # a saved MDP needs no cleaning, and may be very long
            text = cleaned(text)
        return world_of(read_json(text), check_size)
    if not legend and is_table(text):
        return MDP(numbered_rows(rows_in(text), check_size=check_size))
    try:
        return parse_map(text, {} if legend is None else legend)
    except GridRLError:
        if not legend and resembles_table(text):
            raise GridRLError(f"This table is in a form that cannot be read. {FORMS}") from None
        raise


def world_of(content: object, check_size: SizeCheck = any_size) -> AnyWorld:
    """The world that a world file's content describes."""
    if isinstance(content, dict) and "map" not in content:
        if "example" in content:
            return _example_of(dict(content))
        if "rows" in content:
            return _mdp_of(dict(content), check_size)
    return World.from_dict(content)  # which also refuses content that is no world at all


def _example_of(fields: dict[str, object]) -> AnyWorld:
    check_version(fields.pop("version", FILE_VERSION))
    name = Choice("example", options=dict.fromkeys(EXAMPLES, "")).check(fields.pop("example"))
    return EXAMPLES[name](**fields)


def _mdp_of(fields: dict[str, Any], check_size: SizeCheck) -> MDP:
    check_version(fields.pop("version", FILE_VERSION))
    check_fields(fields, FIELDS)
    for name in ("states", "actions", "axes"):
        if not isinstance(fields.get(name, ()), list | tuple):
            raise GridRLError(f'"{name}" must be a list of names.')
    rows = fields.pop("rows")
    if isinstance(rows, str):
        rows = rows_in(rows)
    states = fields.pop("states", ())
    actions = fields.pop("actions", ())
    return MDP(numbered_rows(rows, states, actions, check_size), **fields)


def read_json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise GridRLError(
            f"Line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}. "
            "Check the quotes and commas there."
        ) from None
    except GridRLError:
        raise  # it is a ValueError too, but has its own message
    except (RecursionError, ValueError):
        raise GridRLError("The JSON is nested too deeply, or a number is too long.") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A JSON object. Left to itself, `json` would silently keep the last of two equal keys."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise GridRLError(f"{quote(key)} is given twice. Keep one of them.")
    return dict(pairs)
