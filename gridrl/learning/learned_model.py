"""What an agent remembers of the world's transitions, to plan with."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from math import floor
from typing import Any

import numpy as np

from gridrl.agent import Agent
from gridrl.exact.linear_system import HIGH_GAMMA, solver
from gridrl.mdp.sampling import Step

FEW_OUTCOMES = 9  # going through more than these counts as work
MOST_REWARDS = 16  # that are kept apart for one next state. Further ones are averaged.
ALWAYS_STOPS = 1e-12  # keeps a loop's value finite at γ = 1


class _Outcomes:
    """What followed one state and action."""

    def __init__(self) -> None:
        self.total = 0
        self.counts: list[list[Any]] = []  # [count, step] for each distinct step
        self.assumed = False  # True while it holds only a guess


class LearnedModel:
    """It counts every outcome of a pair, or if its kind is "last" keeps only the latest."""

    def __init__(self, agent: Agent, kind: str = "counted") -> None:
        self.random, self.recorder, self.budget = agent.random, agent.recorder, agent.budget
        self.last, agent.learned_model = kind == "last", self
        self.outcomes: dict[tuple[int, int], _Outcomes] = {}
        self.tried: list[_Outcomes] = []
        self._predecessors = defaultdict[int, dict[tuple[int, int], None]](dict)  # ordered sets

    def add(self, s: int, a: int, r: float, s_next: int) -> None:
        if (seen := self.outcomes.get((s, a))) is None:
            seen = self.outcomes[int(s), a] = _Outcomes()
            self.tried.append(seen)
        elif self.last or seen.assumed:
            for _, (_, _, _, forgotten) in seen.counts:
                self._predecessors[forgotten].pop((s, a), None)
            seen.total, seen.counts, seen.assumed = 0, [], False
        seen.total += 1
        step = int(s), a, r, s_next
        for entry in seen.counts:
            if entry[1] == step:
                entry[0] += 1
                return
        alike = [entry for entry in seen.counts if entry[1][3] == s_next]
        if len(alike) == MOST_REWARDS:  # a reward with a deviation never repeats
            times, (*_, mean, _) = alike[-1]
            alike[-1][:] = times + 1, (*step[:2], mean + (r - mean) / (times + 1), s_next)
            return
        seen.counts.append([1, step])
        self._predecessors[s_next][step[:2]] = None

    def assume_untried(self, s: int, actions: Iterable[int]) -> None:
        """Until it is tried, an action is taken to lead back to s, for no reward."""
        for a in actions:
            if (s, a) not in self.outcomes:
                self.add(s, a, 0.0, int(s))
                self.outcomes[s, a].assumed = True

    def sample(self, count: int) -> Iterator[Step]:
        """Steps from random pairs that it knows, with outcomes as often as they were seen."""
        tried, random, recorder = self.tried, self.random, self.recorder
        pairs, recording = float(len(tried)), recorder.on
        for _ in range(count):
            seen = tried[floor(random() * pairs)]
            left = random() * seen.total
            for times, step in seen.counts:  # noqa: B007
                left -= times
                if left < 0:
                    break
            if recording:
                recorder.note(kind="planned", reward=step[2], s_next=step[3])
            yield step
        self.budget.spend(count)

    def expected(self, s: int, a: int, value: Callable[[int], float]) -> tuple[float, float]:
        """The mean reward of a pair, and the mean value of where it led."""
        seen, reward, ahead = self.outcomes[s, a], 0.0, 0.0
        for times, (_, _, r, s_next) in seen.counts:
            reward += times * r
            ahead += times * value(s_next)
        if len(seen.counts) > FEW_OUTCOMES:
            self.budget.spend_overhead(len(seen.counts) // 2)
        return reward / seen.total, ahead / seen.total

    def plan(self, s: int, a: int, value: Callable[[int], float]) -> tuple[float, float]:
        """As `expected`, for an update that is about to be made. It counts as work."""
        reward, ahead = self.expected(s, a, value)
        self.budget.spend(1)
        if self.recorder.on:
            counts = self.outcomes[s, a].counts
            _, (_, _, _, likeliest) = max(counts, key=lambda entry: entry[0])
            self.recorder.note(kind="planned", reward=reward, s_next=likeliest)
            self.recorder.note(outcomes=len(counts))
        return reward, ahead

    def leading_to(self, s: int) -> Iterable[tuple[int, int]]:
        """The pairs that are predicted to lead to s. Going through them counts as work."""
        pairs = self._predecessors[s]
        self.budget.spend_overhead(len(pairs))
        return pairs

    def solve(self, V: list[float], gamma: float) -> list[float]:
        """The values that are exact if the counts are. A state that was never left keeps its V."""
        counted = [
            (s, s_next, r, times / seen.total)
            for seen in self.tried
            for times, (s, _, r, s_next) in seen.counts
        ]
        sources, targets, rewards, probabilities = map(np.array, zip(*counted, strict=True))
        states, values = np.unique(sources), np.array(V)
        index = np.full(len(V), -1)
        index[states] = np.arange(len(states))
        source, target = index[sources], index[targets]
        leaves, moves = target < 0, (target >= 0) & (target != source)
        known = np.bincount(source, probabilities * (rewards + gamma * leaves * values[targets]))
        leak = 1 - gamma + gamma * np.bincount(source, probabilities * leaves) + ALWAYS_STOPS
        total = solver(
            source[moves],
            target[moves],
            gamma * probabilities[moves],
            leak,
            refine=gamma > HIGH_GAMMA,
        )
        values[states] = total(known)
        self.budget.spend_overhead(200 + len(counted))
        return values.tolist()
