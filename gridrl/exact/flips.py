"""Where the optimal policy changes, as a model varies with one number."""

from collections.abc import Callable
from functools import cache, partial
from itertools import pairwise

import numpy as np

from gridrl.exact.chains import Chain, ExactValues
from gridrl.exact.improvement import solve_steps
from gridrl.exact.operators import exact_action_values
from gridrl.exact.optimum import optimise
from gridrl.exact.ties import Advantages
from gridrl.mdp.model import Array, Model
from gridrl.progress import report

INTERVALS = 12  # the range is cut into these at first, and each is halved as needed
PRECISION = 1e-6  # of the range
# An action must be better by more than this share to count. It is far wider than a tie, so that
# rounding does not make flips of its own.
NEGLIGIBLE = 1e-9
CAUTION = 4  # an advantage may bend this many times as much as three probes show

ModelAt = Callable[[float], Model]  # the model at each value of the number that varies
# At one such value: each action's advantage over a policy, or None if the policy is not optimal.
Probe = Callable[[float], Array | None]


def find_flips(
    model_at: ModelAt, low: float, high: float, max_flips: int
) -> tuple[list[float], list[Array]]:
    """The edges of the intervals, found by bisection, and a policy that is optimal in each."""
    float_spacing = float(np.spacing(max(abs(low), abs(high))))
    margin = max((high - low) * PRECISION, 4 * float_spacing)
    # The ends are left out: at γ = 0 or noise 0, ties come and go that say nothing of the range.
    points = np.linspace(low + margin, high - margin, INTERVALS + 1).tolist()

    def model_near(value: float) -> Model:
        """Halving can miss 0 by a rounding, and a reward of 10⁻¹⁷ is too small to plan with."""
        return model_at(0.0 if abs(value) < margin / 10 else value)

    def first_failure(policy: Array, start: float, stop: float) -> float | None:
        probe = cache(partial(_probe, model_near, policy))
        between = [point for point in points if start < point < stop]
        return _first_failure(probe, [start, *between, stop], margin)

    edges = [low]
    policies: list[Array] = []
    policy = None
    start = points[0]
    while edges[-1] < high and len(policies) <= max_flips:
        policy = optimise(model_near(start), policy).policy
        # If this policy was optimal in the last interval too, it has only come out of a tie.
        while policies and first_failure(policy, edges[-2] + 2 * margin, edges[-1]) is None:
            policies.pop()
            edges.pop()
        policies.append(policy)

        flip = None
        if start < points[-1]:
            flip = first_failure(policy, start, points[-1])
        edges.append(high if flip is None else flip)
        start = edges[-1] + 1.5 * margin
    return edges, policies


def _probe(model_at: ModelAt, policy: Array, value: float) -> Array | None:
    model = model_at(value)
    chain = Chain(model, policy)
    exact = chain.exact_values()
    report(solve_steps(model))
    states, actions = np.nonzero(model.allowed)
    chosen = policy.argmax(axis=1)[states]
    gain, bias = exact_action_values(model, exact, model.gamma)
    advantages = _relative_lead(
        model,
        ExactValues(gain[actions, states], bias[actions, states]),
        ExactValues(gain[chosen, states], bias[chosen, states]),
    )
    if advantages.max() > NEGLIGIBLE:
        return None

    if model.gamma == 1:
        # A loop with no reward can be better, although no single action is.
        best = optimise(model, policy).exact
        if _relative_lead(model, best, exact).max() > NEGLIGIBLE:
            return None
    elif not model.is_full:
        # A distant reward does not show in the plain values.
        advantages = Advantages(chain).relative(states, actions, chosen)
        if advantages.max() > NEGLIGIBLE:
            return None
    return np.minimum(advantages, 0)


def _relative_lead(model: Model, values: ExactValues, others: ExactValues) -> Array:
    """By what share `values` exceed `others`: in gain, or in bias where the gains tie."""
    largest_reward = abs(model.rewards).max() or 1
    gain = (values.gain - others.gain) / (abs(others.gain).max() or largest_reward)
    bias = (values.bias - others.bias) / (abs(others.bias).max() + largest_reward)
    return np.where(abs(gain) > NEGLIGIBLE, gain, bias)


def _first_failure(probe: Probe, points: list[float], precision: float) -> float | None:
    """Where a policy first stops being optimal, between the first point and the last."""
    if probe(points[0]) is None:
        return points[0]
    intervals = list(pairwise(points))[::-1]  # a stack, with the lowest interval on top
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
