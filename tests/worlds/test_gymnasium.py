"""Gymnasium's habits: its tables, its numbering of actions, and its own grid worlds."""

import pickle
import threading
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.registration import EnvSpec
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv, generate_random_map

import gridrl
from gridrl.errors import GridRLError
from gridrl.worlds.gymnasium_env import GridEnv
from gridrl.worlds.presets import GROUPS

ORDER = ("left", "down", "right", "up")
LAKE = gridrl.preset("frozen-lake")


def optimal_values(P, gamma):
    """Value iteration on P, as a course would write it."""
    V = [0.0] * len(P)
    for _ in range(100):
        V = [
            max(
                sum(p * (r + gamma * V[s_next] * (not done)) for p, s_next, r, done in outcomes)
                for outcomes in P[s].values()
            )
            for s in P
        ]
    return np.array(V)


@pytest.mark.parametrize("name", ["aima", "berkeley-book", "teleport", "cliff", "casino"])
def test_value_iteration_on_p_finds_the_optimum(name):
    world = gridrl.preset(name).replace(gamma=0.8)
    found = optimal_values(gridrl.to_gymnasium(world).unwrapped.P, 0.8)
    assert found == pytest.approx(np.nan_to_num(gridrl.solve(world).values).ravel(), abs=1e-6)


@pytest.mark.parametrize("name", GROUPS["Grids"].options)
def test_steps_from_any_observation_follow_p(name):
    world = gridrl.preset(name)
    world = world.after_change()  # an environment has one map
    environment = gridrl.to_gymnasium(world, actions=world.actions[1:] + world.actions[:1])
    environment.reset(seed=0)
    for s, by_action in environment.P.items():
        for a, outcomes in by_action.items():
            environment.s = s
            seen = environment.step(a)[:3]
            assert seen in [outcome[1:] for outcome in outcomes] and environment.s == seen[0]
            assert sum(outcome[0] for outcome in outcomes) == pytest.approx(1)


def test_p_in_frozen_lakes_order_is_frozen_lakes():
    def merged(outcomes):
        chances = Counter()
        for probability, *result in outcomes:
            chances[tuple(result)] += probability
        return dict(chances)

    ours = gridrl.to_gymnasium(LAKE, actions=ORDER).unwrapped.P
    for s, by_action in gymnasium.make("FrozenLake-v1").unwrapped.P.items():
        for a, outcomes in by_action.items():
            assert merged(ours[s][a]) == pytest.approx(merged(outcomes))


def test_the_id_makes_an_environment_that_draws_itself(capsys):
    gridrl.register_gymnasium()
    environment = gymnasium.make("gridrl/Grid-v1", world="aima", render_mode="ansi")
    environment.reset(seed=0)
    assert environment.render() == "...G\n.#.P\n@...\n"
    printing = gridrl.to_gymnasium(gridrl.parse("S.G"), render_mode="human")
    printing.reset()
    printing.step(1)
    assert capsys.readouterr().out.split() == ["@.G", "S@G"]


def test_bad_use_of_the_environment_is_refused():
    with pytest.raises(GridRLError, match="not an observation"):
        gridrl.to_gymnasium(LAKE).s = 16
    with pytest.raises(GridRLError, match="render mode"):
        GridEnv(LAKE, render_mode="rgb_array")
    with pytest.raises(GridRLError, match="each of up, right, down, left once"):
        gridrl.to_gymnasium(LAKE, actions=ORDER[:3])


@pytest.mark.parametrize(
    ("name", "preset"),
    [
        ("FrozenLake-v1", "frozen-lake"),
        ("FrozenLake8x8-v1", "frozen-lake-8x8"),
        ("CliffWalking-v1", "cliff"),
    ],
)
def test_the_usual_environments_are_the_presets(name, preset):
    assert gridrl.from_gymnasium(gymnasium.make(name)) == gridrl.preset(preset)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("CliffWalking-v1", {"is_slippery": True}),
        ("FrozenLake-v1", {"is_slippery": False}),
        ("FrozenLake-v1", {"success_rate": 0.8, "reward_schedule": (10, -5, -0.1)}),
        ("FrozenLake-v1", {"success_rate": 0}),
        ("FrozenLake-v1", {"success_rate": 1}),
        ("FrozenLake-v1", {"desc": ["SG"], "reward_schedule": (2, 0, -1)}),
        ("FrozenLake-v1", {"desc": ["SFFH", "HFSG"], "success_rate": 0.5**0.5}),
        ("FrozenLake-v1", {"desc": generate_random_map(6, seed=3)}),
    ],
)
def test_a_world_that_was_read_has_the_environments_values(name, options):
    environment = gymnasium.make(name, **options).unwrapped
    world = gridrl.from_gymnasium(environment).replace(gamma=0.8)
    expected = optimal_values(environment.P, 0.8) @ environment.initial_state_distrib
    assert gridrl.solve(world).start_value == pytest.approx(expected, abs=1e-6)


