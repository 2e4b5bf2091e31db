"""A typed MDP's figures can be read: no small text, no cut name, and one row for each state."""

import numpy as np
import pytest

import gridrl
from gridrl.charts import grids, legibility, playback, updates
from gridrl.charts.figure import with_params
from gridrl.charts.named import together
from gridrl.charts.standalone import _records
from gridrl.worlds.tables.layout import ArmLayout, GraphLayout, ListLayout
from tests.charts.drawing import visible_items, vl_convert
from tests.charts.tables import corridor, exam
from tests.worlds.samples import DEPOT, QUIZ, ROAD

LONG_NAMES = corridor([f"the waiting room at the far end of corridor {n}" for n in range(4)])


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
