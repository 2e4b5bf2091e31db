from collections import Counter

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import gridrl
from tests.helpers import GOAL, any_world, world_of


def outcomes(world, cell, action):
    """{(next cell or "end", reward): probability}"""
    found = Counter()
    for row in world.transitions(cell, world.actions.index(action)):
        found[row.next_state or "end", row.reward] += row.probability
    return found


@pytest.mark.parametrize(
    ("preset", "name", "actions"),
    [
        ("frozen-lake", "FrozenLake-v1", "left down right up"),
        ("frozen-lake-8x8", "FrozenLake8x8-v1", "left down right up"),
        ("cliff", "CliffWalking-v1", "up right down left"),
    ],
)
def test_agrees_with_gymnasiums_tables(preset, name, actions):
    world, theirs = gridrl.preset(preset), gymnasium.make(name).unwrapped.P
    width = world.shape[1]
    for row, column in world.nonterminal:
        for index, action in enumerate(actions.split()):
            expected = Counter()
            for chance, state, reward, ended in theirs[row * width + column][index]:
                expected["end" if ended else divmod(int(state), width), reward] += chance
            assert outcomes(world, (row, column), action) == pytest.approx(expected)


def test_every_row_sums_to_one():
    for seed in range(60):
        sums = any_world(seed).table().groupby(["state", "action"]).probability.sum()
        assert sums.to_numpy() == pytest.approx(1)


def test_the_cliff_does_not_end_the_episode():
    assert outcomes(gridrl.preset("cliff"), (3, 0), "right") == {((3, 0), -100): 1}


def test_wind_cannot_blow_through_a_wall():
    assert outcomes(world_of(".. .# S.", wind=[2, 0]), (2, 0), "right") == {((2, 0), 0): 1}
    assert outcomes(world_of(".. .. S.", wind=[2, 0]), (2, 0), "right") == {((0, 1), 0): 1}


def test_a_jump_collects_an_ending_but_does_not_jump_again():
    onto_goal = world_of("St#G", cells={"t": {"reward": 2, "to": [0, 3]}, "G": GOAL})
    assert outcomes(onto_goal, (0, 0), "right") == {("end", 3): 1}
    portals = world_of("Sa#b.", cells={"a": {"to": [0, 3]}, "b": {"to": [0, 1]}})
    assert outcomes(portals, (0, 0), "right") == {((0, 3), 0): 1}
    assert outcomes(portals, (0, 3), "right") == {((0, 4), 0): 1}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("preset", ["aima", "aima-3e", "cliff", "teleport", "casino"])
def test_the_environment_passes_gymnasiums_checker(preset):
    check_env(gridrl.to_gymnasium(gridrl.preset(preset)))


def test_the_environment_earns_the_exact_value():
    world = gridrl.preset("aima")
    environment, best, total = gridrl.to_gymnasium(world), gridrl.solve(world), 0
    for seed in range(1500):
        (state, _), ended = environment.reset(seed=seed), False
        while not ended:
            state, reward, ended, _, _ = environment.step(best.policy[divmod(state, 4)].argmax())
            total += reward
    assert total / 1500 == pytest.approx(best.start_value, abs=0.025)
