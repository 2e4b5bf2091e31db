"""An answer that is chosen from options: actions, Compare's entries, or the author's own."""

import re

from gridrl.checking.marking import best_actions
from gridrl.course.drawing import Drawing
from gridrl.course.forms.base import Form, Inputs, Key, Mark, Store
from gridrl.errors import GridRLError, quote
from gridrl.wording import listed
from gridrl.worlds.names import loosely
from gridrl.worlds.numbering import TIE, names_in, written_name

_IN_QUOTES = re.compile("“(.*)”")


class OneOf(Form):
    """Where several options tie for the best, any of them is right."""

    def draw(self, inputs: Inputs, answer: str, store: Store) -> None:
        inputs.one_of(self.quantity.options, answer, store)

    def read(self, answer: str) -> set[str]:
        """The names of the chosen options."""
        options = {loosely(name): name for name in self.quantity.options}
        chosen = names_in(answer, options, TIE)
        if not chosen:
            unknown = [part for part in TIE.split(answer) if part and loosely(part) not in options]
            raise GridRLError(
                f"{quote(unknown[0] if unknown else answer)} is not among the choices: "
                f"{', '.join(options.values())}."
            )
        return {options[name] for name in chosen}

    def labels(self, names: set[str]) -> list[str]:
        return [label for name, label in self.quantity.options.items() if name in names]

    def written(self, answer: str) -> str:
        if self.problem(answer):
            return answer.strip()
        return listed(self.labels(self.read(answer)))

    def key(self) -> Key:
        if not self.right:
            raise self.undefined()
        names = [written_name(name) for name in self.quantity.options if name in self.right]
        told = " or ".join(self.labels(self.right))
        return Key(f"{self.quantity.subject} is {told}.", "/".join(names), brief=told)

    def mark(self, answer: str) -> Mark:
        return Mark(self.read(answer) <= self.right)

    def with_answer(self, drawing: Drawing) -> Drawing:
        return drawing.telling(" or ".join(self.labels(self.right)))


class OneAction(OneOf):
    def with_answer(self, drawing: Drawing) -> Drawing:
        result = self.source.result
        arrows = result.by_state.arrows.copy()
        arrows[self.source.s] = best_actions(result)[self.source.s]
        return super().with_answer(drawing.with_table("policy", arrows))


class OwnChoices(OneOf):
    """The author's own options, which are named by their places from 1. Every right one is needed.

    An answer holds each chosen option's text in quotes, on a line of its own. It then keeps its
    meaning if the author reorders the options. Places, as in "1, 3", are read too.
    """

    is_authors_own = True

    def draw(self, inputs: Inputs, answer: str, store: Store) -> None:
        options = self.quantity.options
        chosen = [] if self.problem(answer) else sorted(self.read(answer))

        def store_all(names: list[str]) -> None:
            store("\n".join(f"“{options[name]}”" for name in names if name))

        if len(self.question.correct) > 1:
            inputs.ticks(options, chosen, store_all)
        else:
            inputs.one_of(options, ", ".join(chosen), lambda name: store_all([name]))

    def read(self, answer: str) -> set[str]:
        texts = _IN_QUOTES.findall(answer)
        if not texts:
            return super().read(answer)
        name_of = {text: name for name, text in self.quantity.options.items()}
        for text in texts:
            if text not in name_of:
                raise GridRLError(f"{quote(text)} is not among the choices.")
        return {name_of[text] for text in texts}

    def key(self) -> Key:
        subject = "The right choices are" if len(self.right) > 1 else "The right choice is"
        told = listed(self.labels(self.right))
        return Key(f"{subject} {told}.", ", ".join(map(str, self.question.correct)), brief=told)

    def mark(self, answer: str) -> Mark:
        return Mark(set(self.labels(self.read(answer))) == set(self.labels(self.right)))

    def with_answer(self, drawing: Drawing) -> Drawing:
        return drawing  # an option's maths cannot be drawn in a title
