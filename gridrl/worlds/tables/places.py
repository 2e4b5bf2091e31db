"""An MDP's places are its named states, including the terminal states."""

from collections.abc import Mapping
from itertools import product
from math import prod

import numpy as np

from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.worlds.names import State
from gridrl.worlds.roles.places import Places


class TablePlaces(Places):
    form_a_map = False

    def __init__(self, states: tuple[State, ...], nonterminal_slots: Array) -> None:
        self._states = states
        self._slots = nonterminal_slots

    @property
    def keys(self) -> tuple[State, ...]:
        return self._states

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self._states),)

    @lazy
    def book_shape(self) -> tuple[int, ...]:
        """As 21×21 for car rental, where the states are every combination of their parts."""
        if not all(isinstance(state, tuple) for state in self._states):
            return self.shape
        parts = [tuple(dict.fromkeys(part)) for part in zip(*self._states, strict=False)]
        shape = tuple(map(len, parts))
        if prod(shape) == len(self._states) and tuple(product(*parts)) == self._states:
            return shape
        return self.shape

    @lazy
    def nonterminal(self) -> list[State]:
        return [self._states[slot] for slot in self._slots.tolist()]

    @lazy
    def state_index(self) -> Mapping[State, int]:
        return {state: s for s, state in enumerate(self.nonterminal)}

    @property
    def slots(self) -> Array:
        return self._slots

    @property
    def blocked(self) -> Array:
        return np.zeros(len(self._states), bool)

    @property
    def goals(self) -> list[State]:
        return []

    def ends_in(self, place: State) -> bool:
        return place not in self.state_index

    def ending(self, place: State) -> State:
        return place

    def touched(self, reached: Array) -> set[State]:
        return set(self.where(reached))

    def view(self, by_state: Array, slots: Array | None = None) -> Array:
        """A terminal state is worth 0. It allows no action, so its numbers by action are NaN."""
        table = super().view(by_state, slots)
        if table.ndim > 1 and table.dtype.kind == "f":
            is_terminal = np.ones(len(table), bool)
            is_terminal[self._slots] = False
            table[is_terminal] = np.nan
        return table
