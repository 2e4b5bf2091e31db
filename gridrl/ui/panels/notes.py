"""The small print under a figure."""

from gridrl.experiments.remarks import oddities
from gridrl.ui import show
from gridrl.ui.server.cache import cached
from gridrl.worlds.base import AnyWorld

_oddities = cached(oddities)


def first_map_note(world: AnyWorld) -> str:
    if world.changes_at is None:
        return ""
    return f"This is the first map. A learner's changes after {world.changes_at:,} steps."


def footnote(world: AnyWorld, settings: str = "") -> None:
    """The settings in force, and anything about the world that would look like a fault."""
    if text := " ".join([*_oddities(world), settings]).strip():
        show.footnote(text)


def one_map_footnote(world: AnyWorld, settings: str = "", varied: str = "") -> None:
    """For a view in which the map never changes. The rule that it has `varied` is not stated."""
    caption = " · ".join(filter(None, [settings, world.caption(without=varied)]))
    footnote(world, f"{first_map_note(world)} {caption}")


def settings_footnote(world: AnyWorld, settings: str) -> None:
    footnote(world, " · ".join(filter(None, [settings, world.caption()])))
