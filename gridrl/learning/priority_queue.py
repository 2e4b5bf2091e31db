"""Prioritized sweeping's queue of state-action pairs, the most urgent first."""

from collections.abc import Iterator
from heapq import heappop, heappush, nlargest

from gridrl.agent import Agent

SHOWN = 40  # pairs that a replay keeps of the queue


class PriorityQueue:
    def __init__(self, agent: Agent, threshold: float) -> None:
        self.threshold, self._tied = threshold, False
        self.recorder, self._depends_on = agent.recorder, agent.depends_on
        self.priorities: dict[tuple[int, int], float] = {}
        self._heap: list[tuple[float, tuple[int, int]]] = []  # it also holds outdated priorities

    def push(self, s: int, a: int, priority: float) -> None:
        """Only above the threshold. A pair that is in the queue keeps its higher priority."""
        if priority > self.priorities.get((s, a), self.threshold):
            self.priorities[int(s), a] = priority
            heappush(self._heap, (-priority, (int(s), a)))

    def pop(self, most: int) -> Iterator[tuple[int, int]]:
        """Up to that many pairs, including any that are pushed meanwhile."""
        while most and self._heap:
            priority, pair = heappop(self._heap)
            if self.priorities.get(pair) == -priority:
                del self.priorities[pair]
                most -= 1
                if not self._tied and self._heap and self._heap[0][0] == priority:
                    self._note_a_tie(-priority)
                if self.recorder.on:
                    waiting = nlargest(SHOWN, self.priorities.items(), key=lambda item: item[1])
                    self.recorder.note(queue=waiting)
                yield pair

    def _note_a_tie(self, priority: float) -> None:
        self._tied = priority in self.priorities.values()  # the heap's next may be outdated
        if self._tied:
            self._depends_on("how ties in the queue were broken")
