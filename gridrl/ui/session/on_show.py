"""What the page that is being drawn says about itself, for its figures and for Share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

CsvTables = Mapping[str, Callable[[], pd.DataFrame]]  # by name; made only when downloaded


class Exports(NamedTuple):
    """What Share offers for a tab."""

    snippet: str
    tables: CsvTables


class Frame(NamedTuple):
    """The frame that a player shows."""

    name: str  # such as "sweep 2"
    is_last: bool  # of a finished run


@dataclass
class OnShow:
    description: str = ""  # of the figures, for a screen reader
    settings_line: str = ""  # what Share says of the page's settings
    exports: Callable[[], Exports] | None = None
    frame: Frame | None = None  # that the exports hold, if the view plays
    in_place_of_tab: Callable[[], None] | None = None  # draws a question, which hides the results

    def forget(self) -> None:
        """The functions hold whole results, which an idle visitor must not keep alive."""
        self.exports = None
        self.in_place_of_tab = None
        self.settings_line = ""
