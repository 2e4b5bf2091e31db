"""A world behind Gymnasium's interface. Importing this needs the `gymnasium` extra."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from gridrl.errors import GridRLError, quote
from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.worlds.base import AnyWorld, State, as_world
from gridrl.worlds.files import world_of
from gridrl.worlds.numbering import action_order
from gridrl.worlds.presets import preset
from gridrl.worlds.walking import Walker

ID = "gridrl/Grid-v1"

GymOutcome = tuple[float, int, float, bool]  # probability, next observation, reward, terminated
Info = dict[str, Array]


class GridEnv(gymnasium.Env):
    """An observation is an index into the world's places. An action is an index into `actions`."""

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        world: AnyWorld | str | dict[str, object] = "aima",
        actions: Sequence[str] | None = None,
        render_mode: str | None = None,
    ) -> None:
        """`world` may also be a preset's name, or the content of a world file."""
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise GridRLError(
                f'There is no render mode {quote(render_mode)}. Use "ansi" or "human".'
            )
        if isinstance(world, dict):
            world = world_of(world)
        elif isinstance(world, str):
            world = preset(world)
        self.world = as_world(world)
        self.render_mode = render_mode
        if self.world.timeline.changes_at:
            raise GridRLError(
                "An environment has one map, and this world has two. Use "
                "world.replace(change=None) for the first, or world.after_change() for the second."
            )
        self._order = action_order(self.world, actions)  # the world's number for each action here
        self._walker = Walker(self.world, self._random)
        self._place: State = None  # None until the first reset
        self._running = False
        self._observations = {place: number for number, place in enumerate(self.world.places)}
        self.observation_space = Discrete(len(self.world.places))
        self.action_space = Discrete(len(self.world.actions))

    @lazy
    def P(self) -> dict[int, dict[int, list[GymOutcome]]]:
        """The transitions, as in Gymnasium's toy text. Changing them does not change `step`."""
        return {s: self._outcomes_by_action(place) for s, place in enumerate(self.world.places)}

    @property
    def s(self) -> int | None:
        """The latest observation. Setting it puts the agent there."""
        return None if self._place is None else self._observations[self._place]

    @s.setter
    def s(self, observation: int) -> None:
        if not self.observation_space.contains(observation):
            last = len(self.world.places) - 1
            raise GridRLError(f"{quote(observation)} is not an observation. Use 0 to {last}.")
        self._place = self.world.places[observation]
        self._running = True

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        observation = self._arrive(self._walker.start(), running=True)
        return observation, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, Info]:
        """Returns the observation, reward, terminated, truncated (never) and info."""
        if self._place is None or not self._running:
            raise GridRLError("No episode is running. Call reset() first.")
        if not self.action_space.contains(action):
            raise GridRLError(f"{quote(action)} is not an action. Use 0 to {len(self._order) - 1}.")
        if self._place not in self.world.places.state_index:
            # Setting `s` put the agent where it cannot act. The episode ends, as `P` says.
            observation = self._arrive(self._place, running=False)
            return observation, 0.0, True, False, self._info()
        world_action = self._order[int(action)]
        if not self._allows(self._place, world_action):
            name = self.world.names.of(self._place)
            raise GridRLError(f'{name} does not allow action {action}. See info["action_mask"].')

        move = self._walker.step(self._place, world_action)
        terminated = move.next_state is None
        place = _observed_place(move.state, move.arrival, move.next_state)
        observation = self._arrive(place, running=not terminated)
        return observation, move.reward, terminated, False, self._info()

    def render(self) -> Any:
        """Where the agent is, as text. The "human" mode prints it, and other modes return it."""
        text = self.world.file.sketch(self._place)
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def _arrive(self, place: State, running: bool) -> int:
        """Puts the agent in a place, and returns the observation."""
        self._place = place
        self._running = running
        if self.render_mode == "human":
            self.render()
        return self._observations[place]

    def _allows(self, place: State, world_action: int) -> bool:
        """A place that is not a state allows every action, as in the `P` of toy text."""
        s = self.world.places.state_index.get(place)
        return s is None or bool(self.world.model.allowed[s, world_action])

    def _info(self) -> Info:
        """If some state forbids an action, a mask of the allowed actions, as Taxi gives."""
        if self.world.model.allowed.all():
            return {}
        mask = [self._allows(self._place, world_action) for world_action in self._order]
        return {"action_mask": np.array(mask, np.int8)}

    def _outcomes_by_action(self, place: State) -> dict[int, list[GymOutcome]]:
        return {
            action: self._outcomes(place, world_action)
            for action, world_action in enumerate(self._order)
            if self._allows(place, world_action)
        }

    def _outcomes(self, place: State, world_action: int) -> list[GymOutcome]:
        if (
            place not in self.world.places.state_index
        ):  # the agent never acts here, as in FrozenLake's holes
            return [(1.0, self._observations[place], 0.0, True)]
        outcomes = []
        for probability, arrival, reward, next_state in self.world.transitions(place, world_action):
            observation = self._observations[_observed_place(place, arrival, next_state)]
            terminated = next_state is None
            outcomes.append((probability, observation, reward, terminated))
        return outcomes

    def _random(self) -> float:
        """Looks up the generator at each draw, because a reset with a seed replaces it."""
        return self.np_random.random()


def _observed_place(state: State, arrival: State, next_state: State) -> State:
    """What the agent sees after a step from `state`."""
    if next_state is not None:
        return next_state
    if arrival is not None:  # the terminal place in which the episode ended
        return arrival
    return state  # an end with no name has no observation of its own


def register() -> None:
    if ID not in gymnasium.registry:
        gymnasium.register(ID, f"{__name__}:GridEnv")


def make(world: AnyWorld, actions: Sequence[str] | None, render_mode: str | None) -> gymnasium.Env:
    """A `GridEnv` with no wrappers, and with a spec from which Gymnasium can make it again."""
    register()
    wrapped = gymnasium.make(ID, world=world, actions=actions, render_mode=render_mode)
    environment: Any = wrapped.unwrapped
    # A spec is saved as JSON, so it must hold plain values.
    names = [environment.world.names.actions[action] for action in environment._order]
    environment.spec.kwargs |= {"world": environment.world.to_dict(), "actions": names}
    return environment
