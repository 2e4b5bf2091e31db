"""A world behind Gymnasium's interface. Importing this needs the `gymnasium` extra."""

from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

from gridrl.errors import GridRLError, quote
from gridrl.worlds.sampling import Walker
from gridrl.worlds.world import Position, World


class GridEnv(gymnasium.Env):
    """An observation is row × columns + column. An action is an index into `world.actions`."""

    def __init__(self, world: World) -> None:
        self.world, self._walker = world, Walker(world, self._random)
        self._cell: Position | None = None  # None outside an episode
        self.observation_space = Discrete(world.shape[0] * world.shape[1])
        self.action_space = Discrete(world.moves)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._cell = self._walker.start()
        return self._observe(self._cell), {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._cell is None:
            raise GridRLError("No episode is running. Call reset() first.")
        if not self.action_space.contains(action):
            raise GridRLError(f"{quote(action)} is not an action. Use 0 to {self.world.moves - 1}.")
        move = self._walker.step(self._cell, int(action))
        self._cell = move.next_cell
        seen = self._observe(move.next_cell or move.arrival)
        return seen, move.reward, move.next_cell is None, False, {}

    def _random(self) -> float:
        return self.np_random.random()

    def _observe(self, cell: Position) -> int:
        return cell[0] * self.world.shape[1] + cell[1]


def make(world: World) -> gymnasium.Env:
    environment = GridEnv(world)
    environment.spec = gymnasium.envs.registration.EnvSpec(
        "gridrl/Grid-v1", f"{__name__}:GridEnv", kwargs={"world": world}
    )
    return environment
