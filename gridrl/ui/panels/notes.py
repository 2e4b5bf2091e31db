"""The small print under a figure."""

from gridrl.experiments.remarks import oddities
from gridrl.ui import show
from gridrl.ui.server.cache import cached
from gridrl.worlds.base import AnyWorld

_oddities = cached(oddities)


def first_map_note(world: AnyWorld) -> str:
    if world.timeline.changes_at is None:
        return ""
    return (
        f"This is the first map. In training, the map changes after {world.timeline.changes_at:,} "
        "steps."
    )


def footnote(world: AnyWorld, settings: str = "") -> None:
    """The settings in force, and anything about the world that would look like a fault."""
    text = " ".join([*_oddities(world), _with_capital(settings)]).strip()
    if text:
        show.footnote(text)


def one_map_footnote(world: AnyWorld, settings: str = "", varied: str = "") -> None:
    """For a view in which the map never changes. A rule that the view `varied` is left out."""
    caption = _joined(settings, world.rules.caption(without=varied))
    footnote(world, f"{first_map_note(world)} {_with_capital(caption)}".strip())


def settings_footnote(world: AnyWorld, settings: str) -> None:
    """A view's settings, and then the world's rules."""
    footnote(world, _joined(settings, world.rules.caption()))


def _with_capital(text: str) -> str:
    """A symbol keeps its case, as Γ is not γ."""
    first_word = text.partition(" ")[0]
    if len(first_word) > 1 and first_word.isascii():
        return text[0].upper() + text[1:]
    return text


def _joined(*captions: str) -> str:
    return " · ".join(caption for caption in captions if caption)
