"""Answers that name each state, as people write them: "cool: 3.5", or "Q(cool, slow) = 2.75".

A line is not split first. Its beginning is looked up among the world's own names, the longest
first, so a name may hold any mark.
"""

import re
from itertools import islice
from typing import NamedTuple

from gridrl.checking.labels import Labelled
from gridrl.errors import GridRLError, quote
from gridrl.reading import filled_lines, number_in, split
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.numbering import PlaceReader, allowed_in, name_in_piece, names_in

TITLE_LINES = 10
SPARE_CHARACTERS = 24  # in a label, for quotes, brackets and the name of a function
SPARE_ITEMS = 2000  # for states that the world leaves out

_GIVES = r"[:=→≈]|->"
_AFTER_LABEL = re.compile(rf" *(?P<gives>{_GIVES}) *| *(?P<mark>[,;|\t]) *| +")
_BETWEEN_ITEMS = re.compile(r"[;,] *| +")
_BETWEEN_NAMED_ENTRIES = re.compile(r"[;,] *(?=[^;,:=]{1,130}[:=])")
_BETWEEN_ENTRIES = re.compile(r" *[;|\t] *|,? +")
_BETWEEN_HEADINGS = re.compile(r"\s*[,;|]\s*|\s+")
_FUNCTION = re.compile(r"[^\W\d][^\s(\[]*[(\[](.*)[)\]]")  # V*(cool), or V[cool]
_SUBSCRIPT = re.compile(r"[VQvq]\*?_?(.+)")  # V_cool, or V3
_TWO_NUMBERS = re.compile(r"\d\s+\d")
_NUMPY_NUMBER = re.compile(r"\bnp\.\w+\(([^()]*)\)")  # NumPy prints 1.0 as np.float64(1.0)


class _Label(NamedTuple):
    state: str
    action: str | None


class _Start(NamedTuple):
    """An item's label, and where its entries begin in the line."""

    label: _Label
    position: int
    mark: str | None  # what follows the label in a table's row. None for a sign such as : or =.


def named_entries(text: str, world: AnyWorld, of: str) -> list[Labelled]:
    """Each state's label with its entries. The list is empty if no line begins with a name."""
    whole = "\n".join(filled_lines(_NUMPY_NUMBER.sub(r"\1", text))).strip()
    if whole.startswith("{") and whole.endswith("}"):  # a printed dict
        whole = whole[1:-1]
    lines = [line.strip(" ").removeprefix("|").removesuffix("|") for line in whole.splitlines()]
    lines = [line.strip(" ") for line in lines if line.strip(" \t,;|")]
    return _Reader(world, of, has_several_lines=len(lines) > 1).read(lines)


