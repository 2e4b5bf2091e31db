"""Learned models, on the examples of Sutton & Barto."""

from statistics import mean, median

import pytest
from pytest import approx

import gridrl
from tests.helpers import world_of


def goals_reached(preset, name, seeds, **settings):
    world, settings = (
        gridrl.preset(preset),
        settings | {"alpha": 1, "epsilon": 0.1, "model": "last"},
    )
    return [gridrl.train(world, name, seed=s, **settings).returns.sum() for s in range(seeds)]


def test_dyna_q_plus_finds_the_shortcut():
    settings = {"planning_steps": 50, "total_steps": 6000}
    plain = goals_reached("shortcut-maze", "dyna_q", 5, **settings)
    plus = goals_reached("shortcut-maze", "dyna_q_plus", 5, bonus=1e-3, **settings)
    assert median(plain) == approx(297, abs=30) and median(plus) == approx(366, abs=15)
    assert max(plain) < min(plus)


def test_dyna_q_plus_gets_round_the_block():
    settings = {"planning_steps": 10, "total_steps": 3000}
    plain = goals_reached("blocking-maze", "dyna_q", 20, **settings)
    plus = goals_reached("blocking-maze", "dyna_q_plus", 20, bonus=1e-4, **settings)
    assert mean(plain) == approx(70, abs=20) and mean(plus) == approx(134, abs=12)


def has_a_short_path(snapshot):
    model = snapshot.world.model
    [s] = model.starts
    for _ in range(16):
        _, [(_, s)] = model.table[s][snapshot.table[s].argmax()]
        if s == model.terminal:
            return True
    return False


def work_to_a_short_path(name, seed):
    settings = {"alpha": 0.5, "epsilon": 0.1, "planning_steps": 5, "max_steps": 10_000}
    maze = gridrl.preset("dyna-maze")
    run = gridrl.train(maze, name, episodes=30, snapshots=31, seed=seed, **settings)
    found = (run.work_by[s.episodes - 1] for s in run.snapshots if has_a_short_path(s))
    return next(found, float("inf"))


@pytest.mark.parametrize(("name", "work"), [("prioritized_sweeping", 1600), ("dyna_q", 5000)])
def test_prioritized_sweeping_needs_fewer_updates(name, work):
    assert median(work_to_a_short_path(name, seed) for seed in range(30)) == approx(work, rel=0.4)


def test_the_queue_is_replayed_with_its_most_urgent_pair_first():
    maze = gridrl.preset("dyna-maze")
    run = gridrl.train(maze, "prioritized_sweeping", episodes=2, alpha=0.5, max_steps=10_000)
    queues = [[priority for _, _, priority in update.queue] for update in run.replay(1)]
    assert max(map(len, queues)) > 3
    assert all(queue == sorted(queue, reverse=True) for queue in queues)


def test_you_are_the_predictor():
    """Example 6.4."""
    world, A, B = world_of("S.G", gamma=1), (0, 0), (0, 1)
    episodes = [[(A, None, 0, B), (B, None, 0, None)], *[[(B, None, 1, None)]] * 6]
    episodes.append([(B, None, 0, None)])

    def values(name, **settings):
        return gridrl.train(world, name, experience=episodes, **settings).values[0, :2]

    assert values("mc_prediction") == approx([0, 0.75])
    assert values("adp_prediction") == approx([0.75, 0.75])
    assert values("td_prediction", alpha=0.005, episodes=16_000) == approx([0.75, 0.75], abs=0.01)
    counted = gridrl.train(world, "adp_prediction", experience=episodes).counted
    assert counted == {A: {(0, B): 1}, B: {(0, None): 2, (1, None): 6}}
