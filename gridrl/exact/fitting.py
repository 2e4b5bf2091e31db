"""What linear features can do for a policy's values, exactly (Sutton & Barto, §9.2 to 9.4)."""

import numpy as np
from scipy import sparse

from gridrl.exact.chains import Chain
from gridrl.mdp.model import Array

_NEARLY_ONE = 1 - 1e-9  # keeps the visits finite where an episode never ends


def on_policy_distribution(chain: Chain) -> Array:
    """μ(s): the share of its steps that the policy takes from each state."""
    visits = chain.visits(_NEARLY_ONE).clip(0) * chain.reachable()
    return visits / visits.sum()


def weighted_error(values: Array, true_values: Array, mu: Array) -> float:
    """The root mean square error, with each state weighted by μ(s)."""
    visited = mu > 0
    errors = (values - true_values)[visited]
    return float(np.sqrt(mu[visited] @ errors**2))


def best_fit(X: sparse.csr_array, mu: Array, true_values: Array) -> Array:
    """The values X w for which Xᵀ D (v − X w) = 0, where D holds μ on its diagonal."""
    return _solved(X, mu, X, np.where(mu > 0, true_values, 0))


def td_fixed_point(X: sparse.csr_array, mu: Array, chain: Chain) -> Array:
    """The values X w for which Xᵀ D (r + γ P X w − X w) = 0."""
    P = chain.matrix()[:-1, :-1]
    return _solved(X, mu, X - chain.model.gamma * P @ X, chain.reward)


def _solved(X: sparse.csr_array, mu: Array, A: sparse.csr_array, b: Array) -> Array:
    """The values X w for which Xᵀ D A w = Xᵀ D b."""
    XtD = (sparse.diags_array(mu) @ X).T
    weights, *_ = np.linalg.lstsq((XtD @ A).toarray(), XtD @ b, rcond=1e-13)
    return X @ weights
