"""Reading any environment that has `P` as an MDP, whose states and actions are its numbers."""

from collections.abc import Mapping
from copy import deepcopy
from math import isclose
from random import Random
from typing import Any

import numpy as np

from gridrl.errors import GridRLError
from gridrl.worlds.tables.world import MDP

GAMMA = 0.99
TRIAL_STEPS, TRIAL_STARTS = 2000, 200


def _items(table: Any) -> Any:
    return table.items() if isinstance(table, Mapping) else enumerate(table)


def mdp_of(environment: Any, inner: Any) -> MDP:
    """`inner` is the environment without its wrappers."""
    name = type(inner).__name__
    if getattr(inner, "fickle_passenger", False):
        raise GridRLError("A fickle passenger changes the destination, which P does not show.")
    try:
        P = {s: dict(_items(by_action)) for s, by_action in _items(inner.P)}
        outcomes = [
            (s, a, to, float(p), float(r), bool(ends))
            for s in P
            for a in P[s]
            for p, to, r, ends in P[s][a]
        ]
    except (AttributeError, TypeError, ValueError):
        raise GridRLError(
            "from_gymnasium needs P[s][a], a list of (probability, next state, reward, ended), "
            f'and {name} has none. Give it an environment such as gymnasium.make("Taxi-v4").'
        ) from None
    # A state that only ends the episode, for nothing, is terminal. Others may be ended in too.
    acting = {s for s, _, to, _, r, ends in outcomes if r or to != s or not ends}
    rows = [
        (s, a, None if ends and to in acting else to, p, r)
        for s, a, to, p, r, ends in outcomes
        if s in acting
    ]
    actions = sorted({a for by_action in P.values() for a in by_action})
    start = _start(environment, inner, P)
    return MDP(rows, start, GAMMA, states=sorted(P), actions=actions)


def _start(environment: Any, inner: Any, P: dict[Any, Any]) -> Any:
    """Its own distribution, or else evenly the states in which a copy is seen to start."""
    starts = _tried_out(environment, P) if hasattr(environment, "step") else None
    if (shares := getattr(inner, "initial_state_distrib", None)) is not None:
        return {s: float(shares[s]) for s in np.flatnonzero(shares).tolist()}
    return starts and dict.fromkeys(sorted(starts), 1 / len(starts))


def _tried_out(environment: Any, P: dict[Any, Any]) -> set[Any]:
    """Plays a copy at random, and refuses a step that `P` lacks. Returns the starts that it saw."""
    try:
        copy, draw = deepcopy(environment), Random(0)
        getattr(copy, "unwrapped", copy).render_mode = None
        starts = [copy.reset(seed=seed)[0] for seed in range(TRIAL_STARTS)]
        s, played = starts[-1], []
        for _ in range(TRIAL_STEPS):
            to, reward, terminated, truncated, _ = copy.step(a := draw.choice(list(P[s])))
            played.append((s, a, to, reward, terminated))
            s = copy.reset()[0] if terminated or truncated else to
    except Exception as error:  # the user's own code runs here, and may raise anything
        raise GridRLError(f"The environment cannot be tried out on a copy ({error!r}).") from error
    for s, a, to, reward, terminated in played:
        listed = (r for p, s_next, r, ends in P[s][a] if p and (s_next, ends) == (to, terminated))
        if not any(isclose(r, reward) for r in listed):
            raise GridRLError(
                f"Action {a} in state {s} gives {(to, reward, terminated)}, which P does not show. "
                "Read the plain environment, with no wrapper that changes it."
            )
    return set(starts)
