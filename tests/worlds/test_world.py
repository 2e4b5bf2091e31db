import pickle
from pathlib import Path

import pytest

import gridrl
from gridrl.worlds.grid.cells import Cell
from tests.helpers import any_world, world_of


def test_a_world_survives_its_file_and_a_pickle(tmp_path):
    for seed in range(200):
        world = any_world(seed)
        world.save(tmp_path / "world.json")
        assert gridrl.load(tmp_path / "world.json").to_dict() == world.to_dict()
        assert pickle.loads(pickle.dumps(world)) == world


def test_a_version_1_file_opens_whole():
    world = gridrl.load(Path(__file__).parents[1] / "data/world_v1.json")
    assert world.map == ("S.m#G", ".t.CP")
    assert world.cells["t"] == Cell(2.5, (0, 1)) and world.cells["m"] == Cell(-3)
    assert world.cells["C"] == Cell(-100, "start")
    assert (world.step_reward, world.gamma, world.noise, world.bump_reward) == (-0.5, 0.9, 0.1, -2)
    assert (world.reward_on, world.slip, world.moves) == ("leave", "any", 8)
    assert (world.wind, world.gusts) == ((0, 1, 0, 0, 0), True)


def test_worlds_are_immutable():
    world = gridrl.preset("aima")
    with pytest.raises(AttributeError):
        world.noise = 0
    with pytest.raises(TypeError):
        world.cells["G"] = None
    assert world.replace(noise=0.1).noise == 0.1 and world.noise == 0.2
    assert world.actions == ("up", "right", "down", "left")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"gamma": 1.5}, "gamma is 1.5"),
        ({"gamma": float("nan")}, "gamma is nan"),
        ({"noise": True}, "noise is True"),
        ({"step_reward": 10**400}, "1,000,000"),
        ({"moves": 6}, "one of 2, 4, 5, 8, 9"),
        ({"wind": [1]}, "3 numbers"),
        ({"colour": "red"}, "no field 'colour'"),
        ({"map": "S.G"}, "list of rows"),
        ({"map": ["S.", "Q."]}, "Row 2, column 1"),
        ({"map": ["G"]}, "nowhere to start"),
        ({"map": ["." * 65]}, "64×64"),
        ({"cells": {"G": {"to": [0, 9]}}}, "column that 'G' leads to"),
        ({"cells": {"G": {"to": "home"}}}, "leads to 'home'"),
        ({"cells": {"G": {"pay": 1}}}, 'only "reward", "to" and "once"'),
        ({"map": ["S#G"], "cells": {"G": {"to": [0, 1]}}}, "into the wall"),
        ({"map": [".G"], "cells": {"G": {"to": "start"}}}, "Add an S"),
    ],
)
def test_a_bad_field_is_named(change, named):
    with pytest.raises(gridrl.GridRLError, match=named):
        world_of("S.G").replace(**change)
