"""Drawing a heavy result takes the server's own core and tens of megabytes, so crowds take turns.

Light pages never ask for a turn, and so are not held up behind those that do.
"""

import threading
from collections.abc import Callable

AT_ONCE = 2


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._line: list[tuple[object, bool]] = []  # those with a turn, and then those who wait

    def take(
        self, visitor: object, while_waiting: Callable[[int], None], first_picture: bool = False
    ) -> None:
        """Joins the line, and returns at its front. `while_waiting` is told how many are ahead."""
        self.give_up(visitor)
        with self._changed:
            self._line.append((visitor, first_picture))
            self._line[AT_ONCE:] = sorted(self._line[AT_ONCE:], key=lambda place: not place[1])
        while True:
            with self._changed:
                if self._changed.wait_for(lambda: self._ahead(visitor) < AT_ONCE, 0.5):
                    return
                ahead = self._ahead(visitor)
            while_waiting(ahead)

    def give_up(self, visitor: object) -> None:
        with self._changed:
            if any(other is visitor for other, _ in self._line):
                del self._line[self._ahead(visitor)]
                self._changed.notify_all()

    def _ahead(self, visitor: object) -> int:
        return [other for other, _ in self._line].index(visitor)
