"""Reading tables as people type, paste or save them: rows, numbers and named columns."""

import csv
import re
from collections.abc import Collection, Iterable, Mapping
from io import StringIO
from math import inf
from typing import Any

from gridrl.errors import GridRLError, quote

Rows = list[list[Any]]

MAX_CHARACTERS = 2_000_000
NUMBER = re.compile(
    r"(?P<sign>[-+−–—‐‑‒]?)(?:(?P<infinite>∞|inf|infinity)"
    r"|(?P<top>[0-9]+) ?/ ?(?P<bottom>[1-9][0-9]*)"
    r"|(?P<digits>(?:[0-9]+|(?=\.[0-9]))(?:[.,](?P<decimals>[0-9]+)|\.)?"
    r"(?:e(?P<exponent>[-+]?[0-9]+))?)(?P<percent> ?%)?)",
    re.ASCII | re.IGNORECASE,
)
UNCLEAR_COMMA = re.compile(r"\W?[1-9]\d{0,2},\d{3}")  # 1,250 may be over a thousand

_WRAPPING = re.compile(r"^([ \t]*```+\w*|sep=.)[ \t\r]*$|\x1b\[[0-9;]*m", re.MULTILINE)
_QUOTED_OR_PAIR = re.compile(r'"[^"]*"|(?<!\w)([(\[] ?\d+ ?, *\d+ ?[)\]])')
_GUARD = re.compile(r"^'(?=\s*[-+=@])")
_NEGATIVE = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?")
_LIST_TOKEN = re.compile(r"""\#.*|b?'[^'\n]*'|b?"[^"\n]*"|,\s*,|[^\s,;'"\[\]{}()]+|[^\s,;]""")


def cleaned(text: str) -> str:
    """The text without Markdown fences, Excel's sep=, colour codes and typographic characters."""
    if len(text) > MAX_CHARACTERS:
        raise GridRLError(f"The text is too long. Use at most {MAX_CHARACTERS:,} characters.")
    text = _WRAPPING.sub("", text.lstrip("\ufeff"))
    return text.replace("−", "-").replace("–", "-").replace("\xa0", " ")


def number_and_decimals(text: str) -> tuple[float, float] | None:
    """The number that a text spells, and its decimals, of which a fraction has infinitely many."""
    found = NUMBER.fullmatch(text)
    if not found or UNCLEAR_COMMA.fullmatch(text):
        return None
    sign = 1 if found["sign"] in ("", "+") else -1
    if found["infinite"]:
        return sign * inf, inf
    if found["top"]:
        return sign * float(found["top"]) / float(found["bottom"]), inf
    number = sign * float(found["digits"].replace(",", "."))
    decimals = max(0, len(found["decimals"] or "") - float(found["exponent"] or 0))
    return (number / 100, decimals + 2) if found["percent"] else (number, decimals)


def number_in(text: str) -> float | None:
    found = number_and_decimals(text)
    return found[0] if found else None


def with_decimal_points(texts: list[str]) -> list[str]:
    """Beside a clear decimal comma, as in 0,5, the comma in 1,250 is one too."""
    if not any("," in text and number_and_decimals(text) for text in texts):
        return texts
    return [text.replace(",", ".") if NUMBER.fullmatch(text) else text for text in texts]


def table_rows(table: Any) -> Rows:
    """The rows of some text, or of a data frame with its header and index."""
    if not isinstance(table, str):
        frame = table.reset_index(allow_duplicates=True).astype(object)
        return [list(frame.columns), *frame.where(frame.notna(), "").to_numpy().tolist()]
    lines = [line for line in cleaned(table).splitlines() if line.strip(" ") and not is_ruled(line)]
    separator = separator_of(lines) or " "
    return [split(line, separator) for line in lines]


