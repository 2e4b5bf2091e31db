"""How actions are chosen. Each rule gives `choose(s)`, and the probabilities behind it.

`sizes` holds the number of actions that each state allows.
"""

from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from math import exp, floor, fsum, inf, log, sqrt
from operator import mul
from typing import Any, Protocol

from gridrl.errors import GridRLError
from gridrl.learning.schedules import Schedule
from gridrl.mdp.model import thresholds
from gridrl.mdp.sampling import Choose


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

    def chooser(self, sizes: list[int]) -> Choose:
        Q, random, actions, lowest = self.Q, self.random, list(map(float, sizes)), -inf

        def choose(s: int) -> int:
            if random() < self.epsilon:
                return floor(random() * actions[s])
            q = Q[s]
            best, tied = lowest, False
            for value in q:  # one pass is faster than max and count
                if value > best:
                    best, tied = value, False
                elif value == best:
                    tied = True
            if not tied:
                return q.index(best)
            size = actions[s]
            while q[a := floor(random() * size)] < best:  # draw until one of the best comes up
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


class Softmax:
    """Each action with probability in proportion to exp(Q / τ)."""

    schedule = Schedule("constant")

    def __init__(self, Q: ByState, temperature: float, random: Callable[[], float]) -> None:
        self.Q, self.temperature, self.random = Q, temperature, random

    def chooser(self, sizes: list[int]) -> Choose:
        Q, temperature, random = self.Q, self.temperature, self.random

        def choose(s: int) -> int:
            totals = list(accumulate(softmax(Q[s], temperature)))
            return bisect(totals, random() * totals[-1])

        return choose

    def probability(self, s: int, a: int) -> float:
        return softmax(self.Q[s], self.temperature)[a]

    def expected(self, q: Sequence[float], s: int | None = None) -> float:
        return fsum(map(mul, softmax(q, self.temperature), q))


def softmax(values: Sequence[float], temperature: float = 1.0) -> list[float]:
    best = max(values)  # taken off, so that exp cannot overflow
    weights = [exp((value - best) / temperature) for value in values]
    total = fsum(weights)
    return [weight / total for weight in weights]


class UpperConfidenceBound:
    """The action with the greatest Q + c √(ln N(s) / N(s, a)). Untried actions come first."""

    schedule = Schedule("constant")

    def __init__(self, Q: ByState, confidence: float, random: Callable[[], float]) -> None:
        self.Q, self.confidence, self.random = Q, confidence, random
        self.counts: dict[int, list[int]] = {}
        # A table keeps one list for each state, so the list tells which state is meant.
        self._states = {id(q): s for s, q in enumerate(Q)} if isinstance(Q, list) else {}

    def _best(self, q: Sequence[float], s: int) -> list[int]:
        counts, c = self.counts.get(s) or self.counts.setdefault(s, [0] * len(q)), self.confidence
        if 0 in counts:
            return [a for a, n in enumerate(counts) if n == 0]
        log_visits = log(sum(counts))
        bounds = [value + c * sqrt(log_visits / n) for value, n in zip(q, counts, strict=True)]
        best = max(bounds)
        return [a for a, bound in enumerate(bounds) if bound == best] or [0]

    def chooser(self, sizes: list[int]) -> Choose:
        def choose(s: int) -> int:
            best = self._best(self.Q[s], s)
            a = best[floor(self.random() * len(best))]
            self.counts[s][a] += 1
            return a

        return choose

    def probability(self, s: int, a: int) -> float:
        raise GridRLError(
            "Importance sampling needs every action to have some probability, and UCB chooses "
            "for certain. Use ε-greedy or softmax."
        )

    def expected(self, q: Sequence[float], s: int | None = None) -> float:
        if s is None:
            s = self._states.get(id(q))
            if s is None or self.Q[s] is not q:
                raise GridRLError("UCB needs the state. Call agent.expected(Q[s_next], s_next).")
        best = self._best(q, s)
        return fsum(q[a] for a in best) / len(best)


def exploration_rule(
    Q: ByState, settings: Mapping[str, Any], random: Callable[[], float]
) -> EpsilonGreedy | Softmax | UpperConfidenceBound:
    if settings.get("exploration") == "softmax":
        return Softmax(Q, settings["temperature"], random)
    if settings.get("exploration") == "ucb":
        return UpperConfidenceBound(Q, settings["confidence"], random)
    return EpsilonGreedy(Q, settings.get("epsilon", 0.0), random)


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
