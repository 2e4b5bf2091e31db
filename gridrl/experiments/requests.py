"""Exact work, described by small values that can be sent to a worker. They load no pandas."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gridrl.algorithms import dynamic_programming
from gridrl.errors import GridRLError
from gridrl.exact.linear_system import DENSE_STATES
from gridrl.experiments.planning import (
    MAX_ROUNDS,
    Plan,
    evaluate_by_sweeps,
    policy_iteration,
    value_iteration,
)
from gridrl.experiments.results import Result
from gridrl.experiments.running import SettingValues
from gridrl.experiments.solving import Flips, evaluate, policy_flips, solve
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld

MAX_KEPT_VALUES = 4_200_000  # states × sweeps: 34 MB of history


class Method(NamedTuple):
    """A method of dynamic programming."""

    run: Callable[..., Plan]  # the public function
    box: Callable[..., object]  # the algorithm itself, as in the book's box
    settings: tuple[str, ...]  # the names of the settings that a page passes to `run`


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
    """The part of a plan that a race between methods shows."""

    iterations: int
    converged: bool
    errors: Array


class PlanRequest(NamedTuple):
    """A world, and how to plan in it."""

    world: AnyWorld
    method: str  # a key of METHODS
    settings: SettingValues

    def plan(self, **changes: object) -> Plan:
        """Run the method, with `changes` in place of the request's own settings."""
        settings: SettingValues = {**self.settings, **changes}
        n_states = self.world.model.n_states
        if settings.get("max_sweeps", 0) * n_states > MAX_KEPT_VALUES:
            raise GridRLError(
                f"Every sweep is kept, so a world of {n_states:,} states allows at most "
                f"{MAX_KEPT_VALUES // n_states:,} here. Ask for fewer sweeps."
            )
        return METHODS[self.method].run(self.world, **settings)

    def efforts(self, gammas: Sequence[float]) -> list[Effort]:
        """What the method takes at each of these discounts."""
        efforts = []
        for gamma in gammas:
            world = self.world.replace(gamma=gamma)
            plan = self._replace(world=world).plan()
            efforts.append(Effort(plan.iterations, plan.converged, plan.errors))
        return efforts

    def exact(self) -> Result:
        """The answer that the method tends to."""
        if self.method == "evaluation":
            return evaluate(self.world, self.settings["policy"], seed=self.settings["seed"])
        return solve(self.world)

    def after(self, sweeps: int | None) -> Result:
        """The result after so many sweeps or rounds. None gives the exact answer."""
        if sweeps is None:
            return self.exact()
        if self.method == "policy_iteration":
            plan = self.plan(max_rounds=min(sweeps, MAX_ROUNDS.default))
        else:
            plan = self.plan(max_sweeps=sweeps, tolerance=0)
        return plan.abridged(2)  # only its start and its end

    def played(self, frames: int) -> tuple[Plan, Result]:
        """As much of the plan as so many frames show, and the exact answer."""
        return self.plan().abridged(frames), self.exact()


class FlipsRequest(NamedTuple):
    """A search for where the optimal policy changes, as a rule goes from `low` to `high`."""

    world: AnyWorld
    rule: str
    low: float
    high: float

    @property
    def max_flips(self) -> int:
        """Fewer in a large world, which is slow to solve."""
        return 30 if self.world.model.n_states < DENSE_STATES else 8

    def search(self) -> Flips:
        return policy_flips(self.world, self.rule, self.low, self.high, max_flips=self.max_flips)
