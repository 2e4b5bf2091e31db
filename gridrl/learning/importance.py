"""The two ways to learn from a return G that has an importance weight W."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gridrl.agent import Agent


class ImportanceSampling:
    def __init__(self, agent: "Agent", sampling: str) -> None:
        self.agent, self.weighted = agent, sampling == "weighted"
        self.mean_weight: dict[tuple[int, int], float] = {}

    def update(self, s: int, a: int, G: float, W: float) -> None:
        """Ordinary: Q ← Q + α [W G − Q]. Weighted: Q ← Q + α (W / C) [G − Q].

        C is a running mean of the weights. With α = 1/n, α W / C is the book's W / ΣW.
        """
        agent = self.agent
        if agent.recorder.on:
            agent.recorder.note(G=G, weight=W)
        if not self.weighted:
            agent.update(s, a, W * G)
            return
        alpha = agent.estimates.next_step_size(s, a)
        C = self.mean_weight[s, a] = (1 - alpha) * self.mean_weight.get((s, a), 1.0) + alpha * W
        agent.update(s, a, G, alpha * W / C if C else 0.0)


class GreedyAmongTried:
    """A target policy, π[s][a]. It shares ties evenly, and is uniform where nothing was tried."""

    def __init__(self, agent: "Agent") -> None:
        self.Q, self.actions = agent.Q, agent.actions
        self._tried: list[set[int]] = [set() for _ in range(agent.terminal + 1)]

    def tried(self, s: int, a: int) -> None:
        self._tried[s].add(a)

    def value(self, s: int) -> float:
        q = self.Q[s]
        return max([q[a] for a in self._tried[s] or self.actions])

    def __getitem__(self, s: int) -> list[float]:
        q, best = self.Q[s], self.value(s)
        greedy = [a for a in self._tried[s] or self.actions if q[a] == best]
        return [(a in greedy) / len(greedy) for a in self.actions]
