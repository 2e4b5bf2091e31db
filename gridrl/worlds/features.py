"""What a learner sees of a state: a vector of features x(s), in place of the state itself."""

from typing import Any

import numpy as np
from scipy import sparse

from gridrl.declaring import FEATURES
from gridrl.errors import GridRLError, quote
from gridrl.mdp.model import Array
from gridrl.parameters import Choice
from gridrl.worlds.base import AnyWorld

MAX_FEATURES = 4096


def feature_matrix(world: AnyWorld, features: Any, slots: Array) -> sparse.csr_array:
    """(state, feature). The longest has length 1, so that α means what it does in a table."""
    if isinstance(features, str):
        if len(world.feature_sets) == 1:
            raise GridRLError(
                f"{quote(features)} needs a grid. Give an array of (states, features)."
            )
        name = Choice(FEATURES.name, options=world.feature_sets).check(features)
        matrix = sparse.csr_array(world.features(name, slots))
    else:
        fits = features.shape[:-1] == world.shape and 1 <= features.shape[-1] <= MAX_FEATURES
        if not (fits and np.isfinite(by_state := world.by_state(features, slots)).all()):
            wanted = ", ".join(map(str, world.shape))
            raise GridRLError(
                f"The features have shape {features.shape}. They must have shape ({wanted}, k), "
                f"with k up to {MAX_FEATURES:,}, and be finite in every state."
            )
        matrix = sparse.csr_array(by_state)
    matrix.eliminate_zeros()
    return matrix / (np.sqrt(matrix.multiply(matrix).sum(axis=1).max()) or 1.0)
