"""Where room is short, text stays large enough, apart, and on the thing that it describes."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import gridrl
from gridrl.charts import grids, palette
from gridrl.charts.figure import with_params
from gridrl.charts.line_chart import Axes, curve
from gridrl.charts.scenes import scene_of, value_span
from tests.charts.drawing import Drawing, best, drawn, words

ON_COMPARE = (500, 215)
ON_A_PHONE = (366, 430)


def with_pickups(*rows):
    return gridrl.solve(replace(gridrl.preset("mouse"), map=rows))


def touch(one, other):
    """Whether two centred texts overlap, if a letter is half as wide as it is high."""
    widths = [len(mark["text"]) * mark["fontSize"] / 2 for mark in (one, other)]
    across, down = (
        abs(one[axis] + one.get(shift, 0) - other[axis] - other.get(shift, 0))
        for axis, shift in (("x", "dx"), ("y", "dy"))
    )
    return across < sum(widths) / 2 and down < 0.8 * one["fontSize"]


@pytest.mark.parametrize("room", [ON_COMPARE, ON_A_PHONE])
@pytest.mark.parametrize(("last_row", "count"), [("...G", 2), ("c..G", 3)])
def test_pickups_are_numbered_and_the_copies_titles_keep_apart(last_row, count, room):
    drawing = drawn(grids.values(with_pickups("Sc..", ".#c.", last_row)), room)
    for pickup in range(1, count + 1):  # each is still there in half of the copies
        assert len(drawing.all("text", text=str(pickup), fill=palette.INK)) == 2**count / 2
    outside = drawing.all("text", fill=palette.TEXT)
    assert sum("taken" in mark["text"].lower() for mark in outside) == 2**count
    assert not any(touch(*pair) for pair in combinations(outside, 2))


@pytest.mark.parametrize("room", [ON_COMPARE, ON_A_PHONE, (330, 400), (610, 430)])
@pytest.mark.parametrize("name", ["four-rooms", "cliff", "random-walk-19", "mouse"])
def test_no_text_on_a_grid_is_under_11_px(name, room):
    for figure in (grids.values(best(name)), grids.action_values(best(name))):
        assert min(mark["fontSize"] for mark in drawn(figure, room).all("text")) >= 11


def test_a_corridor_names_its_ends_only_where_they_fit():
    assert "right end" in words(drawn(grids.values(best("random-walk"))))
    assert "right end" not in words(drawn(grids.values(best("random-walk-19"))))


def answered(name, state):
    result = best(name)
    values = result.by_state.values
    scene = scene_of(result.world)
    scene.values([values], value_span(result.world, values))
    scene.outline(state)
    scene.answer(state, "", "answer")
    return drawn(scene.figure())


def test_an_answer_stands_just_above_the_curve_of_values():
    drawing = answered("gambler", 25)
    tag = drawing.one("text", text="answer")
    dot = min(drawing.all("symbol", fill=palette.WIND), key=lambda dot: abs(dot["x"] - tag["x"]))
    assert 0 < dot["y"] - tag["y"] < 25


def test_an_answer_stands_on_its_cell_of_a_heatmap():
    drawing = answered("blackjack", (13, 2, False))
    outline = drawing.one("rect", strokeWidth=2.5)
    assert drawing.one("text", text="answer")["y"] == pytest.approx(outline["y"], abs=2)


def test_many_tied_actions_make_no_thin_strips():
    world = gridrl.preset("car-rental")
    scene = scene_of(world)
    scene.arrows([world.model.allowed])
    strips = [mark for mark in drawn(scene.figure(), (300, 300)).all("rect") if "fill" in mark]
    assert min(strip["width"] for strip in strips) >= 3


SERIES = pd.DataFrame({"entry": "one", "x": [0, 1, 2], "mean": [1.0, 2.0, 3.0]})


def test_a_paused_curve_has_no_dots_beyond_its_cursor():
    figure = curve(Axes("Title", "x", "y", points=True), SERIES, cursor=[0, 1, 2])
    paused = replace(figure, spec=with_params(figure.spec, frame=1))
    assert len(drawn(paused).all("symbol", role="mark")) == 2


def test_a_level_among_the_seeds_is_named_above_their_dots():
    axes = Axes("Title", "", "y", points=True, x_names=("a", "b", "c"))
    drawing = Drawing(curve(axes, SERIES, raw=SERIES, levels=[("Optimum: 2", 2)]).standalone())
    [label] = [mark for mark in drawing.all("text") if "Optimum" in mark["text"]]
    assert label["y"] < min(dot["y"] for dot in drawing.all("symbol"))


def test_a_grids_key_says_when_estimates_pass_its_end():
    world = gridrl.preset("dyna-maze")
    huge = np.full(world.model.n_states, 1e11)
    said = words(drawn(grids.numbers(world, huge, "Diverged", (0.0, 3.0)), (240, 300)))
    assert "3 or more" in said
