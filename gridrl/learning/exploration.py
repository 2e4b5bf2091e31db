"""How actions are chosen. Each rule gives `choose(s)`, and the probabilities behind it.

`sizes` holds the number of actions that each state allows.
"""

from bisect import bisect
from collections.abc import Callable, Sequence
from itertools import accumulate
from math import exp, floor, fsum, inf, log, sqrt
from operator import mul
from typing import Protocol

from gridrl.declaring import LearnerSettings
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
        self.Q = Q
        self.random = random
        self.schedule = Schedule.of(epsilon)
        self.epsilon = self.schedule.start

    def start_episode(self, episode: int, progress: float) -> None:
        self.epsilon = self.schedule.at(episode, progress)

    def chooser(self, sizes: list[int]) -> Choose:
        Q = self.Q
        random = self.random
        n_actions = [float(size) for size in sizes]  # a float times a float is quicker
        lowest = -inf

        def choose(s: int) -> int:
            if random() < self.epsilon:
                return floor(random() * n_actions[s])
            q = Q[s]
            best = lowest
            tied = False
            for value in q:  # one pass is faster than max and count
                if value > best:
                    best = value
                    tied = False
                elif value == best:
                    tied = True
            if not tied:
                return q.index(best)
            size = n_actions[s]
            a = floor(random() * size)
            while q[a] < best:  # draw again, until one of the best comes up
                a = floor(random() * size)
            return a

        return choose

    def probability(self, s: int, a: int) -> float:
        q = self.Q[s]
        best = max(q)
        by_exploring = self.epsilon / len(q)
        if q[a] == best:
            return by_exploring + (1 - self.epsilon) / q.count(best)
        return by_exploring

    def expected(self, q: Sequence[float], s: int | None = None) -> float:
        """Σ π(a | s) q(a). Unlike sum, fsum gives the same digits on every version of Python."""
        epsilon = self.epsilon
        return (1.0 - epsilon) * max(q) + epsilon * fsum(q) / len(q)


class Softmax:
    """Each action with probability in proportion to exp(Q / τ)."""

    def __init__(self, Q: ByState, temperature: float, random: Callable[[], float]) -> None:
        self.Q = Q
        self.temperature = temperature
        self.random = random

    def chooser(self, sizes: list[int]) -> Choose:
        Q = self.Q
        temperature = self.temperature
        random = self.random

        def choose(s: int) -> int:
            totals = list(accumulate(softmax(Q[s], temperature)))
            return bisect(totals, random() * totals[-1])

        return choose

    def probability(self, s: int, a: int) -> float:
        return softmax(self.Q[s], self.temperature)[a]

    def expected(self, q: Sequence[float], s: int | None = None) -> float:
        return fsum(map(mul, softmax(q, self.temperature), q))


def softmax(values: Sequence[float], temperature: float = 1.0) -> list[float]:
    best = max(values)  # subtracted, so that exp cannot overflow
    weights = [exp((value - best) / temperature) for value in values]
    total = fsum(weights)
    return [weight / total for weight in weights]


class UpperConfidenceBound:
    """The action with the greatest Q + c √(ln N(s) / N(s, a)). Untried actions come first."""

    def __init__(self, Q: ByState, confidence: float, random: Callable[[], float]) -> None:
        self.Q = Q
        self.confidence = confidence
        self.random = random
        self.counts: dict[int, list[int]] = {}  # N(s, a)
        # A table keeps one list for each state, so the list tells which state is meant.
        self._states: dict[int, int] = {}
        if isinstance(Q, list):
            self._states = {id(q): s for s, q in enumerate(Q)}

    def _best(self, q: Sequence[float], s: int) -> list[int]:
        counts = self.counts.get(s)
        if counts is None:
            counts = [0] * len(q)
            self.counts[s] = counts
        if 0 in counts:
            return [a for a, n in enumerate(counts) if n == 0]
        c = self.confidence
        log_visits = log(sum(counts))
        bounds = [value + c * sqrt(log_visits / n) for value, n in zip(q, counts, strict=True)]
        best = max(bounds)
        best_actions = [a for a, bound in enumerate(bounds) if bound == best]
        return best_actions or [0]  # there are none if the best is NaN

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
    Q: ByState, settings: LearnerSettings, random: Callable[[], float]
) -> EpsilonGreedy | Softmax | UpperConfidenceBound:
    if settings.get("exploration") == "softmax":
        return Softmax(Q, settings["temperature"], random)
    if settings.get("exploration") == "ucb":
        return UpperConfidenceBound(Q, settings["confidence"], random)
    return EpsilonGreedy(Q, settings.get("epsilon", 0.0), random)


def following(policy: ByState, states: int, random: Callable[[], float]) -> Choose:
    """Draws from policy[s] as it is at that moment, so an algorithm may change it as it goes."""
    if isinstance(policy, tuple) and isinstance(policy[0], tuple):  # such a policy cannot change
        fixed_cuts = [thresholds(probabilities) for probabilities in policy]
        return lambda s: bisect(fixed_cuts[s], random())

    # A state's thresholds are worked out again only when its probabilities have changed.
    last_seen: list[list[float]] = [[]] * states
    cuts: list[list[float]] = [[]] * states

    def choose(s: int) -> int:
        probabilities = list(policy[s])
        if probabilities != last_seen[s]:
            last_seen[s] = probabilities
            cuts[s] = thresholds(probabilities)
        return bisect(cuts[s], random())

    return choose
