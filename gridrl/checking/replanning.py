"""Making a planner's calculation again, in other ways."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from gridrl.exact.evaluation import evaluate
from gridrl.exact.optimum import solve
from gridrl.exact.results import Result, evenly, on_the_grid
from gridrl.exact.sweeps import _in_reading_order
from gridrl.experiments.planning import Plan, evaluate_by_sweeps, policy_iteration, value_iteration
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.world import World

MOST_SWEEPS = 2000


class Outcomes(NamedTuple):
    """Each outcome of each pair, in the order that a student's loop meets them."""

    pair: Array  # action × states + state
    next_state: Array
    probability: Array
    reward: Array


@dataclass(frozen=True)
class Calculation:
    world: World
    policy: Array | None  # the one that is evaluated; None for the optimum
    sweeps: int | None = None  # None for the limit
    in_place: bool = False
    rounds: int | None = None  # of policy iteration, which starts from `policy`

    @classmethod
    def giving(cls, result: Result) -> list["Calculation"]:
        limit = cls(result.world, result.policy if result.fixed_policy else None)
        if not isinstance(result, Plan):
            return [limit]
        stopped = replace(limit, sweeps=result.iterations, in_place=result.in_place)
        if result.round_policies:
            first = model_of(result.world).to_grid(result.round_policies[0])
            stopped = cls(result.world, first, rounds=result.iterations)
        return [limit, stopped] if result.converged else [stopped]

    @property
    def result(self) -> Result:
        world, policy = self.world, self.policy
        if policy is not None:  # made uniform in cells that are states only under other rules
            policy = evenly(np.where(policy.any(axis=-1, keepdims=True), policy, 1.0))
        if self.rounds:
            return policy_iteration(world, policy, max_rounds=self.rounds)
        if self.sweeps is None:
            return solve(world) if policy is None else evaluate(world, policy)
        return self.swept(self.sweeps, policy)

    def swept(self, sweeps: int, policy: Array | None) -> Plan:
        world, in_place = self.world, self.in_place
        if policy is None:
            return value_iteration(world, in_place=in_place, tolerance=0, max_sweeps=sweeps)
        return evaluate_by_sweeps(world, policy, in_place=in_place, tolerance=0, max_sweeps=sweeps)

    def under(self, **rules: object) -> Result:
        return replace(self, world=self.world.replace(**rules)).result

    def listings(self) -> Iterator[Outcomes]:
        """As `P` lists them, and as the intended move and then its slips, either way round."""
        model = model_of(self.world)
        action, outcome = np.nonzero(model.probabilities)
        rows = Outcomes(
            (action[:, None] * model.n_states + np.arange(model.n_states)).ravel(),
            model.next_states[outcome].ravel(),
            np.repeat(model.probabilities[action, outcome], model.n_states),
            model.outcome_rewards[outcome].ravel(),
        )
        for turn in (outcome - action, action - outcome):
            turns = np.repeat(turn % len(model.directions), model.n_states)
            yield Outcomes(*(column[np.lexsort((turns, rows.pair))] for column in rows))
        keys = rows.pair * model.walls.size + model.arrivals[outcome].ravel()
        _, first, same = np.unique(keys, return_index=True, return_inverse=True)
        merged = Outcomes(*(column[first] for column in rows))
        merged = merged._replace(probability=np.bincount(same, rows.probability))
        order = np.lexsort((first, -merged.probability, merged.pair))
        yield Outcomes(*(column[order] for column in merged))

    def backing_up(self, rows: Outcomes) -> Result:
        """The same sweeps, over these outcomes in place of the true ones."""
        model, gamma = model_of(self.world), self.world.gamma
        shape, policy = model.rewards.shape, self.policy
        entries = rows.probability, (rows.pair, rows.next_state)
        P = sparse.csr_array(entries, (model.rewards.size, model.n_states + 1))
        R = np.bincount(rows.pair, rows.probability * rows.reward, model.rewards.size)
        V = np.zeros(model.n_states + 1)
        for _ in range(MOST_SWEEPS if self.sweeps is None else self.sweeps):
            before = V.copy()
            for s in _in_reading_order(model) if self.in_place else [slice(model.n_states)]:
                Q = (R + gamma * (P @ V)).reshape(shape)
                V[s] = (Q.max(0) if policy is None else (model.from_grid(policy).T * Q).sum(0))[s]
            if abs(V - before).max() < 1e-10:
                break
        Q = (R + gamma * (P @ V)).reshape(shape).T
        best = np.isclose(Q, Q.max(axis=1, keepdims=True), rtol=1e-9)
        return Result(*on_the_grid(self.world, V[:-1], Q, evenly(best)))
