"""Telling a visitor's change to a widget from an echo of its old value.

Each message from the browser holds every widget's value. If the app has just replaced one, a quick
second click still carries the old value, and Streamlit reports that as a change. So a return to a
replaced value counts only if the message brought no other news.
"""

from collections.abc import Callable
from time import monotonic
from typing import Any

TYPING_SECONDS = 1.5  # nobody types an old value back into a box sooner than this


class Echoes:
    def __init__(self) -> None:
        self.replaced: dict[str, list[Any]] = {}  # by widget: values the browser may still show
        self.doubtful: list[Callable[[], None]] = []
        self.other_news = False
        self._replaced_at: dict[str, float] = {}

    def shown(self, key: str, in_browser: Any, value: Any) -> None:
        if in_browser == value:
            if monotonic() > self._replaced_at.get(key, 0) + TYPING_SECONDS:
                self.replaced.pop(key, None)
        else:
            # The new value may reach the browser only after the app has replaced it in turn.
            self.replaced.setdefault(key, []).extend((in_browser, value))
            self._replaced_at[key] = monotonic()

    def changed(self, key: str, new: Any, apply: Callable[[], None], typed: bool = False) -> None:
        if new in self.replaced.get(key, ()):
            if not typed or monotonic() > self._replaced_at[key] + TYPING_SECONDS:
                self.doubtful.append(apply)
        else:
            apply()

    def settle(self, link_is_current: bool) -> None:
        """Call this once the message's callbacks have run."""
        alone = link_is_current and not self.other_news
        doubtful, self.doubtful, self.other_news = self.doubtful, [], False
        if alone and len(doubtful) == 1:
            doubtful[0]()
