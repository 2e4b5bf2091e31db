"""Plain arrays, and charts joined with | and &."""

import numpy as np
import pytest

import gridrl
from gridrl import charts
from gridrl.charts import palette

WORLD = gridrl.preset("aima")


@pytest.mark.parametrize("world", [None, WORLD])
def test_a_plain_array_is_drawn_with_its_wrong_cells(world):
    array = np.arange(12.0) if world else np.arange(12.0).reshape(3, 4)
    data = charts.values(array, world=world, wrong=[(2, 1)]).to_dict()["datasets"]
    assert [cell["v0"] for cell in data["cells"]] == list(range(12))
    outlines = [mark for mark in data["marks"] if mark["stroke"] == palette.MARKED]
    assert [(mark["y"], mark["x"]) for mark in outlines] == [(2.5, 1.5)]


@pytest.mark.parametrize("array", ["text", np.zeros((4, 3)), np.zeros((3, 4, 4))])
def test_an_array_that_does_not_fit_is_refused(array):
    with pytest.raises(gridrl.GridRLError):
        charts.values(array, world=WORLD)


def test_joined_charts_keep_their_own_data_and_parameters():
    player = charts.sweeps(gridrl.value_iteration(WORLD, max_sweeps=2))
    spec = ((charts.values([[1, 2]]) | charts.values([[3], [4]])) & player).to_dict()
    grids = [rows for name, rows in spec["datasets"].items() if name.startswith("cells")]
    assert [[cell["v0"] for cell in rows] for rows in grids[:2]] == [[1, 2], [3, 4]]
    assert [p["value"] for p in spec["params"] if p["name"].startswith("rows")] == [1, 2, 3]
    assert sum("on" in param for param in spec["params"]) == 1
    assert spec["background"] == palette.PAPER and palette.TEXT not in str(spec)
