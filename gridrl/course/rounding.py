"""Values as a question shows them, and the answers that follow from those rounded numbers."""

from dataclasses import replace

import numpy as np

from gridrl.checking.answers import read_number
from gridrl.exact.chains import ROUNDING, difference
from gridrl.exact.operators import near_best
from gridrl.experiments.results import Result
from gridrl.mdp.model import Array, Model
from gridrl.wording import number

ROOMY_SIDE = 6  # a world no longer than this has room for one more digit
SHORTENED = 1e4  # from here a figure writes two digits and a unit, as in "12k"


def as_written(value: float) -> float:
    """A number as a sentence gives it."""
    return read_number(number(value).replace(",", ""))[0] if np.isfinite(value) else value


def shown_values(result: Result) -> tuple[Array, int]:
    """The rounded values by state, and their decimals."""
    values = result.by_state.values
    finite = values[np.isfinite(values)]
    digits = 4 if max(result.world.shape) <= ROOMY_SIDE else 3
    whole_digits = len(f"{abs(finite).max(initial=0):.0f}")
    has_fractions = (finite % 1).any()
    decimals = max(0, digits - whole_digits) if has_fractions else 0
    rounded = [float(f"{v:.2g}") if abs(v) >= SHORTENED else round(v, decimals) for v in values]
    return np.array(rounded), decimals


def from_shown_values(result: Result) -> Result:
    """A planner's result, with the Q and the arrows of one backup from its shown values."""
    model = result.world.model
    exact = result.by_state
    values, _ = shown_values(result)
    q = exact.q + model.expect(difference(values, exact.values), model.gamma).T
    return replace(result, by_state=exact._replace(values=values, q=q, arrows=best_by(q, model)))


def best_by(q: Array, model: Model) -> Array:
    """True, by (state, action), for each allowed action that ties for the greatest Q."""
    scores = np.where(model.allowed, q, -np.inf).T
    errors = ROUNDING * np.nan_to_num(abs(scores), posinf=0)
    return near_best(scores, errors).T & model.allowed
