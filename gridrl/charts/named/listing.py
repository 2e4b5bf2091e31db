"""A scene on a list. A mark is a note on its state's row, and brings that row to the top."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from gridrl.charts import palette
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.marks import ALWAYS, Dot, During, Outcome, Tag
from gridrl.charts.named.list_spec import FEWEST_ROWS, LIST
from gridrl.charts.named.scene import NamedScene
from gridrl.charts.overlay import ColumnTable
from gridrl.charts.palette import LegendEntry
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, Move, State

MOST_CHIPS = 6  # in a row. A chip is a small box with an estimate.
CHIP_BUDGET = 16_000  # for the whole list
NOTE_SHARE = 0.17  # of the width
CHOSEN, NEXT, OTHER = range(3)  # the groups of notes, in the order of their rows


class Note(NamedTuple):
    state: State
    group: int
    during: During = ALWAYS
    colour: str = ""  # of an outline
    text: str = ""


class RowNote(NamedTuple):
    """All of one state's notes in one frame, as the browser reads them."""

    rank: int
    colour: str
    text: str


class ListScene(NamedScene):
    def __init__(self, world: AnyWorld, title: str, seen: set[State] | None) -> None:
        super().__init__(world, title, seen)
        self._notes: list[Note] = []

    def legend(self) -> list[LegendEntry]:
        if self.world.model.can_end:
            return [LegendEntry(palette.WALL, "A terminal state")]
        return []

    # Marks

    def _add(self, note: Note) -> None:
        if note.state is not None:  # an end with no name has no row
            self._notes.append(note)

    def _draw_box(self, state: State, colour: str, during: During, filled: bool) -> None:
        if filled:
            self._add(Note(state, NEXT, during, text="●"))
        else:
            self._add(Note(state, CHOSEN, during, colour))

    def _draw_dot(self, state: State, dot: Dot, during: During) -> None:
        if dot.name:
            self._add(Note(state, CHOSEN, during, text=dot.name))
        else:
            self._add(Note(state, OTHER, during, text="●"))

    def _draw_tag(self, state: State, action: str, tag: Tag, during: During) -> None:
        self._add(Note(state, CHOSEN, during, tag.fill, f"{tag.text} {action}".strip()))

    def _draw_reward(self, move: Move, tag: Tag, during: During) -> None:
        self._add(Note(move.state, NEXT, during, text=f"r {tag.text}"))

    def _draw_waiting(self, state: State, action: str, tag: Tag, during: During) -> None:
        if tag.text:
            self._add(Note(state, OTHER, during, text=f"{tag.text}. {action}"))

    def _draw_move(self, move: Move, opacity: float, during: During, among_numbers: bool) -> None:
        if not among_numbers:  # in a walk, the latest moves come first
            self._notes.insert(0, Note(move.state, OTHER, during, text=move.action))
            self._add(Note(move.arrival, OTHER, during))
        elif during.is_one_frame:  # the frame's own step, and not the trail behind it
            self._add(Note(move.state, NEXT, during))
            self._add(Note(move.arrival, NEXT, during))

    def _draw_outcomes(
        self, state: State, action: str, outcomes: Sequence[Outcome], among_numbers: bool
    ) -> None:
        """The likeliest arrival comes first."""
        chances = defaultdict[State, float](float)
        for outcome in outcomes:
            chances[outcome.arrival] += outcome.probability
        for arrival in sorted(chances, key=lambda place: chances[place], reverse=True):
            text = f"p {number(chances[arrival], 2)}"
            self._add(Note(arrival, NEXT, colour=palette.ROLES["goal"], text=text))

    # The figure

    def figure(self, *, captions: Sequence[Caption] = (), opening: int = -1) -> Figure:
        model = self.world.model
        count = len(self._names)
        states = self._state_table()
        states["index"] = np.arange(count, dtype=np.int32)
        shows_actions = len(self._weights) > 0 or len(self._estimates) > 0
        if model.has_choice.any() and not shows_actions:
            is_visible = self._visible[self.world.places.slots]
            states["offered"] = self._in_words(model.allowed & is_visible[:, None])

        # The column of notes also holds the changes of the values.
        needs_column = len(self._changes) > 0 or any(note.text for note in self._notes)
        self.params["note_share"] = NOTE_SHARE if needs_column else 0.0
        self.params["notes"] = self._notes_by_frame(len(captions) or 1)
        self.params["count"] = count
        if count > FEWEST_ROWS:
            search = {"input": "search", "name": "Find", "placeholder": "a state"}
            scroll = {"input": "range", "name": "Scroll", "min": 0, "max": count, "step": 1}
            self.params["search"] = {"value": "", "bind": search}
            self.params["scroll"] = {"value": 0, "bind": scroll}
        return self._filled(LIST, {"states": states, "estimates": self._chips()}, captions, opening)

    def _notes_by_frame(self, frames: int) -> list[dict[str, list[int | str]]]:
        """A frame's notes are by the place's index. A place keeps its first colour and text."""
        by_frame: list[dict[str, RowNote]] = [{} for _ in range(frames)]
        for rank, note in enumerate(sorted(self._notes, key=lambda note: note.group)):
            index = str(self._place_index[note.state])
            for row_notes in by_frame[int(note.during.first) : int(note.during.last)]:
                earlier = row_notes.get(index, RowNote(rank, "", ""))
                colour = earlier.colour or note.colour
                text = earlier.text or note.text
                row_notes[index] = RowNote(earlier.rank, colour, text)
        return [_as_lists(row_notes) for row_notes in by_frame]

    def _pairs_with_chips(self, most: int) -> Array:
        """By (state, action): each state's highest estimates, and any that is highlighted."""
        estimates = self._estimates
        s = estimates.state.to_numpy()
        a = estimates.action.to_numpy()
        shape = self.world.model.allowed.shape
        highest = np.full(shape, -np.inf)  # over all the frames
        np.maximum.at(highest, (s, a), np.nan_to_num(estimates.q.to_numpy(), nan=-1e308))
        ranks = (-highest).argsort(kind="stable").argsort()  # 0 for a state's highest

        has_chip = np.zeros(shape, bool)
        has_chip[s, a] = ranks[s, a] < most
        if "colour" in estimates:
            is_highlighted = estimates.colour != ""
            has_chip[s[is_highlighted], a[is_highlighted]] = True
        return has_chip

    def _chips(self) -> ColumnTable | pd.DataFrame:
        """The estimates. A row is divided into `slots`, and each chip has its own `slot`."""
        most = int(np.clip(CHIP_BUDGET // self.world.model.n_states, 1, MOST_CHIPS))
        has_chip = self._pairs_with_chips(most)
        shown = self._estimates[has_chip[self._estimates.state, self._estimates.action]]
        s = shown.state.to_numpy()
        a = shown.action.to_numpy()
        counts = has_chip.sum(axis=1)
        fewest_slots = min(most, counts.max())  # so that the chips of most rows line up
        places = self.world.places.slots[s].astype(np.int32)
        table = self._estimate_table(shown) | {
            "index": places,
            "slot": (has_chip.cumsum(axis=1)[s, a] - 1).astype(np.int16),
            "slots": counts.clip(min=fewest_slots)[s].astype(np.int16),
        }
        if shown.empty:
            return table

        # A terminal state needs an entry too, or the rows below it would be numbered wrongly.
        ends = np.setdiff1d(np.arange(len(self._names)), places)
        blanks = {"index": ends, "state": self._names[ends], "slots": 0, **ALWAYS._asdict()}
        padded = pd.concat([pd.DataFrame(table), pd.DataFrame(blanks)], ignore_index=True)
        return padded.astype({"state": "category", "index": np.int32})


def _as_lists(row_notes: dict[str, RowNote]) -> dict[str, list[int | str]]:
    """A chart's specification holds only JSON's own types."""
    return {index: [note.rank, note.colour, note.text] for index, note in row_notes.items()}
