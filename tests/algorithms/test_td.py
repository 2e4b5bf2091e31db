from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

import gridrl

AIMA, CLIFF = gridrl.preset("aima"), gridrl.preset("cliff")


def runs(world, name, seeds, **settings):
    return [gridrl.train(world, name, seed=seed, **settings) for seed in range(seeds)]


def test_q_learning_with_the_defaults_gets_the_start_value():
    best = gridrl.solve(AIMA).start_value
    learned = runs(AIMA, "q_learning", 10, episodes=2000)
    assert sum(abs(run.start_value - best) < 0.02 for run in learned) >= 9
    assert sum(gridrl.score(run).gap < 0.02 for run in learned) >= 9


def test_q_learning_that_keeps_exploring_gets_all_nine_arrows():
    learned = runs(
        AIMA, "q_learning", 10, episodes=50_000, alpha="n^-0.8", epsilon="1 to 0.05, power 1"
    )
    assert sum(gridrl.score(run).optimal_share == 1 for run in learned) >= 9


@pytest.mark.parametrize(
    ("name", "first", "mean"),
    [("sarsa", 100, -27.5), ("q_learning", 100, -49.6), ("expected_sarsa", 400, -21.5)],
)
def test_the_cliff(name, first, mean):
    learned = runs(CLIFF, name, 30, episodes=500, alpha=0.5, epsilon=0.1)
    assert np.mean([run.returns[first:] for run in learned]) == approx(mean, rel=0.05)


def test_learners_feel_the_noise():
    run = gridrl.train(gridrl.preset("fire").replace(noise=0.2), "q_learning", episodes=30_000)
    assert run.start_value == approx(0.2338, abs=0.02)


def test_sarsa_takes_the_action_in_its_target():
    world = gridrl.random_world(4, 4, step_reward=-1, gamma=0.5, noise=0.2)
    run = gridrl.train(world, "sarsa", episodes=40, epsilon=1, alpha=0.5)
    replays = [run.replay(episode) for episode in range(30, 40)]
    steps = [
        (move, now, following)
        for replay in replays
        for move, (now, following) in zip(replay.moves, pairwise(replay), strict=False)
        if (now.state, now.action) != (following.state, following.action)
    ]
    assert len(steps) > 20
    assert all(now.target == move.reward + 0.5 * following.old for move, now, following in steps)


@pytest.mark.parametrize("rates", [{}, {"alpha": 0.3, "epsilon": 0.2}])
@pytest.mark.parametrize(
    ("name", "setting", "equal"),
    [
        ("n_step_sarsa", {"n": 1}, "sarsa"),
        ("sarsa_lambda", {"trace_decay": 0}, "sarsa"),
        ("dyna_q", {"planning_steps": 0}, "q_learning"),
    ],
)
def test_special_cases(name, setting, equal, rates):
    general = gridrl.train(AIMA, name, episodes=300, max_steps=20, **setting, **rates)
    plain = gridrl.train(AIMA, equal, episodes=300, max_steps=20, **rates)
    np.testing.assert_array_equal(general.q, plain.q)


def test_traces_do_not_touch_every_cell():
    world = gridrl.random_world(40, 40, step_reward=-1).replace(cells={"G": {}, "P": {}})
    run = gridrl.train(world, "sarsa_lambda", episodes=3, max_steps=3000, epsilon=1)
    assert run.known.sum() > 300 and run.work < 30 * run.steps.sum()


@pytest.mark.parametrize(("planning_steps", "episodes"), [(0, 25), (5, 5), (50, 3)])
def test_the_dyna_maze(planning_steps, episodes):
    settings = {"episodes": 2 * episodes, "alpha": 0.1, "epsilon": 0.1, "max_steps": 10_000}
    learned = runs(
        gridrl.preset("dyna-maze"), "dyna_q", 30, planning_steps=planning_steps, **settings
    )
    short = np.mean([run.steps for run in learned], axis=0) < 25
    assert short.any() and short.argmax() + 1 == approx(episodes, rel=0.21)


def test_dyna_tells_planned_updates_from_real_ones():
    replay = gridrl.train(AIMA, "dyna_q", episodes=1, planning_steps=2).replay(0)
    assert [update.kind for update in replay] == ["real", "planned", "planned"] * len(replay.moves)


def test_q_learning_overrates_the_casino_and_double_q_does_not():
    casino = gridrl.preset("casino")
    assert gridrl.solve(casino).q[5, 1, 1] == approx(-0.1)

    def estimate(name):
        learned = runs(casino, name, 60, episodes=600, alpha=0.1, epsilon=1)
        return np.mean([run.q[5, 1, 1] for run in learned])

    assert estimate("q_learning") > 0.1
    assert estimate("double_q") == approx(-0.1, abs=0.08)


def test_a_trace_update_is_step_size_times_error_times_trace():
    world = AIMA.replace(gamma=0.9)
    replay = gridrl.train(world, "sarsa_lambda", episodes=6, alpha=0.5, trace_decay=0.8).replay(5)
    real = {update.step: update for update in replay if update.kind == "real"}
    traced = [update for update in replay if update.kind == "trace"]
    assert len(traced) > 10 and any(update.error for update in traced)
    for update in traced:
        pairs = [(move.state, move.action) for move in replay.moves[: update.step + 1]]
        age = pairs[::-1].index((update.state, update.action))
        assert age > 0 and update.trace == approx((0.9 * 0.8) ** age)
        assert (update.target, update.step_size) == (None, 0.5)
        assert update.error == real[update.step].error
        assert update.new - update.old == approx(0.5 * update.error * update.trace)
