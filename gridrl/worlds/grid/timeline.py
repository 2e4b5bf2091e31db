"""A grid whose map changes once while the agent learns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.mdp.sampling import Phase
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.grid.model import phases_of
from gridrl.worlds.roles.timeline import Timeline

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World


class ChangingTimeline(Timeline):
    _world: "World"

    def __init__(self, world: "World", changes_at: int) -> None:
        super().__init__(world)
        self.changes_at = changes_at

    def unchanging(self) -> "World":
        return self._world.replace(change=None)

    @lazy
    def worlds(self) -> Sequence[AnyWorld]:
        return [self._world, self._world.after_change()]

    @lazy
    def phases(self) -> Sequence[Phase]:
        phases, _ = phases_of(self._world)
        return phases

    @lazy
    def slots(self) -> Array:
        _, slots = phases_of(self._world)
        return slots
