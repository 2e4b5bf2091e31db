"""What a given policy earns, and the most that any can earn in a capped episode."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gridrl.exact.chains import Chain
from gridrl.exact.operators import backup
from gridrl.exact.optimum import exact_result
from gridrl.exact.policies import policy_table
from gridrl.exact.results import Result
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.world import Position, World

LONGEST_HORIZON = 10_000  # steps


def evaluate(
    world: World, policy: Any = "uniform", *, seed: int = 0, actions: Sequence[str] | None = None
) -> Result:
    """A fixed policy's exact values, by a linear solve. The seed draws the "random" policy.

    `actions` is the order in which `policy` numbers the actions. The result uses the world's order.
    """
    model, table = model_of(world), policy_table(world, policy, seed, actions)
    exact = Chain(model, table).exact_values(world.gamma)
    return replace(exact_result(model, table, exact), fixed_policy=True)


def best_return(world: World, max_steps: int, epsilon: float = 0.0) -> float:
    """The most that an episode of at most `max_steps` can expect to earn, not discounted.

    With ε, that share of actions is random. NaN if the answer would take too long to find.
    """
    model = model_of(world)
    V = np.zeros(model.n_states)
    for _ in range(min(max_steps, LONGEST_HORIZON)):
        Q = backup(model, V, 1.0)
        V, before = (1 - epsilon) * Q.max(axis=0) + epsilon * Q.mean(axis=0), V
        if abs(V - before).max() <= 1e-13 * abs(V).max():
            return model.start_value(V)
    return model.start_value(V) if max_steps <= LONGEST_HORIZON else np.nan


def traffic(world: World, policy: Array) -> dict[tuple[Position, Position], float]:
    """How often an episode under this policy, (state, action), goes from one cell to another.

    A trace of discount keeps the count finite where the policy loops.
    """
    model, crossings = model_of(world), defaultdict[tuple[Position, Position], float](float)
    visits = Chain(model, policy).visits(model.starts, 1 - 1e-5)
    counts = visits[:, None] * (policy @ model.probabilities)
    for s, outcome in zip(*np.nonzero(counts > 1e-3), strict=True):
        crossings[model.positions[s], model.position(model.arrivals[outcome, s])] += counts[
            s, outcome
        ]
    return crossings
