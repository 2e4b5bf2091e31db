"""The parts of an agent, one at a time."""

from collections import Counter

import pytest
from pytest import approx

from gridrl.agent import Agent
from gridrl.algorithms import LEARNERS
from gridrl.learning.importance import GreedyPolicy
from gridrl.learning.learned_model import LearnedModel
from gridrl.learning.traces import Traces
from tests.helpers import world_of


def new_agent(rows="S.G", **settings):
    settings = LEARNERS["sarsa"].settings(settings) | {"features": None}
    return Agent(world_of(rows).timeline.phases, settings)


def shares(items):
    counts = Counter(items)
    return {item: count / counts.total() for item, count in counts.items()}


def test_a_learned_model_draws_pairs_evenly_and_outcomes_as_often_as_they_were_seen():
    usual, rare, other = (0, 1, 0.0, 1), (0, 1, -1.0, 0), (1, 1, 1.0, 2)
    model = LearnedModel(new_agent())
    for step in (usual, usual, usual, rare, other):
        model.add(*step)
    expected = {usual: 3 / 8, rare: 1 / 8, other: 1 / 2}
    assert shares(model.sample(10_000)) == approx(expected, abs=0.02)


def test_a_trace_is_dropped_once_it_is_under_a_thousandth():
    traces = Traces(new_agent(), "replacing")
    traces.update(0, 1, delta=0, target=0, ahead=0)
    traces.decay(0.0011)
    assert traces.z == {(0, 1): 0.0011}
    traces.decay(0.9)
    assert traces.z == {}


def test_greedy_breaks_ties_at_random():
    agent = new_agent()
    picks = shares(agent.greedy([1, 0, 1, 0]) for _ in range(4000))
    assert picks == approx({0: 0.5, 2: 0.5}, abs=0.03)


@pytest.mark.parametrize(
    ("q", "expected"),
    [([1, 0, 0, 0], [0.925, 0.025, 0.025, 0.025]), ([1, 0, 1, 0], [0.475, 0.025, 0.475, 0.025])],
)
def test_the_probabilities_of_epsilon_greedy(q, expected):
    agent = new_agent(epsilon=0.1)
    agent.Q[0][:] = q
    assert [agent.exploration.probability(0, a) for a in range(4)] == approx(expected)


def test_the_target_policy_is_greedy_among_the_actions_tried():
    agent = new_agent()
    agent.Q[0][:] = [0, -1, -1, -2]
    policy = GreedyPolicy(agent)
    for a in (1, 2, 3):
        policy.tried(0, a)
    assert policy[0] == [0, 0.5, 0.5, 0] and policy.value(0) == -1


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [("1 to 0.2, power 1", [1, 0.6, 0.2]), ("1 to 0.4, rate 0.5", [1, 0.5, 0.4])],
)
def test_schedules_go_from_their_start_to_their_end(schedule, expected):
    agent = new_agent(episodes=3, alpha=schedule, epsilon=schedule)
    rates = [(agent.update(0, 0, 0), agent.exploration.epsilon) for _ in agent.episodes()]
    assert rates == [approx((rate, rate)) for rate in expected]


def test_an_episode_that_is_not_read_is_still_run_up_to_the_cap():
    agent = new_agent("S", episodes=3, max_steps=5)
    for _ in agent.episodes():
        pass
    assert agent.experience.steps == [5, 5, 5] and agent.experience.visits == [15]


def test_episodes_begin_on_every_start():
    agent = new_agent("S.S", episodes=2000, max_steps=1)
    starts = shares(next(episode)[0] for episode in agent.episodes())
    assert starts == approx({0: 0.5, 2: 0.5}, abs=0.04)


@pytest.mark.parametrize(("look_ahead", "second"), [(False, 2), (True, 1)])
def test_only_looking_ahead_chooses_the_next_action_before_the_update(look_ahead, second):
    agent = new_agent("S", epsilon=0)
    agent.Q[0][1] = 1
    episode = next(agent.episodes(look_ahead=look_ahead))
    assert next(episode)[1] == 1
    agent.Q[0][2] = 2
    assert next(episode)[1] == second
