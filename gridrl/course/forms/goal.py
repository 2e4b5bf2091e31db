"""A task of finding settings under which a quantity is as the question states."""

import numpy as np

from gridrl.course.forms.base import Form, Inputs, Key, Mark, Store
from gridrl.wording import listed, number


class Goal(Form):
    """The settings themselves are the answer, so there is nothing to type."""

    def draw(self, inputs: Inputs, answer: str, store: Store) -> None:
        return

    def read(self, answer: str) -> None:
        return

    @property
    def aim(self) -> str:
        question = self.question
        if question.wanted:
            return f"“{question.wanted}”"
        bounds = []
        if question.at_least is not None:
            bounds.append(f"at least {number(question.at_least, 7)}")
        if question.at_most is not None:
            bounds.append(f"at most {number(question.at_most, 7)}")
        return listed(bounds)

    @property
    def _now(self) -> str:
        if not self.question.wanted:
            return number(self.right)
        names = [f"“{name}”" for name in sorted(self.right)]
        if len(names) > 1:
            return f"a tie between {listed(names)}"
        return listed(names) or "undefined"

    @property
    def is_met(self) -> bool:
        question = self.question
        if question.wanted:
            return self.right == {question.wanted}
        low = -np.inf if question.at_least is None else question.at_least
        high = np.inf if question.at_most is None else question.at_most
        return bool(low <= round(float(self.right), 10) <= high)

    def key(self) -> Key:
        return Key(f"{self.quantity.subject} is {self._now}, and the aim was {self.aim}.")

    def mark(self, answer: str) -> Mark:
        return Mark(self.is_met, f"{self.quantity.subject} is now {self._now}.")
