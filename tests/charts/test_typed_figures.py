"""A typed MDP's figures can be read: no small text, no cut name, and one row for each state."""

import re
from itertools import pairwise

import numpy as np
import pytest

import gridrl
from gridrl.charts import grids, legibility, playback, representation, updates
from gridrl.charts.figure import with_params
from gridrl.charts.named import together
from gridrl.charts.standalone import _records
from gridrl.worlds.tables.layout import ArmLayout, GraphLayout, ListLayout
from gridrl.worlds.tables.lettering import extent, wrapped
from tests.charts.drawing import visible_items, vl_convert
from tests.charts.tables import corridor, exam
from tests.worlds.samples import DEPOT, QUIZ, ROAD

LONG_NAMES = corridor([f"the waiting room at the far end of corridor {n}" for n in range(4)])

FAST = "Send the parcel by overnight express courier"
SLOW = "Send the parcel by ordinary second class mail"
YEARS = ["Freshman", "Sophomore", "Junior", "Senior", "Graduated"]


def parcels():
    rows = []
    for n in range(30):
        here, there = (
            f"Warehouse in the northern district shelf number {k % 30}" for k in (n, n + 1)
        )
        rows += [
            (here, FAST, there, 1, -25),
            (here, SLOW, there, 1, -n),
            (here, "wait", here, 1, -9),
        ]
    return gridrl.MDP(rows, gamma=0.95)


def college():
    rows = []
    for year, next_year in pairwise(YEARS):
        rows += [(year, "study", next_year, 0.8, -1), (year, "study", year, 0.2, -1)]
        rows += [(year, "party", year, 0.7, 1), (year, "party", "Dropped out", 0.3, -5)]
    return gridrl.MDP(rows, gamma=0.95)


def chain(names):
    rows = []
    for back, here, ahead in zip([names[0], *names], names, names[1:], strict=False):
        rows += [(here, "left", back, 1, 0)]
        rows += [(here, "right", ahead, 0.8, 1), (here, "right", here, 0.2, 0)]
    return gridrl.MDP(rows, gamma=0.95)


def drawn(figure, width, height, **params):
    """The texts that the app draws in so many pixels."""
    spec = with_params(figure.spec, tallest=height, **params)
    datasets = {name: _records(table) for name, table in figure.data.items()}
    scenegraph = vl_convert.vegalite_to_scenegraph(spec | {"width": width, "datasets": datasets})
    texts = [item for item in visible_items(scenegraph["scenegraph"]) if item["kind"] == "text"]
    for item in texts:
        if isinstance(item["text"], list):
            item["text"] = " ".join(item["text"])
    return [item for item in texts if item["text"]]


def words(texts):
    return [item["text"] for item in texts]


def learned_and_exact(world):
    run = gridrl.train(world, "q_learning", episodes=6, max_steps=30, snapshots=3)
    learned = playback.training(run, span=(0, 1), exact=gridrl.solve(world))
    return run, [learned, playback.exact_answer(run, span=(0, 1))]


@pytest.mark.parametrize("world", [ROAD, DEPOT, QUIZ, LONG_NAMES, exam(1006)], ids=repr)
def test_no_text_is_small_and_no_name_is_cut(world):
    run, pair = learned_and_exact(world)
    if together.needs_one_list(world, 350, 320):
        training = drawn(together.one_list(pair), 720, 360)
    else:
        training = drawn(pair[0], 350, 350)
    for texts in (training, drawn(updates.episode(run, run.replay(2)), 490, 400)):
        assert min(item["fontSize"] for item in texts) >= 11
        assert not any(item.get("limit") or "…" in item["text"] for item in texts)
        for place in world.places[:5]:
            assert any(text.startswith(world.names.of(place)) for text in words(texts))
        assert set(words(texts)) & set(world.names.actions)


def test_in_little_room_a_graph_names_only_the_actions_of_its_policy():
    world = exam(1006)
    figure = grids.values(gridrl.solve(world))
    small = [text for text in words(drawn(figure, 350, 350)) if text in world.actions]
    large = [text for text in words(drawn(figure, 700, 440)) if text in world.actions]
    assert len(small) == len(world.nonterminal)
    assert len(large) == world.model.allowed.sum()


def test_the_presets_stay_graphs_in_any_room():
    for name in ("racing-car", "student", "recycling-robot"):
        assert not together.needs_one_list(gridrl.preset(name).replace(gamma=0.3), 100, 100)


@pytest.mark.parametrize("world", [DEPOT, exam(1006)], ids=["lists", "graphs"])
def test_one_list_has_the_learner_beside_the_optimum_in_every_frame(world):
    run, pair = learned_and_exact(world)
    figure = together.one_list(pair)
    states = figure.data["states"]
    assert len(figure.captions) == len(run.snapshots)
    for frame in range(len(run.snapshots)):
        column = f"v{frame}"
        np.testing.assert_equal(
            states[column][states.part == 0].to_numpy(), pair[0].data["states"][column].to_numpy()
        )
        np.testing.assert_allclose(states[column][states.part == 1], gridrl.solve(world).values)
    names = [text for text in words(drawn(figure, 720, 900)) if text.endswith(("parked 3", "D"))]
    assert len(names) == 1


