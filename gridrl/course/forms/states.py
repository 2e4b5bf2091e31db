"""An answer that is a set of states."""

import re

from gridrl.course.drawing import Drawing
from gridrl.course.forms.base import STATES_NAMED, Form, Inputs, Key, Mark, Store
from gridrl.wording import counted
from gridrl.worlds.base import State
from gridrl.worlds.numbering import PlaceReader, names_in, written_name

NO_STATE = "none"
_BETWEEN_NAMES = re.compile(";")


class States(Form):
    def draw(self, inputs: Inputs, answer: str, store: Store) -> None:
        world = self.source.shown_world
        names = [NO_STATE, *map(world.names.of, world.places)]
        stored_names = [NO_STATE, *map(world.names.stored, world.places)]
        stored_name = dict(zip(names, stored_names, strict=True))
        shown_name = dict(zip(stored_names, names, strict=True))

        def store_chosen(chosen: list[str]) -> None:
            store("\n".join(stored_name[name] for name in chosen))

        chosen = [shown_name[line] for line in answer.split("\n") if line in shown_name]
        inputs.places(names, chosen, store_chosen)

    def answer_of(self, states: list[State]) -> str:
        """The answer that names these states."""
        names = self.source.shown_world.names
        return "; ".join(written_name(names.stored(state)) for state in states) or NO_STATE

    def read(self, answer: str) -> set[State]:
        """From lines of names, with semicolons between the names on a line."""
        place_of = PlaceReader(self.source.shown_world)
        states: set[State] = set()
        for line in answer.splitlines():
            names = names_in(line, place_of.names, _BETWEEN_NAMES)
            if names is None:  # other ways to write a state, or else a name to refuse
                names = [name for name in line.split(";") if name.strip()]
            states.update(map(place_of, names))
        return states - {None}

    def written(self, answer: str) -> str:
        return "; ".join(answer.strip().splitlines())

    def key(self) -> Key:
        world = self.source.shown_world
        states = world.places.ordered(self.right)
        names = world.names.list_of(states, STATES_NAMED) or NO_STATE
        return Key(f"{self.quantity.subject}: {names}.", self.answer_of(states), brief=names)

    def mark(self, answer: str) -> Mark:
        world = self.source.shown_world
        chosen = self.read(answer)
        extra = chosen - self.right
        hints = []
        if extra:
            hints.append(f"You have {counted(len(extra), world.names.noun)} too many.")
        if self.right - chosen:
            hints.append("At least one is missing.")
        return Mark(chosen == self.right, " ".join(hints), wrong=world.places.ordered(extra))

    def with_answer(self, drawing: Drawing) -> Drawing:
        world = drawing.world
        shaded = drawing._replace(dotted=world.places.ordered(self.right))
        return shaded.telling(counted(len(self.right), f"shaded {world.names.noun}"))
