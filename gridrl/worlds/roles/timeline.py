"""A world as a learner meets it, one phase after another."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.mdp.sampling import Phase

if TYPE_CHECKING:
    from gridrl.worlds.base import AnyWorld


class Timeline:
    """A world that never changes has one phase. No model is built until the phases are read."""

    changes_at: int | None = None  # the number of steps after which the world changes

    def __init__(self, world: "AnyWorld") -> None:
        self._world = world

    def unchanging(self) -> "AnyWorld":
        """The world as it would be if its first phase went on for ever."""
        return self._world

    @lazy
    def worlds(self) -> Sequence["AnyWorld"]:
        """The world that is in force in each phase."""
        return [self._world]

    @lazy
    def phases(self) -> Sequence[Phase]:
        """All phases number the states alike, so a state of any phase is a state of each."""
        return Phase.only(self._world.model)

    @lazy
    def slots(self) -> Array:
        """The slot of each of those states among the places."""
        return self._world.places.slots
