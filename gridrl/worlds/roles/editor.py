"""The edits that any world can take. An edit returns a copy.

A painted policy is one that the visitor sets by hand, state by state.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from gridrl.worlds.names import State

if TYPE_CHECKING:
    from gridrl.worlds.base import AnyWorld

# A function from a reward's label and value to the reward's new value.
RewardChange = Callable[[str, float], float]
# A painted policy as the settings keep it: rows of arrows in one string, or actions by state.
Painted = str | dict[str, str]


def painted_form(policy: list[str] | dict[str, str]) -> Painted:
    """A whole policy, as the settings keep it."""
    return " ".join(policy) if isinstance(policy, list) else policy


class Editor(ABC):
    menu: str  # the menu of presets under which the app lists a world that is written this way

    @abstractmethod
    def with_rewards(self, changed: RewardChange) -> "AnyWorld": ...

    @abstractmethod
    def with_reward(self, label: str, reward: float) -> "AnyWorld":
        """A grid's label is a cell's symbol. A table's is "state, action", and any next state."""

    @abstractmethod
    def with_start(self, place: State) -> "AnyWorld": ...

    @abstractmethod
    def with_naming(self, scheme: str) -> "AnyWorld":
        """The same world, with its places named by this scheme, such as (x, y) from 1."""

    @abstractmethod
    def lost_in(self, edited: "AnyWorld") -> str:
        """A sentence on anything that an edit took away without being asked."""

    @abstractmethod
    def fitted_policy(self, painted: Painted) -> list[str] | dict[str, str]:
        """The painted policy, made to fit this world. An unpainted state takes its first action."""

    @abstractmethod
    def paint_policy(self, painted: Painted, places: Iterable[State], action: str) -> Painted:
        """What is painted once these places take this action."""
