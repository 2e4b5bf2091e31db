"""A grid's places are its cells, in every copy of the map."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from gridrl.mdp.model import Array
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.grid.describing import role
from gridrl.worlds.names import State
from gridrl.worlds.roles.places import Places

if TYPE_CHECKING:
    from gridrl.worlds.grid.world import World


class GridPlaces(Places):
    form_a_map = True

    def __init__(self, world: "World") -> None:
        self._world = world

    @property
    def keys(self) -> list[State]:
        return self._world.model.places

    @property
    def shape(self) -> tuple[int, ...]:
        return self._world.shape

    @property
    def nonterminal(self) -> list[State]:
        return self._world.model.positions

    @property
    def state_index(self) -> Mapping[State, int]:
        return self._world.model.index

    @property
    def slots(self) -> Array:
        return self._world.model.cells

    @property
    def blocked(self) -> Array:
        return self._world.model.walls.ravel()

    @property
    def goals(self) -> list[State]:
        world = self._world
        symbols = "".join(symbol for symbol in world.cells if role(world, symbol) == "goal")
        return world.copies(world.find(symbols))

    def ends_in(self, place: Position) -> bool:
        return self._world.kind_at(place).to == "end"

    def ending(self, place: State) -> State:
        """A written episode does not say which terminal cell it ended in."""
        return None

    def touched(self, reached: Array) -> set[State]:
        """The cells that a move can end in, and the cells that teleports lead to from there."""
        world = self._world
        model = world.model
        can_happen = model.probabilities.any(axis=0)  # by outcome
        arrival_slots = np.unique(model.arrivals[can_happen][:, reached])
        cells = set()
        for slot in arrival_slots:
            arrival = model.places[slot]
            cells.add(arrival)
            destination = world.kind_at(arrival).to
            if isinstance(destination, tuple):
                cells.add(destination)
        return set(world.copies(cells))
