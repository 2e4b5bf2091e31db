"""Lines, panels, arms and the copies of a grid."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gridrl
from gridrl import charts
from gridrl.charts import grids, playback, representation, side_by_side, updates
from gridrl.charts.scenes import scene_of
from gridrl.ui.show import pack
from gridrl.worlds.tables.layout import ArmLayout, LineLayout, ListLayout, PanelLayout
from gridrl.worlds.walking import drive
from tests.charts.tables import AWKWARD, corridor

WORLDS = {name: gridrl.preset(name) for name in ("bandit", "gambler", "car-rental", "blackjack")}
WORLDS["mouse"] = MOUSE = gridrl.preset("mouse")
WORLDS["numbers"] = corridor([n / 2 - 3 for n in range(20)], AWKWARD[2:4])
TUPLES = [(x, y, part) for part in AWKWARD[2:] for x in range(3) for y in (10, 20)]
WORLDS["tuples"] = corridor([(x, y, part[:30]) for x, y, part in TUPLES], AWKWARD[2:4])


def test_the_layout_follows_the_names():
    kinds = [type(world.layout) for world in WORLDS.values() if world is not MOUSE]
    assert kinds == [ArmLayout, LineLayout, PanelLayout, PanelLayout, LineLayout, PanelLayout]
    for names in (range(500), [(n, n) for n in range(30)]):
        assert isinstance(corridor(names).layout, ListLayout)


@pytest.mark.parametrize("name", WORLDS)
def test_every_figure_is_drawn_with_the_results_numbers(name):
    world = WORLDS[name]
    best, start = gridrl.solve(world), world.nonterminal[-1]
    learners = ["td_prediction", "prioritized_sweeping", "reinforce"]
    runs = [gridrl.train(world, each, episodes=3, max_steps=9, snapshots=3) for each in learners]
    moves, action = runs[0].replay(1).moves, world.model.actions[-1][0]
    figures = [
        grids.values(best),
        grids.action_values(best),
        grids.world(world),
        grids.values(best.values, world=world, wrong=[start]),
        grids.marked(gridrl.check(best.values + 1, best)),
        grids.visits(runs[0]),
        grids.landings(world, start, action),
        grids.backup(best, "", start, action, 2),
        grids.path(world, moves, None),
        grids.path(world, moves[:1], start, blind=True),
        grids.question(world, asked=[start], dotted=[start], tags=[(start, "", "1")], path=moves),
        representation.transitions(world, start, representation.true_chances(runs[0], start), ""),
        playback.sweeps(gridrl.value_iteration(world, max_sweeps=3)),
        *(playback.training(run, exact=best) for run in runs),
        *(playback.exact_answer(run, span=(0, 1)) for run in runs),
        *(updates.episode(run, run.replay(2)) for run in runs),
    ]
    for figure in figures:
        assert sum(map(len, pack(figure).spec["datasets"].values())) < 1e6
        json.dumps(figure.spec, allow_nan=False)
        code = figure.spec["layer"], [param.get("expr") for param in figure.spec["params"]]
        assert "alert" not in json.dumps(code)
    values, q = (figure.data for figure in figures[:2])
    if world is MOUSE:
        assert_allclose(values["cells"].v0, best.values.ravel())
    else:
        drawn = values["states"].set_index("state").v0
        assert_allclose(drawn[list(map(world.names.of, world.nonterminal))], best.by_state.values)
        assert_allclose(q["estimates"].q, best.by_state.q[world.model.allowed])


def test_the_menu_of_panels_opens_on_the_outlined_state_among_shaded_ones():
    world = WORLDS["tuples"]
    last_of_second_panel = world.nonterminal[11]
    figure = grids.landings(world, last_of_second_panel, 0)
    [menu] = [param for param in figure.spec["params"] if param["name"] == "panel"]
    assert menu["value"] == 1


def test_the_gamblers_ties_are_all_drawn():
    data = grids.values(gridrl.solve(WORLDS["gambler"])).data
    stakes = data["policy"][data["policy"].x == data["states"].x[64]]
    assert_allclose((1 - stakes.y) * 50 + 0.5, [11, 14, 36], atol=1e-4)


def test_pulls_are_averaged_and_a_blindfold_hides_the_means():
    bandit = WORLDS["bandit"]
    moves, at = drive(bandit, [2, 2, 4], 0)
    seen, blind = (grids.path(bandit, moves, at, blind).data for blind in (False, True))
    rewards = [move.reward for move in moves]
    assert_allclose(blind["pulls"].q, rewards)
    assert_allclose(blind["estimates"].q, [np.mean(rewards[:2]), rewards[2]])
    assert seen["arms"]["mean"][2] == 1.5 and blind["arms"]["mean"].isna().all()


def test_a_walk_shows_one_copy_of_the_map_and_results_show_all():
    def pickups(figure):
        return figure.data["marks"]["shape"].tolist().count(charts.palette.ICONS["pick-up"])

    bare, eaten = grids.world(MOUSE), grids.path(MOUSE, *drive(MOUSE, [1], 0))
    assert len(bare.data["cells"]) == len(eaten.data["cells"]) == 6
    assert (pickups(bare), pickups(eaten), pickups(grids.values(gridrl.solve(MOUSE)))) == (1, 0, 1)
    assert MOUSE.layout.between((0, 2), (0, 4)) == [(0, 2), (0, 0, 1)]


def test_plots_show_in_a_notebook_and_join():
    line, panels = (charts.values(gridrl.solve(WORLDS[name])) for name in ("numbers", "tuples"))
    json.dumps((line | panels).to_dict(validate=False), allow_nan=False)


def renderer_of(figure):
    return figure.spec["usermeta"]["embedOptions"]["renderer"]


@pytest.mark.parametrize("name", ["car-rental", "gambler"])
def test_a_large_plot_is_on_a_canvas_unless_it_may_be_clicked(name):
    world = WORLDS[name]
    best = gridrl.solve(world)
    run = gridrl.train(world, "q_learning", episodes=2, max_steps=5, snapshots=2)
    state = world.nonterminal[-1]
    action = world.model.actions[-1][0]
    assert renderer_of(playback.training(run, exact=best)) == "canvas"
    assert renderer_of(playback.exact_answer(run, span=(0, 1))) == "canvas"
    assert renderer_of(side_by_side.exact(best, "", (0, 1), routes=False)) == "canvas"
    assert renderer_of(grids.values(best)) == "svg"
    assert renderer_of(grids.landings(world, state, action)) == "svg"
    assert renderer_of(grids.backup(best, "", state, action, 2)) == "svg"


def test_a_played_policy_has_no_column_for_each_frame():
    world = WORLDS["gambler"]
    first = np.zeros_like(world.model.allowed)
    first[:, 0] = True
    both = first.copy()
    both[50, 1] = True
    scene = scene_of(world)
    scene.arrows([first, both, first, first])
    data = scene.figure(captions=[[["a frame"]]] * 4).data
    assert set(data["policy"].shares) == {"100100100100", "100050100100", "000050000000"}
    assert data["states"].filter(regex=r"^a\d").columns.tolist() == ["a0", "a1", "a2"]
