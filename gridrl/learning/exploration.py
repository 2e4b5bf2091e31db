"""How actions are chosen. Each rule gives `choose(s)`, and the probabilities behind it."""

from bisect import bisect
from collections.abc import Callable, Sequence
from math import floor, fsum
from typing import Protocol

from gridrl.learning.schedules import Schedule
from gridrl.model import thresholds

Random = Callable[[], float]
Choose = Callable[[int], int]


class ByState(Protocol):
    """A number for each action, by state: Q[s][a], or a policy's probabilities."""

    def __getitem__(self, s: int, /) -> list[float]: ...


class EpsilonGreedy:
    """A random action with probability ε, and otherwise a greedy one. Ties are broken at random."""

    def __init__(self, Q: ByState, epsilon: float | str, random: Random) -> None:
        self.Q, self.schedule, self.random = Q, Schedule.of(epsilon), random
        self.epsilon = self.schedule.start

    def chooser(self, episode: int, progress: float) -> Choose:
        Q, random, actions = self.Q, self.random, float(len(self.Q[0]))
        self.epsilon = epsilon = self.schedule.at(episode, progress)

        def choose(s: int) -> int:
            if random() < epsilon:
                return floor(random() * actions)
            q = Q[s]
            best = max(q)
            if q.count(best) == 1:
                return q.index(best)
            while q[a := floor(random() * actions)] < best:  # a tie: draw until a best one comes up
                pass
            return a

        return choose

    def probabilities(self, q: Sequence[float], s: int | None = None) -> list[float]:
        best, explore = max(q), self.epsilon / len(q)
        exploit = (1 - self.epsilon) / q.count(best)
        return [explore + exploit * (value == best) for value in q]

    def expected(self, q: Sequence[float], s: int | None = None) -> float:
        """Σ π(a | s) q(a). Unlike sum, fsum gives the same digits on every version of Python."""
        return (1 - self.epsilon) * max(q) + self.epsilon * fsum(q) / len(q)


def following(policy: ByState, random: Random) -> Choose:
    """Draws from policy[s] as it is at that moment, so an algorithm may change it as it goes."""
    seen: dict[int, tuple[list[float], list[float]]] = {}

    def choose(s: int) -> int:
        probabilities = policy[s]
        if s not in seen or seen[s][0] != probabilities:
            seen[s] = list(probabilities), thresholds(probabilities)
        return bisect(seen[s][1], random())

    return choose
