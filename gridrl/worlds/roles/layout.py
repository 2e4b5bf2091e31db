"""How a world is drawn and driven. Each kind of layout has its scene in `charts/`."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Self

from gridrl.worlds.names import State

if TYPE_CHECKING:
    from gridrl.worlds.base import AnyWorld

FEW_STARTS = 30


class Layout(ABC):
    # The size, in units of the room that one state takes.
    width: float
    height: float

    prompt: str  # what to tell someone who drives
    action_labels: dict[str, str]  # by action
    has_routes = False  # whether a band can show where a policy travels
    has_legend = False  # whether the drawing has symbols that need explaining
    locates_agent = True  # whether the drawing alone tells which state the agent is in
    # The rows and columns that a drag can cover. None if places are clicked one at a time.
    drag_area: tuple[int, int] | None = None
    arrangement: object  # stays equal through any edit that leaves each place where it was drawn

    @classmethod
    def of(cls, world: "AnyWorld") -> Self:
        """The world's layout, for a scene that draws only this kind of layout."""
        layout = world.layout
        assert isinstance(layout, cls)
        return layout

    @property
    def is_wide(self) -> bool:
        """Whether the drawing is too wide to be read beside another."""
        return self.width > max(2 * self.height, 5)

    @property
    def is_strip(self) -> bool:
        """Whether the drawing needs a page's whole width to show its numbers."""
        return self.width > 12 * self.height

    @property
    @abstractmethod
    def counts(self) -> dict[str, int]:
        """The world's size for a footnote, as in {"States": 11, "Actions": 4}."""

    @property
    @abstractmethod
    def first_state(self) -> State:
        """The state that a view opens on."""

    def button(self, action: str) -> tuple[str] | tuple[str, int, int]:
        """An action's sign and, on a keypad, how far down and right of the centre it goes."""
        return (action,)

    def between(self, one: State, other: State) -> list[State]:
        """The places that a drag covers, from one corner of the `drag_area` to another."""
        return []


def typical_start(world: "AnyWorld") -> State:
    """The first start, or the middle one if there are many."""
    starts = world.model.starts
    s = starts[len(starts) // 2] if len(starts) > FEW_STARTS else starts[0]
    return world.nonterminal[s]
