"""How actions are chosen. Each rule gives `choose(s)`, and the probabilities behind it."""

from bisect import bisect
from collections.abc import Callable, Sequence
from math import floor, fsum, inf
from typing import Protocol

from gridrl.learning.schedules import Schedule
from gridrl.worlds.model import thresholds

Choose = Callable[[int], int]


class ByState(Protocol):
    """A number for each action, by state: Q[s][a], or a policy's probabilities."""

    def __getitem__(self, s: int, /) -> list[float]: ...


class EpsilonGreedy:
    """A random action with probability ε, and otherwise a greedy one. Ties are broken at random."""

    def __init__(self, Q: ByState, epsilon: float | str, random: Callable[[], float]) -> None:
        self.Q, self.schedule, self.random = Q, Schedule.of(epsilon), random
        self.epsilon = self.schedule.start

    def start_episode(self, episode: int, progress: float) -> None:
        self.epsilon = self.schedule.at(episode, progress)

    def chooser(self) -> Choose:
        Q, random, actions, lowest = self.Q, self.random, float(len(self.Q[0])), -inf

        def choose(s: int) -> int:
            if random() < self.epsilon:
                return floor(random() * actions)
            q = Q[s]
            best, tied = lowest, False
            for value in q:  # one pass is faster than max and count
                if value > best:
                    best, tied = value, False
                elif value == best:
                    tied = True
            if not tied:
                return q.index(best)
            while q[a := floor(random() * actions)] < best:  # draw until one of the best comes up
                pass
            return a

        return choose

    def probability(self, s: int, a: int) -> float:
        q = self.Q[s]
        best, explore = max(q), self.epsilon / len(q)
        return explore + (1 - self.epsilon) / q.count(best) if q[a] == best else explore

    def expected(self, q: Sequence[float], s: int | None = None) -> float:
        """Σ π(a | s) q(a). Unlike sum, fsum gives the same digits on every version of Python."""
        epsilon = self.epsilon
        return (1.0 - epsilon) * max(q) + epsilon * fsum(q) / len(q)


def following(policy: ByState, states: int, random: Callable[[], float]) -> Choose:
    """Draws from policy[s] as it is at that moment, so an algorithm may change it as it goes."""
    if isinstance(policy, tuple) and isinstance(policy[0], tuple):  # it cannot change
        fixed = list(map(thresholds, policy))
        return lambda s: bisect(fixed[s], random())
    seen: list[list[float]] = [[]] * states
    cuts = seen.copy()

    def choose(s: int) -> int:
        if (probabilities := list(policy[s])) != seen[s]:
            seen[s] = probabilities
            cuts[s] = thresholds(probabilities)
        return bisect(cuts[s], random())

    return choose
