"""Outcomes with a flag that ends the episode, as Gymnasium's P and many tables have."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gridrl.worlds.names import Name


class Flagged(NamedTuple):
    """What says whether an outcome's next state is terminal."""

    state: Name
    next_state: Name
    pays: bool
    done: bool


def terminal_states(outcomes: Sequence[Flagged], listed: Iterable[Name] = ()) -> set[Name]:
    """The states that are listed or led to, and that can only end the episode for nothing.

    An outcome that is done may also name a state that goes on. It leads to an end with no name.
    """
    named = set(listed)
    going_on = set()
    for state, next_state, pays, done in outcomes:
        if next_state != state:
            named.add(next_state)
        if next_state != state or pays or not done:
            going_on.add(state)
    return named - going_on
