"""The library's charts as saved pages, with Vega's scripts inside them."""

from itertools import combinations

import altair as alt
import pytest
from playwright.sync_api import expect

import gridrl
from gridrl import charts
from gridrl.charts import palette

pytest.importorskip("vl_convert")

PLAN = gridrl.value_iteration(gridrl.preset("aima"), max_sweeps=5)


@pytest.fixture
def draw(browser):
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: problems.append(str(error)))

    def drawn(chart):
        page.set_content(chart.to_html(inline=True))
        page.wait_for_selector(".marks")
        return page

    yield drawn
    page.close()
    assert not problems


def test_joined_panels_keep_their_shapes_and_colours_and_do_not_overlap(draw):
    mine = alt.Chart({"values": [{"kind": "mine"}]}).mark_point().encode(color="kind:N")
    wide, player = charts.values([[1, 2, 3]]), charts.sweeps(PLAN)
    page = draw(alt.vconcat(mine | wide | wide, charts.convergence(PLAN) | player))

    grids = page.locator(".mark-rect.role-mark")
    boxes = grids.evaluate_all("grids => grids.map(grid => grid.getBoundingClientRect().toJSON())")
    assert [box["width"] / box["height"] for box in boxes] == pytest.approx([3, 3, 4 / 3], 0.02)
    for a, b in combinations(boxes, 2):
        assert a["right"] < b["left"] or a["bottom"] < b["top"]
    expect(page.locator(".mark-line path").first).to_have_attribute(
        "stroke", next(iter(palette.LINES))
    )
    assert page.locator(".role-legend", has_text="mine").text_content() == "minekind"

    page.get_by_role("slider").fill("2")
    expect(page.get_by_text("Sweep 2 of 5")).to_be_visible()


def test_a_playback_alone_plays(draw):
    page = draw(charts.sweeps(PLAN))
    page.get_by_role("slider").fill("0")
    page.get_by_role("checkbox").check()
    expect(page.get_by_role("slider")).not_to_have_value("0")
