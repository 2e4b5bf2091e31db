"""Where the optimal policy changes, as a model varies with one number."""

from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise

import numpy as np

from gridrl.exact.chains import Chain, ExactValues
from gridrl.exact.operators import exact_action_values
from gridrl.exact.optimum import optimise, solve_steps
from gridrl.exact.ties import Advantages
from gridrl.mdp.model import Array, Model
from gridrl.progress import report

INTERVALS = 12  # the range is cut into these at first, and each is halved as needed
PRECISION = 1e-6  # of the range
# A relative advantage that unseats no policy. It is well above what `optimise` calls a tie, or an
# advantage at that very threshold would cross it again and again by rounding.
NEGLIGIBLE = 1e-9
CAUTION = 4  # an advantage may bend this many times as much as three probes show


def find_flips(
    at: Callable[[float], Model], low: float, high: float, max_flips: int
) -> tuple[list[float], list[Array]]:
    """The edges of the intervals, found by bisection, and a policy that is optimal in each."""
    margin = max((high - low) * PRECISION, 4 * float(np.spacing(max(abs(low), abs(high)))))

    def first_failure(policy: Array, start: float, stop: float) -> float | None:
        probe = cache(partial(_probe, at, policy))
        points = [start, *(point for point in probes if start < point < stop), stop]
        return _first_failure(probe, points, margin)

    # The ends are left out: at γ = 0 or noise 0, ties come and go that say nothing of the range.
    probes = np.linspace(low + margin, high - margin, INTERVALS + 1).tolist()
    edges, start = [low], probes[0]
    policies: list[Array] = []
    policy = None
    while edges[-1] < high and len(policies) <= max_flips:
        policy = optimise(at(start), policy).policy
        # A policy that was optimal all along has only come out of a tie, which is no flip.
        while policies and first_failure(policy, edges[-2] + 2 * margin, edges[-1]) is None:
            del policies[-1], edges[-1]
        policies.append(policy)
        flip = first_failure(policy, start, probes[-1]) if start < probes[-1] else None
        edges.append(high if flip is None else flip)
        start = edges[-1] + 1.5 * margin
    return edges, policies


def _probe(at: Callable[[float], Model], policy: Array, value: float) -> Array | None:
    """Each action's relative advantage over the policy's, or None if the policy is not optimal."""
    model = at(value)
    chain, gamma = Chain(model, policy), model.gamma
    exact = chain.exact_values()
    report(solve_steps(model))
    states, actions = np.nonzero(model.allowed)
    chosen = policy.argmax(axis=1)[states]
    gain, bias = exact_action_values(model, exact, gamma)
    advantages = _lead(
        model,
        ExactValues(gain[actions, states], bias[actions, states]),
        ExactValues(gain[chosen, states], bias[chosen, states]),
    )
    if advantages.max() > NEGLIGIBLE:
        return None
    if gamma < 1 and model.is_full:
        beaten = False
    elif gamma < 1:  # a distant reward does not show in the plain values
        advantages = Advantages(chain).relative(states, actions, chosen)
        beaten = advantages.max() > NEGLIGIBLE
    else:  # a loop with no reward can be better, although no single action is
        beaten = _lead(model, optimise(model, policy).exact, exact).max() > NEGLIGIBLE
    return None if beaten else np.minimum(advantages, 0)


def _lead(model: Model, values: ExactValues, others: ExactValues) -> Array:
    """By what share `values` exceed `others`: in gain, or in bias where the gains tie."""
    reward = abs(model.rewards).max() or 1
    gain = (values.gain - others.gain) / (abs(others.gain).max() or reward)
    bias = (values.bias - others.bias) / (abs(others.bias).max() + reward)
    return np.where(abs(gain) > NEGLIGIBLE, gain, bias)


def _first_failure(
    probe: Callable[[float], Array | None], points: list[float], precision: float
) -> float | None:
    """Where a policy first stops being optimal, between the first point and the last."""
    if probe(points[0]) is None:
        return points[0]
    intervals = list(pairwise(points))[::-1]
    while intervals:
        left, right = intervals.pop()
        middle = (left + right) / 2
        if right - left <= precision:
            if probe(right) is None:
                return middle
        elif probe(right) is None or _may_turn_positive(probe(left), probe(middle), probe(right)):
            intervals += [(middle, right), (left, middle)]
    return None


def _may_turn_positive(left: Array | None, middle: Array | None, right: Array | None) -> bool:
    """Whether a parabola through the ends, bent more than the middle shows, rises above 0."""
    if left is None or middle is None or right is None:
        return True
    bend = CAUTION * abs(middle - (left + right) / 2)
    t = np.linspace(0, 1, 17)[1:-1, None]
    parabola = (1 - t) * left + t * right + 4 * t * (1 - t) * bend
    return bool((parabola > NEGLIGIBLE).any())
