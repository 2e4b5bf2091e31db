"""Softmax and UCB."""

from collections import Counter
from math import log
from random import Random

import pytest
from pytest import approx

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.learning.exploration import Softmax, UpperConfidenceBound, softmax
from tests.helpers import world_of

EXPLORERS = [name for name, learner in LEARNERS.items() if "epsilon" in learner.parameters]


def test_softmax_chooses_in_proportion_to_exp_q_over_the_temperature():
    rule = Softmax([[0, 0.5 * log(3), 0.5 * log(6)]], 0.5, Random(0).random)
    choose = rule.chooser([3])
    counts = Counter(choose(0) for _ in range(10_000))
    assert [rule.probability(0, a) for a in range(3)] == approx([0.1, 0.3, 0.6])
    assert [counts[a] / 10_000 for a in range(3)] == approx([0.1, 0.3, 0.6], abs=0.015)


def test_softmax_does_not_overflow():
    assert softmax([1e6, -1e6, 1e6], 1e-6) == [0.5, 0, 0.5]


def test_ucb_tries_each_action_and_then_takes_the_highest_bound():
    choose = UpperConfidenceBound([[1, 0], [1, 0]], 2, Random(0).random).chooser([2, 2])
    assert {choose(0), choose(0)} == {0, 1}
    # At N = 4 the bounds are 1 + 2√(ln 4 / 3) = 2.360 and 2√(ln 4) = 2.355. At 5, 2.27 and 2.54.
    assert [choose(0) for _ in range(4)] == [0, 0, 0, 1]
    assert {choose(1), choose(1)} == {0, 1}  # each state has its own counts


def test_ucb_expects_the_action_that_it_would_take():
    q = [1, 0]
    rule = UpperConfidenceBound([q], 2, Random(0).random)
    choose = rule.chooser([2])
    assert rule.expected(q, 0) == 0.5  # both are untried
    choose(0)
    assert all(rule.expected(q, 0) == q[choose(0)] for _ in range(50))


def test_ucb_knows_a_states_own_list_and_asks_for_the_state_of_any_other():
    Q = [[1, 0], [1, 0]]
    rule = UpperConfidenceBound(Q, 0, Random(0).random)
    choose = rule.chooser([2, 2])
    assert {choose(1), choose(1)} == {0, 1}
    assert [rule.expected(q) for q in Q] == [0.5, 1]
    with pytest.raises(gridrl.GridRLError, match="needs the state"):
        rule.expected([1, 0])


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"exploration": "softmax", "temperature": 4 / log(3)}, 0.25 * 4 + 0.75 * 8),
        ({"exploration": "ucb"}, (4 + 8) / 2),  # neither action has been tried
        ({"epsilon": 0}, 8),
    ],
)
def test_expected_sarsa_averages_under_the_rule_in_use(settings, expected):
    world = world_of("S.G", gamma=0.5, moves=2)
    given = {"experience": [[(0, "right", 1, 1)]], "initial_value": [[[0, 0], [4, 8], [0, 0]]]}
    run = gridrl.train(world, "expected_sarsa", alpha=1, **given, **settings)
    assert run.q[0, 0, 1] == approx(1 + 0.5 * expected)


@pytest.mark.parametrize("rule", ["softmax", "ucb"])
@pytest.mark.parametrize("name", EXPLORERS)
def test_every_explorer_learns_under_each_rule(name, rule):
    world = world_of("..G S.P", step_reward=-0.1, gamma=0.9)
    if (name, rule) == ("mc_off_policy", "ucb"):
        with pytest.raises(gridrl.GridRLError, match="UCB chooses for certain"):
            gridrl.train(world, name, exploration=rule)
        return
    run = gridrl.train(world, name, episodes=200, max_steps=30, exploration=rule)
    usual = gridrl.train(world, name, episodes=200, max_steps=30)
    assert gridrl.score(run).gap < 1e-9 and run.steps.tolist() != usual.steps.tolist()
