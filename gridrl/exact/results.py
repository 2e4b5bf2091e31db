"""What planners and learners hand back: tables laid out like the map."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridrl.worlds.model import Array, model_of
from gridrl.worlds.world import World


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    world: World
    values: Array  # (rows, columns); NaN on walls, and 0 where the agent never stands
    q: Array  # (rows, columns, actions)
    policy: Array  # (rows, columns, actions) probabilities
    arrows: Array  # (rows, columns, actions) True for each action to draw, ties included
    fixed_policy: bool = field(default=False, kw_only=True)  # False if it seeks the optimum

    @property
    def start_value(self) -> float:
        model = model_of(self.world)
        return model.start_value(model.from_grid(self.values))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: start value {self.start_value:.6g}>"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from gridrl import charts

        return charts.values(self)._repr_mimebundle_(**options)


def on_the_grid(
    world: World, values: Array, q: Array, policy: Array, arrows: Array | None = None
) -> tuple[World, Array, Array, Array, Array]:
    """The fields of a result, from arrays whose first axis is the state."""
    grid = model_of(world).to_grid
    drawn = policy > 0 if arrows is None else arrows
    return world, grid(values), grid(q), np.nan_to_num(grid(policy)), grid(drawn)


def evenly(allowed: Array) -> Array:
    """The policy that shares each state's probability among its allowed actions."""
    return allowed / allowed.sum(axis=-1, keepdims=True)


def difference(one: Array, other: Array) -> Array:
    """one − other, where equal infinities differ by nothing."""
    return np.subtract(one, other, out=np.zeros(np.shape(one)), where=one != other)


def distance(one: Array, other: Array) -> float:
    return float(abs(difference(one, other)).max())
