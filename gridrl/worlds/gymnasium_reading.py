"""Reading FrozenLake and CliffWalking as worlds. Importing this needs the `gymnasium` extra."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv

from gridrl.errors import GridRLError
from gridrl.worlds.gymnasium_env import GridEnv, Outcome
from gridrl.worlds.model import model_of
from gridrl.worlds.numbering import FROZEN_LAKE_ACTIONS
from gridrl.worlds.presets import preset
from gridrl.worlds.world import FLOOR, Cell, World

TOLERANCE = 1e-9  # of a probability


def read(environment: Any) -> World:
    """The world that has this environment's starts and transitions."""
    _check_wrappers(environment)
    inner = getattr(environment, "unwrapped", environment)
    actions: Sequence[str]
    if isinstance(inner, GridEnv):
        return inner.world
    if isinstance(inner, FrozenLakeEnv):
        world, actions = _lake(inner), FROZEN_LAKE_ACTIONS
    elif isinstance(inner, CliffWalkingEnv):
        world = preset("cliff")
        actions = world.actions
    else:
        raise GridRLError(
            f"from_gymnasium reads FrozenLake and CliffWalking, not {type(inner).__name__}. "
            'Give it an environment such as gymnasium.make("FrozenLake-v1").'
        )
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
    model = model_of(world)
    return model.cells[model.starts].tolist()


def _check_wrappers(environment: Any) -> None:
    while isinstance(environment, gymnasium.Wrapper):
        if isinstance(environment, gymnasium.RewardWrapper | gymnasium.ActionWrapper):
            raise GridRLError(
                f"The wrapper {type(environment).__name__} changes rewards or actions in a way "
                "that P does not show. Pass environment.unwrapped to read it without the change."
            )
        environment = environment.env


def _check_starts(world: World, environment: Any) -> None:
    theirs, starts = np.asarray(environment.initial_state_distrib), _starts(world)
    if theirs.size != np.prod(world.shape) or not np.allclose(theirs[starts], 1 / len(starts)):
        raise GridRLError(
            "No world matches this environment's initial_state_distrib. A world starts on one of "
            "its S cells, each as likely as the next."
        )


def _check_transitions(world: World, actions: Sequence[str], theirs: Any) -> None:
    ours = GridEnv(world, actions).P
    for s in model_of(world).cells.tolist():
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
