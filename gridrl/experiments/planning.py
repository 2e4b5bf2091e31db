"""Running dynamic programming on a world, with every sweep or round kept."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from gridrl.algorithms import dynamic_programming
from gridrl.exact.evaluation import evaluate
from gridrl.exact.operators import backup, greedy_on
from gridrl.exact.optimum import PolicyImprovement, check_precision, exact_result, solve
from gridrl.exact.policies import policy_table
from gridrl.exact.results import Result, distance, evenly, on_the_grid
from gridrl.exact.sweeps import Sweeps
from gridrl.lazy import lazy
from gridrl.parameters import Flag, Number
from gridrl.worlds.model import Array, model_of
from gridrl.worlds.world import World

TOLERANCE = Number(
    "tolerance",
    label="Tolerance",
    default=1e-6,
    help="Stop once a sweep changes no value by more.",
    low=0,
    high=1e6,
    step=1e-6,
    symbol="θ",
)
MAX_SWEEPS = Number(
    "max_sweeps",
    label="Sweep cap",
    default=2000,
    help="Stop here even if values still move.",
    low=0,
    high=1e9,
    step=100,
    whole=True,
)
MAX_ROUNDS = Number("max_rounds", label="Round cap", default=1000, low=1, high=1e9, whole=True)
IN_PLACE = Flag(
    "in_place",
    label="In place",
    default=False,
    help="Use each new value at once, in reading order.",
    off="two arrays",
)


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """Where an iteration stopped, and how it got there."""

    state_history: list[Array]  # values by state: from sweep 0, or from the starting policy
    converged: bool  # False if the cap stopped it
    in_place: bool = False
    round_policies: tuple[Array, ...] = ()  # policy iteration's, True where (state, action) is used

    @property
    def iterations(self) -> int:
        """Sweeps made, or policies evaluated."""
        return len(self.round_policies) or len(self.state_history) - 1

    @property
    def backed_up(self) -> Array:
        """The action values, (state, action), that the last sweep made its values from."""
        model, (before, after) = model_of(self.world), self.state_history[-2:]
        read = np.append(before, 0)[model.next_states]
        if self.in_place:
            earlier = model.next_states < np.arange(model.n_states)
            read = np.where(earlier, np.append(after, 0)[model.next_states], read)
        return (model.rewards + self.world.gamma * model.probabilities @ read).T

    @lazy
    def history(self) -> Array:
        """The values after each sweep or round, (iteration, rows, columns)."""
        return np.array([model_of(self.world).to_grid(V) for V in self.state_history])

    @lazy
    def changes(self) -> Array:
        """The largest change that each iteration made."""
        return np.array(list(map(distance, self.state_history, self.state_history[1:])))

    @lazy
    def errors(self) -> Array:
        """The largest distance from the exact answer, for each entry of the history."""
        exact = evaluate(self.world, self.policy) if self.fixed_policy else solve(self.world)
        values = model_of(self.world).from_grid(exact.values)
        return np.array([distance(V, values) for V in self.state_history])


def evaluate_by_sweeps(
    world: World,
    policy: Any = "uniform",
    *,
    in_place: bool = False,
    tolerance: float = TOLERANCE.default,
    max_sweeps: int = MAX_SWEEPS.default,
    seed: int = 0,
) -> Plan:
    """Iterative policy evaluation. The seed draws the "random" policy."""
    table, sweeps = (
        policy_table(world, policy, seed),
        _sweeps(world, in_place, tolerance, max_sweeps),
    )
    dynamic_programming.policy_evaluation(sweeps, table.T.copy())
    return _swept(sweeps, table, fixed_policy=True)


def value_iteration(
    world: World,
    *,
    in_place: bool = False,
    tolerance: float = TOLERANCE.default,
    max_sweeps: int = MAX_SWEEPS.default,
) -> Plan:
    """Value iteration, with the policy that is greedy on its last sweep."""
    sweeps = _sweeps(world, in_place, tolerance, max_sweeps)
    dynamic_programming.value_iteration(sweeps)
    return _swept(sweeps, evenly(greedy_on(sweeps.model, sweeps.history[-1])), fixed_policy=False)


def policy_iteration(
    world: World, policy: Any = "uniform", *, max_rounds: int = MAX_ROUNDS.default, seed: int = 0
) -> Plan:
    """Policy iteration, from the given policy."""
    model = model_of(world)
    rounds = dynamic_programming.policy_iteration(
        PolicyImprovement(model), policy_table(world, policy, seed)
    )
    history, policies = [], []
    for table, (exact, greedy) in islice(rounds, MAX_ROUNDS.check(max_rounds)):  # noqa: B007
        history.append(exact.values)
        policies.append(table > 0)
    converged = next(rounds, None) is None
    if converged:
        check_precision(model, exact.values)
    last = exact_result(model, table, exact, greedy | policies[-1] if converged else None)
    return Plan(
        **vars(last), state_history=history, converged=converged, round_policies=tuple(policies)
    )


def _sweeps(world: World, in_place: bool, tolerance: float, max_sweeps: int) -> Sweeps:
    return Sweeps(
        model_of(world),
        IN_PLACE.check(in_place),
        TOLERANCE.check(tolerance),
        MAX_SWEEPS.check(max_sweeps),
    )


def _swept(sweeps: Sweeps, policy: Array, fixed_policy: bool) -> Plan:
    model, V = sweeps.model, sweeps.history[-1]
    q = backup(model, V, model.world.gamma).T
    return Plan(
        *on_the_grid(model.world, V, q, policy),
        sweeps.history,
        sweeps.converged,
        sweeps.in_place,
        fixed_policy=fixed_policy,
    )
