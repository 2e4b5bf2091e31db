"""One list to draw. A mark is a note on its state's row, and brings that row to the top."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gridrl.charts import palette, template
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.named.list_spec import FEWEST_ROWS, LIST
from gridrl.charts.named.scene import NamedScene
from gridrl.charts.overlay import NUMBERED_PAIRS
from gridrl.charts.palette import LegendEntry
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, Move, State, Transition

MOST_CHIPS, CHIP_BUDGET = 6, 16_000  # estimates in a row, and in the whole list
NOTE_SHARE = 0.17  # of the width
CHOSEN, NEXT, OTHER = range(3)  # the order of the rows that have notes


class Note(NamedTuple):
    state: State
    rank: int
    colour: str = ""  # of an outline
    text: str = ""
    frame: int | None = None  # None for all


class ListScene(NamedScene):
    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        super().__init__(world, title, seen)
        self._notes: list[Note] = []

    def legend(self) -> list[LegendEntry]:
        return [LegendEntry(palette.WALL, "A terminal state")] * self.world.model.can_end

    def _note(
        self, state: State, rank: int, colour: str = "", text: str = "", **fields: Any
    ) -> None:
        if state is not None:
            self._notes.append(Note(state, rank, colour, text, fields.get("first")))

    def mark(self, state: State, **fields: Any) -> None:
        self._note(state, OTHER, text="●", first=fields.get("first"))

    def outline(self, state: State, colour: str = palette.ACCENT, **fields: Any) -> None:
        self._note(state, CHOSEN, colour, **fields)

    def shade(self, state: State) -> None:
        self._note(state, NEXT, text="●")

    def agent(self, state: State) -> None:
        self._note(state, CHOSEN, palette.ACCENT, "agent")

    def move(self, move: Move, **fields: Any) -> None:
        """The latest moves come first, each with its action."""
        self._notes.insert(0, Note(move.state, OTHER, text=move.action))
        self._note(move.arrival, OTHER)

    def step(self, move: Move, **fields: Any) -> None:
        """Only the steps of the frame itself, and not the trail behind them."""
        if "last" in fields:
            self._note(move.state, NEXT, **fields)
            self._note(move.arrival, NEXT, **fields)

    def reward_tag(self, move: Move, **fields: Any) -> None:
        self._note(move.state, NEXT, text=f"r {number(move.reward, 3, '+')}", **fields)

    def answer(self, state: State, action: str, text: str) -> None:
        self._note(state, CHOSEN, palette.ACCENT, f"{text} {action}".strip())

    def chances(
        self, state: State, chances: Mapping[State, float], action: int | None = None
    ) -> None:
        self.outline(state)
        for to in sorted(chances, key=chances.__getitem__, reverse=True):
            self._note(to, NEXT, palette.ROLES["goal"], f"p {number(chances[to], 2)}")

    def branches(self, state: State, transitions: Sequence[Transition], action: int) -> None:
        chances: dict[State, float] = {}
        for probability, arrival, *_ in transitions:
            chances[arrival] = chances.get(arrival, 0) + probability
        self.chances(state, chances)

    def queue(self, pairs: Sequence[tuple[State, str]], **fields: Any) -> None:
        for place, (state, action) in enumerate(pairs[:NUMBERED_PAIRS], 1):
            self._note(state, OTHER, text=f"{place}. {action}", **fields)

    def _notes_by_frame(self, frames: int) -> list[dict[str, list[Any]]]:
        """A state's notes are merged: it keeps its first rank, colour and text."""
        found: list[dict[str, list[Any]]] = [{} for _ in range(frames)]
        for rank, note in enumerate(sorted(self._notes, key=lambda note: note.rank)):
            for notes in found if note.frame is None else [found[note.frame]]:
                merged = notes.setdefault(str(self._place[note.state]), [rank, "", ""])
                merged[1:] = merged[1] or note.colour, merged[2] or note.text
        return found

    def _chips(self) -> dict[str, Any]:
        """Where a row has no room for all its actions: the highest, and any that is highlighted."""
        rows, shape = self._estimates, self.world.model.allowed.shape
        s, a = rows.state.to_numpy(), rows.action.to_numpy()
        highest = np.full(shape, -np.inf)
        np.maximum.at(highest, (s, a), np.nan_to_num(rows.q.to_numpy(), nan=-1e308))
        most = np.clip(CHIP_BUDGET // shape[0], 1, MOST_CHIPS)
        kept = np.zeros(shape, bool)
        kept[s, a] = (-highest).argsort(kind="stable").argsort()[s, a] < most
        if "colour" in rows:
            kept[s[rows.colour != ""], a[rows.colour != ""]] = True
        rows, s, a = rows[kept[s, a]], s[kept[s, a]], a[kept[s, a]]
        counts = kept.sum(axis=1)
        table = self._estimate_table(rows) | {
            "index": self.world.slots[s].astype(np.int32),
            "slot": (kept.cumsum(axis=1)[s, a] - 1).astype(np.int16),
            "slots": counts.clip(min(most, counts.max()))[s].astype(np.int16),
        }
        # A terminal state needs an entry too, or the rows below it would be numbered wrongly.
        ends = np.setdiff1d(np.arange(len(self._names)), table["index"]) if len(rows) else []
        blanks = {"index": ends, "state": self._names[ends], "first": 0.0, "last": 1e9, "slots": 0}
        if not len(ends):
            return table
        padded = pd.concat([pd.DataFrame(table), pd.DataFrame(blanks)], ignore_index=True)
        return dict(padded.astype({"state": "category"}).items())

    def figure(self, *, captions: Sequence[Caption] = (), opening: int = -1) -> Figure:
        states, count = self._state_table(), len(self._names)
        states["index"] = np.arange(count, dtype=np.int32)
        allowed = self.world.model.allowed
        if self.world.model.has_choice.any() and not (len(self._weights) or len(self._estimates)):
            states["offered"] = self._in_words(allowed & self._visible[self.world.slots, None])
        has_notes = "d0" in states or any(note.text for note in self._notes)
        settings = self.params | {
            "count": count,
            "notes": self._notes_by_frame(len(captions) or 1),
            "note_share": NOTE_SHARE * has_notes,
        }
        if count > FEWEST_ROWS:
            search = {"input": "search", "name": "Find", "placeholder": "a state"}
            scroll = {"input": "range", "name": "Scroll", "min": 0, "max": count, "step": 1}
            settings |= {
                "search": {"value": "", "bind": search},
                "scroll": {"value": 0, "bind": scroll},
            }
        data = {"states": states, "estimates": self._chips()}
        return template.filled(LIST, self.title, settings, data, captions, opening)
