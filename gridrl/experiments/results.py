"""What planners and learners hand back: arrays by state, and views of them in the world's shape."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gridrl.exact.chains import ExactValues
from gridrl.exact.improvement import evaluate_policy
from gridrl.exact.operators import exact_action_values
from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld


class Tables(NamedTuple):
    values: Array  # (state,)
    q: Array  # (state, action); NaN where an action is not allowed, or no Q is learned
    policy: Array  # (state, action) probabilities
    arrows: Array  # (state, action) True for each action to draw, ties included
    known: Array  # (state,) False where a learner has learned nothing

    @classmethod
    def planned(
        cls, world: AnyWorld, values: Array, q: Array, policy: Array, arrows: Array | None = None
    ) -> "Tables":
        q = np.where(world.model.allowed, q, np.nan)
        drawn = policy > 0 if arrows is None else arrows
        return cls(values, q, policy, drawn, np.ones(len(values), bool))

    @classmethod
    def exact(
        cls, world: AnyWorld, policy: Array, exact: ExactValues, arrows: Array | None = None
    ) -> "Tables":
        q = exact_action_values(world.model, exact, world.gamma).values.T
        return cls.planned(world, exact.values, q, policy, arrows)

    @property
    def known_values(self) -> Array:
        return np.where(self.known, self.values, np.nan)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    world: AnyWorld
    by_state: Tables
    fixed_policy: bool = field(default=False, kw_only=True)  # False if it seeks the optimum

    @lazy
    def values(self) -> Array:
        return self.world.view(self.by_state.values)

    @lazy
    def q(self) -> Array:
        return self.world.view(self.by_state.q)

    @lazy
    def policy(self) -> Array:
        return np.nan_to_num(self.world.view(self.by_state.policy))

    @lazy
    def arrows(self) -> Array:
        return self.world.view(self.by_state.arrows)

    @lazy
    def known(self) -> Array:
        return self.world.view(self.by_state.known)

    @lazy
    def greedy(self) -> Array:
        """True for each action that is best if `policy` is followed from then on."""
        improved = evaluate_policy(self.world.model, self.by_state.policy)
        return self.world.view(improved.greedy)

    @property
    def start_value(self) -> float:
        return self.world.model.start_value(self.by_state.values)

    def table(self) -> Any:
        """A data frame by state name: the value, the policy's actions, and any Q."""
        from gridrl.experiments.tables import result_frame  # a worker does without pandas

        return result_frame(self)

    def alone(self) -> "Result":
        """Without the history that a plan or a run carries."""
        return Result(self.world, self.by_state, fixed_policy=self.fixed_policy)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: start value {self.start_value:.6g}>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from gridrl import charts

        return charts.values(self)._repr_mimebundle_(**options)
