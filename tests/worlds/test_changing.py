"""A world whose map changes during a run."""

from contextlib import suppress
from itertools import count
from random import Random

import numpy as np
import pytest
from pytest import approx

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.experiments.scoring import Scorer
from tests.helpers import any_world, world_of

SHORTER = world_of("S..G", gamma=0.5, change={"after_steps": 6, "map": ["SG##"]})


def any_changing_world(seed):
    world = any_world(seed, side=3).replace(gamma=0.5)
    for other in count(1000 * seed):
        with suppress(gridrl.GridRLError):  # the second map may not suit the first
            change = {"after_steps": Random(seed).randint(1, 12), "map": any_world(other, 3).map}
            return world.replace(change=change)


def is_possible(world, move):
    outcomes = world.transitions(move.state, world.actions.index(move.action))
    return (move.reward, move.next_state) in [(each.reward, each.next_state) for each in outcomes]


@pytest.mark.parametrize("name", LEARNERS)
def test_every_episode_obeys_the_map_in_force(name):
    learner, draw = LEARNERS[name], Random(name)
    for seed in draw.sample(range(1, 1000), 4):
        world = any_changing_world(seed)
        offered = {
            "features": draw.choice(["table", "plane", "tiles", "blocks", "fourier"]),
            "policy": draw.choice(["uniform", "optimal", "random"]),
        }
        run = gridrl.train(
            world, name, episodes=14, max_steps=4, snapshots=15, **learner.accepted(offered)
        )
        scorer, steps_before = Scorer(run), 0
        for number, episode in enumerate(run.episodes()):
            in_force = world.after_change() if steps_before >= world.change.after_steps else world
            replay, snapshot = run.replay(number), run.snapshots[number]
            assert replay.world == snapshot.world == scorer.exact(snapshot.world).world == in_force
            assert len(snapshot.table) == in_force.model.n_states
            assert all(is_possible(in_force, move) for move in replay.moves)
            assert episode == [(m.state, m.action, m.reward, m.next_state) for m in replay.moves]
            steps_before += len(episode)
        assert (run.first_world, run.world) == (world, world.after_change())
        assert run.visits.sum() == steps_before and np.isfinite(scorer.score().value_error)


@pytest.mark.parametrize(
    ("after_steps", "steps"), [(5, [3, 3, 1, 1]), (6, [3, 3, 1, 1]), (7, [3, 3, 3, 1])]
)
def test_the_map_changes_at_the_first_episode_after_so_many_steps(after_steps, steps):
    world = SHORTER.replace(change={"after_steps": after_steps, "map": ["SG##"]})
    assert gridrl.train(world, "td_prediction", policy="right", episodes=4).steps.tolist() == steps


def test_a_run_that_never_met_the_second_map_is_scored_on_the_first():
    run = gridrl.train(SHORTER, "mc_prediction", policy="right", total_steps=6)
    assert run.world == SHORTER and gridrl.score(run).value_error == 0


def test_scores_use_the_optimum_in_force():
    world = SHORTER.replace(change={"after_steps": 500, "map": ["SG##"]})
    run = gridrl.train(world, "q_learning", total_steps=1000, alpha=1, snapshots=5)
    scorer = Scorer(run)
    early, late = run.snapshots[1], run.snapshots[-1]
    assert [scorer.policy_value(early), scorer.policy_value(late)] == approx([0.25, 1])
    assert [scorer.value_error(early), scorer.value_error(late)] == approx([0, 0])
    assert gridrl.score(run).gap == 0 and gridrl.check([[1, 0, 0, 0]], run).correct


def test_a_fixed_policy_goes_on_into_cells_that_open():
    world = world_of("S#G ...", gamma=0.5, change={"after_steps": 1, "map": ["S.G", "..."]})
    run = gridrl.train(world, "td_prediction", policy="right", episodes=5, max_steps=5, alpha=1)
    assert run.values[0, :2].tolist() == [0.5, 1]


def test_a_fixed_policy_must_cover_the_cells_that_open():
    maze = gridrl.preset("shortcut-maze")
    with pytest.raises(gridrl.GridRLError, match=r"after the change.*\[3, 8\]"):
        gridrl.train(maze, "td_prediction", policy=gridrl.solve(maze).policy)


def test_the_world_file_keeps_the_change(tmp_path):
    SHORTER.save(tmp_path / "world.json")
    assert gridrl.load(tmp_path / "world.json") == SHORTER != SHORTER.replace(change=None)
    assert SHORTER.to_dict()["change"] == {"after_steps": 6, "map": ("SG##",)}
    assert "change" not in SHORTER.after_change().to_dict()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (5, '"change" must look like'),
        ({"map": ["S..G"]}, '"change" must look like'),
        ({"after_steps": 0, "map": ["S..G"]}, "after_steps is 0"),
        ({"after_steps": 1, "map": "S..G"}, "after the change.*list of rows"),
        ({"after_steps": 1, "map": ["S.G"]}, "after the change.*1×4"),
        ({"after_steps": 1, "map": ["S.?G"]}, "after the change.*column 3"),
        ({"after_steps": 1, "map": ["###G"]}, "after the change.*nowhere to start"),
    ],
)
def test_a_bad_change_is_named(change, message):
    with pytest.raises(gridrl.GridRLError, match=message):
        gridrl.World.from_dict(SHORTER.to_dict() | {"change": change})


def test_what_cannot_follow_a_change_says_so():
    with pytest.raises(gridrl.GridRLError, match="after_change"):
        gridrl.to_gymnasium(SHORTER)
    with pytest.raises(gridrl.GridRLError, match="walls that move"):
        gridrl.train(SHORTER, "sarsa", features="view")