def test_a_list_draws_only_the_rows_that_are_scrolled_to():
    figure = grids.world(corridor([f"room {n}" for n in range(500)]))
    texts = words(drawn(figure, 600, 350, scrolled_down=300 * 32))
    rooms = [text for text in texts if text.startswith("room")]
    assert rooms == [f"room {n}" for n in range(300, 310)]


def test_paper_and_a_notebook_show_every_row():
    figure = grids.values(gridrl.solve(DEPOT), "A title")
    assert "Bicycles parked 14" in words(drawn(figure, 700, legibility.printed_height(DEPOT)))
    assert not legibility.is_cut_on_paper(DEPOT)
    assert "Bicycles parked 14</text>" in vl_convert.vegalite_to_svg(
        figure.standalone().to_dict(validate=False)
    ).replace("</tspan>", "")


def test_one_state_is_a_bandit_only_if_it_cannot_return():
    endless = gridrl.MDP([("s", "a", "s", 1, 1), ("s", "b", "s", 1, 2)])
    for world in (QUIZ, endless):
        assert not world.rules.is_bandit and isinstance(world.layout, GraphLayout)
    once = gridrl.MDP([("s", "a", "won", 1, 1), ("s", "b", None, 1, 2)])
    for world in (once, gridrl.preset("bandit")):
        assert world.rules.is_bandit and isinstance(world.layout, ArmLayout)
    assert isinstance(ROAD.layout, ListLayout)


def test_a_list_that_is_wider_than_a_phone_says_so_at_its_head():
    _, pair = learned_and_exact(LONG_NAMES)
    figure = together.one_list(pair)
    assert "More to the right" in words(drawn(figure, 366, 400))
    assert "More to the right" not in words(drawn(figure, 900, 400))


def numbers(texts):
    return [item for item in texts if re.fullmatch(r"−?[\d.]+", item["text"])]


def test_long_names_of_actions_fit_a_projector_and_leave_room_for_rows():
    run, pair = learned_and_exact(parcels())
    update = words(drawn(updates.episode(run, run.replay(2)), 795, 900))
    assert {FAST, SLOW, "wait"} <= set(update)
    assert not any("to the right" in text for text in update)
    assert "1–8 of 30" in words(drawn(together.one_list(pair), 720, 360))


@pytest.mark.parametrize("scrolled", range(0, 200, 25))
def test_a_list_that_scrolls_sideways_shows_no_part_of_a_number(scrolled):
    figure = grids.action_values(gridrl.solve(parcels()))
    [names] = [param["value"] for param in figure.spec["params"] if param["name"] == "name_width"]
    shown = numbers(drawn(figure, 420, 300, scrolled_across=scrolled))
    assert shown
    for item in shown:
        half = 0.45 * extent(item["text"]).real * item["fontSize"]
        assert names <= item["x"] - half and item["x"] + half <= 420


def test_a_list_has_one_precision():
    rows = [(f"room {n}", "stay", f"room {n}", 1, n**2 / 3) for n in range(15)]
    shown = numbers(drawn(grids.values(gridrl.solve(gridrl.MDP(rows, gamma=0.5))), 700, 600))
    assert {"0.0", "16.7", "130.7"} <= set(words(shown))


def test_a_list_draws_a_cheap_mistake_paler_than_a_costly_one():
    rows = []
    for n in range(15):
        loss = {0: 50, 1: 0.001}.get(n, -1)
        rows += [(f"room {n}", "go", None, 1, 100 - loss), (f"room {n}", "stop", None, 1, 100)]
    world = gridrl.MDP(rows)
    figure = grids.values(gridrl.evaluate(world, "go"), exact=gridrl.solve(world))
    costly, cheap = (item for item in drawn(figure, 700, 600) if "best:" in item["text"])
    assert cheap["opacity"] < costly["opacity"] and cheap["fontWeight"] < costly["fontWeight"]


@pytest.mark.parametrize(
    "world",
    [
        college(),
        chain("ABCDEFGHIJK"),
        chain(["Patient is healthy and at home", "Patient is sick in hospital", "Hospitalised"]),
    ],
    ids=["college", "chain", "long names"],
)
def test_a_plain_small_mdp_is_a_whole_graph(world):
    assert isinstance(world.layout, GraphLayout)
    texts = drawn(grids.world(world), 700, 415)
    assert min(item["fontSize"] for item in texts) >= 11
    assert set(world.places) <= set(words(texts))
    assert any(text.startswith("0.8, ") for text in words(texts))


def test_a_graph_splits_no_word():
    assert wrapped("Hospitalised", 10) == "Hospitalised"


def test_the_only_terminal_state_in_reach_gets_the_chance_of_ending():
    def shown(state):
        figure = representation.transitions(college(), state, {state: 0.85, None: 0.15}, "")
        return words(drawn(figure, 700, 415))

    assert "0.15" in shown("Freshman")
    assert "0.15" not in shown("Senior")  # who may graduate or drop out


def test_short_names_fit_a_phone_even_if_actions_tie():
    rows = []
    for n in range(15):
        rows += [(f"wear {n}", action, None, 1, 120) for action in ("operate", "maintain")]
    _, pair = learned_and_exact(gridrl.MDP(rows))
    texts = words(drawn(together.one_list(pair), 366, 400))
    assert "operate, maintain" in texts
    assert "More to the right" not in texts
