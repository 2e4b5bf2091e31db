"""The plots of the book's examples, drawn in the room that the app gives them."""

import numpy as np
import pytest

import gridrl
from gridrl.charts import grids, palette, playback
from gridrl.charts.named.graph_spec import HINT
from gridrl.charts.scenes import scene_of
from gridrl.worlds.walking import drive
from tests.charts.drawing import ALONE, best, drawn, words

BESIDE_ANOTHER = (360, 366)
IN_A_LESSON = (360, 260)
BANDIT = gridrl.preset("bandit")


@pytest.mark.parametrize("room", [BESIDE_ANOTHER, IN_A_LESSON, ALONE])
@pytest.mark.parametrize("name", ["blackjack", "car-rental", "bandit", "gambler"])
def test_no_text_is_small_and_no_board_is_white(name, room):
    drawing = drawn(grids.values(best(name), "The optimum"), room)
    assert min(mark["fontSize"] for mark in drawing.all("text")) >= 11
    for white in (palette.FLOOR, palette.PAPER, palette.UNKNOWN):
        assert not drawing.all("rect", fill=white)
    if name in ("bandit", "gambler"):  # their marks stand on the bare board
        assert not [mark for mark in drawing.marks if mark.get("fill") == palette.INK]


def test_blackjacks_boards_fill_the_room_and_each_title_is_written_once():
    drawing = drawn(grids.values(best("blackjack"), "The optimum"), BESIDE_ANOTHER)
    boards = drawing.all("rect", fill=palette.BOARD)
    assert len(boards) == 4 and boards[0]["width"] == boards[0]["height"] > 125
    for title in ("Value", "Policy", "Usable ace: no", "Usable ace: yes", "stick", "hit"):
        assert drawing.one("text", text=title)["fontSize"] >= 14


def test_car_rentals_sweeps_are_coloured_from_the_least_value_and_write_the_corners():
    plan = gridrl.value_iteration(gridrl.preset("car-rental"), max_sweeps=3)
    figure = playback.sweeps(plan)
    params = {param["name"]: param.get("value") for param in figure.spec["params"]}
    assert params["span_low"] == plan.values.min() > 0

    corners = drawn(grids.values(best("car-rental"))).all("text", fontWeight=700)
    corners.sort(key=lambda corner: (corner["y"], corner["x"]))
    assert [corner["text"] for corner in corners] == ["555", "637", "421", "568"]


@pytest.mark.parametrize(("wrong", "circles"), [(5, 5), (300, 0)])
def test_many_mistakes_are_counted_and_few_are_circled(wrong, circles):
    optimum = best("car-rental")
    arrows = optimum.by_state.arrows.copy()
    not_optimal = optimum.world.model.allowed & ~arrows
    for s in range(1, wrong + 1):
        arrows[s] = np.arange(arrows.shape[1]) == not_optimal[s].argmax()
    scene = scene_of(optimum.world)
    scene.policy([arrows.astype(float)], [arrows], palette.ACCENT, [optimum])
    drawing = drawn(scene.figure())
    assert len(drawing.all("symbol", fill=palette.MARKED)) == circles
    assert (f"Policy: {wrong} wrong" in words(drawing)) == (circles == 0)


@pytest.mark.parametrize("pulled", [[], [2, 2, 4]])
def test_a_blindfolded_figure_is_the_same_whatever_the_means(pulled):
    moves, at = drive(BANDIT, pulled, 0)
    other = BANDIT.replace(means=[100 * arm for arm in range(10)], deviation=7)
    first, second = (grids.path(world, moves, at, blind=True) for world in (BANDIT, other))
    assert first.spec == second.spec
    for name, table in first.data.items():
        assert table.equals(second.data[name])


def test_counts_of_pulls_have_no_means_among_them():
    counts = np.arange(10.0)[np.newaxis]
    scene = scene_of(BANDIT)
    scene.estimates(grids.estimate_rows(BANDIT, counts, np.array([True])), (0, 9), "Pulls")
    figure = scene.figure()
    assert figure.data["arms"]["mean"].isna().all()
    assert {"Pulls of each arm", "Arm", "9"} <= set(words(drawn(figure)))


def test_every_action_of_a_heatmap_has_a_solid_colour_and_no_number_touches_the_next():
    drawing = drawn(grids.values(best("car-rental")))
    staying = drawing.all("rect", fill=palette.MIDDLE)
    assert len(staying) > 100 and all(cell.get("opacity", 1) == 1 for cell in staying)
    assert words(drawing).count("−1") == 1  # in the key


def test_the_key_says_when_values_lie_beyond_it():
    sweeps = playback.sweeps(gridrl.value_iteration(gridrl.preset("car-rental"), max_sweeps=3))
    assert any(text.endswith(" or less") for text in words(drawn(sweeps)))
    assert "Value  421" in words(drawn(grids.values(best("car-rental"))))


def judged(optimum, arrows):
    scene = scene_of(optimum.world)
    policy = arrows / arrows.sum(axis=1, keepdims=True).clip(min=1)
    scene.policy([policy], [arrows], palette.ACCENT, [optimum])
    return drawn(scene.figure(), BESIDE_ANOTHER)


def test_a_wrong_tie_leaves_its_colours_in_view():
    optimum = best("blackjack")
    drawing = judged(optimum, optimum.world.model.allowed)
    cell = drawing.all("rect", fill=palette.BOARD)[0]["width"] / 10
    discs = drawing.all("symbol", fill=palette.MARKED)
    assert discs and all(disc["size"] ** 0.5 < cell / 2 for disc in discs)


def test_among_many_stakes_only_the_costly_mistake_is_red():
    optimum = best("gambler")
    arrows = optimum.by_state.arrows.copy()
    stakes = np.array(optimum.world.actions)
    for capital, stake in [(50, 17), (7, 6), (93, 6)]:
        arrows[optimum.world.nonterminal.index(capital)] = stakes == stake
    drawing = judged(optimum, arrows)
    disc = drawing.one("symbol", fill=palette.MARKED)
    assert all(abs(bar["x"] - disc["x"]) < 1 for bar in drawing.all("rect", fill=palette.MARKED))
    assert drawing.one("symbol", fill=HINT)["x"] == disc["x"]


def test_narrow_arms_write_only_the_best_estimate():
    figure = grids.values(best("bandit"))
    assert {"1.50", "−1.50"} <= set(words(drawn(figure)))
    assert {"1.50", "−1.50"} & set(words(drawn(figure, (335, 220)))) == {"1.50"}
