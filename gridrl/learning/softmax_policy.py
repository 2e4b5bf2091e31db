"""A policy that is learned directly: a softmax over a preference H(s, a) for each action."""

from gridrl.learning.estimates import Table, UpdateRule
from gridrl.learning.exploration import softmax
from gridrl.learning.recorder import Recorder


class SoftmaxPolicy:
    def __init__(self, preferences: Table, update: UpdateRule, recorder: Recorder) -> None:
        self.H, self._update, self.recorder = preferences, update, recorder

    def __getitem__(self, s: int) -> list[float]:
        return softmax(self.H[s])

    def ascend(self, s: int, a: int, amount: float) -> None:
        """θ ← θ + α × amount × ∇ ln π(a | s).

        That gradient is x(s) for the action taken, less π(b | s) x(s) for every action b.
        """
        preferences = list(self.H[s])
        for b, probability in enumerate(softmax(preferences)):
            gradient = (b == a) - probability
            if self.recorder.on:
                self.recorder.note(kind="preference", target=None, error=amount, trace=gradient)
            self._update(s, b, preferences[b] + amount * gradient)
