"""Where the optimal policy changes, as one rule of a world varies."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gridrl.errors import GridRLError
from gridrl.model import Array, model_of
from gridrl.optimum import exact_result, greedy, improvements, optimise
from gridrl.parameters import Choice, Number
from gridrl.results import Result
from gridrl.world import RULES, World

RULE = Choice(
    "rule",
    "Vary",
    "step_reward",
    "The rule that changes while the others stay as they are.",
    {"step_reward": "Step reward", "gamma": "Discount γ", "noise": "Noise"},
)
MAX_FLIPS = Number("max_flips", "", 30, low=1, high=1e9, whole=True)
PROBES = 24  # a policy that comes and goes between two probes is missed
PRECISION = 1e-6  # of the range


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

    def at(value: float) -> World:
        return world.replace(**{rule: min(value, high)})

    def holds(policy: Array, value: float) -> bool:
        rounds = improvements(model_of(at(value)), policy)
        return next(rounds)[1] is not None and next(rounds, None) is None

    # The ends are left out: at γ = 0 or noise 0, ties come and go that say nothing of the range.
    probes = np.linspace(low + margin, high - margin, PROBES).tolist()
    edges, good = [low], probes[0]
    policies: list[Array] = []
    policy = None
    while edges[-1] < high and len(policies) <= max_flips:
        policy = optimise(model_of(at(good)), policy)[0]
        policies.append(policy)
        bad = next((probe for probe in probes if probe > good and not holds(policy, probe)), None)
        if bad is None:
            edges.append(high)
            break
        good = max([good] + [probe for probe in probes if probe < bad])
        while bad - good > margin:
            middle = (good + bad) / 2
            good, bad = (middle, bad) if holds(policy, middle) else (good, middle)
        edges.append((good + bad) / 2)
        good = bad + margin

    stretches: list[Stretch] = []
    for (start, stop), policy in zip(pairwise(edges), policies, strict=True):
        model = model_of(at((start + stop) / 2))
        policy, worth = optimise(model, policy)
        optimum = exact_result(model, policy, worth, greedy(model, worth, model.world.gamma))
        if stretches and np.array_equal(stretches[-1].optimum.arrows, optimum.arrows):
            stretches[-1] = Stretch(stretches[-1].low, stop, stretches[-1].optimum)
        else:
            stretches.append(Stretch(start, stop, optimum))
    return Flips(stretches, edges[-1] == high)
