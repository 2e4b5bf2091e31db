"""A world's places, and how they line up with the model's numbered states."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from sys import maxsize

import numpy as np

from gridrl.mdp.model import Array
from gridrl.worlds.names import State


class Places(Sequence[State]):
    """The key of each place, in the order of a result's `values` when that is flattened.

    A place's index in this sequence is its *slot*.
    """

    form_a_map: bool  # True if a table by place is written as a map, and False if as a list

    @property
    @abstractmethod
    def keys(self) -> Sequence[State]: ...

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, slot: int | slice) -> State:
        return self.keys[slot]

    def __iter__(self) -> Iterator[State]:
        return iter(self.keys)

    def __contains__(self, place: object) -> bool:
        return place in self.keys

    def index(self, place: State, start: int = 0, stop: int = maxsize) -> int:
        return self.keys.index(place, start, stop)

    def ordered(self, places: Iterable[State]) -> list[State]:
        """The given places that the world has, in its order. Keys of unlike types do not sort."""
        chosen = set(places)
        return [place for place in self.keys if place in chosen]

    # The places that are states

    @property
    @abstractmethod
    def nonterminal(self) -> Sequence[State]:
        """The key of each of the model's states."""

    @property
    @abstractmethod
    def state_index(self) -> Mapping[State, int]:
        """From a state's key to its number in the model."""

    @property
    @abstractmethod
    def slots(self) -> Array:
        """The slot of each of the model's states."""

    def state_at(self, s: int) -> State:
        """The key of the model's state s, or None for the terminal state."""
        states = self.nonterminal
        return None if s == len(states) else states[s]

    def where(self, chosen: Array) -> list[State]:
        """The states at which an array by state is true."""
        states = self.nonterminal
        return [states[s] for s in np.flatnonzero(chosen).tolist()]

    # The other places

    @property
    @abstractmethod
    def blocked(self) -> Array:
        """By slot, True for a place that can never be entered."""

    @property
    @abstractmethod
    def goals(self) -> list[State]:
        """The places that are marked as goals."""

    @abstractmethod
    def ends_in(self, place: State) -> bool:
        """Whether a place that is not a state ends the episode."""

    @abstractmethod
    def ending(self, place: State) -> State:
        """What a written episode calls the terminal place that it ends in."""

    @abstractmethod
    def touched(self, reached: Array) -> set[State]:
        """The places that the agent can get to. `reached` is True for each state that it can."""

    # From arrays by state to a result's documented shapes, and back

    @property
    @abstractmethod
    def shape(self) -> tuple[int, ...]: ...

    @property
    def extent(self) -> tuple[int, int]:
        """The lines of a table by place that is written out in full, and the places on a line."""
        width = self.shape[-1] if self.form_a_map else 1
        return len(self) // width, width

    @property
    def have_a_top_row(self) -> bool:
        """Whether a table by place is a single map, which someone may write upside down."""
        return len(self.shape) == 2

    @property
    def book_shape(self) -> tuple[int, ...]:
        """The shape in which a book prints a table by place: an axis for each part of a key."""
        return self.shape

    def view(self, by_state: Array, slots: Array | None = None) -> Array:
        """The array in the world's shape. A blocked place gets NaN, and any other non-state 0."""
        if slots is None:
            slots = self.slots
        blocked = self.blocked
        entry_shape = by_state.shape[1:]
        by_slot = np.zeros((len(blocked), *entry_shape), by_state.dtype)
        by_slot[slots] = by_state
        if by_slot.dtype.kind == "f":
            by_slot[blocked] = np.nan
        return by_slot.reshape(*self.shape, *entry_shape)

    def by_state(self, view: Array, slots: Array | None = None) -> Array:
        """The reverse of `view`."""
        if slots is None:
            slots = self.slots
        entry_shape = view.shape[len(self.shape) :]
        by_slot = view.reshape(-1, *entry_shape)
        return by_slot[slots]
