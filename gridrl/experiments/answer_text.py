"""Splitting pasted text into rows of entries: a grid, a CSV or a printed array."""

import csv
import re

from gridrl.errors import GridRLError

Rows = list[list[str]]

MAX_CHARACTERS = 2_000_000
SEPARATORS = "\t;|,"  # the first of these that the text holds is the one that it uses
# What NumPy prints around its numbers.
_WRAPPING = re.compile(r"\b(np\.\w{1,12}|array|tensor)\(|\bdtype=[^)]{1,20}|\bshape=\([^)]{1,20}")
_RULED_LINE = re.compile(r"[-+|:= ]*")


def split_text(text: str) -> Rows:
    """A row for each line, or for each innermost pair of brackets."""
    if len(text) > MAX_CHARACTERS:
        raise GridRLError(f"The answer is too long. Use at most {MAX_CHARACTERS:,} characters.")
    text = text.replace("\ufeff", "").replace("−", "-")
    if "[" in text:
        return _bracketed(text)
    lines = [line for line in text.splitlines() if line.strip(" ") and not _is_ruled(line)]
    separator = next((mark for mark in SEPARATORS if mark in text), None)
    if separator is None:
        return [line.split() for line in lines]
    if separator == "|":
        lines = [line.strip().removeprefix("|").removesuffix("|") for line in lines]
    try:
        return [[entry.strip() for entry in row] for row in csv.reader(lines, delimiter=separator)]
    except csv.Error as error:
        raise GridRLError(f"The answer cannot be read as a table: {error}.") from error


def _is_ruled(line: str) -> bool:
    return "---" in line and bool(_RULED_LINE.fullmatch(line))


def _bracketed(text: str) -> Rows:
    if "..." in text:
        raise GridRLError(
            'NumPy left part of this array out, and printed "...". Print array.tolist() instead.'
        )
    groups = re.findall(r"\[([^\[\]]*)\]", _WRAPPING.sub("", text))
    entries = [re.findall(r"""'[^']*'|"[^"]*"|[^\s,()]+""", group) for group in groups]
    return [[entry.strip("'\" ") for entry in row] for row in entries]
