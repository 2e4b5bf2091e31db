"""Playing a copy of an environment, to see whether its steps do what its table `P` says.

A wrapper or a subclass can change the steps and leave `P` as it was. Importing this needs the
`gymnasium` extra.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from math import isclose
from random import Random
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import wrappers

from gridrl.errors import GridRLError
from gridrl.worlds.gymnasium_env import GymOutcome

TRIAL_STEPS = 2000  # of random play, for changes that depend on the time or on chance
TRIAL_STARTS = 200
DRAWING = (wrappers.HumanRendering, wrappers.RecordVideo, wrappers.RenderCollection)

Environment = Any  # the user's own object, which need not be a gymnasium.Env
Transitions = Mapping[int, Mapping[int, list[GymOutcome]]]  # P[s][a]


def layers_of(environment: Environment) -> list[Environment]:
    """The environment's wrappers from the outermost, and last what they wrap."""
    layers = [environment]
    while isinstance(layers[-1], gymnasium.Wrapper):
        layers.append(layers[-1].env)
    return layers


class _Step(NamedTuple):
    observation: int
    reward: float
    terminated: bool


class _Trial:
    """Plays a copy of an environment. The original is left as it was, and nothing is drawn."""

    def __init__(self, environment: Environment) -> None:
        self.outer = _copy_without_drawing(environment)
        self.inner = self.outer.unwrapped if hasattr(self.outer, "unwrapped") else self.outer
        self.inner.render_mode = None
        self.needs_reset = True

    def reset(self, **options: int) -> int:
        """Starts an episode, and returns its first observation."""
        self.needs_reset = False
        return self.outer.reset(**options)[0]

    def step(self, action: int) -> _Step:
        observation, reward, terminated, truncated, _ = self.outer.step(action)
        self.needs_reset = terminated or truncated
        return _Step(observation, reward, terminated)


def _copy_without_drawing(environment: Environment) -> Environment:
    """Copies from the inside out. The copy inside a drawing wrapper stands in for that wrapper."""
    copies: dict[int, object] = {}  # deepcopy's memo, by the id of the original
    copy = None
    for layer in reversed(layers_of(environment)):
        if type(layer) not in DRAWING:
            copy = deepcopy(layer, copies)
        copies[id(layer)] = copy
    return copy


# An environment of a known class is compared with a plain environment of that class.


def first_difference(
    environment: Environment, plain_class: type, states: list[int], n_actions: int
) -> str | None:
    """Plays the environment beside itself without wrappers or subclass, on the same draws."""
    theirs = _Trial(environment)
    plain = _Trial(theirs.inner)
    plain.inner.__class__ = plain_class
    # Observations in another form, such as one-hot, leave the states' numbers as they are.
    observes_numbers = isinstance(theirs.outer.observation_space, gymnasium.spaces.Discrete)
    for seed, (s, a) in enumerate(_moves_to_compare(states, n_actions)):
        if theirs.needs_reset:
            theirs.reset(seed=seed)
            plain.reset(seed=seed)
            if theirs.inner.s != plain.inner.s:
                return f"an episode starts in state {theirs.inner.s}, not {plain.inner.s}"
        if s is None:
            s = plain.inner.s
        theirs.inner.s = s
        plain.inner.s = s
        if a not in plain.inner.P[s]:
            continue
        found = theirs.step(a)
        s_next = found.observation if observes_numbers else theirs.inner.s
        found = found._replace(observation=int(s_next))
        expected = plain.step(a)
        if found != expected:
            return f"action {a} in state {s} gives {tuple(found)}, not {tuple(expected)}"
    return None


def _moves_to_compare(states: list[int], n_actions: int) -> Iterator[tuple[int | None, int]]:
    """Every action in every state, and then random actions from wherever the agent is (None)."""
    for s in states:
        for a in range(n_actions):
            yield s, a
    for a in np.random.default_rng(0).integers(n_actions, size=TRIAL_STEPS).tolist():
        yield None, a


# Any other environment has only its `P` to be compared with.


def checked_starts(environment: Environment, P: Transitions) -> set[int]:
    """Plays at random, and refuses a step that `P` lacks. Returns the starts that were seen."""
    played = []
    try:
        trial = _Trial(environment)
        starts = [trial.reset(seed=seed) for seed in range(TRIAL_STARTS)]
        random = Random(0)
        s = starts[-1]
        for _ in range(TRIAL_STEPS):
            a = random.choice(list(P[s]))
            step = trial.step(a)
            played.append((s, a, step))
            s = trial.reset() if trial.needs_reset else step.observation
    except Exception as error:  # the user's own code runs here, and may raise anything
        raise GridRLError(f"The environment cannot be tried out on a copy ({error!r}).") from error
    for s, a, step in played:
        if not _is_listed(step, P[s][a]):
            raise GridRLError(
                f"Action {a} in state {s} gives {tuple(step)}, which P does not show. "
                "Read the plain environment, with no wrapper that changes it."
            )
    return set(starts)


def _is_listed(step: _Step, outcomes: list[GymOutcome]) -> bool:
    for probability, s_next, reward, terminated in outcomes:
        ends_alike = (s_next, terminated) == (step.observation, step.terminated)
        if probability and ends_alike and isclose(reward, step.reward):
            return True
    return False
