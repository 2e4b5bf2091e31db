"""What planners and learners hand back: arrays by state, and views of them in the world's shape."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gridrl.exact.chains import ExactValues
from gridrl.exact.improvement import evaluate_policy
from gridrl.exact.operators import exact_action_values
from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld

if TYPE_CHECKING:
    import pandas as pd


class Tables(NamedTuple):
    """A result's arrays, with a row for each nonterminal state."""

    values: Array  # (state,)
    q: Array  # (state, action); NaN where an action is not allowed, or no Q is learned
    policy: Array  # (state, action) probabilities
    arrows: Array  # (state, action) True for each action to draw, ties included
    known: Array  # (state,) False where a learner has learned nothing

    @classmethod
    def planned(
        cls, world: AnyWorld, values: Array, q: Array, policy: Array, arrows: Array | None = None
    ) -> "Tables":
        """A planner knows every state. By default the arrows are the policy's actions."""
        q = np.where(world.model.allowed, q, np.nan)
        if arrows is None:
            arrows = policy > 0
        return cls(values, q, policy, arrows, known=np.ones(len(values), bool))

    @classmethod
    def exact(
        cls, world: AnyWorld, policy: Array, exact: ExactValues, arrows: Array | None = None
    ) -> "Tables":
        """The tables of a policy whose exact values are known. Q is one step ahead of them."""
        q = exact_action_values(world.model, exact, world.gamma).values.T
        return cls.planned(world, exact.values, q, policy, arrows)

    @property
    def known_values(self) -> Array:
        """The values, with NaN where nothing was learned."""
        return np.where(self.known, self.values, np.nan)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Values, Q and a policy for a world.

    `values`, `q`, `policy`, `arrows` and `known` are in the world's shape, such as a grid's rows
    and columns. `by_state` has the same arrays with a row for each state.
    """

    world: AnyWorld
    by_state: Tables
    # True if the values are those of a given policy, and False if they aim at the optimum.
    fixed_policy: bool = field(default=False, kw_only=True)

    @lazy
    def values(self) -> Array:
        return self.world.places.view(self.by_state.values)

    @lazy
    def q(self) -> Array:
        return self.world.places.view(self.by_state.q)

    @lazy
    def policy(self) -> Array:
        return np.nan_to_num(self.world.places.view(self.by_state.policy))

    @lazy
    def arrows(self) -> Array:
        return self.world.places.view(self.by_state.arrows)

    @lazy
    def known(self) -> Array:
        return self.world.places.view(self.by_state.known)

    @lazy
    def greedy(self) -> Array:
        """True for each action that is best if `policy` is followed from then on."""
        evaluation = evaluate_policy(self.world.model, self.by_state.policy)
        return self.world.places.view(evaluation.greedy)

    @property
    def start_value(self) -> float:
        """The mean value of the starting states."""
        return self.world.model.start_value(self.by_state.values)

    def table(self) -> "pd.DataFrame":
        """A data frame by state name: the value, the policy's actions, and any Q."""
        from gridrl.experiments.tables import result_frame  # a worker does without pandas

        return result_frame(self)

    def alone(self) -> "Result":
        """The result without the history that a plan or a run carries."""
        return Result(self.world, self.by_state, fixed_policy=self.fixed_policy)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: start value {self.start_value:.6g}>"

    def _repr_mimebundle_(self, **options: object) -> object:
        """A notebook shows a result as a chart of its values."""
        from gridrl import charts

        return charts.values(self)._repr_mimebundle_(**options)


class OwnResult(Result):
    """Tables that someone's own code has found. `known` is False where they hold nothing."""

    def _repr_mimebundle_(self, **options: object) -> object:
        """A notebook shows it beside the optimum, with its wrong arrows marked."""
        from gridrl import charts
        from gridrl.charts.scenes import shared_span
        from gridrl.experiments.solving import solve

        best = solve(self.world)
        span = shared_span(self.world, [best.by_state.values], [self.by_state.known_values])
        yours = charts.values(self, "Yours", span=span, exact=best)
        optimum = charts.values(best, "The optimum", span=span)
        return (yours | optimum)._repr_mimebundle_(**options)
