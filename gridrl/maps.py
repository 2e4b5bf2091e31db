"""Reading a world from a world file, or from a bare map as people type, paste or save it."""

import json
import re
from os import PathLike
from typing import Any

from gridrl.editing import LETTERS, symbol_for
from gridrl.errors import GridRLError, quote
from gridrl.map_text import NUMBER, PLAIN, cell_texts
from gridrl.world import MAX_KINDS, MAX_REWARD, Cell, World, check_rectangle

MAX_BYTES = 1_000_000
_MENDS = {
    "*": "is a wall in some mazes and a hole in others. Write # for a wall, or H for a hole",
    " ": "could be floor or just spacing. Write . for floor",
}
_LEGEND = "has no meaning in a map. Write . for floor, # for a wall, S, G, H, P, C or a number"


def load(path: str | PathLike[str]) -> World:
    """The world in a file: a world file, or a bare map."""
    if not isinstance(path, str | PathLike):
        raise GridRLError(f"{quote(path)} is not a path. Give the name of a file.")
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise GridRLError(f"Cannot read the file: {error}. Check its path.") from error
    return parse(decode(content))


def decode(content: bytes) -> str:
    _check_length(len(content))
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError:
        raise GridRLError("The file is not UTF-8 text. Save it as UTF-8 text or CSV.") from None


def is_world_file(text: str) -> bool:
    return text.lstrip("\ufeff").lstrip().startswith("{")


def parse(text: str) -> World:
    """The world in some text. A bare map gets the world file's default rules."""
    if not isinstance(text, str):
        raise GridRLError(f"{quote(text)} is not text. Give a map such as 'S.G', or use load.")
    _check_length(len(text[: MAX_BYTES + 1].encode(errors="replace")))
    text = text.lstrip("\ufeff").replace("−", "-").replace("–", "-").replace("\xa0", " ")
    if is_world_file(text):
        return World.from_dict(read_json(text))
    rows = cell_texts(text)
    if all(NUMBER.fullmatch(cell) for row in rows for cell in row):
        raise GridRLError(
            "From row 1, column 1 on, this grid holds numbers alone, which do not say which cells "
            "are walls, floor or endings. Write . for floor and # for a wall."
        )
    kinds: dict[str, Cell] = {}
    drawn = [
        "".join(_symbol(cell, kinds, row, column) for column, cell in enumerate(cells, 1))
        for row, cells in enumerate(rows, 1)
    ]
    check_rectangle(list(map(len, drawn)))
    return World(tuple(drawn), kinds)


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
    content = {}
    for key, value in pairs:
        if key in content:
            raise GridRLError(f"{quote(key)} is given twice. Keep one of them.")
        content[key] = value
    return content


def _check_length(size: int) -> None:
    if size > MAX_BYTES:
        raise GridRLError("The input is over the limit of 1 MB. A 64×64 map needs far less.")


def _symbol(text: str, kinds: dict[str, Cell], row: int, column: int) -> str:
    """The map symbol for a cell's text. A new kind of cell is added to `kinds`."""
    if text.upper() in PLAIN:
        return PLAIN[text.upper()]
    kind, problem = LETTERS.get(text.upper()), _MENDS.get(text, _LEGEND)
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        problem = "could have a decimal comma or a thousands comma. Write it without a comma"
    elif re.fullmatch(r"\d( \d)+", text):
        problem = "could be one number or several. Put commas between all the cells"
    elif NUMBER.fullmatch(text):
        reward = float(text.replace(",", "."))
        kind = Cell(reward, "end") if abs(reward) <= MAX_REWARD else None
        problem = f"is too large a reward. Keep within ±{MAX_REWARD:,}"
    if len(kinds) == MAX_KINDS and kind and kind not in kinds.values():
        kind, problem = None, f"is one kind of cell too many. Use at most {MAX_KINDS}"
    if kind is None:
        if row == 1 and problem == _LEGEND and text.isalpha():
            problem += ". If row 1 is a title, put a blank line under it"
        raise GridRLError(f"Row {row}, column {column}: {quote(text)} {problem}.")
    kinds[symbol := symbol_for(kind, kinds)] = kind
    return symbol
