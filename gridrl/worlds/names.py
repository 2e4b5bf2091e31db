"""The names that users give to states and actions: text, numbers, or tuples of those.

Two names are the same if they are written the same, so the 2 of one column is the "2" of another.
"""

import re
from math import isfinite
from typing import Any
from unicodedata import normalize

import numpy as np

from gridrl.errors import GridRLError, quote

Name = Any
LONGEST_NAME = 60
_WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,14})([.,]0{1,2}|(\.[0-9]+)?E\+0[0-9])?")  # 007 stays text


def checked_name(name: Any) -> Name:
    """In its plain form. JSON gives a list for a tuple, and pandas 2.0 for 2."""
    plain = tuple(map(_part, name)) if isinstance(name, list | tuple) else _part(name)
    text = text_of(plain)
    if not text.strip("() "):
        raise GridRLError("A name is missing.")
    if len(text) > LONGEST_NAME or not text.isprintable():
        raise GridRLError(f"{quote(name)} is not one line of at most {LONGEST_NAME} characters.")
    return plain


def _part(part: Any) -> Name:
    part = part.item() if isinstance(part, np.generic) else part
    if isinstance(part, str) or (isinstance(part, int) and abs(part) < 1e15):
        return part
    if isinstance(part, float) and isfinite(part):
        return int(part) if part.is_integer() and abs(part) < 1e15 else part
    raise GridRLError(f"{quote(part)} cannot be a name. Use text, a number, or a tuple of those.")


def text_of(name: Name) -> str:
    return f"({', '.join(map(str, name))})" if isinstance(name, tuple) else str(name)


def name_in(text: str) -> Name:
    """The name that some text spells: a whole number, a tuple, or else the text itself."""
    if text[:1] + text[-1:] == "()" and "," in text and not set("()") & set(text[1:-1]):
        return tuple(name_in(part.strip()) for part in text[1:-1].split(","))
    if _WHOLE.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return int(number)
    return {"True": True, "False": False}.get(text, normalize("NFC", text))


def loosely(label: Any) -> str:
    """What is left of a name, or of a try at one, without its case and its spaces."""
    try:
        label = text_of(checked_name(label))
    except GridRLError:
        label = label if isinstance(label, str) else quote(label)
    return "".join(normalize("NFKC", label).casefold().replace("−", "-").split())
