"""Writing an episode down by watching an algorithm, which need not know that it is watched."""

from collections.abc import Iterator
from typing import Any

from gridrl.learning.estimates import Ahead, Table, UpdateRule
from gridrl.mdp.sampling import Step

Fields = dict[str, Any]  # what is known of one update, by name
Taken = tuple[int, int, int, float]  # s, a, outcome, r


class RecordingOver(Exception):
    """Raised through the algorithm to stop it."""


class _Visit(int):
    """A state, with the step of the episode at which it was left."""

    step: int


class Recorder:
    def __init__(self, max_events: int | None = None) -> None:
        self.on = False
        self.max_events = max_events
        self.events: list[Taken | Fields] = []  # a step, or an update
        self.complete = True  # False if the limit on events cut it short
        self._notes: Fields = {}

    def steps(self, episode: Iterator[Step]) -> Iterator[Step]:
        """The same steps, with each s carrying its time, so that an update can name its step."""
        for t, (s, *rest) in enumerate(episode):
            visit = _Visit(s)
            visit.step = t
            yield visit, *rest

    def watched(self, name: str, values: Table, update: UpdateRule) -> UpdateRule:
        """The same update rule, which also writes each update down while the recorder is on."""

        def recorded(
            s: int, a: int, target: float, ahead: Ahead = None, alpha: float | None = None
        ) -> float:
            if not self.on:
                return update(s, a, target, ahead, alpha)
            old = values[s][a]
            step_size = update(s, a, target, ahead, alpha)
            fields = {
                "table": name,
                "s": int(s),
                "a": a,
                "step": s.step if isinstance(s, _Visit) else None,
                "old": old,
                "target": target,
                "error": target - old,
                "new": values[s][a],
                "step_size": step_size,
                "ahead": ahead,
            }
            self._add(fields | self._notes)
            self._notes = {}
            return step_size

        return recorded

    def note(self, **fields: object) -> None:
        """Fields of the next update, such as `weight`."""
        self._notes |= fields

    def step(self, s: int, a: int, outcome: int, r: float) -> None:
        self._add((s, a, outcome, r))

    def _add(self, event: Taken | Fields) -> None:
        if len(self.events) == self.max_events:
            self.complete = False
            raise RecordingOver
        self.events.append(event)
