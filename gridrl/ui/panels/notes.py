"""The small print under a figure."""

from gridrl.experiments.remarks import oddities
from gridrl.ui import show
from gridrl.ui.server.cache import cached
from gridrl.worlds.describing import first_map_note, rules_caption
from gridrl.worlds.naming import Board

_oddities = cached(oddities)


def footnote(board: Board, settings: str = "") -> None:
    """The settings in force, and anything about the world that would look like a fault."""
    show.footnote(" ".join([*_oddities(board), settings]))


def one_map_footnote(board: Board, settings: str = "") -> None:
    """For a view in which the map never changes."""
    caption = " · ".join(filter(None, [settings, rules_caption(board.world)]))
    footnote(board, f"{first_map_note(board.world)} {caption}")


def settings_footnote(board: Board, settings: str) -> None:
    footnote(board, " · ".join(filter(None, [settings, rules_caption(board.world)])))
