"""Reading an environment as a world. Importing this needs the `gymnasium` extra."""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from fractions import Fraction
from itertools import product
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv

from gridrl.errors import GridRLError
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.grid.cells import FLOOR, Cell
from gridrl.worlds.grid.world import World
from gridrl.worlds.gymnasium_env import GridEnv, Outcome
from gridrl.worlds.gymnasium_tables import mdp_of
from gridrl.worlds.numbering import FROZEN_LAKE_ACTIONS
from gridrl.worlds.presets import preset

TOLERANCE = 1e-9  # of a probability
TRIAL_STEPS = 2000  # of random play, for changes that depend on the time or on chance
KINDS = (GridEnv, FrozenLakeEnv, CliffWalkingEnv)
DRAWING = (wrappers.HumanRendering, wrappers.RecordVideo, wrappers.RenderCollection)
HARMLESS = (
    *KINDS,
    *DRAWING,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
    wrappers.TimeLimit,
)


def read(environment: Any) -> AnyWorld:
    """The world that has this environment's starts and transitions."""
    layers = [environment]
    while isinstance(layers[-1], gymnasium.Wrapper):
        layers.append(layers[-1].env)
    if not isinstance(layers[-1], KINDS):
        return mdp_of(environment, layers[-1])
    world = _world_of(layers[-1])
    _check_layers(layers, world)
    return world


def _world_of(inner: Any) -> AnyWorld:
    actions: Sequence[str]
    if isinstance(inner, GridEnv):
        return inner.world
    if isinstance(inner, FrozenLakeEnv):
        world, actions = _lake(inner), FROZEN_LAKE_ACTIONS
    else:
        world = preset("cliff")
        actions = world.actions
    _check_starts(world, inner)
    world = world.replace(noise=_noise(inner.P[_starts(world)[0]][0]))
    _check_transitions(world, actions, inner.P)
    return world


def _lake(lake: Any) -> World:
    """The lake keeps no record of its rewards, so they are read from `P`."""
    symbols = [letter if letter in "SGH" else FLOOR for letter in lake.desc.astype(str).flat]
    rewards = {"G": 1.0, "H": 0.0, FLOOR: 0.0}
    for s, by_action in lake.P.items():
        if symbols[s] not in "GH":
            for outcomes in by_action.values():
                rewards |= {symbols[s_next]: reward for _, s_next, reward, _ in outcomes}
    return preset("frozen-lake").replace(
        map=["".join(row) for row in np.reshape(symbols, lake.desc.shape)],
        cells={symbol: Cell(rewards[symbol], "end") for symbol in "GH"},
        step_reward=rewards.get("S", rewards[FLOOR]),
    )


def _noise(outcomes: list[Outcome]) -> float:
    """A slippery move lists three outcomes, with the intended one in the middle."""
    success = outcomes[len(outcomes) // 2][0]
    return float(1 - Fraction(success).limit_denominator(10**10))  # 0.2, not 0.19999999999999996


def _starts(world: World) -> list[int]:
    return world.slots[world.model.starts].tolist()


def _check_layers(layers: list[Any], world: AnyWorld) -> None:
    """Refuses a wrapper or a subclass that makes the environment differ from its `P`."""

    def refusal(suspects: list[Any], problem: str) -> GridRLError:
        names = " or ".join(type(layer).__name__ for layer in suspects)
        return GridRLError(
            f"{names} {problem}. Read the plain environment, and change the world with replace."
        )

    for layer in layers:
        if isinstance(layer, gymnasium.RewardWrapper | gymnasium.ActionWrapper):
            raise refusal([layer], "changes rewards or actions in a way that P does not show")
        if vars(layer).keys() & {"step", "reset"}:
            raise refusal([layer], "has had its step or reset replaced")
    if unknown := [layer for layer in layers if type(layer) not in HARMLESS]:
        try:
            difference = _first_difference(*_copies(layers), world)
        except Exception as error:  # the user's own code runs here, and may raise anything
            raise refusal(unknown, f"cannot be tried out on a copy ({error})") from error
        if difference:
            raise refusal(unknown, f"makes a change that P does not show: {difference}")


def _copies(layers: list[Any]) -> tuple[Any, Any]:
    """The environment as it is, and with no wrapper or subclass. Neither draws anything."""
    copied: dict[int, Any] = {}
    theirs: Any = None
    for layer in reversed(layers):
        theirs = copied[id(layer)] = theirs if type(layer) in DRAWING else deepcopy(layer, copied)
    theirs.unwrapped.render_mode = None
    plain = deepcopy(theirs.unwrapped)
    plain.__class__ = next(kind for kind in KINDS if isinstance(plain, kind))
    return theirs, plain


def _first_difference(theirs: Any, plain: Any, world: AnyWorld) -> str | None:
    """Plays both on the same draws: every action in every state, and then at random."""
    draws = np.random.default_rng(0).integers(len(world.actions), size=TRIAL_STEPS)
    moves = [
        *product(world.slots.tolist(), range(len(world.actions))),
        *product([None], draws.tolist()),
    ]
    # Observations in another form, such as one-hot, leave the states' numbers as they are.
    numbered = isinstance(theirs.observation_space, gymnasium.spaces.Discrete)
    ended = True
    for seed, (s, a) in enumerate(moves):
        if ended:
            theirs.reset(seed=seed)
            plain.reset(seed=seed)
            if theirs.unwrapped.s != plain.s:
                return f"an episode starts in state {theirs.unwrapped.s}, not {plain.s}"
        start = theirs.unwrapped.s = plain.s = plain.s if s is None else s
        if a not in plain.P[start]:
            continue
        observation, reward, terminated, truncated, _ = theirs.step(a)
        found = int(observation if numbered else theirs.unwrapped.s), reward, terminated
        expected = plain.step(a)[:3]
        if found != expected:
            return f"action {a} in state {start} gives {found}, not {expected}"
        ended = terminated or truncated
    return None


def _check_starts(world: World, environment: Any) -> None:
    theirs, starts = np.asarray(environment.initial_state_distrib), _starts(world)
    if theirs.size != np.prod(world.shape) or not np.allclose(theirs[starts], 1 / len(starts)):
        raise GridRLError(
            "No world matches this environment's initial_state_distrib. A world starts on one of "
            "its S cells, each as likely as the next."
        )


def _check_transitions(world: World, actions: Sequence[str], theirs: Any) -> None:
    ours = GridEnv(world, actions).P
    for s in world.slots.tolist():
        for a, action in enumerate(actions):
            if not _same(ours[s][a], theirs[s][a]):
                raise GridRLError(
                    f"No world matches this environment. From state {s}, going {action}, its P "
                    f"has {theirs[s][a]}, where its map and usual rules give {ours[s][a]}."
                )


def _same(ours: list[Outcome], theirs: list[Outcome]) -> bool:
    """Whether the distributions agree, however their outcomes are ordered or split."""
    excess = defaultdict[tuple[Any, ...], float](float)
    for sign, outcomes in ((1, ours), (-1, theirs)):
        for probability, *result in outcomes:
            excess[tuple(result)] += sign * probability
    return all(abs(difference) < TOLERANCE for difference in excess.values())
