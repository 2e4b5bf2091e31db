"""Algorithms as a student would write them."""

import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.declaring import ALPHA, EPSILON, FEATURES, POLICY
from gridrl.parameters import Number
from tests.helpers import world_of

AIMA = gridrl.preset("aima")


@gridrl.learner("Q by hand")
def q_by_hand(agent):
    Q, alpha, gamma = agent.Q, agent.alpha, agent.gamma
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            Q[s][a] += alpha * (r + gamma * max(Q[s_next]) - Q[s][a])


@gridrl.learner("V by hand", parameters=(ALPHA, POLICY))
def v_by_hand(agent, policy):
    V, _ = agent.state_values()
    for episode in agent.episodes(policy):
        for s, _, r, s_next in episode:
            V[s] += agent.alpha * (r + agent.gamma * V[s_next] - V[s])


@pytest.mark.parametrize(
    ("own", "built_in"), [(q_by_hand, "q_learning"), (v_by_hand, "td_prediction")]
)
def test_the_books_own_line_is_scored_and_drawn_like_the_built_in_learner(own, built_in):
    settings = {"episodes": 1000, "alpha": 0.05, "snapshots": 5}
    run, expected = (gridrl.train(AIMA, each, **settings) for each in (own, built_in))
    for field in ("values", "q", "policy", "arrows", "known"):
        np.testing.assert_array_equal(getattr(run, field), getattr(expected, field))
    for snapshot, same in zip(run.snapshots, expected.snapshots, strict=True):
        np.testing.assert_array_equal(snapshot.table, same.table)
        np.testing.assert_array_equal(snapshot.known, same.known)
    assert run.known.sum() == 9 and run.changes.all()
    assert vars(gridrl.score(run)) == approx(vars(gridrl.score(expected)), nan_ok=True)
    assert gridrl.score(run).value_error < 0.3


@pytest.mark.parametrize(
    ("own", "call"), [(q_by_hand, "agent.update(s, a, target)"), (v_by_hand, "update(s, target)")]
)
def test_its_replay_says_what_to_call(own, call):
    with pytest.raises(gridrl.GridRLError) as error:
        gridrl.train(AIMA, own, episodes=5, alpha=0.5).replay(3)
    assert call in str(error.value)


@pytest.mark.parametrize("container", [list, tuple, np.array, lambda rows: dict(enumerate(rows))])
def test_episodes_follow_a_policy_that_the_algorithm_changes(container):
    taken = []

    @gridrl.learner("Turning")
    def turning(agent):
        policy = container([[1.0, 0.0, 0.0, 0.0]])
        for episode in agent.episodes(policy):
            for _, a, _, _ in episode:
                taken.append(a)
                policy[0][a], policy[0][(a + 1) % 4] = 0.0, 1.0

    gridrl.train(world_of("S"), turning, episodes=2, max_steps=4)
    assert taken == [0, 1, 2, 3, 0, 1, 2, 3]


def test_a_learners_own_policy_is_the_one_scored():
    @gridrl.learner("Always down")
    def always_down(agent):
        agent.policy = [[0, 0, 1, 0]] * agent.terminal
        for _ in agent.episodes():
            pass

    assert gridrl.score(gridrl.train(AIMA, always_down, episodes=1)).policy_value == -np.inf


@pytest.mark.parametrize("writes_itself", [False, True])
@pytest.mark.parametrize("factor", [10, -10, np.nan])
def test_estimates_that_diverge_stop_the_run(writes_itself, factor):
    @gridrl.learner("Diverging")
    def diverging(agent):
        for _ in agent.episodes():
            target = 1 + factor * agent.Q[0][0]
            if writes_itself:
                agent.Q[0][0] = target
            else:
                agent.update(0, 0, target)

    settings = {"episodes": 100, "alpha": 1, "epsilon": 1}
    if np.isnan(factor):
        with pytest.raises(gridrl.GridRLError, match="NaN"):
            gridrl.train(world_of("SG"), diverging, **settings)
    else:
        run = gridrl.train(world_of("SG"), diverging, **settings)
        assert run.diverged and run.complete and len(run.steps) < 70
        assert 1e59 < abs(run.q[0, 0, 0]) < 1e62


# These two stand in the manual of 0.2.0.


@gridrl.learner("Mine")
def mine(agent):
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            agent.update(s, a, r + agent.gamma * max(agent.Q[s_next]))


BOLDNESS = Number("boldness", "Boldness", 0.5, "At 1 this is Q-learning.", low=0, high=1)


@gridrl.learner("Blended", family="td", parameters=(ALPHA, EPSILON, BOLDNESS))
def blended(agent, boldness):
    Q = agent.Q
    for episode in agent.episodes():
        for s, a, r, s_next in episode:
            ahead = boldness * max(Q[s_next]) + (1 - boldness) * agent.expected(Q[s_next])
            agent.update(s, a, r + agent.gamma * ahead)


@pytest.mark.parametrize("rule", ["epsilon_greedy", "softmax", "ucb"])
@pytest.mark.parametrize(
    ("own", "settings", "built_in"),
    [
        (mine, {}, "q_learning"),
        (blended, {"boldness": 1}, "q_learning"),
        (blended, {"boldness": 0}, "expected_sarsa"),
    ],
)
def test_the_released_manuals_learners(own, settings, built_in, rule):
    run = gridrl.train(AIMA, own, episodes=50, exploration=rule, **settings)
    expected = gridrl.train(AIMA, built_in, episodes=50, exploration=rule)
    np.testing.assert_array_equal(run.q, expected.q)
    assert [update.new for update in run.replay(49)] == [each.new for each in expected.replay(49)]


@pytest.mark.parametrize("features", ["table", "plane"])
def test_an_update_takes_its_arguments_by_name_in_a_replay_too(features):
    @gridrl.learner("By name", parameters=(ALPHA, POLICY, FEATURES))
    def by_name(agent, policy):
        V, update = agent.state_values()
        for episode in agent.episodes(policy):
            for s, _, r, s_next in episode:
                update(s, r + agent.gamma * V[s_next], ahead=V[s_next], alpha=0.25)

    run = gridrl.train(AIMA, by_name, episodes=3, features=features)
    expected = gridrl.train(AIMA, "td_prediction", episodes=3, features=features, alpha=0.25)
    assert run.replay(2) == expected.replay(2) != []
