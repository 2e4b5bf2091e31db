"""Drawing a heavy result takes the server's own core and tens of megabytes, so crowds take turns.

A light page never asks for a turn, and so is not held up behind the heavy pages.
"""

import threading
from collections.abc import Callable

AT_ONCE = 2
HEAD_START = 0.05  # seconds, a little more than a light page takes
NEWS_SECONDS = 0.5  # a visitor who waits is told of the line this often


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._line: list[object] = []  # the visitors who have a turn, and then those who wait
        self._first_pictures: set[object] = set()  # the visitors in the line who go first
        self._door = threading.Lock()
        self._page_over = threading.Event()

    def enter(self) -> None:
        """Pages start one by one. If a crowd's pages were drawn together, all would end late."""
        with self._door:
            self._page_over.wait(HEAD_START)
            self._page_over.clear()

    def take(self, visitor: object, waiting: Callable[[int], None], first_picture: bool) -> None:
        """Joins the line, and returns with a turn. `waiting` is told how many are ahead."""

        def has_turn() -> bool:
            return visitor in self._line[:AT_ONCE]

        self._join_line(visitor, first_picture)
        while True:
            with self._changed:
                if self._changed.wait_for(has_turn, NEWS_SECONDS):
                    return
                ahead = self._line.index(visitor)
            waiting(ahead)

    def give_up(self, visitor: object) -> None:
        """Ends the visitor's turn or wait, if any, and lets the next page enter."""
        self._page_over.set()
        with self._changed:
            if visitor in self._line:
                self._line.remove(visitor)
                self._first_pictures.discard(visitor)
                self._changed.notify_all()

    def _join_line(self, visitor: object, first_picture: bool) -> None:
        with self._changed:
            self.give_up(visitor)
            self._line.append(visitor)
            if first_picture:
                self._first_pictures.add(visitor)
            waiters = self._line[AT_ONCE:]
            urgent = [waiter for waiter in waiters if waiter in self._first_pictures]
            others = [waiter for waiter in waiters if waiter not in self._first_pictures]
            self._line[AT_ONCE:] = urgent + others
