"""The events that the browser sends: strokes, moves, presses and numbers.

The browser numbers them in one queue, and sends all that are not yet acknowledged. So they are
applied in order, none is lost to a redraw or a dropped connection, and none counts twice.
"""

from collections.abc import Callable, Mapping
from threading import Lock
from typing import Any
from uuid import uuid4


class Inbox:
    def __init__(self) -> None:
        self.id = uuid4().hex
        self.applied = 0  # the number of the latest event
        self.handlers: dict[str, Callable[[Any], object]] = {}
        self._lock = Lock()  # a rerun starts before the one that it replaces has stopped

    @property
    def receipt(self) -> dict[str, Any]:
        return {"inbox": self.id, "applied": self.applied}

    def deliver(self, queue: Mapping[str, Any], page_is_drawn: bool = False) -> bool:
        """Returns whether any event was new. One with no handler yet waits for the page."""
        if queue.get("inbox") != self.id:
            return False  # sent before a restart; the browser sends again what is still owed
        with self._lock:
            before = self.applied
            for number, name, event in queue["events"]:
                if number <= self.applied:
                    continue
                if name in self.handlers:
                    self.handlers[name](event)
                elif not page_is_drawn:
                    break
                self.applied = number
            return self.applied > before
