"""Policy gradients, in the corridor where two cells look alike."""

from itertools import product

import numpy as np
import pytest
from pytest import approx

import gridrl

ALIASED = gridrl.preset("aliased")
UP, RIGHT, DOWN, LEFT = ACTIONS = np.eye(4)


def value(left_end, alike, middle, right_end):
    policy = [[left_end, alike, middle, alike, right_end], [UP] * 5]
    return gridrl.evaluate(ALIASED, np.array(policy)).start_value


def test_a_random_policy_beats_every_deterministic_one():
    best = max(value(*actions) for actions in product(ACTIONS, repeat=4))
    assert best == approx(0.12)
    assert value(RIGHT, (LEFT + RIGHT) / 2, DOWN, LEFT) == approx(0.72)
    assert gridrl.solve(ALIASED).start_value == approx(0.88)


@pytest.mark.parametrize("name", ["reinforce", "actor_critic"])
def test_the_defaults_learn_to_toss_a_coin(name):
    runs = [gridrl.train(ALIASED, name, features="view", seed=seed) for seed in range(5)]
    values = [gridrl.score(run).policy_value for run in runs]
    assert sum(0.65 < value < 0.72 for value in values) >= 4
    for run, found in zip(runs, values, strict=True):
        assert run.policy[0, 1] == approx(run.policy[0, 3])
        assert found == approx(gridrl.evaluate(ALIASED, run.policy).start_value)


@pytest.mark.parametrize("name", ["reinforce", "actor_critic"])
def test_check_marks_the_policy_and_refuses_q(name):
    run = gridrl.train(ALIASED, name, episodes=300)
    assert gridrl.check("> > v < <\n. # . # .", run, of="policy").correct
    assert gridrl.check("> > v < v\n. # . # .", run, of="policy").wrong == [(0, 4)]
    assert gridrl.check(run.values, run).correct and not gridrl.check(run.values + 1, run).correct
    with pytest.raises(gridrl.GridRLError, match="learns no Q"):
        gridrl.check(np.zeros((2, 5, 4)), run, of="q")


def test_without_a_baseline_there_are_no_values():
    run = gridrl.train(ALIASED, "reinforce", episodes=300, baseline=False)
    assert np.isnan(gridrl.score(run).value_error) and gridrl.score(run).policy_value > 0.5
    with pytest.raises(gridrl.GridRLError, match="without a baseline"):
        gridrl.check(np.zeros((2, 5)), run)
