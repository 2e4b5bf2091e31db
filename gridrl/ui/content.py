"""One value behind a view.

A view is a function from plain settings to its `Content`. The sentence, the figures, Share and
Check my answer all read what that function returns, so they cannot disagree.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ParamSpec

import pandas as pd

from gridrl.charts.figure import Figure
from gridrl.experiments.results import Result
from gridrl.ui import show
from gridrl.ui.server.cache import key_of, remembered

P = ParamSpec("P")


@dataclass(frozen=True)
class Content:
    sentence: str
    figures: Sequence[Figure]
    snippet: str  # a variable that is named after a table holds that table's numbers
    tables: show.CsvTables
    checked: Mapping[str, Result] = field(default_factory=dict)  # by the kind of answer
    earlier: Sequence[str] = ()  # the sentence at each frame but the last, if the figures play


@dataclass(frozen=True)
class Shown:
    """A content as a page needs it. Results can be large, so `content` works them out again."""

    key: str
    content: Callable[[], Content]
    sentence: str
    figures: list[show.Packed]
    snippet: str
    table_names: list[str]
    answer_kinds: list[str]
    earlier: Sequence[str]

    def exports(self) -> show.Exports:
        tables = {name: partial(self._table, name) for name in self.table_names}
        return show.Exports(self.snippet, tables)

    def checked(self, of: str) -> Result:
        return self.content().checked[of]

    def _table(self, name: str) -> pd.DataFrame:
        return self.content().tables[name]()


def shown_by(view: Callable[P, Content], *args: P.args, **kwargs: P.kwargs) -> Shown:
    key, work_out = key_of(view, args, kwargs), partial(view, *args, **kwargs)

    def light_parts() -> tuple[Any, ...]:
        content = work_out()
        figures = list(map(show.pack, content.figures))
        tables, kinds = list(content.tables), list(content.checked)
        return content.sentence, figures, content.snippet, tables, kinds, content.earlier

    return Shown(key, work_out, *remembered(key, light_parts))
