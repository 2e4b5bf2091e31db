"""Plain arrays, and the library's charts as ordinary Altair objects."""

import json

import altair as alt
import numpy as np
import pytest

import gridrl
from gridrl import charts
from gridrl.charts import palette

WORLD = gridrl.preset("aima")
MINE = alt.Chart({"values": [{"a": 1}]}).mark_point().encode(x="a:Q")


def table_with(column, spec):
    return next(rows for rows in spec["datasets"].values() if rows and column in rows[0])


@pytest.fixture(scope="module", params=["values", "action_values", "sweeps", "convergence"])
def chart(request):
    """One of each layout: numbers, wedges, a playback and a curve."""
    return getattr(charts, request.param)(gridrl.value_iteration(WORLD, max_sweeps=3))


@pytest.mark.parametrize("world", [None, WORLD])
def test_a_plain_array_is_drawn_with_its_wrong_cells(world):
    array = np.arange(12.0) if world else np.arange(12.0).reshape(3, 4)
    spec = charts.values(array, world=world, wrong=[(2, 1)]).to_dict()
    states = world.places.slots.tolist() if world else list(range(12))
    assert [table_with("v0", spec)[slot]["v0"] for slot in states] == states
    outlines = [mark for mark in table_with("stroke", spec) if mark["stroke"] == palette.MARKED]
    assert [(mark["y"], mark["x"]) for mark in outlines] == [(2.5, 1.5)]


@pytest.mark.parametrize("array", ["text", np.zeros((4, 3)), np.zeros((3, 4, 4))])
def test_an_array_that_does_not_fit_is_refused(array):
    with pytest.raises(gridrl.GridRLError):
        charts.values(array, world=WORLD)


def test_a_chart_joins_on_either_side_and_to_itself(chart):
    own = [p["name"] for p in chart.to_dict()["params"] if p["name"] != "playing"]
    joined = alt.vconcat(MINE | chart, alt.hconcat(chart, chart), chart & MINE).to_dict()
    assert [param["name"] for param in joined["params"]] == own
    assert palette.TEXT not in json.dumps(joined)


def test_a_chart_is_retitled_made_interactive_and_saved(chart, tmp_path):
    changed = chart.properties(title="My own title").interactive()
    assert changed.to_dict()["title"] == "My own title"
    assert '"bind": "scales"' in changed.to_json()
    changed.save(tmp_path / "chart.html")
    assert "My own title" in (tmp_path / "chart.html").read_text(encoding="utf-8")


def test_joined_charts_keep_their_own_data_and_parameters():
    arrays = [[[1, 2]], [[3], [4]], [[5], [6]]]
    spec = alt.hconcat(*map(charts.values, arrays)).to_dict()
    names = [param["name"] for param in spec["params"]]
    assert len(names) == len(set(names))
    for array, panel in zip(arrays, spec["hconcat"], strict=True):
        cells = spec["datasets"][panel["layer"][0]["data"]["name"]]
        assert [cell["v0"] for cell in cells] == np.ravel(array).tolist()


def test_the_largest_grid_is_not_held_to_altairs_limit_on_rows():
    world = gridrl.World(["S" + "." * 63] + ["." * 64] * 63, gamma=0.5)
    spec = (charts.action_values(gridrl.solve(world)) | MINE).to_dict()
    assert len(table_with("q", spec)) == 64 * 64 * 4
