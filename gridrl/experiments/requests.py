"""Exact work as small values that a worker can be sent. Reading one loads no pandas."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from gridrl.algorithms import dynamic_programming
from gridrl.errors import GridRLError
from gridrl.exact.linear_system import DENSE_STATES
from gridrl.experiments.planning import Plan, evaluate_by_sweeps, policy_iteration, value_iteration
from gridrl.experiments.results import Result
from gridrl.experiments.solving import Flips, evaluate, policy_flips, solve
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld

MAX_KEPT_VALUES = 4_200_000  # states × sweeps: 34 MB of history


class Method(NamedTuple):
    run: Callable[..., Plan]
    box: Callable[..., Any]  # the algorithm itself
    settings: tuple[str, ...]


SWEEPING = ("in_place", "tolerance", "max_sweeps")
METHODS = {
    "value_iteration": Method(value_iteration, dynamic_programming.value_iteration, SWEEPING),
    "policy_iteration": Method(
        policy_iteration, dynamic_programming.policy_iteration, ("policy", "seed")
    ),
    "evaluation": Method(
        evaluate_by_sweeps, dynamic_programming.policy_evaluation, ("policy", "seed", *SWEEPING)
    ),
}


class Effort(NamedTuple):
    """What a race keeps of a plan."""

    iterations: int
    converged: bool
    errors: Array


class PlanRequest(NamedTuple):
    world: AnyWorld
    method: str
    settings: dict[str, Any]

    def plan(self, **changes: Any) -> Plan:
        settings, states = self.settings | changes, self.world.model.n_states
        if settings.get("max_sweeps", 0) * states > MAX_KEPT_VALUES:
            raise GridRLError(
                f"Every sweep is kept, so a world of {states:,} states allows at most "
                f"{MAX_KEPT_VALUES // states:,} here. Ask for fewer sweeps."
            )
        return METHODS[self.method].run(self.world, **settings)

    def efforts(self, gammas: Sequence[float]) -> list[Effort]:
        plans = (self._replace(world=self.world.replace(gamma=gamma)).plan() for gamma in gammas)
        return [Effort(plan.iterations, plan.converged, plan.errors) for plan in plans]

    def exact(self) -> Result:
        if self.method != "evaluation":
            return solve(self.world)
        return evaluate(self.world, self.settings["policy"], seed=self.settings["seed"])

    def after(self, sweeps: int | None) -> Result:
        """After so many sweeps or rounds. None gives the exact answer."""
        if sweeps is None:
            return self.exact()
        if self.method == "policy_iteration":
            return self.plan(max_rounds=min(sweeps, 1000)).abridged(2)
        return self.plan(max_sweeps=sweeps, tolerance=0).abridged(2)

    def played(self, frames: int) -> tuple[Plan, Result]:
        """As much of the plan as these frames show, and the exact answer."""
        return self.plan().abridged(frames), self.exact()


class FlipsRequest(NamedTuple):
    world: AnyWorld
    rule: str
    low: float
    high: float

    @property
    def max_flips(self) -> int:
        return 30 if self.world.model.n_states < DENSE_STATES else 8

    def search(self) -> Flips:
        return policy_flips(*self, max_flips=self.max_flips)
