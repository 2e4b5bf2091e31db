"""Off-policy Monte Carlo: learning from a return G of weight W, and the greedy target policy."""

from math import inf

from gridrl.agent import Agent
from gridrl.learning.estimates import Ahead

TIES = "how ties between greedy actions were broken"
UNTRIED = "leaving untried actions out of the greedy policy"


def weighted_step(alpha: float, W: float, mean_W: float) -> tuple[float, float]:
    """The step α W / C, and C: a running mean of the weights, once it has taken this one in.

    With α = 1/n, that step is the book's W / ΣW.
    """
    C = (1.0 - alpha) * mean_W + alpha * W
    return alpha * W / C if C else 0.0, C


class ImportanceSampling:
    def __init__(self, agent: Agent, sampling: str) -> None:
        self.weighted, self.recorder = sampling == "weighted", agent.recorder
        self._step_size, self._update = agent.estimates.next_step_size, agent.update
        self.mean_weight = [[1.0] * len(counts) for counts in agent.estimates.counts]

    def update(self, s: int, a: int, G: float, W: float, ahead: Ahead) -> None:
        """Ordinary: Q ← Q + α [W G − Q]. Weighted: Q ← Q + α (W / C) [G − Q]."""
        if not self.weighted:
            if self.recorder.on:
                self.recorder.note(G=G, weight=W)
            self._update(s, a, W * G, ahead)
            return
        alpha, means = self._step_size(s, a), self.mean_weight[s]
        if self.recorder.on:
            self.recorder.note(weight=W, alpha=alpha, earlier_weight=means[a])
        means[a] = C = (1.0 - alpha) * means[a] + alpha * W  # weighted_step, without the call
        self._update(s, a, G, ahead, alpha * W / C if C else 0.0)


class GreedyPolicy:
    """π[s][a], greedy among the actions that are known, or among all where none is yet."""

    def __init__(self, agent: Agent) -> None:
        """It becomes the policy that the run reports."""
        self.Q, self._depends_on, agent.policy = agent.Q, agent.depends_on, self
        self._exits, all_known = agent.experience.single_action, agent.given or agent.from_a_table
        self._known = [set(range(len(q))) if all_known else set() for q in self.Q]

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
