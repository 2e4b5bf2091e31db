"""An answer that is a whole table: values, Q or a policy."""

from itertools import compress
from typing import ClassVar

import numpy as np

from gridrl.checking.answers import Answer, read_answer
from gridrl.checking.boxes import Box, by_state, count_boxes, lines_of_boxes
from gridrl.checking.forms import how_to_write
from gridrl.checking.marking import Precision, right_tables, wrong_entries
from gridrl.checking.verdict import mark_table
from gridrl.course.drawing import Drawing
from gridrl.course.forms.base import STATES_NAMED, Inputs, Key, Mark, Store
from gridrl.course.forms.numbers import Numeric, in_full, mark_of
from gridrl.errors import GridRLError, errors_at
from gridrl.experiments.arithmetic import entry_name
from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.wording import listed, number
from gridrl.worlds.numbering import written_name

MOST_BOXES = 200  # a larger table is pasted


class Table(Numeric):
    """An answer from the boxes has a line for each box: its label, a tab, and what the box holds.

    Any other text is a table that was pasted, and is read as `check` reads it.
    """

    kind: ClassVar[str]  # "values", "q" or "policy"
    noun: ClassVar[str]  # for the title of the answer's figure

    @lazy
    def _lines(self) -> list[list[Box | None]]:
        world = self.source.shown_world
        if count_boxes(world, self.kind) > MOST_BOXES:
            return []
        return lines_of_boxes(world, self.kind)

    @lazy
    def _boxes(self) -> dict[str, Box]:
        """By the label that an answer stores."""
        return {self._stored_label(box): box for line in self._lines for box in line if box}

    def _stored_label(self, box: Box) -> str:
        state = self.source.shown_world.names.stored(box.state)
        return state if box.action is None else f"{state}, {box.action}"

    def _in_boxes(self, answer: str) -> dict[Box, str] | None:
        """What each box holds, or None if the answer did not come from the boxes."""
        texts = {}
        for line in answer.splitlines():
            label, _, text = line.partition("\t")
            if label not in self._boxes or line.count("\t") != 1 or self._boxes[label] in texts:
                return None
            texts[self._boxes[label]] = text
        return texts

    def draw(self, inputs: Inputs, answer: str, store: Store) -> None:
        hint = how_to_write(self.source.shown_world, self.kind)
        texts = self._in_boxes(answer)
        if texts is None or not self._boxes:
            inputs.paragraph(answer, store, hint)
            return

        def store_box(box: Box, text: str) -> None:
            texts[box] = text.replace("\t", " ")
            filled = [box for box in self._boxes.values() if texts.get(box, "").strip()]
            store("\n".join(f"{self._stored_label(box)}\t{texts[box]}" for box in filled))

        inputs.boxes(self._lines, dict(texts), store_box)
        inputs.paste(None if texts else store, hint)  # a paste would replace what the boxes hold

    def read(self, answer: str) -> Answer:
        world = self.source.shown_world
        texts = self._in_boxes(answer)
        if not texts:
            return read_answer(answer, world, self.kind)
        every_box = {box: texts.get(box, "") for box in self._boxes.values()}
        try:
            return read_answer(by_state(every_box), world, self.kind)
        except GridRLError:
            for box, text in texts.items():  # to say which box it is
                with errors_at(box.label):
                    read_answer(by_state({box: text}), world, self.kind)
            raise

    def problem(self, answer: str) -> str:
        try:
            given = self.read(answer)
        except GridRLError as error:
            return str(error)
        blanks = self._blanks(self.source.shown_world.places.by_state(given.table))
        if len(blanks) > STATES_NAMED:
            blanks[STATES_NAMED:] = [f"{len(blanks) - STATES_NAMED:,} more"]
        return f"It has a blank at {'; '.join(blanks)}." if blanks else ""

    def _blanks(self, table: Array) -> list[str]:
        """The labels of the entries that the answer leaves out."""
        world = self.source.shown_world
        is_blank = np.isnan(table[:, 0]) & world.model.acts
        return list(map(world.names.of, world.places.where(is_blank)))

    def written(self, answer: str) -> str:
        texts = self._in_boxes(answer)
        if not texts:
            return answer.strip()
        return "\n".join(f"{box.label}: {text.strip()}" for box, text in texts.items())

    def key(self) -> Key:
        world = self.right.world
        shown = []
        typed = []
        for s, row in enumerate(right_tables(self.right, self.kind)[0]):
            state = world.nonterminal[s]
            shown.append(f"{written_name(world.names.of(state))}: {self._shown(row)}")
            typed.append(f"{written_name(world.names.stored(state))}: {self._typed(s, row)}")
        return Key(f"{self._subject}:", "; ".join(typed), "\n".join(shown))

    @property
    def _subject(self) -> str:
        return self.quantity.subject

    def _shown(self, row: Array) -> str:
        return ", ".join(map(number, row[~np.isnan(row)]))

    def _typed(self, s: int, row: Array) -> str:
        return " ".join(map(in_full, row[~np.isnan(row)]))

    def mark_within(self, precision: Precision, answer: str, explains: bool) -> Mark:
        report = mark_table(self.read(answer), None, self.right, precision, explains)
        blanks = "" if report.correct else self.problem(answer)
        hint = " ".join(filter(None, [report.verdict, blanks, report.hint, report.reading]))
        return mark_of(report, hint)._replace(share=report.share, wrong=report.wrong)

    def with_answer(self, drawing: Drawing) -> Drawing:
        table = right_tables(self.right, self.kind)[0]
        return drawing._replace(blind=False).with_table(self.kind, table).telling(self.noun)


class Values(Table):
    kind = "values"
    noun = "every value"


class ActionValues(Table):
    kind = "q"
    noun = "every action's value"

    @property
    def _subject(self) -> str:
        return f"{self.quantity.subject}, for {listed(self.right.world.names.actions)}"

    def _blanks(self, table: Array) -> list[str]:
        world = self.source.shown_world
        is_blank = np.isnan(table) & world.model.allowed & world.model.acts[:, None]
        return [
            entry_name(world, world.nonterminal[s], world.names.actions[a])
            for s, a in np.argwhere(is_blank)
        ]

    def mark(self, answer: str) -> Mark:
        world = self.right.world
        wrong = wrong_entries(self.read(answer), self.right, self.precision)
        pairs = {(world.nonterminal[s], world.names.actions[a]) for s, a in np.argwhere(wrong)}
        return super().mark(answer)._replace(wrong_actions=pairs)

    def with_answer(self, drawing: Drawing) -> Drawing:
        return super().with_answer(drawing._replace(tables={}))  # Q's triangles fill the cells


class Policy(Table):
    kind = "policy"
    noun = "every arrow"
    takes_tolerance = False

    def _blanks(self, table: Array) -> list[str]:
        world = self.source.shown_world
        is_blank = ~table.any(axis=1) & world.model.has_choice & world.model.acts
        return list(map(world.names.of, world.places.where(is_blank)))

    def _shown(self, row: Array) -> str:
        return ", ".join(compress(map(written_name, self.right.world.names.actions), row))

    def _typed(self, s: int, row: Array) -> str:
        """Among tied actions, the result's own action is one that really arrives."""
        own = (self.right.by_state.policy[s] > 0) & row
        a = own.argmax() if own.any() else row.argmax()
        return written_name(self.right.world.names.actions[a])

    def mark(self, answer: str) -> Mark:
        return self.mark_within(self.precision, answer, explains=True)