class _Reader:
    def __init__(self, world: AnyWorld, of: str, has_several_lines: bool) -> None:
        self._world = world
        self._of = of
        self._has_several_lines = has_several_lines
        self._place_of = PlaceReader(world)
        self._most_items = len(world.places) * len(world.actions) + SPARE_ITEMS
        longest_state = max(map(len, self._place_of.names))
        longest_action = max(map(len, world.names.aliases))
        # The names have no spaces here, and a label may have many.
        self._longest_label = 2 * (longest_state + longest_action) + SPARE_CHARACTERS
        self._columns: list[str] | None = None  # the actions, in the order of a header
        self._found: list[Labelled] = []

    def read(self, lines: list[str]) -> list[Labelled]:
        title: list[str] = []
        for line in lines:
            if not self._found and (columns := self._header(line)):
                self._columns = columns
            elif start := self._start(line, 0):
                self._read_items(line, start)
            elif self._found:
                raise self._unknown(line)
            elif len(title) == TITLE_LINES:
                return []
            else:
                title.append(line)
        if self._found:
            self._check_title(title)
        elif len(title) > 1 and all(re.search("[:=] *[^ []", line) for line in title):
            raise self._unknown(title[0])  # every line has a label, and none is known
        return self._found

    def _header(self, line: str) -> list[str] | None:
        """The actions, if the line names each once. A word over the states may come first."""
        aliases = self._world.names.aliases
        if self._of == "values" or self._columns or not self._has_several_lines:
            return None
        without_corner = _BETWEEN_HEADINGS.split(line, maxsplit=1)[-1]
        for text in (line, without_corner):
            names = [aliases[name] for name in names_in(text, aliases, _BETWEEN_HEADINGS) or []]
            is_header = len(names) > 1 and sorted(names) == sorted(self._world.names.actions)
            if is_header and (text == line or not self._start(line, 0)):
                return names
        return None

    def _check_title(self, title: list[str]) -> None:
        """A line above the entries is dropped only if it cannot have been meant as one of them."""
        world = self._world
        labels = [label for label, _ in self._found if not self._place_of.is_left_out(label)]
        is_complete = set(world.nonterminal) <= set(map(self._place_of, labels))
        for line in title:
            words = _BETWEEN_HEADINGS.split(line)
            if self._of == "q" and any(word in world.names.actions for word in words):
                raise GridRLError(
                    f"The line {quote(line)} must start with a state, or list each action once. "
                    f"The actions are {', '.join(world.names.actions[:12])}."
                )
            last_word = _AFTER_LABEL.sub(" ", line).rpartition(" ")[-1]
            has_entry = number_in(last_word) is not None or last_word in world.names.actions
            if has_entry and not is_complete:
                raise self._unknown(line)

    def _unknown(self, line: str) -> GridRLError:
        names = self._world.names
        states = names.list_of(self._world.nonterminal, most=5)
        beginning = (
            f"a {names.noun} and one of its actions" if self._of == "q" else f"a {names.noun}"
        )
        return GridRLError(
            f"The line {quote(line)} must give {beginning}, and then your answer for it. The "
            f"{names.noun}s are {states}."
        )

    # Labels

    def _start(self, line: str, position: int) -> _Start | None:
        """The longest label that begins at this position."""
        ends = list(_AFTER_LABEL.finditer(line, position, position + self._longest_label))
        for end in reversed(ends):
            is_given = bool(end["gives"])
            if not is_given and (position > 0 or self._world.places.form_a_map):
                continue
            text = line[position : end.start()]
            label = self._label(text, is_given)
            if label is None:
                continue
            start = _Start(label, end.end(), None if is_given else end["mark"] or " ")
            if is_given or self._is_labelled_row(text, start, line):
                return start
        return None

    def _is_labelled_row(self, text: str, start: _Start, line: str) -> bool:
        """A row of numbers has a label only if it is too long to have none."""
        entries = line[start.position :]
        if not entries or (re.search(_GIVES, entries) and self._of != "policy"):
            return False
        is_action_too = self._of == "policy" and name_in_piece(text, self._world.names.aliases)
        if is_action_too and not self._has_several_lines:
            return False  # a list of actions, the first of which is also a state's name
        first_cell = _BETWEEN_HEADINGS.split(text)[0]
        if number_in(first_cell) is None or start.label.action is not None:
            return True
        is_by_action = self._of == "q" or self._columns
        width = len(self._world.actions) if is_by_action else 1
        return self._has_several_lines and len(_parts(entries, start.mark)) == width

    def _label(self, text: str, is_given: bool) -> _Label | None:
        unmarked = text.removeprefix("'").removeprefix("- ")  # a spreadsheet's guard, or a bullet
        texts = [text, unmarked]
        if function := _FUNCTION.fullmatch(unmarked) or _SUBSCRIPT.fullmatch(unmarked):
            texts.append(function[1])
        for candidate in texts:
            state = self._state(candidate)
            pair = self._pair(candidate, ",", is_given)
            if state and pair:
                raise GridRLError(
                    f"{quote(text)} is a state, and also a state with an action. "
                    "Put the state's name in double quotes."
                )
            if state:
                return _Label(state, None)
            if pair := pair or self._pair(candidate, " \t;|", is_given):
                return pair
        return None

    def _state(self, text: str) -> str | None:
        """A tuple may be written without its brackets."""
        for candidate in (text, f"({text})"):
            if name := name_in_piece(candidate, self._place_of.names):
                return None if self._joins_numbers(candidate, name) else name
            if self._place_of.is_left_out(candidate):
                return candidate
        if text.lower() == "terminal":
            return text
        return None

    def _joins_numbers(self, text: str, name: str) -> bool:
        """Names are looked up without their spaces, but "capital 1 0" is not capital 10."""
        own_name = self._world.names.of(self._place_of.names[name])
        return bool(_TWO_NUMBERS.search(text)) and not _TWO_NUMBERS.search(own_name)

    def _pair(self, text: str, marks: str, is_given: bool) -> _Label | None:
        """A state and an action, with one of the marks between them."""
        if self._of != "q":
            return None
        aliases = self._world.names.aliases
        for cut in reversed(range(len(text))):
            if text[cut] not in marks:
                continue
            action = name_in_piece(text[cut + 1 :], aliases)
            # In a table's row, a number after the state is an entry.
            if action is None or (not is_given and number_in(action) is not None):
                continue
            if state := self._state(text[:cut]):
                return _Label(state, aliases[action])
        return None

    # Entries

    def _read_items(self, line: str, first: _Start) -> None:
        """A line may hold several items, as in "cool = 3.5, warm = 2.5"."""
        start: _Start | None = first
        while start:
            end, next_start = self._next_item(line, start)
            self._found.append(self._item(start, line[start.position : end]))
            if len(self._found) > self._most_items:
                raise GridRLError("The answer has too many entries for this world.")
            start = next_start

    def _next_item(self, line: str, start: _Start) -> tuple[int, _Start | None]:
        """Where this item ends, and the item that follows it on the line."""
        if start.mark is None:
            most_marks = len(self._world.actions) + 20
            for between in islice(_BETWEEN_ITEMS.finditer(line, start.position), most_marks):
                is_in_quotes = line.count('"', start.position, between.start()) % 2 == 1
                following = None if is_in_quotes else self._start(line, between.end())
                if following and (following.label.action is None) == (start.label.action is None):
                    return between.start(), following
        return len(line), None

    def _item(self, start: _Start, text: str) -> Labelled:
        state, action = start.label
        is_one_entry = action is not None or (self._of != "q" and not self._columns)
        if is_one_entry:
            entry = text.strip(" \t,;")
            if self._of != "policy":
                entry = entry.strip("\"'")
            return state, entry if action is None else {action: entry}

        if re.search("[:=]", text):  # as in "cool: slow = 2.75, fast = 3.5"
            return state, _by_named_action(text)
        parts = _parts(text, start.mark)
        actions = self._columns or self._allowed_actions(state)
        if not any(parts[len(actions) :]) and len(parts) >= len(actions):
            return state, dict(zip(actions, parts, strict=False))
        if len(parts) == len(self._world.actions):
            return state, dict(zip(self._world.names.actions, parts, strict=True))
        if (
            self._place_of.is_left_out(state)
            or self._place_of(state) not in self._world.nonterminal
        ):
            return state, parts
        raise GridRLError(
            f"{quote(text)} is not one number for each of {', '.join(actions[:12])}, in that order."
        )

    def _allowed_actions(self, state: str) -> list[str]:
        world = self._world
        place = self._place_of.names.get(state)
        if place not in world.places.state_index:
            return list(world.names.actions)
        return allowed_in(world, place)


def _by_named_action(text: str) -> dict[str, str]:
    entries = {}
    for item in _BETWEEN_NAMED_ENTRIES.split(text.strip(" ,;{}")):
        name, _, entry = item.replace(":", "=").rpartition("=")
        action = name.strip(" '\"")
        if action in entries:
            raise GridRLError(f"The line gives {quote(action)} twice. Keep one of them.")
        entries[action] = entry
    return entries


def _parts(text: str, mark: str | None) -> list[str]:
    """The entries after a label. In a table's row, the mark after the label separates them all."""
    if mark and mark != " ":
        return split(text, mark)
    parts: list[str] = []
    for part in _BETWEEN_ENTRIES.split(text.strip(" ,;[]()")):
        if number_in(part) is None:
            parts += part.split(",")
        else:
            parts.append(part)  # any comma is a decimal comma
    return parts
