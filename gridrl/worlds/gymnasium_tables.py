"""Reading any environment that has `P` as an MDP, whose states and actions are its numbers."""

import numpy as np

from gridrl.errors import GridRLError
from gridrl.worlds.gymnasium_trials import Environment, Transitions, checked_starts
from gridrl.worlds.tables.nested import FORM, as_dict, rows_of_nested
from gridrl.worlds.tables.world import MDP

GAMMA = 0.99  # an environment has no discount of its own


def mdp_of(environment: Environment, inner: Environment) -> MDP:
    """`inner` is the environment without its wrappers."""
    if getattr(inner, "fickle_passenger", False):  # an option of Taxi
        raise GridRLError("A fickle passenger changes the destination, which P does not show.")
    if not hasattr(inner, "P"):
        raise GridRLError(
            f"from_gymnasium needs P[s][a], {FORM}, and {type(inner).__name__} has none. "
            'Give it an environment such as gymnasium.make("Taxi-v4").'
        )
    rows = rows_of_nested(inner.P)
    P = {s: as_dict(by_action) for s, by_action in as_dict(inner.P).items()}
    return MDP(rows, _start(environment, inner, P), GAMMA)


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
