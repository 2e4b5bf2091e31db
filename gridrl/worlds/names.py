"""The names that users give to states and actions: text, numbers, or tuples of those.

Two names are the same if they are written the same, so the 2 of one column is the "2" of another.
"""

import re
from collections.abc import Iterable
from math import isfinite
from typing import Any
from unicodedata import normalize

import numpy as np

from gridrl.errors import GridRLError, quote
from gridrl.reading import with_hyphens

Part = str | int | float
# A `Part`, or a tuple of parts. Which of those it is depends on the world, which mypy cannot know.
Name = Any
State = Name  # the key of a place. None stands for the terminal state.

LONGEST_NAME = 60
_WHOLE_LIMIT = 1e15  # below this, a float holds every whole number exactly
# A whole number as a spreadsheet may write it: 7.0, 7,00 or 1.2E+03. But 007 and 7.000 stay text.
_WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.|[.,]0{1,2}|\.0{4,}|(\.[0-9]+)?E\+0[0-9])?")
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")


def checked_name(name: object) -> Name:
    """The name in its plain form. JSON gives a list for a tuple, and pandas gives 2.0 for 2."""
    plain: Name
    if isinstance(name, list | tuple):
        plain = tuple(map(_checked_part, name))
    else:
        plain = _checked_part(name)
    text = text_of(plain)
    if not text.strip("() "):
        raise GridRLError("A name is missing.")
    if len(text) > LONGEST_NAME or not text.isprintable():
        raise GridRLError(f"{quote(name)} is not one line of at most {LONGEST_NAME} characters.")
    return plain


def _checked_part(part: object) -> Part:
    if isinstance(part, np.generic):
        part = part.item()
    if isinstance(part, str):
        return part
    if isinstance(part, int) and abs(part) < _WHOLE_LIMIT:
        return part
    if isinstance(part, float) and isfinite(part):
        is_whole = part.is_integer() and abs(part) < _WHOLE_LIMIT
        return int(part) if is_whole else part
    raise GridRLError(f"{quote(part)} cannot be a name. Use text, a number, or a tuple of those.")


def text_of(name: Name) -> str:
    if isinstance(name, tuple):
        return f"({', '.join(map(str, name))})"
    return str(name)


def name_in(text: str) -> Name:
    """The name that some text spells: a tuple, a whole number, a truth value, or else the text."""
    if text.startswith("(") and text.endswith(")"):
        inside = text[1:-1]
        if "," in inside and "(" not in inside and ")" not in inside:
            return tuple(name_in(part.strip()) for part in inside.split(","))
    if _WHOLE.fullmatch(text):
        number = float(text.replace(",", "."))
        if number.is_integer():
            return int(number)
    if text in ("True", "False"):
        return text == "True"
    return normalize("NFC", text)


def with_whole_numbers_first(names: Iterable[Name]) -> list[Name]:
    """The whole numbers ascending, and then the other names in the order given."""
    whole = []
    others = []
    for name in names:
        if _INTEGER.fullmatch(text_of(name)):
            whole.append(name)
        else:
            others.append(name)
    return sorted(whole, key=int) + others


def loosely(label: object) -> str:
    """A name, or someone's attempt at a name, in lower case and with no spaces."""
    try:
        text = text_of(checked_name(label))
    except GridRLError:
        text = label if isinstance(label, str) else quote(label)
    text = with_hyphens(normalize("NFKC", text).casefold())
    return "".join(text.split())
