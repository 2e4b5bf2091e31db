"""The two ways to learn from a return G that has an importance weight W."""

from gridrl.learning.estimates import Estimates, Table, UpdateRule
from gridrl.learning.recorder import Recorder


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


class GreedyAmongTried:
    """A target policy, π[s][a]. It shares ties evenly, and is uniform where nothing was tried."""

    def __init__(self, Q: Table, all_tried: bool = False) -> None:
        self.Q = Q
        self._tried: list[set[int]] = [set(range(len(q) * all_tried)) for q in Q]

    def tried(self, s: int, a: int) -> None:
        self._tried[s].add(a)

    def value(self, s: int) -> float:
        return max(self._candidates(s))

    def probability(self, s: int, a: int) -> float:
        tried, values = self._tried[s], self._candidates(s)
        best = max(values)
        return 1 / values.count(best) if self.Q[s][a] == best and (a in tried or not tried) else 0.0

    def __getitem__(self, s: int) -> list[float]:
        return [self.probability(s, a) for a in range(len(self.Q[s]))]

    def _candidates(self, s: int) -> list[float]:
        q, tried = self.Q[s], self._tried[s]
        return [q[a] for a in tried] if 0 < len(tried) < len(q) else q
