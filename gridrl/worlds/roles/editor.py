"""The edits that any world can take. Each returns a new world, or a new painted policy."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from gridrl.worlds.names import State

if TYPE_CHECKING:
    from gridrl.worlds.base import AnyWorld

# Is given a reward's label, which never changes, and its value. Returns the new value.
RewardChange = Callable[[str, float], float]
# A painted policy as the settings keep it: rows of arrows in one string, or actions by state.
Painted = str | dict[str, str]


class Editor(ABC):
    menu: str  # the menu of presets under which the app lists a world that is written this way

    @abstractmethod
    def with_rewards(self, changed: RewardChange) -> "AnyWorld": ...

    @abstractmethod
    def with_reward(self, label: str, reward: float) -> "AnyWorld":
        """The label is a kind of cell's symbol, or "state, action, next state"."""

    @abstractmethod
    def with_start(self, place: State) -> "AnyWorld": ...

    @abstractmethod
    def with_naming(self, scheme: str) -> "AnyWorld":
        """An equal world whose places are named as in some book, if there are several ways."""

    @abstractmethod
    def lost_in(self, edited: "AnyWorld") -> str:
        """A sentence on anything that an edit took away without being asked."""

    @abstractmethod
    def painted_policy(self, painted: Painted) -> list[str] | dict[str, str]:
        """The painted policy, made to fit this world. An unpainted state takes its first action."""

    @abstractmethod
    def paint_policy(self, painted: Painted, places: Iterable[State], action: str) -> Painted:
        """What is painted once these places take this action."""
