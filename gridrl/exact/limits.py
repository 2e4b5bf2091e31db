"""Refusing the few worlds whose optimum is hidden by rounding."""

import numpy as np
from scipy.sparse import csgraph

from gridrl.errors import GridRLError
from gridrl.exact.chains import Chain
from gridrl.mdp.model import Array, Model, evenly

# A tie can hide a share FINE_ROUNDING of a value on every step. These two limits keep what that
# adds up to below about a ten-thousandth of the value.
HIGHEST_DISCOUNT = 0.999_999_99
MAX_VALUE_IN_REWARDS = 1e10


class HiddenByRounding(GridRLError):
    """The best policy cannot be told from the others in floating point."""


def check_gamma(gamma: float) -> None:
    if HIGHEST_DISCOUNT < gamma < 1:
        raise HiddenByRounding(
            f"γ {gamma!r} is so near to 1 that rounding hides which action is best. "
            f"Use 1 itself, or at most {HIGHEST_DISCOUNT}."
        )


def check_loops(model: Model, values: Array, best: Array) -> None:
    """At γ = 1, a loop of the best actions must not pay a reward too small to show in a value."""
    if model.gamma < 1:
        return
    sizes = np.where(np.isfinite(values), abs(values), 0)
    paid = model.outcome_rewards[model.outcome_rewards > 0]
    if sizes.max() <= MAX_VALUE_IN_REWARDS * paid.min(initial=np.inf):
        return
    chain = Chain(model, evenly(best))
    source, target, _, reward = chain.outcomes
    _, component = csgraph.connected_components(chain.matrix(), connection="strong")
    on_loop = component[source] == component[target]
    hidden = on_loop & (reward > 0) & (sizes[source] > MAX_VALUE_IN_REWARDS * reward)
    if hidden.any():
        raise HiddenByRounding(
            f"At γ = 1 this world's best policy cannot be found. A reward of "
            f"{reward[hidden].min():g} can be collected again and again, and values reach "
            f"{sizes[source[hidden]].max():.2g}, so rounding hides which action is best. "
            "Use a γ below 1, or make that reward 0."
        )


def check_cycle(values: Array, other_values: Array) -> None:
    """If policy iteration goes round in a circle, the policies on it must be equally good."""
    size = abs(values[np.isfinite(values)]).max(initial=0)
    if not np.allclose(values, other_values, rtol=0, atol=1e-9 * size):
        raise HiddenByRounding(
            "This world's best policy cannot be found. Its rewards are so unlike in size that "
            "rounding hides which action is best. Use a lower γ, or make the smallest rewards 0."
        )
