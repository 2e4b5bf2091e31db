"""The environment that a student's function is given. It records every step."""

from numbers import Real
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from gridrl.checking.code.probes import N_ACTIONS, Probe
from gridrl.errors import quote
from gridrl.lazy import lazy
from gridrl.worlds.episodes import Episodes, GivenStep
from gridrl.worlds.gymnasium_env import GridEnv, GymOutcome

STEP_CAP = 200  # hardly any episode of a probe is so long
MOST_STEPS = 300_000
MOST_STEPS_PAST_THE_END = 20_000  # in a row
LIVE_REWARD = 7.0


class Endless(BaseException):
    """Stops a function that would never stop. A function's own `except Exception` lets it by."""


class TooLong(BaseException):
    """Stops a function that takes more steps than the check has time for."""


class RecordingEnv(GridEnv):
    """It never truncates an episode, since courses differ on what to do then."""

    def __init__(self, probe: Probe, seed: int, is_old_gym: bool) -> None:
        """With `is_old_gym`, `reset` and `step` return what they did before Gymnasium."""
        super().__init__(probe.world, probe.actions)
        self._probe = probe
        self._is_old_gym = is_old_gym
        self.np_random = np.random.default_rng(seed)
        self.action_space.seed(seed)
        self.observation_space.seed(seed)
        # Code may read the environment's name, or its cap on an episode's steps.
        self.spec = EnvSpec("Probe-v0", max_episode_steps=STEP_CAP)
        self._max_episode_steps = STEP_CAP
        self.steps = 0
        self.steps_past_the_end = 0  # since the last reset
        self._episodes: Episodes = [[]]

        # The names under which assignments give the sizes.
        for name in ("nS", "n_states", "num_states"):
            setattr(self, name, len(self.world.places))
        for name in ("nA", "n_actions", "num_actions"):
            setattr(self, name, N_ACTIONS)

    @property
    def env(self) -> "RecordingEnv":
        """Older code reaches `P` through a wrapper's `env`."""
        return self

    @property
    def episodes(self) -> Episodes:
        return [steps for steps in self._episodes if steps]

    @lazy
    def P(self) -> dict[int, dict[int, list[GymOutcome]]]:
        table = {s: self._outcomes_by_action(place) for s, place in enumerate(self.world.places)}
        for s, place in enumerate(self.world.places):
            is_terminal = place not in self.world.places.state_index
            for a, outcomes in table[s].items():
                if is_terminal and self._probe.live_ends:
                    table[s][a] = [(1.0, 0, LIVE_REWARD, False)]
                elif not is_terminal and self._probe.split_rows:
                    probability, *rest = outcomes[0]
                    half: Any = (probability / 2, *rest)
                    table[s][a] = [half, *outcomes[1:], half]
        return table

    def reset(self, *, seed: int | None = None, options: object = None) -> Any:
        """The seed is ignored, so that the check can try the function with different luck."""
        observation, info = super().reset()
        self._episodes.append([])
        self.steps_past_the_end = 0
        return observation if self._is_old_gym else (observation, info)

    def step(self, action: Any) -> Any:
        observation, reward, terminated = self._step(_checked(action))
        if self._is_old_gym:
            return observation, reward, terminated, {}
        return observation, reward, terminated, False, {}

    def _step(self, action: int) -> tuple[int, float, bool]:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise TooLong
        if self.s is not None and not self._running:  # as on the lake, a terminal state stays
            self.steps_past_the_end += 1
            if self.steps_past_the_end > MOST_STEPS_PAST_THE_END:
                raise Endless
            return self.s, 0.0, True
        state = self._place
        observation, reward, terminated, _, _ = super().step(action)
        if state in self.world.places.state_index:  # an exploring start may be a terminal state
            next_state = None if terminated else self._place
            self._episodes[-1].append(
                GivenStep(state, self._probe.actions[action], reward, next_state)
            )
        return observation, reward, terminated

    def seed(self, seed: int | None = None) -> None:
        """Older code calls this. The check has chosen the seed already."""

    def render(self, *args: object, **options: object) -> str:
        return ""


def _checked(action: object) -> int:
    if isinstance(action, np.ndarray) and action.size == 1:
        action = action.item()
    if not isinstance(action, Real) or action not in range(N_ACTIONS):
        raise ValueError(f"{quote(action)} is not an action. They are 0 to {N_ACTIONS - 1}.")
    return int(float(action))
