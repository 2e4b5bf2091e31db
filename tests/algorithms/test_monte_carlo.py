import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.experiments.replay import Skip
from tests.helpers import world_of


def test_ordinary_sampling_stays_near_the_returns():
    runs = [
        gridrl.train(gridrl.preset("aima"), "mc_off_policy", sampling="ordinary", seed=s)
        for s in range(5)
    ]
    assert 0.9 < max(np.nanmax(run.q) for run in runs) < 2


@pytest.mark.parametrize(
    "behaviour",
    [
        {"up": 0.4, "right": 0.4, "down": 0.1, "left": 0.1},
        "0.4 0.4 .1 .1",
        "0.1 left, 0.4 up, 0.4 right, 0.1 down",
    ],
)
def test_the_behaviour_policy_is_followed_and_the_stop_is_recorded(behaviour):
    run = gridrl.train(gridrl.preset("fire"), "mc_off_policy", episodes=60, behaviour=behaviour)
    replays = [run.replay(episode) for episode in range(60)]
    actions = [move.action for replay in replays for move in replay.moves]
    assert actions.count("up") / len(actions) == approx(0.4, abs=0.06)
    assert any(isinstance(replay.events[-1], Skip) for replay in replays)


def test_both_samplings_find_the_fire_worlds_value():
    def estimates(sampling):
        settings = {
            "policy": "optimal",
            "behaviour": "uniform",
            "sampling": sampling,
            "episodes": 3000,
        }
        fire = gridrl.preset("fire")
        return [
            gridrl.train(fire, "mc_prediction", seed=s, **settings).start_value for s in range(24)
        ]

    ordinary, weighted = estimates("ordinary"), estimates("weighted")
    assert np.mean(ordinary) == approx(0.4435, abs=0.06) and np.mean(weighted) == approx(
        0.4435, abs=1e-3
    )
    assert np.std(ordinary) > 0.05 > np.std(weighted)


def test_exploring_starts_reach_cells_that_the_start_cannot():
    assert gridrl.train(world_of("SG."), "mc_exploring_starts", episodes=50).known[0, 2]


def test_exploring_starts_begin_with_any_action_and_then_act_greedily():
    # Right is the only action with a value above 0, and α = 1 keeps it the greedy one.
    world = world_of("SG", gamma=0.5)
    run = gridrl.train(world, "mc_exploring_starts", episodes=80, alpha=1)
    episodes = [[move.action for move in run.replay(n).moves] for n in range(20, 80)]
    assert {actions[0] for actions in episodes} == set(world.actions)
    assert {action for actions in episodes for action in actions[1:]} == {"right"}
