"""Estimates as weights over features."""

import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.agent import Agent
from gridrl.algorithms import LEARNERS
from gridrl.learning.softmax_policy import SoftmaxPolicy
from gridrl.worlds.features import feature_matrix
from gridrl.worlds.grid.features import TILINGS
from tests.helpers import world_of

AIMA = gridrl.preset("aima")
TAKERS = [name for name, learner in LEARNERS.items() if "features" in learner.parameters]
NAMED = [name for name in AIMA.rules.feature_sets if name != "table"]


def new_agent(world, name, features, **settings):
    is_table = isinstance(features, str) and features == "table"
    matrix = None if is_table else feature_matrix(world, features, world.places.slots)
    return Agent(world.timeline.phases, LEARNERS[name].settings(settings) | {"features": matrix})


@pytest.mark.parametrize("alpha", [0.3, "1/n", "0.5 to 0.1, power 1"])
@pytest.mark.parametrize("name", TAKERS)
def test_one_hot_features_give_the_tables_numbers(name, alpha):
    settings = {"episodes": 40, "max_steps": 50, "alpha": alpha, "initial_value": 0.5, "seed": 3}
    if name == "mc_prediction":  # a table goes backwards, and so takes revisits in another order
        settings["first_visit"] = True
    table = gridrl.train(AIMA, name, **settings)
    linear = gridrl.train(AIMA, name, features=np.eye(12).reshape(3, 4, 12), **settings)
    assert linear.steps.tolist() == table.steps.tolist() and table.changes.any()
    for field in ("values", "q", "policy", "changes"):
        np.testing.assert_allclose(getattr(linear, field), getattr(table, field), atol=1e-12)


def finite_differences(function, weights, h=1e-6):
    gradient = np.zeros(np.shape(weights))
    for a, i in np.ndindex(gradient.shape):
        weight = weights[a][i]
        weights[a][i] = weight + h
        above = function()
        weights[a][i] = weight - h
        gradient[a, i] = (above - function()) / (2 * h)
        weights[a][i] = weight
    return gradient


def assert_follows_the_gradient(agent, objective, step):
    """The step moves random weights by α times the gradient of the objective."""
    estimates = agent.estimates
    weights = estimates.values if agent.features is None else estimates.linear.weights
    before = np.random.default_rng(0).normal(size=np.shape(weights))
    for row, numbers in zip(weights, before.tolist(), strict=True):
        row[:] = numbers
    gradient = finite_differences(objective, weights)
    step()
    assert gradient.any() and weights - before == approx(agent.alpha * gradient, abs=1e-7)


@pytest.mark.parametrize("features", NAMED)
def test_an_update_of_q_descends_the_squared_error(features):
    agent = new_agent(AIMA, "sarsa", features=features, alpha=0.3)
    assert_follows_the_gradient(
        agent, lambda: -((2 - agent.Q[4][1]) ** 2) / 2, lambda: agent.update(4, 1, 2)
    )


@pytest.mark.parametrize("features", NAMED)
def test_an_update_of_v_descends_the_squared_error(features):
    agent = new_agent(AIMA, "td_prediction", features=features, alpha=0.3)
    V, update = agent.state_values()
    assert_follows_the_gradient(agent, lambda: -((2 - V[4]) ** 2) / 2, lambda: update(4, 2))


@pytest.mark.parametrize("features", AIMA.rules.feature_sets)
def test_a_policy_ascends_the_log_probability(features):
    agent = new_agent(AIMA, "reinforce", features=features, alpha=0.3)
    pi = SoftmaxPolicy(agent)
    assert_follows_the_gradient(agent, lambda: 2 * np.log(pi[4][1]), lambda: pi.ascend(4, 1, 2))


class CountedWeights(list):
    touches = 0

    def __getitem__(self, index):
        self.touches += 1
        return super().__getitem__(index)

    def __iter__(self):
        self.touches += len(self)
        return super().__iter__()


def test_sparse_features_cost_in_proportion_to_the_active_ones():
    def touches(active, total):
        features = np.zeros((3, 4, total))
        features[..., :active] = 1
        agent = new_agent(AIMA, "q_learning", features=features)
        linear = agent.estimates.linear
        weights = linear.weights
        weights[:] = map(CountedWeights, weights)
        linear.weights_in[:] = [weights] * len(linear.weights_in)
        agent.update(0, 1, 1 + max(agent.Q[1]))
        return sum(row.touches for row in weights)

    assert 0 < 10 * touches(2, 20) == 10 * touches(2, 2000) == touches(20, 2000)


@pytest.mark.parametrize(("features", "active"), [("blocks", 1), ("view", 1), ("tiles", TILINGS)])
def test_a_large_world_has_as_few_active_features(features, active):
    world = gridrl.random_world(64, 64)
    matrix = feature_matrix(world, features, world.places.slots)
    assert set(np.diff(matrix.indptr)) == {active}
    assert matrix.multiply(matrix).sum(axis=1) == approx(1)


@pytest.mark.parametrize("features", NAMED)
def test_a_replay_shows_every_cell_that_an_update_moved(features):
    run = gridrl.train(AIMA, "td_prediction", features=features, episodes=3)
    replay = run.replay(2)
    moved = np.array([replay.moved(update) for update in replay])
    assert replay.before.values + moved.sum(axis=0) == approx(run.snapshots[-1].values)
    assert np.count_nonzero(moved, axis=1).max() > 1


def test_divergence_is_a_result():
    # Tsitsiklis and Van Roy's w → 2w, where only the first step is ever trained on.
    world = world_of("S.G", gamma=1)
    settings = {"features": [[[1], [2], [0]]], "alpha": 1, "initial_value": 1, "episodes": 1000}
    run = gridrl.train(world, "td_prediction", experience=[[((0, 0), None, 0, (0, 1))]], **settings)
    assert run.diverged and len(run.steps) < 200 and 1e9 < run.start_value < 1e12
    assert run.replay(len(run.steps) - 1)


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("waves", "features is 'waves'"),
        (np.ones((3, 4)), r"shape \(3, 4\)\. .*\(3, 4, k\)"),
        ([[1], [1, 2]], "a table of numbers"),
        (np.ones((4, 3, 2)), r"shape \(4, 3, 2\)\. .*\(3, 4, k\)"),
        (np.full((3, 4, 2), np.nan), "finite"),
    ],
)
def test_bad_features_are_refused(features, message):
    with pytest.raises(gridrl.GridRLError, match=message):
        gridrl.train(AIMA, "sarsa", features=features)
