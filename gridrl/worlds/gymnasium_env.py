"""A world behind Gymnasium's interface. Importing this needs the `gymnasium` extra."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from gridrl.errors import GridRLError, quote
from gridrl.lazy import lazy
from gridrl.worlds.base import AnyWorld, State, as_world
from gridrl.worlds.files import world_of
from gridrl.worlds.numbering import action_order
from gridrl.worlds.presets import preset
from gridrl.worlds.walking import Walker

ID = "gridrl/Grid-v1"

Outcome = tuple[float, int, float, bool]  # probability, next observation, reward, terminated


class GridEnv(gymnasium.Env):
    """An observation is an index into the world's places, and an action one into `actions`."""

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        world: AnyWorld | str | dict[str, Any] = "aima",
        actions: Sequence[str] | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise GridRLError(
                f'There is no render mode {quote(render_mode)}. Use "ansi" or "human".'
            )
        if isinstance(world, dict):
            world = world_of(world)
        self.world = preset(world) if isinstance(world, str) else world
        self.render_mode = render_mode
        if as_world(self.world).changes_at:
            raise GridRLError(
                "An environment has one map, and this world has two. Use "
                "world.replace(change=None) for the first, or world.after_change() for the second."
            )
        self._order = action_order(self.world, actions)
        self._walker = Walker(self.world, self._random)
        self._place: State = None  # None until the first reset
        self._running = False
        self._numbers = {place: number for number, place in enumerate(self.world.places)}
        self.observation_space = Discrete(len(self.world.places))
        self.action_space = Discrete(len(self.world.actions))

    @lazy
    def P(self) -> dict[int, dict[int, list[Outcome]]]:
        """The transitions, as in Gymnasium's toy text. Changing them does not change `step`."""
        return {
            s: {
                a: self._outcomes(place, action)
                for a, action in enumerate(self._order)
                if self._allows(place, action)
            }
            for s, place in enumerate(self.world.places)
        }

    @property
    def s(self) -> int | None:
        """The latest observation. Setting it puts the agent there."""
        return None if self._place is None else self._numbers[self._place]

    @s.setter
    def s(self, observation: int) -> None:
        if not self.observation_space.contains(observation):
            last = len(self.world.places) - 1
            raise GridRLError(f"{quote(observation)} is not an observation. Use 0 to {last}.")
        self._place, self._running = self.world.places[observation], True

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        return self._arrive(self._walker.start(), running=True), self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._place is None or not self._running:
            raise GridRLError("No episode is running. Call reset() first.")
        if not self.action_space.contains(action):
            raise GridRLError(f"{quote(action)} is not an action. Use 0 to {len(self._order) - 1}.")
        if self._place not in self.world.index:  # put there through `s`, so do as `P` says
            return self._arrive(self._place, running=False), 0.0, True, False, self._info()
        if not self._allows(self._place, self._order[int(action)]):
            name = self.world.name(self._place)
            raise GridRLError(f'{name} does not allow action {action}. See info["action_mask"].')
        move = self._walker.step(self._place, self._order[int(action)])
        terminated = move.next_state is None
        seen = self._arrive(
            _seen(move.state, move.arrival, move.next_state), running=not terminated
        )
        return seen, move.reward, terminated, False, self._info()

    def render(self) -> Any:
        """Where the agent is, as text. The "human" mode prints it, and the others return it."""
        text = self.world.sketch(self._place)
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def _arrive(self, place: State, running: bool) -> int:
        self._place, self._running = place, running
        if self.render_mode == "human":
            self.render()
        return self._numbers[place]

    def _allows(self, place: State, action: int) -> bool:
        s = self.world.index.get(place)
        return s is None or bool(self.world.model.allowed[s, action])

    def _info(self) -> dict[str, Any]:
        """As Taxi's, where actions differ by state."""
        if self.world.model.allowed.all():
            return {}
        return {
            "action_mask": np.array([self._allows(self._place, a) for a in self._order], np.int8)
        }

    def _outcomes(self, place: State, action: int) -> list[Outcome]:
        if place not in self.world.index:  # the agent never stands here, as in FrozenLake's holes
            return [(1.0, self._numbers[place], 0.0, True)]
        return [
            (probability, self._numbers[_seen(place, arrival, to)], reward, to is None)
            for probability, arrival, reward, to in self.world.transitions(place, action)
        ]

    def _random(self) -> float:
        return self.np_random.random()


def _seen(state: State, arrival: State, next_state: State) -> State:
    """After a step. An end with no name shows the state that it came from."""
    return next(place for place in (next_state, arrival, state) if place is not None)


def register() -> None:
    if ID not in gymnasium.registry:
        gymnasium.register(ID, f"{__name__}:GridEnv")


def make(world: AnyWorld, actions: Sequence[str] | None, render_mode: str | None) -> gymnasium.Env:
    register()
    made: Any = gymnasium.make(ID, world=world, actions=actions, render_mode=render_mode).unwrapped
    # A spec is saved as JSON, so it holds plain values.
    names = [made.world.action_names[action] for action in made._order]
    made.spec.kwargs |= {"world": made.world.to_dict(), "actions": names}
    return made
