"""Off-policy Monte Carlo: learning from a return G of weight W, and the greedy target policy."""

from math import inf

from gridrl.agent import Agent
from gridrl.learning.estimates import Ahead

TIES = "how ties between greedy actions were broken"
UNTRIED = "leaving untried actions out of the greedy policy"


def weighted_step(alpha: float, W: float, mean_W: float) -> tuple[float, float]:
    """The step α W / C, and C: a running mean of the weights, with W now among them.

    With α = 1/n, that step is the book's W / ΣW.
    """
    C = (1.0 - alpha) * mean_W + alpha * W
    step = alpha * W / C if C else 0.0
    return step, C


class ImportanceSampling:
    def __init__(self, agent: Agent, sampling: str) -> None:
        self.weighted = sampling == "weighted"
        self.recorder = agent.recorder
        self._step_size = agent.estimates.next_step_size
        self._update = agent.update
        self.mean_weight = [[1.0] * len(counts) for counts in agent.estimates.counts]

    def update(self, s: int, a: int, G: float, W: float, ahead: Ahead) -> None:
        """Ordinary: Q ← Q + α [W G − Q]. Weighted: Q ← Q + α (W / C) [G − Q]."""
        if not self.weighted:
            if self.recorder.on:
                self.recorder.note(G=G, weight=W)
            self._update(s, a, W * G, ahead)
            return
        alpha = self._step_size(s, a)
        means = self.mean_weight[s]
        if self.recorder.on:
            self.recorder.note(weight=W, alpha=alpha, earlier_weight=means[a])
        # This is weighted_step, written out to save a call at every update.
        C = (1.0 - alpha) * means[a] + alpha * W
        step = alpha * W / C if C else 0.0
        means[a] = C
        self._update(s, a, G, ahead, step)


class GreedyPolicy:
    """π[s][a], greedy among the known actions of s, or among all of them if none is known yet."""

    def __init__(self, agent: Agent) -> None:
        """It becomes the policy that the run reports."""
        agent.policy = self
        self.Q = agent.Q
        self._depends_on = agent.depends_on
        self._single_action = agent.experience.single_action
        # An action is known once it has been tried, or at once with given episodes or a table.
        if agent.given or agent.from_a_table:
            self._known = [set(range(len(q))) for q in self.Q]
        else:
            self._known = [set() for _ in self.Q]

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
        return self._greedy_for_judging(s, a)[0] == a

    def probability(self, s: int, a: int) -> float:
        """With ties shared evenly."""
        greedy = self._greedy_for_judging(s, a)
        return 1 / len(greedy) if a in greedy else 0.0

    def __getitem__(self, s: int) -> list[float]:
        greedy = self._greedy(s)
        share = 1 / len(greedy)
        return [share if a in greedy else 0.0 for a in range(len(self.Q[s]))]

    def _greedy(self, s: int) -> list[int]:
        q = self.Q[s]
        known = self._known[s]
        if 0 < len(known) < len(q):
            q = [value if a in known else -inf for a, value in enumerate(q)]
        best = max(q)
        if q.count(best) == 1:  # the usual case, and much the quicker
            return [q.index(best)]
        best_actions = [a for a, value in enumerate(q) if value == best]
        return best_actions or [0]  # there are none if the best is NaN

    def _greedy_for_judging(self, s: int, a: int) -> list[int]:
        """The greedy actions. It notes when the book's plain argmax could judge `a` otherwise."""
        if s in self._single_action:
            return [a]
        q = self.Q[s]
        greedy = self._greedy(s)
        best = max(q)
        is_best = q[a] == best
        if is_best and q.count(best) > 1:
            self._depends_on(TIES)
        elif (a in greedy) != is_best:
            self._depends_on(UNTRIED)
        return greedy
