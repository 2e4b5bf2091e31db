"""Telling a visitor's change to a widget from an echo of the widget's old value.

Each message from the browser holds every widget's value. If the app has just replaced a value, a
quick second click still carries the old value, and Streamlit reports that echo as a change. So a
return to a replaced value counts only if the message brought no other news. Streamlit also reports
the unchanged value of a widget that the app has just removed, and that report never counts.
"""

from collections.abc import Callable


class Echoes:
    def __init__(self) -> None:
        self.replaced: dict[str, list[object]] = {}  # by widget: values the browser may still show
        self.latest: dict[str, object] = {}  # by widget: the value last shown or heard
        self.used: set[str] = set()  # the widgets that have reported a change
        self.doubtful: list[Callable[[], object]] = []  # each applies a change that may be an echo
        self.other_news = False  # whether the message also brought an event

    def shown(self, key: str, in_browser: object, value: object) -> bool:
        """Notes that a widget is to show `value`. Returns whether the browser must be sent it."""
        self.latest[key] = value
        last_sent = self.replaced[key][-1] if key in self.replaced else value
        if in_browser == value and last_sent == value:
            self.replaced.pop(key, None)
            return False
        self.replaced.setdefault(key, []).extend((in_browser, value))
        return True

    def changed(self, key: str, new: object, apply: Callable[[], object]) -> None:
        """Applies a change that Streamlit reports. A possible echo waits for `settle`."""
        if key in self.latest and new == self.latest[key]:
            return
        self.used.add(key)
        self.latest[key] = new
        if new in self.replaced.get(key, ()):
            self.doubtful.append(apply)
        else:
            self.replaced.pop(key, None)
            apply()

    def settle(self, link_is_current: bool) -> None:
        """Applies a doubtful change if it was the message's only news.

        Call this once the message's callbacks have run. If they changed any setting, the link in
        the address bar is no longer current.
        """
        nothing_else_changed = link_is_current and not self.other_news
        doubtful = self.doubtful
        self.doubtful = []
        self.other_news = False
        if nothing_else_changed and len(doubtful) == 1:
            apply = doubtful[0]
            apply()
