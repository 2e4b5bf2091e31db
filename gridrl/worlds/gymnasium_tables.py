"""Reading any environment that has `P` as an MDP, whose states and actions are its numbers."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from gridrl.errors import GridRLError
from gridrl.worlds.gymnasium_trials import Environment, Transitions, checked_starts
from gridrl.worlds.tables.world import MDP

GAMMA = 0.99  # an environment has no discount of its own

T = TypeVar("T")


class _Entry(NamedTuple):
    """One outcome in `P`, with its state and action."""

    s: int
    a: int
    s_next: int
    probability: float
    reward: float
    terminated: bool


def mdp_of(environment: Environment, inner: Environment) -> MDP:
    """`inner` is the environment without its wrappers."""
    if getattr(inner, "fickle_passenger", False):  # an option of Taxi
        raise GridRLError("A fickle passenger changes the destination, which P does not show.")
    try:
        P = {s: _as_dict(by_action) for s, by_action in _as_dict(inner.P).items()}
        entries = _entries(P)
    except (AttributeError, TypeError, ValueError):
        name = type(inner).__name__
        raise GridRLError(
            "from_gymnasium needs P[s][a], a list of (probability, next state, reward, ended), "
            f'and {name} has none. Give it an environment such as gymnasium.make("Taxi-v4").'
        ) from None
    rows = _rows(entries)
    actions = sorted({a for by_action in P.values() for a in by_action})
    start = _start(environment, inner, P)
    return MDP(rows, start, GAMMA, states=sorted(P), actions=actions)


def _as_dict(table: Mapping[int, T] | Iterable[T]) -> dict[int, T]:
    """`P` and each `P[s]` may be a dict or a list."""
    if isinstance(table, Mapping):
        return dict(table)
    return dict(enumerate(table))


def _entries(P: Transitions) -> list[_Entry]:
    entries = []
    for s, by_action in P.items():
        for a, outcomes in by_action.items():
            for p, s_next, reward, terminated in outcomes:
                entries.append(_Entry(s, a, s_next, float(p), float(reward), bool(terminated)))
    return entries


def _rows(entries: list[_Entry]) -> list[tuple[int, int, int | None, float, float]]:
    """A state is terminal, and gets no rows, if all that it does is end the episode for nothing."""
    nonterminal = set()
    for entry in entries:
        only_ends = entry.terminated and entry.s_next == entry.s and entry.reward == 0
        if not only_ends:
            nonterminal.add(entry.s)
    rows = []
    for s, a, s_next, probability, reward, terminated in entries:
        if s not in nonterminal:
            continue
        # An episode may also end in a nonterminal state. Such a row leads to an end with no name.
        target = None if terminated and s_next in nonterminal else s_next
        rows.append((s, a, target, probability, reward))
    return rows


def _start(environment: Environment, inner: Environment, P: Transitions) -> dict[int, float] | None:
    """The environment's own distribution, or equal chances for the starts that a trial sees."""
    # The trial is played in either case, because it also checks the steps.
    seen = checked_starts(environment, P) if hasattr(environment, "step") else None
    distribution = getattr(inner, "initial_state_distrib", None)
    if distribution is not None:
        return {s: float(distribution[s]) for s in np.flatnonzero(distribution).tolist()}
    if seen is None:
        return None
    return dict.fromkeys(sorted(seen), 1 / len(seen))
