"""Reading tables as people type, paste or save them: rows, numbers and named columns."""

import csv
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import inf
from typing import Any

from gridrl.errors import GridRLError, quote

RawRows = list[list[Any]]  # a table's entries as they were read, and not yet checked

MAX_CHARACTERS = 2_000_000
SEPARATORS = ";\t|,"  # the comma is last, as it may be a decimal comma
NUMBER = re.compile(
    r"(?P<sign>[-+−–—‐‑‒]?)(?:(?P<infinite>∞|inf|infinity)"
    r"|(?P<top>[0-9]+) ?/ ?(?P<bottom>[1-9][0-9]*)"
    r"|(?P<digits>(?:[0-9]+|(?=\.[0-9]))(?:[.,](?P<decimals>[0-9]+)|\.)?"
    r"(?:e(?P<exponent>[-+]?[0-9]+))?)(?P<percent> ?%)?)",
    re.ASCII | re.IGNORECASE,
)
UNCLEAR_COMMA = re.compile(r"\W?[1-9]\d{0,2},\d{3}")  # 1,250 may be over a thousand
_UNCLEAR_POINT = re.compile(r"\W?[1-9]\d{0,2}\.\d{3}")

# A Markdown fence, Excel's sep= line, or a terminal's colour code.
_WRAPPING = re.compile(r"^([ \t]*```+\w*|sep=.)[ \t\r]*$|\x1b\[[0-9;]*m", re.MULTILINE)
# Text in double quotes, or a pair such as (1, 2). Only the pair is captured.
_QUOTED_OR_PAIR = re.compile(r'"[^"]*"|(?<!\w)([(\[] ?\d+ ?, *\d+ ?[)\]])')
# The apostrophe before text that a spreadsheet would take for a formula.
_GUARD = re.compile(r"^'(?='*\s*[-+=@])")
_NEEDS_QUOTES = re.compile(f'[{SEPARATORS}"\r\n]')
_EMPHASIS = re.compile(r"\A(\*\*?|__|`)([^*`]+)\1\Z")  # around a cell of a Markdown table
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?")
# A comment, a quoted text, two commas in a row, a word, or any other single mark.
_LIST_TOKEN = re.compile(r"""\#.*|b?'[^'\n]*'|b?"[^"\n]*"|,\s*,|[^\s,;'"\[\]{}()]+|[^\s,;]""")


def unwrapped(text: str) -> str:
    """The text without Markdown fences, Excel's sep=, colour codes and no-break spaces."""
    if len(text) > MAX_CHARACTERS:
        raise GridRLError(f"The text is too long. Use at most {MAX_CHARACTERS:,} characters.")
    return _WRAPPING.sub("", text.lstrip("\ufeff")).replace("\xa0", " ")


def with_hyphens(text: str) -> str:
    """A word processor turns a hyphen into a minus sign or a dash."""
    return text.replace("−", "-").replace("–", "-")


def cleaned(text: str) -> str:
    """For text that holds no names, as a name such as 1–5 must keep its dash."""
    return with_hyphens(unwrapped(text))


def number_and_decimals(text: str) -> tuple[float, float] | None:
    """The number that a text spells, and its count of decimals. A fraction has infinitely many."""
    found = NUMBER.fullmatch(text)
    if not found or UNCLEAR_COMMA.fullmatch(text):
        return None
    sign = 1 if found["sign"] in ("", "+") else -1
    if found["infinite"]:
        return sign * inf, inf
    if found["top"]:
        return sign * float(found["top"]) / float(found["bottom"]), inf
    number = sign * float(found["digits"].replace(",", "."))
    written_decimals = len(found["decimals"] or "")
    exponent = float(found["exponent"] or 0)
    decimals = max(0, written_decimals - exponent)
    if found["percent"]:
        return number / 100, decimals + 2
    return number, decimals


def number_in(text: str) -> float | None:
    found = number_and_decimals(text)
    return found[0] if found else None


def with_decimal_points(texts: list[str]) -> list[str]:
    """Beside a clear decimal comma, as in 0,5, the comma in 1,250 is a decimal comma too."""
    if not any("," in text and number_and_decimals(text) for text in texts):
        return texts
    if unclear := next(filter(_UNCLEAR_POINT.fullmatch, texts), None):
        raise GridRLError(
            f"Beside numbers with a decimal comma, the point in {quote(unclear)} could mark "
            "thousands. Write it without a point."
        )
    return [text.replace(",", ".") if NUMBER.fullmatch(text) else text for text in texts]


def filled_lines(text: str) -> list[str]:
    lines = unwrapped(text).splitlines()
    return [line for line in lines if line.strip(" ") and not is_ruled(with_hyphens(line))]


def table_rows(table: Any, separator: str | None = None) -> RawRows:
    """The rows of some text, or of a data frame with its header and index."""
    if not isinstance(table, str):
        frame = table.reset_index(allow_duplicates=True).astype(object)
        filled = frame.where(frame.notna(), "")
        return [list(frame.columns), *filled.to_numpy().tolist()]
    lines = filled_lines(table)
    separator = separator or separator_of(lines) or " "
    return [split(line, separator) for line in lines]


