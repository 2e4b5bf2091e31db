"""Telling a visitor's change to a widget from an echo of its old value.

Each message from the browser holds every widget's value. If the app has just replaced one, a quick
second click still carries the old value, and Streamlit reports that as a change. So a return to a
replaced value counts only if the message brought no other news. Streamlit also reports the
unchanged value of a widget that the app has just removed, and that never counts.
"""

from collections.abc import Callable
from typing import Any


class Echoes:
    def __init__(self) -> None:
        self.replaced: dict[str, list[Any]] = {}  # by widget: values the browser may still show
        self.latest: dict[str, Any] = {}  # by widget: the value last shown or heard
        self.doubtful: list[Callable[[], object]] = []
        self.other_news = False

    def shown(self, key: str, in_browser: Any, value: Any) -> bool:
        """Returns whether the browser must be sent the value."""
        self.latest[key] = value
        on_its_way = self.replaced.get(key, [value])[-1]
        if in_browser == value == on_its_way:
            self.replaced.pop(key, None)
            return False
        self.replaced.setdefault(key, []).extend((in_browser, value))
        return True

    def changed(self, key: str, new: Any, apply: Callable[[], object]) -> None:
        if key in self.latest and new == self.latest[key]:
            return
        self.latest[key] = new
        if new in self.replaced.get(key, ()):
            self.doubtful.append(apply)
        else:
            self.replaced.pop(key, None)
            apply()

    def settle(self, link_is_current: bool) -> None:
        """Call this once the message's callbacks have run."""
        alone = link_is_current and not self.other_news
        doubtful, self.doubtful, self.other_news = self.doubtful, [], False
        if alone and len(doubtful) == 1:
            doubtful[0]()
