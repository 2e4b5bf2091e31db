"""Prioritized sweeping's queue of state-action pairs, the most urgent first."""

from collections.abc import Iterator
from heapq import heappop, heappush, nlargest

from gridrl.agent import Agent
from gridrl.learning.estimates import Pair

SHOWN = 40  # a replay keeps so many pairs from the front of the queue


class PriorityQueue:
    def __init__(self, agent: Agent, threshold: float) -> None:
        self.threshold = threshold
        self.recorder = agent.recorder
        self._depends_on = agent.depends_on
        self.priorities: dict[Pair, float] = {}
        # A heap gives its smallest entry first, so priorities are negated. When a pair's priority
        # is raised, its outdated entry stays in the heap, and `pop` skips that entry.
        self._heap: list[tuple[float, Pair]] = []
        self._met_a_tie = False

    def push(self, s: int, a: int, priority: float) -> None:
        """Only above the threshold. A pair that is in the queue keeps its higher priority."""
        if priority > self.priorities.get((s, a), self.threshold):
            pair = int(s), a
            self.priorities[pair] = priority
            heappush(self._heap, (-priority, pair))

    def pop(self, most: int) -> Iterator[Pair]:
        """Up to that many pairs, including any that are pushed meanwhile."""
        while most and self._heap:
            negated, pair = heappop(self._heap)
            if self.priorities.get(pair) != -negated:
                continue
            del self.priorities[pair]
            most -= 1
            if not self._met_a_tie and self._heap and self._heap[0][0] == negated:
                self._note_any_tie(-negated)
            if self.recorder.on:
                waiting = nlargest(SHOWN, self.priorities.items(), key=lambda item: item[1])
                self.recorder.note(queue=waiting)
            yield pair

    def _note_any_tie(self, priority: float) -> None:
        """The heap's next entry has the same priority, but that entry may be outdated."""
        if priority in self.priorities.values():
            self._met_a_tie = True
            self._depends_on("how ties in the queue were broken")
