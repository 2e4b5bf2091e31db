"""Reading an environment as a world. Importing this needs the `gymnasium` extra.

FrozenLake and CliffWalking become grids, and gridrl's own environment gives its world back. Any
other environment becomes a table: see `gymnasium_tables.py`.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import gymnasium
import numpy as np
from gymnasium import wrappers
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv

from gridrl.errors import GridRLError
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.grid.cells import FLOOR, START, Cell
from gridrl.worlds.grid.world import World
from gridrl.worlds.gymnasium_env import GridEnv, GymOutcome
from gridrl.worlds.gymnasium_tables import mdp_of
from gridrl.worlds.gymnasium_trials import (
    DRAWING,
    Environment,
    Transitions,
    first_difference,
    layers_of,
)
from gridrl.worlds.numbering import FROZEN_LAKE_ACTIONS
from gridrl.worlds.presets import preset

TOLERANCE = 1e-9  # of a probability
KNOWN_CLASSES = (GridEnv, FrozenLakeEnv, CliffWalkingEnv)
# Layers of exactly these classes follow `P`, so they need no trial.
HARMLESS = (
    *KNOWN_CLASSES,
    *DRAWING,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
    wrappers.TimeLimit,
)
_LAKE_ENDS = ("G", "H")  # the goal and a hole


def read(environment: Environment) -> AnyWorld:
    """The world that has this environment's starts and transitions."""
    layers = layers_of(environment)
    inner = layers[-1]
    if not isinstance(inner, KNOWN_CLASSES):
        return mdp_of(environment, inner)
    world = inner.world if isinstance(inner, GridEnv) else _grid_of(inner)
    _check_layers(layers)
    _try_out_unknown_layers(layers, world)
    return world


def _grid_of(inner: Environment) -> World:
    """From a FrozenLake or a CliffWalking, without its wrappers."""
    actions: Sequence[str]
    if isinstance(inner, FrozenLakeEnv):
        world = _lake(inner)
        actions = FROZEN_LAKE_ACTIONS
    else:
        world = preset("cliff")
        actions = world.actions
    _check_starts(world, inner)
    first_start = _starts(world)[0]
    world = world.replace(noise=_noise(inner.P[first_start][0]))
    _check_transitions(world, actions, inner.P)
    return world


def _lake(lake: Environment) -> World:
    """The lake's map and rewards, with the noise of the usual lake."""
    letters = lake.desc.astype(str).flat
    symbols = [letter if letter in "SGH" else FLOOR for letter in letters]
    rows = np.reshape(symbols, lake.desc.shape)
    rewards = _lake_rewards(lake.P, symbols)
    usual_world = preset("frozen-lake")
    return usual_world.replace(
        map=["".join(row) for row in rows],
        cells={symbol: Cell(rewards[symbol], "end") for symbol in _LAKE_ENDS},
        step_reward=rewards.get(START, rewards[FLOOR]),
    )


def _lake_rewards(P: Transitions, symbols: list[str]) -> dict[str, float]:
    """The reward for entering each kind of cell. A lake keeps no record of them except `P`."""
    rewards = {"G": 1.0, "H": 0.0, FLOOR: 0.0}  # for the kinds that are never entered
    for s, by_action in P.items():
        if symbols[s] in _LAKE_ENDS:
            continue
        for outcomes in by_action.values():
            for _, s_next, reward, _ in outcomes:
                rewards[symbols[s_next]] = reward
    return rewards


def _noise(outcomes: list[GymOutcome]) -> float:
    """A slippery move lists three outcomes, with the intended one in the middle."""
    success, *_ = outcomes[len(outcomes) // 2]
    return float(1 - Fraction(success).limit_denominator(10**10))  # 0.2, not 0.19999999999999996


def _starts(world: World) -> list[int]:
    """The observations in which an episode can start."""
    return world.places.slots[world.model.starts].tolist()


def _check_starts(world: World, inner: Environment) -> None:
    distribution = np.asarray(inner.initial_state_distrib)
    starts = _starts(world)
    has_same_size = distribution.size == np.prod(world.shape)
    if not has_same_size or not np.allclose(distribution[starts], 1 / len(starts)):
        raise GridRLError(
            "No world matches this environment's initial_state_distrib. A world starts on one of "
            "its S cells, each as likely as the next."
        )


def _check_transitions(world: World, actions: Sequence[str], theirs: Transitions) -> None:
    ours = GridEnv(world, actions).P
    for s in world.places.slots.tolist():
        for a, action in enumerate(actions):
            if not _same_distribution(ours[s][a], theirs[s][a]):
                raise GridRLError(
                    f"No world matches this environment. From state {s}, going {action}, its P "
                    f"has {theirs[s][a]}, where its map and usual rules give {ours[s][a]}."
                )


def _same_distribution(ours: list[GymOutcome], theirs: list[GymOutcome]) -> bool:
    """Whether the two agree, however their outcomes are ordered or split."""
    differences: dict[tuple[float, ...], float] = defaultdict(float)
    for probability, *result in ours:
        differences[tuple(result)] += probability
    for probability, *result in theirs:
        differences[tuple(result)] -= probability
    return all(abs(difference) < TOLERANCE for difference in differences.values())


def _check_layers(layers: list[Environment]) -> None:
    """Refuses a layer that plainly makes the environment differ from its `P`."""
    for layer in layers:
        if isinstance(layer, gymnasium.RewardWrapper | gymnasium.ActionWrapper):
            raise _refusal([layer], "changes rewards or actions in a way that P does not show")
        if "step" in vars(layer) or "reset" in vars(layer):
            raise _refusal([layer], "has had its step or reset replaced")


def _try_out_unknown_layers(layers: list[Environment], world: AnyWorld) -> None:
    """Refuses wrappers and subclasses that turn out, in play, to make a difference."""
    unknown = [layer for layer in layers if type(layer) not in HARMLESS]
    if not unknown:
        return
    plain_class = next(known for known in KNOWN_CLASSES if isinstance(layers[-1], known))
    states = world.places.slots.tolist()
    try:
        difference = first_difference(layers[0], plain_class, states, len(world.actions))
    except Exception as error:  # the user's own code runs here, and may raise anything
        raise _refusal(unknown, f"cannot be tried out on a copy ({error})") from error
    if difference:
        raise _refusal(unknown, f"makes a change that P does not show: {difference}")


def _refusal(suspects: list[Environment], problem: str) -> GridRLError:
    names = " or ".join(type(layer).__name__ for layer in suspects)
    return GridRLError(
        f"{names} {problem}. Read the plain environment, and change the world with replace."
    )
