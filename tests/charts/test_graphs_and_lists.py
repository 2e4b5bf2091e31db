import json
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gridrl
from gridrl import charts
from gridrl.charts import grids, playback, representation, updates
from gridrl.ui.show import pack
from gridrl.worlds.tables.curves import RADIUS, along
from gridrl.worlds.tables.layout import GraphLayout, ListLayout
from gridrl.worlds.tables.lettering import extent
from tests.charts.tables import AWKWARD, SHORT, corridor, exam

GRAPH = corridor(SHORT[2:], SHORT[2:4])
LIST = corridor([*AWKWARD, *range(1, 30)], AWKWARD[2:4])
CHAIN = gridrl.MDP([("sun", "go", "rain", 1, 2), ("rain", "go", "sun", 1, -1)], gamma=0.5)
each_world = pytest.mark.parametrize("world", [GRAPH, LIST, CHAIN], ids=["graph", "list", "chain"])


def notes(figure):
    return next(param["value"] for param in figure.spec["params"] if param["name"] == "notes")


def assert_clean(graph):
    lines = np.concatenate([along(route.curves, 200).ravel() for route in graph.routes.values()])
    boxes = [
        (at, extent(text) * size / 2)
        for choice, route in graph.routes.items()
        for at, (text, size) in zip(route.labels, choice.texts, strict=True)
        if text
    ]

    def distance(at, half, points):
        x, y = abs((points - at).real) - half.real, abs((points - at).imag) - half.imag
        return np.hypot(np.maximum(x, 0), np.maximum(y, 0)).min()

    for at, half in boxes:
        assert distance(at, half, lines) > 0 and distance(at, half, graph.centres) > RADIUS
    for (one, half), (other, its_half) in combinations(boxes, 2):
        assert distance(one, half + its_half, np.array(other)) > 0


def test_most_exam_tables_get_a_graph_and_no_label_is_touched():
    layouts = [exam(seed).layout for seed in range(1000, 1012)]
    graphs = [layout.graph for layout in layouts if isinstance(layout, GraphLayout)]
    assert len(graphs) >= 8
    for graph in graphs:
        assert_clean(graph)


def test_the_layout_suits_the_world():
    presets = map(gridrl.preset, ["racing-car", "student", "recycling-robot"])
    for world in (*presets, GRAPH, CHAIN):
        assert_clean(world.layout.graph)
    assert isinstance(LIST.layout, ListLayout)
    assert grids.world(CHAIN).data["actions"].empty


def test_states_stay_in_place_when_a_number_changes():
    world = gridrl.preset("student")
    assert world.replace(gamma=0.3, start="Phone").layout.graph is world.layout.graph
    edited = gridrl.MDP([(*row[:4], row[4] + 7) for row in world.rows.named()])
    before, after = (each.layout.graph.centres for each in (world, edited))
    assert_allclose(after - after[0], before - before[0], atol=1e-9)


@each_world
def test_the_drawn_numbers_are_the_results(world):
    best, names = gridrl.solve(world), list(map(world.names.of, world.places))
    states = grids.values(best).data["states"][: len(names)]
    assert list(states.state) == names
    assert_allclose(states.v0, best.values)
    drawn = grids.action_values(best).data["estimates"].dropna(subset="action")
    assert len(drawn) == world.model.allowed.sum()
    for state, action, q in zip(drawn.state, drawn.action, drawn.q, strict=True):
        assert q == best.q[names.index(state), world.names.actions.index(action)]
    if world is not CHAIN:
        assert states.a0[0] == world.names.actions[best.q[0].argmax()]

    plan = gridrl.value_iteration(world, max_sweeps=3)
    frames = playback.sweeps(plan).data["states"][: len(names)]
    for sweep, values in enumerate(plan.history):
        assert_allclose(frames[f"v{sweep}"], values)


@each_world
def test_every_figure_is_drawn_and_names_stay_out_of_its_code(world):
    best, start = gridrl.solve(world), world.nonterminal[0]
    learners = ["td_prediction", "sarsa_lambda", "prioritized_sweeping", "reinforce"]
    runs = [gridrl.train(world, name, episodes=4, max_steps=50, snapshots=3) for name in learners]
    moves = runs[0].replay(1).moves
    figures = [
        grids.values(best.values, world=world, wrong=[start]),
        grids.marked(gridrl.check(best.values + 1, best)),
        grids.visits(runs[0]),
        grids.landings(world, world.nonterminal[-1], 0),
        grids.backup(best, "", start, 0, 2),
        grids.path(world, moves, None),
        grids.path(world, moves[:1], start, blind=True),
        grids.question(world, asked=[start], dotted=[start], tags=[(start, "", "1")], path=moves),
        representation.transitions(world, start, representation.true_chances(runs[0], start), ""),
        playback.sweeps(gridrl.policy_iteration(world)),
        playback.flips(gridrl.policy_flips(world, "gamma", 0.1, 0.9), "gamma"),
        *(playback.training(run, exact=best) for run in runs),
        *(playback.exact_answer(run, span=(0, 1)) for run in runs),
        *(updates.episode(run, run.replay(2)) for run in runs),
    ]
    for figure in figures:
        pack(figure)
        code = figure.spec["layer"], [param.get("expr") for param in figure.spec["params"]]
        assert "alert" not in json.dumps(code, allow_nan=False)


def test_a_wrong_action_is_marked_with_the_right_one():
    car = gridrl.preset("racing-car")
    figure = grids.values(gridrl.evaluate(car, "slow"), exact=gridrl.solve(car))
    assert list(figure.data["states"].r0) == ["fast", "", ""]
    judged = figure.data["actions"].query("w0 > 0")
    assert set(judged.state) == {"cool"} and len(judged) == 2


def test_a_list_notes_the_chosen_state_first():
    [noted] = notes(grids.landings(LIST, 20, 0))
    assert [LIST.places[int(index)] for index in noted] == [20, 21]


def test_a_long_list_with_many_actions_stays_small():
    rows = [(s, a, (s + a) % 2000, 1, a % 7) for s in range(2000) for a in range(20)]
    plan = gridrl.value_iteration(gridrl.MDP(rows, gamma=0.8))
    for figure in (playback.sweeps(plan), grids.action_values(plan)):
        assert sum(map(len, pack(figure).spec["datasets"].values())) < 1.4e6
    assert len(grids.action_bars(plan, 0, np.zeros(20), 0, 2).data["bars"]) == grids.MOST_BARS


def test_a_graph_and_a_list_show_in_a_notebook_and_join():
    assert "vega" in GRAPH._repr_mimebundle_(include=None, exclude=None)["text/html"]
    joined = charts.values(gridrl.solve(GRAPH)) | charts.world(LIST)
    json.dumps(joined.to_dict(validate=False), allow_nan=False)
