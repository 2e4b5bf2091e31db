"""Drawing a heavy result takes the server's own core and tens of megabytes, so crowds take turns.

Light pages never ask for a turn, and so are not held up behind those that do.
"""

import threading
from collections.abc import Callable

AT_ONCE = 2
HEAD_START = 0.05  # seconds, a little more than a light page takes


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._line: dict[object, bool] = {}  # those with a turn, and then those who wait
        self._door, self._page_over = threading.Lock(), threading.Event()

    def enter(self) -> None:
        """Pages start one by one. Drawn all together, a crowd's would all end with the last."""
        with self._door:
            self._page_over.wait(HEAD_START)
            self._page_over.clear()

    def take(self, visitor: object, waiting: Callable[[int], None], first_picture: bool) -> None:
        """Joins the line, and returns at its front. `waiting` is told how many are ahead."""
        with self._changed:
            self.give_up(visitor)
            line = [*self._line.items(), (visitor, first_picture)]
            line[AT_ONCE:] = sorted(line[AT_ONCE:], key=lambda place: not place[1])
            self._line = dict(line)
        while True:
            with self._changed:
                if self._changed.wait_for(lambda: visitor in list(self._line)[:AT_ONCE], 0.5):
                    return
                ahead = list(self._line).index(visitor)
            waiting(ahead)

    def give_up(self, visitor: object) -> None:
        self._page_over.set()
        with self._changed:
            if self._line.pop(visitor, None) is not None:
                self._changed.notify_all()
