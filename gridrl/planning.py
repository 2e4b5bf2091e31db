"""Dynamic programming (Sutton & Barto, chapter 4), with every sweep or round kept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from gridrl.chains import ROUNDING, Chain
from gridrl.model import Array, Model, model_of
from gridrl.optimum import backup, check_precision, exact_result, improvements, solve
from gridrl.parameters import Flag, Number
from gridrl.policies import policy_table
from gridrl.progress import report
from gridrl.results import Result, evenly, tables
from gridrl.world import World

TOLERANCE = Number(
    "tolerance", "Tolerance", 1e-6, "Stop once a sweep changes no value by more.", 0, 1e6, 1e-6,
    symbol="θ",
)  # fmt: skip
MAX_SWEEPS = Number(
    "max_sweeps", "Sweep cap", 2000, "Stop here even if values still move.", 0, 1e9, 100, whole=True
)
SWEEP_ROUNDING = 1e-15  # the most that one backup loses, as a share of its terms
LONGEST_HORIZON = 10_000  # steps
BLOCK = 1024  # sweeps
MAX_ROUNDS = Number("max_rounds", "Round cap", 1000, "", 1, 1e9, whole=True)
IN_PLACE = Flag(
    "in_place", "In place", False, "Use each new value at once, in reading order.", "two arrays"
)


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """Where an iteration stopped, and how it got there."""

    state_history: list[Array]  # values by state: from sweep 0, or from the starting policy
    converged: bool  # False if the cap stopped it
    fixed_policy: bool = False  # True if it evaluates `policy`, False if it seeks the optimum
    round_policies: tuple[Array, ...] = ()  # policy iteration's, True where (state, action) is used

    @property
    def iterations(self) -> int:
        """Sweeps made, or policies evaluated."""
        return len(self.round_policies) or len(self.state_history) - 1

    @cached_property
    def history(self) -> Array:
        """The values after each sweep or round, (iteration, rows, columns)."""
        return np.array([model_of(self.world).to_grid(V) for V in self.state_history])

    @cached_property
    def changes(self) -> Array:
        """The largest change that each iteration made."""
        return np.array(list(map(distance, self.state_history, self.state_history[1:])))

    @cached_property
    def errors(self) -> Array:
        """The largest distance from the exact answer, for each entry of the history."""
        exact = evaluate(self.world, self.policy) if self.fixed_policy else solve(self.world)
        values = model_of(self.world).from_grid(exact.values)
        return np.array([distance(V, values) for V in self.state_history])


def difference(one: Array, other: Array) -> Array:
    """one − other, where equal infinities differ by nothing."""
    return np.subtract(one, other, out=np.zeros(np.shape(one)), where=one != other)


def distance(one: Array, other: Array) -> float:
    return float(abs(difference(one, other)).max())


def evaluate(world: World, policy: Any = "uniform", *, seed: int = 0) -> Result:
    """A fixed policy's exact values, by a linear solve. The seed draws the "random" policy."""
    model, table = model_of(world), policy_table(world, policy, seed)
    return exact_result(model, table, Chain(model, table).worth(world.gamma))


def evaluate_by_sweeps(
    world: World,
    policy: Any = "uniform",
    *,
    in_place: bool = False,
    tolerance: float = TOLERANCE.default,
    max_sweeps: int = MAX_SWEEPS.default,
    seed: int = 0,
) -> Plan:
    """Iterative policy evaluation, §4.1: V(s) ← Σ π(a | s) Σ P(s′ | s, a) [r + γ V(s′)]."""
    model, table = model_of(world), policy_table(world, policy, seed)
    chain = Chain(model, table)
    P = world.gamma * chain.matrix()[:-1, :-1]
    # In place, a state reads this sweep's values for the states before it: a triangular solve.
    fresh = sparse.tril(P, -1 if IN_PLACE.check(in_place) else -model.end, "csc")
    substitute = splu(sparse.eye_array(model.end, format="csc") - fresh, "NATURAL", 0).solve
    stale = P - fresh
    history, converged = _sweep(
        model, lambda V: substitute(chain.reward + stale @ V), tolerance, max_sweeps
    )
    q = backup(model, history[-1], world.gamma).T
    return Plan(*tables(world, history[-1], q, table), history, converged, fixed_policy=True)


