"""Reading a world of any kind from a file or from text."""

import json
import re
from collections import Counter
from os import PathLike
from typing import Any

from gridrl.errors import GridRLError, quote
from gridrl.parameters import Choice
from gridrl.reading import cleaned
from gridrl.worlds.base import FILE_VERSION, AnyWorld, check_fields
from gridrl.worlds.examples import EXAMPLES
from gridrl.worlds.grid.maps import Legend, parse_map
from gridrl.worlds.grid.world import World
from gridrl.worlds.tables.rows import SizeCheck, any_size, numbered_rows
from gridrl.worlds.tables.text import is_table, rows_in
from gridrl.worlds.tables.world import FIELDS, MDP

MAX_BYTES = 1_000_000
MAX_MDP_BYTES = 300_000_000  # room for the world file of any MDP
_MDP_FILE = re.compile(r'\{\s*"version": \d+,\s*"start"')  # as `save` begins one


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
    limit = MAX_MDP_BYTES if _MDP_FILE.match(content[:100].decode("latin-1")) else MAX_BYTES
    if len(content) > limit:
        raise GridRLError(f"The input is over the limit of {limit // 10**6} MB.")


def is_world_file(text: str) -> bool:
    """A brace opens a world file, unless it opens an array as C writes it."""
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
        return world_of(read_json(text if _MDP_FILE.match(text) else cleaned(text)), check_size)
    if not legend and is_table(text):
        return MDP(numbered_rows(rows_in(text), check_size=check_size))
    return parse_map(text, {} if legend is None else legend)


def world_of(content: Any, check_size: SizeCheck = any_size) -> AnyWorld:
    """The world that a world file's content describes."""
    if (
        not isinstance(content, dict)
        or "map" in content
        or not content.keys() & {"rows", "example"}
    ):
        return World.from_dict(content)
    fields = dict(content)
    if "example" in fields:
        check_fields((), (), fields.pop("version", FILE_VERSION))
        name = Choice("example", options=dict.fromkeys(EXAMPLES, "")).check(fields.pop("example"))
        return EXAMPLES[name](**fields)
    check_fields(fields, FIELDS, fields.pop("version", FILE_VERSION))
    for name in ("states", "actions", "axes"):
        if not isinstance(fields.get(name, ()), list | tuple):
            raise GridRLError(f'"{name}" must be a list of names.')
    if isinstance(fields["rows"], str):
        fields["rows"] = rows_in(fields["rows"])
    states = fields.pop("states", ())
    actions = fields.pop("actions", ())
    fields["rows"] = numbered_rows(fields["rows"], states, actions, check_size)
    return MDP(**fields)


def read_json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise GridRLError(
            f"Line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}. "
            "Check the quotes and commas there."
        ) from None
    except GridRLError:
        raise
    except (RecursionError, ValueError):
        raise GridRLError("The JSON is nested too deeply, or a number is too long.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise GridRLError(f"{quote(key)} is given twice. Keep one of them.")
    return dict(pairs)
