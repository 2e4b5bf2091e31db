"""A world behind Gymnasium's interface. Importing this needs the `gymnasium` extra."""

from collections.abc import Sequence
from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

from gridrl.errors import GridRLError, quote
from gridrl.lazy import lazy
from gridrl.worlds.base import as_world
from gridrl.worlds.grid.cells import Position
from gridrl.worlds.grid.world import World
from gridrl.worlds.numbering import action_order
from gridrl.worlds.presets import preset
from gridrl.worlds.walking import Walker

ID = "gridrl/Grid-v1"
AGENT = "@"

Outcome = tuple[float, int, float, bool]  # probability, next observation, reward, terminated


class GridEnv(gymnasium.Env):
    """An observation is row × columns + column. An action is an index into `actions`."""

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        world: World | str | dict[str, Any] = "aima",
        actions: Sequence[str] | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise GridRLError(
                f'There is no render mode {quote(render_mode)}. Use "ansi" or "human".'
            )
        if isinstance(world, dict):
            world = World.from_dict(world)
        self.world = preset(world) if isinstance(world, str) else world
        self.render_mode = render_mode
        if as_world(self.world).changes_at:
            raise GridRLError(
                "An environment has one map, and this world has two. Use "
                "world.replace(change=None) for the first, or world.after_change() for the second."
            )
        self._order = action_order(self.world, actions)
        self._walker = Walker(self.world, self._random)
        self._cell: Position | None = None  # None until the first reset
        self._running = False
        self.observation_space = Discrete(len(self.world.places))
        self.action_space = Discrete(self.world.moves)

    @lazy
    def P(self) -> dict[int, dict[int, list[Outcome]]]:
        """The transitions, as in Gymnasium's toy text. Changing them does not change `step`."""
        return {
            s: {a: self._outcomes(s, action) for a, action in enumerate(self._order)}
            for s in range(len(self.world.places))
        }

    @property
    def s(self) -> int | None:
        """The latest observation. Setting it puts the agent there."""
        return None if self._cell is None else self._observe(self._cell)

    @s.setter
    def s(self, observation: int) -> None:
        if not self.observation_space.contains(observation):
            last = len(self.world.places) - 1
            raise GridRLError(f"{quote(observation)} is not an observation. Use 0 to {last}.")
        self._cell, self._running = self.world.places[observation], True

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        return self._arrive(self._walker.start(), running=True), {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._cell is None or not self._running:
            raise GridRLError("No episode is running. Call reset() first.")
        if not self.action_space.contains(action):
            raise GridRLError(f"{quote(action)} is not an action. Use 0 to {self.world.moves - 1}.")
        if self._cell not in self.world.index:  # put there through `s`, so do as `P` says
            return self._arrive(self._cell, running=False), 0.0, True, False, {}
        move = self._walker.step(self._cell, self._order[int(action)])
        terminated = move.next_state is None
        seen = self._arrive(move.next_state or move.arrival, running=not terminated)
        return seen, move.reward, terminated, False, {}

    def render(self) -> Any:
        """The map with the agent on it. The "human" mode prints it, and the others return it."""
        rows = [list(row) for row in self.world.map]
        if self._cell is not None:
            row, column = self._cell
            rows[row][column] = AGENT
        text = "".join("".join(symbols) + "\n" for symbols in rows)
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def _arrive(self, cell: Position, running: bool) -> int:
        self._cell, self._running = cell, running
        if self.render_mode == "human":
            self.render()
        return self._observe(cell)

    def _outcomes(self, observation: int, action: int) -> list[Outcome]:
        cell = self.world.places[observation]
        if cell not in self.world.index:  # the agent never stands here, as in FrozenLake's holes
            return [(1.0, observation, 0.0, True)]
        return [
            (probability, self._observe(to or arrival), reward, to is None)
            for probability, arrival, reward, to in self.world.transitions(cell, action)
        ]

    def _random(self) -> float:
        return self.np_random.random()

    def _observe(self, cell: Position) -> int:
        return cell[0] * self.world.shape[1] + cell[1]


def register() -> None:
    if ID not in gymnasium.registry:
        gymnasium.register(ID, f"{__name__}:GridEnv")


def make(world: World, actions: Sequence[str] | None, render_mode: str | None) -> gymnasium.Env:
    register()
    made: Any = gymnasium.make(ID, world=world, actions=actions, render_mode=render_mode).unwrapped
    # A spec is saved as JSON, so it holds plain values.
    names = [made.world.action_names[action] for action in made._order]
    made.spec.kwargs |= {"world": made.world.to_dict(), "actions": names}
    return made
