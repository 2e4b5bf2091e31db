"""A scene on a list. A mark is a note on its state's row."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gridrl.charts import palette
from gridrl.charts.figure import Caption, Figure
from gridrl.charts.marks import ALWAYS, Dot, During, Outcome, Tag
from gridrl.charts.named.list_figure import Notes, list_figure
from gridrl.charts.named.listable import ListableScene
from gridrl.charts.palette import LegendEntry
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, Move, State

CHOSEN, NEXT, OTHER = range(3)  # the groups of notes, from the most important


class Note(NamedTuple):
    state: State
    group: int
    during: During = ALWAYS
    colour: str = ""  # of an outline
    text: str = ""


class ListScene(ListableScene):
    shows_travel = False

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
        notes = self._notes_by_frame(len(captions) or 1)
        return self._listable(list_figure([self._part()], captions, opening, notes))

    def _notes_by_frame(self, frames: int) -> Notes:
        """A place keeps its first colour and its first text."""
        by_frame: list[dict[str, list[str]]] = [{} for _ in range(frames)]
        for note in sorted(self._notes, key=lambda note: note.group):
            index = str(self._place_index[note.state])
            for row_notes in by_frame[int(note.during.first) : int(note.during.last)]:
                colour, text = row_notes.get(index, ("", ""))
                row_notes[index] = [colour or note.colour, text or note.text]
        return by_frame
