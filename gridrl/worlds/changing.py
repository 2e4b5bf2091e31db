"""Sampling a world whose map changes. A learner's states are the cells of both maps."""

from collections.abc import Callable
from functools import lru_cache
from math import floor

import numpy as np

from gridrl.worlds.model import Array, Model, build_model, model_of
from gridrl.worlds.sampling import Sampler
from gridrl.worlds.world import World


@lru_cache(maxsize=2)
def phases(world: World) -> tuple[Model, ...]:
    """A model for each map, with the same states in all. A world with no change has one."""
    if not world.change:
        return (model_of(world),)
    worlds = world, world.after_change()
    cells = np.union1d(*(model_of(each).cells for each in worlds))
    return tuple(build_model(each, cells) for each in worlds)


def states_in_force(model: Model) -> Array:
    """Which of a phase's states are those of its own map, in that map's order."""
    return np.searchsorted(model.cells, model_of(model.world).cells)


class ChangingSampler(Sampler):
    """The map is swapped between episodes, once enough steps have been taken."""

    def __init__(self, world: World, random: Callable[[], float], cap: float) -> None:
        assert world.change
        first, self._later = phases(world)
        super().__init__(first, random, cap)
        self._after_steps = world.change.after_steps

    def prepare(self, steps_so_far: int) -> None:
        if steps_so_far >= self._after_steps:
            self.model = self._later

    def start(self, anywhere: bool = False) -> int:
        if not anywhere:
            return super().start()
        states = states_in_force(self.model)
        return int(states[floor(self.random() * len(states))])
