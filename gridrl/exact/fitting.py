"""What linear features can do for a policy's values, exactly (Sutton & Barto, §9.2 to 9.4)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from gridrl.errors import GridRLError
from gridrl.exact.chains import Chain
from gridrl.exact.policies import policy_table
from gridrl.exact.results import Result, on_the_grid
from gridrl.parameters import Choice
from gridrl.worlds.features import FEATURES, feature_matrix, is_table
from gridrl.worlds.model import Array, Model, model_of
from gridrl.worlds.world import World

METHOD = Choice(
    "method", default="best", options={"best": "The best fit", "td": "TD's fixed point"}
)
_NEARLY_ONE = 1 - 1e-9  # keeps the visits finite where an episode never ends


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    error: float  # the root mean square distance from the true values, weighted by the visits


def on_policy_distribution(model: Model, policy: Array) -> Array:
    """μ(s): the share of its steps that the policy takes from each state."""
    chain = Chain(model, policy)
    visits = chain.visits(model.starts, _NEARLY_ONE).clip(0) * chain.reachable(model.starts)
    return visits / visits.sum()


def weighted_error(values: Array, true_values: Array, mu: Array) -> float:
    return float(np.sqrt(mu[mu > 0] @ (values - true_values)[mu > 0] ** 2))


def linear_fit(
    world: World, policy: Any = "uniform", *, features: Any = "plane", method: str = "best"
) -> Fit:
    """The best that any weights can do, which Monte Carlo tends to, or where TD ends up."""
    model, table, features = model_of(world), policy_table(world, policy), FEATURES.check(features)
    chain, mu = Chain(model, table), on_policy_distribution(model, table)
    true_values = values = chain.exact_values(world.gamma).values
    if not np.isfinite(true_values[mu > 0]).all():
        raise GridRLError("This policy's values are infinite, so no weights fit them. Lower γ.")
    method = METHOD.check(method)
    if not is_table(features):
        X = feature_matrix(model, features)
        weighted = (sparse.diags_array(mu) @ X).T
        if method == "best":  # Xᵀ D (v − X w) = 0
            A, b = weighted @ X, weighted @ np.where(mu > 0, true_values, 0)
        else:  # Xᵀ D (r + γ P X w − X w) = 0
            A, b = (
                weighted @ (X - world.gamma * chain.matrix()[:-1, :-1] @ X),
                weighted @ chain.reward,
            )
        values = X @ np.linalg.lstsq(A.toarray(), b, rcond=1e-13)[0]
    q = np.full(table.shape, np.nan)
    error = weighted_error(values, true_values, mu)
    return Fit(*on_the_grid(world, values, q, table), error, fixed_policy=True)
