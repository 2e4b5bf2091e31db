"""A world behind Gymnasium's interface. Importing this needs the `gymnasium` extra."""

from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

from gridrl.errors import GridRLError, quote
from gridrl.walking import Walker
from gridrl.world import Position, World


class GridEnv(gymnasium.Env):
    """An observation is row × columns + column. An action is an index into `world.actions`."""

    def __init__(self, world: World) -> None:
        self.world, self._walker = world, Walker(world, self._random)
        self._walker.cell = None  # until the first reset
        self.observation_space = Discrete(world.shape[0] * world.shape[1])
        self.action_space = Discrete(world.moves)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._walker.start_episode()
        assert self._walker.cell is not None
        return self._observe(self._walker.cell), {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._walker.cell is None:
            raise GridRLError("No episode is running. Call reset() first.")
        if not self.action_space.contains(action):
            raise GridRLError(f"{quote(action)} is not an action. Use 0 to {self.world.moves - 1}.")
        move = self._walker.step(int(action))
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
