"""What a learner sees of a state: a vector of features x(s), in place of the state itself."""

import numpy as np
from scipy import sparse

from gridrl.declaring import FEATURES
from gridrl.errors import GridRLError, quote
from gridrl.mdp.model import Array
from gridrl.parameters import Choice
from gridrl.worlds.base import AnyWorld

MAX_FEATURES = 4096


def feature_matrix(world: AnyWorld, features: str | Array, slots: Array) -> sparse.csr_array:
    """(state, feature). The longest x(s) has length 1, so α means what it does in a table."""
    if isinstance(features, str):
        matrix = _named_features(world, features, slots)
    else:
        matrix = _given_features(world, features, slots)
    matrix.eliminate_zeros()
    squared_lengths = matrix.multiply(matrix).sum(axis=1)
    longest = np.sqrt(squared_lengths.max())
    return matrix / (longest or 1.0)


def _named_features(world: AnyWorld, name: str, slots: Array) -> sparse.csr_array:
    rules = world.rules
    if not rules.offer_features:
        raise GridRLError(f"{quote(name)} needs a grid. Give an array of (states, features).")
    name = Choice(FEATURES.name, options=rules.feature_sets).check(name)
    return sparse.csr_array(rules.features(name, slots))


def _given_features(world: AnyWorld, features: Array, slots: Array) -> sparse.csr_array:
    if features.shape[:-1] == world.shape and 1 <= features.shape[-1] <= MAX_FEATURES:
        by_state = world.places.by_state(features, slots)
        if np.isfinite(by_state).all():
            return sparse.csr_array(by_state)
    wanted = ", ".join(map(str, world.shape))
    raise GridRLError(
        f"The features have shape {features.shape}. They must have shape ({wanted}, k), "
        f"with k up to {MAX_FEATURES:,}, and be finite in every state."
    )