def value_iteration(
    world: World, *, tolerance: float = TOLERANCE.default, max_sweeps: int = MAX_SWEEPS.default
) -> Plan:
    """Value iteration, §4.4: V(s) ← max over a of Σ P(s′ | s, a) [r + γ V(s′)]."""
    model, gamma = model_of(world), world.gamma
    history, converged = _sweep(
        model, lambda V: backup(model, V, gamma).max(axis=0), tolerance, max_sweeps
    )
    V = history[-1]
    policy = evenly(greedy_on(model, V))
    return Plan(*tables(world, V, backup(model, V, gamma).T, policy), history, converged)


def policy_iteration(
    world: World, policy: Any = "uniform", *, max_rounds: int = MAX_ROUNDS.default, seed: int = 0
) -> Plan:
    """Policy iteration, §4.3: evaluate exactly, act greedily, and repeat until nothing changes."""
    model = model_of(world)
    rounds = improvements(model, policy_table(world, policy, seed))
    history, policies = [], []
    for latest in islice(rounds, MAX_ROUNDS.check(max_rounds)):
        table = latest.policy
        worth = latest.worth or Chain(model, table).worth(world.gamma)
        history.append(worth.values)
        policies.append(table > 0)
    converged = next(rounds, None) is None
    if converged:
        check_precision(model, worth.values)
    ties = latest.best | policies[-1] if converged else None
    last = vars(exact_result(model, table, worth, ties))
    return Plan(**last, state_history=history, converged=converged, round_policies=tuple(policies))


def greedy_on(model: Model, V: Array) -> Array:
    """Every best action by one backup of finite values, (state, action)."""
    gamma = model.world.gamma
    Q = backup(model, V, gamma)
    sizes = model.mix @ abs(model.pay) + model.expect(abs(V), gamma)
    # Each sweep's rounding fades by γ a sweep, so a small γ leaves nearly every digit good.
    rounding = min(SWEEP_ROUNDING / (1 - gamma), ROUNDING) if gamma < 1 else ROUNDING
    return (Q + rounding * sizes >= (Q - rounding * sizes).max(axis=0)).T


def _sweep(
    model: Model, sweep: Callable[[Array], Array], tolerance: float, max_sweeps: int
) -> tuple[list[Array], bool]:
    """Sweep from zero until nothing moves by more than the tolerance, or until the cap."""
    tolerance, history = TOLERANCE.check(tolerance), [np.zeros(model.end)]
    restless: Any = 0
    for count in range(1, MAX_SWEEPS.check(max_sweeps) + 1):
        if count % BLOCK == 1:  # fresh memory comes far cheaper in one piece than a row at a time
            block = np.empty((BLOCK, model.end))
        before, V = history[-1], block[(count - 1) % BLOCK]
        V[:] = sweep(before)
        history.append(V)
        # While the state that moved most last time still moves, no other needs a look.
        if abs(V[restless] - before[restless]) <= tolerance:
            restless = abs(V - before).argmax()
            if abs(V[restless] - before[restless]) <= tolerance:
                return history, True
        if count % BLOCK == 0:
            report(10 * model.end, count / max_sweeps)
    return history, False


def best_return(world: World, max_steps: int, epsilon: float = 0.0) -> float:
    """The most that an episode of at most `max_steps` can expect to earn, not discounted.

    With ε, that share of actions is random. NaN if the answer would take too long to find.
    """
    model = model_of(world)
    V = np.zeros(model.end)
    for _ in range(min(max_steps, LONGEST_HORIZON)):
        Q = backup(model, V, 1.0)
        V, before = (1 - epsilon) * Q.max(axis=0) + epsilon * Q.mean(axis=0), V
        if abs(V - before).max() <= 1e-13 * abs(V).max():
            return model.start_value(V)
    return model.start_value(V) if max_steps <= LONGEST_HORIZON else np.nan
