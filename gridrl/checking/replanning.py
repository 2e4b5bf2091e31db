"""Making a planner's calculation again, in other ways."""

from dataclasses import dataclass, replace

import numpy as np

from gridrl.experiments.planning import Plan, policy_iteration, swept
from gridrl.experiments.results import Result
from gridrl.experiments.solving import evaluated, solve
from gridrl.mdp.model import Array, Model, Outcomes, evenly
from gridrl.worlds.base import AnyWorld

# Sweeps that stand for their limit stop at either of these.
MOST_SWEEPS = 2000
SETTLED = 1e-8


@dataclass(frozen=True)
class Calculation:
    """What a planner was asked to do. Change a field to see what another calculation gives."""

    world: AnyWorld
    policy: Array | None  # the policy to evaluate, shaped like a result's; None for the optimum
    sweeps: int | None = None  # None for the limit
    in_place: bool = False
    rounds: int | None = None  # of policy iteration, which starts from `policy`

    @classmethod
    def giving(cls, result: Result) -> list["Calculation"]:
        """The calculations that give this result: the limit, the very sweeps or rounds, or both."""
        world = result.world
        limit = cls(world, result.policy if result.fixed_policy else None)
        if not isinstance(result, Plan):
            return [limit]
        calculations = [limit] if result.converged else []
        if result.sweeps:  # a calculation cannot describe rounds that evaluate by sweeps
            return calculations
        if result.round_policies:
            first_policy = world.places.view(result.round_policies[0])
            stopped = cls(world, first_policy, rounds=result.iterations)
        else:
            stopped = replace(limit, sweeps=result.iterations, in_place=result.in_place)
        return [*calculations, stopped]

    @property
    def is_limit(self) -> bool:
        return self.sweeps is None and self.rounds is None

    @property
    def _policy_by_state(self) -> Array | None:
        """Other rules may make states of places that the policy lacks. There it is uniform."""
        if self.policy is None:
            return None
        table = self.world.places.by_state(self.policy)
        has_actions = table.any(axis=1, keepdims=True)
        return evenly(np.where(has_actions, table, self.world.model.allowed))

    @property
    def result(self) -> Result:
        if self.sweeps is not None:
            return self.swept(self.sweeps)
        policy = self._policy_by_state
        if policy is None:
            return solve(self.world)
        if self.rounds:
            return policy_iteration(
                self.world, self.world.places.view(policy), max_rounds=self.rounds
            )
        return evaluated(self.world, policy)

    def swept(self, sweeps: int, model: Model | None = None, tolerance: float = 0) -> Plan:
        """At most so many sweeps, by default of the world's own model."""
        model = model or self.world.model
        return swept(self.world, model, self._policy_by_state, self.in_place, tolerance, sweeps)

    def under(self, **rules: object) -> Result:
        """The result if the world had these rules."""
        return replace(self, world=self.world.replace(**rules)).result

    def backing_up(self, outcomes: Outcomes) -> Result:
        """The same sweeps, over these outcomes in place of the true outcomes."""
        model = self.world.model.with_outcomes(outcomes)
        if self.sweeps is None:
            return self.swept(MOST_SWEEPS, model, SETTLED).alone()
        return self.swept(self.sweeps, model)


def selected(outcomes: Outcomes, which: Array) -> Outcomes:
    """The outcomes that an array of indexes, or of True and False, picks."""
    return Outcomes(*(column[which] for column in outcomes))


def merged(outcomes: Outcomes) -> Outcomes:
    """The outcomes as `to_gymnasium` lists them: like outcomes as one, and the likeliest first."""
    # Outcomes get the same key if they have the same source, target and reward.
    _, reward_number = np.unique(outcomes.reward, return_inverse=True)
    n_targets = outcomes.target.max() + 1
    source_and_target = outcomes.source * n_targets + outcomes.target
    keys = source_and_target * len(reward_number) + reward_number

    _, first_of_group, group = np.unique(keys, return_index=True, return_inverse=True)
    probability = np.bincount(group, weights=outcomes.probability)
    groups = selected(outcomes, first_of_group)._replace(probability=probability)
    # lexsort sorts by its last key first: by source, then by falling probability, then as listed.
    order = np.lexsort((first_of_group, -probability, groups.source))
    return selected(groups, order)


def beside_likeliest(outcomes: Outcomes, offset: int) -> Array:
    """For each outcome, the index of the likeliest outcome of its (state, action), plus `offset`.

    An index that would leave the outcomes of that pair wraps round among them.
    """
    pair_start = np.searchsorted(outcomes.source, outcomes.source, "left")
    pair_stop = np.searchsorted(outcomes.source, outcomes.source, "right")
    likeliest_first = np.lexsort((-outcomes.probability, outcomes.source))
    likeliest = likeliest_first[pair_start]
    place_in_pair = (likeliest - pair_start + offset) % (pair_stop - pair_start)
    return pair_start + place_in_pair
