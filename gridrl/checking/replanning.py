"""Making a planner's calculation again, in other ways."""

from dataclasses import dataclass, replace

import numpy as np

from gridrl.experiments.planning import Plan, policy_iteration, swept
from gridrl.experiments.results import Result
from gridrl.experiments.solving import evaluated, solve
from gridrl.mdp.model import Array, Model, Outcomes, evenly
from gridrl.worlds.base import AnyWorld

MOST_SWEEPS = 2000


@dataclass(frozen=True)
class Calculation:
    world: AnyWorld
    policy: Array | None  # the one that is evaluated, shaped like a result's; None for the optimum
    sweeps: int | None = None  # None for the limit
    in_place: bool = False
    rounds: int | None = None  # of policy iteration, which starts from `policy`

    @classmethod
    def giving(cls, result: Result) -> list["Calculation"]:
        limit = cls(result.world, result.policy if result.fixed_policy else None)
        if not isinstance(result, Plan):
            return [limit]
        stopped = replace(limit, sweeps=result.iterations, in_place=result.in_place)
        if result.sweeps:  # its rounds cannot be made again from this, but its limit can
            return [limit] * result.converged
        if result.round_policies:
            first = result.world.view(result.round_policies[0])
            stopped = cls(result.world, first, rounds=result.iterations)
        return [limit, stopped] if result.converged else [stopped]

    @property
    def _table(self) -> Array | None:
        """The policy by state, made uniform in those that are states only under other rules."""
        if self.policy is None:
            return None
        table = self.world.by_state(self.policy)
        return evenly(np.where(table.any(axis=1, keepdims=True), table, self.world.model.allowed))

    @property
    def result(self) -> Result:
        world, policy = self.world, self._table
        if self.sweeps is not None:
            return self.swept(self.sweeps)
        if policy is None:
            return solve(world)
        if self.rounds:
            return policy_iteration(world, world.view(policy), max_rounds=self.rounds)
        return evaluated(world, policy)

    def swept(self, sweeps: int, model: Model | None = None, tolerance: float = 0) -> Plan:
        model = model or self.world.model
        return swept(self.world, model, self._table, self.in_place, tolerance, sweeps)

    def under(self, **rules: object) -> Result:
        return replace(self, world=self.world.replace(**rules)).result

    def backing_up(self, outcomes: Outcomes) -> Result:
        """The same sweeps, over these outcomes in place of the true ones."""
        model = self.world.model.with_outcomes(outcomes)
        if self.sweeps is None:
            return self.swept(MOST_SWEEPS, model, 1e-8).alone()
        return self.swept(self.sweeps, model)


def merged(listed: Outcomes) -> Outcomes:
    """As `to_gymnasium` lists them: like outcomes as one, and the likeliest first."""
    _, reward_kind = np.unique(listed.reward, return_inverse=True)
    keys = (listed.source * (listed.target.max() + 1) + listed.target) * len(reward_kind)
    _, first, same = np.unique(keys + reward_kind, return_index=True, return_inverse=True)
    probability = np.bincount(same, listed.probability)
    order = np.lexsort((first, -probability, listed.source[first]))
    kept = Outcomes(*(part[first[order]] for part in listed))
    return kept._replace(probability=probability[order])


def beside_likeliest(listed: Outcomes, offset: int) -> Array:
    """For each outcome, the index of the one that its pair lists so far after its likeliest."""
    first = np.searchsorted(listed.source, listed.source, "left")
    after = np.searchsorted(listed.source, listed.source, "right")
    likeliest = np.lexsort((-listed.probability, listed.source))[first]
    return first + (likeliest - first + offset) % (after - first)
