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


def check_gamma(gamma: float) -> None:
    if HIGHEST_DISCOUNT < gamma < 1:
        raise GridRLError(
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
    # Without a tie on the loop, there is no other action that could be better.
    has_tie = np.isin(component[source], component[:-1][best.sum(axis=1) > 1])
    hidden = on_loop & has_tie & (reward > 0) & (sizes[source] > MAX_VALUE_IN_REWARDS * reward)
    if hidden.any():
        raise GridRLError(
            f"At γ = 1 this world's best policy cannot be found. A reward of "
            f"{reward[hidden].min():g} can be collected again and again, and values reach "
            f"{sizes[source[hidden]].max():.2g}, so rounding hides which action is best. "
            "Use a γ below 1, or make that reward 0."
        )
