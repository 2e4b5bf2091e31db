"""The events that the browser sends: strokes, moves, presses and numbers.

The browser numbers its events in one queue, and sends all that are not yet acknowledged. So the
events are applied in order, none is lost to a redraw or a dropped connection, and none counts
twice. browser/outbox.js is the other end.
"""

from collections.abc import Callable
from threading import Lock
from typing import Any, TypedDict
from uuid import uuid4


class Queue(TypedDict, total=False):
    """What outbox.js sends. It is empty until the first event."""

    inbox: str  # the id of the inbox that the events are for
    events: list[tuple[int, str, object]]  # each with its number and the name of its handler


class Inbox:
    def __init__(self) -> None:
        self.id = uuid4().hex
        self.applied = 0  # the number of the latest event that was applied
        self.handlers: dict[str, Callable[[Any], object]] = {}
        self._lock = Lock()  # a rerun starts before the rerun that it replaces has stopped

    @property
    def receipt(self) -> dict[str, object]:
        """Tells the browser which events it need not send again."""
        return {"inbox": self.id, "applied": self.applied}

    def deliver(self, queue: Queue, page_is_drawn: bool = False) -> bool:
        """Applies the new events, and returns whether there were any.

        An event that has no handler waits until the page is drawn, and is then dropped.
        """
        if queue.get("inbox") != self.id:
            return False  # sent before a restart; the browser sends again what is still owed
        with self._lock:
            applied_before = self.applied
            for number, name, event in queue["events"]:
                if number <= self.applied:
                    continue
                if name in self.handlers:
                    self.handlers[name](event)
                elif not page_is_drawn:
                    break
                self.applied = number
            return self.applied > applied_before
