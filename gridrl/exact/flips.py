"""Where the optimal policy changes, as one rule of a world varies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise

import numpy as np

from gridrl.errors import GridRLError
from gridrl.exact.chains import Chain
from gridrl.exact.operators import backup
from gridrl.exact.optimum import PolicyImprovement, exact_result, optimise
from gridrl.exact.results import Result
from gridrl.exact.ties import Advantages
from gridrl.parameters import Choice, Number
from gridrl.worlds.model import Array, Model, model_of
from gridrl.worlds.world import RULES, World

RULE = Choice(
    "rule",
    label="Vary",
    default="step_reward",
    help="The rule that changes while the others stay as they are.",
    options={"step_reward": "Step reward", "gamma": "Discount γ", "noise": "Noise"},
)
MAX_FLIPS = Number("max_flips", default=30, low=1, high=1e9, whole=True)
INTERVALS = 12  # the range is cut into these at first, and each is halved as needed
PRECISION = 1e-6  # of the range
NEGLIGIBLE = 1e-9  # a relative advantage that may be mere rounding
CAUTION = 4  # an advantage may bend this many times as much as three probes show


@dataclass(frozen=True)
class Stretch:
    low: float
    high: float
    optimum: Result  # at the middle of the stretch


@dataclass(frozen=True)
class Flips:
    stretches: list[Stretch]
    complete: bool  # False if the cap stopped the search before the top of the range

    @property
    def points(self) -> list[float]:
        return [stretch.low for stretch in self.stretches[1:]]


def policy_flips(
    world: World, rule: str, low: float, high: float, *, max_flips: int = MAX_FLIPS.default
) -> Flips:
    """Each distinct optimal policy from `low` to `high`, found by bisection."""
    model_of(world)  # refuses anything but a world
    check = RULES[RULE.check(rule)].check
    if not check(low) < check(high):
        raise GridRLError(f"The range from {low:g} to {high:g} is empty. Put the lower end first.")
    max_flips = MAX_FLIPS.check(max_flips)
    margin = max((high - low) * PRECISION, 4 * float(np.spacing(max(abs(low), abs(high)))))

    def at(value: float) -> Model:
        return model_of(world.replace(**{rule: min(value, high)}))

    def first_failure(policy: Array, start: float, stop: float) -> float | None:
        probe = cache(partial(_probe, at, policy))
        points = [start, *(point for point in grid if start < point < stop), stop]
        return _first_failure(probe, points, margin)

    # The ends are left out: at γ = 0 or noise 0, ties come and go that say nothing of the range.
    grid = np.linspace(low + margin, high - margin, INTERVALS + 1).tolist()
    edges, start = [low], grid[0]
    policies: list[Array] = []
    policy = None
    while edges[-1] < high and len(policies) <= max_flips:
        policy = optimise(at(start), policy)[0]
        # A policy that was optimal all along has only come out of a tie, which is no flip.
        if policies and first_failure(policy, edges[-2] + 2 * margin, edges[-1]) is None:
            del policies[-1], edges[-1]
        policies.append(policy)
        flip = first_failure(policy, start, grid[-1]) if start < grid[-1] else None
        edges.append(high if flip is None else flip)
        start = edges[-1] + 1.5 * margin

    stretches: list[Stretch] = []
    for (start, stop), policy in zip(pairwise(edges), policies, strict=True):
        model = at((start + stop) / 2)
        optimum = exact_result(model, *optimise(model, policy))
        if stretches and np.array_equal(stretches[-1].optimum.arrows, optimum.arrows):
            stretches[-1] = Stretch(stretches[-1].low, stop, stretches[-1].optimum)
        else:
            stretches.append(Stretch(start, stop, optimum))
    return Flips(stretches, edges[-1] == high)


def _probe(at: Callable[[float], Model], policy: Array, value: float) -> Array | None:
    """Each action's relative advantage over the policy's, or None if the policy is not optimal."""
    model = at(value)
    steps = PolicyImprovement(model)
    if steps.improve(policy) is not policy:
        return None
    states, actions = np.indices(policy.shape).reshape(2, -1)
    chosen = policy.argmax(axis=1)[states]
    if model.world.gamma < 1:
        return Advantages(model, Chain(model, policy)).relative(states, actions, chosen)
    Q = backup(model, steps.evaluate(policy).exact.bias, 1)
    return (Q[actions, states] - Q[chosen, states]) / (abs(Q).max() or 1)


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