def test_what_no_world_matches_is_refused_with_the_reason():
    edited, moved = (gymnasium.make("FrozenLake-v1").unwrapped for _ in range(2))
    edited.P[4][2] = [(1.0, 14, 0, False)]
    moved.initial_state_distrib = np.eye(16)[2]
    for environment, reason in [
        (edited, "From state 4, going right"),
        (moved, "initial_state_distrib"),
        (wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), abs), "TransformReward"),
        (gymnasium.make("CartPole-v1"), "CartPoleEnv has none"),
        ("FrozenLake-v1", "str has none"),
    ]:
        with pytest.raises(GridRLError, match=reason):
            gridrl.from_gymnasium(environment)


class Changing(gymnasium.Wrapper):
    """Passes each step's observation, reward and ending through a function, and counts them."""

    def __init__(self, environment, change=lambda *seen: seen):
        super().__init__(environment)
        self.change, self.steps = change, 0

    def step(self, action):
        self.steps += 1
        seen = self.env.step(action)
        return *self.change(*seen[:3]), *seen[3:]


class Turning(gymnasium.Wrapper):
    def step(self, action):
        return self.env.step((action + 1) % 4)


class Tiring(Changing):
    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation, reward - (self.steps > 500), *rest


MAKERS = {
    "lake": lambda: gymnasium.make("FrozenLake-v1"),
    "cliff": lambda: gymnasium.make("CliffWalking-v1"),
    "ours": lambda: gridrl.to_gymnasium(gridrl.preset("aima"), actions=ORDER),
}
CHANGES = {
    "reward": lambda inner: Changing(inner, lambda s, r, done: (s, r - done, done)),
    "observation": lambda inner: Changing(inner, lambda s, r, done: (s // 2, r, done)),
    "ending": lambda inner: Changing(inner, lambda s, r, done: (s, r, False)),
    "action": Turning,
    "late reward": Tiring,
    "normalised reward": wrappers.NormalizeReward,
}


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("change", CHANGES)
def test_a_wrapper_that_changes_a_step_is_refused(make, change):
    environment = CHANGES[change](MAKERS[make]())
    with pytest.raises(GridRLError, match=f"{type(environment).__name__} makes a change"):
        gridrl.from_gymnasium(wrappers.TimeLimit(environment, 50))


def test_a_subclass_is_read_only_if_its_steps_follow_p():
    class Fined(FrozenLakeEnv):
        fine = 0

        def step(self, action):
            observation, reward, terminated, *rest = super().step(action)
            return observation, reward - self.fine * terminated, terminated, *rest

    assert gridrl.from_gymnasium(Fined()) == LAKE
    Fined.fine = 1
    with pytest.raises(GridRLError, match="Fined makes a change"):
        gridrl.from_gymnasium(Fined())


@pytest.mark.parametrize("make", MAKERS)
def test_recorders_are_read_through_and_left_as_they_were(make):
    used, untouched = (Changing(wrappers.RecordEpisodeStatistics(MAKERS[make]())) for _ in range(2))
    for environment in (used, untouched):
        environment.reset(seed=3)
    world = gridrl.from_gymnasium(wrappers.FlattenObservation(used))
    assert world == gridrl.from_gymnasium(MAKERS[make]())
    assert used.steps == used.env.episode_count == 0
    assert pickle.dumps(used.np_random) == pickle.dumps(untouched.np_random)
    assert used.step(0)[:3] == untouched.step(0)[:3]


def test_what_cannot_be_tried_out_is_refused():
    locked, patched = Changing(MAKERS["lake"]()), MAKERS["lake"]()
    locked.lock, patched.step = threading.Lock(), lambda action: None
    for environment, reason in [(locked, "on a copy"), (patched, "replaced")]:
        with pytest.raises(GridRLError, match=reason):
            gridrl.from_gymnasium(environment)


@pytest.mark.parametrize("name", GROUPS["Grids"].options)
def test_an_environment_is_made_again_from_its_specs_json(name):
    world = gridrl.preset(name).after_change()
    first = gridrl.to_gymnasium(world, actions=world.actions[::-1])
    second = gymnasium.make(EnvSpec.from_json(first.spec.to_json())).unwrapped
    assert second.world == world and second.P == first.P
