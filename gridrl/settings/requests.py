"""The work that the settings ask for. A page and a question both start from these."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

from gridrl.algorithms import dynamic_programming
from gridrl.checking.answers import read_answer
from gridrl.declaring import INITIAL_VALUE, TABLE
from gridrl.errors import GridRLError
from gridrl.exact.linear_system import DENSE_STATES
from gridrl.experiments.planning import Plan, evaluate_by_sweeps, policy_iteration, value_iteration
from gridrl.experiments.results import Result
from gridrl.experiments.solving import Flips, evaluate, policy_flips, solve
from gridrl.mdp.model import Array
from gridrl.settings.learners import SHARED
from gridrl.settings.views import LearningView, PlanningView, in_phase
from gridrl.settings.whole import Settings
from gridrl.worlds.base import AnyWorld, Move
from gridrl.worlds.episodes import read_episodes
from gridrl.worlds.policies import behaviour_table, fitting_policy
from gridrl.worlds.walking import last_episode, trajectory, walk_on

MAX_KEPT_VALUES = 4_200_000  # states × sweeps: 34 MB of history
_RANGES = {"step_reward": (-2.0, 0.0), "gamma": (0.0, 1.0), "noise": (0.0, 1.0)}


class Method(NamedTuple):
    run: Callable[..., Plan]
    box: Callable[..., Any]  # the algorithm itself
    settings: tuple[str, ...]


_SWEEPING = ("in_place", "tolerance", "max_sweeps")
METHODS = {
    "value_iteration": Method(value_iteration, dynamic_programming.value_iteration, _SWEEPING),
    "policy_iteration": Method(
        policy_iteration, dynamic_programming.policy_iteration, ("policy", "seed")
    ),
    "evaluation": Method(
        evaluate_by_sweeps, dynamic_programming.policy_evaluation, ("policy", "seed", *_SWEEPING)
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

    @classmethod
    def of(cls, world: AnyWorld, view: PlanningView, method: str | None = None) -> "PlanRequest":
        """Given a method, it is in its plain form."""
        by_sweeps = not method and view.method == "policy_iteration" and view.by_sweeps
        method = method or view.method
        values = view.plain | {"policy": fitting_policy(view.policy, world)}
        settings = {name: values[name] for name in METHODS[method].settings + _SWEEPING * by_sweeps}
        return cls(in_phase(view.phase, world), method, settings)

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

    def caption(self) -> str:
        declared, random = PlanningView.declared(), self.settings.get("policy") == "random"
        stated = [name for name in self.settings if name != "seed" or random]
        return " · ".join(declared[name].describe(self.settings[name]) for name in stated)


class FlipsRequest(NamedTuple):
    world: AnyWorld
    rule: str
    low: float
    high: float

    @classmethod
    def of(cls, world: AnyWorld, view: PlanningView) -> "FlipsRequest":
        if view.rule not in world.rules:
            return cls(world, "gamma", *_RANGES["gamma"])
        low, high = _RANGES[view.rule]
        low, high = low if view.low is None else view.low, high if view.high is None else view.high
        return cls(world, view.rule, low, high)

    @property
    def max_flips(self) -> int:
        return 30 if self.world.model.n_states < DENSE_STATES else 8

    def search(self) -> Flips:
        return policy_flips(*self, max_flips=self.max_flips)


def fitted(settings: dict[str, Any], world: AnyWorld) -> dict[str, Any]:
    """A learner's settings, with stand-ins for those that this world does not allow."""
    settings = dict(settings)
    if "policy" in settings:
        settings["policy"] = fitting_policy(settings["policy"], world)
    if settings.get("features", TABLE) not in world.feature_sets:
        settings["features"] = TABLE
    if settings.get("behaviour") is not None:
        try:
            behaviour_table(world, settings["behaviour"])
        except GridRLError:
            settings["behaviour"] = "uniform"
    return settings


def training_of(settings: Settings, page: str) -> tuple[str, dict[str, Any]]:
    """A learning page's algorithm, and what `train` takes. Unreadable episodes are refused."""
    chosen, world = settings.learners.on(page), settings.named_world
    fitting = fitted(chosen.settings, world)
    if cast(LearningView, settings.view(page)).source == "given":
        episodes = [list(map(tuple, steps)) for steps in read_episodes(world, settings.experience)]
        fitting |= {"experience": episodes, "episodes": len(episodes), "total_steps": None}
        if settings.starting_table.strip():
            fitting["initial_value"] = _starting_table(settings.starting_table, world)
    return chosen.algorithm, fitting


def _starting_table(text: str, world: AnyWorld) -> list[Any]:
    """V or Q, in any form that Check my answer reads. A blank is 0."""
    try:
        table = read_answer(text, world, "values").table[..., 0]
    except GridRLError as as_values:
        try:
            table = read_answer(text, world, "q").table
        except GridRLError:
            raise GridRLError(f"The starting table cannot be read. {as_values}") from None
    return INITIAL_VALUE.check(table)


def comparison_of(settings: Settings) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Compare's entries, and the settings that they share."""
    view = settings.compare
    entries = [fitted(item.entry, settings.world) for item in settings.learners.entries]
    idle = "episodes" if view.total_steps else "total_steps"
    return entries, {name: view.plain[name] for name in SHARED if name != idle}


def played_episode(settings: Settings) -> list[Move]:
    """The episode that Play shows."""
    world, view = settings.world, settings.environment
    if view.driver == "you":
        return last_episode(walk_on(world, view.walk))
    return trajectory(world, fitting_policy(view.policy, world), view.seed)
