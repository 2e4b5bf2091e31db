"""One value behind a view.

A view is a function from plain settings to its `Content`. The sentence, the figures, Share and
Check my answer all read what that function returns, so they cannot disagree. A view that plays
has a second function, for the content of an earlier frame. `on_screen` hands either one to Share.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, ParamSpec

import pandas as pd

from gridrl.charts.figure import Figure
from gridrl.experiments.results import Result
from gridrl.ui import show
from gridrl.ui.server.cache import key_of, remembered
from gridrl.ui.session import state
from gridrl.ui.session.on_show import Frame

P = ParamSpec("P")


@dataclass(frozen=True)
class Content:
    sentence: str
    figures: Sequence[Figure]
    snippet: str  # a variable that is named after a table holds that table's numbers
    tables: show.CsvTables
    checked: Mapping[str, Result] = field(default_factory=dict)  # by the kind of answer
    earlier: Sequence[str] = ()  # the sentence at each frame but the last, if the figures play
    iterations: Sequence[int] = ()  # how many sweeps or rounds are over at each of those frames


@dataclass(frozen=True)
class Shown:
    """The light parts of a content, which are all that a page needs in order to be drawn.

    The tables and the results can be large, so `content` works them out again when asked.
    """

    key: str
    content: Callable[[], Content]
    sentence: str
    figures: list[show.Packed]
    snippet: str
    table_names: list[str]
    answer_kinds: list[str]
    earlier: Sequence[str]
    iterations: Sequence[int]

    def exports(self) -> show.Exports:
        tables = {name: partial(self._table, name) for name in self.table_names}
        return show.Exports(self.snippet, tables)

    def checked(self, of: str) -> Result:
        return self.content().checked[of]

    def _table(self, name: str) -> pd.DataFrame:
        return self.content().tables[name]()


class _LightParts(NamedTuple):
    """The fields of `Shown` that are cached, in the same order."""

    sentence: str
    figures: list[show.Packed]
    snippet: str
    table_names: list[str]
    answer_kinds: list[str]
    earlier: Sequence[str]
    iterations: Sequence[int]

    @classmethod
    def of(cls, content: Content) -> "_LightParts":
        return cls(
            sentence=content.sentence,
            figures=[show.pack(figure) for figure in content.figures],
            snippet=content.snippet,
            table_names=list(content.tables),
            answer_kinds=list(content.checked),
            earlier=content.earlier,
            iterations=content.iterations,
        )


def shown_by(view: Callable[P, Content], *args: P.args, **kwargs: P.kwargs) -> Shown:
    """What the view shows for these arguments, from the cache if it is there."""
    key = key_of(view, args, kwargs)
    content = partial(view, *args, **kwargs)
    light_parts = remembered(key, lambda: _LightParts.of(content()))
    return Shown(key, content, *light_parts)


def on_screen(shown: Shown, frame: Frame) -> None:
    """Has Share offer this content, and has Share and Check my answer name its frame."""
    on_show = state.session().on_show
    on_show.exports = shown.exports
    on_show.frame = frame
