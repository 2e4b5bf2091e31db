"""Answers that name each state, as people write them: "cool: 3.5", or "Q(cool, slow) = 2.75"."""

import re
from typing import Any

from gridrl.reading import cleaned, number_in, table_rows
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.names import loosely
from gridrl.worlds.numbering import PlaceReader

# A run of spaces is tried only from its start, or a long one would take quadratic time.
_GIVES = re.compile(r"(?:(?<!\s)\s+)?(?:[:=→≈]|->)\s*")
_NEXT_ENTRY = re.compile(r"[;,]\s*(?=(?:[^;,:=()]|\([^()]{0,130}\)){1,130}[:=])")
_FUNCTION = re.compile(r"[^\W\d][^\s(]*\((.*)\)")  # V*(cool)

Line = tuple[str, list[str]]  # a label, and what follows it


def named_entries(text: str, world: AnyWorld, of: str) -> list[tuple[Any, Any]]:
    """Each state's label with its entry, or none if the lines do not begin with names."""
    place_of = PlaceReader(world)
    width = len(world.actions) if of == "q" else 1
    lines = _tabled(text, place_of, width) if not world.places.form_a_map else []
    found: list[tuple[Any, Any]] = []
    for label, parts in lines or _assigned(text, place_of):
        state, comma, action = label.rpartition(",")
        if of != "q":
            found.append((label, " ".join(parts)))
        elif (
            comma
            and loosely(label) not in place_of.names
            and loosely(action) in world.names.aliases
        ):
            found.append((state, {action: " ".join(parts)}))
        elif (
            parts[1:]
            and number_in(parts[0]) is None
            and loosely(" ".join(parts[:-1])) in world.names.aliases
        ):
            found.append((label, {" ".join(parts[:-1]): parts[-1]}))
        else:  # a number for each action, or for each that the state allows
            s = world.places.state_index.get(place_of(label))
            allowed = [] if s is None else [world.names.actions[a] for a in world.model.actions[s]]
            fits = len(parts) == len(allowed)
            found.append((label, dict(zip(allowed, parts, strict=True)) if fits else parts))
    return found


def _assigned(text: str, place_of: PlaceReader) -> list[Line]:
    lines = cleaned(text).strip().strip("{}").splitlines()
    found = []
    for item in (item for line in lines for item in _NEXT_ENTRY.split(line)):
        *labels, entry = _GIVES.split(item.strip(" ,;"))
        if labels and entry:
            label = ":".join(labels)
            if loosely(label) not in place_of.names:
                label = label[1:-1] if label[:1] in ("'", '"') else label
                label = inner[1] if (inner := _FUNCTION.fullmatch(label)) else label
            found.append((label, re.split(r"[;,]?\s+|;", entry.strip("\"'"))))
    named = {
        loosely(each)
        for label, _ in found
        for each in (label, f"({label})", label.rpartition(",")[0])
    }
    return found if named & place_of.names.keys() else []


def _tabled(text: str, place_of: PlaceReader, width: int) -> list[Line]:
    """A row of numbers has a label only if it is one too long to have none."""
    rows, found = [row for row in table_rows(text) if any(row)], []
    for row in rows:
        ends = [
            end
            for end in range(1, min(len(row), 9))
            if loosely("".join(row[:end])) in place_of.names
        ]
        if not ends or any(_GIVES.search(entry) for entry in row[ends[-1] :]):
            continue
        end = ends[0] if number_in(row[0]) is not None else ends[-1]
        label, rest = " ".join(row[:end]), row[end:]
        if number_in(label) is None or (len(rest) == width and len(rows) > 1):
            found.append((label, rest))
    return found if 2 * len(found) > len(rows) else []
