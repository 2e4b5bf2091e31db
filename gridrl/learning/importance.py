"""Off-policy Monte Carlo: learning from a return G of weight W, and the greedy target policy."""

from collections.abc import Callable
from math import inf

from gridrl.learning.estimates import Estimates, Table, UpdateRule
from gridrl.learning.recorder import Recorder

TIES = "how ties between greedy actions were broken"
UNTRIED = "leaving untried actions out of the greedy policy"


class ImportanceSampling:
    def __init__(
        self, sampling: str, estimates: Estimates, update: UpdateRule, recorder: Recorder
    ) -> None:
        self.weighted = sampling == "weighted"
        self._step_size, self._update, self.recorder = estimates.next_step_size, update, recorder
        self.mean_weight = [[1.0] * len(row) for row in estimates.values]

    def update(self, s: int, a: int, G: float, W: float) -> None:
        """Ordinary: Q ← Q + α [W G − Q]. Weighted: Q ← Q + α (W / C) [G − Q].

        C is a running mean of the weights. With α = 1/n, α W / C is the book's W / ΣW.
        """
        if self.recorder.on:
            self.recorder.note(G=G, weight=W)
        if not self.weighted:
            self._update(s, a, W * G)
            return
        alpha = self._step_size(s, a)
        means = self.mean_weight[s]
        C = means[a] = (1.0 - alpha) * means[a] + alpha * W
        self._update(s, a, G, alpha * W / C if C else 0.0)


class GreedyPolicy:
    """π[s][a], greedy among the actions that are known, or among all where none is yet."""

    def __init__(
        self, Q: Table, all_known: bool, exits: set[int], depends_on: Callable[[str], None]
    ) -> None:
        self.Q, self._exits, self._depends_on = Q, exits, depends_on
        self._known = [set(range(len(q))) if all_known else set() for q in Q]

    def tried(self, s: int, a: int) -> None:
        self._known[s].add(a)

    def all_tried(self, s: int) -> bool:
        if len(self._known[s]) < len(self.Q[s]):
            self._depends_on(UNTRIED)
            return False
        return True

    def value(self, s: int) -> float:
        value = self.Q[s][self._greedy(s)[0]]
        if value < max(self.Q[s]):
            self._depends_on(UNTRIED)
        return value

    def takes(self, s: int, a: int) -> bool:
        """Whether a is the first of the greedy actions."""
        return self._deciding(s, a)[0] == a

    def probability(self, s: int, a: int) -> float:
        """With ties shared evenly."""
        greedy = self._deciding(s, a)
        return (a in greedy) / len(greedy)

    def __getitem__(self, s: int) -> list[float]:
        greedy = self._greedy(s)
        return [(a in greedy) / len(greedy) for a in range(len(self.Q[s]))]

    def _greedy(self, s: int) -> list[int]:
        q, known = self.Q[s], self._known[s]
        if 0 < len(known) < len(q):
            q = [value if a in known else -inf for a, value in enumerate(q)]
        best = max(q)
        if q.count(best) == 1:  # the usual case, and much the quicker
            return [q.index(best)]
        return [a for a, value in enumerate(q) if value == best] or [0]  # none equals NaN

    def _deciding(self, s: int, a: int) -> list[int]:
        """The greedy actions. It notes when the box's argmax could judge a otherwise."""
        if s in self._exits:  # there is no other action
            return [a]
        q, greedy = self.Q[s], self._greedy(s)
        best = max(q)
        if q[a] == best and q.count(best) > 1:
            self._depends_on(TIES)
        elif (a in greedy) != (q[a] == best):
            self._depends_on(UNTRIED)
        return greedy
