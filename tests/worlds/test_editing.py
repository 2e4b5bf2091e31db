import pytest

import gridrl
from gridrl.experiments.remarks import oddities
from gridrl.worlds.grid.cells import Cell
from gridrl.worlds.grid.editing import (
    named_kind,
    paint,
    resize,
    retype,
    with_change,
    without_change,
)
from gridrl.worlds.presets import GROUPS
from tests.helpers import any_world, world_of


def test_painting():
    world = paint(world_of("S.. ..G"), [(0, 1), (1, 1)], "#")
    assert world.map == ("S#.", ".#G")
    assert paint(world, [(1, 0)], "S").map == (".#.", "S#G")
    muddy = paint(world, [(0, 2)], Cell(-3))
    assert muddy.cells[muddy.map[0][2]] == Cell(-3, None)
    assert paint(muddy, [(0, 2)], ".") == world


def test_the_pit_brush_uses_the_worlds_own_pits():
    lake = gridrl.preset("frozen-lake")
    assert paint(lake, [(0, 1)], named_kind(lake, "PH")).map[0] == "SH.."


def test_resizing_keeps_what_fits():
    assert resize(gridrl.preset("aima"), 4, 5).map == ("...G.", ".#.P.", "S....", ".....")
    assert resize(gridrl.preset("aima"), 2, 4).map == ("...G", "S#.P")
    assert resize(gridrl.preset("teleport"), 3, 5).map[0] == "...B."
    assert resize(gridrl.preset("windy"), 7, 5).wind == (0, 0, 0, 1, 1)
    for seed in range(300):
        assert resize(any_world(seed), 1 + seed % 5, 1 + seed % 3).shape == (
            1 + seed % 5,
            1 + seed % 3,
        )


def test_typing_a_map_keeps_the_worlds_own_cells():
    world = retype(gridrl.preset("berkeley-bridge"), " SgG\r\nf.c \n")
    assert world.cells["G"].reward == 10 and world.cells["C"].to == "start"


@pytest.mark.parametrize("text", [". . . G\n. # . P\nS . . .", ",,,1\n,X,,-1\nS,,,"])
def test_typing_a_map_reads_it_as_import_does(text):
    assert retype(gridrl.preset("aima"), text) == gridrl.preset("aima")


def test_typing_a_worlds_own_map_changes_nothing():
    odd = gridrl.World(["[1,1", "S;2X"], {symbol: Cell(-2) for symbol in "[1,;2X"})
    for world in (odd, *map(gridrl.preset, GROUPS["Grids"].options)):
        assert retype(world, "\n".join(world.map)) == world


def test_a_random_world_can_always_be_solved():
    for seed in range(60):
        world = gridrl.random_world(1 + seed % 11, 2 + seed % 17, seed)
        assert gridrl.solve(world).start_value > 0
    assert (
        gridrl.random_world(9, 9, 1) == gridrl.random_world(9, 9, 1) != gridrl.random_world(9, 9, 2)
    )


@pytest.mark.parametrize(
    ("world", "sentence"),
    [
        (world_of("S.#G"), "The goal at (0, 3) cannot be reached"),
        (world_of("SG#."), "from the start to (0, 3)"),
        (world_of("S.G", step_reward=0.1), "earning for ever"),
        (world_of("S.."), "no terminal state"),
    ],
)
def test_odd_worlds_are_explained(world, sentence):
    assert sentence in " ".join(oddities(world))
    assert not oddities(world_of("S.G"))


def test_each_map_of_a_change_is_edited_alone_and_keeps_its_kinds():
    first = world_of("S.. ..G")
    world = paint(with_change(first, 5), [(0, 2)], Cell(-3), later=True)
    world = paint(world, [(1, 0)], "S")
    assert world.map == ("...", "S.G") and world.change.map[0][0] == "S"
    assert world.cells[world.change.map[0][2]] == Cell(-3, None)
    assert with_change(world, 9).change == (9, world.change.map)
    assert without_change(world) == paint(first, [(1, 0)], "S")


def test_both_maps_take_a_new_size():
    world = paint(with_change(world_of("S.. ..G")), [(0, 1)], "#", later=True)
    assert resize(world, 1, 4).change.map == ("S#..",)
    typed = retype(world, "S..G", later=True)
    assert (typed.map, typed.change.map) == (("S...", "..G."), ("S..G", "####"))


def test_typing_a_smaller_map_never_crops_the_other():
    world = with_change(world_of("S.. ..G"))
    later = retype(world, "SG", later=True)
    assert (later.map, later.change.map) == (world.map, ("SG#", "###"))
    first = retype(world, "SG")
    assert (first.map, first.change.map) == (("SG#", "###"), world.map)


def test_a_goal_that_the_change_shuts_off_is_remarked():
    world = paint(with_change(world_of("S.G")), [(0, 1)], "#", later=True)
    assert oddities(world)[0].startswith("After the change: The goal")