def table_text(rows: Iterable[Iterable[object]]) -> str:
    """As CSV. Any mark that `table_rows` could take for the separator is put in quotes."""
    lines = []
    for row in rows:
        texts = ["" if entry is None else str(entry) for entry in row]
        entries = [quoted(text) if _NEEDS_QUOTES.search(text) else text for text in texts]
        lines.append(",".join(entries) + "\n")
    return "".join(lines)


def quoted(text: str) -> str:
    """In double quotes, as in a CSV."""
    return '"' + text.replace('"', '""') + '"'


def is_ruled(line: str) -> bool:
    """Whether a line is like the one under a Markdown table's header."""
    if not set(line) <= set("-+|:= "):
        return False
    return re.search(r"---|:-|-:|\|--?\|", line) is not None


def _separates(mark: str, line: str) -> bool:
    words = _QUOTED_OR_PAIR.sub("_", line).strip().split(" ")
    if len(words) == 1:
        return mark in words[0]
    # Where spaces separate the entries, as in "1 -0,5", a number's comma is a decimal comma.
    return any(mark in word and not NUMBER.fullmatch(word) for word in words)


def separator_of(lines: list[str], excluded: Collection[str] = ()) -> str | None:
    """The mark that separates the entries in at least half of the lines, or a tab in any line."""
    for mark in SEPARATORS:
        if mark in excluded:
            continue
        count = sum(_separates(mark, line) for line in lines)
        needed = 1 if mark == "\t" else max(1, len(lines) / 2)
        if count >= needed:
            return mark
    return None


def _in_quotes(found: re.Match[str]) -> str:
    pair = found[1]
    return f'"{pair}"' if pair else found[0]


def split(line: str, separator: str) -> list[str]:
    """A line's entries. A pair such as (1, 2) is one entry, with quotes or without."""
    if separator in " |":
        line = line.strip().removeprefix(separator).removesuffix(separator)
    line = _QUOTED_OR_PAIR.sub(_in_quotes, line)
    try:
        entries = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise GridRLError(f"{quote(line)} cannot be read as a row: {error}.") from None
    if separator == "|":
        entries = [_EMPHASIS.sub(r"\2", entry.strip()) for entry in entries]
    return [_plain_entry(entry) for entry in entries]


def _plain_entry(entry: str) -> str:
    """A number gets a plain minus sign. Any other text keeps its dashes."""
    text = _GUARD.sub("", entry.strip())
    hyphenated = with_hyphens(text)
    if hyphenated != text and NUMBER.fullmatch(hyphenated):
        return hyphenated
    return text


def as_text(entry: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula. `split` takes it off."""
    if not isinstance(entry, str) or _NEGATIVE_NUMBER.fullmatch(entry):
        return entry
    guarded = f"'{entry}"
    return guarded if _GUARD.match(guarded) else entry


def nested(source: str) -> list[Any]:
    """The words and quoted texts of a list as code writes it, nested as its brackets are."""
    open_lists: RawRows = [[]]  # the innermost is last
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


def list_rows(text: str) -> RawRows:
    """A row for each innermost pair of square brackets, as Python and NumPy print them."""
    if "..." in text:
        raise GridRLError('NumPy left part of this array out, as "...". Print array.tolist().')
    if "{" in text:
        raise GridRLError("A printed dict cannot be read. Give the dict itself, or a table.")
    plain = re.sub(r"\bnp\.\w+\(", "", cleaned(text))  # NumPy prints 1.0 as np.float64(1.0)
    rows = []
    for inside_brackets in re.findall(r"\[([^\[\]]*)\]", plain):
        entries = re.findall(r"""'[^']*'|"[^"]*"|[^\s,()]+""", inside_brackets)
        rows.append([entry.strip("'\" ") for entry in entries])
    return rows


def unquoted(token: str) -> str:
    """The text inside 'a', "a" or b'a'. A token with no quotes is left as it is."""
    if token[-1] in "'\"":
        return token.removeprefix("b")[1:-1]
    return token


def column_names(header: Sequence[object], aliases: Mapping[str, str]) -> list[str]:
    """Each column's own name, whatever its case, spacing or alias: Next_State is nextstate."""
    names = []
    for heading in header:
        name = str(heading).lower()
        name = re.sub("[′’]", "'", name)
        name = re.sub(r"[\s_]", "", name)
        names.append(aliases.get(name, name))
    return names


def columns_of(names: list[str], rows: RawRows, wanted: Collection[str]) -> RawRows:
    """The wanted columns of the rows under a header. A column that the header lacks is empty."""
    for name in wanted:
        if names.count(name) > 1:
            raise GridRLError(f"Two columns mean {quote(name)}. Keep one of them.")
    for number, row in enumerate(rows, 1):
        if any(entry != "" for entry in row[len(names) :]):
            raise GridRLError(f"Row {number} has more entries than the header has names.")
    chosen = []
    for row in rows:
        by_name = dict(zip(names, row, strict=False))
        chosen.append([by_name.get(name, "") for name in wanted])
    return chosen