def table_text(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(text := StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def is_ruled(line: str) -> bool:
    """Whether a line is like the one under a Markdown table's header."""
    return set(line) <= set("-+|:= ") and bool(re.search(r"---|:-|-:|\|--?\|", line))


def separator_of(lines: list[str], excluded: Collection[str] = ()) -> str | None:
    """The mark that separates the entries in at least half of the lines."""

    def separates(mark: str, line: str) -> bool:
        words = _QUOTED_OR_PAIR.sub("_", line).strip().split(" ")
        is_spaced = len(words) > 1  # then the comma in "1 -0,5" is a decimal comma
        return any(mark in word and not (is_spaced and NUMBER.fullmatch(word)) for word in words)

    for mark in ";\t|,":
        count = sum(separates(mark, line) for line in lines)
        if mark not in excluded and count and (mark == "\t" or 2 * count >= len(lines)):
            return mark
    return None


def split(line: str, separator: str) -> list[str]:
    """A line's entries. A pair such as (1, 2) is one entry, with quotes or without."""
    if separator in " |":
        line = line.strip().removeprefix(separator).removesuffix(separator)
    line = _QUOTED_OR_PAIR.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], line)
    try:
        entries = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise GridRLError(f"{quote(line)} cannot be read as a row: {error}.") from None
    return [_GUARD.sub("", entry.strip()) for entry in entries]


def as_text(entry: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula. `split` takes it off."""
    is_formula = (
        isinstance(entry, str) and _GUARD.match(f"'{entry}") and not _NEGATIVE.fullmatch(entry)
    )
    return f"'{entry}" if is_formula else entry


def nested(source: str) -> list[Any]:
    """The words and quoted texts of a list as code writes it, nested as its brackets are."""
    open_lists: Rows = [[]]
    for token in _LIST_TOKEN.findall(source):
        if token in ("[", "{", "("):
            open_lists.append([])
        elif token in ("]", "}", ")") and len(open_lists) > 1:
            closed = open_lists.pop()
            open_lists[-1].append(closed)
        elif token in ("]", "}", ")", "'", '"') or token.startswith(","):
            raise GridRLError(f"The list has a stray {quote(token)}. Check its quotes and commas.")
        elif not token.startswith("#"):
            open_lists[-1].append(token)
    if len(open_lists) > 1:
        raise GridRLError("A bracket of the list is never closed. Close it, and quote any '#'.")
    return open_lists[0]


def list_rows(text: str) -> Rows:
    """A row for each innermost pair of square brackets, as Python and NumPy print them."""
    if "..." in text:
        raise GridRLError('NumPy left part of this array out, as "...". Print array.tolist().')
    if "{" in text:
        raise GridRLError("A printed dict cannot be read. Give the dict itself, or a table.")
    groups = re.findall(r"\[([^\[\]]*)\]", re.sub(r"\bnp\.\w+\(", "", cleaned(text)))
    entries = [re.findall(r"""'[^']*'|"[^"]*"|[^\s,()]+""", group) for group in groups]
    return [[entry.strip("'\" ") for entry in row] for row in entries]


def unquoted(token: str) -> str:
    return token.removeprefix("b")[1:-1] if token[-1] in "'\"" else token


def column_names(header: list[Any], aliases: Mapping[str, str]) -> list[str]:
    """Each column's own name, whatever its case, spacing or alias: Next_State is nextstate."""
    names = [re.sub(r"[\s_]", "", re.sub("[′’]", "'", str(name).lower())) for name in header]
    return [aliases.get(name, name) for name in names]


def columns_of(names: list[str], rows: Rows, wanted: Collection[str]) -> Rows:
    """The wanted columns of the rows under a header. Those that it lacks are empty."""
    for name in wanted:
        if names.count(name) > 1:
            raise GridRLError(f"Two columns mean {quote(name)}. Keep one of them.")
    for number, row in enumerate(rows, 1):
        if any(entry != "" for entry in row[len(names) :]):
            raise GridRLError(f"Row {number} has more entries than the header has names.")
    records = [dict(zip(names, row, strict=False)) for row in rows]
    return [[record.get(name, "") for name in wanted] for record in records]
