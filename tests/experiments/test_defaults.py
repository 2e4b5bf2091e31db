"""With every setting left out, the learners succeed."""

from math import inf

import pytest
from pytest import approx

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.learning.schedules import Schedule

CONTROL = [
    name for name, learner in LEARNERS.items() if not (learner.predicts or learner.learns_policy)
]


def scores(preset, name, seeds=10, **settings):
    world = gridrl.preset(preset)
    return [gridrl.score(gridrl.train(world, name, seed=s, **settings)) for s in range(seeds)]


def test_control_learners_share_their_schedules():
    for setting in ("alpha", "epsilon"):
        takers = [LEARNERS[name].parameters for name in CONTROL]
        assert len({taker[setting].default for taker in takers if setting in taker}) == 1


@pytest.mark.parametrize("preset", ["aima", "corners", "berkeley-book"])
@pytest.mark.parametrize(
    ("name", "least"),
    [("mc_control", 9), ("mc_exploring_starts", 9), ("sarsa", 9), ("double_q", 9)],
)
def test_runs_end_near_the_optimum(preset, name, least):
    best = gridrl.solve(gridrl.preset(preset)).start_value
    assert sum(score.gap <= 0.05 * abs(best) for score in scores(preset, name)) >= least


def test_off_policy_monte_carlo_learns():
    found, best = scores("aima", "mc_off_policy", 50), 0.7453
    assert sum(score.gap <= 0.1 * best for score in found) >= 40
    assert sum(score.policy_value == -inf for score in found) <= 1
    assert sum(score.gap < 1e-9 for score in scores("corners", "mc_off_policy")) >= 9


def test_off_policy_monte_carlo_has_a_step_cap_of_twice_the_states():
    world, names = gridrl.preset("teleport"), ["mc_off_policy", "mc_control"]  # it never ends
    assert [gridrl.train(world, name, episodes=1).steps[0] for name in names] == [2 * 25, 1000]
    for cap, steps in (({}, [2 * 25, 1000]), ({"max_steps": 7}, [7, 7])):
        result = gridrl.compare(world, names, seeds=1, episodes=1, **cap)
        assert [trials[0].steps for trials in result.trials] == steps


def test_planning_does_not_use_up_the_step_size():
    run = gridrl.train(gridrl.preset("dyna-maze"), "dyna_q", planning_steps=50, episodes=30)
    assert run.start_value == approx(0.513, abs=0.005)


def test_an_expectation_has_the_same_digits_on_every_python():
    @gridrl.learner("Probe")
    def probe(agent):
        assert agent.expected([1e16, 1.0, -1e16, 1.0]) == 0.5
        for _ in agent.episodes():
            pass

    gridrl.train(gridrl.preset("aima"), probe, episodes=1, epsilon=1)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (0.3, [0.3, 0.3, 0.3]),
        ("1/n", [1, 1 / 2, 1 / 3]),
        ("N^−0.5", [1, 2**-0.5, 3**-0.5]),
        ("1 to 0.2, power 2", [1, 0.4, 0.2]),
        ("0.8 to 0.3, rate 0.5", [0.8, 0.4, 0.3]),
    ],
)
def test_schedules(text, values):
    assert [Schedule.of(text).at(k, k / 2) for k in range(3)] == approx(values)
    assert Schedule.of(Schedule.of(text).setting) == Schedule.of(text)


def test_a_step_size_can_decay_by_episode():
    run = gridrl.train(gridrl.preset("aima"), "sarsa", episodes=3, alpha="0.8 to 0.1, rate 0.5")
    assert [{u.step_size for u in run.replay(k)} for k in range(3)] == [{0.8}, {0.4}, {0.2}]


@pytest.mark.parametrize("text", ["fast", "2 to 0, power 1", "n^-3", "1 to 0, rate 2", -1])
def test_a_bad_schedule_is_refused_with_examples(text):
    with pytest.raises(gridrl.GridRLError, match="such as"):
        gridrl.train(gridrl.preset("aima"), "sarsa", epsilon=text)
